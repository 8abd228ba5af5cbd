/* recall.h: answers that are kept in a checkpoint, so that a resumed run does not seek them again.
 * A step gives the answers to some queries. Without a checkpoint nothing is ever recalled. With a
 * transport the calls are collective. */
#pragma once

#include "core/reach/verdict.h"

struct numbered_answer {
    size_t query;
    struct answer answer;
};

/* Begins the step. Appends its struct numbered_answer to `answers`, if an earlier run finished it.
 */
bool recall_step(const struct network *network, const struct check_settings *settings, size_t step,
                 GArray *answers);
/* Finishes the step, unless another run might give a better answer. */
void remember_step(const struct check_settings *settings, const GArray *answers);
