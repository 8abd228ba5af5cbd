/* outline.h: a signature, rewritten in place so that covering is inclusion.
 *
 * A signature is covered if its points are simulated, so stored zones may miss reachable points. An
 * outline has the same lanes, but they are simply the bounds of a zone that includes all those with
 * the signature (Extra+LU of Behrmann, Bouyer, Larsen and Pelanek, 2006). The zones that a search
 * of outlines stores hold every reachable point. */
#pragma once

#include "core/semantics/system.h"
#include "dbm/signature.h"

struct outline_shape {
    struct clock_limits *limits; /* by clock */
    size_t lane_bytes;
    uint32_t *rows, *columns;     /* the clocks with an L and with a U, after the zero clock */
    uint32_t *row_of, *column_of; /* by clock, for those that have one */
    size_t row_count, column_count;
};

/* Clocks beyond the system's have no limits. */
struct outline_shape outline_shape_new(const struct system *system, size_t clock_count);
void outline_shape_free(struct outline_shape *shape);
/* Makes it that of a key. Its ceilings are those that the locations alone give. */
void outline_shape_set(struct outline_shape *shape, const struct system *system,
                       const uint64_t *key);

static inline size_t outline_bytes(const struct outline_shape *shape)
{
    return shape->row_count * shape->column_count * shape->lane_bytes;
}

void outline_from_signature(const struct outline_shape *shape, void *lanes);
void outline_to_signature(const struct outline_shape *shape, void *lanes);

/* Makes the first include the second. It may then be the outline of no signature. */
void outline_join(const struct outline_shape *shape, void *lanes, const void *other);

/* Fills the buffer with the outline's points that are within the ceilings. With `delays`, these are
 * the only upper bounds. */
void outline_to_zone(const struct outline_shape *shape, const void *lanes, bool delays,
                     struct zone_space *space, struct zone *zone);

/* False only if no point satisfies all the atoms. */
bool outline_may_meet(const struct outline_shape *shape, const void *lanes,
                      const struct clock_atom *atoms, size_t count);
