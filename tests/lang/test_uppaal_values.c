/* What declarations and expressions mean, seen in the initial values that they give. */
#include "tests/lang/reading.h"

#include <string.h>

static void assert_value(const char *declarations, const char *expression, int32_t expected)
{
    g_autofree char *text =
        g_strdup_printf("%s const int result = %s;" IDLE, declarations, expression);
    struct model *model = read_model(text);
    int32_t value = cell_named(model, "result")->initial;
    if (value != expected) {
        fail_msg("%s is %d, not %d", expression, value, expected);
    }
    model_free(model);
}

static void operators_follow_the_precedence_table(void **state)
{
    (void)state;
    assert_value("", "2 * 3 ** 2", 18);
    assert_value("", "-2 ** 2", 4);
    assert_value("", "2 ** 3 ** 2", 64);
    assert_value("", "1 << 1 + 2", 8);
    assert_value("", "1 << 4 <? 5", 5);
    assert_value("", "3 >? 7 < 5", 0);
    assert_value("", "1 < 2 == 1", 1);
    assert_value("", "6 & 2 == 2", 0);
    assert_value("", "1 | 3 ^ 3 & 1", 3);
    assert_value("", "1 || 0 && 0", 1);
    assert_value("", "0 imply 0 || 1 imply 0", 0);
    assert_value("", "1 or 1 xor 1", 0);
    assert_value("", "0 ? 1 : 0 ? 2 : 3", 3);
    assert_value("", "1 + sum (i : int[1, 3]) i + 1", 10);
    assert_value("", "10 - 3 - 2", 5);
}

static void integers_behave_as_in_c(void **state)
{
    (void)state;
    assert_value("", "-7 / 2", -3);
    assert_value("", "-7 % 2", -1);
    assert_value("", "5 == true", 0);
    assert_value("", "-2147483648", INT32_MIN);
    assert_value("", "010", 10);
    assert_value("", "INT32_MAX - UINT16_MAX", INT32_MAX - UINT16_MAX);
    assert_value("const bool b = 5;", "b", 1);
    assert_value("", "abs(-3) + abs(4)", 7);
    assert_value("", "0 && 1 / 0", 0);
    assert_value("", "1 ? 2 : 1 / 0", 2);
}

static void quantifiers_cover_their_range(void **state)
{
    (void)state;
    assert_value("", "sum (i : int[1, 5000]) i", 5000 * 5001 / 2);
    assert_value("", "forall (i : int[0, 3]) exists (j : int[0, 3]) i + j == 3", 1);
    assert_value("", "forall (i : int[1, 0]) false", 1);
    assert_value("", "exists (i : int[1, 0]) true", 0);
    assert_value("const int i = 9;", "(sum (i : int[0, 1]) i) + i", 10);
}

static void constant_doubles_fold(void **state)
{
    (void)state;
    assert_value("const double w[2] = {0.5, 2.5e1};", "fint(w[0] * w[1])", 12);
    assert_value("", "fint(floor(M_PI * 100))", 314);
    assert_value("", "fint((true ? 1 : 2.0) / 2 * 10)", 5);
    assert_value("const struct { int n; double d; } s = {1, 1.5};", "s.d > s.n", 1);
    assert_value("", "fint(pow(2, 10) + ldexp(1, 3))", 1032);
}

static void functions_run_every_statement(void **state)
{
    (void)state;
    assert_value("int f(int n) { int r = 1; while (n > 1) r *= n--; return r; }", "f(5)", 120);
    assert_value("int f() { int i, s; for (i = 0; i < 4; i++) s += i; return s; }", "f()", 6);
    assert_value("int f() { int s; do s++; while (false); return s; }", "f()", 1);
    assert_value("int f() { int s; for (i : int[2, 4]) s = s * 10 + i; return s; }", "f()", 234);
    assert_value("int f(int n) { if (n) if (n > 1) return 2; else return 1; return 0; }",
                 "f(2) * 100 + f(1) * 10 + f(0)", 210);
    assert_value("int f() { int s; for (i : int[0, 2]) { int t; t++; s += t; } return s; }", "f()",
                 3);
    assert_value("int f() { int a, b; (true ? a : b) = 4; return a; }", "f()", 4);
    assert_value("int f(int c) { int a, b; (c ? a : b) = 4; return b; }", "f(0)", 4);
    assert_value("int f() { const int n = 2; int a[n + 1]; return a[n]; }", "f()", 0);
    assert_value("int f(int n) { const int twice = 2 * n; return twice; }", "f(4)", 8);
    assert_value("int f() { bool b; b |= 4; return b; }", "f()", 1);
    assert_value("int f(int a, int b) { return a - b; }", "f(f(9, 1), f(5, 2))", 5);
    assert_value("int f() { int n = 3; return abs(n -= 5) + n; }", "f()", 0);
    assert_value("int f() { int[2, 5] n; int before = n; n = 3; return before + n++ + n; }", "f()",
                 7);
}

#define PAIR "typedef struct { int a; int b[2]; } pair;"

static void aggregates_are_values(void **state)
{
    (void)state;
    assert_value(PAIR "const pair p = {b: {2, 3}, a: 1};", "p.a * 100 + p.b[0] * 10 + p.b[1]", 123);
    assert_value(PAIR "int g(pair p) { return p.a = 7; }"
                      "int f() { pair p; g(p); return p.a; }",
                 "f()", 0);
    assert_value(PAIR "void g(pair &p) { p.b[1] = 7; }"
                      "int f() { pair p; g(p); return p.b[1]; }",
                 "f()", 7);
    assert_value(PAIR "pair make(int n) { pair p = {n, {n, n}}; return p; }",
                 "(make(1) == make(2)) + 2 * (make(3) == make(3)) + 4 * make(5).b[1]", 22);
    assert_value(PAIR "int f() { pair p, q, r = {1, {2, 3}}; p = q = r; return p.b[1]; }", "f()",
                 3);
    assert_value("const int a[2] = {4, 5}; const int b[2] = a;", "b[1]", 5);
    assert_value("typedef int[3, 4] T; const int a[T][2] = {{1, 2}, {3, 4}};", "a[4][0]", 3);
    assert_value("int f(const int &n) { return n + 1; }", "f(2 + 3)", 6);
}

static void declarations_win_over_newer_keywords(void **state)
{
    (void)state;
    assert_value("const int sum = 2, exit = 3, location = 4, X = 5, select = 6, meta = 7;",
                 "sum + exit + location + X + select + meta + sum (i : int[1, 2]) i", 30);
    assert_value("int abs(int n) { return 42; }", "abs(-1)", 42);
    assert_value("typedef int[0, 3] double; const double a$b#c = 3;", "a$b#c", 3);
    assert_value("const int A = 1, E[1] = {2}, U = 3, sup = 4;", "A + E[0] + U + sup", 10);
}

static void types_give_cells_their_range(void **state)
{
    (void)state;
    struct model *model =
        read_model("int n; const int big = 100000; uint8_t byte; meta bool flag; scalar[3] s;"
                   "struct { int[1, 4] q[2]; } r = {{1, 4}};" IDLE);
    assert_int_equal(cell_named(model, "n")->min, -32768);
    assert_int_equal(cell_named(model, "n")->max, 32767);
    assert_int_equal(cell_named(model, "big")->kind, CELL_CONSTANT);
    assert_int_equal(cell_named(model, "byte")->max, 255);
    assert_int_equal(cell_named(model, "flag")->kind, CELL_META);
    assert_true(cell_named(model, "flag")->is_boolean);
    assert_int_equal(cell_named(model, "s")->max, 2);
    assert_int_equal(cell_named(model, "r.q[1]")->min, 1);
    assert_int_equal(cell_named(model, "r.q[1]")->initial, 4);
    model_free(model);
}

static void old_constants_need_no_type(void **state)
{
    (void)state;
    struct model *model = read_model("const N 5, M N + 1; const K M; const a[2] {-1, K};" IDLE);
    assert_int_equal(cell_named(model, "a[0]")->initial, -1);
    assert_int_equal(cell_named(model, "a[1]")->initial, 6);
    model_free(model);
}

static const char overridable[] = "const int N = 2; const int M = N + 1; int v;"
                                  "process P() { const int K = 1, N = 7; state s; init s; }"
                                  "process Q() { const int K = 1; state s; init s; } system P, Q;";

static int32_t overridden(const char *definition, const char *cell)
{
    struct diag diag = {0};
    struct model *model = read_bytes("", overridable, strlen(overridable), definition, &diag);
    assert_null(diag.text);
    int32_t value = cell_named(model, cell)->initial;
    model_free(model);
    return value;
}

static void assert_definition_refused(const char *definition, const char *message)
{
    struct diag diag = {0};
    assert_null(read_bytes("", overridable, strlen(overridable), definition, &diag));
    assert_contains(diag.first_error, message);
    diag_clear(&diag);
}

static void definitions_replace_initialisers(void **state)
{
    (void)state;
    assert_int_equal(overridden("N=4 * 2", "M"), 9);
    assert_int_equal(overridden("N=4", "P.N"), 7);
    assert_int_equal(overridden("M=N * 10", "M"), 20);
    assert_int_equal(overridden("K=5", "P.K"), 5);
    assert_int_equal(overridden("K=5", "Q.K"), 5);
    assert_int_equal(overridden("Q.K=5", "P.K"), 1);
    assert_int_equal(overridden("Q.K=5", "Q.K"), 5);
    assert_definition_refused("n=1", "no constant 'n'; did you mean 'N'?");
    assert_definition_refused("v=1", "no constant 'v'; that is a variable");
    assert_definition_refused("N=1 +", "-D N:1:4: expected an expression");
}

static size_t warnings_about(const char *statement)
{
    g_autofree char *text = g_strdup_printf("bool a, b, c; void f() { %s; }" IDLE, statement);
    struct diag diag = {0};
    model_free(read_bytes("", text, strlen(text), NULL, &diag));
    assert_int_equal(diag.errors, 0);
    size_t count = diag.warnings;
    diag_clear(&diag);
    return count;
}

static void warns_where_version_4_0_grouped_otherwise(void **state)
{
    (void)state;
    const char *differing[] = {"if (not a && b)",     "if (not a == b)",        "if (a and b || c)",
                               "if (a || b and c)",   "if (a or b and c || a)", "a = b or c",
                               "if (a and b ? c : a)"};
    const char *agreeing[] = {"if (not a and b)", "if (!a && b)",       "if ((not a) && b)",
                              "if (a && not b)",  "if (a or b && c)",   "if (a and b or c || a)",
                              "a = (b or c)",     "if (a imply b || c)"};
    for (size_t i = 0; i < G_N_ELEMENTS(differing); i++) {
        assert_int_equal(warnings_about(differing[i]), 1);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(agreeing); i++) {
        assert_int_equal(warnings_about(agreeing[i]), 0);
    }
    assert_int_equal(warnings_about("a == b"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_follow_the_precedence_table),
        cmocka_unit_test(integers_behave_as_in_c),
        cmocka_unit_test(quantifiers_cover_their_range),
        cmocka_unit_test(constant_doubles_fold),
        cmocka_unit_test(functions_run_every_statement),
        cmocka_unit_test(aggregates_are_values),
        cmocka_unit_test(declarations_win_over_newer_keywords),
        cmocka_unit_test(types_give_cells_their_range),
        cmocka_unit_test(old_constants_need_no_type),
        cmocka_unit_test(definitions_replace_initialisers),
        cmocka_unit_test(warns_where_version_4_0_grouped_otherwise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
