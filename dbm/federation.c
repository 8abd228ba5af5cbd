#include "dbm/zone_internal.h"

#include <stdlib.h>
#include <string.h>

static struct zone *slot(const struct zone_space *space, struct federation *federation,
                         size_t index)
{
    return (struct zone *)federation_zone(space, federation, index);
}

static struct zone *spare_copy(struct zone_space *space, enum spare_zone spare,
                               const struct zone *zone)
{
    zone_copy(space, space->scratch->zones[spare], zone);
    return space->scratch->zones[spare];
}

static struct federation *spare_empty(struct zone_space *space, enum spare_federation spare)
{
    federation_clear(&space->scratch->federations[spare]);
    return &space->scratch->federations[spare];
}

void federation_release(struct federation *federation)
{
    free(federation->zones);
    *federation = (struct federation){0};
}

/* The zone may lie in a slot past the count. */
static void append(struct zone_space *space, struct federation *federation, const struct zone *zone)
{
    size_t used = federation->count * space->zone_bytes;
    char *outgrown = NULL;
    if (used + space->zone_bytes > federation->capacity_bytes) {
        size_t capacity = used ? 2 * used : space->zone_bytes;
        char *zones = aligned_alloc(ZONE_ALIGNMENT, capacity);
        if (!zones) {
            space->fault = ZONE_FAULT_MEMORY;
            return;
        }
        outgrown = federation->zones;
        federation->zones = used ? memcpy(zones, outgrown, used) : zones;
        federation->capacity_bytes = capacity;
    }
    struct zone *last = slot(space, federation, federation->count++);
    if (last != zone) {
        zone_copy(space, last, zone);
    }
    free(outgrown);
}

/* The last zone takes its place. */
static void remove_at(const struct zone_space *space, struct federation *federation, size_t index)
{
    if (index != --federation->count) {
        zone_copy(space, slot(space, federation, index),
                  slot(space, federation, federation->count));
    }
}

void federation_copy(struct zone_space *space, struct federation *to, const struct federation *from)
{
    federation_clear(to);
    for (size_t i = 0; i < from->count; i++) {
        append(space, to, federation_zone(space, from, i));
    }
}

bool federation_add(struct zone_space *space, struct federation *federation,
                    const struct zone *zone)
{
    enum { LARGE = 64 };
    if (federation->count >= LARGE && !space->fault && space->is_cancelled &&
        space->is_cancelled(space->cancel_context)) {
        space->fault = ZONE_FAULT_CANCELLED;
    }
    if (federation->count >= LARGE && space->fault) {
        return false;
    }
    for (size_t i = federation->count; i-- > 0;) {
        enum relation relation = zone_relation(space, zone, slot(space, federation, i));
        if (relation & RELATION_COVERED) {
            return false;
        }
        if (relation == RELATION_COVERS) {
            remove_at(space, federation, i);
        }
    }
    append(space, federation, zone);
    return true;
}

void federation_unite(struct zone_space *space, struct federation *federation,
                      const struct federation *other)
{
    for (size_t i = 0; i < other->count; i++) {
        federation_add(space, federation, federation_zone(space, other, i));
    }
}

/* Empties the federation, and returns its count. Its zones stay in their slots, to be changed and
 * added again in order. */
static size_t take_zones(struct federation *federation)
{
    size_t count = federation->count;
    federation_clear(federation);
    return count;
}

void federation_intersect_zone(struct zone_space *space, struct federation *federation,
                               const struct zone *zone)
{
    for (size_t i = 0, count = take_zones(federation); i < count; i++) {
        if (zone_intersect(space, slot(space, federation, i), zone)) {
            federation_add(space, federation, slot(space, federation, i));
        }
    }
}

void federation_down(struct zone_space *space, struct federation *federation)
{
    for (size_t i = 0, count = take_zones(federation); i < count; i++) {
        zone_down(space, slot(space, federation, i));
        federation_add(space, federation, slot(space, federation, i));
    }
}

/* The intersection, in a spare zone, or NULL if it is empty. */
static const struct zone *common_part(struct zone_space *space, const struct zone *first,
                                      const struct zone *second)
{
    struct zone *common = spare_copy(space, SPARE_COMMON, first);
    return zone_intersect(space, common, second) ? common : NULL;
}

void federation_intersect(struct zone_space *space, struct federation *federation,
                          const struct federation *other)
{
    struct federation *pieces = spare_empty(space, SPARE_PIECES);
    for (size_t i = 0; i < federation->count; i++) {
        for (size_t k = 0; k < other->count; k++) {
            const struct zone *common =
                common_part(space, slot(space, federation, i), federation_zone(space, other, k));
            if (common) {
                federation_add(space, pieces, common);
            }
        }
    }
    federation_copy(space, federation, pieces);
}

/* Cuts the next piece off the zone, and returns it in a spare zone. NULL once only the common part
 * is left. */
static const struct zone *cut(struct zone_space *space, struct zone *zone,
                              struct zone_cutter *cutter)
{
    if (space->fault || !space->kernels->find_face(space, zone, cutter)) {
        return NULL;
    }
    size_t x = cutter->row;
    size_t y = cutter->column++;
    dbm_bound face = zone_get(space, cutter->other, x, y);
    struct zone *piece = spare_copy(space, SPARE_PIECE, zone);
    zone_constrain(space, piece, y, x, dbm_negate(face));
    zone_constrain(space, zone, x, y, face);
    return piece;
}

void federation_subtract_zone(struct zone_space *space, struct federation *federation,
                              const struct zone *zone)
{
    struct federation *pieces = spare_empty(space, SPARE_PIECES);
    for (size_t i = federation->count; i-- > 0;) {
        struct zone *whole = slot(space, federation, i);
        if (!zone_includes(space, zone, whole)) {
            struct zone_cutter cutter = {.other = zone, .common = common_part(space, whole, zone)};
            if (!cutter.common) {
                continue;
            }
            for (const struct zone *piece; (piece = cut(space, whole, &cutter));) {
                append(space, pieces, piece);
            }
        }
        remove_at(space, federation, i);
    }
    federation_unite(space, federation, pieces);
}

void federation_subtract(struct zone_space *space, struct federation *federation,
                         const struct federation *other)
{
    for (size_t i = 0; i < other->count && !federation_is_empty(federation); i++) {
        federation_subtract_zone(space, federation, federation_zone(space, other, i));
    }
}

bool federation_includes_zone(struct zone_space *space, const struct federation *outer,
                              const struct zone *inner)
{
    for (size_t i = 0; i < outer->count; i++) {
        if (zone_includes(space, federation_zone(space, outer, i), inner)) {
            return true;
        }
    }
    if (outer->count < 2) {
        return false;
    }
    struct federation *uncovered = spare_empty(space, SPARE_UNCOVERED);
    append(space, uncovered, inner);
    federation_subtract(space, uncovered, outer);
    return federation_is_empty(uncovered);
}

bool federation_includes(struct zone_space *space, const struct federation *outer,
                         const struct federation *inner)
{
    for (size_t i = 0; i < inner->count; i++) {
        if (!federation_includes_zone(space, outer, federation_zone(space, inner, i))) {
            return false;
        }
    }
    return true;
}

/* The union, in a spare zone, or NULL if it is not convex. */
static const struct zone *convex_union(struct zone_space *space, const struct zone *first,
                                       const struct zone *second)
{
    struct zone *hull = spare_copy(space, SPARE_HULL, first);
    zone_hull(space, hull, second);
    struct zone *rest = spare_copy(space, SPARE_COMMON, hull);
    struct zone_cutter cutter = {.other = first, .common = first};
    for (const struct zone *piece; (piece = cut(space, rest, &cutter));) {
        if (!zone_includes(space, second, piece)) {
            return NULL;
        }
    }
    return hull;
}

/* Grows `zone` by a zone of the federation, and removes that one. False if none fits. */
static bool absorb_one(struct zone_space *space, struct federation *federation, struct zone *zone)
{
    for (size_t i = 0; i < federation->count; i++) {
        const struct zone *joined = convex_union(space, slot(space, federation, i), zone);
        if (joined) {
            zone_copy(space, zone, joined);
            remove_at(space, federation, i);
            return true;
        }
    }
    return false;
}

void federation_merge(struct zone_space *space, struct federation *federation)
{
    for (size_t i = 0, count = take_zones(federation); i < count; i++) {
        struct zone *zone = slot(space, federation, i);
        while (absorb_one(space, federation, zone)) {
        }
        append(space, federation, zone);
    }
}

/* The timed predecessors of one zone that avoid another: those that are never bad, and those that
 * are good first (Cassez, David, Fleury, Larsen and Lime, 2005). */
static const struct federation *avoiding(struct zone_space *space, const struct zone *good,
                                         const struct zone *good_past, const struct zone *bad)
{
    struct zone *bad_past = spare_copy(space, SPARE_BAD_PAST, bad);
    zone_down(space, bad_past);

    struct federation *early = spare_empty(space, SPARE_EARLY);
    append(space, early, good);
    federation_intersect_zone(space, early, bad_past);
    federation_subtract_zone(space, early, bad);
    federation_down(space, early);

    struct federation *result = spare_empty(space, SPARE_AVOIDING);
    append(space, result, good_past);
    federation_subtract_zone(space, result, bad_past);
    federation_unite(space, result, early);
    return result;
}

void federation_timed_predecessors(struct zone_space *space, struct federation *result,
                                   const struct federation *good, const struct federation *bad)
{
    federation_timed_predecessors_in(space, result, good, bad, NULL);
}

void federation_timed_predecessors_in(struct zone_space *space, struct federation *result,
                                      const struct federation *good, const struct federation *bad,
                                      const struct zone *domain)
{
    federation_clear(result);
    for (size_t i = 0; i < good->count; i++) {
        const struct zone *goal = federation_zone(space, good, i);
        struct zone *past = spare_copy(space, SPARE_GOOD_PAST, goal);
        zone_down(space, past);
        if (domain && !zone_intersect(space, past, domain)) {
            continue;
        }
        struct federation *safe = spare_empty(space, SPARE_SAFE);
        append(space, safe, past);
        /* The shortest of the delays that each avoid one zone avoids them all. */
        for (size_t k = 0; k < bad->count && !federation_is_empty(safe); k++) {
            const struct zone *obstacle = federation_zone(space, bad, k);
            if (common_part(space, past, obstacle)) {
                federation_intersect(space, safe, avoiding(space, goal, past, obstacle));
            }
        }
        federation_unite(space, result, safe);
    }
}
