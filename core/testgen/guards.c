#include "core/testgen/guards.h"

struct guards guards_open(size_t clock_count, enum simd simd)
{
    struct zone_space *space = zone_space_new(simd, ZONE_WIDEST_LANE, clock_count);
    g_assert(space);
    return (struct guards){space, zone_new(space),
                           g_array_new(FALSE, FALSE, sizeof(struct clock_test))};
}

void guards_close(struct guards *guards)
{
    free(guards->zone);
    zone_space_free(guards->space);
    g_array_unref(guards->tests);
}

static bool guards_require(struct guards *guards, struct conjunction conjunction)
{
    bool is_left = true;
    for (size_t i = 0; is_left && i < conjunction.count; i++) {
        struct clock_test test = conjunction.tests[i];
        is_left = zone_constrain(guards->space, guards->zone, test.first, test.second, test.bound);
    }
    return is_left;
}

bool guards_load(struct guards *guards, struct conjunction conjunction)
{
    zone_unbounded(guards->space, guards->zone);
    return guards_require(guards, conjunction);
}

bool guards_before(struct guards *guards, const struct flat_location *source,
                   const struct flat_edge *edge, const struct zone *after)
{
    zone_copy(guards->space, guards->zone, after);
    return (edge->assignment_count == 0 ||
            zone_unassign(guards->space, guards->zone, edge->assignments,
                          edge->assignment_count)) &&
           guards_require(guards, edge->guard) && guards_require(guards, source->invariant);
}

void guards_tidy(struct guards *guards, struct federation *zones)
{
    enum { MOST_MERGED = 24 };
    if (zones->count <= MOST_MERGED) {
        federation_merge(guards->space, zones);
    }
}

void guards_find_rest(struct guards *guards, const struct flat_location *location, uint32_t letter,
                      struct federation *rest)
{
    federation_clear(rest);
    if (guards_load(guards, location->invariant)) {
        federation_add(guards->space, rest, guards->zone);
    }
    for (size_t i = 0; i < location->edge_count; i++) {
        if (location->edges[i].letter == letter && guards_load(guards, location->edges[i].guard)) {
            federation_subtract_zone(guards->space, rest, guards->zone);
        }
    }
    guards_tidy(guards, rest);
}

/* Whether the bounds on the two clocks say less than the one on their difference. */
static bool is_telling(const struct zone_space *space, const struct zone *zone, size_t x, size_t y)
{
    dbm_bound above = zone_get(space, zone, x, 0);
    return !x || !y || above == DBM_INFINITY ||
           zone_get(space, zone, x, y) < dbm_add(above, zone_get(space, zone, 0, y));
}

static void spell_bound(struct guards *self, const struct zone *zone, uint32_t x, uint32_t y)
{
    dbm_bound bound = zone_get(self->space, zone, x, y);
    /* "y == 0" reads better than "y <= 0". */
    bool is_zero = !x && zone_get(self->space, zone, y, 0) == DBM_ZERO &&
                   zone_get(self->space, self->zone, y, 0) != DBM_ZERO;
    if (is_zero ||
        (bound < zone_get(self->space, self->zone, x, y) && is_telling(self->space, zone, x, y))) {
        g_array_append_vals(self->tests, &(struct clock_test){x, y, bound}, 1);
    }
}

struct conjunction guards_spell(struct guards *guards, const struct zone *zone,
                                struct conjunction given, struct pool *pool)
{
    guards_load(guards, given);
    g_array_set_size(guards->tests, 0);
    for (uint32_t y = 0; y < guards->space->dimension; y++) {
        for (uint32_t x = y + 1; x < guards->space->dimension; x++) {
            spell_bound(guards, zone, y, x);
            spell_bound(guards, zone, x, y);
        }
    }
    return conjunction_keep(pool, guards->tests);
}
