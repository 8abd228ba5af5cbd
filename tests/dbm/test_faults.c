/* The ends of the lanes and of memory. The linker sends aligned_alloc here. */
#include "dbm/federation.h"
#include "tests/dbm/support.h"

#include <stdlib.h>

static size_t allocations_left = SIZE_MAX;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size);

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    if (allocations_left == 0) {
        return NULL;
    }
    allocations_left--;
    return __real_aligned_alloc(alignment, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Each clock is `gap` ahead of the one before it. */
static void write_chain(struct zone_space *space, struct zone *zone, int64_t gap)
{
    zone_unbounded(space, zone);
    for (size_t x = 1; x < space->dimension; x++) {
        zone_set(space, zone, x, x - 1, dbm_weak(gap));
        zone_set(space, zone, x - 1, x, dbm_weak(-gap));
    }
}

static void check_chain(enum simd simd, size_t clock_count, int64_t gap)
{
    struct zone_space *space = zone_space_new(simd, zone_lane_bytes(clock_count, gap), clock_count);
    struct zone *zone = zone_new(space);
    size_t last = clock_count - 1;
    write_chain(space, zone, gap);
    assert_true(zone_close(space, zone));
    assert_int_equal(zone_get(space, zone, last, 0), dbm_weak((int64_t)last * gap));
    assert_int_equal(zone_get(space, zone, 0, last), dbm_weak(-(int64_t)last * gap));

    /* Where every edge is negative, a careless closure multiplies its entries at each round. */
    for (size_t x = 0; x < clock_count; x++) {
        for (size_t y = 0; y < clock_count; y++) {
            zone_set(space, zone, x, y, x == y ? DBM_ZERO : dbm_strict(-gap));
        }
    }
    assert_false(zone_close(space, zone));
    assert_int_equal(space->fault, ZONE_FAULT_NONE);
    free(zone);
    zone_space_free(space);
}

static void the_chosen_lanes_hold_the_longest_paths(void **state)
{
    (void)state;
    static const size_t clock_counts[] = {2, 3, 17, 300};
    EACH_SIMD (simd) {
        for (size_t i = 0; i < COUNT(clock_counts); i++) {
            size_t clock_count = clock_counts[i];
            check_chain(simd, clock_count, DBM_MAX_CONSTANT);
            for (size_t lane_bytes = 2; lane_bytes <= 4; lane_bytes *= 2) {
                int64_t gap = lane_largest(lane_bytes) / 8 / (int64_t)clock_count - 1;
                assert_int_equal(zone_lane_bytes(clock_count, gap), lane_bytes);
                check_chain(simd, clock_count, gap);
            }
        }
    }
}

/* Each round resets the first clock and waits as long as the second has run, which doubles it. */
static void check_growth(enum simd simd, size_t lane_bytes)
{
    struct zone_space *space = zone_space_new(simd, lane_bytes, 3);
    struct zone *zone = zone_new(space);
    zone_zero(space, zone);
    int64_t elapsed = 0;
    while (!space->fault) {
        assert_int_equal(zone_get(space, zone, 0, 2), dbm_weak(-elapsed));
        zone_assign(space, zone, &(struct clock_assignment){.clock = 1}, 1);
        zone_up(space, zone);
        zone_constrain(space, zone, 0, 1, dbm_weak(-elapsed - 1));
        elapsed += elapsed + 1;
    }
    assert_int_equal(space->fault, ZONE_FAULT_OVERFLOW);
    assert_true(elapsed > space->infinity / 4);
    free(zone);
    zone_space_free(space);
}

static void bounds_that_keep_growing_overflow_in_the_open(void **state)
{
    (void)state;
    EACH_SIMD (simd) {
        for (size_t lane_bytes = 2; lane_bytes <= ZONE_WIDEST_LANE; lane_bytes *= 2) {
            check_growth(simd, lane_bytes);
        }
    }
}

struct exercise {
    struct zone_space *space;
    struct zone *zone;
    struct federation holes, rest, safe;
};

/* Takes a diagonal of unit squares out of the plane, and so calls most of federation.h. */
static bool work(struct exercise *exercise)
{
    struct zone_space *space = exercise->space;
    federation_clear(&exercise->holes);
    for (int64_t corner = 1; corner < 10; corner += 2) {
        zone_unbounded(space, exercise->zone);
        for (size_t x = 1; x < space->dimension; x++) {
            zone_constrain(space, exercise->zone, 0, x, dbm_weak(-corner));
            zone_constrain(space, exercise->zone, x, 0, dbm_weak(corner + 1));
        }
        federation_add(space, &exercise->holes, exercise->zone);
    }
    zone_unbounded(space, exercise->zone);
    federation_clear(&exercise->rest);
    federation_add(space, &exercise->rest, exercise->zone);
    federation_subtract(space, &exercise->rest, &exercise->holes);
    federation_merge(space, &exercise->rest);
    federation_timed_predecessors(space, &exercise->safe, &exercise->rest, &exercise->holes);
    federation_unite(space, &exercise->safe, &exercise->holes);
    return federation_includes_zone(space, &exercise->safe, exercise->zone);
}

static struct exercise begin(void)
{
    struct exercise exercise = {.space = zone_space_new(simd_best(), 2, 3)};
    exercise.zone = exercise.space ? zone_new(exercise.space) : NULL;
    return exercise;
}

static void finish(struct exercise *exercise)
{
    federation_release(&exercise->holes);
    federation_release(&exercise->rest);
    federation_release(&exercise->safe);
    free(exercise->zone);
    zone_space_free(exercise->space);
    allocations_left = SIZE_MAX;
}

static void a_lack_of_memory_is_reported_wherever_it_comes(void **state)
{
    (void)state;
    bool has_succeeded = false;
    for (size_t allowed = 0; !has_succeeded; allowed++) {
        allocations_left = allowed;
        struct exercise exercise = begin();
        bool is_whole = exercise.zone && work(&exercise);
        has_succeeded = exercise.space && !exercise.space->fault;
        if (has_succeeded) {
            assert_true(is_whole);
        } else if (exercise.space) {
            assert_int_equal(exercise.space->fault, ZONE_FAULT_MEMORY);
        }
        finish(&exercise);
    }
}

static void a_stepper_needs_memory(void **state)
{
    (void)state;
    allocations_left = 0;
    struct stepper *stepper = stepper_new(simd_best(), 1, 3);
    allocations_left = SIZE_MAX;
    assert_null(stepper);
}

static void repeated_work_allocates_nothing(void **state)
{
    (void)state;
    struct exercise exercise = begin();
    assert_true(work(&exercise));
    allocations_left = 0;
    assert_true(work(&exercise));
    assert_int_equal(exercise.space->fault, ZONE_FAULT_NONE);
    finish(&exercise);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_chosen_lanes_hold_the_longest_paths),
        cmocka_unit_test(bounds_that_keep_growing_overflow_in_the_open),
        cmocka_unit_test(a_lack_of_memory_is_reported_wherever_it_comes),
        cmocka_unit_test(a_stepper_needs_memory),
        cmocka_unit_test(repeated_work_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
