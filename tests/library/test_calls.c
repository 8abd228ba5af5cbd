#include "tests/cli/program.h"

#include <foliot.h>
#include <locale.h>

#define STARTER "examples/../tests/plc/cases/star_delta.st"
#define MUTEX "A[] not (P(1).cs and P(2).cs)"

static struct foliot_model *load_fischer(const char *name, const char *value)
{
    struct foliot_model *model =
        foliot_load("examples/fischer.xta", &(struct foliot_definition){name, value}, 1);
    assert_null(foliot_model_error(model));
    assert_string_equal(foliot_model_messages(model), "");
    return model;
}

static struct foliot_results *check_one(struct foliot_model *model, const char *query,
                                        const struct foliot_options *options,
                                        enum foliot_verdict expected)
{
    struct foliot_results *results = foliot_check(model, &query, 1, options);
    assert_int_equal(results->count, 1);
    assert_string_equal(foliot_verdict_name(results->items[0].verdict),
                        foliot_verdict_name(expected));
    return results;
}

static void a_model_answers_any_number_of_calls(void **state)
{
    (void)state;
    struct foliot_model *model = load_fischer("N", "3");
    const char *queries[] = {MUTEX,         "A<> P(1).cs",     "sup{P(1).asking}: P(1).x",
                             "E<> nothing", "AG (EF P(3).cs)", ""};
    for (int round = 0; round < 3; round++) {
        struct foliot_results *results = foliot_check(model, queries, G_N_ELEMENTS(queries), NULL);
        assert_int_equal(results->count, G_N_ELEMENTS(queries));
        assert_int_equal(results->items[0].verdict, FOLIOT_SATISFIED);
        assert_int_equal(results->items[1].verdict, FOLIOT_VIOLATED);
        assert_string_equal(results->items[1].trace->ending, "idle");
        assert_string_equal(results->items[2].value, "<= 2");
        assert_contains(results->items[3].reason, "query:1:5: unknown name 'nothing'");
        assert_int_equal(results->items[4].verdict, FOLIOT_SATISFIED);
        assert_int_equal(results->items[5].verdict, FOLIOT_ERROR);
        foliot_results_free(results);
    }
    foliot_model_free(model);
}

static void a_models_own_queries_are_the_default(void **state)
{
    (void)state;
    struct foliot_model *model = foliot_load("examples/train-gate.xml", NULL, 0);
    struct foliot_results *results = foliot_check(model, NULL, 0, NULL);
    assert_int_equal(results->count, 3);
    assert_int_equal(results->items[2].verdict, FOLIOT_SATISFIED);
    foliot_results_free(results);
    foliot_model_free(model);
}

/* Without patience, both processes take three steps each into the critical section. */
static void a_trace_outlives_its_model_and_replays(void **state)
{
    (void)state;
    struct foliot_model *model = load_fischer("PATIENCE", "0");
    struct foliot_results *results = check_one(
        model, MUTEX, &(struct foliot_options){.traces = FOLIOT_TRACES_SHORTEST}, FOLIOT_VIOLATED);
    foliot_model_free(model);
    const struct foliot_trace *trace = results->items[0].trace;
    assert_int_equal(trace->step_count, 6);
    assert_contains(trace->steps[5].action, "waiting -> cs");
    assert_contains(trace->text, "waiting -> cs");
    scratch_write("t.json", trace->json);
    assert_contains(run_expecting(0, "foliot simulate examples/fischer.xta --replay t.json")->out,
                    "legal, 6 steps");
    foliot_results_free(results);
}

static void a_model_with_an_error_passes_nothing(void **state)
{
    (void)state;
    struct foliot_model *model = foliot_load("missing.xta", NULL, 0);
    assert_contains(foliot_model_error(model), "missing.xta: cannot read");
    struct foliot_results *results = foliot_check(model, NULL, 0, NULL);
    assert_int_equal(results->count, 1);
    assert_int_equal(results->items[0].verdict, FOLIOT_ERROR);
    struct foliot_automaton *automaton = foliot_determinize(model, 1, 1, FOLIOT_TCHECKER, NULL);
    assert_null(automaton->text);
    assert_string_equal(automaton->reason, foliot_model_error(model));
    foliot_automaton_free(automaton);
    foliot_results_free(results);
    foliot_model_free(model);
}

static void a_null_text_is_an_error(void **state)
{
    (void)state;
    static const struct foliot_definition definitions[] = {{"N", "2"}, {"N", NULL}, {NULL, "2"}};
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++) {
        struct foliot_model *model =
            foliot_load(i ? "examples/fischer.xta" : NULL, &definitions[i], 1);
        assert_non_null(foliot_model_error(model));
        foliot_model_free(model);
    }
    struct foliot_model *model = load_fischer("N", "2");
    foliot_results_free(check_one(model, NULL, NULL, FOLIOT_ERROR));
    foliot_model_free(model);
}

static bool goes_on_until_states_are_seen(void *caller, const struct foliot_progress *progress)
{
    assert_ptr_equal(g_thread_self(), caller);
    return progress->stored == 0;
}

static void a_callback_or_a_limit_ends_an_endless_search(void **state)
{
    (void)state;
    g_autofree char *path = g_build_filename(scratch_folder(), "endless.tck", NULL);
    struct foliot_model *model = foliot_load(path, NULL, 0);
    assert_contains(foliot_model_messages(model), "warning");
    struct foliot_options options = {.without_reductions = true,
                                     .progress = goes_on_until_states_are_seen,
                                     .context = g_thread_self()};
    struct foliot_results *results = check_one(model, "A[] true", &options, FOLIOT_UNKNOWN);
    assert_string_equal(results->items[0].reason, "interrupted");
    foliot_results_free(results);

    options = (struct foliot_options){.without_reductions = true, .time_limit = 0.05};
    results = check_one(model, "A[] true", &options, FOLIOT_UNKNOWN);
    assert_contains(results->items[0].reason, "time limit of 0.05 s");
    foliot_results_free(results);
    foliot_model_free(model);
}

static void *verdict_with_patience(void *patience)
{
    struct foliot_model *model =
        foliot_load("examples/fischer.xta",
                    (struct foliot_definition[]){{"N", "7"}, {"PATIENCE", patience}}, 2);
    struct foliot_results *results =
        foliot_check(model, (const char *[]){MUTEX}, 1,
                     &(struct foliot_options){.threads = 2, .without_reductions = true});
    const char *verdict = foliot_verdict_name(results->items[0].verdict);
    foliot_results_free(results);
    foliot_model_free(model);
    return (void *)verdict;
}

static void threads_check_models_side_by_side(void **state)
{
    (void)state;
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        threads[i] = g_thread_new(NULL, verdict_with_patience, i % 2 ? "0" : "2");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        assert_string_equal(g_thread_join(threads[i]), i % 2 ? "violated" : "satisfied");
    }
}

/* A deterministic automaton keeps its words with its own clocks and constants. */
static void a_deterministic_model_is_determinized_exactly(void **state)
{
    (void)state;
    scratch_write("tick.tck", "system:s\nevent:a\nclock:1:x\nprocess:P\n"
                              "location:P:p{initial: : labels:accepting}\n"
                              "edge:P:p:p:a{provided:x==1 : do:x=0}\n");
    g_autofree char *path = g_build_filename(scratch_folder(), "tick.tck", NULL);
    struct foliot_model *model = foliot_load(path, NULL, 0);
    struct foliot_automaton *automaton =
        foliot_determinize(model, FOLIOT_AS_IN_MODEL, FOLIOT_AS_IN_MODEL, FOLIOT_TCHECKER, NULL);
    assert_true(automaton->is_exact);
    scratch_write("out.tck", automaton->text);
    assert_string_equal(
        run_expecting(0, "printf '1 a 1 a\\n1 a 2 a\\n' > w; foliot accepts out.tck w")->out,
        "yes\nno\n");
    foliot_automaton_free(automaton);

    automaton = foliot_determinize(model, 0, 1, FOLIOT_UPPAAL_XML, NULL);
    assert_contains(automaton->reason, "clocks");
    foliot_automaton_free(automaton);
    foliot_model_free(model);
}

/* The delay of 1.5 s ends in scan 31 at 50 ms, and in scan 16 at 100 ms. The timer is called before
 * the phase changes, which adds a scan. */
static void a_plc_program_is_checked_under_each_calls_options(void **state)
{
    (void)state;
    struct foliot_model *model = foliot_load(STARTER, NULL, 0);
    static const char *const cycles[][2] = {{NULL, "legal, 32 steps"},
                                            {"100ms", "legal, 17 steps"}};
    foliot_results_free(
        check_one(model, "A[] not (motor.star and motor.delta)", NULL, FOLIOT_SATISFIED));
    for (size_t i = 0; i < G_N_ELEMENTS(cycles); i++) {
        struct foliot_options options = {.traces = FOLIOT_TRACES_SHORTEST,
                                         .plc.cycle = cycles[i][0]};
        struct foliot_results *results =
            check_one(model, "A[] motor.phase <> gap", &options, FOLIOT_VIOLATED);
        assert_contains(results->items[0].scans_text, "in_star");
        scratch_write("scans.json", results->items[0].scans_json);
        assert_contains(run_expecting(0,
                                      "foliot simulate " STARTER " --replay scans.json --cycle %s",
                                      i ? cycles[i][0] : "50ms")
                            ->out,
                        cycles[i][1]);
        foliot_results_free(results);
    }
    foliot_results_free(check_one(model, "E<> motor.star",
                                  &(struct foliot_options){.plc.assume = "stop"}, FOLIOT_VIOLATED));
    struct foliot_results *results =
        check_one(model, "A[] FALSE", &(struct foliot_options){.plc.assume = "stop, not stop"},
                  FOLIOT_SATISFIED);
    assert_contains(results->messages, "the assumptions cut every run");
    foliot_results_free(results);
    foliot_model_free(model);
}

static void wrong_plc_options_and_queries_pass_nothing(void **state)
{
    (void)state;
    static const struct foliot_plc_options faults[] = {
        {.pou = "none"},        {.cycle = "soon"}, {.plant = "none.xta"}, {.dialect = "none"},
        {.rung_order = "none"}, {.input = "none"}, {.assume = "none"}};
    struct foliot_model *model = foliot_load(STARTER, NULL, 0);
    struct foliot_model *fischer = load_fischer("N", "2");
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        struct foliot_options options = {.plc = faults[i]};
        foliot_results_free(check_one(model, "A[] TRUE", &options, FOLIOT_ERROR));
        foliot_results_free(check_one(fischer, MUTEX, &options, FOLIOT_ERROR));
    }
    foliot_results_free(check_one(model, "A[] none", NULL, FOLIOT_ERROR));
    struct foliot_results *results = foliot_check(model, NULL, 0, NULL);
    assert_int_equal(results->items[0].verdict, FOLIOT_ERROR);
    foliot_results_free(results);
    struct foliot_automaton *automaton = foliot_determinize(model, 1, 1, FOLIOT_TCHECKER, NULL);
    assert_null(automaton->text);
    foliot_automaton_free(automaton);
    foliot_model_free(fischer);
    foliot_model_free(model);
}

static void a_decimal_comma_locale_changes_nothing(void **state)
{
    (void)state;
    if (!g_file_test("/usr/share/i18n/locales/de_DE", G_FILE_TEST_EXISTS)) {
        skip();
    }
    run_expecting(0, "localedef -i de_DE -f ISO-8859-1 ./comma");
    scratch_write("real.st", "PROGRAM p VAR r : REAL; END_VAR r := 2.5; END_PROGRAM");
    g_autofree char *path = g_build_filename(scratch_folder(), "real.st", NULL);
    g_setenv("LOCPATH", scratch_folder(), TRUE);
    assert_non_null(setlocale(LC_ALL, "comma"));
    assert_string_equal(localeconv()->decimal_point, ",");

    struct foliot_model *model = foliot_load(path, NULL, 0);
    struct foliot_results *results = check_one(
        model, "A[] r < 2.25", &(struct foliot_options){.plc.cycle = "1.5s"}, FOLIOT_VIOLATED);
    assert_contains(results->items[0].scans_text, "2.5");
    assert_contains(results->items[0].scans_json, "2.5");
    foliot_results_free(results);
    foliot_model_free(model);
    setlocale(LC_ALL, "C");

    assert_contains(
        run_expecting(
            1, "LC_ALL=comma foliot check real.st --cycle 1.5s --time-limit 60.5 -q 'A[] r < 2.25'")
            ->out,
        "2.5");
    g_unsetenv("LOCPATH");
}

static void only_its_own_names_are_exported(void **state)
{
    (void)state;
    assert_string_equal(foliot_version(), FOLIOT_VERSION);
    const struct run *run = run_expecting(
        0, "nm -D --defined-only \"$(dirname \"$(command -v foliot)\")/libfoliot.so\"");
    assert_contains(run->out, " T foliot_check\n");
    assert_int_equal(occurrences(run->out, "\n"), occurrences(run->out, " T foliot_"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_answers_any_number_of_calls),
        cmocka_unit_test(a_models_own_queries_are_the_default),
        cmocka_unit_test(a_trace_outlives_its_model_and_replays),
        cmocka_unit_test(a_model_with_an_error_passes_nothing),
        cmocka_unit_test(a_null_text_is_an_error),
        cmocka_unit_test(a_callback_or_a_limit_ends_an_endless_search),
        cmocka_unit_test(threads_check_models_side_by_side),
        cmocka_unit_test(a_deterministic_model_is_determinized_exactly),
        cmocka_unit_test(a_plc_program_is_checked_under_each_calls_options),
        cmocka_unit_test(wrong_plc_options_and_queries_pass_nothing),
        cmocka_unit_test(a_decimal_comma_locale_changes_nothing),
        cmocka_unit_test(only_its_own_names_are_exported),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
