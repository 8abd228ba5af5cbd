/* A range that misses a value makes its store an internal error. */
#include "tests/check/answers.h"

enum { TABLE_LENGTH = 5000 };

/* The edges of `idle` are never taken, and only use up the budget of the range analysis. */
static void assert_values_arrive(int idle_edges)
{
    g_autoptr(GString) text = g_string_new("const int table[5000] = {0");
    for (int i = 1; i < TABLE_LENGTH; i++) {
        g_string_append_printf(text, ", %d", i);
    }
    g_string_append_printf(
        text,
        "}; typedef struct { bool flag; int number; } pair_t;"
        "int a[100000], b[100000]; pair_t rows[100][100]; int[0,99999] i; int u, v, w, z;"
        "void add(int &r, int n) { r += n; }"
        "void peek(int &r) { if (b[0] == 0) w = r; }"
        "int get(const int &r) { return r; }"
        "process P() { state idle, s0, s1, s2, s3, s4; init s0; trans"
        "  idle -> idle { select k : int[1,%d]; assign a[i] = 0; },"
        "  s0 -> s1 { assign i = (i + 77777) %% 100000, a[i] = 1234; },"
        "  s1 -> s2 { assign b = a, add(b[i], 5), v = b[i], peek(b[i]); },"
        "  s2 -> s3 { assign rows[i %% 100][i %% 99].number = -v, rows[i %% 50] = rows[i %% 100]; "
        "},"
        "  s3 -> s4 { assign u = rows[i %% 50][i %% 99].number, z = get(table[i %% 5000]); };"
        "} system P;",
        idle_edges);
    assert_answer(text->str, "E<> P.s4 and u == -1239 and v == 1239 and w == 1239 and z == 2777",
                  VERDICT_SATISFIED, NULL);
}

static void values_pass_through_elements_copies_and_references(void **state G_GNUC_UNUSED)
{
    assert_values_arrive(1);
}

static void they_do_so_past_the_budget(void **state G_GNUC_UNUSED)
{
    assert_values_arrive(1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_pass_through_elements_copies_and_references),
        cmocka_unit_test(they_do_so_past_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
