/* Input past a stated limit is refused with its file and cause, and runs keep to their memory. */
#include "tests/cli/program.h"

#ifdef SANITIZED /* which maps terabytes */
#define IN_4_GIB ""
#else
#define IN_4_GIB "ulimit -v 4194304; "
#endif

#define CHECK_ST "check in.st --cycle 10ms -q 'A[] not y'"
#define PROGRAM "PROGRAM p VAR x AT %IX0.0 : BOOL; y : BOOL; n : INT; "
#define PLCOPEN "<project xmlns='http://www.plcopen.org/xml/tc6_0201'>"
#define CAMPAIGN "campaign in.yaml -o results"
#define PROCESS(edge) "process P() { state a; init a; trans a -> a { " edge " }; } system P;"
#define MANY_CLOCKS "clock x[501]; chan c; ", "", 0, PROCESS("sync c!;"), "limit of 500 clocks"

/* The file is the head, then the body again and again with its count for '@', then the tail. */
struct excess {
    const char *command, *file, *head, *body;
    size_t count;
    const char *tail, *cause;
};

static void write_excess(const struct excess *excess)
{
    g_autoptr(GString) text = g_string_new(excess->head);
    for (size_t i = 0; i < excess->count; i++) {
        for (const char *at = excess->body; *at; at++) {
            if (*at == '@') {
                g_string_append_printf(text, "%zu", i);
            } else {
                g_string_append_c(text, *at);
            }
        }
    }
    scratch_write(excess->file, g_string_append(text, excess->tail)->str);
}

static void assert_all_refused(const struct excess *excesses, size_t count)
{
    for (const struct excess *each = excesses; each < excesses + count; each++) {
        write_excess(each);
        const struct run *run = run_expecting(2, IN_4_GIB "foliot %s", each->command);
        assert_true(g_str_has_prefix(run->err, each->file));
        assert_contains(run->err, each->cause);
    }
}

static void plc_programs_past_a_limit_are_refused(void **state)
{
    (void)state;
    static const struct excess excesses[] = {
        {CHECK_ST, "in.st", PROGRAM "END_VAR y := ", "(", 1001, "", "more than 1000 deep"},
        {CHECK_ST, "in.st", PROGRAM "END_VAR ", "IF x THEN ", 1001, "", "more than 1000 deep"},
        {CHECK_ST, "in.st", PROGRAM "END_VAR ", ";", 1 << 22, "", "4194304 words and symbols"},
        {CHECK_ST, "in.st", PROGRAM "a : ARRAY[0..1048576] OF INT; END_VAR ", "", 0, "END_PROGRAM",
         "1048576 values"},
        {CHECK_ST, "in.st", PROGRAM "a : ARRAY[1..30000] OF INT; END_VAR ", "a[n] := @;", 200,
         "END_PROGRAM", "4194304 elements"},
        {CHECK_ST, "in.st", PROGRAM "END_VAR WHILE TRUE DO y := NOT y; END_WHILE; ", "", 0,
         "END_PROGRAM", "limit of 1000000 turns"},
        {"lint in.xml", "in.xml", PLCOPEN, "<types>", 201, "", "nested too deeply"},
        {"lint in.xml", "in.xml", "<!DOCTYPE project [<!ATTLIST pou name CDATA 'p'>]>" PLCOPEN, "",
         0, "", "default values"},
    };
    assert_all_refused(excesses, G_N_ELEMENTS(excesses));
}

static void traces_suites_and_words_past_a_limit_are_refused(void **state)
{
    (void)state;
    enum { OBJECTS = 1 << 23, DIGITS = 100001 };
    static const struct excess excesses[] = {
        {"simulate examples/fischer.xta --replay in.json", "in.json", "[", "{},", OBJECTS, "{}]",
         "33554432 JSON values"},
        {"simulate examples/plc/water.xml --cycle 1s --replay in.json", "in.json", "[", "{},",
         OBJECTS, "{}]", "33554432 JSON values"},
        {"testrun . -- true", "./manifest.json", "[", "{},", OBJECTS, "{}]",
         "33554432 JSON values"},
        {"simulate examples/fischer.xta --replay in.json", "in.json",
         "{\"format\": \"foliot-trace\", \"version\": 1, \"traces\": [{\"steps\": [], "
         "\"final_delay\": \"",
         "7", DIGITS, "\"}]}", "100000 characters"},
        {"accepts examples/modem.tck in.words", "in.words", "", "7", DIGITS, " dial",
         "100000 characters"},
        {"accepts examples/modem.tck in.words", "in.words", "", "\n", 10000001, "",
         "10000000 words"},
    };
    assert_all_refused(excesses, G_N_ELEMENTS(excesses));
}

static void campaigns_past_a_limit_are_refused(void **state)
{
    (void)state;
    static const struct excess excesses[] = {
        {CAMPAIGN, "in.yaml", "", "[", 33, "", "nested too deeply"},
        {CAMPAIGN, "in.yaml", "jobs: [&a {model: []}", ", *a", 1000, "]", "'model' is empty"},
        {CAMPAIGN, "in.yaml", "jobs: [", "&a@ x, ", 10001, "x]", "10,000 anchors"},
        {CAMPAIGN, "in.yaml", "jobs: [{model: '", "{a,{b,c}}", 12, "'}]", "200000 choices"},
        {CAMPAIGN, "in.yaml", "jobs: [{model: examples/fischer.xta, define: {", "N@: [1, 2], ", 18,
         "M: 1}}]", "200000 jobs"},
        {CAMPAIGN, "in.yaml",
         "jobs: [{}, &a {model: examples/press.tck, define: {A: &v [1, 2, 3, 4], B: *v, C: *v}}",
         ", *a", 4000, "]", "200000 jobs"},
    };
    assert_all_refused(excesses, G_N_ELEMENTS(excesses));
}

static void models_past_a_limit_are_refused_by_every_command(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "explore in.xta", "convert in.xta -o out.tck", "determinize in.xta -o out.tck",
        "testgen in.xta -o suite", "testrun --online in.xta -- true"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const struct excess excesses[] = {
            {commands[i], "in.xta", "clock x[4096]; ", "", 0, PROCESS(""), "4095"},
            {commands[i], "in.xta", "int v[4194305]; ", "", 0, PROCESS(""), "4194304"},
            {commands[i], "in.xta", "", "", 0,
             PROCESS("select i : int[0, 30000], j : int[0, 30000];"), "67108864"},
        };
        assert_all_refused(excesses, G_N_ELEMENTS(excesses));
    }
    assert_all_refused(&(struct excess){commands[0], "in.xta", "clock x; ", "", 0,
                                        PROCESS("guard x > 1073741823;"), "1073741822"},
                       1);
}

static void test_generation_past_a_limit_is_refused(void **state)
{
    (void)state;
    static const struct excess excesses[] = {
        {"testgen in.tck --inputs e --outputs o -o suite", "in.tck", "system:s\nevent:e\nevent:o\n",
         "process:P@\nlocation:P@:a{initial:}\nlocation:P@:b{initial:}\nedge:P@:a:b:e\n", 21, "",
         "1048576 initial states"},
        {"determinize in.xta -o out.tck", "in.xta", MANY_CLOCKS},
        {"accepts in.xta examples/modem.words", "in.xta", MANY_CLOCKS},
        {"testgen in.xta -o suite", "in.xta", MANY_CLOCKS},
        {"testrun --online in.xta -- true", "in.xta", MANY_CLOCKS},
        {"testgen examples/coffee/machine.xta --purpose in.tck -o suite", "in.tck",
         "system:s\nevent:coin\nint:1:0:2000000000:0:n\nprocess:P\nlocation:P:a{initial:}\n"
         "location:P:b{labels: accepting}\nedge:P:a:a:coin{do: n = n + 1}\n",
         "", 0, "", "1048576 discrete states"},
    };
    assert_all_refused(excesses, G_N_ELEMENTS(excesses));
}

/* One step has 2^40 ways to receive, or 2^500 silent ones with zones of 2 MB. */
static void a_limit_ends_the_work_on_one_state_of_a_specification(void **state)
{
    (void)state;
    static const char *const commands[] = {"determinize in.xta -o out.tck",
                                           "accepts in.xta in.words", "testgen in.xta -o suite",
                                           "testrun --online in.xta"};
    static const char *const models[] = {
        "broadcast chan c; process P(const int[1, 40] i) { clock x; state a; init a;"
        "  trans a -> a { guard x > i; sync c?; }; } system P;",
        "clock x[500]; chan c; process P() { state a; init a; trans a -> a { sync c?; },"
        "  a -> a { select i : int[0, 499]; guard x[i] == 2; assign x[i] = 0; }; } system P;"};
    scratch_write(
        "mute.sh",
        "read l; echo ready; while read verb l; do [ $verb = wait ] && echo waited; done");
    scratch_write("in.words", "200 c 200 c\n");
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        scratch_write("in.xta", models[i]);
        for (size_t k = 0; k < G_N_ELEMENTS(commands); k++) {
            const struct run *run = run_expecting(
                3, "timeout -s KILL 60 foliot %s --time-limit 0.1 %s 2>&1", commands[k],
                g_str_has_prefix(commands[k], "testrun") ? "-- sh mute.sh" : "");
            assert_contains(run->out, "the time limit");
        }
    }
}

/* Each run of f is within the limit on rounds, but one state or goal needs thousands of them. */
static void a_limit_ends_the_code_of_one_state(void **state)
{
    (void)state;
#define SLOW                                                                                       \
    "int v; int f(int i) { int[0, 1 << 30] k = 0; while (k < N + v) k++; return k % 2 + i; }"
    static const char *const models[][2] = {
        {SLOW PROCESS("select i : int[0, 5000]; guard f(i) >= 0;"), "v == 0"},
        {SLOW PROCESS("select i : int[0, 5000]; assign v = f(i) % 1;"), "v == 0"},
        {SLOW PROCESS("assign v = 1 - v;"), "(forall (i : int[0, 5000]) f(i) >= 0)"}};
    static const char *const forms[][2] = {
        {"A[] ", ""}, {"E[] ", ""}, {"AG (EF ", ")"}, {"sup{", "}: v"}};
    static const int rounds[] = {200000, 20000000};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(forms); k++) {
            g_autofree char *text =
                g_strdup_printf("const int N = %d; %s", rounds[(i + k) % 2], models[i][0]);
            scratch_write("in.xta", text);
            const struct run *run = run_expecting(
                3, "timeout -s KILL 60 foliot check in.xta -q '%s%s%s' --time-limit 0.1 --json",
                forms[k][0], models[i][1], forms[k][1]);
            assert_string_equal(verdicts(run), "unknown");
            assert_contains(run->out, "the time limit");
        }
    }
}

static void constants_share_one_limit_on_their_rounds(void **state)
{
    (void)state;
    assert_all_refused(
        &(struct excess){"lint in.xta", "in.xta",
                         "int f() { int[0, 1 << 30] k = 0; while (k < 900000) k++; return 1; }",
                         "const int k@ = f();", 200, PROCESS(""), "100000000 loop rounds"},
        1);
}

/* Its two million edges take some hundred MiB. */
static void memory_that_runs_out_outside_a_search_gives_no_answer(void **state)
{
    (void)state;
#ifdef SANITIZED
    skip();
#endif
    scratch_write("wide.xta",
                  "int v; " PROCESS(
                      "select i : int[0, 2000], j : int[0, 1000]; guard v == i; assign v = j;"));
    static const char *const commands[] = {"foliot explore wide.xta --json --memory-limit 30M",
                                           "ulimit -v 250000; foliot explore wide.xta --json"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const struct run *run = run_expecting(3, "%s", commands[i]);
        assert_string_equal(run->err, "wide.xta: error: the memory limit was reached\n");
        assert_string_equal(text_member(run->json, "verdict"), "unknown");
    }
}

static void large_models_are_refused_before_they_are_parsed(void **state)
{
    (void)state;
    static const struct excess excesses[] = {
        {"lint in.xml", "in.xml", "<nta>", " ", 32 << 20, "", "limit of 32 MiB"},
        {"lint in.xta", "in.xta", PROCESS(""), " ", 32 << 20, "", "limit of 32 MiB"},
        {"lint in.st", "in.st", PROGRAM, " ", 32 << 20, "", "limit of 32 MiB"},
        {"lint examples/fischer.xta in.q", "in.q", "E<> true", " ", 32 << 20, "",
         "limit of 32 MiB"},
        {"lint in.tck", "in.tck", "system:s", " ", 128 << 20, "", "limit of 128 MiB"},
    };
    assert_all_refused(excesses, G_N_ELEMENTS(excesses));
}

static void long_names_and_long_searches_are_refused(void **state)
{
    (void)state;
    static const struct excess excesses[] = {
        {"lint in.xta", "in.xta", "int ", "n", 1001, "; " PROCESS(""), "limit of 1000 bytes"},
        {"lint in.xml", "in.xml", "<nta><template><name>", "n", 1001, "</name></template></nta>",
         "limit of 1000 bytes"},
        {"lint in.xta", "in.xta", "struct { int ", "f@, ", 20000,
         "last; } s; " PROCESS("guard forall (i : int[1, 60000]) s.last < i;"), "67108864"},
        {"lint in.xta", "in.xta", "chan c[100000]; chan priority ", "c, ", 12000,
         "default; " PROCESS(""), "67108864"},
        {"lint in.st", "in.st", PROGRAM "END_VAR END_PROGRAM CONFIGURATION c ", "PROGRAM i@ : p; ",
         9000, "END_CONFIGURATION", "8388608 steps"},
    };
    assert_all_refused(excesses, G_N_ELEMENTS(excesses));
}

static void words_are_counted_over_all_texts_of_an_xml_file(void **state)
{
    (void)state;
    g_autofree char *words = g_strnfill(1 << 20, ';');
    g_autofree char *declaration = g_strconcat("<declaration>", words, "</declaration>", NULL);
    g_autofree char *body = g_strconcat("<body><ST>", words, "</ST></body>", NULL);
    const struct excess excesses[] = {
        {"lint in.xml", "in.xml", "<nta>", declaration, 5, "</nta>", "4194304 words"},
        {"lint in.xml", "in.xml", PLCOPEN "<pou name='p' pouType='program'>", body, 5,
         "</pou></project>", "4194304 words"},
    };
    assert_all_refused(excesses, G_N_ELEMENTS(excesses));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plc_programs_past_a_limit_are_refused),
        cmocka_unit_test(traces_suites_and_words_past_a_limit_are_refused),
        cmocka_unit_test(campaigns_past_a_limit_are_refused),
        cmocka_unit_test(models_past_a_limit_are_refused_by_every_command),
        cmocka_unit_test(test_generation_past_a_limit_is_refused),
        cmocka_unit_test(a_limit_ends_the_work_on_one_state_of_a_specification),
        cmocka_unit_test(a_limit_ends_the_code_of_one_state),
        cmocka_unit_test(constants_share_one_limit_on_their_rounds),
        cmocka_unit_test(memory_that_runs_out_outside_a_search_gives_no_answer),
        cmocka_unit_test(large_models_are_refused_before_they_are_parsed),
        cmocka_unit_test(long_names_and_long_searches_are_refused),
        cmocka_unit_test(words_are_counted_over_all_texts_of_an_xml_file),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
