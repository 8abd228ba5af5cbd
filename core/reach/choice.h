/* choice.h: which reductions an exploration uses. With a transport the calls are collective. */
#pragma once

#include "core/reach/evidence.h"

/* The techniques that suit these questions and the checkpoint. `narrowing` may be NULL. */
unsigned choose_techniques(const struct system *system, struct reach_question *const *questions,
                           size_t count, const struct narrowing *narrowing,
                           const struct check_settings *settings);

/* Whether the questions name so many different members of a family that a search for each is
 * cheaper than one for all. */
bool choose_to_split(const struct reductions *reduction, struct reach_question *const *questions,
                     size_t count);

/* Keeps or drops the timelines of a reduced space. */
void choose_time(struct timed_space *timed, const struct check_settings *settings);

/* Those that had an effect on some rank, once the search is over. */
unsigned effective_techniques(const struct reductions *reduction, struct transport *transport);
