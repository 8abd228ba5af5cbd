#include "core/game/spread.h"

#include "dbm/federation.h"

void spread_empty(struct spread *spread)
{
    spread->count = 0;
    catalogue_empty(&spread->locations);
}

void spread_release(struct spread *spread)
{
    g_free(spread->states);
    g_free(spread->zones);
    g_free(spread->latest);
    catalogue_release(&spread->locations);
    *spread = (struct spread){0};
}

bool spread_load(struct terrain *terrain, const struct spread *spread, size_t state)
{
    if (spread->states[state].is_covered || !terrain_is_well(terrain)) {
        return false;
    }
    zone_copy(terrain->space, terrain->zone, spread_zone(terrain, spread, state));
    return true;
}

static void insert(const struct terrain *terrain, struct spread *self, uint32_t location,
                   const struct zone *zone)
{
    if (self->count == self->capacity) {
        self->capacity = 2 * self->capacity + 1;
        self->states = g_renew(struct spread_state, self->states, self->capacity);
        self->latest = g_renew(uint32_t, self->latest, self->capacity);
        self->zones = g_realloc_n(self->zones, self->capacity, terrain->space->zone_bytes);
    }
    uint32_t known = self->locations.count;
    uint32_t *latest = &self->latest[catalogue_add(&self->locations, &location, sizeof location)];
    *latest = self->locations.count > known ? NOT_LISTED : *latest;
    for (uint32_t *link = latest; *link != NOT_LISTED;) {
        struct spread_state *other = &self->states[*link];
        enum relation relation =
            zone_relation(terrain->space, zone, spread_zone(terrain, self, *link));
        if (relation & RELATION_COVERED) {
            return;
        }
        other->is_covered = relation == RELATION_COVERS;
        *link = other->is_covered ? other->earlier : *link;
        link = other->is_covered ? link : &other->earlier;
    }
    self->states[self->count] = (struct spread_state){location, *latest, false};
    zone_copy(terrain->space, spread_zone(terrain, self, self->count), zone);
    *latest = self->count++;
}

void spread_add(struct terrain *terrain, struct spread *spread, uint32_t location)
{
    insert(terrain, spread, location, terrain->zone);
}

static bool holds_state(const struct terrain *terrain, const struct spread *spread,
                        uint32_t location, const struct zone *zone)
{
    uint32_t number = catalogue_find(&spread->locations, &location, sizeof location);
    uint32_t state = number == NOT_LISTED ? number : spread->latest[number];
    while (state != NOT_LISTED &&
           !zone_includes(terrain->space, spread_zone(terrain, spread, state), zone)) {
        state = spread->states[state].earlier;
    }
    return state != NOT_LISTED;
}

bool spread_covers(const struct terrain *terrain, const struct spread *outer,
                   const struct spread *inner)
{
    bool covers = true;
    for (size_t i = 0; covers && i < inner->count; i++) {
        covers =
            holds_state(terrain, outer, inner->states[i].location, spread_zone(terrain, inner, i));
    }
    return covers;
}

void spread_copy(struct terrain *terrain, struct spread *to, const struct spread *from)
{
    spread_empty(to);
    for (size_t i = 0; i < from->count; i++) {
        if (spread_load(terrain, from, i)) {
            spread_add(terrain, to, from->states[i].location);
        }
    }
}

bool spread_is_accepting(const struct terrain *terrain, const struct spread *spread)
{
    bool is_accepting = false;
    for (size_t i = 0; i < spread->count; i++) {
        is_accepting |= spread_location(terrain, spread, i)->is_accepting;
    }
    return is_accepting;
}

dbm_bound spread_end(const struct terrain *terrain, const struct spread *spread)
{
    dbm_bound end = DBM_ZERO;
    for (size_t i = 0; i < spread->count; i++) {
        end = MAX(end, terrain_stretch(terrain, spread_zone(terrain, spread, i)).to);
    }
    return end;
}

void spread_from_reading(struct terrain *terrain, struct spread *to, const struct spread *from,
                         int64_t ticks)
{
    struct clock_assignment reset = {terrain->stopwatch, 0, 0};
    spread_empty(to);
    for (size_t i = 0; i < from->count; i++) {
        if (spread_load(terrain, from, i) &&
            zone_constrain(terrain->space, terrain->zone, 0, reset.clock, dbm_weak(-ticks))) {
            zone_assign(terrain->space, terrain->zone, &reset, 1);
            spread_add(terrain, to, from->states[i].location);
        }
    }
}

void spread_take(struct terrain *terrain, struct spread *to, const struct spread *from,
                 uint32_t letter, struct stretch readings)
{
    for (size_t i = 0; i < from->count && terrain_is_well(terrain); i++) {
        const struct flat_location *location = spread_location(terrain, from, i);
        for (size_t k = 0; k < location->edge_count; k++) {
            const struct flat_edge *edge = &location->edges[k];
            if (edge->letter == letter && spread_load(terrain, from, i) &&
                terrain_keep_within(terrain, readings) && terrain_take(terrain, edge)) {
                spread_add(terrain, to, edge->target);
            }
        }
    }
}

void spread_refusals(struct terrain *terrain, const struct spread *spread, uint32_t letter,
                     GArray *stretches)
{
    struct federation rest = {0};
    for (size_t i = 0; i < spread->count; i++) {
        const struct flat_location *location = spread_location(terrain, spread, i);
        federation_clear(&rest);
        if (spread_load(terrain, spread, i)) {
            federation_add(terrain->space, &rest, terrain->zone);
        }
        for (size_t k = 0; rest.count && k < location->edge_count; k++) {
            if (location->edges[k].letter == letter && spread_load(terrain, spread, i) &&
                terrain_enable(terrain, &location->edges[k])) {
                federation_subtract_zone(terrain->space, &rest, terrain->zone);
            }
        }
        for (size_t k = 0; k < rest.count; k++) {
            stretches_add(stretches,
                          terrain_stretch(terrain, federation_zone(terrain->space, &rest, k)));
        }
    }
    federation_release(&rest);
}

/* Forgets how far a clock is above its maximum, which may be too large for zone_extrapolate. */
static void widen(struct terrain *self, struct zone *zone)
{
    struct zone_space *space = self->space;
    const int64_t *maxima = self->maxima;
    for (size_t x = 1; x < space->dimension; x++) {
        if (maxima[x] < 0) {
            zone_free_clock(space, zone, x);
        } else if (zone_get(space, zone, 0, x) <= dbm_strict(-maxima[x])) {
            zone_free_clock(space, zone, x);
            zone_constrain(space, zone, 0, x, dbm_strict(-maxima[x]));
        }
    }
    bool has_changed = false;
    for (size_t x = 1; x < space->dimension; x++) {
        for (size_t y = 0; maxima[x] >= 0 && y < space->dimension; y++) {
            dbm_bound bound = zone_get(space, zone, x, y);
            dbm_bound floor = dbm_strict(-MAX(maxima[y], 0));
            if (bound < floor || (bound > dbm_weak(maxima[x]) && bound != DBM_INFINITY)) {
                zone_set(space, zone, x, y, bound < floor ? floor : DBM_INFINITY);
                has_changed = true;
            }
        }
    }
    if (has_changed) {
        zone_close(space, zone);
    }
}

/* Widening must not move a point across a diagonal, so each side of each is widened by itself.
 * `zone` and `sides` are used up. */
static void add_sides(struct terrain *self, struct spread *to, uint32_t location, struct zone *zone,
                      struct zone *sides, size_t next)
{
    struct zone_space *space = self->space;
    struct conjunction diagonals = self->automaton->locations[location]->diagonals;
    for (; next < diagonals.count; next++) {
        if (!terrain_is_well(self)) {
            return;
        }
        struct clock_test test = diagonals.tests[next];
        struct zone *other = g_memdup2(zone, space->zone_bytes);
        struct zone *other_sides = g_memdup2(sides, space->zone_bytes);
        if (terrain_constrain(self, other, clock_test_negated(test))) {
            terrain_constrain(self, other_sides, clock_test_negated(test));
            add_sides(self, to, location, other, other_sides, next + 1);
        }
        g_free(other);
        g_free(other_sides);
        if (!terrain_constrain(self, zone, test)) {
            return;
        }
        terrain_constrain(self, sides, test);
    }
    widen(self, zone);
    if (diagonals.count) {
        zone_intersect(space, zone, sides);
    }
    insert(self, to, location, zone);
}

static void add_future(struct terrain *self, struct spread *to, uint32_t number, int64_t horizon)
{
    const struct flat_location *location = self->automaton->locations[number];
    zone_up(self->space, self->zone);
    terrain_require(self, location->invariant);
    if (horizon != NO_HORIZON &&
        !zone_constrain(self->space, self->zone, self->stopwatch, 0, dbm_weak(horizon))) {
        return;
    }
    for (size_t clock = 1; clock < self->stopwatch; clock++) {
        self->maxima[clock] = location->maxima[clock] == NO_LIMIT
                                  ? NO_LIMIT
                                  : terrain_multiply(self, location->maxima[clock], self->scale);
    }
    self->maxima[self->stopwatch] = horizon;
    zone_unbounded(self->space, self->wide);
    add_sides(self, to, number, self->zone, self->wide, 0);
}

bool spread_out(struct terrain *terrain, struct spread *to, const struct spread *from,
                enum reach reach, int64_t horizon)
{
    spread_empty(to);
    for (size_t i = 0; i < from->count; i++) {
        if (spread_load(terrain, from, i)) {
            add_future(terrain, to, from->states[i].location, horizon);
        }
    }
    for (size_t i = 0; i < to->count && terrain_is_well(terrain); i++) {
        const struct flat_location *location =
            terrain->automaton->locations[to->states[i].location];
        if (reach == REACH_ACCEPTANCE_SILENTLY && location->is_accepting) {
            return true;
        }
        for (size_t k = 0; k < location->edge_count; k++) {
            const struct flat_edge *edge = &location->edges[k];
            if ((reach == REACH_BY_ANY_EDGE ||
                 automaton_is_silent(terrain->automaton, edge->letter)) &&
                spread_load(terrain, to, i) && terrain_take(terrain, edge)) {
                add_future(terrain, to, edge->target, horizon);
            }
        }
    }
    return false;
}

void spread_start(struct terrain *terrain, struct spread *spread)
{
    struct automaton *automaton = terrain->automaton;
    for (size_t i = 0; i < automaton->initial_count && terrain_is_well(terrain); i++) {
        zone_zero(terrain->space, terrain->zone);
        if (terrain_require(terrain, terrain_invariant(terrain, automaton->initial[i]))) {
            spread_add(terrain, spread, automaton->initial[i]);
        }
    }
}

void spread_everywhere(struct terrain *terrain, struct spread *spread)
{
    struct spread start = {0};
    spread_start(terrain, &start);
    spread_out(terrain, spread, &start, REACH_BY_ANY_EDGE, NO_HORIZON);
    spread_release(&start);
}

/* Clocks seldom keep a model from many discrete states, and zones can be far more than those. So
 * they are followed only to tell whether a mishap is real, or if the states do not seem to end. */
static bool build_regardless_of_clocks(struct automaton *automaton, struct pace *pace)
{
    enum { MOST_LOCATIONS = 1 << 15 };
    for (uint32_t i = 0; i < automaton->location_count; i++) {
        if (i == MOST_LOCATIONS) {
            return false;
        }
        const struct flat_location *location = automaton_location(automaton, i, pace);
        if (!pace_goes_on(pace)) {
            return false;
        }
        for (size_t k = 0; k < location->edge_count; k++) {
            if (location->edges[k].mishap) {
                return false;
            }
        }
    }
    return true;
}

bool automaton_build_reachable(struct automaton *automaton, enum simd simd, struct pace *pace,
                               struct diag *diag)
{
    if (!automaton->builder || build_regardless_of_clocks(automaton, pace)) {
        return true;
    }
    struct terrain terrain;
    struct spread reached = {0};
    terrain_open(&terrain, automaton, simd, pace);
    spread_everywhere(&terrain, &reached);
    bool is_well = terrain_is_well(&terrain);
    if (terrain.mishap) {
        diag_error(diag, terrain.mishap->where, "%s", terrain.mishap->cause);
    }
    spread_release(&reached);
    terrain_close(&terrain);
    return is_well;
}
