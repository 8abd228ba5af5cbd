/* `check -l` with the flags and the result lines of TChecker's tck-reach. */
#include "cli/session.h"
#include "core/report/certificate.h"

#include <inttypes.h>
#include <string.h>

static bool take_algorithm(struct options *options, const char *value)
{
    static const char *const names[] = {"reach", "covreach", "aLU-covreach", "concur19", NULL};
    options->shows_summary = strcmp(value, "reach") != 0;
    return g_strv_contains(names, value);
}

static bool take_certificate(struct options *options, const char *value)
{
    bool is_concrete = strcmp(value, "concrete") == 0;
    options->settings.trace = is_concrete ? TRACE_SOME : TRACE_DEFAULT;
    return is_concrete || strcmp(value, "none") == 0;
}

/* The last list counts, and with an empty one nothing is sought. */
static bool take_last_labels(struct options *options, const char *value)
{
    g_array_set_size(options->requests, 0);
    g_array_append_vals(options->requests, &(struct request){REQUEST_LABELS, value}, *value != 0);
    return true;
}

static bool take_certificate_file(struct options *options, const char *value)
{
    options->output = *value ? value : NULL;
    return true;
}

static bool take_search_order(struct options *options, const char *value)
{
    bool is_depth_first = strcmp(value, "dfs") == 0;
    options->settings.search.order = is_depth_first ? ORDER_DFS : ORDER_BFS;
    return is_depth_first || strcmp(value, "bfs") == 0;
}

static const struct option_entry flags[] = {
    {0, 'a', "algorithm", "reach|covreach|aLU-covreach|concur19",
     "Chooses only which statistics are printed", NULL, take_algorithm},
    {0, 'l', "labels", "A,B", "Look for a state with all these labels", NULL, take_last_labels},
    {0, 's', "search-order", "bfs|dfs", "The order of the search", NULL, take_search_order},
    {0, 'C', "certificate", "none|concrete", "Print a run to the state found, as DOT",
     "none or concrete (foliot prints no zones, so 'graph' and 'symbolic' are unsupported)",
     take_certificate},
    {0, 'o', "output", "FILE", "Write the certificate here", NULL, take_certificate_file},
    OPTION_IGNORED(0, "block-size", "N"),
    OPTION_IGNORED(0, "table-size", "N"),
    {0},
};

static struct answer seek_labels(struct session *session)
{
    struct network *network = session->model->network;
    const struct check_settings *settings = &session->options.settings;
    struct answer answer;
    if (session->options.requests->len) {
        check_queries(network, session->queries.queries, 1, settings, NULL, &answer);
    } else {
        answer = check_explore(network, settings);
        answer.verdict = answer.verdict == VERDICT_SATISFIED ? VERDICT_VIOLATED : answer.verdict;
    }
    return answer;
}

/* The keys are in alphabetical order. */
static char *result_lines(struct session *session, const struct answer *answer)
{
    const struct search_statistics *counts = &answer->statistics;
    bool covers = session->options.shows_summary;
    GString *out = g_string_new(NULL);
    if (covers) {
        uint64_t generated = counts->transitions + 1;
        g_string_append_printf(out, "COVERED_STATES %" PRIu64 "\n",
                               generated - MIN(generated, counts->stored));
    }
    g_string_append_printf(
        out, "MEMORY_MAX_RSS %" PRIu64 "\nREACHABLE %s\nRUNNING_TIME_SECONDS %g\n",
        session_facts(session).peak_bytes >> 10,
        answer->verdict == VERDICT_SATISFIED ? "true" : "false", counts->seconds);
    if (covers) {
        g_string_append_printf(out, "STORED_STATES %" PRIu64 "\n", counts->stored);
    }
    g_string_append_printf(out, "VISITED_STATES %" PRIu64 "\nVISITED_TRANSITIONS %" PRIu64 "\n",
                           counts->explored, counts->transitions);
    return g_string_free(out, FALSE);
}

/* Without a run, the file is left empty. */
static enum status certify(struct session *session, const struct trace *trace)
{
    const char *path = session->options.output;
    if (session->options.settings.trace == TRACE_DEFAULT || !session->console.is_open) {
        return STATUS_OK;
    }
    g_autofree char *text = trace ? report_certificate(trace) : g_strdup("");
    struct diag diag = {0};
    if (!path) {
        console_print(&session->console, text);
    } else if (!session_write(session, path, text, &diag)) {
        return session_fail(session, &diag);
    }
    return STATUS_OK;
}

static enum status run_tck_reach(struct session *session)
{
    struct answer answer = seek_labels(session);
    enum status status = status_after(STATUS_OK, answer.verdict);
    console_complain(&session->console, answer.diagnostics);
    if (answer.verdict <= VERDICT_VIOLATED) {
        console_report(&session->console, result_lines(session, &answer));
        status = certify(session, answer.trace);
    } else if (answer.verdict != VERDICT_ERROR) {
        g_autofree char *why =
            g_strdup_printf("foliot: %s: %s\n", verdict_name(answer.verdict), answer.reason);
        console_complain(&session->console, why);
    }
    answer_clear(&answer);
    return status;
}

const struct command tck_reach_command = {
    .name = "tck-reach",
    .arguments = "[MODEL]",
    .summary = "Check with the flags and the output of TChecker's tck-reach.",
    .example = "foliot tck-reach -a covreach -l hand_inside,moving press.tck",
    .success = "the search got an answer, reachable or not",
    .failure = "it got none, or there was an error",
    .groups = OPTIONS_QUERIES | OPTIONS_ONE_FILE,
    .peer_flags = flags,
    .run = run_tck_reach,
};
