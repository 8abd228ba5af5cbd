#include "core/eval/constant.h"
#include "core/eval/specialize.h"
#include "core/lang/uppaal/lower.h"

#include <math.h>

struct value use_symbol(struct lowering *lowering, const struct symbol *symbol,
                        const struct node *node)
{
    const char *name = symbol->name->text;
    switch (symbol->kind) {
    case SYMBOL_VARIABLE:
        lowering->context.variable = node;
        lowering->context.usage.touches_state |= symbol->value.owners & OWNER_STATE;
        break;
    case SYMBOL_CONSTANT:
        break;
    case SYMBOL_DEADLOCK:
        if (!lowering->context.sees_processes) {
            reject(lowering, node->where, "'deadlock' may only stand in a query");
        }
        return plain_value(&type_constraint,
                           expr_make(lowering->network,
                                     &(struct expr){.kind = EXPR_DEADLOCK, .where = node->where},
                                     NULL, 0),
                           node->where);
    case SYMBOL_TYPE:
        reject(lowering, node->where, "'%s' is a type, not a value", name);
    case SYMBOL_FUNCTION:
    case SYMBOL_BUILTIN:
        reject(lowering, node->where, "'%s' is a function; call it as %s(...)", name, name);
    case SYMBOL_TEMPLATE:
        reject(lowering, node->where, "'%s' is a template or a process, not a value", name);
    case SYMBOL_AMBIGUOUS:
        reject(lowering, node->where, "'%s' has two meanings in this model", name);
    }
    struct value value = symbol->value;
    value.where = node->where;
    return value;
}

static struct value lower_index(struct lowering *lowering, struct node *node)
{
    struct value array = lower(lowering, node->first);
    if (array.type->kind != TYPE_ARRAY) {
        reject_type(lowering, array, "an array");
    }
    bool is_fixed = lowering->context.needs_fixed_indices;
    struct value given =
        is_fixed ? lower_fixed(lowering, node->last, "this index") : lower(lowering, node->last);
    struct type index_type = {.kind = array.type->scalar_set ? TYPE_SCALAR : TYPE_INTEGER,
                              .scalar_set = array.type->scalar_set};
    const struct expr *index = convert(lowering, given, &index_type);
    if (is_fixed) {
        int32_t number = 0;
        evaluate(lowering, index, 0, &number, given.where);
        if (number < array.type->min || number > array.type->max) {
            reject_value(lowering, given.where, "the index %d is outside the array's range %d..%d",
                         number, array.type->min, array.type->max);
        }
        index = expr_constant(lowering->network, number);
    }
    return element_of(lowering, array, index, node->where);
}

static struct value lower_rate(struct lowering *lowering, struct node *node)
{
    struct value clock = lower(lowering, node->first);
    struct value rate = plain_value(&type_rate, nothing(lowering), node->where);
    if (clock.type->kind == TYPE_CLOCK) {
        rate.plus = load(lowering, clock);
    } else if (!clock.type->qualifiers.is_hybrid) {
        reject_type(lowering, clock, "a clock");
    }
    return rate;
}

static struct value lower_binary(struct lowering *lowering, struct node *node)
{
    struct value left = lower(lowering, node->first);
    size_t write_count = lowering->write_count;
    struct value right = lower(lowering, node->last);
    if (lowering->write_count != write_count) {
        left = snapshot(lowering, left);
    }
    return apply_operator(lowering, node->op, left, right, node->where);
}

static struct value lower_xor(struct lowering *lowering, struct node *node)
{
    const struct expr *left = convert(lowering, lower(lowering, node->first), &type_boolean);
    const struct expr *right = convert(lowering, lower(lowering, node->last), &type_boolean);
    return plain_value(&type_boolean,
                       expr_binary(lowering->network, OP_NOT_EQUAL, left, right, node->where),
                       node->where);
}

static struct value lower_conditional(struct lowering *lowering, struct node *node)
{
    const struct expr *condition = as_condition(lowering, lower(lowering, node->first));
    struct value then = lower(lowering, node->first->next);
    return choose(lowering, condition, then, lower(lowering, node->last), node->where);
}

/* Only the condition of a statement uses the value of a comma. */
static struct value lower_comma(struct lowering *lowering, struct node *node)
{
    size_t base = lowering->operands->len;
    for (struct node *operand = node->first; operand != node->last; operand = operand->next) {
        push_operand(lowering, lower_effect(lowering, operand));
    }
    push_operand(lowering, as_condition(lowering, lower(lowering, node->last)));
    return plain_value(&type_integer,
                       pop_operands(lowering, &(struct expr){.kind = EXPR_SEQUENCE}, base),
                       node->where);
}

static struct value lower_temporal(struct lowering *lowering, struct node *node)
{
    size_t base = lowering->operands->len;
    for (struct node *operand = node->first; operand; operand = operand->next) {
        push_operand(lowering, as_formula(lowering, lower(lowering, operand)));
    }
    struct expr model = {.kind = EXPR_TEMPORAL, .temporal = node->temporal, .where = node->where};
    return plain_value(&type_constraint, pop_operands(lowering, &model, base), node->where);
}

static struct value lower_literal(struct lowering *lowering, struct node *node)
{
    if (node->kind == NODE_INTEGER) {
        return plain_value(&type_integer, expr_constant(lowering->network, node->integer),
                           node->where);
    }
    return double_value(lowering, node->kind == NODE_REAL ? node->real : NAN, nothing(lowering),
                        node->where);
}

static struct value lower_name(struct lowering *lowering, struct node *node)
{
    return use_symbol(lowering, look_up(lowering, node->name, node->where, "name"), node);
}

struct value lower(struct lowering *lowering, struct node *node)
{
    static struct value (*const rules[])(struct lowering *, struct node *) = {
        [NODE_INTEGER] = lower_literal,   [NODE_REAL] = lower_literal,
        [NODE_STRING] = lower_literal,    [NODE_NAME] = lower_name,
        [NODE_INDEX] = lower_index,       [NODE_MEMBER] = lower_member,
        [NODE_CALL] = lower_call,         [NODE_RATE] = lower_rate,
        [NODE_NOT] = lower_not,           [NODE_BINARY] = lower_binary,
        [NODE_AND] = lower_junction,      [NODE_OR] = lower_junction,
        [NODE_XOR] = lower_xor,           [NODE_CONDITIONAL] = lower_conditional,
        [NODE_ASSIGN] = lower_assignment, [NODE_UPDATE] = lower_assignment,
        [NODE_COMMA] = lower_comma,       [NODE_FORALL] = lower_quantifier,
        [NODE_EXISTS] = lower_quantifier, [NODE_SUM] = lower_quantifier,
        [NODE_DYNAMIC] = lower_dynamic,   [NODE_TEMPORAL] = lower_temporal,
    };
    if (node->kind >= G_N_ELEMENTS(rules)) {
        reject(lowering, node->where, "expected a single value");
    }
    count_step(lowering, node->where);
    node->is_checked = true;
    return rules[node->kind](lowering, node);
}

struct value lower_pure(struct lowering *lowering, struct node *node, const char *what)
{
    const char *outer = lowering->context.must_be_pure;
    lowering->context.must_be_pure = what;
    struct value value = lower(lowering, node);
    lowering->context.must_be_pure = outer;
    check_depth(lowering, value.expr, node->where);
    return value;
}

struct value lower_fixed(struct lowering *lowering, struct node *node, const char *what)
{
    struct context *context = &lowering->context;
    const struct node *outer_variable = context->variable;
    bool outer_needs = context->needs_fixed_indices;
    context->variable = NULL;
    context->needs_fixed_indices = false;
    struct value value = lower_pure(lowering, node, what);
    if (context->variable && (value.expr->kind != EXPR_CONSTANT || value.type->cells == 0)) {
        reject(lowering, context->variable->where, "%s must be constant, but this is not", what);
    }
    context->variable = outer_variable;
    context->needs_fixed_indices = outer_needs;
    return value;
}

void evaluate(struct lowering *lowering, const struct expr *expr, size_t cell_count,
              int32_t *values, struct span where)
{
    /* Running code takes time for every cell of the network, and folding it does not. */
    if (expr->traits & TRAIT_EFFECT) {
        expr = specialize_expr(lowering->network, expr);
    }
    if (expr->kind == EXPR_CONSTANT) {
        *values = expr->value;
        return;
    }
    const struct network *network = lowering->network;
    if (expr->kind == EXPR_CELL) {
        for (size_t i = 0; i < cell_count; i++) {
            values[i] = network->cells[(size_t)expr->value + i].initial;
        }
        return;
    }
    struct diag ignored = {0};
    bool succeeded =
        evaluate_constant(lowering->network, expr, cell_count, values, &lowering->rounds, where,
                          lowering->context.is_trial ? &ignored : lowering->reporter.diag);
    diag_clear(&ignored);
    if (!succeeded) {
        abandon(&lowering->reporter);
    }
}

int32_t lower_constant(struct lowering *lowering, struct node *node, const char *what)
{
    int32_t number = 0;
    evaluate(lowering, as_integer(lowering, lower_fixed(lowering, node, what)), 0, &number,
             node->where);
    return number;
}
