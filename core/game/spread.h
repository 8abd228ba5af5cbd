/* spread.h: a set of states of an automaton, as zones, that is closed under delays and some edges.
 * The zones are widened only by points that behave exactly as points of their own. */
#pragma once

#include "core/game/catalogue.h"
#include "core/game/terrain.h"

#define NO_HORIZON INT64_C(-1)

struct spread_state {
    uint32_t location;
    uint32_t earlier; /* the next state of this location that is not covered, or NOT_LISTED */
    bool is_covered;
};

/* Zeroed, it is empty. */
struct spread {
    struct spread_state *states;
    char *zones;
    uint32_t *latest; /* by the number of a location in `locations` */
    struct catalogue locations;
    uint32_t count, capacity;
};

void spread_empty(struct spread *spread);
void spread_release(struct spread *spread);

static inline struct zone *spread_zone(const struct terrain *terrain, const struct spread *spread,
                                       size_t state)
{
    return (struct zone *)(spread->zones + state * terrain->space->zone_bytes);
}

static inline const struct flat_location *spread_location(const struct terrain *terrain,
                                                          const struct spread *spread, size_t state)
{
    return terrain->automaton->locations[spread->states[state].location];
}

/* Copies a state's zone to `terrain->zone`. False if the state is covered or the terrain is not
 * well, so that every loop over states heeds the limits. */
bool spread_load(struct terrain *terrain, const struct spread *spread, size_t state);
/* Adds `terrain->zone` as it is, unless it is covered. */
void spread_add(struct terrain *terrain, struct spread *spread, uint32_t location);
/* Whether each state of `inner` lies in one of `outer`. */
bool spread_covers(const struct terrain *terrain, const struct spread *outer,
                   const struct spread *inner);
void spread_copy(struct terrain *terrain, struct spread *to, const struct spread *from);
bool spread_is_accepting(const struct terrain *terrain, const struct spread *spread);
/* Where the readings of the stopwatch end, as in struct stretch. */
dbm_bound spread_end(const struct terrain *terrain, const struct spread *spread);
/* Makes `to` the points of `from` where the stopwatch reads at least this, and resets it. */
void spread_from_reading(struct terrain *terrain, struct spread *to, const struct spread *from,
                         int64_t ticks);
/* Adds what the edges with this letter lead to, while the stopwatch has these readings. */
void spread_take(struct terrain *terrain, struct spread *to, const struct spread *from,
                 uint32_t letter, struct stretch readings);
/* Adds to `stretches` the readings at which some state has no edge to take with this letter. */
void spread_refusals(struct terrain *terrain, const struct spread *spread, uint32_t letter,
                     GArray *stretches);

enum reach { REACH_SILENTLY, REACH_ACCEPTANCE_SILENTLY, REACH_BY_ANY_EDGE };

/* Makes `to` what `from` leads to while the stopwatch stays within the horizon. True if it stopped
 * early, at an accepting location that it was to reach. */
bool spread_out(struct terrain *terrain, struct spread *to, const struct spread *from,
                enum reach reach, int64_t horizon);
/* Adds the initial states. */
void spread_start(struct terrain *terrain, struct spread *spread);
/* Makes it all that the initial states lead to. */
void spread_everywhere(struct terrain *terrain, struct spread *spread);

/* Builds at least the locations that some run reaches, and perhaps no others. False after reporting
 * a mishap that a run meets to `diag`, or if the pace has stopped. */
bool automaton_build_reachable(struct automaton *automaton, enum simd simd, struct pace *pace,
                               struct diag *diag);
