#include "parallel/machine.h"
#include "parallel/placement.h"
#include "tests/parallel/torus.h"

#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/resource.h>

#include <cmocka.h>

enum { MIB = 1 << 20 };

static cpu_set_t own_mask(void)
{
    cpu_set_t mask;
    assert_int_equal(sched_getaffinity(0, sizeof mask, &mask), 0);
    return mask;
}

static void default_threads_stay_within_the_processors(void **state)
{
    (void)state;
    assert_int_equal(machine_default_threads(0, 1), 1);
    assert_int_equal(machine_default_threads(1, 1000), 1);
    assert_in_range(machine_default_threads(6, 1), 1, 6);
}

static void sharers_divide_the_memory(void **state)
{
    (void)state;
    assert_true(machine_default_memory(100) < machine_default_memory(1));
    assert_true(machine_resident_bytes() < machine_default_memory(1));
    assert_true(machine_peak_bytes() > 0);
}

static void a_full_team_is_pinned_apart_and_let_go(void **state)
{
    (void)state;
    cpu_set_t before = own_mask();
    unsigned threads = machine_processors();
    struct placement *placement = placement_plan(threads);
    assert_non_null(placement);
    cpu_set_t used;
    CPU_ZERO(&used);
    for (unsigned thread = 0; thread < threads; thread++) {
        placement_enter(placement, thread);
        cpu_set_t mask = own_mask();
        assert_int_equal(CPU_COUNT(&mask), 1);
        CPU_OR(&used, &used, &mask);
    }
    placement_leave(placement);
    placement_free(placement);
    cpu_set_t after = own_mask();
    assert_true(CPU_EQUAL(&used, &before));
    assert_true(CPU_EQUAL(&after, &before));
    assert_null(placement_plan(threads + 1));
}

static void a_small_address_space_is_a_memory_limit(void **state)
{
    (void)state;
#ifdef SANITIZED
    skip(); /* sanitizers map far more than that */
#endif
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_AS, &before), 0);
    struct rlimit small = {100 * (rlim_t)MIB, before.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_AS, &small), 0);
    uint64_t limit = machine_default_memory(1);
    struct torus torus = {.side = 1 << 30, .axes = 3, .lanes = 1, .signature_padding = 1000};
    struct space space = torus_space(&torus);
    struct search *search =
        search_run(&space, &(struct search_settings){.threads = 64, .eager_team = true});
    struct search_result result = *search_result(search);
    search_free(search);
    assert_int_equal(setrlimit(RLIMIT_AS, &before), 0);
    assert_true(limit <= small.rlim_cur);
    assert_int_equal(result.end, SEARCH_MEMORY_LIMIT);
    assert_true(result.statistics.stored > 0);
}

int main(void)
{
    unsetenv("OMP_NUM_THREADS");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_threads_stay_within_the_processors),
        cmocka_unit_test(sharers_divide_the_memory),
        cmocka_unit_test(a_full_team_is_pinned_apart_and_let_go),
        cmocka_unit_test(a_small_address_space_is_a_memory_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
