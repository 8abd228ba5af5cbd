/* The smallest forms of models on which foliot has disagreed with the oracle. */
#include "tests/oracle/product.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>

static void expect(const char *expected, const char *model, const char *query)
{
    struct ruling reply;
    product_check(&(struct product_run){"case.xta", model, .threads = 1},
                  &(struct product_query){.text = query}, 1, &reply);
    assert_string_equal(reply.text, expected);
}

/* x - y is the time of the first edge, at most 20000, and the bound is 0, 10000, 20000 or 30000. */
static void a_diagonal_may_have_few_bounds_far_apart(void **state)
{
    (void)state;
    const char *model = "clock x, y; int[0,3] n;"
                        "process P() { state a {x <= 20000}, b, c; init a; trans"
                        "  a -> b { select i : int[0,3]; assign y = 0, n = i; },"
                        "  b -> c { guard x - y == 10000 * n; }; }"
                        "system P;";
    expect("satisfied", model, "E<> P.c && n == 2");
    expect("violated", model, "E<> P.c && n == 3");
}

/* The type of n allows 65,536 bounds. It counts up by 7 to 140, and x - y is at most 100. */
static void a_diagonal_may_have_a_bound_of_wide_range(void **state)
{
    (void)state;
    const char *model = "clock x, y; int n;"
                        "process P() { state a {x <= 100}, b, c; init a; trans"
                        "  a -> b { assign y = 0; }, b -> b { guard n != 140; assign n += 7; },"
                        "  b -> c { guard x - y == n; }; }"
                        "system P;";
    expect("satisfied", model, "E<> P.c && n == 98");
    expect("violated", model, "E<> P.c && n == 105");
    expect("98", model, "sup{P.c}: n");
    expect("satisfied", model, "AG (P.b and x - y < n imply not (EF P.c))");
    expect("violated", model, "P.b && x - y == n --> P.c");
}

/* Each round reaches `a` a little later than the one before, and all must do so before x is K. */
static void a_loop_may_drift_within_a_large_constant(void **state)
{
    (void)state;
    const char *model = "const int K = 5000000; clock x, y;"
                        "process P() { state a {x <= K}, b {x < K}; init a; trans"
                        "  a -> b { guard x == K; assign x = 0; },"
                        "  b -> a { guard y > K; assign y = 0; }; }"
                        "system P;";
    expect("violated", model, "A<> false");
    expect("violated", model, "A<> deadlock");
}

/* In b, all points with x > 3 would be stuck. Only the second way there can have one. */
static void a_suspected_deadlock_counts_only_on_a_path_that_has_it(void **state)
{
    (void)state;
    const char *ways[] = {"b -> a { guard x <= 3; assign x = 0, y = 0; }; } system P;",
                          "b -> a { guard x <= 3; assign x = 0, y = 0; }, a -> c { }, "
                          "c -> b { assign y = 0; }; } system P;"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autofree char *model =
            g_strconcat("clock x, y; process P() { state a, b {y <= 2}, c; init a; trans"
                        "  a -> b { assign x = 0, y = 0; },",
                        ways[i], NULL);
        expect(i ? "violated" : "satisfied", model, "A[] not deadlock");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_diagonal_may_have_few_bounds_far_apart),
        cmocka_unit_test(a_diagonal_may_have_a_bound_of_wide_range),
        cmocka_unit_test(a_loop_may_drift_within_a_large_constant),
        cmocka_unit_test(a_suspected_deadlock_counts_only_on_a_path_that_has_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
