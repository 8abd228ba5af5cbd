#include "tests/reduce/asking.h"

/* One state in `a`, and 10 in `b`. */
static void a_value_is_forgotten_after_its_last_use(void **state G_GNUC_UNUSED)
{
    const char *model = "process P() { int[0,9] v; state a, b; init a;"
                        "trans a -> b { select i : int[0,9]; assign v = i; },"
                        "b -> a { guard v != 3; }; } system P;";
    assert_int_equal(stored_with(TECHNIQUE_DEAD_VARIABLES, model, "A[] true", VERDICT_SATISFIED),
                     11);
    assert_unused(TECHNIQUE_DEAD_VARIABLES, model, "E<> P.a and P.v == 7", VERDICT_SATISFIED);
}

/* The message is never part of a state, and `got` only in `b`. */
static void a_message_lives_for_one_step(void **state G_GNUC_UNUSED)
{
    const char *model = "int[0,9] message; chan c;"
                        "process S() { state a; init a;"
                        "trans a -> a { select i : int[0,9]; sync c!; assign message = i; }; }"
                        "process R() { int[0,9] got; state a, b, end; init a;"
                        "trans a -> b { sync c?; assign got = message; }, b -> a {},"
                        "b -> end { guard got == 7; }; } system S, R;";
    assert_int_equal(stored_with(TECHNIQUE_DEAD_VARIABLES, model, "A[] true", VERDICT_SATISFIED),
                     12);
    stored_with(TECHNIQUE_DEAD_VARIABLES, model, "E<> R.end", VERDICT_SATISFIED);
}

static void reads_through_references_count(void **state G_GNUC_UNUSED)
{
    const char *model =
        "struct { int[0,3] a; int[0,3] b[2]; } s;"
        "bool has(int[0,3] &row[2]) { int k; while (k < 2 && row[k] != 2) k++;"
        "return k < 2; }"
        "process P() { state a, b, c; init a;"
        "trans a -> b { assign s.a = 1, s.b[1] = 2; }, b -> c { guard has(s.b); }; }"
        "system P;";
    stored_with(TECHNIQUE_DEAD_VARIABLES, model, "E<> P.c", VERDICT_SATISFIED);
}

static void a_counter_that_nothing_else_reads_still_overflows(void **state G_GNUC_UNUSED)
{
    const char *model = "int[0,5] n; process P() { state a; init a;"
                        "trans a -> a { assign n++; }; } system P;";
    assert_unused(TECHNIQUE_DEAD_VARIABLES, model, "A[] true", VERDICT_ERROR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_forgotten_after_its_last_use),
        cmocka_unit_test(a_message_lives_for_one_step),
        cmocka_unit_test(reads_through_references_count),
        cmocka_unit_test(a_counter_that_nothing_else_reads_still_overflows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
