#include "core/ctl/gist.h"

static bool move_together(const struct zone_space *space, const struct zone *zone, size_t x,
                          size_t y)
{
    dbm_bound there = zone_get(space, zone, x, y);
    dbm_bound back = zone_get(space, zone, y, x);
    return there != DBM_INFINITY && back != DBM_INFINITY && dbm_add(there, back) == DBM_ZERO;
}

/* Whether it is the sum of two others, by way of a clock that is tied to neither end. */
static bool is_derived(const struct zone_space *space, const struct zone *zone,
                       struct clock_test test)
{
    for (size_t via = 0; via < space->dimension; via++) {
        dbm_bound first = zone_get(space, zone, test.first, via);
        dbm_bound second = zone_get(space, zone, via, test.second);
        if (first != DBM_INFINITY && second != DBM_INFINITY &&
            dbm_add(first, second) == test.bound && !move_together(space, zone, test.first, via) &&
            !move_together(space, zone, via, test.second)) {
            return true;
        }
    }
    return false;
}

/* Every bound of a zone is a sum of those that are not derived. */
size_t zone_gist(struct zone_space *space, const struct zone *zone, struct zone *outer,
                 struct clock_test *bounds)
{
    /* Writing a lane could change anything but a local. */
    const struct zone_space lanes = *space;
    size_t count = 0;
    for (uint32_t x = 0; x < lanes.dimension; x++) {
        for (uint32_t y = 0; y < lanes.dimension; y++) {
            struct clock_test test = {x, y, zone_get(&lanes, zone, x, y)};
            if (test.bound < zone_get(&lanes, outer, x, y) && !is_derived(&lanes, zone, test)) {
                bounds[count++] = test;
                zone_constrain(space, outer, x, y, test.bound);
            }
        }
    }
    g_assert(space->fault || zone_includes(space, zone, outer));
    return count;
}
