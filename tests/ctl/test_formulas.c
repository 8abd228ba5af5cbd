/* Verdicts and traces that were worked out by hand from the meanings in docs/ctl.md. */
#include "core/ctl/ctl.h"
#include "core/eval/specialize.h"
#include "tests/trace/support.h"

/* It leaves `a` between 3 and 5, and may rest in `b`. */
#define TIMER                                                                                      \
    "clock x; process P() { state a { x <= 5 }, b; init a;"                                        \
    "trans a -> b { guard x >= 3; }, b -> a { assign x = 0; }; } system P;"
/* It can spin in `a` without time passing, but must leave by 2. */
#define SPINNER                                                                                    \
    "clock x; process P() { state a { x <= 2 }, b; init a; trans a -> a { }, a -> b { }; }"        \
    "system P;"
/* Being busy after 4 is a trap. */
#define TRAP                                                                                       \
    "clock x; process P() { state ready, busy; init ready;"                                        \
    "trans ready -> busy { }, busy -> ready { guard x <= 4; assign x = 0; }; } system P;"
#define LOCK "clock x; process P() { state a { x <= 2 }; init a; } system P;"

static struct answer answer_with(struct model *model, const char *text, bool non_zeno)
{
    struct query query = query_of(model, text);
    struct check_settings settings = thorough_settings;
    settings.non_zeno = non_zeno;
    settings.search.order = ORDER_LEVELS;
    specialize_network(model->network);
    return ctl_answer(model->network, &query, &settings);
}

static void assert_verdict(const char *text, const char *query, bool non_zeno, enum verdict verdict)
{
    struct model *model = read_model(text);
    struct answer answer = answer_with(model, query, non_zeno);
    if (answer.verdict != verdict || (verdict <= VERDICT_VIOLATED && answer.diagnostics)) {
        fail_msg("%s: verdict %d, not %d, or no trace", query, answer.verdict, verdict);
    }
    answer_clear(&answer);
    model_free(model);
}

static void assert_holds(const char *model, const char *query)
{
    assert_verdict(model, query, false, VERDICT_SATISFIED);
}

static void assert_fails(const char *model, const char *query)
{
    assert_verdict(model, query, false, VERDICT_VIOLATED);
}

static void assert_trace(const char *text, const char *query, enum trace_ending ending,
                         const char *delays)
{
    struct model *model = read_model(text);
    struct answer answer = answer_with(model, query, false);
    assert_non_null(answer.trace);
    assert_int_equal(answer.trace->ending, ending);
    g_autofree char *found = delays_of(answer.trace);
    assert_string_equal(found, delays);
    answer_clear(&answer);
    model_free(model);
}

static void the_points_between_two_loops_count(void **state)
{
    (void)state;
    const char *model = "clock x, y, z; process P() { state a { x <= 2 && y <= 2 }, b; init a;"
                        "trans a -> a { guard x == 2; assign x = 0; },"
                        "a -> a { guard y == 2; assign y = 0; }, a -> b { guard z >= 9; }; }"
                        "system P;";
    assert_holds(model, "AG (EF P.b)");
    assert_holds(model, "E(not (x == 0 and y == 2) U P.b)");
    assert_holds(model, "E(not (x == 2 and y == 0) U P.b)");
    assert_fails(model, "E(not (x == 0 and y == 2) and not (x == 2 and y == 0) U P.b)");
    assert_fails(model, "EX (EX P.b)");
}

static void next_is_a_delay_and_one_action(void **state)
{
    (void)state;
    assert_holds(TIMER, "AX (P.b and x >= 3)");
    assert_fails(TIMER, "AX (x > 3)");
    assert_holds(TIMER, "EX (x == 5)");
    assert_fails(TIMER, "EX (x > 5)");
    assert_holds(TIMER, "AX (AX (x == 0))");
}

static void until_looks_at_every_instant(void **state)
{
    (void)state;
    assert_holds(TIMER, "E(x <= 3 U P.b)");
    assert_fails(TIMER, "E(x < 3 U P.b)");
    assert_fails(TIMER, "E(x != 2 U P.b)");
    assert_holds(TIMER, "E(x <= 2 U x > 2)");
    assert_holds(TIMER, "A(x <= 5 U P.b)");
    assert_fails(TIMER, "A(x < 5 U P.b)");
}

static void creeping_up_to_a_strict_invariant_is_no_maximal_run(void **state)
{
    (void)state;
    assert_fails("clock x; process P() { state a { x < 2 }; init a; } system P;", "EG (x >= 0)");
    assert_holds(LOCK, "EG (x >= 0)");
}

static void zeno_runs_count_unless_they_are_left_out(void **state)
{
    (void)state;
    assert_fails(SPINNER, "AG (AF P.b)");
    assert_verdict(SPINNER, "AG (AF P.b)", true, VERDICT_SATISFIED);
    assert_fails(SPINNER, "x == 0 --> P.b within 2");
    assert_verdict(SPINNER, "x == 0 --> P.b within 2", true, VERDICT_SATISFIED);
    assert_verdict(SPINNER, "x == 0 --> P.b within 1", true, VERDICT_VIOLATED);
}

static void a_deadline_runs_from_each_point_of_the_trigger(void **state)
{
    (void)state;
    assert_holds(TIMER, "P.a and x >= 2 --> P.b within 3");
    assert_fails(TIMER, "P.a and x > 1 --> P.b within 3");
    assert_holds(TIMER, "P.a --> x >= 3 within 3");
    assert_fails(TIMER, "P.a --> x > 3 within 3");
}

static void deadlock_holds_of_single_points(void **state)
{
    (void)state;
    assert_holds(TRAP, "AG (deadlock imply (P.busy and x > 4 and not (EF P.ready)))");
    assert_holds(TRAP, "P.busy and x > 0 --> deadlock or P.ready");
    assert_fails(TRAP, "A<> deadlock");
}

/* In c, the zone where both clocks are past all constants is simulated by the one where they are
 * equal, but not included in it. */
static void points_that_are_only_simulated_are_not_lost(void **state)
{
    (void)state;
    const char *model = "clock x, y; process P() { state a, b, c, d; init a; trans a -> c { },"
                        "a -> b { guard x > 5; assign y = 0; }, b -> c { guard y > 5; },"
                        "c -> d { guard x >= 1 && y <= 1; }, c -> d { guard y >= 1 && x <= 1; },"
                        "c -> c { assign x = 0, y = 0; }; } system P;";
    assert_holds(model, "AG (P.b imply (EX (EX (EX P.d))))");
}

static void code_fails_only_where_a_run_gets(void **state)
{
    (void)state;
    const char *safe = "clock x, y; int[0,1] n; process P() { state a; init a; trans a -> a {"
                       "guard x > 2 && y < 1; assign n += 2; }; } system P;";
    assert_holds(safe, "AG (EF (x > 3))");
    const char *faulty = "int[0,1] n; int v[1]; process P() { state a; init a;"
                         "trans a -> a { guard n < 1; assign n++; }; } system P;";
    assert_holds(faulty, "AG (n == 0 imply (v[n] == 0 and (EF n == 1)))");
    assert_verdict(faulty, "AG (EF v[n] == 0)", false, VERDICT_ERROR);
    assert_trace("int[0,1] n; process P() { state a; init a; trans a -> a { assign n++; }; }"
                 "system P;",
                 "AG (EF n == 0)", ENDING_ERROR, "0 0");
}

static void a_meta_variable_that_outlives_its_step_is_kept(void **state)
{
    (void)state;
    const char *model = "meta int m; process P() { state a, b, c; init a; trans"
                        " a -> b { assign m = 1; }, a -> b { assign m = 2; },"
                        "b -> c { guard m == 1; }; } system P;";
    assert_holds(model, "(EX (EX P.c)) and (EX (not (EX P.c)))");
    assert_holds("meta int m; process P() { state a, b; init a; trans a -> b { assign m = 1; }; }"
                 "system P;",
                 "AX (m == 1)");
}

static void stopwatches_allow_only_what_reachability_decides(void **state)
{
    (void)state;
    const char *model = "clock x; process P() { state a { x' == 0 }, b; init a;"
                        "trans a -> b { }; } system P;";
    assert_verdict(model, "AG (EF P.b)", false, VERDICT_UNSUPPORTED);
    assert_holds(model, "(AG (EF P.b)) or (EF P.b)");
}

static void of_several_starts_one_serves_only_a_formula_that_starts_with_e(void **state)
{
    (void)state;
    const char *model = "system:s\nevent:e\nprocess:P\nlocation:P:a{initial:}\n"
                        "location:P:b{initial:}\nedge:P:a:b:e{}\n";
    assert_holds(model, "EX P.b");
    assert_fails(model, "P.a and (EX P.b)");
    assert_holds(model, "(AG P.b) or (EF P.a)");
}

static void copies_that_add_reach_a_fixpoint(void **state)
{
    (void)state;
    const char *model = "clock x, y; process P() { state a { y <= 1 }, b; init a; trans"
                        " a -> a { guard y == 1; assign x = x + 1, y = 0; },"
                        "a -> b { guard x == 6 && y == 0; }; } system P;";
    assert_holds(model, "AG (x <= 2 imply (EF P.b))");
    assert_fails(model, "AG (EF P.b)");
}

static void a_trace_goes_as_far_as_one_run_can_show(void **state)
{
    (void)state;
    assert_trace(TRAP, "AG (EF P.ready)", ENDING_STATE, "0 5");
    assert_trace(TIMER, "E(P.a U (x == 4 and (EX (x == 5))))", ENDING_STATE, "5 0");
    assert_trace(TIMER, "AG (AF P.a)", ENDING_IDLE, "3 0");
    assert_trace(SPINNER, "EG (P.a and x == 0)", ENDING_LOOP, "0 0 0");
    assert_trace(LOCK, "AF (x > 2)", ENDING_TIME_LOCK, "2");
    assert_trace(TIMER, "x == 1 and P.a --> P.b within 3", ENDING_STATE, "5");
}

static void time_passes_in_a_loop_without_zeno_runs(void **state)
{
    (void)state;
    struct model *model = read_model("clock x; process P() { state a { x <= 2 }; init a;"
                                     "trans a -> a { }, a -> a { assign x = 0; }; } system P;");
    struct answer answer = answer_with(model, "EG (x < 1)", true);
    assert_int_equal(answer.trace->ending, ENDING_LOOP);
    bool passes = false;
    for (size_t i = answer.trace->loop_start; i < answer.trace->step_count; i++) {
        passes |= mpq_sgn(answer.trace->steps[i].delay) > 0;
    }
    assert_true(passes);
    answer_clear(&answer);
    model_free(model);
}

/* Q's guard is tested in every step of P, so the loop closes only once y and z are past K. */
static void a_loop_outlasts_a_large_constant_in_few_rounds(void **state)
{
    (void)state;
    assert_verdict("const int K = 5000000; clock x, y, z;"
                   "process P() { state a { x <= K }, b { x <= K }; init a;"
                   "trans a -> b { }, b -> a { assign x = 0; }; }"
                   "process Q() { state a, b; init a; trans a -> b { guard y > K && z <= K; }; }"
                   "system P < Q;",
                   "x > 0 --> deadlock", true, VERDICT_VIOLATED);
}

/* x - y rises by 1 in each round, so no round has the difference of another. */
static void a_loop_may_move_away_from_a_tested_difference(void **state)
{
    (void)state;
    assert_holds("clock x, y; process P() { state a { y <= 0 }, b; init a; trans"
                 " a -> a { assign x = x + 1; }, a -> b { guard x <= 2 && y >= 0; }; } system P;",
                 "EF (EG (P.a and x > 4))");
    assert_holds("clock x, y, t; process P() { state a { t <= 1 }, b; init a; trans"
                 " a -> a { guard t == 1; assign x = x + 1, t = 0; },"
                 "a -> b { guard y >= 3 && x <= 4; }; } system P;",
                 "EF (EG (not (EF P.b)))");
}

/* Counting has 10^12 states. Stopping is possible at once, and so is idling. */
static void a_short_counter_example_needs_little_of_the_graph(void **state)
{
    (void)state;
    const char *model =
        "int[0,9999] n[3]; process P() { state ready, stopped; init ready; trans"
        " ready -> ready { select i : int[0,2]; guard n[i] < 9999; assign n[i]++; },"
        "ready -> stopped { guard n[0] > 9; }; } system P;";
    assert_fails(model, "AG (EF P.ready)");
    assert_fails(model, "A<> deadlock");
    assert_fails(model, "deadlock --> P.ready");
    assert_fails(model, "deadlock --> P.ready within 3");
    assert_verdict(model, "AG (AF P.ready)", true, VERDICT_VIOLATED);
    assert_holds(model, "EF (AG P.stopped)");
}

/* What lies beyond the part that has been explored is no dead end, and no way out of one. */
static void the_frontier_decides_nothing(void **state)
{
    (void)state;
    const char *model = "clock x; int n; process P() { state a { x <= 1 }; init a; trans"
                        " a -> a { guard x == 1; assign n = (n + 1) % 1000, x = 0; }; } system P;";
    assert_holds(model, "AG (EF n == 0)");
    assert_holds(model, "AG (AF n == 999)");
    assert_fails(model, "EF (EG n != 999)");
    assert_fails(model, "EF (AX false)");
    assert_verdict(model, "AG (EG true)", true, VERDICT_SATISFIED);
}

/* A token ring whose stations may hold the token longer if it came back early. Backward sets over
 * its coarse outlines have exponentially many zones. */
static void ragged_sets_are_avoided_by_finer_outlines(void **state)
{
    (void)state;
    assert_holds("const int N = 10; typedef int[0,N-1] id; chan take[N], give[N];"
                 "process Ring() { id i; state free, held; urgent free; init free; trans"
                 " free -> held { sync take[i]!; },"
                 "held -> free { sync give[i]?; assign i = (i + 1) % N; }; }"
                 "process S(const id i) { clock t, x[2]; bool odd; state idle, late { t <= 2 },"
                 "early { t <= 2 }, extra { x[!odd] <= 5 * N + 2 }; init idle; trans"
                 " idle -> late { guard t >= 5 * N; sync take[i]?; assign t = 0, x[odd] = 0; },"
                 "idle -> early { guard t < 5 * N; sync take[i]?; assign t = 0, x[odd] = 0; },"
                 "late -> idle { guard t == 2; sync give[i]!; assign odd = !odd; },"
                 "early -> extra { guard t == 2; },"
                 "extra -> idle { sync give[i]!; assign odd = !odd; }; } system Ring, S;",
                 "AG (EF S(0).idle)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_points_between_two_loops_count),
        cmocka_unit_test(next_is_a_delay_and_one_action),
        cmocka_unit_test(until_looks_at_every_instant),
        cmocka_unit_test(creeping_up_to_a_strict_invariant_is_no_maximal_run),
        cmocka_unit_test(zeno_runs_count_unless_they_are_left_out),
        cmocka_unit_test(a_deadline_runs_from_each_point_of_the_trigger),
        cmocka_unit_test(deadlock_holds_of_single_points),
        cmocka_unit_test(points_that_are_only_simulated_are_not_lost),
        cmocka_unit_test(code_fails_only_where_a_run_gets),
        cmocka_unit_test(a_meta_variable_that_outlives_its_step_is_kept),
        cmocka_unit_test(stopwatches_allow_only_what_reachability_decides),
        cmocka_unit_test(of_several_starts_one_serves_only_a_formula_that_starts_with_e),
        cmocka_unit_test(copies_that_add_reach_a_fixpoint),
        cmocka_unit_test(a_trace_goes_as_far_as_one_run_can_show),
        cmocka_unit_test(time_passes_in_a_loop_without_zeno_runs),
        cmocka_unit_test(a_loop_outlasts_a_large_constant_in_few_rounds),
        cmocka_unit_test(a_loop_may_move_away_from_a_tested_difference),
        cmocka_unit_test(a_short_counter_example_needs_little_of_the_graph),
        cmocka_unit_test(the_frontier_decides_nothing),
        cmocka_unit_test(ragged_sets_are_avoided_by_finer_outlines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
