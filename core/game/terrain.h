/* terrain.h: an automaton's guards and edges, applied to one zone at a time.
 *
 * Zones have the automaton's clocks and then a stopwatch, and count in ticks, of which `scale` make
 * one unit of time. */
#pragma once

#include "core/game/automaton.h"
#include "core/game/stretch.h"
#include "core/reach/pace.h"
#include "dbm/zone.h"

/* No constant, in ticks, may be above this. */
#define MOST_TICKS (INT64_C(1) << 57)

/* The spreads of one client share one. After a mishap, or once the pace has stopped, every call is
 * harmless and its result means nothing. An overflow stops the pace with SEARCH_FAULT. */
struct terrain {
    struct automaton *automaton;
    struct pace *pace;
    const struct mishap *mishap;
    struct zone_space *space;
    uint32_t stopwatch;
    int64_t scale;
    struct zone *zone; /* the argument of calls that take none */
    struct zone *wide;
    int64_t *maxima;
    GArray *assignments;
};

void terrain_open(struct terrain *terrain, struct automaton *automaton, enum simd simd,
                  struct pace *pace);
void terrain_close(struct terrain *terrain);
bool terrain_is_well(struct terrain *terrain);
/* Gives 0 on overflow. */
int64_t terrain_multiply(struct terrain *terrain, int64_t ticks, int64_t factor);
/* Builds the location first, if need be. */
struct conjunction terrain_invariant(struct terrain *terrain, uint32_t location);
/* Keeps the points of a zone that satisfy the test. False if there is none. */
bool terrain_constrain(struct terrain *terrain, struct zone *zone, struct clock_test test);
/* These change `terrain->zone`, and give false if nothing is left of it. */
bool terrain_require(struct terrain *terrain, struct conjunction conjunction);
bool terrain_take(struct terrain *terrain, const struct flat_edge *edge);
bool terrain_keep_within(struct terrain *terrain, struct stretch readings);
/* Like terrain_take, but leaves the points before the edge. A mishap is not met. */
bool terrain_enable(struct terrain *terrain, const struct flat_edge *edge);
/* The readings of the stopwatch in a zone. */
struct stretch terrain_stretch(const struct terrain *terrain, const struct zone *zone);
