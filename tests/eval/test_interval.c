#include "core/eval/interval.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static int32_t random_value(GRand *random)
{
    static const int32_t centres[] = {0, 0, 0, 31, -40, 46341, INT32_MAX - 4, INT32_MIN + 4};
    return centres[g_rand_int_range(random, 0, G_N_ELEMENTS(centres))] +
           g_rand_int_range(random, -4, 5);
}

static struct interval around(GRand *random, int32_t value)
{
    struct interval made = interval_point(value);
    while (g_rand_boolean(random)) {
        made = interval_hull(made, interval_point(random_value(random)));
    }
    return made;
}

static void every_result_lies_in_the_interval_of_its_operator(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 500000; i++) {
        enum operation op = g_rand_int_range(random, 0, OP_GREATER + 1);
        int32_t a = random_value(random);
        int32_t b = random_value(random);
        struct interval left = around(random, a);
        struct interval right = around(random, b);
        int32_t result = 0;
        if (!arithmetic_apply(op, a, b, &result)) {
            continue;
        }
        struct interval found = interval_apply(op, left, right);
        if (result < found.low || result > found.high) {
            fail_msg("%d %s %d", a, operation_symbol(op), b);
        }
        if (operation_compares(op) && result) {
            struct interval kept = interval_satisfying(left, op, right);
            assert_true(kept.low <= a && a <= kept.high);
        }
    }
}

static void arithmetic_refuses_what_32_bits_cannot_hold(void **state)
{
    (void)state;
    int32_t result = 0;
    assert_false(arithmetic_apply(OP_ADD, INT32_MAX, 1, &result));
    assert_false(arithmetic_apply(OP_MULTIPLY, 65536, 32768, &result));
    assert_false(arithmetic_apply(OP_DIVIDE, INT32_MIN, -1, &result));
    assert_false(arithmetic_apply(OP_REMAINDER, 1, 0, &result));
    assert_false(arithmetic_apply(OP_POWER, 2, 31, &result));
    assert_false(arithmetic_apply(OP_POWER, 2, -1, &result));
    assert_false(arithmetic_apply(OP_SHIFT_LEFT, 1, -1, &result));
    assert_true(arithmetic_apply(OP_POWER, -2, 31, &result));
    assert_int_equal(result, INT32_MIN);
    assert_true(arithmetic_apply(OP_DIVIDE, -7, 2, &result));
    assert_int_equal(result, -3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_result_lies_in_the_interval_of_its_operator),
        cmocka_unit_test(arithmetic_refuses_what_32_bits_cannot_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
