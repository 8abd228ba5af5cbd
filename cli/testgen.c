#include "cli/session.h"
#include "cli/testing_options.h"
#include "core/game/flat.h"
#include "core/report/testing.h"
#include "core/testgen/generate.h"
#include "core/testgen/survey.h"

static struct generation generation_of(const struct session *session)
{
    const struct game_options *game = &session->options.game;
    const GPtrArray *purposes = game->testing.purposes;
    return (struct generation){.network = session->model->network,
                               .purposes = purposes ? (const char *const *)purposes->pdata : NULL,
                               .purpose_count = purposes ? purposes->len : 0,
                               .covers_edges = game->testing.covers_edges || !purposes,
                               .clock_count = game->has_clocks ? game->clocks : DEFAULT_RESOURCE,
                               .max_constant =
                                   game->has_max_constant ? game->max_constant : DEFAULT_RESOURCE,
                               .is_patient = game->testing.is_patient,
                               .simd = session->options.settings.simd};
}

/* Before the work, which may be long. NULL after reporting to `diag`. */
static struct automaton *prepare(const struct session *session, struct diag *diag)
{
    const struct options *options = &session->options;
    if (!options->output) {
        diag_error(diag, (struct span){0}, "name a folder for the suite with -o DIR");
        return NULL;
    }
    return session->console.is_open && !suite_may_write(options->output, diag)
               ? NULL
               : specification_of(session->model->network, game_options_roles(&options->game),
                                  diag);
}

static bool lists_purpose(struct names goals)
{
    return goals.count && g_str_has_prefix(goals.items[0], PURPOSE_PREFIX);
}

static enum status conclude(struct session *session, const struct suite *suite,
                            const struct pace *pace)
{
    const struct options *options = &session->options;
    if (!suite) {
        g_autofree char *reason = pace_stop_text(pace);
        console_report(&session->console,
                       options->json
                           ? report_no_suite_json(reason)
                           : g_strdup_printf("unknown: %s; nothing was written\n", reason));
        return STATUS_UNKNOWN;
    }
    if (session->console.is_open) {
        console_report(&session->console, (options->json ? report_suite_json : report_suite_text)(
                                              suite, options->output, pace_seconds(pace)));
    }
    if (lists_purpose(suite->missed) || (!suite->test_count && suite->missed.count)) {
        return STATUS_UNKNOWN;
    }
    return lists_purpose(suite->unreachable) || !suite->test_count ? STATUS_VIOLATED : STATUS_OK;
}

static enum status run_testgen(struct session *session)
{
    const struct options *options = &session->options;
    struct diag diag = {0};
    struct pace pace = pace_start(&options->settings.search);
    struct generation generation = generation_of(session);
    struct automaton *specification = prepare(session, &diag);
    struct suite *suite = NULL;
    bool is_valid = session_agree(session, &diag);
    if (is_valid) {
        suite = suite_generate(specification, &generation, &pace, &diag);
    }
    if (suite && session->console.is_open) {
        survey_time_locks(specification, generation.network, generation.simd, &pace, &diag);
        suite->specification = options->model;
    }
    if (suite && suite->test_count && session->console.is_open) {
        suite_write(suite, options->output, &diag);
    }
    enum status status =
        is_valid && session_agree(session, &diag) ? conclude(session, suite, &pace) : STATUS_ERROR;
    suite_free(suite);
    automaton_free(specification);
    return status;
}

const struct command testgen_command = {
    .name = "testgen",
    .arguments = "SPEC -o DIR",
    .summary = "Write a suite of timed tests for a specification.",
    .example = "foliot testgen lift.xta --purpose arrive.tck -o suite",
    .success = "the suite was written",
    .failure = "a purpose cannot be reached, or there is no test",
    .groups = OPTIONS_HIDE | OPTIONS_DIRECTIONS | OPTIONS_RESOURCES,
    .own_options = testgen_options,
    .common_options = (const char *const[]){"define", "json", "threads", "time-limit",
                                            "memory-limit", "simd", NULL},
    .idle_options = (const char *const[]){"seed", "reduce", NULL},
    .run = run_testgen,
};
