/* The states are those at the present instant, with the stopwatch at 0, before any silent edge that
 * takes no time. */
#include "core/game/estimate.h"

#include "core/game/spread.h"

/* A long delay passes in slices, so that silent cycles leave few zones at a time. */
enum { FIRST_SLICE_UNITS = 16, FEW_STATES = 64 };

struct estimate {
    struct terrain terrain;
    struct spread now, later;
    struct spread landmark; /* what `now` was some slices ago */
    mpz_t ticks, since_landmark;
};

struct estimate *estimate_new(struct automaton *automaton, enum simd simd, struct pace *pace)
{
    struct estimate *self = g_new0(struct estimate, 1);
    terrain_open(&self->terrain, automaton, simd, pace);
    mpz_inits(self->ticks, self->since_landmark, NULL);
    estimate_restart(self);
    return self;
}

void estimate_free(struct estimate *estimate)
{
    spread_release(&estimate->now);
    spread_release(&estimate->later);
    spread_release(&estimate->landmark);
    mpz_clears(estimate->ticks, estimate->since_landmark, NULL);
    terrain_close(&estimate->terrain);
    g_free(estimate);
}

void estimate_restart(struct estimate *estimate)
{
    estimate->terrain.scale = 1;
    estimate->terrain.mishap = NULL;
    estimate->terrain.space->fault = ZONE_FAULT_NONE;
    spread_empty(&estimate->now);
    spread_start(&estimate->terrain, &estimate->now);
}

bool estimate_is_well(struct estimate *estimate)
{
    return terrain_is_well(&estimate->terrain);
}

const struct mishap *estimate_mishap(const struct estimate *estimate)
{
    return estimate->terrain.mishap;
}

size_t estimate_size(const struct estimate *estimate)
{
    return estimate->now.count;
}

/* Multiplies every constant by a fraction that leaves it whole. */
static void rescale(struct estimate *self, int64_t factor, int64_t divisor)
{
    struct terrain *terrain = &self->terrain;
    size_t dimension = terrain->space->dimension;
    for (size_t i = 0; factor != divisor && i < self->now.count; i++) {
        struct zone *zone = spread_zone(terrain, &self->now, i);
        for (size_t x = 0; x < dimension; x++) {
            for (size_t y = 0; y < dimension; y++) {
                dbm_bound bound = zone_get(terrain->space, zone, x, y);
                if (bound != DBM_INFINITY) {
                    int64_t ticks =
                        terrain_multiply(terrain, dbm_constant(bound) / divisor, factor);
                    zone_set(terrain->space, zone, x, y, 2 * ticks + dbm_is_weak(bound));
                }
            }
        }
    }
    terrain->scale = MAX(terrain_multiply(terrain, terrain->scale / divisor, factor), 1);
}

/* Makes ticks as long as they can be, or else denominators would pile up for ever. */
static void coarsen(struct estimate *self)
{
    const struct terrain *terrain = &self->terrain;
    size_t dimension = terrain->space->dimension;
    mp_limb_t divisor = (mp_limb_t)terrain->scale;
    for (size_t i = 0; i < self->now.count; i++) {
        for (size_t entry = 0; divisor > 1 && entry < dimension * dimension; entry++) {
            dbm_bound bound = zone_get(terrain->space, spread_zone(terrain, &self->now, i),
                                       entry / dimension, entry % dimension);
            if (bound != DBM_INFINITY && dbm_constant(bound) != 0) {
                divisor = mpn_gcd_1(&divisor, 1, (mp_limb_t)ABS(dbm_constant(bound)));
            }
        }
    }
    if (divisor > 1) {
        rescale(self, 1, (int64_t)divisor);
    }
}

static int64_t narrowed(struct estimate *self, const mpz_t number)
{
    return terrain_multiply(&self->terrain,
                            mpz_fits_slong_p(number) ? mpz_get_si(number) : INT64_MAX, 1);
}

/* Sets `ticks` to the delay, in ticks that are short enough for it. */
static void measure(struct estimate *self, const mpq_t delay)
{
    unsigned long common = mpz_gcd_ui(NULL, mpq_denref(delay), self->terrain.scale);
    mpz_divexact_ui(self->ticks, mpq_denref(delay), common);
    mpz_mul_ui(self->since_landmark, mpq_numref(delay), self->terrain.scale / common);
    rescale(self, narrowed(self, self->ticks), 1);
    mpz_swap(self->ticks, self->since_landmark);
}

static void pass_slice(struct estimate *self, int64_t ticks)
{
    struct terrain *terrain = &self->terrain;
    struct clock_assignment reset = {terrain->stopwatch, 0, 0};
    spread_out(terrain, &self->later, &self->now, REACH_SILENTLY, ticks);
    spread_empty(&self->now);
    for (size_t i = 0; i < self->later.count; i++) {
        if (spread_load(terrain, &self->later, i) &&
            zone_constrain(terrain->space, terrain->zone, 0, reset.clock, dbm_weak(-ticks))) {
            zone_assign(terrain->space, terrain->zone, &reset, 1);
            spread_add(terrain, &self->now, self->later.states[i].location);
        }
    }
}

static void set_landmark(struct estimate *self)
{
    spread_empty(&self->landmark);
    for (size_t i = 0; i < self->now.count; i++) {
        if (spread_load(&self->terrain, &self->now, i)) {
            spread_add(&self->terrain, &self->landmark, self->now.states[i].location);
        }
    }
    mpz_set_ui(self->since_landmark, 0);
}

/* Once the states repeat, whole periods are skipped (Brent, 1980). */
static void skip_periods(struct estimate *self, uint64_t slices, int64_t slice)
{
    mpz_add_ui(self->since_landmark, self->since_landmark, slice);
    if (slices > 1 && spread_covers(&self->terrain, &self->landmark, &self->now) &&
        spread_covers(&self->terrain, &self->now, &self->landmark)) {
        mpz_mod(self->ticks, self->ticks, self->since_landmark);
    }
    if ((slices & (slices - 1)) == 0) {
        set_landmark(self);
    }
}

bool estimate_wait(struct estimate *estimate, const mpq_t delay)
{
    struct terrain *terrain = &estimate->terrain;
    measure(estimate, delay);
    int64_t unit = FIRST_SLICE_UNITS * (int64_t)terrain->automaton->time_unit;
    int64_t slice = MIN(terrain->scale, MOST_TICKS / unit) * unit;
    for (uint64_t slices = 1; estimate->now.count && terrain_is_well(terrain); slices++) {
        if (mpz_cmp_si(estimate->ticks, slice) <= 0) {
            pass_slice(estimate, mpz_get_si(estimate->ticks));
            break;
        }
        pass_slice(estimate, slice);
        mpz_sub_ui(estimate->ticks, estimate->ticks, slice);
        skip_periods(estimate, slices, slice);
        if (estimate->later.count < estimate->now.count + FEW_STATES && slice < MOST_TICKS / 4) {
            slice *= 2;
        }
    }
    coarsen(estimate);
    return estimate->now.count > 0;
}

bool estimate_take(struct estimate *estimate, uint32_t letter)
{
    struct terrain *terrain = &estimate->terrain;
    const struct spread *sources = &estimate->later;
    spread_out(terrain, &estimate->later, &estimate->now, REACH_SILENTLY, 0);
    spread_empty(&estimate->now);
    for (size_t i = 0; i < sources->count && terrain_is_well(terrain); i++) {
        const struct flat_location *location =
            terrain->automaton->locations[sources->states[i].location];
        for (size_t k = 0; k < location->edge_count; k++) {
            const struct flat_edge *edge = &location->edges[k];
            if (edge->letter == letter && spread_load(terrain, sources, i) &&
                terrain_take(terrain, edge)) {
                spread_add(terrain, &estimate->now, edge->target);
            }
        }
    }
    coarsen(estimate);
    return estimate->now.count > 0;
}

bool estimate_accepts(struct estimate *estimate)
{
    return spread_out(&estimate->terrain, &estimate->later, &estimate->now,
                      REACH_ACCEPTANCE_SILENTLY, NO_HORIZON);
}

/* The readings of the stopwatch that satisfy `to` as an upper bound, but not `from`. */
struct stretch {
    uint32_t letter;
    dbm_bound from, to;
};

static struct stretch stretch_of(const struct terrain *terrain, uint32_t letter)
{
    return (struct stretch){
        letter, dbm_negate(zone_get(terrain->space, terrain->zone, 0, terrain->stopwatch)),
        zone_get(terrain->space, terrain->zone, terrain->stopwatch, 0)};
}

static int earliest_first(const void *left, const void *right)
{
    const struct stretch *a = left;
    const struct stretch *b = right;
    return a->letter != b->letter ? (a->letter > b->letter) - (a->letter < b->letter)
                                  : (a->from > b->from) - (a->from < b->from);
}

static struct window window_of(const struct terrain *terrain, struct stretch stretch)
{
    struct window window = {.excludes_from = dbm_is_weak(stretch.from),
                            .excludes_to = !dbm_is_weak(stretch.to)};
    mpq_inits(window.from, window.to, NULL);
    mpq_set_si(window.from, dbm_constant(stretch.from), terrain->scale);
    mpq_set_si(window.to, dbm_constant(stretch.to), terrain->scale);
    mpq_canonicalize(window.from);
    mpq_canonicalize(window.to);
    return window;
}

static void clear_window(void *item)
{
    struct window *window = item;
    mpq_clears(window->from, window->to, NULL);
}

static void list_windows(const struct terrain *terrain, GArray *stretches,
                         struct forecast *forecast)
{
    forecast->letter_count = terrain->automaton->letter_count;
    forecast->windows = g_new(GArray *, forecast->letter_count);
    for (size_t i = 0; i < forecast->letter_count; i++) {
        forecast->windows[i] = g_array_new(FALSE, FALSE, sizeof(struct window));
        g_array_set_clear_func(forecast->windows[i], clear_window);
    }
    g_array_sort(stretches, earliest_first);
    const struct stretch *all = (const struct stretch *)stretches->data;
    for (size_t i = 0; i < stretches->len;) {
        struct stretch joined = all[i];
        for (; i < stretches->len && all[i].letter == joined.letter && all[i].from <= joined.to;
             i++) {
            joined.to = MAX(joined.to, all[i].to);
        }
        struct window window = window_of(terrain, joined);
        g_array_append_val(forecast->windows[joined.letter], window);
    }
}

void estimate_forecast(struct estimate *estimate, const mpq_t horizon, struct forecast *forecast)
{
    struct terrain *terrain = &estimate->terrain;
    const struct spread *later = &estimate->later;
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    struct stretch delays = {.to = DBM_ZERO};
    measure(estimate, horizon);
    spread_out(terrain, &estimate->later, &estimate->now, REACH_SILENTLY,
               narrowed(estimate, estimate->ticks));
    for (size_t i = 0; i < later->count; i++) {
        const struct flat_location *location =
            terrain->automaton->locations[later->states[i].location];
        spread_load(terrain, later, i);
        delays.to = MAX(delays.to, stretch_of(terrain, NO_LETTER).to);
        for (size_t k = 0; k < location->edge_count; k++) {
            const struct flat_edge *edge = &location->edges[k];
            if (!automaton_is_silent(terrain->automaton, edge->letter) && !edge->mishap &&
                spread_load(terrain, later, i) && terrain_take(terrain, edge)) {
                struct stretch stretch = stretch_of(terrain, edge->letter);
                g_array_append_val(stretches, stretch);
            }
        }
    }
    forecast->delays = window_of(terrain, delays);
    list_windows(terrain, stretches, forecast);
}

void forecast_clear(struct forecast *forecast)
{
    clear_window(&forecast->delays);
    for (size_t i = 0; i < forecast->letter_count; i++) {
        g_array_unref(forecast->windows[i]);
    }
    g_free(forecast->windows);
}
