#include "core/lang/uppaal/lower.h"

void note_write(struct lowering *lowering, owner_set owners, struct span where)
{
    if (lowering->context.must_be_pure && (owners & OWNER_STATE)) {
        reject(lowering, where, "%s must have no side effects, but this changes a variable",
               lowering->context.must_be_pure);
    }
    lowering->context.usage.writes |= owners;
}

static struct value lower_target(struct lowering *lowering, struct node *assignment)
{
    struct value target = lower(lowering, assignment->first);
    const struct node *name = assignment->first;
    if (name->kind == NODE_NAME && (target.is_const || !target.is_place)) {
        reject(lowering, target.where, "'%s' is constant and cannot be changed", name->name->text);
    }
    if (target.is_const || !target.is_place) {
        reject(lowering, target.where, "this is not a variable, so it cannot be changed");
    }
    if (type_leaf(target.type)->kind == TYPE_CHANNEL) {
        reject(lowering, target.where, "a channel cannot be assigned");
    }
    if (target.type->cells > 0) {
        note_write(lowering, target.owners, assignment->where);
        lowering->write_count++;
    }
    return target;
}

static const struct expr *set_clock(struct lowering *lowering, struct value clock,
                                    struct value source, struct span where)
{
    struct value term;
    if (!as_clock_term(lowering, source, &term) || term.minus) {
        return unsupported(lowering, nothing(lowering), depends_on_double, where);
    }
    return EXPR_NEW(lowering->network, (.kind = EXPR_CLOCK_SET, .where = where),
                    load(lowering, clock), term.plus ? term.plus : nothing(lowering), term.expr);
}

static bool needs_own_check(struct value target)
{
    return target.is_widened && (target.type->min > 0 || target.type->max < 0);
}

static const struct expr *store(struct lowering *lowering, struct value target,
                                const struct expr *number, struct span where)
{
    if (needs_own_check(target)) {
        /* The number passes through a cell that has exactly the declared range. */
        const char *name = target.expr->kind == EXPR_CELL
                               ? lowering->network->cells[target.expr->value].name
                               : "the variable";
        number = store(lowering, allocate(lowering, target.type, CELL_LOCAL, name, where), number,
                       where);
    }
    return EXPR_NEW(lowering->network, (.kind = EXPR_STORE, .where = where), target.expr, number);
}

const struct expr *assign(struct lowering *lowering, struct value target, struct value source,
                          struct span where)
{
    const struct type *type = target.type;
    if (type_is_discrete(type)) {
        return store(lowering, target, convert(lowering, source, type), where);
    }
    if (type->kind == TYPE_CLOCK) {
        return set_clock(lowering, target, source, where);
    }
    if (type->kind == TYPE_DOUBLE) {
        as_double(lowering, source);
    } else {
        require_match(lowering, source, type);
    }
    if (type->cells == 0) {
        return sequence(lowering, target.expr, effects_of(lowering, source));
    }
    if (type->holds_handles) {
        return unsupported(lowering, nothing(lowering),
                           "the model assigns a whole array or struct of clocks", where);
    }
    return EXPR_NEW(lowering->network, (.kind = EXPR_COPY, .cells = type->cells, .where = where),
                    target.expr, source.expr);
}

/* `a = b = c` on anything but integers. Pushes the writes, and gives what `a` then holds. */
static struct value push_chain(struct lowering *lowering, struct node *node, struct value target)
{
    struct node *right = node->last;
    struct value source = right->kind == NODE_ASSIGN
                              ? push_chain(lowering, right, lower_target(lowering, right))
                              : lower(lowering, right);
    const struct expr *write = assign(lowering, target, source, node->where);
    push_operand(lowering, write);
    /* Passing the number on keeps `x = y = 0` from becoming a copy of a clock. */
    if (target.type->kind == TYPE_CLOCK && type_is_integral(source.type) &&
        !(source.expr->traits & TRAIT_EFFECT)) {
        return source;
    }
    if (target.type->kind == TYPE_DOUBLE) {
        return double_value(lowering, as_double(lowering, source), nothing(lowering), node->where);
    }
    if (target.expr->traits & TRAIT_EFFECT) {
        return plain_value(&type_void, nothing(lowering), node->where);
    }
    return target;
}

static struct value lower_update(struct lowering *lowering, struct node *node, struct value target)
{
    struct value change = lower(lowering, node->last);
    if (target.type->kind == TYPE_CLOCK) {
        reject(lowering, node->where, "a clock can only be set with '='");
    }
    if (target.type->kind == TYPE_DOUBLE) {
        return apply_operator(lowering, node->op, target, change, node->where);
    }
    as_integer(lowering, target);
    /* An EXPR_UPDATE knows only the range of the cell, and not that any result but 0 is true. */
    if ((needs_own_check(target) || (target.type->kind == TYPE_BOOLEAN && !node->gives_old)) &&
        !(target.expr->traits & TRAIT_EFFECT)) {
        struct value result = apply_operator(lowering, node->op, target, change, node->where);
        result =
            plain_value(target.type, assign(lowering, target, result, node->where), node->where);
        enum operation undo = node->op == OP_ADD ? OP_SUBTRACT : OP_ADD;
        return node->gives_old ? apply_operator(lowering, undo, result, change, node->where)
                               : result;
    }
    struct expr model = {
        .kind = EXPR_UPDATE, .update = {node->op, node->gives_old}, .where = node->where};
    const struct expr *operands[] = {target.expr, as_integer(lowering, change)};
    return plain_value(target.type, expr_make(lowering->network, &model, operands, 2), node->where);
}

struct value lower_assignment(struct lowering *lowering, struct node *node)
{
    struct value target = lower_target(lowering, node);
    if (node->kind == NODE_UPDATE) {
        return lower_update(lowering, node, target);
    }
    if (type_is_discrete(target.type)) {
        struct value source = lower(lowering, node->last);
        return plain_value(target.type, assign(lowering, target, source, node->where), node->where);
    }
    size_t base = lowering->operands->len;
    push_chain(lowering, node, target);
    return plain_value(target.type->kind == TYPE_DOUBLE ? &type_double : &type_void,
                       pop_operands(lowering, &(struct expr){.kind = EXPR_SEQUENCE}, base),
                       node->where);
}

const struct expr *lower_effect(struct lowering *lowering, struct node *node)
{
    if (node->kind == NODE_COMMA) {
        size_t base = lowering->operands->len;
        for (struct node *operand = node->first; operand; operand = operand->next) {
            push_operand(lowering, lower_effect(lowering, operand));
        }
        return pop_operands(lowering, &(struct expr){.kind = EXPR_SEQUENCE}, base);
    }
    bool is_new = !node->is_checked;
    struct value value = lower(lowering, node);
    if (value.type->kind == TYPE_CONSTRAINT || value.type->kind == TYPE_RATE ||
        value.type->kind == TYPE_CHANNEL) {
        reject_type(lowering, value, "an assignment or a call");
    }
    if (is_new && node->kind == NODE_BINARY && !(value.expr->traits & TRAIT_EFFECT)) {
        report_warning(&lowering->reporter, node->where, "this expression has no effect");
    }
    return value.is_place || value.type->kind == TYPE_CLOCK_TERM ? effects_of(lowering, value)
                                                                 : value.expr;
}
