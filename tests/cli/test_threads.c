#include "tests/cli/program.h"

#include "dbm/simd.h"

#include <signal.h>

static void answers_do_not_depend_on_threads(void **state)
{
    (void)state;
    assert_fischer_is_right("", "--threads 1");
    assert_fischer_is_right("", "--threads 2");
    assert_fischer_is_right("", "--threads 8");
}

static void answers_do_not_depend_on_the_instruction_set(void **state)
{
    (void)state;
    for (enum simd simd = 0; simd < SIMD_COUNT; simd++) {
        g_autofree char *option = g_strconcat("--simd ", simd_name(simd), NULL);
        if (simd_available(simd)) {
            assert_fischer_is_right("", option);
            assert_string_equal(
                text_member(
                    run_expecting(0, "foliot explore examples/press.tck --json %s", option)->json,
                    "simd"),
                simd_name(simd));
        } else {
            assert_contains(run_expecting(2, "foliot explore examples/press.tck %s", option)->err,
                            "not available");
        }
    }
}

static void counts_do_not_depend_on_the_order(void **state)
{
    (void)state;
    static const char *const orders[] = {"bfs", "dfs", "random --seed 7"};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        const struct run *run = run_expecting(
            0, "foliot explore examples/fischer.xta -D N=6 --json --threads 3 --order %s",
            orders[i]);
        /* 3^N - 1 + N 3^(N-1) + N 2^(N-1) */
        assert_int_equal(count_member(run->json, "discrete_states"), 728 + 1458 + 192);
    }
}

/* A process can always enter, need never do so, and can always leave. */
static void nested_formulas_do_not_depend_on_threads(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(1, "foliot check examples/fischer.xta -D N=7 --json --threads 4 "
                         "-q 'AG (EF P(1).cs)' -q 'AG (AF P(1).cs)' -q 'EF (AG P(1).cs)'");
    assert_string_equal(verdicts(run), "satisfied violated violated");
}

static void a_time_limit_gives_unknown_and_no_count(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(3, "foliot explore endless.tck --time-limit 0.3 --threads 4 --json");
    assert_string_equal(text_member(run->json, "verdict"), "unknown");
    assert_contains(text_member(run->json, "reason"), "time");
    assert_true(count_member(run->json, "stored") >= 0);
    assert_null(json_object_get(run->json, "discrete_states"));

    run = run_expecting(3, "foliot explore endless.tck --time-limit 0.1");
    assert_contains(run->out, "unknown");
    assert_int_equal(occurrences(run->out, "discrete"), 0);
}

static void a_memory_limit_gives_unknown(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(3, "foliot explore endless.tck --memory-limit 64M --threads 4 --json");
    assert_contains(text_member(run->json, "reason"), "memory");
}

static void signals_stop_a_search_cleanly(void **state)
{
    (void)state;
    static const int signals[] = {SIGINT, SIGTERM, SIGUSR1};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        const struct run *run =
            run_interrupted(signals[i], "foliot check endless.tck -l never --threads 2 --json");
        assert_string_equal(verdicts(run), "unknown");
        assert_contains(run->out, "interrupt");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_do_not_depend_on_threads),
        cmocka_unit_test(answers_do_not_depend_on_the_instruction_set),
        cmocka_unit_test(counts_do_not_depend_on_the_order),
        cmocka_unit_test(nested_formulas_do_not_depend_on_threads),
        cmocka_unit_test(a_time_limit_gives_unknown_and_no_count),
        cmocka_unit_test(a_memory_limit_gives_unknown),
        cmocka_unit_test(signals_stop_a_search_cleanly),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
