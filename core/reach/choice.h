/* choice.h: which reductions an exploration uses. With a transport the calls are collective. */
#pragma once

#include "core/reach/evidence.h"

/* With varying bounds if they are allowed, unless the checkpoint was saved without them. */
struct system *choose_system(const struct network *network, struct observations observations,
                             unsigned allowed, const struct search_settings *settings);

/* The techniques that suit these questions. `is_narrowed` if their search has a horizon. */
unsigned choose_techniques(struct reach_question *const *questions, size_t count, bool is_narrowed,
                           const struct check_settings *settings);

/* Whether the questions name so many different members of a family that a search for each is
 * cheaper than one for all. */
bool choose_to_split(const struct reductions *reduction, struct reach_question *const *questions,
                     size_t count);

/* For a graph that is searched again without them if it has a run. Either they have a symmetry, or
 * they are none and need no clearing. */
struct reductions choose_for_graph(const struct system *system,
                                   const struct observations *observations,
                                   const struct check_settings *settings);

/* Keeps or drops the timelines of a reduced space, and says when it is swept. */
void choose_time(struct timed_space *timed, const struct check_settings *settings);

/* Those that had an effect on some rank, once the search is over. */
unsigned effective_techniques(const struct reductions *reduction, struct transport *transport);
