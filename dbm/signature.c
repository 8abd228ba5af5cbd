#include "dbm/signature.h"

static int64_t lower_limit(const struct clock_limits *const *limits, size_t clock)
{
    return clock == 0 ? 0 : limits[clock]->lower;
}

static int64_t upper_limit(const struct clock_limits *const *limits, size_t clock)
{
    return clock == 0 ? 0 : limits[clock]->upper;
}

/* `floor` is the column's entry in row 0. */
static dbm_bound cap(int64_t lower, dbm_bound floor)
{
    return 2 * lower + ((floor + 1) & ~1);
}

size_t signature_from_zone(const struct zone_space *space, const struct zone *zone,
                           const struct clock_limits *const *limits, size_t lane_bytes, void *out)
{
    size_t at = 0;
    for (size_t x = 0; x < space->dimension; x++) {
        if (upper_limit(limits, x) == NO_LIMIT) {
            continue;
        }
        dbm_bound floor = zone_get(space, zone, 0, x);
        bool is_live = floor >= dbm_weak(-upper_limit(limits, x));
        for (size_t y = 0; y < space->dimension; y++) {
            if (lower_limit(limits, y) != NO_LIMIT) {
                dbm_bound entry = zone_get(space, zone, y, x);
                dbm_bound most =
                    is_live ? cap(lower_limit(limits, y), floor) : -lanes_largest(lane_bytes);
                lanes_set(out, lane_bytes, at++, is_live && entry < most ? entry : most);
            }
        }
    }
    return at * lane_bytes;
}

void signature_to_zone(struct zone_space *space, struct zone *zone,
                       const struct clock_limits *const *limits, size_t lane_bytes,
                       const void *signature)
{
    zone_unbounded(space, zone);
    size_t at = 0;
    for (size_t x = 0; x < space->dimension; x++) {
        if (upper_limit(limits, x) == NO_LIMIT) {
            continue;
        }
        dbm_bound floor = lanes_get(signature, lane_bytes, at++);
        bool is_live = floor != -lanes_largest(lane_bytes);
        zone_set(space, zone, 0, x, is_live ? floor : dbm_strict(-upper_limit(limits, x)));
        for (size_t y = 1; y < space->dimension; y++) {
            if (limits[y]->lower != NO_LIMIT) {
                dbm_bound entry = lanes_get(signature, lane_bytes, at++);
                if (is_live && entry < cap(limits[y]->lower, floor)) {
                    zone_set(space, zone, y, x, entry);
                }
            }
        }
    }
    zone_close(space, zone);
}
