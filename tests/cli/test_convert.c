/* The convert command. tests/oracle/test_convert.c tries the translations on random models. */
#include "tests/cli/program.h"

#define ONE_EDGE(declarations, labels)                                                             \
    declarations " process P() { state a, b; init a; trans a -> b { " labels " }; } system P;"

static const char *const formats[] = {"xml", "xta", "tck"};

static void assert_verdicts_everywhere(const char *model, const char *queries, int status,
                                       const char *expected)
{
    scratch_write("in.xta", model);
    scratch_write("in.q", queries);
    assert_string_equal(verdicts(run_expecting(status, "foliot check in.xta in.q --json")),
                        expected);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        run_expecting(0, "foliot convert in.xta in.q -o out.%s", formats[i]);
        const struct run *run =
            run_expecting(status, "foliot check out.%s %s --json", formats[i], i ? "out.q" : "");
        assert_string_equal(verdicts(run), expected);
    }
}

static void structs_references_and_tables_survive(void **state)
{
    (void)state;
    assert_verdicts_everywhere(
        ONE_EDGE("typedef struct { int[0,9] key; bool on[2]; } item; typedef int[1,3] id;"
                 "item all[id] = {{3, {true, false}}, {1, {false, true}}, {2, {true, true}}};"
                 "const int table[2][2] = {{5, 6}, {7, 8}}; int i = 1, end, total;"
                 "void swap(item &p, item &q) { item t = p; p = q; q = t; }"
                 "item least(item p, item q) { if (p.key < q.key) return p; return q; }"
                 "int find(item &list[id], int key) {"
                 "  for (k : id) { if (list[k].key == key) return k; } return 0; }"
                 "void add() { do { total += table[end % 2][end / 2]; } while (++end < 4); }",
                 "guard find(all, 2) == 3 || all[i] == all[2];"
                 "assign swap(all[i], all[i + 1]), all[3] = least(all[1], all[2]), add();"),
        "E<> P.b\n"
        "A[] P.b imply all[1].key == 1 && all[2].on[0] && all[3] == all[1] && total == 26\n"
        "E<> find(all, 2) == 0 && (total & 10 | 1 << i) == 10\n"
        "E<> P.a && find(all, 1) != 2\n",
        1, "satisfied satisfied satisfied violated");
}

static void run_time_errors_stay_errors(void **state)
{
    (void)state;
    static const char *const models[] = {
        ONE_EDGE("int[0,1] n = 1;", "assign n++;"),
        ONE_EDGE("int a[2][2], i = 2;", "assign a[0][i] = 1;"),
        ONE_EDGE("const int a[2] = {1, 2}; int i = 2;", "guard a[i] > 0;"),
        ONE_EDGE("int i = 2; bool f(int[0,1] k) { return true; }", "guard f(i);"),
        ONE_EDGE("int a[2], i = 2; bool f() { int k = a[i]; return true; }", "guard f();"),
        ONE_EDGE("int a[2], i = 2; void f(int &r) { }", "assign f(a[i]);"),
        ONE_EDGE("int i; int f() { if (i) return 1; }", "assign i = f();"),
        ONE_EDGE("broadcast chan c[2]; int i = 2;", "sync c[i]!;"),
        ONE_EDGE("int[1,2] n; int i;", "assign n = i;"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        assert_verdicts_everywhere(models[i], "A[] true", 2, "error");
    }
}

static void what_a_language_lacks_is_refused_by_name(void **state)
{
    (void)state;
    static const struct {
        const char *model, *format, *words;
    } cases[] = {
        {ONE_EDGE("urgent broadcast chan u;", "sync u!;"), "tck", "the channel u is urgent"},
        {ONE_EDGE("meta int m;", "assign m = 1;"), "tck", "the meta variable m"},
        {ONE_EDGE("double d;", "guard d > 1;"), "xml", "a double"},
        {"clock x; process P() { state a { x' == 0 }; init a; } system P;", "tck", "stopwatch"},
        {"system:s\nprocess:P\nlocation:P:a{initial:}\nlocation:P:b{initial:}\n", "xta",
         "P has more than one initial location"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        scratch_write("model", cases[i].model);
        const struct run *run = run_expecting(2, "foliot convert model -o no.%s", cases[i].format);
        assert_contains(run->err, cases[i].words);
        assert_true(g_regex_match_simple("^model:\\d+:\\d+: error", run->err, 0, 0));
        run_expecting(0, "test ! -e no.%s", cases[i].format);
    }
}

static void clashing_names_are_kept_apart(void **state)
{
    (void)state;
    scratch_write("names.tck",
                  "system:s\nevent:chan\nint:1:0:1:0:P\nint:1:0:1:0:a\nint:1:0:1:0:a.b\n"
                  "int:1:0:2:2:a_b\nprocess:P\nlocation:P:init{initial:}\n"
                  "location:P:a{labels:done}\n"
                  "edge:P:init:a:chan{provided:a_b==2 : do:a=1;P=1;a.b=1}\n");
    run_expecting(0, "foliot convert names.tck -l done -q 'A[] a_b == 2' -o names.XTA");
    run_expecting(0, "foliot check names.XTA names.q");
}

static void names_for_tchecker_have_no_dots(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(0, "foliot convert examples/fischer.xta -o f.tck; cat f.tck");
    assert_contains(run->out, "clock:1:P_1_x\n");
}

static void definitions_and_embedded_queries_are_carried(void **state)
{
    (void)state;
    run_expecting(0, "foliot convert examples/fischer.xta -D N=2 -q 'E<> P(2).cs' -o two.xml");
    assert_int_equal(
        count_member(run_expecting(0, "foliot lint two.xml --json")->json, "processes"), 2);
    assert_contains(run_expecting(0, "foliot check two.xml")->out, "P_2.cs");
}

static void the_users_files_are_not_replaced(void **state)
{
    (void)state;
    run_expecting(0, "cp examples/fischer.xta examples/fischer.q .");
    const struct run *run =
        run_expecting(0, "foliot convert fischer.xta -q 'E<> true' -o fischer.tck --json");
    assert_string_equal(text_member(run->json, "queries"), "fischer.tck.q");
    assert_contains(run_expecting(2, "foliot convert fischer.xta -o ./fischer.xta")->err, "input");
    run_expecting(0, "cmp fischer.q examples/fischer.q && cmp fischer.xta examples/fischer.xta");
    run_expecting(0, "cp fischer.q mine.q && cp fischer.q mine.tck.q");
    assert_contains(run_expecting(2, "foliot convert fischer.xta -q 'E<> true' -o mine.tck")->err,
                    "mine.tck.q");
    run_expecting(0, "cmp fischer.q mine.q && cmp fischer.q mine.tck.q && [ ! -e mine.tck ]");
    assert_contains(run_expecting(2, "foliot convert fischer.xta -o f.pdf")->err, ".svg");
    assert_contains(run_expecting(2, "foliot convert fischer.xta")->err, "no output");
}

static void drawings_keep_coordinates_and_words(void **state)
{
    (void)state;
    scratch_write(
        "drawn.xml",
        "<nta><declaration>const int N = 3; clock x;</declaration><template><name>P</name>"
        "<location id='a' x='115' y='215'><name>a</name><label kind='comments'>"
        "&lt;/svg&gt; \"q\" \\N &amp;lt;</label></location><location id='b' x='400' y='0'/>"
        "<init ref='a'/><transition><source ref='a'/><target ref='b'/>"
        "<label kind='guard'>x &lt; N</label><nail x='333' y='444'/></transition>"
        "</template><system>system P;</system></nta>");
    const struct run *run =
        run_expecting(0, "foliot convert drawn.xml -o drawn.svg; cat drawn.svg");
    assert_contains(run->out, "x=\"100\" y=\"200\" width=\"30\"");
    assert_contains(run->out, "Q333 444");
    assert_contains(run->out, ">x &lt; N<");
    assert_contains(run->out, "&lt;/svg&gt; &quot;q&quot; \\N &amp;lt;");
    run = run_expecting(0, "foliot convert drawn.xml -o drawn.dot && dot -Tsvg drawn.dot");
    assert_contains(run->out, "&lt;/svg&gt; &quot;q&quot; \\N &amp;lt;");
    run = run_expecting(0, "foliot convert drawn.xml -o again.xml; cat again.xml");
    assert_contains(run->out, "<nail x=\"333\" y=\"444\"/>");
}

static void graphviz_is_not_essential(void **state)
{
    (void)state;
    assert_string_equal(run_expecting(0, "foliot convert examples/press.tck -o p.svg")->err, "");
    const struct run *run = run_expecting(
        0, "f=$(command -v foliot); PATH=/nowhere $f convert examples/press.tck -o p.svg");
    assert_int_equal(occurrences(run->err, "'dot' is not installed"), 1);

    enum { LOCATIONS = 4000 };
    g_autoptr(GString) model =
        g_string_new("system:s\nevent:e\nprocess:P\nlocation:P:l0{initial:}\n");
    for (int i = 1; i < LOCATIONS; i++) {
        g_string_append_printf(model, "location:P:l%d\nedge:P:l%d:l%d:e\n", i, i / 3, i);
    }
    scratch_write("large.tck", model->str);
    run = run_expecting(0, "foliot convert large.tck -o l.svg && grep -c data-location l.svg");
    assert_contains(run->out, "4000");
}

static void a_reserved_word_is_renamed_with_one_warning(void **state)
{
    (void)state;
    scratch_write("words.tck", "system:s\nevent:e\nprocess:P\nlocation:P:urgent{initial:}\n"
                               "process:Q\nlocation:Q:urgent{initial:}\n");
    const struct run *run = run_expecting(0, "foliot convert words.tck -o words.xta");
    assert_int_equal(occurrences(run->err, "'urgent' is a reserved word"), 1);
    run_expecting(0, "foliot check words.xta -q 'A[] P.urgent_2 and Q.urgent_2'");
}

static void a_junction_of_one_number_is_still_0_or_1(void **state)
{
    (void)state;
    assert_verdicts_everywhere(ONE_EDGE("const bool on = true; int v = 5, m, n;",
                                        "guard (on && v) == 1;"
                                        "assign m = on && v, n = 2 * (v || !on);"),
                               "E<> P.b && m == 1 && n == 2\nA[] (on && v) + 1 == 2\n", 0,
                               "satisfied satisfied");
}

/* The body is too long to be spliced into its caller, until its idle stores are dropped. */
static void statements_after_a_dropped_one_survive(void **state)
{
    (void)state;
    g_autoptr(GString) model = g_string_new("int m, n; void f(int &r) { r++; r++; ");
    for (int i = 0; i < 40; i++) {
        g_string_append_printf(model, "int idle%d = 1; ", i);
    }
    g_string_append(model, ONE_EDGE("}", "assign f(m), n = 7;"));
    assert_verdicts_everywhere(model->str, "E<> P.b && m == 2 && n == 7", 0, "satisfied");
}

static void a_query_whose_quantifier_folds_away_is_about_the_initial_state(void **state)
{
    (void)state;
    assert_verdicts_everywhere(ONE_EDGE("const bool on = false; int v;", "assign v = 1;"),
                               "v == 1 || (on && EF P.b)\nv == 0 || (on && EF P.b)\non && EF P.b\n",
                               1, "violated satisfied violated");
}

static void an_open_comment_swallows_no_other_query(void **state)
{
    (void)state;
    scratch_write("in.xta", ONE_EDGE("", ""));
    run_expecting(0, "foliot convert in.xta -q 'E<> P.a /* so' -q 'A[] P.a' -o out.xta");
    assert_string_equal(verdicts(run_expecting(2, "foliot check out.xta out.q --json")),
                        "error violated");
}

static void branchpoints_may_outnumber_locations(void **state)
{
    (void)state;
    enum { BRANCHPOINTS = 140 };
    g_autoptr(GString) model = g_string_new("process P() { state a; branchpoint b0");
    for (int i = 1; i < BRANCHPOINTS; i++) {
        g_string_append_printf(model, ", b%d", i);
    }
    g_string_append(model, "; init a; trans a -> b0 { }, b0 -> a { }; } system P;");
    scratch_write("forks.xta", model->str);
    const struct run *run = run_expecting(0, "foliot convert forks.xta -o f.svg; cat f.svg");
    assert_int_equal(occurrences(run->out, "<rect class=\"branchpoint\""), BRANCHPOINTS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structs_references_and_tables_survive),
        cmocka_unit_test(run_time_errors_stay_errors),
        cmocka_unit_test(what_a_language_lacks_is_refused_by_name),
        cmocka_unit_test(clashing_names_are_kept_apart),
        cmocka_unit_test(names_for_tchecker_have_no_dots),
        cmocka_unit_test(definitions_and_embedded_queries_are_carried),
        cmocka_unit_test(the_users_files_are_not_replaced),
        cmocka_unit_test(drawings_keep_coordinates_and_words),
        cmocka_unit_test(graphviz_is_not_essential),
        cmocka_unit_test(a_reserved_word_is_renamed_with_one_warning),
        cmocka_unit_test(a_junction_of_one_number_is_still_0_or_1),
        cmocka_unit_test(statements_after_a_dropped_one_survive),
        cmocka_unit_test(a_query_whose_quantifier_folds_away_is_about_the_initial_state),
        cmocka_unit_test(an_open_comment_swallows_no_other_query),
        cmocka_unit_test(branchpoints_may_outnumber_locations),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
