#include "cli/destination.h"
#include "cli/output.h"
#include "core/game/export.h"
#include "core/game/flat.h"
#include "core/report/language.h"

static bool read_skeleton(const struct game_options *options, const struct automaton *model,
                          struct determinize_settings *settings, struct diag *diag)
{
    if (options->has_method && options->method != METHOD_SKELETON) {
        return diag_error(diag, (struct span){0}, "--skeleton goes only with --method skeleton");
    }
    settings->method = METHOD_SKELETON;
    settings->skeleton = skeleton_read(model, options->skeleton, diag);
    if (settings->skeleton && options->has_clocks &&
        settings->skeleton->clock_count > (uint32_t)options->clocks) {
        return diag_file_error(diag, options->skeleton,
                               "the skeleton has %u clocks, but --clocks allows only %d",
                               settings->skeleton->clock_count, options->clocks);
    }
    return settings->skeleton != NULL;
}

/* NULL after reporting to `diag`. */
static struct automaton *prepare(const struct session *session,
                                 struct determinize_settings *settings, struct diag *diag)
{
    const struct game_options *options = &session->options.game;
    struct roles roles = game_options_roles(options);
    *settings = (struct determinize_settings){
        .clock_count = options->has_clocks ? options->clocks : DEFAULT_RESOURCE,
        .max_constant = options->has_max_constant ? options->max_constant : DEFAULT_RESOURCE,
        .seeks_least = options->seeks_least,
        .method = options->method,
        .is_directed = roles_are_directed(&roles),
        .explains = true,
        .simd = session->options.settings.simd};
    if (!output_is_named(session, &determinize_command, diag) ||
        !destination_is_usable(session, session->options.output, diag)) {
        return NULL;
    }
    struct automaton *model = automaton_of_network(session->model->network, &roles, diag);
    if (model && options->skeleton && !read_skeleton(options, model, settings, diag)) {
        g_clear_pointer(&model, automaton_free);
    }
    return model;
}

/* A limit or a signal that comes while the text is made still leaves no file. */
static void write_result(const struct session *session, const struct network *network,
                         struct pace *pace, struct diag *diag)
{
    struct written_model written = {0};
    if (output_translate(session, network, &written, diag) && pace_goes_on(pace)) {
        session_write(session, session->options.output, written.model, diag);
    }
    g_free(written.model);
    g_free(written.queries);
}

static enum status run_determinize(struct session *session)
{
    struct diag diag = {0};
    struct pace pace = pace_start(&session->options.settings.search);
    struct determinize_settings settings;
    struct determinized result = {0};
    struct automaton *model = prepare(session, &settings, &diag);
    bool is_valid = session_agree(session, &diag);
    struct determinize_report report = {session->options.output, &result, .pace = &pace};
    if (is_valid && determinize(model, &settings, &pace, &result, &diag) &&
        session->console.is_open) {
        struct network *network =
            automaton_to_network(result.automaton, output_is_for_uppaal(session), &diag);
        g_clear_pointer(&result.automaton, automaton_free);
        report.size = network_size(network);
        write_result(session, network, &pace, &diag);
        network_free(network);
    }
    is_valid = is_valid && session_agree(session, &diag);
    pace_agree(&pace);
    if (is_valid) {
        struct run_facts run = session_facts(session);
        console_report(&session->console, session->options.json
                                              ? report_determinized_json(&run, &report)
                                              : report_determinized_text(&report));
    }
    determinized_clear(&result);
    automaton_free(model);
    return !is_valid ? STATUS_ERROR : pace_has_stopped(&pace) ? STATUS_UNKNOWN : STATUS_OK;
}

const struct command determinize_command = {
    .name = "determinize",
    .arguments = "MODEL -o OUT",
    .summary = "Write a deterministic automaton with the model's timed words.",
    .example = "foliot determinize modem.tck -o modem.svg --clocks 1",
    .success = "the automaton was written",
    .groups =
        OPTIONS_OUTPUT | OPTIONS_HIDE | OPTIONS_DIRECTIONS | OPTIONS_RESOURCES | OPTIONS_STRATEGY,
    .idle_options = (const char *const[]){"reduce", "order", NULL},
    .run = run_determinize,
};
