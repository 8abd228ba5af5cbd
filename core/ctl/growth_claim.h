/* growth_claim.h: the claim that a clock grows beyond every limit. A reading counts if its value
 * goes back, through copies, to one that a clock had at some fixed point of the run. */
#pragma once

#include "core/model/network.h"

enum growth_kind {
    /* From there, on a run whose time diverges, a reading stays within reach at every instant. */
    GROWTH_BY_TIME,
    /* Readings can be reached after any number of copies that add to the value. */
    GROWTH_BY_COPIES,
    /* As the first, but the readings need no delay, and pass through all values above `from`. A
     * copy that adds within a family then does not count, since such copies make ever new
     * differences. */
    GROWTH_IN_A_SWEEP,
};

/* `clock` is the one that is read where `when` holds. */
struct reading {
    uint32_t clock;
    const struct expr *when;
};

struct growth_claim {
    const struct reading *readings;
    size_t reading_count;
    /* By clock: 0 if no reading can get its value from it. Otherwise a number that it shares with
     * just those clocks that can both get a value from it and give it one. */
    const uint32_t *families;
    enum growth_kind kind;
    int32_t from;
};

#define FROM_ANY_VALUE INT32_MAX
