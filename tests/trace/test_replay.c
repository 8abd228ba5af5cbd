/* Trace files that are wrong in each way, and loops that do and do not close. */
#include "core/trace/trace_file.h"
#include "tests/trace/support.h"

#include <glib/gstdio.h>

#define EDGE(process, from, to) "{'process':'" #process "','from':'" #from "','to':'" #to "'}"
#define STEP(delay, ...) "{'delay':'" #delay "','edges':[" __VA_ARGS__ "]}"

/* Gives the file's errors, or else the trace's fault, or else "legal". */
static char *verdict_on_file(const char *model_text, const char *quoted)
{
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    g_autofree char *path = temporary_file(".json", text, strlen(text));
    struct model *model = read_model(model_text);
    struct diag diag = {0};
    json_t *file = trace_file_read(path, &diag);
    char *verdict = g_strdup(diag.first_error);
    if (file) {
        struct saved_trace saved = trace_file_get(file, 0, model->network);
        verdict = saved_trace_replay(&saved);
        saved_trace_clear(&saved);
    }
    json_decref(file);
    diag_clear(&diag);
    model_free(model);
    g_remove(path);
    return verdict ? verdict : g_strdup("legal");
}

/* `rest` is more members of the trace, each with a comma before it. */
static void assert_replay(const char *model, const char *steps, const char *rest,
                          const char *expected)
{
    g_autofree char *file = g_strdup_printf(
        "{'format':'foliot-trace','version':1,'traces':[{'steps':[%s]%s}]}", steps, rest);
    g_autofree char *verdict = verdict_on_file(model, file);
    assert_contains(verdict, expected);
}

static const char chain[] = "clock x; process P() { state a {x <= 3}, b, c; urgent b; init a;"
                            "trans a -> b { guard x > 1; }, b -> c { }; } system P;";

static void a_delay_must_fit_guards_invariants_and_urgency(void **state)
{
    (void)state;
    assert_replay(chain, STEP(3, EDGE(P, a, b)) "," STEP(0, EDGE(P, b, c)), "", "legal");
    assert_replay(chain, STEP(1.000000000000000000000001, EDGE(P, a, b)), "", "legal");
    assert_replay(chain, STEP(1, EDGE(P, a, b)), "",
                  "step 1: P: a -> b cannot be taken: the guard of P needs x > 1 (x = 1)");
    assert_replay(chain, STEP(3.001, EDGE(P, a, b)), "",
                  "step 1: a delay of 3001/1000 is not allowed: the invariant of P.a needs x <= 3");
    assert_replay(chain, STEP(2, EDGE(P, a, b)) "," STEP(0.5, EDGE(P, b, c)), "",
                  "step 2: a delay of 1/2 is not allowed: P is in the urgent location b");
    assert_replay(chain, "", ",'final_delay':4", "the end: a delay of 4 is not allowed");
}

static void locations_and_edges_must_be_the_models(void **state)
{
    (void)state;
    assert_replay(chain, STEP(0, EDGE(P, b, c)), "", "cannot be taken: P is in a");
    assert_replay(chain, STEP(2, EDGE(P, a, c)), "", "step 1: the model has no single edge");
    assert_replay(chain, STEP(0, EDGE(P, a, b)) "," STEP(0, EDGE(Q, a, c)), "",
                  "step 1: P: a -> b");
    assert_replay(chain, "", ",'start':{'P':'c'}", "the start: P does not start in c");
    assert_replay(chain, "", ",'start':{'P':'z'}", "the model has no location P.z");
}

static void namesakes_are_told_apart_by_their_place(void **state)
{
    (void)state;
    const char *model =
        "int n; process P() { state a; init a; trans a -> a { guard n; }, a -> a { };}"
        "system P;";
    assert_replay(model, STEP(0, EDGE(P, a, a)), "", "no single edge");
    assert_replay(model, STEP(0, "{'process':'P','from':'a','to':'a','nth':2}"), "", "legal");
    assert_replay(model, STEP(0, "{'process':'P','from':'a','to':'a','nth':3}"), "", "no single");
}

static void the_edges_must_form_an_action(void **state)
{
    (void)state;
    const char *model =
        "chan c; broadcast chan d;"
        "process S() { state a, b, e; init a; trans a -> b { sync c!; }, a -> e { sync d!; }; }"
        "process R() { state a, b, e; init a; trans a -> b { sync c?; }, a -> e { sync d?; }; }"
        "A = R(); B = R(); system S, A, B;";
    const char *const mismatches[] = {
        STEP(0, EDGE(S, a, b)),
        STEP(0, EDGE(A, a, b)),
        STEP(0, EDGE(A, a, b) "," EDGE(S, a, b)),
        STEP(0, EDGE(S, a, b) "," EDGE(A, a, e)),
        STEP(0, EDGE(S, a, b) "," EDGE(A, a, b) "," EDGE(B, a, b)),
        STEP(0, EDGE(S, a, e) "," EDGE(B, a, e) "," EDGE(A, a, e)),
        STEP(0, EDGE(S, a, e) "," EDGE(A, a, e) "," EDGE(A, a, e) "," EDGE(B, a, e)),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mismatches); i++) {
        assert_replay(model, mismatches[i], "", "does not join exactly these edges");
    }
    assert_replay(model, STEP(0, EDGE(S, a, e) "," EDGE(A, a, e)), "", "B: a -> e must take part");
    assert_replay(model, STEP(0, EDGE(S, a, e) "," EDGE(A, a, e) "," EDGE(B, a, e)), "", "legal");
}

static void a_sync_vector_needs_all_its_parties(void **state)
{
    (void)state;
    const char *model = "system:s\nevent:e\nprocess:P\nlocation:P:a{initial:}\nedge:P:a:a:e\n"
                        "process:Q\nlocation:Q:a{initial:}\nedge:Q:a:a:e\nsync:P@e:Q@e?\n";
    assert_replay(model, STEP(0, EDGE(P, a, a) "," EDGE(Q, a, a)), "", "legal");
    assert_replay(model, STEP(0, EDGE(P, a, a)), "", "Q: a -> a must take part");
    assert_replay(model, STEP(0, EDGE(Q, a, a)), "", "does not join");
}

static void the_ending_must_be_true(void **state)
{
    (void)state;
    const char *whole = STEP(2, EDGE(P, a, b)) "," STEP(0, EDGE(P, b, c));
    assert_replay(chain, whole, ",'ending':'deadlock'", "legal");
    assert_replay(chain, whole, ",'ending':'idle'", "legal");
    assert_replay(chain, whole, ",'ending':'time-lock'", "time can still pass");
    assert_replay(chain, whole, ",'ending':'error'", "there is no run-time error");
    assert_replay(chain, "", ",'ending':'deadlock'", "an action is still possible");
    assert_replay(chain, "", ",'ending':'idle'", "time cannot pass for ever");

    const char *stuck = "clock x; process P() { state a {x <= 3}; init a; } system P;";
    assert_replay(stuck, "", ",'final_delay':3,'ending':'time-lock'", "legal");
    assert_replay(stuck, "", ",'final_delay':2,'ending':'time-lock'", "time can still pass");
}

static void assert_loop(const char *labels, const char *steps, const char *expected)
{
    g_autofree char *model = g_strdup_printf(
        "clock x, y; int n; process P() { state a; init a; trans a -> a { %s }; } system P;",
        labels);
    assert_replay(model, steps, ",'ending':'loop','loop_start':2", expected);
}

#define TURNS(first, second) STEP(first, EDGE(P, a, a)) "," STEP(second, EDGE(P, a, a))

static void a_loop_must_come_back_to_an_equivalent_state(void **state)
{
    (void)state;
    assert_loop("guard x >= 1; assign x = 0;", TURNS(1, 5), "legal");
    assert_loop("assign n++;", TURNS(0, 0), "the locations or variables differ");
    /* y would pass 10 after a few more rounds. */
    assert_loop("guard x >= 1 && y < 10; assign x = 0;", TURNS(1, 1), "y was 1 and is 2");
    /* Ever shorter delays keep y below 1. */
    assert_loop("guard x > 0 && y < 1; assign x = 0;", TURNS(0.5, 0.25), "legal");
    assert_loop("guard x >= 1 && y > 2; assign x = 0;", TURNS(3, 1), "legal");
    assert_loop("guard x >= 1 && y - x < 9; assign x = 0;", TURNS(1, 1), "does not close");
}

static void a_malformed_file_is_refused_with_its_cause(void **state)
{
    (void)state;
    const char *const delays[] = {"'-1'", "-1", "'1/0'", "'1e3'", "0.5", "''", "'1/'", "null"};
    for (size_t i = 0; i < G_N_ELEMENTS(delays); i++) {
        g_autofree char *step =
            g_strdup_printf("{'delay':%s,'edges':[%s]}", delays[i], EDGE(P, a, b));
        assert_replay(chain, step, "", "trace 1, step 1: \"delay\" must be");
    }
    assert_replay(chain, STEP(1, ""), "", "\"edges\" must be");
    assert_replay(chain, STEP(1, "{'process':'P'}"), "", "an edge must have");
    assert_replay(chain, "", ",'ending':'loop','loop_start':1", "\"loop_start\" must be");
    assert_replay(chain, "", ",'ending':'soon'", "\"ending\" must be");
    assert_replay(chain, "", ",'start':3", "\"start\" must");
    const char *const files[][2] = {
        {"{'format':\n}", ":2:1: this is not JSON"},
        {"[]", "not a trace file"},
        {"{'format':'foliot-trace','version':2}", "only version 1"},
        {"{'format':'foliot-trace','version':1,'traces':[]}", "holds no trace"},
        {"\xEF\xBB\xBF{'format':'foliot-trace',\r\n'version':1,'traces':[{'steps':[]}]}", "legal"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *verdict = verdict_on_file(chain, files[i][0]);
        assert_contains(verdict, files[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_delay_must_fit_guards_invariants_and_urgency),
        cmocka_unit_test(locations_and_edges_must_be_the_models),
        cmocka_unit_test(namesakes_are_told_apart_by_their_place),
        cmocka_unit_test(the_edges_must_form_an_action),
        cmocka_unit_test(a_sync_vector_needs_all_its_parties),
        cmocka_unit_test(the_ending_must_be_true),
        cmocka_unit_test(a_loop_must_come_back_to_an_equivalent_state),
        cmocka_unit_test(a_malformed_file_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
