#include "cli/trace_output.h"

static enum status run_explore(struct session *session)
{
    struct answer answer = check_explore(session->model->network, &session->options.settings);
    struct run_facts run = session_facts(session);
    console_complain(&session->console, answer.diagnostics);
    console_report(
        &session->console,
        session->options.json
            ? report_exploration_json(&run, &answer)
            : append_trace_text(session, report_exploration_text(&run, &answer), answer.trace));
    enum status status = status_after(save_traces(session, &answer, 1, NULL), answer.verdict);
    answer_clear(&answer);
    return status;
}

const struct command explore_command = {
    .name = "explore",
    .arguments = "MODEL",
    .summary = "Visit the whole state space and count it.",
    .example = "foliot explore fischer.xta -D N=8 --json",
    .success = "every state was visited",
    .groups = OPTIONS_TRACE | OPTIONS_TRACE_FILE | OPTIONS_PLC,
    .idle_options = (const char *const[]){"reduce", NULL},
    .run = run_explore,
};
