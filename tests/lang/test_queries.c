#include "tests/lang/reading.h"

#include <glib/gstdio.h>
#include <string.h>

static const char uppaal[] =
    "typedef int[1, 3] id_t; int n, sup, AX; clock t; double d; int bump() { return ++n; }"
    "process P(const id_t id) { clock x; int count; int twice() { return 2 * id; }"
    " state idle, control; init idle; }"
    "process E() { state s; init s; } process Unused() { state s; init s; } system P, E;";

static const char tchecker[] = "system:s\nclock:2:x\nint:1:0:5:0:a.b\nint:1:0:5:0:not\n"
                               "int:1:0:1:0:Q.twice\n"
                               "process:P.1\nlocation:P.1:and{initial: : labels: red, exit}\n"
                               "process:Q\nlocation:Q:twice{initial: : labels: red, green}\n";

static int read_uppaal(void **state)
{
    *state = read_model(uppaal);
    return 0;
}

static int read_tchecker(void **state)
{
    *state = read_model(tchecker);
    return 0;
}

static int free_model(void **state)
{
    model_free(*state);
    return 0;
}

static struct query assert_kind(struct model *model, const char *text, enum query_kind kind)
{
    struct query query = query_of(model, text);
    if (query.kind != kind) {
        fail_msg("%s has the kind %d: %s", text, query.kind, query.reason);
    }
    return query;
}

/* The operand of the query's outermost operator, which must be `temporal`. */
static const struct expr *operand_of(struct model *model, const char *text, enum temporal temporal)
{
    const struct expr *formula = assert_kind(model, text, QUERY_FORMULA).formula;
    assert_int_equal(formula->kind, EXPR_TEMPORAL);
    assert_int_equal(formula->temporal, temporal);
    return formula->operands[0];
}

static void assert_error(struct model *model, const char *text, const char *reason)
{
    struct query query = assert_kind(model, text, QUERY_ERROR);
    assert_contains(query.reason, reason);
    assert_contains(query.diagnostics, "error: ");
}

static void path_quantifiers_reach_to_the_end(void **state)
{
    assert_int_equal(operand_of(*state, "E<> n > 0 and t < 1", TEMPORAL_EF)->kind, EXPR_AND);
    assert_int_equal(operand_of(*state, "A[]n imply E.s", TEMPORAL_AG)->kind, EXPR_OR);
    assert_int_equal(operand_of(*state, "E [ ] deadlock", TEMPORAL_EG)->kind, EXPR_DEADLOCK);
    assert_int_equal(operand_of(*state, "A<>t != 2", TEMPORAL_AF)->kind, EXPR_CLOCK_TEST);
}

static void ctl_nests(void **state)
{
    assert_int_equal(operand_of(*state, "AG EF n == 1", TEMPORAL_AG)->temporal, TEMPORAL_EF);
    assert_int_equal(operand_of(*state, "EX A(E.s U n)", TEMPORAL_EX)->temporal, TEMPORAL_AU);
    assert_int_equal(operand_of(*state, "E(E.s U EG (n))", TEMPORAL_EU)->kind, EXPR_AT);
    assert_int_equal(assert_kind(*state, "(AF n) or not EX n", QUERY_FORMULA).formula->kind,
                     EXPR_OR);
    assert_int_equal(operand_of(*state, "EF AX", TEMPORAL_EF)->kind, EXPR_LOAD);
    assert_error(*state, "EF n and E.s", "it is unclear how far EF reaches");
    assert_error(*state, "E<> 1 + (EX n) > 0", "expected a number");
}

static void processes_are_looked_into(void **state)
{
    const struct expr *at = operand_of(*state, "E<> P(1 + 1).control", TEMPORAL_EF);
    assert_int_equal(at->kind, EXPR_AT);
    assert_int_equal(at->at.process, 1);
    assert_int_equal(at->at.location, 1);
    assert_true(expr_is(operand_of(*state, "E<> P(3).id", TEMPORAL_EF), 3));
    assert_int_equal(operand_of(*state, "E<> P(3).twice()", TEMPORAL_EF)->kind, EXPR_CALL);
    assert_int_equal(operand_of(*state, "E<> forall (i : id_t) P(i).x < i", TEMPORAL_EF)->count, 3);
    assert_kind(*state, "A[] (sum (i : id_t) P(i).control) <= 1", QUERY_FORMULA);
    assert_kind(*state, "A[] forall (i : id_t) i < 3 imply P(i + 1).idle", QUERY_FORMULA);
    assert_kind(*state, "A[] P(n).x < P(n).count", QUERY_FORMULA);
}

static void leads_to_may_have_a_deadline(void **state)
{
    assert_null(assert_kind(*state, "n-->E.s", QUERY_LEADS_TO).deadline);
    struct query query = assert_kind(*state, "n > 0 --> E.s within 2 * 5", QUERY_LEADS_TO);
    assert_int_equal(query.response->kind, EXPR_AT);
    assert_true(expr_is(query.deadline, 10));
    assert_error(*state, "n --> E.s within n", "a deadline must be constant");
    assert_error(*state, "n --> E<> n", "temporal operators cannot be nested");
}

static void extrema_take_integers_and_clocks(void **state)
{
    struct query query = assert_kind(*state, "sup{E.s}: sup +\n1, P(1).x", QUERY_SUP);
    assert_int_equal(query.formula->kind, EXPR_AT);
    assert_int_equal(query.term_count, 2);
    assert_string_equal(query.term_texts[0], "sup + 1");
    assert_int_equal(query.terms[1]->kind, EXPR_CLOCK_READ);
    assert_true(expr_is(assert_kind(*state, "inf: n", QUERY_INF).formula, 1));
    assert_kind(*state, "bounds: t", QUERY_BOUNDS);
    assert_kind(*state, "sup: d", QUERY_UNSUPPORTED);
}

static void other_tools_queries_are_unsupported(void **state)
{
    const char *queries[] = {"Pr[<=10](<> E.s)",     "simulate [<=5; 2] {n}",
                             "E[<=9; 5](max: n)",    "E[t<=9](min: n)",
                             "control: A[] n",       "E<> control: A<> n",
                             "{ n } control: A<> n", "A[] n under Safe",
                             "sat: Scenario",        "strategy S = minE(n)[<=3] : <> n"};
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        assert_contains(assert_kind(*state, queries[i], QUERY_UNSUPPORTED).reason, "not supported");
    }
}

static void wrong_queries_say_why(void **state)
{
    assert_error(*state, "E<> P(1).idel",
                 "query:1:5: process P(1) has no location or variable "
                 "'idel'; did you mean 'idle'?");
    assert_error(*state, "E<> idle", "did you mean 'P(1).idle'?");
    assert_error(*state, "E<> count", "did you mean 'P(1).count'?");
    assert_error(*state, "E<> P.idle", "say which P is meant, such as P(1)");
    assert_error(*state, "E<> P(4).idle", "there is no process P with these arguments");
    assert_error(*state, "E<> Unused.s", "'Unused' is not on the system line");
    assert_error(*state, "E<> bump()", "a query must have no side effects");
    assert_error(*state, "E<> n = 1", "a query must have no side effects");
    assert_error(*state, "A[] n => n", "this is not an operator");
    assert_error(*state, "n == 1", "a query needs E<>");
    assert_error(*state, "", "expected an expression");
    assert_error(*state, "E<> forall (n : id_t) nonsense", "unknown name");
    assert_int_equal(operand_of(*state, "E<> n", TEMPORAL_EF)->kind, EXPR_LOAD);
}

static void query_files_have_one_query_a_line(void **state)
{
    const char *text = "\uFEFF// heading\r\n\r\n/* E<> no\r\n*/\r\nE<> n // why \\\r\n"
                       "A[] n \\ \r\n  or /* a\r\nb */ E.s\r\nE<> $\r\nn --> n";
    const char *expected[] = {"E<> n", "A[] n or E.s", "E<> $", "n --> n"};
    const uint32_t lines[] = {5, 6, 9, 10};
    g_autofree char *path = temporary_file(".q", text, strlen(text));
    struct span *texts = NULL;
    size_t count = 0;
    struct diag diag = {0};
    assert_true(model_read_query_file(*state, path, &texts, &count, &diag));
    g_unlink(path);
    assert_int_equal(count, G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        struct query query = model_parse_query(*state, texts[i]);
        assert_string_equal(query.text, expected[i]);
        assert_int_equal(span_position(query.where).line, lines[i]);
        assert_int_equal(query.kind == QUERY_ERROR, i == 2);
    }
}

static void tchecker_names_may_hold_dots_and_keywords(void **state)
{
    assert_int_equal(operand_of(*state, "E<> P.1.and", TEMPORAL_EF)->kind, EXPR_AT);
    assert_int_equal(operand_of(*state, "E<> not + a.b > 1", TEMPORAL_EF)->kind, EXPR_BINARY);
    assert_int_equal(operand_of(*state, "E<> x[1] - x[0] < 2", TEMPORAL_EF)->kind, EXPR_CLOCK_TEST);
    assert_int_equal(operand_of(*state, "E<> red", TEMPORAL_EF)->count, 2);
    assert_int_equal(operand_of(*state, "E<> exit", TEMPORAL_EF)->kind, EXPR_AT);
    assert_error(*state, "E<> Q.twice", "'Q.twice' has two meanings");
    assert_error(*state, "E<> P.1.an", "did you mean 'P.1.and'?");
}

static void labels_ask_for_a_state_or_a_cycle(void **state)
{
    struct query query = model_label_query(*state, "red, green", false);
    assert_int_equal(query.formula->temporal, TEMPORAL_EF);
    assert_int_equal(query.formula->operands[0]->kind, EXPR_AND);
    query = model_label_query(*state, "red,green", true);
    assert_int_equal(query.kind, QUERY_BUCHI);
    assert_int_equal(query.term_count, 2);
    query = model_label_query(*state, "red,gren", false);
    assert_int_equal(query.kind, QUERY_ERROR);
    assert_contains(query.reason, "1:5: no location has the label 'gren'; did you mean 'green'?");
    assert_int_equal(model_label_query(*state, "", false).kind, QUERY_ERROR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(path_quantifiers_reach_to_the_end, read_uppaal, free_model),
        cmocka_unit_test_setup_teardown(ctl_nests, read_uppaal, free_model),
        cmocka_unit_test_setup_teardown(processes_are_looked_into, read_uppaal, free_model),
        cmocka_unit_test_setup_teardown(leads_to_may_have_a_deadline, read_uppaal, free_model),
        cmocka_unit_test_setup_teardown(extrema_take_integers_and_clocks, read_uppaal, free_model),
        cmocka_unit_test_setup_teardown(other_tools_queries_are_unsupported, read_uppaal,
                                        free_model),
        cmocka_unit_test_setup_teardown(wrong_queries_say_why, read_uppaal, free_model),
        cmocka_unit_test_setup_teardown(query_files_have_one_query_a_line, read_uppaal, free_model),
        cmocka_unit_test_setup_teardown(tchecker_names_may_hold_dots_and_keywords, read_tchecker,
                                        free_model),
        cmocka_unit_test_setup_teardown(labels_ask_for_a_state_or_a_cycle, read_tchecker,
                                        free_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
