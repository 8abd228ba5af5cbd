/* guard.h: the conditions under which code runs, as a tree that follows the branches. Paths that
 * part and all meet again get back the guard that they had, which keeps formulas small and lets
 * slicing see that what follows does not depend on the branch. */
#pragma once

#include "core/cover/term.h"

struct guard {
    const struct guard *parent;
    const struct term *own, *whole; /* beyond the parent's; and with it */
    /* The sides of a branch split this at random, so shares add up to a guard's exactly when no
     * side is missing. A chance match only lets more runs through. */
    uint64_t share;
    uint32_t depth;
};

const struct guard *guard_root(struct terms *terms);
const struct guard *guard_under(struct terms *terms, const struct guard *parent,
                                const struct term *condition, uint64_t share);
const struct guard *guard_common(const struct guard *a, const struct guard *b);
/* What `guard` adds to its ancestor. */
const struct term *guard_beyond(struct terms *terms, const struct guard *guard,
                                const struct guard *ancestor);
bool guard_implies(const struct guard *guard, const struct guard *other);
