/* skeleton.h: a finite automaton over a model's letters that dictates which new clocks to reset
 * (Krichen and Tripakis, 2009). */
#pragma once

#include "core/game/automaton.h"

enum { MAX_NEW_CLOCKS = 32 };

/* Bit i stands for new clock i. */
typedef uint32_t clock_set;

struct skeleton_step {
    uint32_t target;
    clock_set resets;
};

/* It starts in location 0, and lies in the pool of the model that it was made for. */
struct skeleton {
    const char **clocks; /* their names, or NULL */
    uint32_t clock_count;
    size_t letter_count;
    struct skeleton_step *steps; /* by location, then by letter */
};

/* The i-th letter of a word resets clock i mod `clock_count`. */
const struct skeleton *skeleton_in_turn(const struct automaton *model, uint32_t clock_count);
/* NULL after reporting to `diag`. */
const struct skeleton *skeleton_read(const struct automaton *model, const char *path,
                                     struct diag *diag);
