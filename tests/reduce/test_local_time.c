#include "tests/reduce/asking.h"

/* Cycles of different lengths, each of which can wait for ever in `idle`. `%s` is more code.
 */
#define CYCLES                                                                                     \
    "process P(const int[1,%d] i) { clock x; state idle, ready {x <= 20}, busy {x <= 20 + i};"     \
    "init idle; trans idle -> ready { assign x = 0; }, ready -> busy { guard x >= 1; },"           \
    "busy -> idle { guard x >= 10; }; } %s"

/* In global time a discrete state has a zone for each order in which the clocks were reset. */
static void independent_processes_have_one_zone_to_a_discrete_state(void **state G_GNUC_UNUSED)
{
    g_autofree char *model = g_strdup_printf(CYCLES, 8, "system P;");
    assert_int_equal(stored_with(TECHNIQUE_LOCAL_TIME, model, "A[] true", VERDICT_SATISFIED), 6561);
}

static void a_trace_puts_the_actions_in_the_order_of_their_times(void **state G_GNUC_UNUSED)
{
    g_autofree char *model = g_strdup_printf(CYCLES, 8, "system P;");
    stored_with(TECHNIQUE_LOCAL_TIME, model,
                "E<> P(1).busy and P(1).x < 2 and P(8).busy and P(8).x > 27", VERDICT_SATISFIED);
}

/* Alone, Late would divide by zero at time 40; but time ends at 30. */
static void an_error_beyond_a_time_lock_is_none(void **state G_GNUC_UNUSED)
{
    g_autofree char *model =
        g_strdup_printf(CYCLES, 5,
                        "process End() { clock t; state a {t <= 30}; init a; }"
                        "process Late() { clock t; int[0,1] n; state a; init a;"
                        "trans a -> a { guard t >= 40; assign n = 1 / n; }; }"
                        "system P, End, Late;");
    assert_unused(TECHNIQUE_LOCAL_TIME, model, "A[] true", VERDICT_SATISFIED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(independent_processes_have_one_zone_to_a_discrete_state),
        cmocka_unit_test(a_trace_puts_the_actions_in_the_order_of_their_times),
        cmocka_unit_test(an_error_beyond_a_time_lock_is_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
