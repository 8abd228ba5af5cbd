/* Traces from check and explore, and the simulate command. */
#include "tests/cli/program.h"

#define FISCHER "examples/fischer.xta"

static const json_t *first_trace(const struct run *run)
{
    return json_object_get(json_array_get(json_object_get(run->json, "results"), 0), "trace");
}

static void a_counter_example_is_printed_unasked(void **state)
{
    (void)state;
    const struct run *run = run_expecting(1, "foliot check " FISCHER " -q 'A[] not P(1).cs'");
    assert_contains(run->out, "P(1): waiting -> cs");
    run = run_expecting(1, "foliot check " FISCHER " -q 'A[] not P(1).cs' --json");
    assert_string_equal(text_member(first_trace(run), "ending"), "state");
    assert_null(first_trace(run_expecting(0, "foliot check " FISCHER " -q 'E<> P(1).cs' --json")));
}

static void saved_traces_replay_with_their_constants(void **state)
{
    (void)state;
    run_expecting(1, "foliot check " FISCHER " -D N=6 -q 'E<> P(6).cs' -q 'A[] owner == 0'"
                     " --trace-file t.json");
    const struct run *run = run_expecting(0, "foliot simulate " FISCHER " --replay t.json");
    assert_int_equal(occurrences(run->out, ": legal"), 2);
    run = run_expecting(1, "foliot simulate " FISCHER " --replay t.json -D N=5");
    assert_contains(run->out, "no location P(6).idle");

    run_expecting(0, "sed 's/\"delay\": \"3\"/\"delay\": \"2\"/' t.json > early.json");
    run = run_expecting(1, "foliot simulate " FISCHER " --replay early.json --json");
    const json_t *results = json_object_get(run->json, "traces");
    assert_contains(text_member(json_array_get(results, 0), "reason"), "needs P(6).x > 2");
    assert_true(json_is_true(json_object_get(json_array_get(results, 1), "legal")));

    run = run_expecting(2, "head -c 200 t.json > cut.json; foliot simulate " FISCHER
                           " --replay cut.json");
    assert_contains(run->err, "not JSON");
}

static void a_file_that_cannot_be_written_is_an_error(void **state)
{
    (void)state;
    const char *check = "foliot check " FISCHER " -q 'E<> P(1).cs' --trace-file";
    assert_contains(run_expecting(2, "%s missing/t.json", check)->err, "cannot write");
    assert_contains(run_expecting(2, "mkfifo pipe; %s pipe", check)->err, "nothing reads it");
    assert_contains(run_expecting(2, "%s /dev/full", check)->err, "No space left");
}

static void explore_shows_the_way_to_an_error(void **state)
{
    (void)state;
    scratch_write("overflow.xta", "int[0,2] n; process P() { state a; init a;"
                                  "trans a -> a { assign n++; }; } system P;");
    assert_contains(run_expecting(2, "foliot explore overflow.xta --trace-file e.json")->out,
                    "2. P: a -> a; n = 2");
    run_expecting(0, "foliot simulate overflow.xta --replay e.json");
    assert_contains(run_expecting(2, "foliot simulate overflow.xta --steps 5")->err,
                    "out of range");
}

static void optimal_traces_do_not_depend_on_threads_or_ranks(void **state)
{
    (void)state;
    const char *const launchers[] = {"", MPIRUN " -n 3"};
    const char *check = "foliot check " FISCHER " -D N=6 --threads 2 --order dfs --json"
                        " -q 'E<> P(1).cs && P(2).waiting' --trace-file o.json --trace";
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        /* Two steps for P(2), three for P(1), which must wait for more than 2. */
        const json_t *trace = first_trace(run_expecting(0, "%s %s shortest", launchers[i], check));
        assert_int_equal(json_array_size(json_object_get(trace, "steps")), 5);
        trace = first_trace(run_expecting(0, "%s %s fastest", launchers[i], check));
        assert_contains(text_member(trace, "remark"), "longer than 2,");
        const struct run *run =
            run_expecting(0, "%s foliot simulate " FISCHER " --replay o.json", launchers[i]);
        assert_int_equal(occurrences(run->out, "legal"), 1);
    }
}

static void a_seed_fixes_a_random_run(void **state)
{
    (void)state;
    const char *simulate = "foliot simulate examples/train-gate.xml --steps 300 --seed";
    run_expecting(0, "%s 1 --trace-file r.json > a; %s 1 > b; cmp a b", simulate, simulate);
    run_expecting(1, "%s 2 > b; cmp a b", simulate);
    assert_contains(
        run_expecting(0, "foliot simulate examples/train-gate.xml --replay r.json")->out,
        "legal, 300 steps");
}

static void commands_may_come_from_a_pipe(void **state)
{
    (void)state;
    scratch_write("script", "\uFEFF1\ntake 1 1/2\r\n\nwait 1\nwhy\nsave 'my run.json'\nback 9\n"
                            "load 'my run.json'\nrandom 3\nquit\nnonsense\n");
    const struct run *run = run_expecting(0, "foliot simulate " FISCHER " -D N=1 < script");
    assert_contains(run->out, "1) after [0, 2]: P(1): asking -> waiting");
    assert_contains(run->out, "just after a delay of 1, it can be taken");
    assert_contains(run->out, "at time 3/2: P(1).waiting");
    assert_contains(run->out, "5. P(1): ");

    run = run_expecting(2, "printf '1\\n1 3\\n7\\nwait\\nshow\\n' | foliot simulate " FISCHER
                           " -D N=1");
    assert_int_equal(occurrences(run->err, "error:"), 3);
    assert_contains(run->out, "at time 0: P(1).asking");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_example_is_printed_unasked),
        cmocka_unit_test(saved_traces_replay_with_their_constants),
        cmocka_unit_test(a_file_that_cannot_be_written_is_an_error),
        cmocka_unit_test(explore_shows_the_way_to_an_error),
        cmocka_unit_test(optimal_traces_do_not_depend_on_threads_or_ranks),
        cmocka_unit_test(a_seed_fixes_a_random_run),
        cmocka_unit_test(commands_may_come_from_a_pipe),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
