/* estimate_state.h: the inside of an estimate, for estimate.c and burst.c. */
#pragma once

#include "core/game/estimate.h"

struct estimate {
    struct terrain terrain;
    struct spread now, later;
    struct spread landmark; /* what `now` was some slices ago */
    struct spread memory;
    int64_t memory_scale;
    mpz_t ticks, since_landmark;
};

/* Gives a unit of time a multiple of `parts` ticks, and returns the ticks of one part. */
int64_t estimate_refine(struct estimate *self, int64_t parts);
void estimate_coarsen(struct estimate *self);
