#include "core/scan/ages.h"

static struct zone_space *space_of(struct zone_spaces *spaces, size_t dimension)
{
    if (!spaces->by_dimension[dimension]) {
        spaces->by_dimension[dimension] = zone_space_new(spaces->simd, ZONE_WIDEST_LANE, dimension);
        if (!spaces->by_dimension[dimension]) {
            g_error("no memory for a zone");
        }
    }
    return spaces->by_dimension[dimension];
}

struct zone_spaces zone_spaces_new(const struct view *view, enum simd simd)
{
    size_t count = view->clock_count + 2;
    return (struct zone_spaces){simd, count, g_new0(struct zone_space *, count)};
}

void zone_spaces_clear(struct zone_spaces *spaces)
{
    for (size_t i = 0; i < spaces->count; i++) {
        g_clear_pointer(&spaces->by_dimension[i], zone_space_free);
    }
    g_free(spaces->by_dimension);
}

struct running running_new(const struct view *view)
{
    return (struct running){NULL, g_new0(uint32_t, view->clock_count + 1),
                            g_new0(uint32_t, view->clock_count + 1)};
}

void running_clear(struct running *running)
{
    g_free(running->index);
    g_free(running->clock);
}

void running_load(struct running *running, const struct view *view, struct zone_spaces *spaces,
                  const uint64_t *key)
{
    uint32_t rows = 1;
    for (uint32_t i = 0; i < view->clock_count; i++) {
        running->index[i] = slot_read(&view->slots[view->clocks[i].running], key) ? rows++ : 0;
        running->clock[running->index[i]] = i;
    }
    running->space = space_of(spaces, rows);
}

struct zone *ages_new(struct zone_spaces *spaces)
{
    return g_aligned_alloc(1, space_of(spaces, spaces->count - 1)->zone_bytes, ZONE_ALIGNMENT);
}

struct range ages_range(const struct zone_space *space, const struct zone *zone, size_t row)
{
    dbm_bound upper = zone_get(space, zone, row, 0);
    return (struct range){-dbm_constant(zone_get(space, zone, 0, row)),
                          upper == DBM_INFINITY ? NO_END : dbm_constant(upper)};
}

/* The differences stay, so the zone stays closed. */
void ages_delay(struct zone_space *space, struct zone *zone, struct range delay)
{
    for (size_t row = 1; row < space->dimension; row++) {
        struct range range = ages_range(space, zone, row);
        bool is_open = range.high == NO_END || delay.high == NO_END;
        zone_set(space, zone, 0, row, dbm_weak(-range.low - delay.low));
        zone_set(space, zone, row, 0, is_open ? DBM_INFINITY : dbm_weak(range.high + delay.high));
    }
}

bool ages_confine(struct zone_space *space, struct zone *zone, size_t row, struct range range)
{
    return zone_constrain(space, zone, 0, row, dbm_weak(-range.low)) &&
           (range.high == NO_END || zone_constrain(space, zone, row, 0, dbm_weak(range.high)));
}

/* Extra+ of Behrmann, Bouyer, Larsen and Pelánek (2006), for whole numbers. */
static dbm_bound widened(const struct view *view, const struct running *running,
                         const struct zone *zone, size_t x, size_t y)
{
    const struct zone_space *space = running->space;
    dbm_bound bound = zone_get(space, zone, x, y);
    if (x > 0) {
        const struct view_clock *clock = &view->clocks[running->clock[x]];
        if (clock->is_budget || bound >= dbm_weak(clock->horizon) ||
            ages_range(space, zone, x).low >= clock->horizon) {
            return DBM_INFINITY;
        }
    }
    int64_t horizon = y > 0 ? view->clocks[running->clock[y]].horizon : NO_END;
    if (y > 0 && ages_range(space, zone, y).low >= horizon) {
        return x > 0 ? DBM_INFINITY : dbm_weak(-horizon);
    }
    return bound;
}

void ages_widen(const struct view *view, const struct running *running, struct zone *zone)
{
    struct zone_space *space = running->space;
    bool has_changed = false;
    /* The other rows read the lower bounds, so those go last. */
    for (size_t x = space->dimension; x-- > 0;) {
        for (size_t y = 0; y < space->dimension; y++) {
            dbm_bound bound = x == y ? DBM_ZERO : widened(view, running, zone, x, y);
            has_changed |= bound != zone_get(space, zone, x, y);
            zone_set(space, zone, x, y, bound);
        }
    }
    if (has_changed) {
        zone_close(space, zone);
    }
}

size_t ages_signature_bytes(size_t dimension)
{
    return dimension * (dimension - 1) * sizeof(int32_t);
}

bool ages_encode(const struct zone_space *space, const struct zone *zone, void *signature)
{
    int32_t *lane = signature;
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            dbm_bound bound = zone_get(space, zone, x, y);
            if (bound != DBM_INFINITY && ABS(dbm_constant(bound)) >= INT32_MAX) {
                return false;
            }
            if (x != y) {
                *lane++ = bound == DBM_INFINITY ? INT32_MAX : (int32_t)dbm_constant(bound);
            }
        }
    }
    return space->fault == ZONE_FAULT_NONE;
}

void ages_decode(struct zone_space *space, struct zone *zone, const void *signature)
{
    const int32_t *lane = signature;
    zone_zero(space, zone);
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            if (x != y) {
                zone_set(space, zone, x, y, *lane == INT32_MAX ? DBM_INFINITY : dbm_weak(*lane));
                lane++;
            }
        }
    }
}
