/* sweep.h: a search in phases, each of which frees its states (Kristensen and Mailund, 2002).
 *
 * A phase expands the states whose progress measure lies in a band, and holds the others back as
 * seeds of later phases. Every stored state is expanded, held or covered, so the measure decides
 * only the cost. With a transport the calls are collective. */
#pragma once

#include "core/reach/timed_space.h"

struct sweep;

/* The space must be in global time. Goals that `is_settled` marks when a phase begins count as
 * reached in it at once. An eager sweep does not join small phases. */
struct sweep *sweep_new(const struct timed_space *timed, const bool *is_settled, bool is_eager);
void sweep_free(struct sweep *sweep);

/* Searches the next phase. Its paths start at its seeds. */
struct search *sweep_next(struct sweep *sweep, const struct search_settings *settings);

enum sweep_outlook {
    SWEEP_GOES_ON,
    SWEEP_EXHAUSTED,
    SWEEP_REPEATS_ITSELF, /* the measure falls so often that most of the work is done again */
};

/* After a phase that was exhausted. */
enum sweep_outlook sweep_advance(struct sweep *sweep, const struct search_result *phase,
                                 struct transport *transport);

/* Whether the next phase joins several values of the measure, so that it could be narrowed. */
bool sweep_is_wide(const struct sweep *sweep);
/* After a phase that was cut short: takes it back, and goes on with its least value alone. */
void sweep_narrow(struct sweep *sweep);

/* Searches the whole space for the goals that are not settled, and frees nothing. */
struct search *sweep_search_whole(struct sweep *sweep, const struct search_settings *settings);
