/* The UPPAAL language from the text of a model to the verdict. */
#include "tests/check/answers.h"

static void assert_holds(const char *text, const char *formula)
{
    assert_answer(text, formula, VERDICT_SATISFIED, NULL);
}

/* A model whose one process takes one step, from a to b. */
static char *one_step(const char *declarations, const char *update)
{
    return g_strdup_printf(
        "%s process P() { state a, b; urgent b; init a; trans a -> b { assign %s; }; } system P;",
        declarations, update);
}

static void assert_update_gives(const char *declarations, const char *update, const char *outcome)
{
    g_autofree char *text = one_step(declarations, update);
    g_autofree char *always = g_strdup_printf("A[] P.b imply (%s)", outcome);
    assert_holds(text, "E<> P.b");
    assert_holds(text, always);
}

static void assert_update_fails(const char *declarations, const char *update, enum verdict verdict,
                                const char *reason)
{
    g_autofree char *text = one_step(declarations, update);
    assert_answer(text, "E<> P.b", verdict, reason);
}

static void updates_run_from_left_to_right(void **state)
{
    (void)state;
    assert_update_gives("int a, b;", "a = 2, b = a * 3, a += b", "a == 8 && b == 6");
    assert_update_gives("int a[3], i;", "a[i++] = 5, a[i++] = 6",
                        "a[0] == 5 && a[1] == 6 && i == 2");
    assert_update_gives("int a, b, c = 1;", "(c ? a : b) = 3", "a == 3 && b == 0");
    assert_update_gives("bool b; int n = 6;", "b = n & 4", "b == true");
}

static void references_may_alias(void **state)
{
    (void)state;
    assert_update_gives("int v; void f(int &a, int &b) { a = 1; b += a; }", "f(v, v)", "v == 2");
    assert_update_gives("int v[2], i = 1; void f(int &a) { i = 0; a = 7; }", "f(v[i])",
                        "v[1] == 7");
    assert_update_gives("int v[2] = {1, 2}, w; void f(int a[2]) { v[0] = 9; w = a[0]; }", "f(v)",
                        "w == 1");
}

static void structs_are_copied_and_compared_whole(void **state)
{
    (void)state;
    const char *declarations =
        "typedef struct { int n; double d; bool b[2]; } S; S s[2]; int i = 1;"
        "S make(int n) { S r = {n, 0.5, {true, false}}; return r; }";
    assert_update_gives(declarations, "s[i] = make(4), s[0] = s[i], s[0].n++",
                        "s[0].n == 5 && s[1].n == 4 && s[0].b == s[1].b && s[0].b[0]");
}

static void a_later_operand_does_not_change_an_earlier_struct(void **state)
{
    (void)state;
    const char *queue = "typedef struct { int n; } S; S q[2] = {{1}, {2}}; int r;"
                        "S pop() { S head = q[0]; q[0] = q[1]; return head; }"
                        "int bump(S &s) { return s.n++; }"
                        "int pair(S a, int b) { return 10 * a.n + b; }"
                        "int shared(const S &a, int b) { return 10 * a.n + b; }"
                        "int local() { S s = {3}; return pair(s, bump(s)); }";
    assert_update_gives(queue, "r = pair(q[0], pop().n)", "r == 11");
    assert_update_gives(queue, "r = pair(q[r], q[0].n = 5)", "r == 15");
    assert_update_gives(queue, "r = local()", "r == 33");
    assert_update_gives(queue, "r = q[0] == pop()", "r == 1");
    assert_update_gives(queue, "r = shared(q[0], pop().n)", "r == 21");
    assert_update_gives("int[1, 3] a[2], b[2][2]; int i; bool same;", "same = a == b[i++]", "same");
}

static void functions_set_clocks_through_references(void **state)
{
    (void)state;
    const char *declarations = "clock x[3]; int i = 1; void set(clock &c, int n) { c = n; }"
                               "void all() { for (j : int[0, 2]) set(x[j], j); }";
    assert_update_gives(declarations, "all(), set(x[i], 7)", "x[0] == 0 && x[1] == 7 && x[2] == 2");
    assert_update_gives("clock x, y; int n = 3;", "x = y = n", "x == 3 && y == 3");
}

static void faults_are_errors_and_never_wrap(void **state)
{
    (void)state;
    assert_update_fails("int[0, 3] v = 3;", "v++", VERDICT_ERROR, "4");
    assert_update_fails("int a[2], i = 2;", "a[i] = 1", VERDICT_ERROR, "index");
    assert_update_fails("int v;", "v = 1 / v", VERDICT_ERROR, "zero");
    assert_update_fails("int v; void f(int[0, 1] n) {}", "f(v + 2)", VERDICT_ERROR, "f.n");
    assert_update_fails("int v; int[0, 1] f() { return v + 2; }", "v = f()", VERDICT_ERROR, "f()");
    assert_update_fails("int v; int f() { if (v) return 1; }", "v = f()", VERDICT_ERROR,
                        "f ends without returning a value");
    assert_update_fails("int v; void f() { assert(v > 0); }", "f()", VERDICT_ERROR, "assertion");
}

static void a_range_without_zero_is_still_checked(void **state)
{
    (void)state;
    assert_update_gives("int[2, 5] v; int before;", "before = v, v = 2", "before == 0 && v == 2");
    assert_update_fails("int[2, 5] v;", "v = 1", VERDICT_ERROR, "out of range for v");
    assert_update_fails("int[2, 5] v;", "v = 2, v--", VERDICT_ERROR, "out of range for v");
}

static void doubles_matter_only_when_they_are_read(void **state)
{
    (void)state;
    const char *declarations = "double d; int n; clock x; double next() { n++; return d; }"
                               "void decay() { if (d > 1) d = d / 2; }"
                               "void count() { if (x > 1) n++; }";
    assert_update_gives(declarations, "d = next() * 2, decay()", "n == 1");
    assert_update_fails(declarations, "n = fint(d)", VERDICT_UNSUPPORTED, "double");
    assert_update_fails(declarations, "count()", VERDICT_UNSUPPORTED, "clock");
}

static void hooks_run_around_each_update(void **state)
{
    (void)state;
    assert_update_gives("int v; before_update { v = 1 } after_update { v *= 2 }", "v += 2",
                        "v == 6");
}

static const char ring[] =
    "typedef int[1, 3] id_t; id_t turn = 1; chan go[id_t];"
    "process Node(const id_t id, int laps) { int twice() { return 2 * id; } state idle, busy;"
    " init idle; trans idle -> busy { sync go[id]?; },"
    " busy -> idle { assign laps = 1, turn = id % 3 + 1; }; }"
    "process Boss() { state s; init s; trans s -> s { select i : id_t; guard i == turn; sync "
    "go[i]!; }; }"
    "N(const id_t i) = Node(i, 0); system N, Boss;";

static void queries_reach_into_processes(void **state)
{
    (void)state;
    assert_holds(ring, "A[] (sum (i : id_t) N(i).busy) <= 1");
    assert_holds(ring, "A[] forall (i : id_t) N(i).busy imply i == turn");
    assert_holds(ring, "A[] N(turn).twice() == 2 * turn");
    assert_holds(ring, "A[] forall (i : id_t) i > 1 && N(i).laps imply N(i - 1).laps");
    assert_holds(ring, "E<> N(turn).busy && N(turn).laps == 1");
    assert_answer(ring, "A[] N(turn + 1).idle", VERDICT_ERROR, "there is no process N");
}

static void old_parameters_are_references(void **state)
{
    (void)state;
    const char *text =
        "const K 3; int n; clock t; process P(int counter; const step, limit) {"
        " state a { t <= K }, z; init a; trans a -> z { guard t => K, counter =< limit;"
        " assign counter := counter + step; }; } Q := P(n, 2, 0); system Q;";
    assert_holds(text, "E<> n == 2");
    assert_holds(text, "A[] Q.z imply t >= 3");
}

static void an_instance_may_own_the_variable_behind_a_reference(void **state)
{
    (void)state;
    assert_holds("process P(int[0, 2] &r) { state a; init a; trans a -> a { assign r = 2; }; }"
                 "Q(int[0, 2] own) = P(own); system Q;",
                 "E<> Q(0).r == 2 && Q(1).r == 1");
}

static void every_branch_is_possible(void **state)
{
    (void)state;
    const char *text = "int v; process P() { state a, b, c; branchpoint p; init a; trans"
                       " a -> p { assign v = 1; }, p -> b { assign v += 1; probability 0; },"
                       " p -> c { assign v += 2; probability 9; }; } system P;";
    assert_holds(text, "E<> P.b && v == 2");
    assert_holds(text, "A[] v != 1 && (P.c imply v == 3)");
}

static void a_clock_test_amid_a_guard_shields_what_follows(void **state)
{
    (void)state;
    assert_holds("int[0, 5] i = 3; int v[2], p, q; process P() { clock x; state a {x <= 2}, b;"
                 "init a; trans a -> b { guard p + q < 1 && x > 5 && v[i] == 1; },"
                 "b -> b { assign p = 1, q = 1; }; } system P;",
                 "A[] P.a");
}

static void a_committed_step_may_pass_through_a_bad_index(void **state)
{
    (void)state;
    for (int channel = 1; channel < 70; channel++) {
        g_autofree char *text = g_strdup_printf(
            "const int N = %d; chan c[70]; int[0, 5] i; int v[2];"
            "process K() { state a, b, d; commit b; init a; trans a -> b { assign i = 3; },"
            " b -> d { assign i = 0; }, b -> d { sync c[0]?; }; }"
            "process S() { state a; init a; trans a -> a { guard v[i] == 0; sync c[N]!; }; }"
            "process R() { state a; init a; trans a -> a { sync c[N]?; }; } system K, S, R;",
            channel);
        assert_holds(text, "A[] i == 3 imply K.b");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(updates_run_from_left_to_right),
        cmocka_unit_test(references_may_alias),
        cmocka_unit_test(structs_are_copied_and_compared_whole),
        cmocka_unit_test(a_later_operand_does_not_change_an_earlier_struct),
        cmocka_unit_test(functions_set_clocks_through_references),
        cmocka_unit_test(faults_are_errors_and_never_wrap),
        cmocka_unit_test(a_range_without_zero_is_still_checked),
        cmocka_unit_test(doubles_matter_only_when_they_are_read),
        cmocka_unit_test(hooks_run_around_each_update),
        cmocka_unit_test(queries_reach_into_processes),
        cmocka_unit_test(old_parameters_are_references),
        cmocka_unit_test(an_instance_may_own_the_variable_behind_a_reference),
        cmocka_unit_test(every_branch_is_possible),
        cmocka_unit_test(a_clock_test_amid_a_guard_shields_what_follows),
        cmocka_unit_test(a_committed_step_may_pass_through_a_bad_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
