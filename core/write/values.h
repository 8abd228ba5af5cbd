/* values.h: what is known about a flat expression without running it. */
#pragma once

#include "core/write/draft.h"

/* Holds every value that it can give. */
struct interval values_of(struct draft *draft, const struct expr *expr);
/* False only if evaluating it can never be a run-time error. */
bool may_fail(struct draft *draft, const struct expr *expr);
/* The condition that `value` is in `range`, without the parts that are known to hold. */
const struct expr *lies_within(struct draft *draft, const struct expr *value,
                               struct interval range);

static inline struct interval shape_indices(struct array_shape shape)
{
    return (struct interval){shape.first, (int64_t)shape.first + shape.length - 1};
}

static inline bool interval_within(struct interval inner, struct interval outer)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}
