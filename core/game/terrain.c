#include "core/game/terrain.h"

#include <stdlib.h>

void terrain_open(struct terrain *terrain, struct automaton *automaton, enum simd simd,
                  struct pace *pace)
{
    struct zone_space *space = zone_space_new(simd, ZONE_WIDEST_LANE, automaton->clock_count + 1);
    g_assert(space);
    *terrain =
        (struct terrain){.automaton = automaton,
                         .pace = pace,
                         .space = space,
                         .stopwatch = (uint32_t)automaton->clock_count,
                         .scale = 1,
                         .zone = zone_new(space),
                         .wide = zone_new(space),
                         .maxima = g_new0(int64_t, space->dimension),
                         .assignments = g_array_new(FALSE, FALSE, sizeof(struct clock_assignment))};
}

void terrain_close(struct terrain *terrain)
{
    free(terrain->zone);
    free(terrain->wide);
    g_free(terrain->maxima);
    g_array_unref(terrain->assignments);
    zone_space_free(terrain->space);
}

bool terrain_is_well(struct terrain *terrain)
{
    pace_heed(terrain->pace, terrain->space->fault);
    return pace_affords(terrain->pace, terrain->space->zone_bytes) && !terrain->mishap;
}

int64_t terrain_multiply(struct terrain *terrain, int64_t ticks, int64_t factor)
{
    int64_t product = 0;
    if (__builtin_mul_overflow(ticks, factor, &product) || ABS(product) > MOST_TICKS) {
        pace_stop(terrain->pace, SEARCH_FAULT);
        return 0;
    }
    return product;
}

/* For a test whose constant counts in units of time. */
static dbm_bound terrain_bound(struct terrain *terrain, dbm_bound bound)
{
    return 2 * terrain_multiply(terrain, dbm_constant(bound), terrain->scale) + dbm_is_weak(bound);
}

struct stretch terrain_stretch(const struct terrain *terrain, const struct zone *zone)
{
    return (struct stretch){dbm_negate(zone_get(terrain->space, zone, 0, terrain->stopwatch)),
                            zone_get(terrain->space, zone, terrain->stopwatch, 0)};
}

struct conjunction terrain_invariant(struct terrain *terrain, uint32_t location)
{
    return automaton_location(terrain->automaton, location, terrain->pace)->invariant;
}

bool terrain_constrain(struct terrain *terrain, struct zone *zone, struct clock_test test)
{
    return zone_constrain(terrain->space, zone, test.first, test.second,
                          terrain_bound(terrain, test.bound));
}

bool terrain_keep_within(struct terrain *terrain, struct stretch readings)
{
    return zone_constrain(terrain->space, terrain->zone, 0, terrain->stopwatch,
                          dbm_negate(readings.from)) &&
           (readings.to == DBM_INFINITY ||
            zone_constrain(terrain->space, terrain->zone, terrain->stopwatch, 0, readings.to));
}

bool terrain_require(struct terrain *terrain, struct conjunction conjunction)
{
    bool is_left = true;
    for (size_t i = 0; is_left && i < conjunction.count; i++) {
        is_left = terrain_constrain(terrain, terrain->zone, conjunction.tests[i]);
    }
    return is_left;
}

/* An assignment's own value is too narrow for ticks. */
static void raise_clock(struct terrain *self, uint32_t clock, int64_t ticks)
{
    for (size_t other = 0; other < self->space->dimension; other++) {
        dbm_bound above = zone_get(self->space, self->zone, clock, other);
        dbm_bound below = zone_get(self->space, self->zone, other, clock);
        if (other != clock && above != DBM_INFINITY) {
            zone_set(self->space, self->zone, clock, other, above + 2 * ticks);
        }
        if (other != clock && below != DBM_INFINITY) {
            zone_set(self->space, self->zone, other, clock, below - 2 * ticks);
        }
    }
}

static void assign(struct terrain *self, const struct flat_edge *edge)
{
    bool has_values = false;
    g_array_set_size(self->assignments, edge->assignment_count);
    struct clock_assignment *plain = (struct clock_assignment *)self->assignments->data;
    for (size_t i = 0; i < edge->assignment_count; i++) {
        plain[i] = edge->assignments[i];
        has_values |= plain[i].value != 0;
        plain[i].value = 0;
    }
    zone_assign(self->space, self->zone, plain, edge->assignment_count);
    for (uint32_t clock = 1; has_values && clock < self->stopwatch; clock++) {
        raise_clock(self, clock,
                    terrain_multiply(self, flat_edge_origin_of(edge, clock).value, self->scale));
    }
}

bool terrain_take(struct terrain *terrain, const struct flat_edge *edge)
{
    if (!terrain_require(terrain, edge->guard)) {
        return false;
    }
    if (edge->mishap) {
        terrain->mishap = edge->mishap;
        return false;
    }
    assign(terrain, edge);
    return terrain_require(terrain, terrain_invariant(terrain, edge->target));
}

bool terrain_enable(struct terrain *terrain, const struct flat_edge *edge)
{
    if (edge->mishap || !terrain_require(terrain, edge->guard)) {
        return false;
    }
    struct conjunction after = terrain_invariant(terrain, edge->target);
    bool is_left = true;
    for (size_t i = 0; is_left && i < after.count; i++) {
        is_left =
            terrain_constrain(terrain, terrain->zone, flat_edge_test_before(edge, after.tests[i]));
    }
    return is_left;
}
