#include "core/report/report.h"

#include "core/report/figures.h"
#include "core/report/scans.h"

#include <inttypes.h>

static void append_verdict(GString *out, enum verdict verdict, const char *reason)
{
    g_string_append(out, verdict_name(verdict));
    if (reason) {
        g_string_append_printf(out, ": %s", reason);
    }
}

static void append_query(GString *out, size_t number, const struct query *query)
{
    g_string_append_printf(out, "%zu. %s\n   ", number, query->text);
}

char *report_answer_text(size_t number, const struct query *query, const struct answer *answer)
{
    const struct search_statistics *statistics = &answer->statistics;
    GString *out = g_string_new(NULL);
    append_query(out, number, query);
    append_verdict(out, answer->verdict, answer->reason);
    if (answer->value) {
        g_string_append_printf(out, ": %s", answer->value);
    }
    if (answer->verdict != VERDICT_UNSUPPORTED && answer->verdict != VERDICT_ERROR) {
        g_string_append_printf(out, " (states: %" PRIu64 " explored, %" PRIu64 " stored; %.3f s",
                               statistics->explored, statistics->stored, statistics->seconds);
        for (unsigned left = answer->techniques; left; left &= left - 1) {
            g_string_append(out, left == answer->techniques ? "; with " : ", ");
            g_string_append(out, technique_name(left));
        }
        g_string_append_c(out, ')');
    }
    return g_string_free(g_string_append_c(out, '\n'), FALSE);
}

char *report_exploration_text(const struct run_facts *run, const struct answer *answer)
{
    const struct search_statistics *statistics = &answer->statistics;
    GString *out = g_string_new(NULL);
    if (answer->verdict == VERDICT_SATISFIED) {
        g_string_append_printf(out, "discrete states  %" PRIu64, statistics->keys);
    } else {
        append_verdict(out, answer->verdict, answer->reason);
    }
    g_string_append_printf(out,
                           "\n"
                           "states explored  %" PRIu64 "\n"
                           "states stored    %" PRIu64 "\n"
                           "time             %.3f s\n"
                           "peak memory      %.1f MiB\n",
                           statistics->explored, statistics->stored, statistics->seconds,
                           mebibytes(run->peak_bytes));
    return g_string_free(out, FALSE);
}

char *report_lint_text(const char *model, const struct network *network, const json_t *program,
                       const struct query_list *list)
{
    struct network_size size = network_size(network);
    GString *out = g_string_new(NULL);
    g_autofree char *summary =
        program ? report_program_text(program)
                : g_strdup_printf(
                      "processes %zu, locations %zu, edges %zu, clocks %zu, variables %zu\n",
                      size.processes, size.locations, size.edges, size.clocks, size.variables);
    g_string_append_printf(out, "%s: %s", model, summary);
    for (size_t i = 0; i < list->count; i++) {
        const struct query *query = &list->queries[i];
        append_query(out, list->numbers[i], query);
        if (lint_verdict(query) == VERDICT_SATISFIED) {
            g_string_append(out, "well formed");
        } else {
            append_verdict(out, lint_verdict(query), query->reason);
        }
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}

char *report_replay_text(const struct replay_result *results, size_t count)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(out, "trace %zu", i + 1);
        if (results[i].query) {
            g_string_append_printf(out, " (%s)", results[i].query);
        }
        if (results[i].fault) {
            g_string_append_printf(out, ": illegal at %s\n", results[i].fault);
        } else {
            g_string_append_printf(out, ": legal, %zu step%s\n", results[i].step_count,
                                   plural(results[i].step_count));
        }
    }
    return g_string_free(out, FALSE);
}

char *report_progress_text(const struct search_statistics *statistics)
{
    double rate = statistics->seconds > 0 ? (double)statistics->explored / statistics->seconds : 0;
    return g_strdup_printf("%.0f s: %" PRIu64 " states, %.0f explored/s, %" PRIu64
                           " waiting, %.0f MiB",
                           statistics->seconds, statistics->stored, rate, statistics->waiting,
                           mebibytes(statistics->bytes));
}
