#include "library/call.h"

#include "core/report/scans.h"
#include "core/report/trace_text.h"
#include "core/scan/verify.h"
#include "core/trace/trace_file.h"
#include "library/program.h"

_Static_assert((int)FOLIOT_SATISFIED == VERDICT_SATISFIED &&
                   (int)FOLIOT_VIOLATED == VERDICT_VIOLATED &&
                   (int)FOLIOT_UNKNOWN == VERDICT_UNKNOWN &&
                   (int)FOLIOT_UNSUPPORTED == VERDICT_UNSUPPORTED &&
                   (int)FOLIOT_ERROR == VERDICT_ERROR,
               "verdicts pass as they are");

struct checking {
    struct foliot_results results; /* first, since the caller gives it back */
    struct pool *pool;
    struct foliot_model *model;
    const char *const *texts;
    struct foliot_result *items;
    struct foliot_plc_options plc;
};

const char *foliot_verdict_name(enum foliot_verdict verdict)
{
    return (unsigned)verdict <= FOLIOT_ERROR ? verdict_name((enum verdict)verdict) : NULL;
}

static const char *delay_text(struct pool *pool, const mpq_t delay)
{
    GString *text = g_string_new(NULL);
    rational_append(text, delay);
    return adopt_text(pool, g_string_free(text, FALSE));
}

static const struct foliot_trace *export_trace(const struct checking *self, size_t query,
                                               const struct trace *trace)
{
    struct pool *pool = self->pool;
    struct foliot_step *steps = POOL_NEW(pool, struct foliot_step, trace->step_count);
    for (size_t i = 0; i < trace->step_count; i++) {
        g_autoptr(GString) action = g_string_new(NULL);
        action_describe(trace->network, trace->steps[i].action, action);
        steps[i] = (struct foliot_step){delay_text(pool, trace->steps[i].delay),
                                        pool_strdup(pool, action->str)};
    }
    const struct foliot_model *model = self->model;
    json_auto_t *file =
        trace_file_new(model->model->path, model->definitions, model->definition_count);
    trace_file_add(file, trace, query + 1, self->items[query].query);
    struct foliot_trace exported = {steps,
                                    trace->step_count,
                                    delay_text(pool, trace->final_delay),
                                    trace_ending_name(trace->ending),
                                    trace->loop_start,
                                    adopt_text(pool, report_trace_text(trace, false)),
                                    adopt_text(pool, trace_file_text(file))};
    return pool_copy(pool, &exported, sizeof exported);
}

static void export_scans(const struct checking *self, const struct query *query, size_t index,
                         json_t *details)
{
    struct query_list list = {.queries = (struct query *)query,
                              .numbers = &(size_t){index + 1},
                              .details = &details,
                              .count = 1};
    json_auto_t *tables = report_scan_tables(&list);
    if (json_array_size(tables) > 0) {
        self->items[index].scans_text = adopt_text(self->pool, report_details_text(details, false));
        self->items[index].scans_json =
            adopt_text(self->pool, report_scans_json(self->model->model->path, &list));
    }
}

static void export_answer(const struct checking *self, const struct query *query, size_t index,
                          const struct answer *answer)
{
    self->items[index] = (struct foliot_result){.query = pool_strdup(self->pool, query->text),
                                                .verdict = (enum foliot_verdict)answer->verdict,
                                                .reason = pool_strdup(self->pool, answer->reason),
                                                .value = pool_strdup(self->pool, answer->value),
                                                .explored = answer->statistics.explored,
                                                .stored = answer->statistics.stored,
                                                .seconds = answer->statistics.seconds};
    self->items[index].trace = answer->trace ? export_trace(self, index, answer->trace) : NULL;
}

static void fail_all(struct checking *self, const char *reason)
{
    reason = pool_strdup(self->pool, reason);
    for (size_t i = 0; i < self->results.count; i++) {
        self->items[i] = (struct foliot_result){
            pool_strdup(self->pool, self->texts ? given_text(self->texts[i]) : ""), FOLIOT_ERROR,
            .reason = reason};
    }
}

static void check(void *context, const struct check_settings *settings)
{
    struct checking *self = context;
    struct model *model = self->model->model;
    size_t count = self->results.count;
    g_autofree struct query *queries = SCRATCH_NEW(struct query, count + 1);
    g_autofree struct answer *answers = SCRATCH_NEW(struct answer, count + 1);
    g_autofree json_t **details = SCRATCH_NEW(json_t *, count + 1);
    struct diag diag = {0};
    for (size_t i = 0; i < count; i++) {
        queries[i] = model_parse_query(
            model, self->texts ? model_query_text(model, "query", given_text(self->texts[i]))
                               : model->embedded_queries[i]);
    }
    if (!program_prepare(self->model, &self->plc, queries, count, &diag)) {
        fail_all(self, diag.first_error);
    } else if (model->plc) {
        plc_warn_of_assumptions(model->plc, settings, &diag);
        plc_verify(model->plc, queries, count, settings, NULL, answers, details);
    } else {
        check_queries(model->network, queries, count, settings, NULL, answers);
    }
    for (size_t i = 0; !diag.errors && i < count; i++) {
        export_answer(self, &queries[i], i, &answers[i]);
        export_scans(self, &queries[i], i, details[i]);
        answer_clear(&answers[i]);
        json_decref(details[i]);
    }
    program_release(self->model);
    self->results.messages = diag.text ? pool_strdup(self->pool, diag.text->str) : "";
    diag_clear(&diag);
}

struct foliot_results *foliot_check(struct foliot_model *model, const char *const *queries,
                                    size_t query_count, const struct foliot_options *options)
{
    size_t count = queries                              ? query_count
                   : model->model && !model->model->plc ? model->model->embedded_query_count
                                                        : 1;
    struct pool *pool = pool_new();
    struct foliot_result *items = POOL_NEW(pool, struct foliot_result, count);
    struct checking *self = POOL_NEW(pool, struct checking, 1);
    *self = (struct checking){{items, count, ""},
                              pool,
                              model,
                              queries,
                              items,
                              options ? options->plc : (struct foliot_plc_options){0}};
    if (!model->model) {
        fail_all(self, foliot_model_error(model));
    } else if (model->model->plc && !queries) {
        fail_all(self, "a PLC program has no queries of its own");
    } else if (!call_run(options, check, self)) {
        fail_all(self, CALL_FAILURE);
    }
    return &self->results;
}

void foliot_results_free(struct foliot_results *results)
{
    if (results) {
        pool_free(((struct checking *)results)->pool);
    }
}
