#include "cli/simulate.h"

#include "cli/plc.h"
#include "cli/trace_output.h"
#include "core/report/trace_text.h"

enum { DEFAULT_STEPS = 100 };

/* The model as the traces' maker defined it, where the command line does not say otherwise. */
static bool read_model_again(struct session *session, const json_t *file, struct diag *diag)
{
    g_autoptr(GArray) definitions = g_array_copy(session->options.definitions);
    trace_file_add_definitions(file, definitions);
    if (definitions->len > session->options.definitions->len) {
        model_free(session->model);
        session->model = model_read(session->options.model, (struct definition *)definitions->data,
                                    definitions->len, diag);
    }
    return session->model;
}

static bool refuse_unsupported(const struct session *session, struct diag *diag)
{
    const char *reason = session->model->network->unsupported;
    return reason && !diag_file_error(diag, session->options.model, "unsupported: %s", reason);
}

static enum status replay_all(struct session *session, const json_t *file)
{
    size_t count = trace_file_count(file);
    struct pool *pool = session->model->network->pool;
    struct replay_result *results = POOL_NEW(pool, struct replay_result, count);
    enum status status = STATUS_OK;
    for (size_t i = 0; i < count; i++) {
        struct saved_trace saved = trace_file_get(file, i, session->model->network);
        g_autofree char *fault = saved_trace_replay(&saved);
        results[i] =
            (struct replay_result){saved.query, saved.trace->step_count, pool_strdup(pool, fault)};
        status = fault ? STATUS_VIOLATED : status;
        saved_trace_clear(&saved);
    }
    console_report(&session->console,
                   session->options.json
                       ? report_replay_json(session->options.model, results, count)
                       : report_replay_text(results, count));
    return status;
}

static enum status replay(struct session *session)
{
    struct diag diag = {0};
    json_t *file = trace_file_read(session->options.replay, &diag);
    bool is_ready =
        file && read_model_again(session, file, &diag) && !refuse_unsupported(session, &diag);
    enum status status = is_ready ? replay_all(session, file) : session_fail(session, &diag);
    json_decref(file);
    diag_clear(&diag);
    return status;
}

bool simulate_steps(const struct session *session, struct simulator *simulator, size_t count,
                    GString *why)
{
    for (size_t i = 0; i < count && !*session->interrupt; i++) {
        if (!simulator_step(simulator, why)) {
            return simulator->trace->ending == ENDING_DEADLOCK;
        }
    }
    return true;
}

static enum status run_at_random(struct session *session, struct simulator *simulator)
{
    const struct options *options = &session->options;
    g_autoptr(GString) why = g_string_new(NULL);
    struct answer answer = {.trace = simulator->trace};
    enum status status = STATUS_OK;
    if (!simulate_steps(session, simulator, options->steps ? options->steps : DEFAULT_STEPS, why)) {
        g_autofree char *message = g_strdup_printf("%s: error: %s\n", options->model, why->str);
        console_complain(&session->console, message);
        answer.reason = why->str;
        status = STATUS_ERROR;
    } else if (*session->interrupt) {
        status = STATUS_UNKNOWN;
    }
    console_report(&session->console,
                   options->json ? report_run_json(options->model, answer.trace, answer.reason)
                                 : report_trace_text(answer.trace, false));
    return save_traces(session, &answer, 1, NULL) == STATUS_OK ? status : STATUS_ERROR;
}

static enum status simulate(struct session *session)
{
    const struct options *options = &session->options;
    bool is_random = options->has_seed || options->steps;
    struct diag diag = {0};
    if (!is_random && (options->json || options->trace_file)) {
        diag_error(&diag, (struct span){0},
                   "--json and --trace-file need --seed or --steps; by hand, use 'save FILE'");
    }
    if (diag.errors || refuse_unsupported(session, &diag)) {
        return session_fail(session, &diag);
    }
    struct simulator *simulator =
        simulator_new(session->model->network, options->settings.search.seed);
    g_autoptr(GString) why = g_string_new(NULL);
    enum status status = STATUS_OK;
    if (!simulator_start(simulator, is_random, why)) {
        diag_file_error(&diag, options->model, "%s", why->str);
        status = session_fail(session, &diag);
    } else if (is_random) {
        status = run_at_random(session, simulator);
    } else if (session->console.is_open) {
        status = simulate_dialogue(session, simulator);
    }
    simulator_free(simulator);
    return status;
}

static enum status run_simulate(struct session *session)
{
    const struct options *options = &session->options;
    if (session->model->plc && options->trace_file) {
        struct diag diag = {0};
        diag_file_error(&diag, options->model,
                        "a simulation steps through the program's network; to save it, simulate "
                        "the file that foliot convert writes");
        return session_fail(session, &diag);
    }
    if (!options->replay) {
        return simulate(session);
    }
    if (options->has_seed || options->steps || options->trace_file) {
        struct diag diag = {0};
        diag_error(&diag, (struct span){0},
                   "--replay cannot be combined with --seed, --steps or --trace-file");
        return session_fail(session, &diag);
    }
    return session->model->plc ? plc_replay(session) : replay(session);
}

const struct command simulate_command = {
    .name = "simulate",
    .arguments = "MODEL",
    .summary = "Step through a model by hand or at random, or replay a trace.",
    .example = "foliot simulate fischer.xta --replay trace.json",
    .success = "the run has ended, or every replayed step is legal",
    .failure = "a replayed step is not legal",
    .groups = OPTIONS_SIMULATE | OPTIONS_TRACE_FILE | OPTIONS_PLC,
    .common_options = (const char *const[]){"define", "json", "stats", "time-limit", "memory-limit",
                                            "seed", NULL},
    .idle_options = (const char *const[]){"threads", "checkpoint", "checkpoint-every", "reduce",
                                          "simd", "order", NULL},
    .run = run_simulate,
};
