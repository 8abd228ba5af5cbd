#include "core/lang/tchecker/tchecker.h"

#include "core/eval/constant.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

/* Cell 0 is i, cells 1 to 3 are v, and x and y are clocks 1 and 2. Tests add lines from the 10th.
 */
static const char prelude[] = "system:s\n"
                              "event:e\n"
                              "int:1:-99:99:1:i\n"
                              "int:3:0:9:4:v\n"
                              "clock:1:x\n"
                              "clock:1:y\n"
                              "process:P\n"
                              "location:P:a{initial:}\n"
                              "location:P:b\n";

/* The model that was read last. */
static struct network *network;
static struct diag diag;

static int forget(void **state)
{
    (void)state;
    network_free(network);
    network = NULL;
    diag_clear(&diag);
    return 0;
}

static bool read_text(const char *first, const char *second)
{
    forget(NULL);
    network = network_new();
    struct source *source = POOL_NEW(network->pool, struct source, 1);
    *source =
        (struct source){.path = "m", .text = pool_printf(network->pool, "%s%s", first, second)};
    return tchecker_read(source, network, &diag);
}

static const struct process *accepted(const char *lines)
{
    if (!read_text(prelude, lines)) {
        fail_msg("%s", diag.text->str);
    }
    return &network->processes[0];
}

static void assert_error(const char *part)
{
    assert_int_equal(diag.errors, 1);
    if (!strstr(diag.first_error, part)) {
        fail_msg("'%s' is missing from '%s'", part, diag.first_error);
    }
}

static void assert_refused(const char *lines, const char *part)
{
    assert_false(read_text(prelude, lines));
    assert_error(part);
}

/* The value starts at column 14, plus the length of the key and one. */
static char *edge_with(const char *key, const char *value)
{
    return g_strdup_printf("edge:P:a:b:e{%s:%s}", key, value);
}

static const struct edge *edge(const char *key, const char *value)
{
    g_autofree char *line = edge_with(key, value);
    return &accepted(line)->edges[0];
}

static void assert_edge_refused(const char *key, const char *value, const char *part)
{
    g_autofree char *line = edge_with(key, value);
    assert_refused(line, part);
}

static bool evaluate(const struct expr *expr, int32_t *value)
{
    return evaluate_constant(network, expr, 0, value, &(uint64_t){0}, (struct span){0}, &diag);
}

static bool holds(const char *guard)
{
    int32_t value = 0;
    assert_true(evaluate(edge("provided", guard)->guard, &value));
    return value != 0;
}

static int32_t i_after(const char *statements)
{
    const struct expr *update = edge("do", statements)->update;
    const struct expr *i = expr_load(network, expr_cell(network, 0), (struct span){0});
    int32_t value = 0;
    assert_true(evaluate(EXPR_NEW(network, (.kind = EXPR_SEQUENCE), update, i), &value));
    return value;
}

static void assert_operands(const struct expr *expr, int32_t first, int32_t second, int32_t third)
{
    assert_true(expr_is(expr->operands[0], first));
    assert_true(expr_is(expr->operands[1], second));
    assert_true(expr_is(expr->operands[2], third));
}

static void assert_clock_test(const struct expr *test, int32_t first, int32_t second,
                              enum operation op, int32_t bound)
{
    assert_int_equal(test->kind, EXPR_CLOCK_TEST);
    assert_int_equal(test->op, op);
    assert_operands(test, first, second, bound);
}

static void declarations_become_cells_and_clocks(void **state)
{
    (void)state;
    accepted(" clock : 2 : P.z # two more\n\nint:1:-2147483648:+2147483647:-5:w{}");
    assert_int_equal(network->variable_count, 6);
    assert_int_equal(network->clock_count, 5);
    assert_string_equal(network->clocks[4].name, "P.z[1]");
    assert_string_equal(network->cells[3].name, "v[2]");
    assert_int_equal(network->cells[3].initial, 4);
    const struct cell *w = &network->cells[network->variables[5].first_cell];
    assert_true(w->min == INT32_MIN && w->max == INT32_MAX && w->initial == -5);
}

static void locations_take_flags_and_labels(void **state)
{
    (void)state;
    const struct location *all =
        accepted("location:P:c{committed::urgent::initial:}\n"
                 "location:P:d{\n urgent: :\n labels: one, two :labels:a-3\n}")
            ->locations;
    assert_true(all[0].is_initial && !all[1].is_initial && all[2].is_initial);
    assert_int_equal(all[2].kind, LOCATION_COMMITTED);
    assert_int_equal(all[3].kind, LOCATION_URGENT);
    assert_int_equal(all[3].label_count, 3);
    assert_string_equal(all[3].labels[1], "two");
    assert_string_equal(all[3].labels[2], "a-3");
    assert_null(diag.text);
}

static void arithmetic_is_that_of_c(void **state)
{
    (void)state;
    assert_int_equal(i_after("i = 2 + 3 * 4 - i"), 13);
    assert_int_equal(i_after("i = 20 - 5 - 3"), 12);
    assert_int_equal(i_after("i = -7 / 2 * 10 + -7 % 3"), -31);
    assert_int_equal(i_after("i = 010 - -i"), 11);
    assert_int_equal(i_after("i = (if i > 0 && v[i] == 4 then 5 else 1 / 0) + i[0]"), 6);
}

static void negation_binds_looser_than_a_comparison(void **state)
{
    (void)state;
    assert_true(holds("!i == 2"));
    assert_true(holds("!i - 1"));
    assert_false(holds("!i == 1 && 0"));
    assert_true(holds("!!v[0]"));
}

static void comparisons_chain_upwards(void **state)
{
    (void)state;
    assert_true(holds("0 < i <= 1"));
    assert_false(holds("0 < v[0] < 2"));
    assert_true(holds("0 < (if 0 < i < 2 then 1 else 0) < 2"));
    const struct expr *guard = edge("provided", "1 < x <= 2")->guard;
    assert_clock_test(guard->operands[0], 1, 0, OP_GREATER, 1);
    assert_clock_test(guard->operands[1], 1, 0, OP_LESS_EQUAL, 2);
    assert_edge_refused("provided", "3 > i > 0", "chained");
}

static void clock_comparisons_are_brought_to_one_form(void **state)
{
    (void)state;
    assert_clock_test(edge("provided", "x - y < 3")->guard, 1, 2, OP_LESS, 3);
    assert_clock_test(edge("provided", "3 < (x - y)")->guard, 2, 1, OP_LESS, -3);
    assert_clock_test(edge("provided", "y >= x")->guard, 2, 1, OP_GREATER_EQUAL, 0);
    assert_clock_test(edge("provided", "5 >= y + 1")->guard, 2, 0, OP_LESS_EQUAL, 4);
    assert_clock_test(edge("provided", "!(x < 2 * 3)")->guard, 1, 0, OP_GREATER_EQUAL, 6);
    assert_operands(edge("do", "x = 3")->update, 1, 0, 3);
    assert_operands(edge("do", "x = y")->update, 1, 2, 0);
    assert_operands(edge("do", "x = 3 + y")->update, 1, 2, 3);
    assert_operands(edge("do", "x = y + 3")->update, 1, 2, 3);
}

static void clocks_are_refused_where_a_zone_cannot_follow(void **state)
{
    (void)state;
    assert_edge_refused("provided", "x != 1", "'!='");
    assert_edge_refused("provided", "!(x == 1)", "disjunction");
    assert_edge_refused("provided", "!(i == 1 && x < 1)", "disjunction");
    assert_edge_refused("provided", "x + y < 1", "difference");
    assert_edge_refused("provided", "2 * x < 1", "as an integer");
    assert_edge_refused("provided", "x", "as an integer");
    assert_edge_refused("provided", "(if x < 1 then 1 else 0)", "conjuncts");
    assert_edge_refused("provided", "(x < 1) == 0", "conjuncts");
    assert_edge_refused("do", "if x > 1 then nop end", "conjuncts");
    assert_edge_refused("do", "i = x", "as an integer");
    assert_edge_refused("do", "x = 1 - y", "set only");
}

static void statements_run_in_order(void **state)
{
    (void)state;
    assert_int_equal(i_after("i = i + 1; nop; i = i * 3;"), 6);
    assert_int_equal(i_after("i = i + 1 : provided: : do: i = i * 3"), 6);
    assert_int_equal(i_after("if i == 0 then i = 5 else if v[0] then i = 7; end end"), 7);
    assert_int_equal(i_after("local k = 1; while k <= 4 do i = i * k; k = k + 1 end"), 24);
}

static void locals_are_wide_start_at_zero_and_end_with_their_block(void **state)
{
    (void)state;
    assert_int_equal(i_after("local big = 2000000000; i = big / 1000000000"), 2);
    assert_int_equal(i_after("local k; while k < 3 do local a[1 + 1]; local s; "
                             "a[1] = a[1] + 2; s = s + 1; i = i + a[1] + s; k = k + 1 end"),
                     10);
    assert_int_equal(i_after("local x = 8; i = x"), 8);
    assert_edge_refused("do", "if i then local k end; i = k", "'k' is not declared");
    assert_edge_refused("do", "local k : provided: k", "'k' is not declared");
    assert_edge_refused("do", "local i", "already declared");
    assert_edge_refused("do", "local a[i]", "constant");
    assert_edge_refused("do", "local a[0]", "at least 1");
    assert_refused("edge:P:a:b:e{do:local k}\nedge:P:a:b:e{do:k=1}", "11:17: variable 'k'");
}

static void ranges_and_indices_are_checked_when_they_run(void **state)
{
    (void)state;
    int32_t value = 0;
    assert_false(evaluate(edge("do", "v[0] = 10; v[0] = 0")->update, &value));
    assert_false(evaluate(edge("provided", "v[3]")->guard, &value));
    assert_false(holds("i == 0 : provided: v[3]"));
}

static void a_variable_may_be_declared_below_its_use(void **state)
{
    (void)state;
    const struct process *process = accepted("edge:P:a:b:e{provided: z < 2}\nclock:1:z");
    assert_clock_test(process->edges[0].guard, 3, 0, OP_LESS, 2);
}

#define SECOND_PROCESS "event:f\nprocess:Q\nlocation:Q:a{initial:}\n"

static void only_events_in_a_sync_wait_for_others(void **state)
{
    (void)state;
    const struct process *p = accepted(SECOND_PROCESS "sync:Q@f?:P@e\n"
                                                      "edge:P:a:b:e{provided:i}\nedge:P:a:b:f");
    assert_int_equal(p->edges[0].kind, EDGE_EVENT);
    assert_int_equal(p->edges[1].kind, EDGE_INTERNAL);
    assert_int_equal(p->edges[1].event, 1);
    /* Updates run in the order written. */
    const struct sync_party *parties = network->sync_vectors[0].parties;
    assert_true(parties[0].process == 1 && parties[0].event == 1 && parties[0].is_weak);
    assert_true(parties[1].process == 0 && parties[1].event == 0 && !parties[1].is_weak);

    assert_refused(SECOND_PROCESS "edge:P:a:b:e{provided:i}\nsync:Q@f:P@e?",
                   "13:1: this edge cannot");
    assert_refused(SECOND_PROCESS "sync:P@e:Q@e:P@f", "13:14: process 'P' takes part twice");
}

static void errors_name_their_position_and_cause(void **state)
{
    (void)state;
    assert_refused("location:P:a", "m:10:12: location 'a' is already declared");
    assert_refused("int:1:0:1:0:x", "m:10:13: variable 'x' is already declared");
    assert_refused("edge:P:a:c:e", "m:10:10: location 'c' is not declared");
    assert_refused("edge:P:a:b", "m:10:11: expected ':' before the end of the line");
    assert_refused("int:1:0:3:4:w", "outside the range [0, 3]");
    assert_refused("int:1:0:2147483648:0:w", "m:10:9: this number does not fit");
    assert_refused("clock:z", "m:10:7: expected the size");
    assert_refused("process:Q\nlocation:Q:a", "m:10:1: process 'Q' has no initial location");
    assert_refused("location:P:c{initial:\nlocation:P:d{}", "m:10:13: this '{' is not closed");
    assert_refused("location:P:c{initial}", "m:10:21: expected ':', but found '}'");
    assert_refused("event:f event:g", "m:10:9: expected the end of the line");
    assert_refused("system:again", "m:10:1: expected clock, edge");
    assert_edge_refused("provided", "i || i", "m:10:25: expected '&&'");
    assert_edge_refused("provided", "i \xE2\x89\xA4 2", "U+2264");
    assert_edge_refused("provided", "v > 0", "needs an index");
    assert_edge_refused("do", "\n  i = 1\n  i = 2", "m:12:3: expected ';'");
    assert_false(read_text("# nothing\n", ""));
    assert_error("'system:name'");
    assert_false(read_text("system:s\n", ""));
    assert_error("no process");
}

static void doubtful_attributes_give_one_warning_each(void **state)
{
    (void)state;
    accepted("edge:P:a:b:e{guard: x < 1}\nedge:P:b:a:e{guard: any @ text}\n"
             "location:P:c{initial: false}");
    assert_int_equal(diag.warnings, 2);
    assert_non_null(strstr(diag.text->str, "m:10:14: warning: attribute 'guard'"));
}

static void every_prefix_is_read_or_refused_with_one_error(void **state)
{
    (void)state;
    const char *lines = SECOND_PROCESS
        "sync:P@e:Q@f?\nedge:P:a:b:e{provided: !(1 < x) && v[i] : do: local a[2]; "
        "while i < 2 do if a[0] then x = 1 + y else i = (if i then -i else 2) % 3 end end}";
    for (size_t length = 0; length <= strlen(lines); length++) {
        g_autofree char *cut = g_strdup_printf("%.*s", (int)length, lines);
        g_autofree char *closed = g_strconcat(cut, "}", NULL);
        bool is_read = read_text(prelude, cut);
        assert_int_equal(diag.errors, !is_read);
        is_read = read_text(prelude, closed);
        assert_int_equal(diag.errors, !is_read);
    }
}

static char *repeated(const char *part, size_t count, const char *tail)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_string_append(text, part);
    }
    return g_string_free(g_string_append(text, tail), FALSE);
}

static void input_past_a_limit_is_refused(void **state)
{
    (void)state;
    static const char *const openings[][2] = {{"provided", "("},
                                              {"provided", "-"},
                                              {"provided", "v["},
                                              {"provided", "i+"},
                                              {"do", "if i then "}};
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
        g_autofree char *text = repeated(openings[i][1], 100000, "i");
        assert_edge_refused(openings[i][0], text, "than the limit");
    }
    g_autofree char *closings = repeated(" < 2)", 40, "");
    g_autofree char *middle = g_strconcat("i", closings, NULL);
    g_autofree char *chains = repeated("(0 < ", 40, middle);
    assert_edge_refused("provided", chains, "other chains");
    assert_refused("clock:5000:z", "limit");
    assert_refused("int:2000000000:0:1:0:w", "limit");
    assert_edge_refused("do", "local a[2000000000]", "limit");
}

static void long_flat_models_are_read(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    g_autofree char *conjunction = repeated("i && ", COUNT, "i");
    assert_true(holds(conjunction));

    g_autoptr(GString) lines = g_string_new(NULL);
    for (int i = 0; i < COUNT; i++) {
        g_string_append_printf(lines, "process:Q%d\nlocation:Q%d:a{initial:}\n", i, i);
        g_string_append_printf(lines, "edge:Q%d:a:a:e\nsync:P@e:Q%d@e\n", i, i);
    }
    accepted(lines->str);
    assert_int_equal(network->sync_vector_count, COUNT);
    assert_int_equal(network->processes[COUNT].edges[0].kind, EDGE_EVENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declarations_become_cells_and_clocks),
        cmocka_unit_test(locations_take_flags_and_labels),
        cmocka_unit_test(arithmetic_is_that_of_c),
        cmocka_unit_test(negation_binds_looser_than_a_comparison),
        cmocka_unit_test(comparisons_chain_upwards),
        cmocka_unit_test(clock_comparisons_are_brought_to_one_form),
        cmocka_unit_test(clocks_are_refused_where_a_zone_cannot_follow),
        cmocka_unit_test(statements_run_in_order),
        cmocka_unit_test(locals_are_wide_start_at_zero_and_end_with_their_block),
        cmocka_unit_test(ranges_and_indices_are_checked_when_they_run),
        cmocka_unit_test(a_variable_may_be_declared_below_its_use),
        cmocka_unit_test(only_events_in_a_sync_wait_for_others),
        cmocka_unit_test(errors_name_their_position_and_cause),
        cmocka_unit_test(doubtful_attributes_give_one_warning_each),
        cmocka_unit_test(every_prefix_is_read_or_refused_with_one_error),
        cmocka_unit_test(input_past_a_limit_is_refused),
        cmocka_unit_test(long_flat_models_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
