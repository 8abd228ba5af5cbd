/* lessons.h: what a system is not built for until a search has met it. Both would multiply the
 * states if they were assumed: a meta variable that outlives its step, and each of the many values
 * that a variable bound on a difference of clocks could have. Meeting one is a fault, so a search
 * that ends without any is exact. */
#pragma once

#include "core/eval/fault.h"
#include "core/semantics/clock_use.h"

struct lessons {
    const struct network *network;
    bool *kept_meta;     /* by cell; see program_new */
    GArray *differences; /* struct clock_use without an `op`; `values.low` is the first value */
};

struct lessons lessons_new(const struct network *network);
void lessons_clear(struct lessons *lessons);

/* What a fault teaches, as a number that ranks can exchange. 0 if it is the model's own. */
uint64_t lesson_of(const struct fault *fault);

/* False if it is nothing new. */
bool lessons_learn(struct lessons *lessons, uint64_t lesson);
