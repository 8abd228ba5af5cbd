/* Faulty models. In each, `@` marks where the error must be reported. */
#include "tests/lang/reading.h"

#include <string.h>

struct fault {
    const char *text, *cause;
};

static void assert_all_refused(const char *before, const char *after, const struct fault *faults)
{
    for (; faults->text; faults++) {
        g_autofree char *text = g_strconcat(before, faults->text, after, NULL);
        assert_refused_at_mark(text, faults->cause);
    }
}

#define FAULTS(...) ((const struct fault[]){__VA_ARGS__, {0}})

static void syntax_errors_say_what_was_expected(void **state)
{
    (void)state;
    assert_all_refused(
        "", IDLE,
        FAULTS({"int a @int b;", "expected ';', but found 'int'"},
               {"int a = (1 + @);", "expected an expression, but found ')'"},
               {"int a = @2147483648;", "this number does not fit in 32 bits"},
               {"int a = @~1;", "expected an expression, but found '~'"},
               {"int a = 1 @\u2212 2;", "the character U+2212 may only stand in a comment"},
               {"int a; @/* open", "this comment is never closed"},
               {"int @clock;", "expected a name, but found the keyword 'clock'"},
               {"const @N = 2;", "a constant needs a type; write 'const int N'"},
               {"void f() { while (1) @break; }", "UPPAAL's language has no 'break'"},
               {"void f() { for (@int i = 0; i < 2; i++); }", "declare the loop's variable"},
               {"typedef int T; @const N 5;", "this is UPPAAL 3 syntax"},
               {"bool f(bool a) { return a @=> a; }", "this is UPPAAL 3 syntax"}));
    assert_refused("int a;", "the model has no system line");
    assert_refused("", "the model has no system line");
}

static void mistyped_names_get_a_suggestion(void **state)
{
    (void)state;
    assert_all_refused(
        "const int count = 1; typedef struct { int length; } queue_t; queue_t q;", IDLE,
        FAULTS({"int a = @cuont;", "unknown name 'cuont'; did you mean 'count'?"},
               {"@Queue_t r;", "unknown type 'Queue_t'; did you mean 'queue_t'?"},
               {"int a = @zebra;", "unknown name 'zebra'\n"},
               {"void f() { @q.lenght++; }", "this struct has no field 'lenght'; did you mean"},
               {"process P() { state start; init @strat; }",
                "there is no location 'strat'; did you mean 'start'?"},
               {"Q = @Idel();", "unknown template 'Idel'; did you mean 'Idle'?"}));
}

static void declarations_are_checked(void **state)
{
    (void)state;
    assert_all_refused(
        "int v; ", IDLE,
        FAULTS({"bool @v;", "'v' is already declared on line 1"},
               {"struct { int a, @a; } s;", "'a' is already declared"},
               {"int a[@v];", "the size of an array must be constant"},
               {"int a[@0];", "the size of an array must be at least 1, but is 0"},
               {"int a = 1 + @v;", "an initial value must be constant"},
               {"int f() { return v; } int a = @f();", "an initial value must be constant"},
               {"int[0, 3] a = @4;", "the value 4 is outside the range 0..3 of a"},
               {"int a = @40000;", "the value 40000 is outside the range -32768..32767"},
               {"int[3, 2] @a;", "the range 3..2 of a is empty"},
               {"int a = @1 / 0;", "division by zero"},
               {"int a[2] = @{1, 2, 3};", "the array has 2 elements, but this list has 3"},
               {"struct { int a, b; } s = @{1};", "this list has no value for the field 'b'"},
               {"struct { int a; } s = {1, @2};", "the struct has no field left"},
               {"int a = @{1};", "expected a single value"},
               {"int a = @1.5;", "expected an integer, but this is a double"},
               {"const int @a;", "the constant 'a' needs a value"},
               {"@urgent int a;", "only a channel can be urgent or broadcast"},
               {"@const clock x = 0;", "a clock or a channel cannot be const or meta"},
               {"@void a;", "only a function can be void"},
               {"chan c[2]; chan priority c < @c[0];", "c[0] already has another priority"},
               {"chan priority @v;", "expected a channel"}));
}

static void functions_are_checked(void **state)
{
    (void)state;
    assert_all_refused(
        "const int N = 1; int v, a[2], b[3]; void set(int &r) { r = 1; } ", IDLE,
        FAULTS(
            {"int f() { return @f(); }", "a function cannot call itself"},
            {"void f() { @N = 2; }", "'N' is constant and cannot be changed"},
            {"void f(const int &r) { @r++; }", "'r' is constant"},
            {"void f() { for (i : int[0, 1]) @i++; }", "'i' is constant"},
            {"void f() { @v + 1 = 2; }", "this is not a variable"},
            {"void f() { set(@N); }", "this parameter is a reference, so it needs a variable"},
            {"void f() { @set(v, v); }", "'set' takes 1 argument, but gets 2"},
            {"void f() { v = @set(v); }", "expected an integer, but this is something without"},
            {"void f() { a = @b; }", "expected an array [2] of integers, but this is an array [3]"},
            {"void f() { if (@a) v++; }", "expected a condition, but this is an array"},
            {"void f() { @v[0]++; }", "expected an array, but this is an integer"},
            {"void f() { @v(); }", "'v' is not a function"},
            {"void f() { return @1; }", "a void function cannot return a value"},
            {"int f() { @return; }", "this function must return an integer"},
            {"void f() { clock @x; }", "a function cannot declare clocks or channels"}));
}

static void scalars_stay_in_their_set(void **state)
{
    (void)state;
    assert_all_refused(
        "typedef scalar[2] S; S s, t; scalar[2] other; int a[S], n; void f() { ", "}" IDLE,
        FAULTS({"n = @s + 1;", "a scalar can only be"}, {"n = @s < t;", "a scalar can only be"},
               {"n = @s;", "a scalar can only be"},
               {"s = @0;", "expected a scalar, but this is an integer"},
               {"n = a[@0];", "expected a scalar"},
               {"s = @other;", "this scalar belongs to another scalar set"},
               {"n = s == @other;", "this scalar belongs to another"}));
}

static const struct fault edge_faults[] = {
    {"guard @v++ > 0;", "a guard must have no side effects"},
    {"guard @change();", "a guard must have no side effects"},
    {"guard @set(v);", "a guard must have no side effects"},
    {"sync c[@v++]!;", "a synchronisation must have no side effects"},
    {"guard @x != 3;", "a guard cannot ask for a clock to differ"},
    {"guard v > 0 && @(x < 1 || y < 1);", "a guard cannot choose between clock constraints"},
    {"guard @exists (i : int[0, 1]) x < i + v || y < i;", "a guard cannot choose between"},
    {"guard @0 <= x <= 5;", "a clock constraint cannot be compared"},
    {"guard @x;", "expected a condition, but this is a clock"},
    {"guard @x' == 0;", "a clock rate may only stand in an invariant"},
    {"guard @deadlock;", "'deadlock' may only stand in a query"},
    {"guard @Idle.s;", "only a query may look into a process"},
    {"guard false && @nonsense;", "unknown name"},
    {"guard false; assign @nonsense = 1;", "unknown name"},
    {"sync @c!;", "expected a channel, but this is an array [2] of channels"},
    {"sync u@;", "expected '!' or '?'"},
    {"assign @x == 0;", "expected an assignment or a call, but this is a clock constraint"},
    {"assign @x++;", "a clock can only be set with '='"},
    {"assign v = @x;", "expected an integer, but this is a clock"},
    {"assign @c[0] = u;", "a channel cannot be assigned"},
    {"select i : int[0, @v];", "the bound of a range must be constant"},
    {"select i : @clock;", "expected a range of integers or a scalar set"},
    {0},
};

#define EDGE_OF_P                                                                                  \
    "int v; clock x, y; chan c[2]; urgent chan u; bool change() { return v = 1; }"                 \
    "bool set(int &r) { return r = 1; } process Idle() { state s; init s; }"                       \
    "process P(const int[0, 1] id) { state a; init a; trans a -> a { "

static void edges_are_checked(void **state)
{
    (void)state;
    assert_all_refused(EDGE_OF_P, "}; } system P, Idle;", edge_faults);
    assert_refused_at_mark(EDGE_OF_P "guard @x > 1; sync u!; }; } system P;",
                           "an edge on an urgent channel cannot have a clock guard");
}

static void unused_templates_are_checked_too(void **state)
{
    (void)state;
    for (const struct fault *fault = edge_faults; fault->text; fault++) {
        g_autofree char *text = g_strconcat(EDGE_OF_P, fault->text, "}; } system Idle;", NULL);
        *strchr(text, '@') = ' ';
        assert_refused(text, fault->cause);
    }
}

static void instances_are_checked(void **state)
{
    (void)state;
    assert_all_refused(
        "int v, a[2]; process P(const int[0, 1] k, int &r) { state s; init s; } ", "",
        FAULTS({"system @P;", "the parameter 'r' of P needs an argument"},
               {"Q = @P(0); system Q;", "'P' takes 2 arguments, but gets 1"},
               {"Q = P(@v, v); system Q;", "the parameter 'k' is passed by value"},
               {"Q = P(@2, v); system Q;", "the value 2 is outside the range 0..1 of Q.k"},
               {"Q = P(0, @3); system Q;", "this parameter is a reference"},
               {"Q = P(0, a[@2]); system Q;", "the index 2 is outside the array's range 0..1"},
               {"Q = P(0, a[@v]); system Q;", "this index must be constant"},
               {"Q = P(0, v); system Q, @Q;", "'Q' is already on the system line"},
               {"@Q = Q(); system Q;", "'Q' is an instance of itself"},
               {"system @v;", "'v' is not a template or a process"},
               {"system P@(0, v);", "the system line takes only names"},
               {"process B() { state s; branchpoint p; init s; trans @s -> p {}, p -> p {}; }"
                "system B;",
                "this edge leads into a cycle of branchpoints"}));
}

static void a_fault_is_reported_once_and_hides_no_other(void **state)
{
    (void)state;
    const char *text = "process P(const int[0, 9] i) { state a { one }; init a;"
                       " trans a -> a { select j : int[0, 9]; guard two; }; }"
                       "process Q() { int n = three; state a; init a; } system P, Q;";
    struct diag diag = {0};
    assert_null(read_bytes("", text, strlen(text), NULL, &diag));
    assert_int_equal(diag.errors, 3);
    diag_clear(&diag);
}

static void oversized_models_are_refused(void **state)
{
    (void)state;
    const char *limit = "this needs more than the limit of";
    assert_all_refused(
        "", "",
        FAULTS({"int a[@100000][100000];" IDLE, limit}, {"clock @x[5000];" IDLE, limit},
               {"process P(const int[0, 999] i, const int[0, 999] j) { state s; init s; }"
                "system @P;",
                limit},
               {"const bool b = forall (i : int) forall (@j : int) i + j < 99999;" IDLE, limit},
               {"process P() { state s; init s; trans s -> s { select @i : int[0, 9999999]; }; }"
                "system P;",
                limit}));
}

static void deep_nesting_is_refused(void **state)
{
    (void)state;
    static const struct {
        const char *start, *repeated;
    } patterns[] = {
        {"int a = ", "("},      {"int a = ", "-"},         {"int a = ", "1+"},
        {"int a = ", "1?1:"},   {"int a = ", "{"},         {"int a", "[1]"},
        {"void f() ", "{"},     {"void f() {", "if (1) "}, {"", "struct {"},
        {"void f() { a", ".b"}, {"void f() { ", "a = "},   {"int a = ", "f("},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autoptr(GString) text = g_string_new(patterns[i].start);
        for (int level = 0; level < 20000; level++) {
            g_string_append(text, patterns[i].repeated);
        }
        assert_refused(text->str, "nested more than 1000 levels deep");
    }
    g_autoptr(GString) calls = g_string_new("int f0() { return 0; }");
    for (int i = 0; i < 5000; i++) {
        g_string_append_printf(calls, "int f%d() { return f%d(); }", i + 1, i);
    }
    assert_refused(g_string_append(calls, IDLE)->str, "levels of nested operators and calls");
}

static void a_progress_measure_is_an_integer(void **state)
{
    (void)state;
    assert_refused_at_mark(
        "clock x;" IDLE " progress { @x; }",
        "a progress measure must be an integer that grows along a run, but this is a clock");
    assert_refused_at_mark("clock x, y; int n;" IDLE " progress { n > 0 : @x - y; }",
                           "a progress measure must be an integer");
    assert_refused_at_mark("clock x; int n;" IDLE " progress { @x : n; }", "expected a condition");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(syntax_errors_say_what_was_expected),
        cmocka_unit_test(mistyped_names_get_a_suggestion),
        cmocka_unit_test(declarations_are_checked),
        cmocka_unit_test(functions_are_checked),
        cmocka_unit_test(scalars_stay_in_their_set),
        cmocka_unit_test(edges_are_checked),
        cmocka_unit_test(unused_templates_are_checked_too),
        cmocka_unit_test(instances_are_checked),
        cmocka_unit_test(a_fault_is_reported_once_and_hides_no_other),
        cmocka_unit_test(oversized_models_are_refused),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(a_progress_measure_is_an_integer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
