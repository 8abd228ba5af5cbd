#include "tests/reduce/asking.h"

static void a_walk_meets_a_narrow_window(void **state G_GNUC_UNUSED)
{
    const char *model = "process P() { clock x, y; state a, b {x <= 1000}, c; init a;"
                        "trans a -> b { guard x > 700 && x < 701; assign y = 0; },"
                        "b -> c { guard y > 299; }; } system P;";
    assert_walked_to(model, "E<> P.c");
    assert_walked_to(model, "E<> P.b and P.y == 17");
}

static void a_walk_stops_a_stopwatch(void **state G_GNUC_UNUSED)
{
    const char *model =
        "process P() { clock work, t; state run {t <= 2}, rest {work' == 0 && t <= 5};"
        "init run; trans run -> rest { guard t == 2; },"
        "rest -> run { guard t == 5; assign t = 0; }; } system P;";
    assert_walked_to(model, "E<> P.rest and P.work == 20");
}

static void a_walk_keeps_to_priorities_and_guarded_receivers(void **state G_GNUC_UNUSED)
{
    const char *model =
        "broadcast chan go; clock x, y;"
        "process S() { state a, b; init a; trans a -> b { sync go!; assign y = 0; }; }"
        "process R() { state a, b; init a; trans a -> b { guard x < 9; sync go?; }; }"
        "process H() { state a, b; init a; trans a -> b { guard x - y > 3; }; }"
        "system S, R < H;";
    assert_walked_to(model, "E<> S.b and R.a and H.b");
}

static void a_walk_lets_an_action_pass_to_find_a_deadlock(void **state G_GNUC_UNUSED)
{
    const char *model = "process P() { clock x; state a; init a;"
                        "trans a -> a { guard x <= 3; assign x = 0; }; } system P;";
    assert_walked_to(model, "A[] not deadlock");
}

/* The search would first meet all of the 2^30 states in which the counter is lower. */
static void walks_get_a_share_of_a_long_search(void **state G_GNUC_UNUSED)
{
    const char *model = "int[0,30] n; bool bit[30]; process P() { state a; init a;"
                        "trans a -> a { select b : int[0,1]; guard n < 30; assign bit[n++] = b; },"
                        "a -> a { guard n == 30 && bit[n - 1]; assign n = 0; }; } system P;";
    stored_with(TECHNIQUE_RANDOM_WALKS, model, "E<> P.a and n == 30", VERDICT_SATISFIED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_meets_a_narrow_window),
        cmocka_unit_test(a_walk_stops_a_stopwatch),
        cmocka_unit_test(a_walk_keeps_to_priorities_and_guarded_receivers),
        cmocka_unit_test(a_walk_lets_an_action_pass_to_find_a_deadlock),
        cmocka_unit_test(walks_get_a_share_of_a_long_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
