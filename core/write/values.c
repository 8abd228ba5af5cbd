#include "core/write/values.h"

#include "core/write/arrays.h"

static bool operation_may_fail(enum operation op, struct interval left, struct interval right)
{
    switch (op) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
        return !interval_within(interval_apply(op, left, right),
                                (struct interval){INT32_MIN + 1, INT32_MAX - 1});
    case OP_DIVIDE:
    case OP_REMAINDER:
        return right.low <= 0 && right.high >= -1;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return !interval_within(right, (struct interval){0, 31});
    default:
        return op == OP_POWER;
    }
}

static struct interval survey(struct draft *draft, const struct expr *expr, bool *can_fail)
{
    struct interval parts[3] = {INTERVAL_ANY, INTERVAL_ANY, INTERVAL_ANY};
    for (size_t i = 0; i < expr->count && draft_step(draft); i++) {
        parts[MIN(i, 2)] = survey(draft, expr->operands[i], can_fail);
    }
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return interval_point(expr->value);
    case EXPR_LOAD:
        if (draft->has_failed) {
            return INTERVAL_ANY;
        }
        return array_of(draft, address_cell(expr->operands[0]))->known;
    case EXPR_ELEMENT:
        *can_fail |= !interval_within(parts[1], shape_indices(expr->array));
        return INTERVAL_ANY;
    case EXPR_BINARY:
        *can_fail |= operation_may_fail(expr->op, parts[0], parts[1]);
        return interval_apply(expr->op, parts[0], parts[1]);
    case EXPR_CONDITIONAL:
        return interval_hull(parts[1], parts[2]);
    case EXPR_CALL: {
        *can_fail = true;
        const struct function *function = &draft->network->functions[expr->function];
        return function->has_result ? array_of(draft, function->result)->known : INTERVAL_ANY;
    }
    default:
        return expr_is_truth_value(expr) ? INTERVAL_TRUTH : INTERVAL_ANY;
    }
}

struct interval values_of(struct draft *draft, const struct expr *expr)
{
    return survey(draft, expr, &(bool){false});
}

bool may_fail(struct draft *draft, const struct expr *expr)
{
    bool can_fail = false;
    survey(draft, expr, &can_fail);
    return can_fail;
}

const struct expr *lies_within(struct draft *draft, const struct expr *value, struct interval range)
{
    struct interval known = values_of(draft, value);
    return expr_and(
        draft->network,
        known.low >= range.low ? number(draft, 1)
                               : operate(draft, OP_GREATER_EQUAL, value, number(draft, range.low)),
        known.high <= range.high ? number(draft, 1)
                                 : operate(draft, OP_LESS_EQUAL, value, number(draft, range.high)));
}
