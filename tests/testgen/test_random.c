#include "tests/testgen/exercise.h"
#include "tests/testgen/witness.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* `usual`, times FOLIOT_TESTGEN_EFFORT if that is set. */
static uint32_t count_of(uint32_t usual)
{
    const char *effort = g_getenv("FOLIOT_TESTGEN_EFFORT");
    return usual * (effort ? (uint32_t)g_ascii_strtoull(effort, NULL, 10) : 1);
}

static void no_test_fails_a_simulation_of_its_specification(void **state)
{
    (void)state;
    struct soundness counts = {0};
    for (uint32_t seed = 0; seed < count_of(30); seed++) {
        try_soundness(seed, 60, &counts);
    }
    assert_int_equal(counts.false_failures, 0);
    assert_in_range(counts.inexact, 5, counts.specifications - 5);
    assert_true(counts.void_runs * 20 < counts.tests);
}

static void mutants_that_are_proved_wrong_are_killed(void **state)
{
    (void)state;
    struct power counts = {0};
    for (uint32_t seed = 0; seed < count_of(6); seed++) {
        try_power(seed, 6, 2, &counts);
    }
    uint64_t mutants = power_sum(counts.mutants);
    assert_true(mutants >= 30);
    assert_true(100 * power_sum(counts.off_line) >= 95 * mutants);
    assert_true(100 * power_sum(counts.on_line) >= 95 * mutants);
}

/* Its determinization is sketched, and its tests are trimmed. */
static void a_large_suite_is_sound_and_reaches_its_goals(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    struct blueprint blueprint = blueprint_controller(random, 50, BLUEPRINT_CLOCKS);
    g_autofree char *text = blueprint_text(&blueprint);
    struct exercise exercise;
    exercise_open(&exercise, text, NULL, USUAL_GENERATION);
    assert_false(exercise.is_exact);
    assert_true(exercise.suite->test_count > 100);
    struct mock mock = {.blueprint = &blueprint, .random = random};
    struct trial trial = exercise_trial(&exercise, &mock, 0);
    size_t tried = 0;
    size_t passed = 0;
    for (size_t i = 0; i < exercise.suite->test_count; i += 10, tried++) {
        struct test_result result =
            test_off_line(exercise_script(&exercise, i), &exercise.suite->tests[i], &trial);
        assert_true(result.verdict != TEST_FAIL || mock.has_strayed);
        passed += result.passes > 0;
        test_result_clear(&result);
    }
    assert_true(4 * passed >= 3 * tried);
    mock_close(&mock);
    exercise_close(&exercise);
}

/* After a, p comes in [2, 3]. */
static void a_witness_exists_only_for_more_outputs_or_delays(void **state)
{
    (void)state;
    const struct blueprint specification = {
        2,
        1,
        2,
        5,
        {{0}, {1, .constant = 3}},
        {{0, 1, 0, .resets = 2}, {1, 0, INPUTS, .guard = {{1, 0, 2, .is_lower = true}}}},
        {0, 1, 2}};
    for (int earliest = 1; earliest <= 3; earliest++) {
        for (int deadline = earliest; deadline <= 4; deadline++) {
            struct blueprint implementation = specification;
            implementation.edges[1].guard[0].constant = earliest;
            implementation.invariants[1].constant = deadline;
            assert_int_equal(witness_exists(&specification, &implementation, 1000),
                             earliest < 2 || deadline > 3);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_test_fails_a_simulation_of_its_specification),
        cmocka_unit_test(mutants_that_are_proved_wrong_are_killed),
        cmocka_unit_test(a_large_suite_is_sound_and_reaches_its_goals),
        cmocka_unit_test(a_witness_exists_only_for_more_outputs_or_delays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
