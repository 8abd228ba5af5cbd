#include "tests/dbm/zones.h"

#include "tests/dbm/support.h"

#include <stdlib.h>

void random_reference(struct reference *reference, int64_t largest)
{
    size_t dimension = reference->dimension;
    int64_t *point = allocate(dimension, sizeof *point);
    for (size_t x = 1; x < dimension; x++) {
        point[x] = random_between(0, largest);
    }
    reference_unbounded(reference);
    int64_t widest_gap = random_chance(50) ? largest : smaller(largest, 2);
    for (size_t count = random_below(6 * dimension); count > 0; count--) {
        size_t x = random_below(dimension);
        size_t y = random_below(dimension);
        int64_t difference = point[x] - point[y];
        int64_t constant = smaller(largest, difference + random_between(0, widest_gap));
        dbm_bound bound = 2 * constant + (constant == difference || random_chance(50));
        AT(reference, x, y) = smaller(AT(reference, x, y), bound);
    }
    assert_true(reference_close(reference));
    free(point);
}

void load_zone(struct zone_space *space, struct zone *zone, const struct reference *reference)
{
    zone_unbounded(space, zone);
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            zone_set(space, zone, x, y, AT(reference, x, y));
        }
    }
}

void assert_zone_equal(const struct zone_space *space, const struct zone *zone,
                       const struct reference *reference)
{
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            if (zone_get(space, zone, x, y) != AT(reference, x, y)) {
                print_error("entry (%zu, %zu) of %zu, in lanes of %zu bytes\n", x, y,
                            space->dimension, space->lane_bytes);
                assert_int_equal(zone_get(space, zone, x, y), AT(reference, x, y));
            }
        }
    }
}
