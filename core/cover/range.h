/* range.h: sets of values, as intervals, known bits and a stride. A value belongs to a range if
 * it fits every view. Each result holds at least the values that the operation can give. */
#pragma once

#include "core/cover/operation.h"

struct range {
    uint64_t low, high;   /* read as unsigned */
    int64_t least, most;  /* read as signed */
    uint64_t zeros, ones; /* bits that are known */
    uint64_t stride;      /* read as signed, the value is a multiple of it; 0 if it is 0 */
    double below, above;  /* read as a float, unless it is NaN */
    bool may_be_nan;
    uint8_t width; /* 0 if the range is empty */
};

struct range range_full(unsigned width);
struct range range_of(uint64_t value, unsigned width);

static inline bool range_is_empty(const struct range *range)
{
    return range->width == 0;
}

static inline bool range_is_single(const struct range *range)
{
    return range->width != 0 && range->low == range->high;
}

bool range_holds(const struct range *range, uint64_t value);
bool range_equal(const struct range *a, const struct range *b);
struct range range_join(const struct range *a, const struct range *b);
struct range range_meet(const struct range *a, const struct range *b);
/* A join that moves each bound that moves at all to its limit, so that iteration ends. */
struct range range_widen(const struct range *old, const struct range *new);

/* For an operation with one operand, pass it twice. `same`: both are the very same value. */
struct range range_apply(struct operation operation, const struct range *a, const struct range *b,
                         bool same);
/* Keeps of `a` and `b` what lets the comparison have this outcome. */
void range_assume(struct operation comparison, bool outcome, struct range *a, struct range *b);
