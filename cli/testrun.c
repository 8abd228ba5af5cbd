#include "cli/destination.h"
#include "cli/testing_options.h"
#include "core/report/testing.h"
#include "core/testgen/generate.h"
#include "core/testgen/survey.h"

enum { TOLERANCES_IN_A_UNIT = 10, SCHEDULING_MICROSECONDS = 5000 };

struct sitting {
    struct session *session;
    struct suite *suite;             /* off-line */
    struct automaton *specification; /* on-line */
    struct pace pace;
    struct trial trial;
    struct run_report report;
    enum trouble trouble;
    bool has_failure;
};

static const char *misuse(const struct options *options)
{
    const struct game_options *game = &options->game;
    if (!options->model == !options->folder) {
        return "give either the folder of a suite or --online SPEC";
    }
    if (!options->program || !*options->program) {
        return "give the implementation's command after '--'";
    }
    if (options->folder &&
        (game->inputs || game->outputs || game->hidden || options->definitions->len)) {
        return "--inputs, --outputs, --hide and -D go only with --online; a suite has its own";
    }
    if (options->model && (game->testing.only || game->testing.laps)) {
        return "--only and --laps go only with a suite";
    }
    return game->testing.tolerance && !game->testing.unit ? "--tolerance needs --real-time UNIT"
                                                          : NULL;
}

static bool has_test(const struct suite *suite, const char *name, struct diag *diag)
{
    struct spelling spelling = {.word = name};
    for (size_t i = 0; i < suite->test_count; i++) {
        if (g_str_equal(suite->tests[i].name, name)) {
            return true;
        }
        spelling_offer(&spelling, suite->tests[i].name);
    }
    return diag_error(diag, (struct span){0}, "the suite has no test '%s'%s", name,
                      spelling_hint(&spelling, suite->pool));
}

static void open_suite(struct sitting *self, struct diag *diag)
{
    const struct options *options = &self->session->options;
    if (!g_file_test(options->folder, G_FILE_TEST_IS_DIR)) {
        diag_file_error(diag, options->folder,
                        "this is not a folder; make one with testgen, or use --online SPEC");
        return;
    }
    self->suite = suite_read(options->folder, diag);
    for (char **name = options->game.testing.only; self->suite && name && *name; name++) {
        has_test(self->suite, *name, diag);
    }
    if (self->suite && self->suite->test_count == 0) {
        diag_file_error(diag, options->folder, "the suite has no test");
    }
}

static void open_specification(struct sitting *self, struct diag *diag)
{
    const struct options *options = &self->session->options;
    struct network *network = self->session->model->network;
    self->specification = specification_of(network, game_options_roles(&options->game), diag);
    if (self->specification) {
        survey_time_locks(self->specification, network, options->settings.simd, &self->pace, diag);
    }
}

static int64_t tolerance_of(const struct testing_options *testing)
{
    return testing->tolerance ? testing->tolerance : MAX(testing->unit / TOLERANCES_IN_A_UNIT, 1);
}

static void warn_of_tight_default(const struct testing_options *testing, struct diag *diag)
{
    if (testing->unit && !testing->tolerance && tolerance_of(testing) < SCHEDULING_MICROSECONDS) {
        diag_warning(diag, (struct span){0},
                     "the tolerance is only %g ms, so a correct program fails if it is held up for "
                     "longer; give --tolerance or a longer unit",
                     (double)tolerance_of(testing) / G_TIME_SPAN_MILLISECOND);
    }
}

/* Before the tests, which may be long. */
static void prepare(struct sitting *self, struct diag *diag)
{
    const struct options *options = &self->session->options;
    const char *junit = options->game.testing.junit;
    if (misuse(options)) {
        diag_error(diag, (struct span){0}, "%s; for example: %s", misuse(options),
                   testrun_command.example);
    } else if (options->folder) {
        open_suite(self, diag);
    } else {
        open_specification(self, diag);
    }
    warn_of_tight_default(&options->game.testing, diag);
    if (junit && destination_is_usable(self->session, junit, diag) && self->suite &&
        suite_owns(self->suite, options->folder, junit)) {
        diag_file_error(diag, junit, "cannot write the file: it is part of the suite");
    }
}

static struct trial trial_of(const struct options *options, struct pace *pace)
{
    const struct testing_options *testing = &options->game.testing;
    return (struct trial){.box = child_new(options->program),
                          .time = {testing->unit, tolerance_of(testing),
                                   testing->patience ? testing->patience : USUAL_PATIENCE},
                          .seed = options->settings.search.seed,
                          .steps = options->steps ? options->steps : USUAL_STEPS,
                          .laps = testing->laps ? testing->laps : USUAL_COUNT,
                          .restarts = testing->has_restarts ? testing->restarts : USUAL_COUNT,
                          .simd = options->settings.simd,
                          .pace = pace};
}

static void add_result(struct sitting *self, struct test_report test)
{
    g_array_append_val(self->report.tests, test);
    self->has_failure |= test.result.verdict == TEST_FAIL;
    if (!self->session->options.json && !self->trouble) {
        console_report(&self->session->console, report_test_text(&test));
    }
    self->trouble = self->trouble ? self->trouble : test.result.trouble;
}

/* What stops the run goes to standard error too. */
static struct test_result announced(struct sitting *self, struct test_result result)
{
    struct diag diag = {0};
    if (result.trouble == TROUBLE_ERROR) {
        diag_error(&diag, result.mishap ? result.mishap->where : (struct span){0}, "%s",
                   result.reason);
    }
    console_take_messages(&self->session->console, &diag);
    return result;
}

static struct test_result run_script(struct sitting *self, const struct suite_test *test)
{
    struct diag diag = {0};
    struct script script;
    struct test_result result = {.verdict = TEST_INCONC};
    bool is_read = script_read(&script, self->session->options.folder, self->suite, test,
                               self->trial.simd, &self->pace, &diag);
    if (!is_read) {
        result.trouble = diag.errors ? TROUBLE_ERROR : TROUBLE_NO_ANSWER;
        result.reason = diag.errors ? g_strdup(diag.first_error) : pace_stop_text(&self->pace);
    }
    console_take_messages(&self->session->console, &diag);
    if (is_read) {
        result = announced(self, test_off_line(&script, test, &self->trial));
    }
    script_clear(&script);
    return result;
}

static void run_suite(struct sitting *self)
{
    const char *const *only = (const char *const *)self->session->options.game.testing.only;
    for (size_t i = 0; i < self->suite->test_count; i++) {
        const struct suite_test *test = &self->suite->tests[i];
        if (only && !g_strv_contains(only, test->name)) {
            continue;
        }
        struct test_result result =
            self->trouble ? (struct test_result){TEST_INCONC, .reason = g_strdup("it was not run")}
                          : run_script(self, test);
        add_result(self, (struct test_report){test->name, test->goal, result});
    }
}

static void clear_report(void *test)
{
    test_result_clear(&((struct test_report *)test)->result);
}

static enum status run_tests(struct sitting *self)
{
    struct session *session = self->session;
    const struct options *options = &session->options;
    struct diag diag = {0};
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(struct test_report));
    g_array_set_clear_func(tests, clear_report);
    self->trial = trial_of(options, &self->pace);
    self->report = (struct run_report){self->suite ? options->folder : options->model,
                                       self->trial.seed, tests};
    if (self->suite) {
        run_suite(self);
    } else {
        add_result(self, (struct test_report){
                             ON_LINE_NAME, NULL,
                             announced(self, test_on_line(self->specification, &self->trial))});
    }
    child_free(self->trial.box);
    console_report(&session->console,
                   (options->json ? report_tests_json : report_tests_summary)(&self->report));
    g_autofree char *junit = options->game.testing.junit ? report_tests_junit(&self->report) : NULL;
    bool is_written = !junit || session_write(session, options->game.testing.junit, junit, &diag);
    console_take_messages(&self->session->console, &diag);
    return !is_written || self->trouble == TROUBLE_ERROR ? STATUS_ERROR
           : self->trouble                               ? STATUS_UNKNOWN
           : self->has_failure                           ? STATUS_VIOLATED
                                                         : STATUS_OK;
}

/* Only the first rank has work, so there is one implementation at a time. */
static enum status run_testrun(struct session *session)
{
    struct diag diag = {0};
    struct search_settings settings = session->options.settings.search;
    settings.progress = NULL;
    struct sitting sitting = {.session = session, .pace = pace_start(&settings)};
    if (session->console.is_open) {
        prepare(&sitting, &diag);
    }
    enum status status = !session_agree(session, &diag) ? STATUS_ERROR
                         : session->console.is_open     ? run_tests(&sitting)
                                                        : STATUS_OK;
    suite_free(sitting.suite);
    automaton_free(sitting.specification);
    return status;
}

const struct command testrun_command = {
    .name = "testrun",
    .arguments = "(DIR | --online SPEC) -- COMMAND...",
    .summary = "Test a program against a suite, or on-line against a model.",
    .example = "foliot testrun suite --junit results.xml -- ./lift",
    .success = "no test failed",
    .failure = "a test failed",
    .groups = OPTIONS_HIDE | OPTIONS_DIRECTIONS | OPTIONS_PROGRAM,
    .own_options = testrun_options,
    .common_options =
        (const char *const[]){"define", "json", "time-limit", "memory-limit", "seed", "simd", NULL},
    .idle_options = (const char *const[]){"threads", "reduce", NULL},
    .run = run_testrun,
};
