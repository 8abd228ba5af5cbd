/* interval.h: ranges of 32-bit values, and the operators on them. */
#pragma once

#include "core/model/arithmetic.h"

/* Empty if low > high. */
struct interval {
    int64_t low, high;
};

#define INTERVAL_ANY ((struct interval){INT32_MIN, INT32_MAX})
#define INTERVAL_TRUTH ((struct interval){0, 1})

static inline struct interval interval_point(int64_t value)
{
    return (struct interval){value, value};
}

static inline bool interval_is_empty(struct interval interval)
{
    return interval.low > interval.high;
}

static inline bool interval_is(struct interval interval, int64_t value)
{
    return interval.low == value && interval.high == value;
}

/* The greatest absolute value. */
static inline int64_t interval_magnitude(struct interval interval)
{
    return -interval.low > interval.high ? -interval.low : interval.high;
}

struct interval interval_hull(struct interval a, struct interval b);
struct interval interval_meet(struct interval a, struct interval b);

/* Holds every result that is not an error. Never empty, given operands that are not. */
struct interval interval_apply(enum operation op, struct interval a, struct interval b);

/* The part of `a` that compares so with some value of `b`. */
struct interval interval_satisfying(struct interval a, enum operation op, struct interval b);
