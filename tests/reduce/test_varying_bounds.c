#include "tests/reduce/asking.h"

/* In `a`, y ticks and x counts the ticks. */
#define TICKING                                                                                    \
    "clock x, y; process T() { state a {y <= 1}; init a;"                                          \
    "trans a -> a { guard y == 1; assign y = 0; }; }"

/* The edge that sets n to 1000 is never taken. With n at 2, x is 0, 1 or 2 at a tick, or above 2.
 */
static void a_bound_counts_with_its_value(void **state G_GNUC_UNUSED)
{
    const char *model = TICKING "int[0,1000] n = 2; process P() { state a, b; init a;"
                                "trans a -> a { guard x == n && y == 1; assign x = 0; },"
                                "b -> a { assign n = 1000, x = 0; }; } system T, P;";
    assert_in_range(stored_with(TECHNIQUE_VARYING_BOUNDS, model, "A[] true", VERDICT_SATISFIED), 1,
                    8);
}

/* x is 5 when n becomes 7, and has no time to get there. */
#define LATE_TEST "c -> d { guard x >= n; }"
#define RISE_AT_FIVE "a -> b { guard z == 5; }"

static void a_bound_that_its_own_process_raises_counts_with_its_top(void **state G_GNUC_UNUSED)
{
    const char *model = "clock x, z; int[0,7] n = 1; process P() {"
                        "state a {z <= 5}, b, c, d; urgent b, c; init a; trans " RISE_AT_FIVE ","
                        "b -> c { assign n = 7; }, " LATE_TEST "; } system P;";
    assert_unused(TECHNIQUE_VARYING_BOUNDS, model, "E<> P.d", VERDICT_VIOLATED);
}

#define RAISED_BY_ANOTHER(update)                                                                  \
    "clock x, z; int[0,7] n = 1; bool go;"                                                         \
    "process Q() { state a {z <= 5}, b, e; urgent b, e; init a; trans " RISE_AT_FIVE ","           \
    "b -> e { assign n = 7, go = true" update "; }; }"                                             \
    "process P() { state c, d; init c; trans c -> d { guard go && x >= n; }; } system Q, P;"

static void another_process_may_raise_a_bound_only_with_the_clock(void **state G_GNUC_UNUSED)
{
    assert_unused(TECHNIQUE_VARYING_BOUNDS, RAISED_BY_ANOTHER(""), "E<> P.d", VERDICT_VIOLATED);
    stored_with(TECHNIQUE_VARYING_BOUNDS, RAISED_BY_ANOTHER(", x = 6"), "E<> P.d",
                VERDICT_VIOLATED);
    stored_with(TECHNIQUE_VARYING_BOUNDS, RAISED_BY_ANOTHER(", x = 7"), "E<> P.d",
                VERDICT_SATISFIED);
}

static void a_bound_that_a_hook_writes_counts_with_its_top(void **state G_GNUC_UNUSED)
{
    const char *model = "clock x, z; int[0,7] n = 1; after_update { n = 7 } process P() {"
                        "state a {z <= 5}, c, d; urgent c; init a;"
                        "trans a -> c { guard z == 5; }, " LATE_TEST "; } system P;";
    assert_unused(TECHNIQUE_VARYING_BOUNDS, model, "E<> P.d", VERDICT_VIOLATED);
}

/* The sender always writes n, so only the limits of x need it while R is in `a`. */
static void a_variable_of_a_bound_is_not_dead(void **state G_GNUC_UNUSED)
{
    const char *model = "clock x; int[0,9] n = 4; chan c;"
                        "process S() { state a; init a; trans a -> a { select i : int[3,5];"
                        "sync c!; assign n = i, x = 0; }; }"
                        "process R() { state a, b {x <= n}, late; init a;"
                        "trans a -> b { sync c?; }, b -> a { guard x == n; },"
                        "b -> late { guard x > 5; }, a -> late { guard x < 3; }; } system S, R;";
    stored_with(TECHNIQUE_VARYING_BOUNDS, model, "E<> R.b && x > 5", VERDICT_VIOLATED);
    stored_with(TECHNIQUE_VARYING_BOUNDS, model, "A[] R.b imply x < 5", VERDICT_VIOLATED);
}

/* The index is out of range only where the guard does not get to the bound. */
static void a_bound_that_fails_unread_is_no_error(void **state G_GNUC_UNUSED)
{
    const char *model =
        "clock x; int[0,3] i; const int d[3] = {2, 5, 3};"
        "process P() { state a; init a;"
        "trans a -> a { guard i < 3 && x == d[i]; assign i++, x = 0; }; } system P;";
    stored_with(TECHNIQUE_VARYING_BOUNDS, model, "A[] true", VERDICT_SATISFIED);
    stored_with(TECHNIQUE_VARYING_BOUNDS, model, "E<> i == 3", VERDICT_SATISFIED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bound_counts_with_its_value),
        cmocka_unit_test(a_bound_that_its_own_process_raises_counts_with_its_top),
        cmocka_unit_test(another_process_may_raise_a_bound_only_with_the_clock),
        cmocka_unit_test(a_bound_that_a_hook_writes_counts_with_its_top),
        cmocka_unit_test(a_variable_of_a_bound_is_not_dead),
        cmocka_unit_test(a_bound_that_fails_unread_is_no_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
