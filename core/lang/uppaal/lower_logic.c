/* `not`, `and`, `or` and the quantifiers. */
#include "core/lang/uppaal/lower.h"

static const struct type *formula_type(bool has_constraint)
{
    return has_constraint ? &type_constraint : &type_boolean;
}

struct value lower_not(struct lowering *lowering, struct node *node)
{
    struct value operand = lower(lowering, node->first);
    return plain_value(formula_type(operand.type->kind == TYPE_CONSTRAINT),
                       expr_not(lowering->network, as_formula(lowering, operand)), node->where);
}

static bool cannot_fail(const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_BINARY:
        if (!operation_compares(expr->op)) {
            return false;
        }
        break;
    case EXPR_CONSTANT:
    case EXPR_CELL:
    case EXPR_LOAD:
    case EXPR_NOT:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_AT:
    case EXPR_CLOCK_TEST:
        break;
    default:
        return false;
    }
    for (size_t i = 0; i < expr->count; i++) {
        if (!cannot_fail(expr->operands[i])) {
            return false;
        }
    }
    return true;
}

struct junction {
    enum expr_kind kind;
    size_t base;
    bool is_decided, has_constraint;
};

static void add_to_junction(struct lowering *lowering, struct junction *junction,
                            struct node *operand)
{
    if (junction->is_decided && operand->is_checked) {
        return;
    }
    struct value value = lower(lowering, operand);
    const struct expr *formula = as_formula(lowering, value);
    junction->has_constraint |= value.type->kind == TYPE_CONSTRAINT;
    bool is_constant = formula->kind == EXPR_CONSTANT;
    if (junction->is_decided || (is_constant && !formula->value == (junction->kind == EXPR_OR))) {
        return;
    }
    if (is_constant) {
        /* `v == 1 && false` is false, so a select need not keep an edge for it. */
        GPtrArray *stack = lowering->operands;
        while (stack->len > junction->base && cannot_fail(stack->pdata[stack->len - 1])) {
            g_ptr_array_set_size(stack, (gint)stack->len - 1);
        }
        junction->is_decided = true;
    }
    push_operand(lowering, formula);
}

static struct value finish_junction(struct lowering *lowering, struct junction junction,
                                    struct span where)
{
    struct expr model = {.kind = (uint8_t)junction.kind, .where = where};
    return plain_value(formula_type(junction.has_constraint),
                       pop_operands(lowering, &model, junction.base), where);
}

struct value lower_junction(struct lowering *lowering, struct node *node)
{
    struct junction junction = {.kind = node->kind == NODE_AND ? EXPR_AND : EXPR_OR,
                                .base = lowering->operands->len};
    for (struct node *operand = node->first; operand; operand = operand->next) {
        add_to_junction(lowering, &junction, operand);
    }
    return finish_junction(lowering, junction, node->where);
}

struct unrolling unroll(struct lowering *lowering, const struct declaration *binder)
{
    const struct type *type = lower_range(lowering, binder);
    struct context *context = &lowering->context;
    struct unrolling unrolling = {
        .mark = scope_enter(lowering->scope),
        .next = type->min,
        .last = context->is_trial ? MIN(type->min, type->max) : type->max,
        .outer_copies = context->copies,
    };
    context->copies *= context->is_trial ? 1 : (uint64_t)type_length(type);
    check_limit(lowering, binder->where, context->copies, MAX_LOWERING_STEPS,
                "combinations of values of selects and quantifiers");
    unrolling.symbol = declare(lowering, binder, SYMBOL_CONSTANT);
    unrolling.symbol->value.type = type;
    return unrolling;
}

bool unroll_next(struct lowering *lowering, struct unrolling *unrolling)
{
    if (unrolling->next > unrolling->last) {
        scope_leave(lowering->scope, unrolling->mark);
        lowering->context.copies = unrolling->outer_copies;
        return false;
    }
    count_step(lowering, unrolling->symbol->where);
    unrolling->symbol->value.expr = expr_constant(lowering->network, (int32_t)unrolling->next++);
    return true;
}

/* Adds the next `count` terms as a balanced tree, so that a long sum is not a deep one. */
static struct value add_terms(struct lowering *lowering, struct node *node, struct unrolling *each,
                              int64_t count)
{
    if (count == 1) {
        unroll_next(lowering, each);
        return lower(lowering, node->first);
    }
    struct value left = add_terms(lowering, node, each, count / 2);
    struct value right = add_terms(lowering, node, each, count - count / 2);
    return apply_operator(lowering, OP_ADD, left, right, node->where);
}

static struct value lower_sum(struct lowering *lowering, struct node *node)
{
    struct value sum = plain_value(&type_integer, nothing(lowering), node->where);
    struct unrolling each = unroll(lowering, node->declarations);
    if (each.next <= each.last) {
        struct value terms = add_terms(lowering, node, &each, each.last - each.next + 1);
        sum = apply_operator(lowering, OP_ADD, sum, terms, node->where);
    }
    unroll_next(lowering, &each);
    return sum;
}

struct value lower_dynamic(struct lowering *lowering, struct node *node)
{
    return plain_value(&type_integer,
                       unsupported(lowering, nothing(lowering),
                                   "dynamically created processes are not supported", node->where),
                       node->where);
}

struct value lower_quantifier(struct lowering *lowering, struct node *node)
{
    const struct name *range = node->declarations->type->name;
    if (lowering->scope->has_dynamic_templates && range &&
        (!range->binding || range->binding->kind == SYMBOL_TEMPLATE)) {
        return lower_dynamic(lowering, node);
    }
    if (node->kind == NODE_SUM) {
        return lower_sum(lowering, node);
    }
    struct junction junction = {.kind = node->kind == NODE_FORALL ? EXPR_AND : EXPR_OR,
                                .base = lowering->operands->len};
    for (struct unrolling each = unroll(lowering, node->declarations);
         unroll_next(lowering, &each);) {
        add_to_junction(lowering, &junction, node->first);
    }
    return finish_junction(lowering, junction, node->where);
}
