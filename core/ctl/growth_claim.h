/* growth_claim.h: the claim that a clock grows beyond every limit. It holds if, on some run whose
 * time diverges, a reading stays within reach at every instant, and its value goes back through
 * copies to one that a clock had when the run began. */
#pragma once

#include "core/model/network.h"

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

    /* Also claims that the readings need no delay, and pass through all values above `from`. A
     * value to which a copy within its family adds something then no longer counts, since the
     * differences that such copies make have no bound. */
    bool is_sweep;
    int32_t from;
};

#define FROM_ANY_VALUE INT32_MAX
