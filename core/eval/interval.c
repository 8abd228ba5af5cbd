#include "core/eval/interval.h"

#include <glib.h>

struct interval interval_hull(struct interval a, struct interval b)
{
    if (interval_is_empty(a) || interval_is_empty(b)) {
        return interval_is_empty(a) ? b : a;
    }
    return (struct interval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

struct interval interval_meet(struct interval a, struct interval b)
{
    return (struct interval){MAX(a.low, b.low), MIN(a.high, b.high)};
}

struct interval interval_satisfying(struct interval a, enum operation op, struct interval b)
{
    switch (op) {
    case OP_LESS:
    case OP_LESS_EQUAL:
        return (struct interval){a.low, MIN(a.high, b.high - (op == OP_LESS))};
    case OP_GREATER:
    case OP_GREATER_EQUAL:
        return (struct interval){MAX(a.low, b.low + (op == OP_GREATER)), a.high};
    case OP_EQUAL:
        return interval_meet(a, b);
    default:
        return (struct interval){a.low + interval_is(b, a.low), a.high - interval_is(b, a.high)};
    }
}

static struct interval product(struct interval a, struct interval b)
{
    struct interval result = interval_point(a.low * b.low);
    result = interval_hull(result, interval_point(a.low * b.high));
    result = interval_hull(result, interval_point(a.high * b.low));
    return interval_hull(result, interval_point(a.high * b.high));
}

static struct interval quotient(struct interval a, struct interval b)
{
    if (b.low < 0 || b.high == 0) {
        return (struct interval){-interval_magnitude(a), interval_magnitude(a)};
    }
    int64_t least = MAX(b.low, 1);
    return (struct interval){MIN(a.low / least, a.low / b.high),
                             MAX(a.high / least, a.high / b.high)};
}

static struct interval bitwise(enum operation op, struct interval a, struct interval b)
{
    if (op == OP_BIT_AND && (a.low >= 0 || b.low >= 0)) {
        int64_t high = MIN(a.low >= 0 ? a.high : INT32_MAX, b.low >= 0 ? b.high : INT32_MAX);
        return (struct interval){0, high};
    }
    if (a.low < 0 || b.low < 0) {
        return INTERVAL_ANY;
    }
    return (struct interval){0, ((int64_t)1 << g_bit_storage((gulong)(a.high | b.high))) - 1};
}

static struct interval shifted(enum operation op, struct interval a, struct interval b)
{
    int64_t least = CLAMP(b.low, 0, 31);
    int64_t most = CLAMP(b.high, 0, 31);
    if (op == OP_SHIFT_RIGHT) {
        return (struct interval){MIN(a.low >> least, a.low >> most),
                                 MAX(a.high >> least, a.high >> most)};
    }
    bool keeps_bits = a.low >= 0 && a.high << most <= INT32_MAX;
    return keeps_bits ? (struct interval){a.low << least, a.high << most} : INTERVAL_ANY;
}

static struct interval power(struct interval a, struct interval b)
{
    int32_t high = 0;
    if (a.low < 0 || !arithmetic_power((int32_t)a.high, (int32_t)b.high, &high)) {
        return INTERVAL_ANY;
    }
    return (struct interval){0, MAX(high, 1)};
}

static struct interval unclamped(enum operation op, struct interval a, struct interval b)
{
    switch (op) {
    case OP_ADD:
        return (struct interval){a.low + b.low, a.high + b.high};
    case OP_SUBTRACT:
        return (struct interval){a.low - b.high, a.high - b.low};
    case OP_MULTIPLY:
        return product(a, b);
    case OP_DIVIDE:
        return quotient(a, b);
    case OP_REMAINDER:
        return interval_meet(
            interval_hull(a, interval_point(0)),
            (struct interval){1 - interval_magnitude(b), interval_magnitude(b) - 1});
    case OP_POWER:
        return power(a, b);
    case OP_MINIMUM:
        return (struct interval){MIN(a.low, b.low), MIN(a.high, b.high)};
    case OP_MAXIMUM:
        return (struct interval){MAX(a.low, b.low), MAX(a.high, b.high)};
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return shifted(op, a, b);
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR:
        return bitwise(op, a, b);
    default:
        return (struct interval){
            interval_is_empty(interval_satisfying(a, comparison_negated(op), b)),
            !interval_is_empty(interval_satisfying(a, op, b))};
    }
}

struct interval interval_apply(enum operation op, struct interval a, struct interval b)
{
    struct interval result = interval_meet(unclamped(op, a, b), INTERVAL_ANY);
    return interval_is_empty(result) ? interval_point(0) : result;
}
