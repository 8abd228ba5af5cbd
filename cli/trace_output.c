#include "cli/trace_output.h"

#include "core/report/trace_text.h"

char *append_trace_text(const struct session *session, char *report, const struct trace *trace)
{
    if (!trace || !session->console.is_open) {
        return report;
    }
    g_autofree char *head = report;
    g_autofree char *text = report_trace_text(trace, !session->options.shows_whole_traces);
    return g_strconcat(head, text, NULL);
}

json_t *session_trace_file(const struct session *session)
{
    const GArray *definitions = session->options.definitions;
    return trace_file_new(session->options.model, (const struct definition *)definitions->data,
                          definitions->len);
}

bool output_is_saved(struct session *session, struct diag *diag)
{
    bool has_failed = cluster_max(session->cluster, diag->errors);
    console_take_messages(&session->console, diag);
    return !has_failed;
}

enum status save_traces(struct session *session, const struct answer *answers, size_t count,
                        const struct query_list *queries)
{
    const char *path = session->options.trace_file;
    if (!path) {
        return STATUS_OK;
    }
    struct diag diag = {0};
    if (session->console.is_open) {
        json_t *file = session_trace_file(session);
        for (size_t i = 0; i < count; i++) {
            if (answers[i].trace) {
                trace_file_add(file, answers[i].trace, queries ? queries->numbers[i] : 0,
                               queries ? queries->queries[i].text : NULL);
            }
        }
        g_autofree char *text = trace_file_text(file);
        session_write(session, path, text, &diag);
        json_decref(file);
    }
    return output_is_saved(session, &diag) ? STATUS_OK : STATUS_ERROR;
}
