/* excess.h: says why a strategy is not exact. Strings are to be released with g_free. */
#pragma once

#include "core/game/strategy.h"

/* Spoiler's move and the answer to it, as they would stand on an edge. */
struct turn {
    char *action, *guard, *resets;
};

struct excess {
    GArray *play; /* struct turn: a shortest way to a bad state */
    char *flaw;   /* what is wrong there */
    /* In the syntax of words.h: one that the result allows and the model does not. Or NULL. */
    char *word;
};

/* The strategy has a blemish. `result` gives the names of the clocks. */
struct excess excess_find(const struct strategy *strategy, const struct game *game,
                          struct automaton *model, const struct automaton *result,
                          struct pace *pace);
void excess_clear(struct excess *excess);
