/* Resets take a row and a column each. Copies are rare, and move the whole matrix. */
#include "dbm/zone_internal.h"

static bool only_resets(const struct clock_assignment *assignments, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (assignments[i].source != 0 || assignments[i].value < 0) {
            return false;
        }
    }
    return true;
}

/* By clock, the assignment that counts: of the clock to itself, if there is none. */
static const struct clock_assignment *
find_origins(struct zone_space *space, const struct clock_assignment *assignments, size_t count)
{
    struct clock_assignment *origins = space->scratch->origins;
    for (uint32_t x = 0; x < space->dimension; x++) {
        origins[x] = (struct clock_assignment){x, x, 0};
    }
    for (size_t i = 0; i < count; i++) {
        origins[assignments[i].clock] = assignments[i];
    }
    return origins;
}

static dbm_bound shifted(dbm_bound bound, int64_t gain, int64_t loss)
{
    return bound == DBM_INFINITY ? bound : bound + 2 * (gain - loss);
}

static bool copy_forward(struct zone_space *space, struct zone *zone,
                         const struct clock_assignment *origins)
{
    for (size_t x = 1; x < space->dimension; x++) {
        if (!zone_constrain(space, zone, 0, origins[x].source, dbm_weak(origins[x].value))) {
            return false;
        }
    }
    struct zone *before = space->scratch->zones[SPARE_ORIGINAL];
    zone_copy(space, before, zone);
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            dbm_bound bound = zone_get(space, before, origins[x].source, origins[y].source);
            zone_set(space, zone, x, y, shifted(bound, origins[x].value, origins[y].value));
        }
    }
    return true;
}

static bool copy_backward(struct zone_space *space, struct zone *zone,
                          const struct clock_assignment *origins)
{
    struct zone *after = space->scratch->zones[SPARE_ORIGINAL];
    zone_copy(space, after, zone);
    zone_unbounded(space, zone);
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            dbm_bound bound =
                shifted(zone_get(space, after, x, y), origins[y].value, origins[x].value);
            if (bound < zone_get(space, zone, origins[x].source, origins[y].source)) {
                zone_set(space, zone, origins[x].source, origins[y].source, bound);
            }
        }
    }
    return zone_close(space, zone);
}

bool zone_assign(struct zone_space *space, struct zone *zone,
                 const struct clock_assignment *assignments, size_t count)
{
    if (!only_resets(assignments, count)) {
        return copy_forward(space, zone, find_origins(space, assignments, count));
    }
    for (size_t i = 0; i < count; i++) {
        space->kernels->reset(space, zone, assignments[i].clock, assignments[i].value);
    }
    return true;
}

bool zone_unassign(struct zone_space *space, struct zone *zone,
                   const struct clock_assignment *assignments, size_t count)
{
    if (!only_resets(assignments, count)) {
        return copy_backward(space, zone, find_origins(space, assignments, count));
    }
    for (size_t i = count; i-- > 0;) {
        struct clock_assignment reset = assignments[i];
        if (!zone_constrain(space, zone, reset.clock, 0, dbm_weak(reset.value)) ||
            !zone_constrain(space, zone, 0, reset.clock, dbm_weak(-reset.value))) {
            return false;
        }
        zone_free_clock(space, zone, reset.clock);
    }
    return true;
}
