/* words.h: timed words as text, one to a line: "delay action delay action ...", perhaps with a last
 * delay. */
#pragma once

#include "core/game/estimate.h"

/* The lines of a file, in `pool`. False after reporting the first malformed one to `diag`. An
 * action that the automaton does not show is in no word of it, and gets a warning. */
bool words_read(struct pool *pool, const char *path, const struct automaton *automaton,
                struct span **words, size_t *count, struct diag *diag);

/* Whether the estimate's automaton accepts a word that has been read. It restarts the estimate,
 * which must then be well for the answer to count. */
bool word_is_accepted(struct span word, const struct automaton *automaton,
                      struct estimate *estimate);
