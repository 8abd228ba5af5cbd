/* clock_use.h: the clock tests and assignments that a tree may perform, with every operand
 * resolved to the clocks and the range of values that it can stand for. */
#pragma once

#include "core/eval/ranges.h"

/* first - second compared with `values`, or first = second + `values`. */
struct clock_use {
    uint32_t first, second;
    enum operation op; /* of a test */
    struct interval values;
    int64_t stride; /* every value is a multiple of it, and so is `values.low` */
    const struct expr *node;
};

/* Each appends struct clock_use to `uses`; assignments include those of called functions. */
void clock_uses_tested(struct ranges *ranges, const struct expr *tree, GArray *uses);
void clock_uses_assigned(const struct network *network, struct ranges *ranges,
                         const struct expr *tree, GArray *uses);
/* Only `first` is set. */
void clock_uses_stopped(struct ranges *ranges, const struct expr *invariant, GArray *uses);

static inline GArray *clock_uses_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct clock_use));
}

static inline const struct clock_use *clock_use_at(const GArray *uses, size_t index)
{
    return &g_array_index(uses, struct clock_use, index);
}
