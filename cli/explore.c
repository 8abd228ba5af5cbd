#include "cli/session.h"

static enum status run_explore(struct session *session)
{
    struct answer answer = check_explore(session->model->network, &session->options.settings);
    struct run_facts run = session_facts(session);
    console_complain(&session->console, answer.diagnostics);
    console_report(&session->console, session->options.json
                                          ? report_exploration_json(&run, &answer)
                                          : report_exploration_text(&run, &answer));
    enum status status = status_after(STATUS_OK, answer.verdict);
    answer_clear(&answer);
    return status;
}

const struct command explore_command = {
    .name = "explore",
    .arguments = "MODEL",
    .summary = "Visit the whole state space and count it.",
    .example = "foliot explore fischer.xta -D N=8 --json",
    .run = run_explore,
};
