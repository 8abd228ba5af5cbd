/* memo.h: remembers the steps of recent discrete states, so that the other zones of such a state
 * need no guard, update or invariant to be run again. For one thread. */
#pragma once

#include "core/semantics/expander.h"

struct memo *memo_new(struct expander *expander);
void memo_free(struct memo *memo);

/* Writes exactly the successors that expander_expand would. Afterwards the expander's `failure`
 * counts, but it has no source. */
bool memo_expand(struct memo *memo, const uint64_t *key, const void *signature, struct batch *out);
