/* sup, inf and bounds on models whose answers can be worked out by hand. */
#include "tests/check/answers.h"

static void assert_value(const char *text, const char *formula, const char *value)
{
    assert_answer(text, formula, VERDICT_SATISFIED, value);
}

/* 200 rounds, each longer than 2 and at most 3 long. */
static const char rounds[] = "clock x, t; int n; process P() { state a {x <= 3}, done, never;"
                             "urgent done; init a; trans"
                             " a -> a { guard x > 2 && n < 199; assign x = 0, n++; },"
                             " a -> done { guard x > 2 && n == 199; }; } system P;";

/* Passes b at the times 4, 8, 12 and so on. */
static const char metronome[] = "clock x, t; process P() { state a {x <= 4}, b; urgent b; init a;"
                                "trans a -> b { guard x == 4; }, b -> a { assign x = 0; }; }"
                                "system P;";

static void integers_range_over_the_predicate(void **state)
{
    (void)state;
    assert_value(rounds, "sup: n, -n, n % 7", "199, 0, 6");
    assert_value(rounds, "inf{n > 10}: n, -n", "11, -199");
    assert_value(rounds, "bounds{n < 3 || n == 5}: n, 2 * n",
                 "[0,2] [5,5], [0,0] [2,2] [4,4] [10,10]");
    assert_value(rounds, "sup{t < 7}: n", "3");
}

static void a_clock_is_exact_far_above_the_models_constants(void **state)
{
    (void)state;
    assert_value(rounds, "sup{P.done}: t, x, n", "<= 600, <= 3, 199");
    assert_value(rounds, "inf{P.done}: t, x", "> 400, > 2");
    assert_value(rounds, "bounds{P.done}: t", "(400,600]");
    assert_value(rounds, "sup{x < 1}: t", "< 598");
    assert_value(rounds, "bounds{x == 0}: t", "[0,0] (2,3] (4,597]");
}

static void a_predicate_that_never_holds_is_violated(void **state)
{
    (void)state;
    assert_answer(rounds, "sup{P.never}: t", VERDICT_VIOLATED, "no state");
    assert_answer(rounds, "bounds{x > 3}: n", VERDICT_VIOLATED, "no state");
}

static void a_predicate_may_cut_a_zone_into_pieces(void **state)
{
    (void)state;
    static const char window[] = "clock x; process P() { state a {x < 9}; init a;"
                                 "trans a -> a { guard x <= 5; }; } system P;";
    assert_value(window, "bounds{x != 2 && (x < 4 || x >= 7)}: x", "[0,2) (2,4) [7,9)");
    assert_value(window, "bounds{deadlock}: x", "(5,9)");
    assert_value(window, "sup{not deadlock}: x", "<= 5");
    assert_value(window, "inf{deadlock}: x", "> 5");
}

static void only_passing_time_makes_a_clock_unbounded(void **state)
{
    (void)state;
    assert_value(metronome, "sup{P.b}: t, x", "unbounded, <= 4");
    assert_value(metronome, "bounds: t", "[0,inf)");
    static const char idle[] = "clock x; process P() { state a, b; urgent b; init a;"
                               "trans a -> b { guard x > 2; }; } system P;";
    assert_value(idle, "bounds{P.b}: x", "(2,inf)");
    /* The loop at the end takes no time. */
    static const char zeno[] = "clock x, t; int n; process P() { state a {x <= 1}; init a; trans"
                               " a -> a { guard x == 1 && n < 50; assign x = 0, n++; },"
                               " a -> a { }; } system P;";
    assert_value(zeno, "sup: t", "<= 51");
}

static void a_cycle_that_cannot_lead_to_the_predicate_proves_nothing(void **state)
{
    (void)state;
    static const char text[] = "clock x, t; int n; process P() { state a {x <= 1}, b; init a; trans"
                               " a -> a { guard x == 1 && n < 30; assign x = 0, n++; },"
                               " a -> b { }, b -> a { assign t = 0, x = 0; }; } system P;";
    assert_value(text, "sup{P.a}: t", "<= 31");
}

static void endless_intervals_are_unknown(void **state)
{
    (void)state;
    assert_answer(metronome, "bounds{P.b}: t", VERDICT_UNKNOWN, "infinitely many intervals");
    assert_value(metronome, "bounds{P.b && t < 13}: t", "[4,4] [8,8] [12,12]");
}

static void a_clock_may_be_chosen_at_run_time(void **state)
{
    (void)state;
    static const char text[] = "clock x[2]; int[0,1] i; process P() { state a {x[0] <= 2}, b;"
                               "init a; trans a -> b { assign i = 1; }; } system P;";
    assert_value(text, "sup{P.a}: x[i]", "<= 2");
    assert_value(text, "sup: x[i]", "unbounded");
}

static void stopwatches_give_only_a_safe_bound(void **state)
{
    (void)state;
    static const char text[] = "clock x, w; process P() { state a {x <= 2}, b {x <= 5 && w' == 0};"
                               "init a; trans a -> b { guard x == 2; }; } system P;";
    assert_answer(text, "sup: w", VERDICT_UNKNOWN, "only a safe bound: <= 2");
    assert_answer(text, "sup{P.a && x > 2}: w", VERDICT_VIOLATED, "no state");
}

static void a_term_fails_only_where_the_predicate_holds(void **state)
{
    (void)state;
    assert_answer(rounds, "sup: 6 / n", VERDICT_ERROR, "zero");
    assert_value(rounds, "sup{t > 3}: 6 / n", "6");
}

/* Two clocks take turns to hold the time since the start, and both are reset in every round. */
static void a_value_is_followed_from_clock_to_clock(void **state)
{
    (void)state;
    static const char relay[] =
        "const int K = 100000000; clock x, y, z; process P() { state a {z <= K}, b {z <= K}; init "
        "a;"
        "trans a -> b { guard z == K; assign y = x, x = 0, z = 0; },"
        " b -> a { guard z == K; assign x = y, y = 0, z = 0; }; } system P;";
    assert_value(relay, "sup{P.a}: x, y", "unbounded, <= 100000000");
    static const char late_copy[] =
        "clock x, y; process P() { state a {x <= 1}, b; urgent b; init a;"
        "trans a -> a { assign x = 0; }, a -> b { assign x = y + 3; }; }"
        "system P;";
    assert_value(late_copy, "bounds{P.b}: x", "[3,inf)");
}

static void copies_may_add_without_bound_while_time_stands_still(void **state)
{
    (void)state;
    static const char endless[] = "clock x, y; process P() { state a; urgent a; init a;"
                                  "trans a -> a { assign y = x + 1, x = 0; },"
                                  " a -> a { assign x = y, y = 0; }; } system P;";
    assert_value(endless, "sup: x", "unbounded");
    assert_answer(endless, "bounds: x", VERDICT_UNKNOWN, "infinitely many");
    assert_value("clock x; int n; process P() { state a; urgent a; init a;"
                 "trans a -> a { guard n < 40; assign x = x + 1, n++; }; } system P;",
                 "sup: x", "<= 40");
}

static void a_meta_variable_is_kept_for_a_term(void **state)
{
    (void)state;
    assert_value("meta int m; process P() { state a, b; init a; trans a -> b { assign m = 7; }; }"
                 "system P;",
                 "sup: m", "7");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_range_over_the_predicate),
        cmocka_unit_test(a_clock_is_exact_far_above_the_models_constants),
        cmocka_unit_test(a_predicate_that_never_holds_is_violated),
        cmocka_unit_test(a_predicate_may_cut_a_zone_into_pieces),
        cmocka_unit_test(only_passing_time_makes_a_clock_unbounded),
        cmocka_unit_test(a_cycle_that_cannot_lead_to_the_predicate_proves_nothing),
        cmocka_unit_test(endless_intervals_are_unknown),
        cmocka_unit_test(a_clock_may_be_chosen_at_run_time),
        cmocka_unit_test(stopwatches_give_only_a_safe_bound),
        cmocka_unit_test(a_term_fails_only_where_the_predicate_holds),
        cmocka_unit_test(a_value_is_followed_from_clock_to_clock),
        cmocka_unit_test(copies_may_add_without_bound_while_time_stands_still),
        cmocka_unit_test(a_meta_variable_is_kept_for_a_term),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
