#include "tests/reduce/asking.h"

/* Twelve timers with different outlines expire together, in any of 2^12 subsets. */
#define TIMERS                                                                                     \
    "process T(const int[1,12] i) { clock x; state a {x <= i}, b {x <= 20}; init a;"               \
    "trans a -> b { guard x >= i; }, b -> a { guard x >= 20; assign x = 0; }; } system T;"

static void simultaneous_timers_expire_in_one_order(void **state G_GNUC_UNUSED)
{
    assert_in_range(
        stored_with(TECHNIQUE_STUBBORN_SETS, TIMERS, "A[] not deadlock", VERDICT_SATISFIED), 1,
        12 * 12);
}

static void an_order_that_a_query_sees_is_kept(void **state G_GNUC_UNUSED)
{
    stored_with(TECHNIQUE_STUBBORN_SETS, TIMERS,
                "E<> T(1).b and T(2).a and T(11).a and T(12).b and T(12).x == 20",
                VERDICT_SATISFIED);
}

static void committed_receivers_go_on_in_one_order(void **state G_GNUC_UNUSED)
{
    const char *model = "broadcast chan go; int[0,12] v[13];"
                        "process S() { state a, b; init a; trans a -> b { sync go!; }; }"
                        "process R(const int[1,12] i) { state a, b, c; commit b; init a;"
                        "trans a -> b { sync go?; }, b -> c { assign v[i] = v[i] + i; }; }"
                        "system S, R;";
    assert_int_equal(stored_with(TECHNIQUE_STUBBORN_SETS, model, "A[] true", VERDICT_SATISFIED),
                     14);
}

/* Were the loop always preferred, the error would never be met. */
static void a_loop_without_time_starves_nobody(void **state G_GNUC_UNUSED)
{
    const char *model = "int[0,1] n; process L() { state a, b; urgent a, b; init a;"
                        "trans a -> b {}, b -> a {}; }"
                        "process P() { state a, b; init a; trans a -> b {},"
                        "b -> a { assign n++; }; } system L, P;";
    stored_with(TECHNIQUE_STUBBORN_SETS, model, "A[] true", VERDICT_ERROR);
}

/* R misses the broadcast only if that comes before R's own step. */
static void a_step_towards_a_broadcast_does_not_commute_with_it(void **state G_GNUC_UNUSED)
{
    const char *model = "broadcast chan go; bool heard;"
                        "process R() { state a, b, c; urgent a; init a;"
                        "trans a -> b {}, b -> c { sync go?; assign heard = true; }; }"
                        "process S() { state a, b; init a; trans a -> b { sync go!; }; }"
                        "system R, S;";
    assert_unused(TECHNIQUE_STUBBORN_SETS, model, "E<> S.b and not heard", VERDICT_SATISFIED);
}

#define BAD_INDEX "chan c; int[0,5] i = 3; int v[2]; bool never; clock x;"

/* The errors below are met only while R is in `a`, which it must leave at once. */
static void a_guard_fails_before_its_clock_test(void **state G_GNUC_UNUSED)
{
    const char *model =
        BAD_INDEX "process R() { state a, b; urgent a; init a;"
                  "trans a -> b {}, a -> b { guard v[i] == 1 && x > 5; sync c?; }; }"
                  "process S() { state a; init a; trans a -> a { sync c!; }; } system R, S;";
    assert_unused(TECHNIQUE_STUBBORN_SETS, model, "A[] true", VERDICT_ERROR);
}

static void a_disabled_partner_lets_a_guard_fail(void **state G_GNUC_UNUSED)
{
    const char *models[] = {
        BAD_INDEX "process R() { state a, b; urgent a; init a;"
                  "trans a -> b {}, a -> b { guard never; sync c?; assign never = true; }; }"
                  "process S() { state a, b; init a;"
                  "trans a -> b {}, b -> b { guard v[i] == 1; sync c!; }; } system R, S;",

        BAD_INDEX "process R() { state a, b; commit a, b; init a;"
                  "trans a -> b {}, a -> b { guard x > 5; sync c?; }; }"
                  "process Q() { state a; init a; trans a -> a { guard v[i] == 1; sync c?; }; }"
                  "process S() { state a; init a; trans a -> a { sync c!; }; } system R, Q, S;",

        "system:s\nevent:e\nevent:t\nint:2:0:1:0:v\nint:1:0:5:3:i\nclock:1:x\n"
        "process:S\nlocation:S:a{initial:}\nlocation:S:b\n"
        "edge:S:a:b:t\nedge:S:b:b:e{provided:v[i]==1}\n"
        "process:R\nlocation:R:a{initial: : urgent:}\nlocation:R:b\n"
        "edge:R:a:b:t\nedge:R:a:b:e{provided:x>5}\nsync:S@e:R@e\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        assert_unused(TECHNIQUE_STUBBORN_SETS, models[i], "A[] true", VERDICT_ERROR);
    }
}

static void an_urgent_guard_fails_in_an_urgent_location_too(void **state G_GNUC_UNUSED)
{
    const char *model =
        BAD_INDEX "urgent chan u;"
                  "process K() { state a {x <= 0}, b; urgent b; init a; trans a -> b {}; }"
                  "process S() { state a, b; init a;"
                  "trans a -> b {}, b -> b { guard v[i] == 1; sync u!; }; }"
                  "process R() { state a, b; init a; trans b -> b { sync u?; }; } system K, S, R;";
    stored_with(TECHNIQUE_STUBBORN_SETS, model, "A[] true", VERDICT_ERROR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simultaneous_timers_expire_in_one_order),
        cmocka_unit_test(an_order_that_a_query_sees_is_kept),
        cmocka_unit_test(committed_receivers_go_on_in_one_order),
        cmocka_unit_test(a_loop_without_time_starves_nobody),
        cmocka_unit_test(a_step_towards_a_broadcast_does_not_commute_with_it),
        cmocka_unit_test(a_guard_fails_before_its_clock_test),
        cmocka_unit_test(a_disabled_partner_lets_a_guard_fail),
        cmocka_unit_test(an_urgent_guard_fails_in_an_urgent_location_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
