/* limits.h: for each location, the largest constants that each clock may be compared with before it
 * is next set (Behrmann, Bouyer, Fleury and Larsen, 2003). A state's limits are the largest of its
 * locations'.
 *
 * The subjects are the clocks and, numbered after them, the pairs of clocks with diagonals. A pair
 * has a lower limit where its bits may still be read. */
#pragma once

#include "core/semantics/diagonals.h"
#include "core/semantics/varying.h"

/* What one process says about one subject. */
struct limit_table {
    uint32_t process, subject;
    struct clock_limits *by_location; /* ceilings are left for the caller to fill in */
};

struct limits {
    struct limit_table *tables; /* sorted by process */
    size_t table_count;
    struct clock_limits *everywhere; /* by subject; already part of every table */
    size_t subject_count;
    /* Sorted by clock. Where one counts, the tables have a limit of at least 0, which it raises. */
    struct varying_bound *bounds;
    size_t bound_count;
    int64_t largest;  /* of all limits and assigned values */
    int32_t smallest; /* of the limits above 0; or 0 if there are none */
};

void limits_find(const struct survey *survey, const struct diagonals *diagonals, struct pool *pool,
                 struct limits *limits);

static inline struct clock_limits limits_joined(struct clock_limits a, struct clock_limits b)
{
    return (struct clock_limits){a.clock, MAX(a.lower, b.lower), MAX(a.upper, b.upper),
                                 MIN(a.ceiling, b.ceiling)};
}

static inline struct clock_limits limits_on(uint32_t clock, uint8_t sides, int32_t constant)
{
    return (struct clock_limits){clock, sides & SIDE_LOWER ? constant : NO_LIMIT,
                                 sides & SIDE_UPPER ? constant : NO_LIMIT, NO_CEILING};
}
