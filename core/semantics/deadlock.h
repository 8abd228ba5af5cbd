/* deadlock.h: the points of a state from which no action is possible, now or after any delay. The
 * system must have been built with `needs_equivalence`. */
#pragma once

#include "core/semantics/expander.h"

struct deadlock_finder;

struct deadlock_finder *deadlock_finder_new(struct expander *expander, enum simd simd);
void deadlock_finder_free(struct deadlock_finder *finder);

/* Whether some point of the expander's source that satisfies its atoms is deadlocked, or with
 * `wants_deadlocked` false, whether some such point is not. */
enum outcome deadlock_finder_test(struct deadlock_finder *finder, bool wants_deadlocked);
/* After OUTCOME_TAKEN: confines the points of that test to a convex part of those that it sought,
 * and gives false if all of that part fails `test`. */
bool deadlock_finder_admits(const struct deadlock_finder *finder, struct clock_test test);
