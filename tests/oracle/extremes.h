/* extremes.h: sup, inf and bounds, in the words that the product must use. */
#pragma once

#include "tests/oracle/logic.h"

/* Appends the answer for one term over a set of regions that is not empty. A clock needs a graph
 * with ticks. Where the graph is too coarse to tell, it raises the inquiry's ceilings instead;
 * that never ends for `bounds` with infinitely many intervals, nor if no one run shows the last. */
void extremes_describe(struct inquiry *inquiry, enum question_kind kind, const struct term *term,
                       const bool *where, GString *out);
