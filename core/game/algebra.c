#include "core/game/algebra.h"

#include <stdlib.h>
#include <string.h>

enum { WORK_BETWEEN_POLLS = 1 << 16, MOST_ENTRIES = 1 << 21, MOST_TRACKED = (1 << 10) - 1 };
/* Above it, one operation can take as long as the usual work between two polls. */
enum { LARGE_DIMENSION = 64 };

void algebra_open(struct algebra *algebra, const struct game *game, bool (*goes_on)(void *context),
                  void *context)
{
    size_t first_new = game->board->automaton->clock_count;
    size_t dimension = first_new + game->clock_count;
    /* Closed zones meet, so a sum can have as many terms again. */
    int64_t largest = 2 * (int64_t)MAX(game->board->largest_constant, game->max_constant);
    struct zone_space *space = zone_space_new(
        game->simd, zone_lane_bytes(dimension, largest * (int64_t)dimension), dimension);
    g_assert(space);
    *algebra = (struct algebra){.game = game,
                                .space = space,
                                .zone = zone_new(space),
                                .other = zone_new(space),
                                .first_new = (uint32_t)first_new,
                                .maxima = g_new(int32_t, dimension),
                                .is_expired = g_new(bool, dimension),
                                .cuts = g_array_new(FALSE, FALSE, sizeof(struct cut)),
                                .encoding = g_malloc(zone_encoding_limit(space)),
                                .memos = g_new0(struct memo, 1 << MEMO_BITS),
                                .goes_on = goes_on,
                                .context = context};
}

void algebra_close(struct algebra *algebra)
{
    free(algebra->zone);
    free(algebra->other);
    zone_space_free(algebra->space);
    g_free(algebra->maxima);
    g_free(algebra->is_expired);
    g_array_unref(algebra->cuts);
    g_free(algebra->encoding);
    g_free(algebra->memos);
    catalogue_release(&algebra->zones);
    catalogue_release(&algebra->codes);
    catalogue_release(&algebra->cut_lists);
}

void algebra_tidy(struct algebra *algebra)
{
    size_t dimension = algebra->space->dimension;
    if (algebra->zones.count * dimension * dimension > MOST_ENTRIES) {
        catalogue_empty(&algebra->zones);
        catalogue_empty(&algebra->codes);
        catalogue_empty(&algebra->cut_lists);
        memset(algebra->memos, 0, sizeof(struct memo) << MEMO_BITS);
    }
}

bool algebra_goes_on(struct algebra *algebra)
{
    if (algebra->work >= algebra->next_poll && !algebra->has_stopped) {
        algebra->next_poll = algebra->work + WORK_BETWEEN_POLLS;
        algebra->has_stopped = !algebra->goes_on(algebra->context);
    }
    return !algebra->has_stopped;
}

static zone_id name(struct algebra *self, bool is_left)
{
    if (self->zones.count >> (OPERATOR_SHIFT - 1)) {
        self->space->fault = ZONE_FAULT_MEMORY;
    }
    self->has_stopped |= self->space->fault != ZONE_FAULT_NONE;
    return is_left ? 1 + catalogue_add(&self->zones, self->zone, self->space->zone_bytes) : NO_ZONE;
}

static struct zone *load(struct algebra *self, zone_id zone)
{
    zone_copy(self->space, self->zone, algebra_zone(self, zone));
    return self->zone;
}

zone_id algebra_zero(struct algebra *algebra)
{
    zone_zero(algebra->space, algebra->zone);
    return name(algebra, true);
}

static int32_t first_expired_unit(const struct algebra *self)
{
    return (int32_t)dbm_weak(self->game->max_constant);
}

static struct units span_in(const struct algebra *self, const struct zone *zone, uint32_t clock)
{
    dbm_bound from = dbm_negate(zone_get(self->space, zone, 0, self->first_new + clock));
    dbm_bound to = zone_get(self->space, zone, self->first_new + clock, 0);
    int32_t expired = first_expired_unit(self);
    return (struct units){(int32_t)MIN(from, expired), to > expired ? ALL_UNITS : (int32_t)to};
}

struct units algebra_span(const struct algebra *algebra, zone_id zone, uint32_t clock)
{
    return span_in(algebra, algebra_zone(algebra, zone), clock);
}

zone_id algebra_clip(struct algebra *algebra, zone_id zone, uint32_t clock, struct units units)
{
    if (units.from > 0) {
        zone = algebra_apply(algebra, OPERATOR_FROM, zone, clock, (uint32_t)units.from);
    }
    return zone && units.to != ALL_UNITS
               ? algebra_apply(algebra, OPERATOR_BELOW, zone, clock, (uint32_t)units.to)
               : zone;
}

static void free_model_clocks(struct algebra *self)
{
    for (size_t clock = 1; clock < self->first_new; clock++) {
        zone_free_clock(self->space, self->zone, clock);
    }
}

void algebra_add_lines(struct algebra *algebra, struct federation *lines, zone_id zone)
{
    zone_down(algebra->space, load(algebra, algebra_future(algebra, zone)));
    free_model_clocks(algebra);
    federation_add(algebra->space, lines, algebra->zone);
}

static void reset_new_clocks(struct algebra *self, clock_set resets)
{
    for (; resets; resets &= resets - 1) {
        struct clock_assignment reset = {self->first_new + (uint32_t)__builtin_ctz(resets), 0, 0};
        zone_assign(self->space, self->zone, &reset, 1);
    }
}

/* NULL stands for no active clock of the model. */
static void set_maxima(struct algebra *self, const int32_t *of_model)
{
    for (size_t clock = 1; clock < self->space->dimension; clock++) {
        self->maxima[clock] = clock >= self->first_new ? self->game->max_constant
                              : of_model               ? of_model[clock]
                                                       : NO_LIMIT;
    }
}

/* A clock has expired if it is above its maximum throughout the zone. */
static void find_expired(struct algebra *self, const struct zone *zone)
{
    for (size_t clock = 1; clock < self->space->dimension; clock++) {
        self->is_expired[clock] =
            self->maxima[clock] != NO_LIMIT &&
            zone_get(self->space, zone, 0, clock) <= dbm_strict(-self->maxima[clock]);
    }
}

static void keep_expired(struct algebra *self, size_t clock)
{
    zone_constrain(self->space, self->zone, 0, clock, dbm_strict(-self->maxima[clock]));
}

static zone_id enter(struct algebra *self, zone_id from, clock_set resets)
{
    load(self, from);
    if (self->game->detail <= DETAIL_PINS) {
        zone_unbounded(self->space, self->zone);
    }
    reset_new_clocks(self, resets);
    set_maxima(self, NULL);
    find_expired(self, self->zone);
    for (size_t clock = self->first_new; clock < self->space->dimension; clock++) {
        if (self->is_expired[clock]) {
            zone_free_clock(self->space, self->zone, clock);
            keep_expired(self, clock);
        }
    }
    zone_extrapolate(self->space, self->zone, self->maxima);
    return name(self, true);
}

static bool is_pinned(const struct algebra *self, const struct zone *zone, size_t x, size_t y)
{
    dbm_bound above = zone_get(self->space, zone, x, y);
    return dbm_is_weak(above) && zone_get(self->space, zone, y, x) == 2 - above;
}

static uint32_t home_of(const struct algebra *self, uint32_t clock)
{
    return self->first_new + (clock - 1) % self->game->clock_count;
}

/* Of the new clocks that have not expired and are at a fixed distance from a clock of the model,
 * the nearest, and among those its home or the next after it. Or 0. */
static uint32_t pin_of(const struct algebra *self, const struct zone *zone, uint32_t clock)
{
    uint32_t count = self->game->clock_count;
    uint32_t best = 0;
    int64_t least = INT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t pin = home_of(self, clock + i);
        int64_t distance = ABS(dbm_constant(zone_get(self->space, zone, clock, pin)));
        if (distance < least && is_pinned(self, zone, clock, pin) &&
            span_in(self, zone, pin - self->first_new).from < first_expired_unit(self)) {
            best = pin;
            least = distance;
        }
    }
    return best;
}

static void keep_only_pins(struct algebra *self)
{
    struct zone_space *space = self->space;
    zone_copy(space, self->other, self->zone);
    zone_unbounded(space, self->zone);
    for (uint32_t clock = 1; clock < self->first_new; clock++) {
        uint32_t pin = pin_of(self, self->other, clock);
        if (self->is_expired[clock]) {
            keep_expired(self, clock);
        } else if (pin) {
            zone_constrain(space, self->zone, clock, pin, zone_get(space, self->other, clock, pin));
            zone_constrain(space, self->zone, pin, clock, zone_get(space, self->other, pin, clock));
        }
    }
}

static zone_id land(struct algebra *self, zone_id from, uint32_t number, clock_set resets)
{
    const struct game *game = self->game;
    struct zone_space *space = self->space;
    struct effect effect = board_effect(game->board, number);
    if (game->detail == DETAIL_NONE) {
        zone_unbounded(space, self->zone);
        return name(self, true);
    }
    zone_assign(space, load(self, from), effect.assignments, effect.assignment_count);
    reset_new_clocks(self, resets);
    set_maxima(self, effect.maxima);
    find_expired(self, self->zone);
    zone_up(space, self->zone);
    for (size_t clock = 1; clock < self->first_new; clock++) {
        if (self->maxima[clock] == NO_LIMIT ||
            (self->is_expired[clock] && !game->board->is_in_diagonal[clock])) {
            zone_free_clock(space, self->zone, clock);
        }
    }
    if (game->detail < DETAIL_ALL) {
        zone_down(space, self->zone);
    }
    for (size_t clock = 1; clock < space->dimension; clock++) {
        if (self->is_expired[clock]) {
            keep_expired(self, clock);
        }
    }
    zone_extrapolate(space, self->zone, self->maxima);
    if (game->detail == DETAIL_PINS) {
        keep_only_pins(self);
    }
    return name(self, true);
}

static uint32_t track(struct algebra *self, zone_id relation, uint32_t effect)
{
    const struct zone *zone = algebra_zone(self, relation);
    union {
        uint32_t word;
        struct tracking tracking;
    } result = {0};
    set_maxima(self, board_effect(self->game->board, effect).maxima);
    find_expired(self, zone);
    for (uint32_t clock = 1; clock < MIN(self->first_new, MOST_TRACKED); clock++) {
        if (self->maxima[clock] != NO_LIMIT && !self->is_expired[clock]) {
            uint32_t pin = pin_of(self, zone, clock);
            result.tracking.unpinned += !pin;
            result.tracking.unequal += !pin || zone_get(self->space, zone, clock, pin) != DBM_ZERO;
            result.tracking.strayed += pin && pin != home_of(self, clock);
        }
    }
    return result.word;
}

static bool add_cut(struct algebra *self, uint32_t clock, dbm_bound unit)
{
    bool is_in_reach = unit > 0 && unit <= first_expired_unit(self);
    if (is_in_reach) {
        g_array_append_vals(self->cuts, &(struct cut){clock, (int32_t)unit}, 1);
    }
    return is_in_reach;
}

static bool cut_through_pin(struct algebra *self, const struct zone *zone, struct clock_test test)
{
    struct clock_test upper = test.first ? test : clock_test_negated(test);
    uint32_t pin = upper.second ? 0 : pin_of(self, zone, upper.first);
    return pin &&
           add_cut(self, pin - self->first_new,
                   upper.bound - 2 * dbm_constant(zone_get(self->space, zone, upper.first, pin)));
}

static void cut_around(struct algebra *self, zone_id whole, struct clock_test test)
{
    zone_constrain(self->space, load(self, whole), test.first, test.second, test.bound);
    for (uint32_t clock = 0; clock < self->game->clock_count; clock++) {
        struct units before = algebra_span(self, whole, clock);
        struct units after = span_in(self, self->zone, clock);
        if (after.from != before.from) {
            add_cut(self, clock, after.from);
        }
        if (after.to != before.to) {
            add_cut(self, clock, after.to);
        }
    }
}

static uint32_t find_cuts(struct algebra *self, zone_id whole, uint32_t condition)
{
    const struct zone *zone = algebra_zone(self, whole);
    struct conjunction conjunction = board_condition(self->game->board, condition);
    g_array_set_size(self->cuts, 0);
    for (size_t i = 0; i < conjunction.count; i++) {
        struct clock_test test = conjunction.tests[i];
        struct clock_test opposite = clock_test_negated(test);
        if (zone_get(self->space, zone, test.first, test.second) > test.bound &&
            zone_get(self->space, zone, test.second, test.first) > opposite.bound &&
            !cut_through_pin(self, zone, test)) {
            cut_around(self, whole, test);
            cut_around(self, whole, opposite);
        }
    }
    return catalogue_add(&self->cut_lists, self->cuts->data, self->cuts->len * sizeof(struct cut));
}

static zone_id zone_of_condition(struct algebra *self, uint32_t condition)
{
    struct conjunction conjunction = board_condition(self->game->board, condition);
    bool is_left = true;
    zone_unbounded(self->space, self->zone);
    for (size_t i = 0; is_left && i < conjunction.count; i++) {
        struct clock_test test = conjunction.tests[i];
        is_left = zone_constrain(self->space, self->zone, test.first, test.second, test.bound);
    }
    return name(self, is_left);
}

/* A result that costs nothing and means nothing, but that the caller can go on with. */
static uint32_t stand_in(struct algebra *self, enum operator_kind kind, zone_id first)
{
    switch (kind) {
    case OPERATOR_CONDITION:
    case OPERATOR_INCLUDES:
    case OPERATOR_TRACKING:
        return 0;
    case OPERATOR_CUTS:
        return catalogue_add(&self->cut_lists, NULL, 0);
    default:
        return first;
    }
}

uint32_t algebra_compute(struct algebra *algebra, enum operator_kind kind, uint32_t first,
                         uint32_t second, uint32_t third)
{
    struct zone_space *space = algebra->space;
    algebra->work += kind == OPERATOR_INCLUDES ? 2 : 6 * space->dimension;
    if (space->dimension > LARGE_DIMENSION && kind != OPERATOR_ENCODE && kind != OPERATOR_DECODE) {
        algebra->next_poll = 0;
        if (!algebra_goes_on(algebra)) {
            return stand_in(algebra, kind, first);
        }
    }
    switch (kind) {
    case OPERATOR_CONDITION:
        return zone_of_condition(algebra, first);
    case OPERATOR_MEET:
        return name(algebra,
                    zone_intersect(space, load(algebra, first), algebra_zone(algebra, second)));
    case OPERATOR_INCLUDES:
        return zone_includes(space, algebra_zone(algebra, first), algebra_zone(algebra, second));
    case OPERATOR_BELOW:
        return name(algebra, zone_constrain(space, load(algebra, first),
                                            algebra->first_new + second, 0, third));
    case OPERATOR_FROM:
        return name(algebra, zone_constrain(space, load(algebra, first), 0,
                                            algebra->first_new + second, dbm_negate(third)));
    case OPERATOR_FUTURE:
        zone_up(space, load(algebra, first));
        free_model_clocks(algebra);
        return name(algebra, true);
    case OPERATOR_ENTER:
        return enter(algebra, first, second);
    case OPERATOR_LAND:
        return land(algebra, first, second, third);
    case OPERATOR_TRACKING:
        return track(algebra, first, second);
    case OPERATOR_CUTS:
        return find_cuts(algebra, first, second);
    case OPERATOR_ENCODE:
        return catalogue_add(&algebra->codes, algebra->encoding,
                             zone_encode(space, algebra_zone(algebra, first), algebra->encoding));
    default:
        zone_decode(space, algebra->zone, catalogue_item(&algebra->codes, first));
        return name(algebra, true);
    }
}
