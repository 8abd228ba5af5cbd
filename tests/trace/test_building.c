/* The traces that come with answers. */
#include "core/report/trace_text.h"
#include "tests/trace/support.h"

struct expectation {
    const char *query;
    enum trace_wish wish;
    enum verdict verdict;
    const char *delays; /* or NULL */
    const char *part;   /* of the trace's text, or NULL */
};

static void assert_trace(const char *text, struct expectation expected)
{
    struct model *model = read_model(text);
    struct answer answer = answer_to(model, expected.query, expected.wish);
    if (answer.verdict != expected.verdict) {
        fail_msg("%s has the verdict %d (%s)", expected.query, answer.verdict, answer.reason);
    }
    assert_int_equal(answer.trace != NULL, expected.delays || expected.part);
    if (answer.trace) {
        g_autofree char *delays = delays_of(answer.trace);
        g_autofree char *shown = report_trace_text(answer.trace, true);
        assert_string_equal(delays, expected.delays ? expected.delays : delays);
        assert_contains(shown, expected.part ? expected.part : "");
    }
    answer_clear(&answer);
    model_free(model);
}

#define ASSERT_TRACE(model, ...) assert_trace(model, (struct expectation){.query = __VA_ARGS__})

/* A process that goes from a through b and c to d. */
#define LINE(declarations, first, second, third)                                                   \
    declarations " process P() { state a, b, c, d; init a; trans a -> b {" first                   \
                 "}, b -> c {" second "}, c -> d {" third "}; } system P;"

static void only_counter_examples_have_a_trace_unasked(void **state)
{
    (void)state;
    const char *model = LINE("", "", "", "");
    ASSERT_TRACE(model, "E<> P.b");
    ASSERT_TRACE(model, "E<> P.b", TRACE_SOME, .delays = "0 0");
    ASSERT_TRACE(model, "A[] not P.b", .verdict = VERDICT_VIOLATED, .delays = "0 0");
    ASSERT_TRACE(model, "E<> deadlock", .part = "P in d, which no edge leaves");
}

static void a_later_bound_delays_an_earlier_step(void **state)
{
    (void)state;
    ASSERT_TRACE(LINE("clock x, y;", "assign y = 0;", "guard x >= 7 && y <= 2;", ""), "E<> P.c",
                 TRACE_SOME, .delays = "5 2 0");
}

static void delays_are_whole_where_they_can_be(void **state)
{
    (void)state;
    ASSERT_TRACE(LINE("clock x;", "guard x > 2; assign x = 0;",
                      "guard x > 0 && x < 1; assign x = 0;", "guard x > 4;"),
                 "E<> P.d", TRACE_SOME, .delays = "3 1/2 5 0");
    ASSERT_TRACE(LINE("clock x, y;", "guard y > 0; assign y = 0;", "guard y > 0; assign y = 0;",
                      "guard y > 0 && x < 1;"),
                 "E<> P.d", TRACE_SOME, .delays = "1/4 1/4 1/4 0");
}

static void the_end_satisfies_the_querys_clock_constraints(void **state)
{
    (void)state;
    const char *model = LINE("clock x, y;", "guard x <= 3; assign y = 0;", "", "");
    ASSERT_TRACE(model, "E<> P.b && (x - y > 5 || x - y == 2) && y == 4", TRACE_SOME,
                 .delays = "2 4");
    ASSERT_TRACE(model, "A[] x == 0", .verdict = VERDICT_VIOLATED, .delays = "1");
}

static void a_deadlock_may_need_the_right_earlier_delay(void **state)
{
    (void)state;
    /* In b, y reaches 3 in time only if the first step came by time 2. */
    const char *model = "clock x, y; process P() { state a {x <= 3}, b {x <= 5}; init a;"
                        "trans a -> b { assign y = 0; }, b -> b { guard y >= 3; }; } system P;";
    ASSERT_TRACE(model, "A[] not deadlock", .verdict = VERDICT_VIOLATED, .delays = "3 0",
                 .part = "-> b: the guard needs y >= 3 (y = 0)");
    ASSERT_TRACE(model, "E<> P.b && x == 4 && y < 3 && not deadlock", TRACE_SOME, .delays = "2 2");
}

static void priorities_and_absent_receivers_constrain_the_delays(void **state)
{
    (void)state;
    ASSERT_TRACE(
        "clock x; process L() { state a, b; init a; trans a -> b { }; }"
        "process H() { state a, b; init a; trans a -> b { guard x <= 4; }; } system L < H;",
        "E<> L.b && H.a", TRACE_SOME, .delays = "5 0");
    ASSERT_TRACE("clock x; broadcast chan c;"
                 "process S() { state a, b; init a; trans a -> b { sync c!; }; }"
                 "process R() { state a, b; init a; trans a -> b { guard x < 6; sync c?; }; }"
                 "system S, R;",
                 "E<> S.b && R.a", TRACE_SOME, .delays = "6 0");
}

static void a_run_time_error_comes_with_the_run_up_to_it(void **state)
{
    (void)state;
    const char *const models[] = {
        LINE("clock x; int[0,1] n;", "", "guard x == 4; assign n = 2;", ""),
        LINE("clock x; int n;", "", "guard x == 4 && 1 / n == 1;", ""),
        LINE("clock x; int n = 1; broadcast chan e[1];", "", "guard x == 4; sync e[n]!;", ""),
        LINE("clock x; int n; urgent broadcast chan e;", "", "guard x == 4;",
             "guard 1 / n == 1; sync e!;"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        ASSERT_TRACE(models[i], "E<> P.d", .verdict = VERDICT_ERROR, .delays = "0 4",
                     .part = "the run-time error arises here");
    }
    ASSERT_TRACE("int n; process P() { state a {1 / n == 1}; init a; } system P;", "E<> P.a",
                 .verdict = VERDICT_ERROR, .delays = "0");
    ASSERT_TRACE(LINE("int n = 1;", "assign n = 0;", "", ""), "A[] 1 / n == 1",
                 .verdict = VERDICT_ERROR, .delays = "0 0");
}

static void a_long_trace_is_built_and_abridged(void **state)
{
    (void)state;
    ASSERT_TRACE("clock x, y; int n; process P() { state a {x < 2}; init a;"
                 "trans a -> a { guard x > 1 && n < 10000; assign x = 0, n++; }; } system P;",
                 "A[] n < 10000", .verdict = VERDICT_VIOLATED, .part = "... 9960 steps;");
}

/* w counts the time spent in a and c. */
#define SHIFTS(last)                                                                               \
    "clock t, x, w; process P() { state a, b {w' == 0}, c, d; init a;"                             \
    "trans a -> b { assign x = 0; }, b -> c { guard x == 3; }, c -> d {" last "}; } system P;"

static void a_stopwatchs_witness_counts_only_if_it_is_real(void **state)
{
    (void)state;
    ASSERT_TRACE(SHIFTS("guard w == 5 && x == 4;"), "E<> P.d", TRACE_SOME, .delays = "4 3 1 0");
    ASSERT_TRACE(SHIFTS("guard w == 5 && x == 4;"), "E<> P.d");

    struct model *model = read_model(SHIFTS("guard w == 5 && t == 9;"));
    struct answer answer = answer_to(model, "E<> P.d", TRACE_SOME);
    assert_true(answer.verdict == VERDICT_UNKNOWN || answer.verdict == VERDICT_VIOLATED);
    assert_null(answer.trace);
    answer_clear(&answer);
    model_free(model);
}

static void a_spurious_witness_gives_way_to_a_real_one(void **state)
{
    (void)state;
    /* Always w + v = t, which zones cannot say. Only one choice of k has a real run. */
    ASSERT_TRACE("clock t, w, v; int n; process P() { state a {v' == 0}, b {w' == 0}, c; init a;"
                 "trans a -> b { }, b -> c { select k : int[3,7];"
                 "guard t == 10 && w == 4 + (k & 1) && v == k; assign n = k; }; } system P;",
                 "E<> P.c && n != 6", TRACE_SOME, .delays = "5 5 0");
}

static void a_stopwatch_may_add_up_many_delays(void **state)
{
    (void)state;
    /* 500 stays of 1 to 3 in a can add up to 1200, while those in b take less than 501. */
    ASSERT_TRACE("clock x, w, v; int n; process P() {"
                 "state a {x <= 3 && v' == 0}, b {x <= 2 && w' == 0}, c; init a;"
                 "trans a -> b { guard x >= 1 && n < 500; assign x = 0, n++; },"
                 "b -> a { guard x > 1; assign x = 0; },"
                 "a -> c { guard n == 500 && w == 1200 && v < 501; }; } system P;",
                 "E<> P.c", TRACE_SOME, .part = "w = 1200");
}

static const char roads[] =
    "clock x; process P() { state a, b, c, d, goal; init a;"
    "trans a -> d { guard x >= 20; }, d -> goal { }, a -> b { guard x >= 1; assign x = 0; },"
    "b -> c { guard x >= 2; }, c -> d { guard x >= 4; }; } system P;";

static void the_shortest_trace_survives_a_deeper_state_that_covers_it(void **state)
{
    (void)state;
    ASSERT_TRACE(roads, "E<> P.goal", TRACE_SHORTEST, .delays = "20 0 0",
                 .part = "no trace has fewer steps");
    ASSERT_TRACE(
        "int n; process P() { state a; init a; trans a -> a { guard n < 5000; assign n += 2; },"
        "a -> a { guard n < 5000; assign n++; }; } system P;",
        "E<> n == 4999", TRACE_SHORTEST, .part = "trace of 2500 steps");
    ASSERT_TRACE("int[0,9] n; process P() { state a; init a; trans a -> a { assign n += 4; },"
                 "a -> a { assign n++; }; } system P;",
                 "A[] true", TRACE_SHORTEST, VERDICT_ERROR, .part = "trace of 2 steps");
}

/* The steps that are left fill several lanes of 8 bits, and part of one of 16 or 32. 2999 is
 * 999 * 3 + 2. */
static void the_shortest_trace_is_counted_in_lanes_of_every_width(void **state)
{
    (void)state;
    const int constants[] = {1, 1000, 100000};
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++) {
        g_autofree char *text =
            g_strdup_printf("clock x; int n; process P() { state a; init a;"
                            "trans a -> a { guard n < 3000 && x >= %d; assign n += 3, x = 0; },"
                            "a -> a { guard n < 3000 && x <= 1; assign n++; }; } system P;",
                            constants[i]);
        ASSERT_TRACE(text, "E<> n == 2999", TRACE_SHORTEST, .part = "trace of 1001 steps");
    }
}

static void the_fastest_trace_takes_the_least_time(void **state)
{
    (void)state;
    ASSERT_TRACE(roads, "E<> P.goal", TRACE_FASTEST, .delays = "1 2 2 0 0",
                 .part = "no trace takes less time");
    ASSERT_TRACE(LINE("clock x;", "guard x > 2; assign x = 0;", "guard x >= 3;", ""), "E<> P.c",
                 TRACE_FASTEST, .delays = "5/2 3 0", .part = "every trace takes longer than 5,");
}

static void assert_lasso(const char *text, const char *delays, size_t loop_start)
{
    struct model *model = read_model(text);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct trace *trace = random_lasso(model->network, random);
    assert_non_null(trace);
    g_autofree char *found = delays_of(trace);
    assert_string_equal(found, delays);
    assert_int_equal(trace->loop_start, loop_start);
    trace_free(trace);
    model_free(model);
}

static void a_lasso_is_as_long_as_its_clocks_need(void **state)
{
    (void)state;
    assert_lasso("clock x; process P() { state a; init a;"
                 "trans a -> a { guard x == 2; assign x = 0; }; } system P;",
                 "2 0", 0);
    /* The zone in a is x >= 0 from the start, but the first round begins at 0 and later ones at 1.
     */
    assert_lasso("clock x; process P() { state a; init a;"
                 "trans a -> a { guard x >= 3; assign x = 1; }; } system P;",
                 "3 2 0", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_counter_examples_have_a_trace_unasked),
        cmocka_unit_test(a_later_bound_delays_an_earlier_step),
        cmocka_unit_test(delays_are_whole_where_they_can_be),
        cmocka_unit_test(the_end_satisfies_the_querys_clock_constraints),
        cmocka_unit_test(a_deadlock_may_need_the_right_earlier_delay),
        cmocka_unit_test(priorities_and_absent_receivers_constrain_the_delays),
        cmocka_unit_test(a_run_time_error_comes_with_the_run_up_to_it),
        cmocka_unit_test(a_long_trace_is_built_and_abridged),
        cmocka_unit_test(a_stopwatchs_witness_counts_only_if_it_is_real),
        cmocka_unit_test(a_spurious_witness_gives_way_to_a_real_one),
        cmocka_unit_test(a_stopwatch_may_add_up_many_delays),
        cmocka_unit_test(the_shortest_trace_survives_a_deeper_state_that_covers_it),
        cmocka_unit_test(the_shortest_trace_is_counted_in_lanes_of_every_width),
        cmocka_unit_test(the_fastest_trace_takes_the_least_time),
        cmocka_unit_test(a_lasso_is_as_long_as_its_clocks_need),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
