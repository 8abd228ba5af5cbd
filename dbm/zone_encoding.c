/* A byte gives the narrowest width that holds the zone. Then come the entries off the diagonal, row
 * by row, in lanes of that width whose largest value is infinity. */
#include "dbm/zone.h"

static size_t encoded_size(const struct zone_space *space, size_t width)
{
    return 1 + space->dimension * (space->dimension - 1) * width;
}

size_t zone_encoding_limit(const struct zone_space *space)
{
    return encoded_size(space, space->lane_bytes);
}

static size_t narrowest_width(const struct zone_space *space, const struct zone *zone)
{
    int64_t magnitudes = 0;
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            dbm_bound bound = zone_get(space, zone, x, y);
            magnitudes |= bound == DBM_INFINITY ? 0 : bound < 0 ? ~bound : bound + 1;
        }
    }
    size_t width = 1;
    while (magnitudes > lanes_largest(width)) {
        width *= 2;
    }
    return width;
}

size_t zone_encode(const struct zone_space *space, const struct zone *zone, void *out)
{
    size_t width = narrowest_width(space, zone);
    int64_t infinity = lanes_largest(width);
    uint8_t *bytes = out;
    bytes[0] = (uint8_t)width;
    size_t at = 0;
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            dbm_bound bound = zone_get(space, zone, x, y);
            if (x != y) {
                lanes_set(bytes + 1, width, at++, bound == DBM_INFINITY ? infinity : bound);
            }
        }
    }
    return encoded_size(space, width);
}

size_t zone_decode(struct zone_space *space, struct zone *zone, const void *bytes)
{
    const uint8_t *lanes = bytes;
    size_t width = *lanes++;
    int64_t infinity = lanes_largest(width);
    zone_unbounded(space, zone);
    size_t at = 0;
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            int64_t value = x == y ? infinity : lanes_get(lanes, width, at++);
            if (value != infinity) {
                zone_set(space, zone, x, y, value);
            }
        }
    }
    return encoded_size(space, width);
}
