#include "dbm/signature.h"

static int64_t lower_limit(const struct clock_limits *const *limits, size_t clock)
{
    return clock == 0 ? 0 : limits[clock]->lower;
}

static int64_t upper_limit(const struct clock_limits *const *limits, size_t clock)
{
    return clock == 0 ? 0 : limits[clock]->upper;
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
                dbm_bound most = is_live ? signature_cap(lower_limit(limits, y), floor)
                                         : -lanes_largest(lane_bytes);
                lanes_set(out, lane_bytes, at++, is_live && entry < most ? entry : most);
            }
        }
    }
    return at * lane_bytes;
}

/* `lane_bytes` is a constant in each copy of this, since it runs once for every stored state. */
static inline __attribute__((always_inline)) void
read_columns(struct zone_space *space, struct zone *zone, const struct clock_limits *const *limits,
             size_t lane_bytes, const void *signature)
{
    /* Writing a lane could change anything but a local. */
    struct zone_space local = *space;
    size_t at = 0;
    for (size_t x = 0; x < local.dimension; x++) {
        if (upper_limit(limits, x) == NO_LIMIT) {
            continue;
        }
        dbm_bound floor = lanes_get(signature, lane_bytes, at++);
        bool is_live = floor != -lanes_largest(lane_bytes);
        zone_set(&local, zone, 0, x, is_live ? floor : dbm_strict(-upper_limit(limits, x)));
        for (size_t y = 1; y < local.dimension; y++) {
            if (limits[y]->lower != NO_LIMIT) {
                dbm_bound entry = lanes_get(signature, lane_bytes, at++);
                if (is_live && entry < signature_cap(limits[y]->lower, floor)) {
                    zone_set(&local, zone, y, x, entry);
                }
            }
        }
    }
    space->fault = local.fault;
}

void signature_to_zone(struct zone_space *space, struct zone *zone,
                       const struct clock_limits *const *limits, size_t lane_bytes,
                       const void *signature)
{
    zone_unbounded(space, zone);
    if (lane_bytes == 1) {
        read_columns(space, zone, limits, 1, signature);
    } else if (lane_bytes == 2) {
        read_columns(space, zone, limits, 2, signature);
    } else {
        read_columns(space, zone, limits, 4, signature);
    }
    zone_close(space, zone);
}
