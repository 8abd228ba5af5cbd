/* Subtraction among more clocks than a grid allows, on sampled points. Constants are small, so that
 * many clocks are at fixed distances and many paths tie. */
#include "dbm/federation.h"
#include "tests/dbm/support.h"
#include "tests/dbm/zones.h"

#include <stdlib.h>

enum { TICKS = 16, MOST_CLOCKS = 12, ROUNDS = 3000, SAMPLES = 20 };

/* The largest difference, in whole ticks, that a finite bound allows. */
static int64_t most_ticks(dbm_bound bound)
{
    return dbm_constant(bound) * TICKS - !dbm_is_weak(bound);
}

static bool zone_has(const struct zone_space *space, const struct zone *zone, const int64_t *point)
{
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            dbm_bound bound = zone_get(space, zone, x, y);
            if (bound != DBM_INFINITY && point[x] - point[y] > most_ticks(bound)) {
                return false;
            }
        }
    }
    return true;
}

/* Fixes one clock after another, often at an end of the range that is left to it. */
static void sample(const struct reference *zone, int64_t *point)
{
    struct reference *rest = reference_new(zone->dimension);
    for (size_t i = 0; i < zone->dimension * zone->dimension; i++) {
        dbm_bound bound = zone->bounds[i];
        rest->bounds[i] = bound == DBM_INFINITY ? bound : dbm_weak(most_ticks(bound));
    }
    assert_true(reference_close(rest));
    for (size_t x = 1; x < zone->dimension; x++) {
        int64_t least = -dbm_constant(AT(rest, 0, x));
        int64_t most = smaller(dbm_constant(AT(rest, x, 0)), least + TICKS + TICKS);
        int64_t end = random_chance(50) ? least : most;
        point[x] = random_chance(60) ? end : random_between(least, most);
        assert_true(reference_constrain(rest, x, 0, dbm_weak(point[x])) &&
                    reference_constrain(rest, 0, x, dbm_weak(-point[x])));
    }
    free(rest);
}

static void check_subtraction(struct zone_space *space, struct reference *reference,
                              struct zone *whole, struct zone *hole)
{
    random_reference(reference, random_between(0, 2));
    load_zone(space, hole, reference);
    random_reference(reference, random_between(0, 2));
    load_zone(space, whole, reference);
    struct federation pieces = {0};
    federation_add(space, &pieces, whole);
    federation_subtract_zone(space, &pieces, hole);
    for (size_t i = 0; i < pieces.count; i++) {
        assert_true(zone_includes(space, whole, federation_zone(space, &pieces, i)));
    }
    for (int i = 0; i < SAMPLES; i++) {
        int64_t point[MOST_CLOCKS] = {0};
        sample(reference, point);
        size_t owners = zone_has(space, hole, point);
        for (size_t k = 0; k < pieces.count; k++) {
            owners += zone_has(space, federation_zone(space, &pieces, k), point);
        }
        assert_int_equal(owners, 1);
    }
    federation_release(&pieces);
}

static void each_point_is_in_the_hole_or_in_one_piece(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        size_t dimension = (size_t)random_between(4, MOST_CLOCKS);
        enum simd simd = (enum simd)random_between(0, simd_best());
        struct zone_space *space = zone_space_new(simd, (size_t)2 << random_below(3), dimension);
        struct reference *reference = reference_new(dimension);
        struct zone *whole = zone_new(space);
        struct zone *hole = zone_new(space);
        check_subtraction(space, reference, whole, hole);
        assert_int_equal(space->fault, ZONE_FAULT_NONE);
        free(whole);
        free(hole);
        free(reference);
        zone_space_free(space);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {seeded_test(each_point_is_in_the_hole_or_in_one_piece)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
