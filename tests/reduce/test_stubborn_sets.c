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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simultaneous_timers_expire_in_one_order),
        cmocka_unit_test(an_order_that_a_query_sees_is_kept),
        cmocka_unit_test(committed_receivers_go_on_in_one_order),
        cmocka_unit_test(a_loop_without_time_starves_nobody),
        cmocka_unit_test(a_step_towards_a_broadcast_does_not_commute_with_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
