/* bound.h: a bound on the difference of two clocks, as one integer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* 2c for "< c", 2c + 1 for "<= c": a tighter bound is a smaller one. Kernels keep bounds in
 * narrower lanes; this type is wide enough for any sum of them. */
typedef int64_t dbm_bound;

/* The largest constant that a model may compare a clock with or assign to it. */
enum { DBM_MAX_CONSTANT = (1 << 30) - 2 };

#define DBM_ZERO ((dbm_bound)1)
#define DBM_INFINITY ((dbm_bound)1 << 61)

static inline dbm_bound dbm_strict(int64_t constant)
{
    return 2 * constant;
}

static inline dbm_bound dbm_weak(int64_t constant)
{
    return 2 * constant + 1;
}

static inline int64_t dbm_constant(dbm_bound bound)
{
    return bound >> 1;
}

static inline bool dbm_is_weak(dbm_bound bound)
{
    return bound & 1;
}

/* The sum of two finite bounds. */
static inline dbm_bound dbm_add(dbm_bound a, dbm_bound b)
{
    return a + b - ((a | b) & 1);
}

/* The bound on y - x that holds exactly where the finite `bound` on x - y does not. */
static inline dbm_bound dbm_negate(dbm_bound bound)
{
    return 1 - bound;
}
