/* ends.h: whether a maximal run can end in a state, by idling for ever or in a time-lock: a point
 * that permits neither an action nor a delay. */
#pragma once

#include "core/semantics/expander.h"

enum run_end {
    END_NONE,
    END_IDLE,
    END_TIME_LOCK,
    END_IN_DOUBT, /* only zones with `needs_equivalence` can tell if there is a time-lock */
};

enum time_locks {
    TIME_LOCKS_IGNORED,
    /* In any zones: ruled out for all points of the key and tag, or else in doubt. */
    TIME_LOCKS_SUSPECTED,
    TIME_LOCKS_DECIDED, /* the system must have been built with `needs_equivalence` */
};

struct end_finder;

struct end_finder *end_finder_new(struct expander *expander, enum time_locks time_locks,
                                  enum simd simd);
void end_finder_free(struct end_finder *finder);

/* For the expander's source, which must have been expanded without a fault. */
enum run_end end_finder_test(struct end_finder *finder);
