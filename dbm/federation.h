/* federation.h: unions of zones, under the conventions and the faults of zone.h.
 *
 * The first federation of a call is the one that changes, and no other argument is part of it.
 * Buffers only grow, here and in the space, so work that repeats soon stops allocating. */
#pragma once

#include "dbm/zone.h"

/* Zeroed, it is empty. None of its zones includes another. */
struct federation {
    char *zones;
    size_t count, capacity_bytes;
};

/* Leaves it empty, and fit to be used again. */
void federation_release(struct federation *federation);

/* Keeps the buffer. */
static inline void federation_clear(struct federation *federation)
{
    federation->count = 0;
}

static inline bool federation_is_empty(const struct federation *federation)
{
    return federation->count == 0;
}

/* Valid until the federation changes. */
static inline const struct zone *federation_zone(const struct zone_space *space,
                                                 const struct federation *federation, size_t index)
{
    return (const struct zone *)(federation->zones + index * space->zone_bytes);
}

void federation_copy(struct zone_space *space, struct federation *to,
                     const struct federation *from);

/* False if a single zone that was there includes this one. */
bool federation_add(struct zone_space *space, struct federation *federation,
                    const struct zone *zone);
void federation_unite(struct zone_space *space, struct federation *federation,
                      const struct federation *other);

void federation_intersect_zone(struct zone_space *space, struct federation *federation,
                               const struct zone *zone);
void federation_intersect(struct zone_space *space, struct federation *federation,
                          const struct federation *other);

/* A zone that is hit leaves disjoint pieces, at most one for each face of what is taken away. */
void federation_subtract_zone(struct zone_space *space, struct federation *federation,
                              const struct zone *zone);
void federation_subtract(struct zone_space *space, struct federation *federation,
                         const struct federation *other);

/* As sets of points, however they are cut into zones. */
bool federation_includes_zone(struct zone_space *space, const struct federation *outer,
                              const struct zone *inner);
bool federation_includes(struct zone_space *space, const struct federation *outer,
                         const struct federation *inner);

void federation_down(struct zone_space *space, struct federation *federation);

/* Joins zones until no two have a convex union. */
void federation_merge(struct zone_space *space, struct federation *federation);

/* Sets `result` to the points from which some delay ends in `good` and never touches `bad`, not
 * even at its start or its end. */
void federation_timed_predecessors(struct zone_space *space, struct federation *result,
                                   const struct federation *good, const struct federation *bad);
/* Only those in `domain`, which includes `good` or is NULL. The others can be far more zones. */
void federation_timed_predecessors_in(struct zone_space *space, struct federation *result,
                                      const struct federation *good, const struct federation *bad,
                                      const struct zone *domain);
