#include "tests/cli/program.h"

#define CHECK_FISCHER "foliot check examples/fischer.xta "

static const json_t *result(const struct run *run, size_t position)
{
    return json_array_get(json_object_get(run->json, "results"), position);
}

static void the_examples_hold(void **state)
{
    (void)state;
    const struct run *run = run_expecting(0, "foliot check examples/train-gate.xml --json");
    assert_string_equal(verdicts(run), "satisfied satisfied satisfied");
    assert_string_equal(run->err, "");
    run = run_expecting(1, "foliot check examples/press.tck --json -l hand_inside,moving "
                           "-l hand_inside,halted -q 'A[] Operator.inside imply Ram.resting'");
    assert_string_equal(verdicts(run), "violated satisfied satisfied");
}

/* The first query is settled at once, and must not take the others' answers with it. */
static void queries_that_share_an_exploration_keep_their_own_verdicts(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(1, CHECK_FISCHER "--json -q 'E<> P(1).x > 1' -q 'E<> P(1).cs' "
                                       "-q 'A[] not deadlock' -q 'E<> P(1).cs and P(2).cs'");
    assert_string_equal(verdicts(run), "satisfied satisfied satisfied violated");
}

/* The invariant caps the first clock at 10, whichever of the 2^30 choices is made before. */
static void a_conjunct_that_cannot_hold_ends_the_search_through_the_others(void **state)
{
    (void)state;
    scratch_write("choices.xta",
                  "clock x[30]; process P() { state s { x[0] <= 10 }; init s; } system P;");
    run_expecting(1, "foliot check choices.xta "
                     "-q 'E<> (forall (i : int[0,29]) x[i] <= 8 || x[i] >= 2) && x[0] > 10'");
}

/* The last two conjuncts contradict each other, which shows only after 2^60 choices. */
static void the_time_limit_ends_a_goal_of_endless_choices(void **state)
{
    (void)state;
    scratch_write("choices.xta", "clock x[60]; process P() { state s; init s; } system P;");
    const char *goal = "(forall (i : int[0,59]) x[i] <= 8 || x[i] >= 2) && "
                       "(x[0] < 3 || x[1] < 3) && (x[0] > 4 || x[1] > 4)";
    const struct run *run = run_expecting(
        3, "foliot check choices.xta --json --time-limit 0.1 -q 'E<> %s' -q '%s --> false'", goal,
        goal);
    assert_string_equal(verdicts(run), "unknown unknown");
}

static void a_model_without_an_initial_state_proves_nothing(void **state)
{
    (void)state;
    scratch_write("empty.xta", "int n; process P() { state a { n == 1 }; init a; } system P;");
    const struct run *run = run_expecting(
        2, "foliot check empty.xta --json -q 'A[] false' -q 'A<> false' -q 'AG (EF false)'");
    assert_string_equal(verdicts(run), "error error error");
    assert_contains(run->err, "empty.xta:1:28: error: the model has no initial state");
    run_expecting(2, "foliot explore empty.xta");
}

/* The index is out of range only in `a`, which is never stuck and never lets x pass 3. */
static void clock_tests_and_deadlock_guard_what_follows_them(void **state)
{
    (void)state;
    scratch_write("guarded.xta",
                  "clock x; int i = 2; int v[2]; process P() { state a { x <= 3 }, b; init a;"
                  "trans a -> b { assign i = 0; }; } system P;");
    run_expecting(
        0, "foliot check guarded.xta -q 'A[] x > 3 imply v[i] == 0' -q 'E<> x > 3 && v[i] == 0' "
           "-q 'A[] deadlock imply v[i] == 0' -q 'x > 3 && v[i] == 0 --> P.b'");
    run_expecting(2, "foliot check guarded.xta -q 'A[] x > 2 imply v[i] == 0'");
}

static void the_time_limit_ends_a_broadcast_of_endless_choices(void **state)
{
    (void)state;
    scratch_write(
        "choir.xta",
        "broadcast chan c; int n; process S() { state a, b { n == 1 }; init a;"
        "trans a -> b { sync c!; }; } process R(const int[0,49] i) { state a, b, d; init a;"
        "trans a -> b { sync c?; }, a -> d { sync c?; }; } system S, R;");
    run_expecting(3, "foliot check choir.xta -q 'E<> S.b' --time-limit 0.1");
}

static void a_trace_file_never_replaces_an_input(void **state)
{
    (void)state;
    run_expecting(0, "cp examples/fischer.xta own.xta");
    run_expecting(2, "foliot check own.xta -q 'E<> P(1).cs' --trace-file own.xta");
    run_expecting(0, "cmp examples/fischer.xta own.xta");
}

static void stats_account_for_the_transitions_and_the_memory(void **state)
{
    (void)state;
    const struct run *run = run_expecting(0, "foliot explore examples/fischer.xta --stats --json");
    const json_t *stats = json_object_get(run->json, "stats");
    assert_int_equal(count_member(stats, "transitions"), count_member(run->json, "transitions"));
    assert_true(count_member(stats, "table_bytes") >=
                8 * count_member(run->json, "discrete_states"));
    assert_true(json_real_value(json_object_get(stats, "generating_seconds")) > 0);
    assert_int_equal(count_member(stats, "messages"), 0);
    assert_contains(run_expecting(0, "foliot explore examples/fischer.xta --stats")->out,
                    "key table");
}

static void check_prints_the_documented_json(void **state)
{
    (void)state;
    const struct run *run = run_expecting(0, CHECK_FISCHER "-q 'E<> P(1).cs' --json --threads 2");
    assert_string_equal(text_member(run->json, "model"), "examples/fischer.xta");
    assert_int_equal(count_member(run->json, "threads"), 2);
    assert_int_equal(count_member(run->json, "ranks"), 1);
    assert_true(count_member(run->json, "peak_bytes") > 0);
    assert_int_equal(count_member(result(run, 0), "index"), 1);
    assert_string_equal(text_member(result(run, 0), "query"), "E<> P(1).cs");
    /* The shortest way in takes three steps. */
    assert_true(count_member(result(run, 0), "explored") >= 1);
    assert_true(count_member(result(run, 0), "stored") >= 3);
    assert_true(json_is_real(json_object_get(result(run, 0), "seconds")));
    assert_null(json_object_get(result(run, 0), "reason"));
}

static void text_lists_verdicts_in_the_order_of_the_queries(void **state)
{
    (void)state;
    const struct run *run = run_expecting(2, CHECK_FISCHER "-q 'E<> P(1).cs and P(2).cs' "
                                                           "-q 'E<> nonsense' -q 'E<> P(1).idle'");
    assert_true(g_pattern_match_simple("1. E<> P(1).cs and P(2).cs\n   violated (*)\n"
                                       "2. E<> nonsense\n   error: *\n"
                                       "3. E<> P(1).idle\n   satisfied (*)\n",
                                       run->out));
    assert_int_equal(occurrences(run->err, "error:"), 1);
}

static void an_error_outranks_a_limit_which_outranks_a_violation(void **state)
{
    (void)state;
    const char *command = "foliot check endless.tck --json --time-limit 0.3 -q 'A[] false'";
    assert_string_equal(verdicts(run_expecting(1, "%s -l start", command)), "violated satisfied");
    assert_string_equal(verdicts(run_expecting(3, "%s -l never", command)), "violated unknown");
    const struct run *run = run_expecting(2, "%s -l never -q 'Pr[<=10](<> P.b)'", command);
    assert_string_equal(verdicts(run), "violated unknown unsupported");
    assert_true(*text_member(result(run, 1), "reason") && *text_member(result(run, 2), "reason"));
}

static void a_definition_overrides_a_constant(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(1, CHECK_FISCHER "examples/fischer.q -D PATIENCE=1 --json");
    assert_string_equal(verdicts(run), "violated satisfied violated");
    assert_contains(run_expecting(2, "foliot lint examples/fischer.xta -D NONE=1")->err, "NONE");
    assert_contains(run_expecting(2, "foliot lint examples/press.tck -D N=1")->err, "error");
}

static void only_keeps_queries_under_their_own_numbers(void **state)
{
    (void)state;
    const struct run *run = run_expecting(
        0, CHECK_FISCHER "-q ' ' -q 'E<> nonsense' examples/fischer.q --only 4,2,4 --json");
    assert_string_equal(verdicts(run), "satisfied satisfied");
    assert_int_equal(count_member(result(run, 0), "index"), 2);
    assert_int_equal(count_member(result(run, 1), "index"), 4);
    assert_contains(run_expecting(2, CHECK_FISCHER "examples/fischer.q --only 4")->err, "query 4");
}

static void given_queries_replace_those_of_the_model(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(1, "foliot check examples/train-gate.xml -q 'A[] Gate.Open' --json");
    assert_string_equal(verdicts(run), "violated");
    scratch_write("none.q", "// nothing yet\n");
    assert_contains(run_expecting(2, "foliot check examples/train-gate.xml none.q")->err,
                    "no query");
    assert_contains(run_expecting(2, CHECK_FISCHER)->err, "-q");
}

static void a_faulty_model_still_gives_one_json_document(void **state)
{
    (void)state;
    scratch_write("bad.tck", "system:s\nprocess:P\nlocation:Q:a\n");
    static const char *const commands[] = {"check -l a", "explore", "lint"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const struct run *run = run_expecting(2, "foliot %s bad.tck --json", commands[i]);
        assert_string_equal(text_member(run->json, "verdict"), "error");
        assert_contains(text_member(run->json, "reason"), "bad.tck:3:10");
        assert_contains(run->err, "bad.tck:3:10: error: process 'Q'");
    }
}

static void a_run_time_error_is_shown_once_with_its_line(void **state)
{
    (void)state;
    run_expecting(0, "sed 's/ %% 4}/}/' examples/press.tck > overflow.tck");
    const struct run *run =
        run_expecting(2, "foliot check overflow.tck -q 'A[] true' -l hand_inside,moving --json");
    assert_string_equal(verdicts(run), "error error");
    assert_int_equal(occurrences(run->err, "overflow.tck:40:"), 1);
    assert_null(json_object_get(run_expecting(2, "foliot explore overflow.tck --json")->json,
                                "discrete_states"));
}

static void lint_checks_queries_without_searching(void **state)
{
    (void)state;
    const struct run *run = run_expecting(0, "foliot lint endless.tck -l never --json");
    assert_int_equal(count_member(run->json, "edges"), 3);
    assert_int_equal(count_member(run->json, "variables"), 2);
    run_expecting(0, "sed 's/Gate.queue/Gate.typo/' examples/train-gate.xml > typo.xml");
    assert_contains(run_expecting(2, "foliot lint typo.xml")->err, "typo");
    assert_contains(run_expecting(0, "foliot lint typo.xml --no-queries")->out, "processes 5");
}

static void any_file_name_stays_text_in_json(void **state)
{
    (void)state;
    run_expecting(0, "cp examples/press.tck 'a\"\\\xE9.tck'");
    const struct run *run = run_expecting(0, "foliot explore --json a*.tck");
    assert_string_equal(text_member(run->json, "model"), "a\"\\\xEF\xBF\xBD.tck");
}

static void files_mean_the_same_however_they_were_saved(void **state)
{
    (void)state;
    static const char *const filters[] = {
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
        "sed '1s/^/\\xEF\\xBB\\xBF/'",
        "LC_ALL=C sed '1s/$/ caf\\xE9 \\x93quoted\\x94/'",
        "iconv -f UTF-8 -t UTF-16",
        "sed '1s/^/\\xEF\\xBB\\xBF/' | iconv -f UTF-8 -t UTF-16BE",
        "sed G",
        "head -c -1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        run_expecting(0,
                      "for f in press.tck fischer.xta fischer.q; do (%s) < examples/$f > $f; done",
                      filters[i]);
        assert_string_equal(
            verdicts(
                run_expecting(1, "foliot check press.tck -l hand_inside,moving -l moving --json")),
            "violated satisfied");
        assert_string_equal(verdicts(run_expecting(0, "foliot check fischer.xta fischer.q --json")),
                            "satisfied satisfied satisfied");
    }
}

static void a_model_may_come_from_a_pipe(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(0, "cat examples/press.tck | foliot check /dev/stdin -l moving --json");
    assert_string_equal(verdicts(run), "satisfied");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_examples_hold),
        cmocka_unit_test(queries_that_share_an_exploration_keep_their_own_verdicts),
        cmocka_unit_test(a_conjunct_that_cannot_hold_ends_the_search_through_the_others),
        cmocka_unit_test(the_time_limit_ends_a_goal_of_endless_choices),
        cmocka_unit_test(a_model_without_an_initial_state_proves_nothing),
        cmocka_unit_test(clock_tests_and_deadlock_guard_what_follows_them),
        cmocka_unit_test(the_time_limit_ends_a_broadcast_of_endless_choices),
        cmocka_unit_test(a_trace_file_never_replaces_an_input),
        cmocka_unit_test(stats_account_for_the_transitions_and_the_memory),
        cmocka_unit_test(check_prints_the_documented_json),
        cmocka_unit_test(text_lists_verdicts_in_the_order_of_the_queries),
        cmocka_unit_test(an_error_outranks_a_limit_which_outranks_a_violation),
        cmocka_unit_test(a_definition_overrides_a_constant),
        cmocka_unit_test(only_keeps_queries_under_their_own_numbers),
        cmocka_unit_test(given_queries_replace_those_of_the_model),
        cmocka_unit_test(a_faulty_model_still_gives_one_json_document),
        cmocka_unit_test(a_run_time_error_is_shown_once_with_its_line),
        cmocka_unit_test(lint_checks_queries_without_searching),
        cmocka_unit_test(any_file_name_stays_text_in_json),
        cmocka_unit_test(files_mean_the_same_however_they_were_saved),
        cmocka_unit_test(a_model_may_come_from_a_pipe),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
