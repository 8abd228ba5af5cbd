#include "cli/session.h"

static enum status run_lint(struct session *session)
{
    const char *path = session->options.model;
    const struct network *network = session->model->network;
    const struct query_list *list = &session->queries;
    if (network->unsupported) {
        g_autofree char *warning = g_strdup_printf(
            "%s: warning: this model cannot be checked: %s\n", path, network->unsupported);
        console_complain(&session->console, warning);
    }
    console_report(&session->console,
                   session->options.json ? report_lint_json(path, network, session->program, list)
                                         : report_lint_text(path, network, session->program, list));
    enum status status = STATUS_OK;
    for (size_t i = 0; i < list->count; i++) {
        status = status_after(status, lint_verdict(&list->queries[i]));
    }
    return status;
}

const struct command lint_command = {
    .name = "lint",
    .arguments = "MODEL [QUERYFILE]",
    .summary = "Read and type-check a model and its queries; explore nothing.",
    .example = "foliot lint train-gate.xml",
    .success = "the model and its queries are well formed",
    .groups = OPTIONS_QUERIES | OPTIONS_LINT | OPTIONS_PLC,
    .common_options = reading_options,
    .idle_options = reading_idle_options,
    .run = run_lint,
};
