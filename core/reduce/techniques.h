/* techniques.h: the reductions by name. docs/reductions.md says when each is sound. */
#pragma once

/* Sets of these are bit masks, which checkpoints store. */
enum technique {
    TECHNIQUE_SYMMETRY = 1,
    TECHNIQUE_DEAD_VARIABLES = 2,
    TECHNIQUE_STUBBORN_SETS = 4,
    TECHNIQUE_RANDOM_WALKS = 8,
    TECHNIQUE_LOCAL_TIME = 16,
    TECHNIQUE_VARYING_BOUNDS = 32,
    TECHNIQUE_SWEEP_LINE = 64,
    ALL_TECHNIQUES = 127,
};

/* The name of the first technique in a set that is not empty. */
static inline const char *technique_name(unsigned set)
{
    static const char *const names[] = {"symmetry",     "dead variables", "stubborn sets",
                                        "random walks", "local time",     "varying bounds",
                                        "sweep line"};
    return names[__builtin_ctz(set)];
}
