/* How templates, edges and clock constraints become a network. */
#include "tests/lang/reading.h"

static struct model *read_edge(const char *declarations, const char *labels)
{
    g_autofree char *text = g_strdup_printf(
        "%s process P() { state a; init a; trans a -> a { %s }; } system P;", declarations, labels);
    return read_model(text);
}

static const struct edge *first_edge(const struct model *model)
{
    return &model->network->processes[0].edges[0];
}

static void assert_operands(const struct expr *expr, enum expr_kind kind, int32_t first,
                            int32_t second, int32_t third)
{
    assert_int_equal(expr->kind, kind);
    assert_true(expr_is(expr->operands[0], first));
    assert_true(expr_is(expr->operands[1], second));
    assert_true(expr_is(expr->operands[2], third));
}

enum { ZERO, X, Y };

static void clock_tests_are_normalised(void **state)
{
    (void)state;
    static const struct {
        const char *guard;
        int32_t first, second;
        enum operation op;
        int32_t bound;
    } cases[] = {
        {"guard x < 3;", X, ZERO, OP_LESS, 3},
        {"guard 3 < x;", X, ZERO, OP_GREATER, 3},
        {"guard x <= y;", X, Y, OP_LESS_EQUAL, 0},
        {"guard x == y + 2;", X, Y, OP_EQUAL, 2},
        {"guard x - y >= -1;", X, Y, OP_GREATER_EQUAL, -1},
        {"guard x + 2 < 7;", X, ZERO, OP_LESS, 5},
        {"guard 7 - x < 2;", X, ZERO, OP_GREATER, 5},
        {"guard 4 >= x - y;", Y, X, OP_GREATER_EQUAL, -4},
        {"guard !(x < 3);", X, ZERO, OP_GREATER_EQUAL, 3},
        {"guard x < 3.0;", X, ZERO, OP_LESS, 3},
        {"guard (false ? x : y) < 3;", Y, ZERO, OP_LESS, 3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct model *model = read_edge("clock x, y;", cases[i].guard);
        const struct expr *guard = first_edge(model)->guard;
        assert_operands(guard, EXPR_CLOCK_TEST, cases[i].first, cases[i].second, cases[i].bound);
        assert_int_equal(guard->op, cases[i].op);
        model_free(model);
    }
}

static void a_chain_of_resets_copies_no_clock(void **state)
{
    (void)state;
    struct model *model = read_edge("clock x, y;", "assign x = y = 2, x = y + 3;");
    const struct expr *update = first_edge(model)->update;
    assert_int_equal(update->count, 3);
    assert_operands(update->operands[0], EXPR_CLOCK_SET, Y, ZERO, 2);
    assert_operands(update->operands[1], EXPR_CLOCK_SET, X, ZERO, 2);
    assert_operands(update->operands[2], EXPR_CLOCK_SET, X, Y, 3);
    model_free(model);
}

static void select_keeps_only_possible_edges(void **state)
{
    (void)state;
    struct model *model = read_edge("chan c[3][3]; int v, i; clock x;",
                                    "select i : int[0, 2], j : int[0, 2];"
                                    "guard v == 0 && x > 1 && i < j; sync c[i][j]!;");
    const struct process *process = &model->network->processes[0];
    assert_int_equal(process->edge_count, 3);
    assert_string_equal(process->edges[2].selection, "i = 1, j = 2");
    assert_int_equal(process->edges[2].kind, EDGE_SEND);
    assert_string_equal(model->network->channels[process->edges[2].channel->value].name, "c[1][2]");
    model_free(model);
}

static void a_guard_that_may_fail_keeps_its_edge(void **state)
{
    (void)state;
    struct model *model = read_edge("int v;", "guard 1 / v == 1 && false;");
    assert_int_equal(model->network->processes[0].edge_count, 1);
    model_free(model);
}

static void free_parameters_make_one_process_each(void **state)
{
    (void)state;
    struct model *model =
        read_model("int v[2]; process P(const int[1, 2] a, int b, int &r) { state s; init s; }"
                   "Q(const int[0, 1] i, const int[1, 2] j) = P(j, 10 * i + j, v[i]);"
                   "R = Q(1, 1); system Q < R;");
    const char *names[] = {"Q(0,1)", "Q(0,2)", "Q(1,1)", "Q(1,2)", "R"};
    assert_int_equal(model->network->process_count, G_N_ELEMENTS(names));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_string_equal(model->network->processes[i].name, names[i]);
        assert_int_equal(model->network->processes[i].priority, i == 4);
    }
    assert_int_equal(cell_named(model, "Q(1,2).b")->kind, CELL_STATE);
    assert_int_equal(cell_named(model, "Q(1,2).b")->initial, 12);
    assert_int_equal(cell_named(model, "R.b")->initial, 11);
    model_free(model);
}

static void channel_priorities_count_from_default(void **state)
{
    (void)state;
    struct model *model =
        read_model("chan a, b, c, d[2], e[2]; chan priority a, d[0] < default < b < e;" IDLE);
    const int32_t expected[] = {-1, 1, 0, -1, 0, 2, 2};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        assert_int_equal(model->network->channels[i].priority, expected[i]);
    }
    model_free(model);
}

static void branchpoints_are_merged_away(void **state)
{
    (void)state;
    struct model *model = read_model(
        "int v; chan c; process P() { state a, b { ; 1 : 2 }; branchpoint p, q; init a; trans"
        " p -> a { probability 0; }, -> q { sync c!; assign v++; }, q -> a { }, -u-> b { },"
        " a -> p { guard v == 0; assign v = 1; }; } system P;");
    const struct process *process = &model->network->processes[0];
    assert_int_equal(process->location_count, 2);
    assert_int_equal(process->edge_count, 3);
    assert_int_equal(process->edges[0].kind, EDGE_INTERNAL);
    assert_int_equal(process->edges[2].kind, EDGE_SEND);
    assert_int_equal(process->edges[2].target, 1);
    assert_int_equal(process->edges[2].update->operands[0]->kind, EXPR_STORE);
    assert_int_equal(process->edges[2].update->operands[1]->kind, EXPR_UPDATE);
    model_free(model);
}

#define DOUBLES "double d, e[2]; hybrid clock h; clock x; int n;"

static void writes_to_doubles_vanish(void **state)
{
    (void)state;
    struct model *model = read_edge(DOUBLES "double f(double a) { if (a > 1) return a; return 1; }",
                                    "assign d = random(2) * x, h = 0, e[n] = f(d), d += 1;");
    assert_int_equal(first_edge(model)->update->kind, EXPR_CONSTANT);
    assert_int_equal(model->network->clock_count, 2);
    model_free(model);
}

static void what_depends_on_a_double_is_unsupported(void **state)
{
    (void)state;
    const char *guards[] = {"guard d > 1;",   "guard x < d;",     "guard h < 3;",
                            "guard x < 2.5;", "guard 2 * x < 3;", "guard fint(d);"};
    for (size_t i = 0; i < G_N_ELEMENTS(guards); i++) {
        struct model *model = read_edge(DOUBLES, guards[i]);
        assert_int_equal(first_edge(model)->guard->kind, EXPR_UNSUPPORTED);
        model_free(model);
    }
}

static void rates_stay_only_on_ordinary_clocks(void **state)
{
    (void)state;
    struct model *model = read_model(DOUBLES "process P() { state a { x' == n }, b { h' == d },"
                                             " c { x' == d }; init a; } system P;");
    const struct location *locations = model->network->processes[0].locations;
    assert_int_equal(locations[0].invariant->kind, EXPR_CLOCK_RATE);
    assert_true(expr_is(locations[1].invariant, 1));
    assert_int_equal(locations[2].invariant->kind, EXPR_UNSUPPORTED);
    model_free(model);
}

static void extensions_are_read_but_unsupported(void **state)
{
    (void)state;
    struct model *model = read_edge("import \"lib.so\" { int f(int n); g = void h(); };"
                                    "const int k = f(1); dynamic Child(int n);",
                                    "guard forall (c : Child) (c.n > 0); assign spawn Child(1);");
    assert_contains(model->network->unsupported, "imported");
    assert_int_equal(first_edge(model)->guard->kind, EXPR_UNSUPPORTED);
    assert_int_equal(first_edge(model)->update->kind, EXPR_UNSUPPORTED);
    model_free(model);
}

static void unused_templates_and_charts_leave_no_trace(void **state)
{
    (void)state;
    struct model *model = read_model(
        "int n; process Unused(const int size, clock &x, urgent chan &c) {"
        " int a[size - 3] = {1, 2}; state s; init s; }"
        "process Other(const int k) { clock y; int f() { return k; } state s; init s; }" IDLE
        "progress { n; n > 0 : n; } gantt { Row(i : int[0, 1]) : Idle.s -> i, "
        "for (j : int[0, 1]) n == j -> 2; }");
    assert_int_equal(model->network->cell_count, 1);
    assert_int_equal(model->network->clock_count, 1);
    assert_int_equal(model->network->function_count, 0);
    assert_int_equal(model->network->process_count, 1);
    model_free(model);
}

static void long_lists_do_not_count_as_nesting(void **state)
{
    (void)state;
    enum { TERMS = 20000 };
    g_autoptr(GString) guard = g_string_new("guard v != 0");
    for (int i = 1; i < TERMS; i++) {
        g_string_append_printf(guard, " && v != %d", i);
    }
    struct model *model = read_edge("int v;", g_string_append(guard, ";")->str);
    assert_int_equal(first_edge(model)->guard->count, TERMS);
    model_free(model);
}

/* A search through the locations would count as more operators than a query may have. */
static void a_location_is_found_at_once_among_many(void **state)
{
    (void)state;
    g_autoptr(GString) text = g_string_new("process P() { state l0");
    for (int i = 1; i <= 50000; i++) {
        g_string_append_printf(text, ", l%d", i);
    }
    struct model *model = read_model(g_string_append(text, "; init l0; } system P;")->str);
    assert_int_equal(query_of(model, "E<> P.l49999").formula->operands[0]->at.location, 49999);
    assert_null(query_of(model, "E<> forall (i : int[1, 30000]) P.l50000").diagnostics);
    model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clock_tests_are_normalised),
        cmocka_unit_test(a_chain_of_resets_copies_no_clock),
        cmocka_unit_test(select_keeps_only_possible_edges),
        cmocka_unit_test(a_guard_that_may_fail_keeps_its_edge),
        cmocka_unit_test(free_parameters_make_one_process_each),
        cmocka_unit_test(channel_priorities_count_from_default),
        cmocka_unit_test(branchpoints_are_merged_away),
        cmocka_unit_test(writes_to_doubles_vanish),
        cmocka_unit_test(what_depends_on_a_double_is_unsupported),
        cmocka_unit_test(rates_stay_only_on_ordinary_clocks),
        cmocka_unit_test(extensions_are_read_but_unsupported),
        cmocka_unit_test(unused_templates_and_charts_leave_no_trace),
        cmocka_unit_test(long_lists_do_not_count_as_nesting),
        cmocka_unit_test(a_location_is_found_at_once_among_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
