/* The states are those at the present instant, with the stopwatch at 0, before any silent edge that
 * takes no time. */
#include "core/game/estimate_state.h"

/* A long delay passes in slices, so that silent cycles leave few zones at a time. */
enum { FIRST_SLICE_UNITS = 16, FEW_STATES = 64 };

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
    spread_release(&estimate->memory);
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

void estimate_remember(struct estimate *estimate)
{
    spread_copy(&estimate->terrain, &estimate->memory, &estimate->now);
    estimate->memory_scale = estimate->terrain.scale;
}

void estimate_recall(struct estimate *estimate)
{
    spread_copy(&estimate->terrain, &estimate->now, &estimate->memory);
    estimate->terrain.scale = estimate->memory_scale;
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
void estimate_coarsen(struct estimate *self)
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

int64_t estimate_refine(struct estimate *self, int64_t parts)
{
    mp_limb_t scale = (mp_limb_t)self->terrain.scale;
    rescale(self, parts / (int64_t)mpn_gcd_1(&scale, 1, (mp_limb_t)parts), 1);
    return self->terrain.scale / parts;
}

static void pass_slice(struct estimate *self, int64_t ticks)
{
    struct terrain *terrain = &self->terrain;
    spread_out(terrain, &self->later, &self->now, REACH_SILENTLY, ticks);
    spread_from_reading(terrain, &self->now, &self->later, ticks);
}

static void set_landmark(struct estimate *self)
{
    spread_copy(&self->terrain, &self->landmark, &self->now);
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
    estimate_coarsen(estimate);
    return estimate->now.count > 0;
}

bool estimate_take(struct estimate *estimate, uint32_t letter)
{
    struct terrain *terrain = &estimate->terrain;
    spread_out(terrain, &estimate->later, &estimate->now, REACH_SILENTLY, 0);
    spread_empty(&estimate->now);
    spread_take(terrain, &estimate->now, &estimate->later, letter, ALL_READINGS);
    estimate_coarsen(estimate);
    return estimate->now.count > 0;
}

bool estimate_accepts(struct estimate *estimate)
{
    return spread_out(&estimate->terrain, &estimate->later, &estimate->now,
                      REACH_ACCEPTANCE_SILENTLY, NO_HORIZON);
}

bool estimate_is_accepting(const struct estimate *estimate)
{
    return spread_is_accepting(&estimate->terrain, &estimate->now);
}

struct vista estimate_look_ahead(struct estimate *estimate, int64_t units, int64_t parts)
{
    struct terrain *terrain = &estimate->terrain;
    estimate_refine(estimate, parts);
    int64_t horizon = terrain_multiply(terrain, units, terrain->scale);
    spread_out(terrain, &estimate->later, &estimate->now, REACH_SILENTLY, horizon);
    return (struct vista){terrain, &estimate->later, .horizon = horizon};
}

int64_t vista_span(struct vista vista)
{
    const struct terrain *terrain = vista.terrain;
    int64_t span = 0;
    for (size_t i = 0; i < vista.states->count; i++) {
        const struct zone *zone = spread_zone(terrain, vista.states, i);
        int64_t arrival = dbm_constant(terrain_stretch(terrain, zone).from) / terrain->scale;
        for (size_t clock = 1; clock < terrain->stopwatch; clock++) {
            int32_t maximum = spread_location(terrain, vista.states, i)->maxima[clock];
            int64_t least =
                -dbm_constant(zone_get(terrain->space, zone, 0, clock)) / terrain->scale;
            span = MAX(span, arrival + MAX(maximum - least, 0));
        }
    }
    return span + 2;
}

static bool has_silent_edge(struct vista vista)
{
    bool has = false;
    for (size_t i = 0; !has && i < vista.states->count; i++) {
        const struct flat_location *location = spread_location(vista.terrain, vista.states, i);
        for (size_t k = 0; k < location->edge_count; k++) {
            has |= automaton_is_silent(vista.terrain->automaton, location->edges[k].letter);
        }
    }
    return has;
}

struct vista estimate_look_far(struct estimate *estimate, int64_t least, int64_t most,
                               size_t enough_states, int64_t parts)
{
    enum { GROWTH = 4 };
    struct vista vista = estimate_look_ahead(estimate, 0, parts);
    int64_t wish = MAX(least, 1);
    int64_t first_slice = FIRST_SLICE_UNITS * (int64_t)estimate->terrain.automaton->time_unit;
    for (int64_t units = has_silent_edge(vista) ? MIN(wish, first_slice) : wish;;
         units = MIN(GROWTH * units, most)) {
        vista = estimate_look_ahead(estimate, units, parts);
        int64_t span = vista_span(vista);
        if (spread_end(vista.terrain, vista.states) < dbm_weak(vista.horizon) ||
            units >= MAX(wish, MIN(span, most)) || !terrain_is_well(vista.terrain)) {
            return vista;
        }
        if (vista.states->count > enough_states) {
            vista.is_cut_short = true;
            return vista;
        }
    }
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

static GArray *windows_of(struct terrain *terrain, const struct spread *later, uint32_t letter)
{
    GArray *windows = g_array_new(FALSE, FALSE, sizeof(struct window));
    g_array_set_clear_func(windows, clear_window);
    g_autoptr(GArray) stretches = stretches_new();
    for (size_t i = 0; !automaton_is_silent(terrain->automaton, letter) && i < later->count; i++) {
        const struct flat_location *location = spread_location(terrain, later, i);
        for (size_t k = 0; k < location->edge_count; k++) {
            const struct flat_edge *edge = &location->edges[k];
            if (edge->letter == letter && !edge->mishap && spread_load(terrain, later, i) &&
                terrain_take(terrain, edge)) {
                stretches_add(stretches, terrain_stretch(terrain, terrain->zone));
            }
        }
    }
    for (size_t i = 0; i < stretches->len; i++) {
        struct window window = window_of(terrain, g_array_index(stretches, struct stretch, i));
        g_array_append_val(windows, window);
    }
    return windows;
}

void estimate_forecast(struct estimate *estimate, const mpq_t horizon, struct forecast *forecast)
{
    struct terrain *terrain = &estimate->terrain;
    const struct spread *later = &estimate->later;
    measure(estimate, horizon);
    spread_out(terrain, &estimate->later, &estimate->now, REACH_SILENTLY,
               narrowed(estimate, estimate->ticks));
    forecast->delays = window_of(terrain, (struct stretch){0, spread_end(terrain, later)});
    forecast->letter_count = terrain->automaton->letter_count;
    forecast->windows = g_new(GArray *, forecast->letter_count);
    for (uint32_t i = 0; i < forecast->letter_count; i++) {
        forecast->windows[i] = windows_of(terrain, later, i);
    }
}

void forecast_clear(struct forecast *forecast)
{
    clear_window(&forecast->delays);
    for (size_t i = 0; i < forecast->letter_count; i++) {
        g_array_unref(forecast->windows[i]);
    }
    g_free(forecast->windows);
}
