#include "core/write/operators.h"

#include "core/write/values.h"

enum { MAX_BITS = 30 };

static const struct expr *refuse_operands(struct draft *draft, const struct expr *binary)
{
    return refuse(draft, binary->where, "the operator %s, on values that may be negative or huge",
                  operation_symbol(binary->op));
}

static const struct expr *bit_of(struct draft *draft, const struct expr *value, int bit)
{
    const struct expr *shifted = operate(draft, OP_DIVIDE, value, number(draft, 1 << bit));
    return operate(draft, OP_REMAINDER, shifted, number(draft, 2));
}

static const struct expr *bit_by_bit(struct draft *draft, const struct expr *binary)
{
    const struct expr *left = binary->operands[0];
    const struct expr *right = binary->operands[1];
    struct interval both = interval_hull(values_of(draft, left), values_of(draft, right));
    if (both.low < 0 || both.high >= 1 << MAX_BITS) {
        return refuse_operands(draft, binary);
    }
    /* a + b = (a | b) + (a & b) = (a ^ b) + 2 (a & b) */
    const struct expr *common = number(draft, 0);
    for (int bit = 0; both.high >> bit; bit++) {
        const struct expr *a = bit_of(draft, left, bit);
        const struct expr *b = bit_of(draft, right, bit);
        if (!expr_is(a, 0) && !expr_is(b, 0)) {
            const struct expr *product = operate(draft, OP_MULTIPLY, a, b);
            common = operate(draft, OP_ADD, common,
                             operate(draft, OP_MULTIPLY, product, number(draft, 1 << bit)));
        }
    }
    if (binary->op == OP_BIT_AND && common->kind != EXPR_CONSTANT) {
        return common;
    }
    const struct expr *sum = operate(draft, OP_ADD, left, right);
    if (binary->op == OP_BIT_AND) {
        return operate(draft, OP_MULTIPLY, sum, number(draft, 0)); /* it may still fail */
    }
    const struct expr *times = number(draft, binary->op == OP_BIT_OR ? 1 : 2);
    return operate(draft, OP_SUBTRACT, sum, operate(draft, OP_MULTIPLY, common, times));
}

/* With a known right operand. */
static const struct expr *shift_or_power(struct draft *draft, const struct expr *binary, int count)
{
    const struct expr *left = binary->operands[0];
    struct interval values = values_of(draft, left);
    if (binary->op == OP_POWER) {
        const struct expr *product = count ? left : operate(draft, OP_EQUAL, left, left);
        for (int i = 1; i < count; i++) {
            product = operate(draft, OP_MULTIPLY, product, left);
        }
        return product;
    }
    if (binary->op == OP_SHIFT_RIGHT) {
        return values.low < 0 ? refuse_operands(draft, binary)
                              : operate(draft, OP_DIVIDE, left, number(draft, 1 << count));
    }
    if (MAX(values.high, -values.low) > INT32_MAX >> count) {
        return refuse_operands(draft, binary);
    }
    return operate(draft, OP_MULTIPLY, left, number(draft, 1 << count));
}

static const struct expr *by_each_count(struct draft *draft, const struct expr *binary)
{
    const struct expr *count = binary->operands[1];
    struct interval counts = values_of(draft, count);
    if (counts.high > MAX_BITS) {
        return refuse_operands(draft, binary);
    }
    bool is_certain = counts.low >= 0 && !may_fail(draft, count);
    const struct expr *result = is_certain ? NULL : draft_fault(draft);
    for (int64_t value = counts.high; value >= MAX(counts.low, 0); value--) {
        const struct expr *one = shift_or_power(draft, binary, (int)value);
        result = result ? branch(draft, operate(draft, OP_EQUAL, count, number(draft, value)), one,
                                 result)
                        : one;
    }
    return result;
}

const struct expr *with_basic_operators(struct draft *draft, const struct expr *binary)
{
    const struct expr *left = binary->operands[0];
    const struct expr *right = binary->operands[1];
    switch (binary->op) {
    case OP_MINIMUM:
    case OP_MAXIMUM:
        return branch(draft,
                      operate(draft, binary->op == OP_MINIMUM ? OP_LESS : OP_GREATER, left, right),
                      left, right);
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR:
        return bit_by_bit(draft, binary);
    case OP_POWER:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return by_each_count(draft, binary);
    default:
        return binary;
    }
}
