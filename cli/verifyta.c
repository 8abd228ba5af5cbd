/* `check` with the flags and the result lines of UPPAAL's verifyta. */
#include "cli/check.h"
#include "core/report/trace_text.h"

#include <inttypes.h>
#include <string.h>

static bool take_digit(const char *value, unsigned highest, guint64 *digit)
{
    return g_ascii_string_to_unsigned(value, 10, 0, highest, digit, NULL);
}

static bool take_diagnostic(struct options *options, const char *value)
{
    static const enum trace_wish wishes[] = {TRACE_SOME, TRACE_SHORTEST, TRACE_FASTEST};
    guint64 digit = 0;
    bool is_valid = take_digit(value, G_N_ELEMENTS(wishes) - 1, &digit);
    options->settings.trace = wishes[digit];
    options->shows_whole_traces = true;
    return is_valid;
}

/* The orders above 2 look for the best trace first, which -t1 and -t2 find anyway. */
static bool take_search_order(struct options *options, const char *value)
{
    static const enum search_order orders[] = {ORDER_BFS, ORDER_DFS, ORDER_RANDOM, ORDER_LEVELS,
                                               ORDER_RANDOM};
    guint64 digit = 0;
    bool is_valid = take_digit(value, G_N_ELEMENTS(orders) - 1, &digit);
    options->settings.search.order = orders[digit];
    return is_valid;
}

static bool take_query_index(struct options *options, const char *value)
{
    guint64 index = 0;
    bool is_valid = take_digit(value, G_MAXUINT, &index);
    g_array_append_vals(options->only, &(uint64_t){index + 1}, 1);
    return is_valid;
}

static bool take_exploration(struct options *options G_GNUC_UNUSED, const char *value)
{
    return strcmp(value, "0") == 0;
}

static bool take_summary(struct options *options, const char *value G_GNUC_UNUSED)
{
    return options->shows_summary = true;
}

static bool take_silence(struct options *options, const char *value G_GNUC_UNUSED)
{
    return options->hides_progress = true;
}

static bool take_version(struct options *options, const char *value G_GNUC_UNUSED)
{
    return options->version = true;
}

#define NO_TRACE_FILES "foliot does not write UPPAAL's trace files; use --trace-file"
#define NO_SYMBOLIC_TRACES "foliot's traces are concrete"

static const struct option_entry flags[] = {
    {0, 't', "diagnostic", "0|1|2", "Show some, the shortest or the fastest trace", NULL,
     take_diagnostic},
    {0, 'o', "search-order", "0|1|2|3|4", "Breadth first, depth first, random, default, random",
     NULL, take_search_order},
    {0, 'r', "seed", "N", "The seed of a random order", "a whole number", take_seed},
    {0, 0, "query-index", "N", "Check only this query, counted from 0", "a whole number",
     take_query_index},
    {0, 0, "exploration", "0", "Explore symbolically", "only 0, for symbolic exploration",
     take_exploration},
    {0, 'u', "summary", NULL, "Print statistics after each verdict", NULL, take_summary},
    {0, 's', "silence-progress", NULL, "Show no progress", NULL, take_silence},
    {0, 'v', "version", NULL, "Print the version", NULL, take_version},
    OPTION_IGNORED('q', NULL, NULL),
    OPTION_IGNORED('A', NULL, NULL),
    OPTION_IGNORED('C', NULL, NULL),
    OPTION_IGNORED('T', NULL, NULL),
    OPTION_IGNORED('Z', NULL, NULL),
    OPTION_IGNORED('S', NULL, "N"),
    OPTION_IGNORED('H', "hashtable-size", "N"),
    OPTION_IGNORED('n', "extrapolation", "N"),
    OPTION_IGNORED(0, "state-representation", "N"),
    OPTION_REFUSED('f', "save-trace", NO_TRACE_FILES),
    OPTION_REFUSED('X', NULL, NO_TRACE_FILES),
    OPTION_REFUSED('y', NULL, NO_SYMBOLIC_TRACES),
    OPTION_REFUSED('Y', NULL, NO_SYMBOLIC_TRACES),
    {0},
};

static void append_heading(const struct session *session, size_t query, GString *out)
{
    size_t number = session->queries.numbers[query];
    const char *file = session->options.query_file;
    g_string_append_printf(out, "\nVerifying formula %zu at ", number);
    if (file) {
        g_string_append_printf(out, "%s:%u\n", file,
                               span_position(session->queries.queries[query].where).line);
    } else {
        g_string_append_printf(out, "/nta/queries/query[%zu]/formula\n", number);
    }
}

/* Whether a trace would show that it holds, and not that it fails. */
static bool asks_for_example(const struct query *query)
{
    const struct expr *formula = query->formula;
    return query->kind != QUERY_LEADS_TO &&
           (formula->kind != EXPR_TEMPORAL ||
            (formula->temporal != TEMPORAL_AG && formula->temporal != TEMPORAL_AF));
}

static const char *verdict_line(const struct query *query, enum verdict verdict)
{
    switch (verdict) {
    case VERDICT_SATISFIED:
        return "Formula is satisfied.";
    case VERDICT_VIOLATED:
        return "Formula is NOT satisfied.";
    case VERDICT_UNKNOWN:
        return asks_for_example(query) ? "Formula MAY be satisfied."
                                       : "Formula MAY NOT be satisfied.";
    default:
        return "Aborted.";
    }
}

static void append_summary(struct session *session, const struct search_statistics *statistics,
                           GString *out)
{
    g_string_append_printf(out,
                           " -- States stored : %" PRIu64 " states\n"
                           " -- States explored : %" PRIu64 " states\n"
                           " -- CPU user time used : %.0f ms\n",
                           statistics->stored, statistics->explored, 1000 * statistics->seconds);
    uint64_t kibibytes = session_facts(session).peak_bytes >> 10;
    g_string_append_printf(out,
                           " -- Virtual memory used : %" PRIu64 " KiB\n"
                           " -- Resident memory used : %" PRIu64 " KiB\n",
                           kibibytes, kibibytes);
}

static void complain_about(struct session *session, size_t query, const struct answer *answer)
{
    g_autoptr(GString) out = g_string_new(NULL);
    /* The full messages of errors are printed anyway. */
    if (answer->reason && answer->verdict != VERDICT_ERROR) {
        g_string_append_printf(out, "foliot: formula %zu: %s: %s\n",
                               session->queries.numbers[query], verdict_name(answer->verdict),
                               answer->reason);
    }
    if (answer->trace && session->options.shows_whole_traces && session->console.is_open) {
        g_autofree char *text = report_trace_text(answer->trace, false);
        g_string_append_printf(
            out, "Showing %s.\n%s",
            answer->verdict == VERDICT_SATISFIED ? "example trace" : "counter example", text);
    }
    console_complain(&session->console, out->str);
}

static void print_answer(struct session *session, size_t query, const struct answer *answer)
{
    GString *out = g_string_new(NULL);
    append_heading(session, query, out);
    g_string_append_printf(out, " -- %s\n",
                           verdict_line(&session->queries.queries[query], answer->verdict));
    if (answer->value) {
        g_string_append_printf(out, " -- Result: %s\n", answer->value);
    }
    if (session->options.shows_summary) {
        append_summary(session, &answer->statistics, out);
    }
    console_report(&session->console, g_string_free(out, FALSE));
    complain_about(session, query, answer);
}

static enum status run_verifyta(struct session *session)
{
    if (session->queries.count) {
        return check_and_print(session, print_answer);
    }
    struct diag diag = {0};
    const char *file = session->options.query_file;
    diag_warning(&diag, (struct span){0}, "%s has no query, so nothing was checked%s",
                 file ? file : session->options.model,
                 file ? "" : "; name a query file after the model");
    console_take_messages(&session->console, &diag);
    return STATUS_OK;
}

const struct command verifyta_command = {
    .name = "verifyta",
    .arguments = "MODEL [QUERYFILE]",
    .summary = "Check with the flags and the output of UPPAAL's verifyta.",
    .example = "foliot verifyta -squ fischer.xta fischer.q",
    .success = "every query got a verdict, satisfied or not",
    .failure = "some query got none, or there was an error",
    .groups = OPTIONS_QUERIES | OPTIONS_TRACE_FILE,
    .peer_flags = flags,
    .run = run_verifyta,
};
