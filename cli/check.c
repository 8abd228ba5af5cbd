#include "cli/check.h"

#include "cli/plc.h"
#include "cli/trace_output.h"
#include "core/report/html.h"
#include "core/report/scans.h"
#include "core/scan/verify.h"

/* Prints answers in the order of their queries, each as soon as those before it are out. */
struct printer {
    struct session *session;
    answer_printer print;
    const struct answer **ready;
    size_t next;
};

static void print_in_order(void *context, size_t query, const struct answer *answer)
{
    struct printer *printer = context;
    printer->ready[query] = answer;
    for (; printer->next < printer->session->queries.count && printer->ready[printer->next];
         printer->next++) {
        printer->print(printer->session, printer->next, printer->ready[printer->next]);
    }
}

static void print_answer(struct session *session, size_t query, const struct answer *answer)
{
    const struct query_list *list = &session->queries;
    char *report = report_answer_text(list->numbers[query], &list->queries[query], answer);
    console_report(&session->console, append_trace_text(session, report, answer->trace));
    if (list->details) {
        console_report(
            &session->console,
            report_details_text(list->details[query], !session->options.shows_whole_traces));
    }
}

/* Queries that share a search also share the run-time error that ended it. */
static void print_errors_once(struct session *session, const struct answer *answers)
{
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < session->queries.count; i++) {
        if (answers[i].diagnostics && g_hash_table_add(printed, answers[i].diagnostics)) {
            console_complain(&session->console, answers[i].diagnostics);
        }
    }
}

static bool save_report(struct session *session, const struct run_facts *run,
                        const struct answer *answers)
{
    struct diag diag = {0};
    if (session->console.is_open) {
        g_autofree char *page = session->program
                                    ? report_scans_html(run, &session->queries, answers)
                                    : report_check_html(run, session->model->network,
                                                        &session->queries, answers, &diag);
        session_write(session, session->options.report, page, &diag);
    }
    return output_is_saved(session, &diag);
}

static void find_answers(struct session *session, const struct answer_listener *listener,
                         struct answer *answers)
{
    struct query_list *list = &session->queries;
    struct model *model = session->model;
    if (model->plc) {
        list->details = POOL_NEW(model->network->pool, json_t *, list->count);
        plc_introduce(session);
        plc_verify(model->plc, list->queries, list->count, &session->options.settings, listener,
                   answers, list->details);
    } else {
        check_queries(model->network, list->queries, list->count, &session->options.settings,
                      listener, answers);
    }
}

enum status check_and_print(struct session *session, answer_printer print)
{
    const struct query_list *list = &session->queries;
    struct pool *pool = session->model->network->pool;
    struct answer *answers = POOL_NEW(pool, struct answer, list->count);
    const struct answer **ready = POOL_NEW(pool, const struct answer *, list->count);
    struct answer_listener listener = {print_in_order, &(struct printer){session, print, ready, 0}};
    find_answers(session, session->options.json ? NULL : &listener, answers);
    print_errors_once(session, answers);

    struct run_facts run = session_facts(session);
    if (session->options.json) {
        console_report(&session->console, report_check_json(&run, list, answers));
    }
    enum status status =
        list->details ? plc_save_tables(session) : save_traces(session, answers, list->count, list);
    if (session->options.report && !save_report(session, &run, answers)) {
        status = STATUS_ERROR;
    }
    for (size_t i = 0; i < list->count; i++) {
        status = status_after(status, answers[i].verdict);
        answer_clear(&answers[i]);
        json_decref(list->details ? list->details[i] : NULL);
    }
    return status;
}

static enum status run_check(struct session *session)
{
    if (session->queries.count == 0) {
        struct diag diag = {0};
        diag_file_error(&diag, session->options.model,
                        "there is no query to check; give one with -q 'E<> ...', with -l LABELS, "
                        "or in a query file after the model");
        return session_fail(session, &diag);
    }
    return check_and_print(session, print_answer);
}

const struct command check_command = {
    .name = "check",
    .arguments = "MODEL [QUERYFILE]",
    .summary = "Decide queries: those given, or else those in the model.",
    .example = "foliot check fischer.xta -q 'A[] not (P(1).cs and P(2).cs)'",
    .success = "every query is satisfied",
    .failure = "a query is violated",
    .groups = OPTIONS_QUERIES | OPTIONS_TRACE | OPTIONS_TRACE_FILE | OPTIONS_REPORT | OPTIONS_PLC,
    .run = run_check,
};
