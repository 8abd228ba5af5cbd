#include "core/campaign/packing.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { JOBS = 60, RANKS = 3 };

static void random_jobs_never_overfill_a_rank_and_all_run_once(void **state)
{
    (void)state;
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct job jobs[JOBS] = {0};
        struct capacity ranks[RANKS];
        for (size_t i = 0; i < RANKS; i++) {
            ranks[i] = (struct capacity){g_rand_int_range(random, 1, 9),
                                         g_rand_int_range(random, 100, 1000)};
        }
        struct plan plan = {.jobs = jobs, .count = JOBS};
        struct packing *packing = packing_new(&plan, ranks, RANKS);
        for (uint32_t i = 0; i < JOBS; i++) {
            jobs[i].limits.bytes = g_rand_boolean(random) ? g_rand_int_range(random, 1, 1200) : 0;
            packing_add(packing, i);
        }
        struct placing running[JOBS];
        size_t count = 0;
        bool has_run[JOBS] = {0};
        for (size_t ended = 0; ended < JOBS; ended++) {
            for (; packing_next(packing, &running[count]); count++) {
                assert_false(has_run[running[count].job]);
                has_run[running[count].job] = true;
                ranks[running[count].rank].cores -= running[count].limits.threads;
                ranks[running[count].rank].bytes -= running[count].limits.bytes;
                assert_in_range(ranks[running[count].rank].cores, 0, 8);
                assert_in_range(ranks[running[count].rank].bytes, 0, 1000);
            }
            assert_true(count > 0);
            struct placing *done = &running[g_rand_int_range(random, 0, (gint32)count)];
            ranks[done->rank].cores += done->limits.threads;
            ranks[done->rank].bytes += done->limits.bytes;
            assert_int_equal(packing_release(packing, done->job, false), SHORTAGE_NONE);
            *done = running[--count];
        }
        packing_free(packing);
    }
}

static void a_small_job_fills_the_gap_beside_a_large_one(void **state)
{
    (void)state;
    struct job jobs[] = {{.limits.bytes = 60}, {.limits.bytes = 60}, {.limits.bytes = 40}};
    struct plan plan = {.jobs = jobs, .count = 3};
    struct packing *packing = packing_new(&plan, &(struct capacity){4, 100}, 1);
    for (uint32_t i = 0; i < 3; i++) {
        packing_add(packing, i);
    }
    struct placing placing;
    assert_true(packing_next(packing, &placing) && placing.job == 0);
    assert_true(packing_next(packing, &placing) && placing.job == 2);
    assert_false(packing_next(packing, &placing));
    assert_int_equal(packing_release(packing, 0, true), SHORTAGE_NONE);
    assert_true(packing_next(packing, &placing) && placing.job == 1);
    packing_free(packing);
}

static void a_job_without_a_limit_gets_a_share_and_then_everything(void **state)
{
    (void)state;
    struct plan plan = {.jobs = &(struct job){0}, .count = 1};
    struct packing *packing = packing_new(&plan, &(struct capacity){4, 100}, 1);
    packing_add(packing, 0);
    struct placing placing;
    assert_true(packing_next(packing, &placing) && placing.limits.bytes == 25);
    assert_int_equal(packing_release(packing, 0, true), SHORTAGE_RETRIED);
    assert_true(packing_next(packing, &placing) && placing.limits.bytes == 100);
    assert_int_equal(packing_release(packing, 0, true), SHORTAGE_MACHINE);
    assert_false(packing_next(packing, &placing));
    packing_free(packing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_jobs_never_overfill_a_rank_and_all_run_once),
        cmocka_unit_test(a_small_job_fills_the_gap_beside_a_large_one),
        cmocka_unit_test(a_job_without_a_limit_gets_a_share_and_then_everything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
