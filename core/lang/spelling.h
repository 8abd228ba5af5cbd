/* spelling.h: finds the name that a mistyped word was probably meant to be. */
#pragma once

#include "core/model/pool.h"

/* Start with only `word` set. */
struct spelling {
    const char *word, *best;
    size_t distance;
};

/* `candidate` must outlive the search. */
void spelling_offer(struct spelling *spelling, const char *candidate);
/* "; did you mean 'best'?", or "" if nothing came close. */
const char *spelling_hint(const struct spelling *spelling, struct pool *pool);
