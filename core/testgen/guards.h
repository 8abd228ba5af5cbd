/* guards.h: an automaton's conditions as zones, and zones as conditions again. For one thread. */
#pragma once

#include "core/game/automaton.h"
#include "dbm/federation.h"

struct guards {
    struct zone_space *space;
    struct zone *zone; /* the argument and the result of calls that take none */
    GArray *tests;
};

struct guards guards_open(size_t clock_count, enum simd simd);
void guards_close(struct guards *guards);

/* Makes the zone the points that satisfy it. False if there is none. */
bool guards_load(struct guards *guards, struct conjunction conjunction);
/* The points of a location from which an edge leads into a zone. */
bool guards_before(struct guards *guards, const struct flat_location *source,
                   const struct flat_edge *edge, const struct zone *after);

/* Joins zones, unless they are so many that it would take long. */
void guards_tidy(struct guards *guards, struct federation *zones);
/* Makes `rest` the points of a location that satisfy no guard of this letter. */
void guards_find_rest(struct guards *guards, const struct flat_location *location, uint32_t letter,
                      struct federation *rest);

/* Tests that define the zone wherever `given` holds, in the pool. */
struct conjunction guards_spell(struct guards *guards, const struct zone *zone,
                                struct conjunction given, struct pool *pool);
