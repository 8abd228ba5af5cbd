#include "library/call.h"

#include "core/report/report.h"
#include "core/report/trace_text.h"
#include "core/trace/trace_file.h"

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
};

const char *foliot_verdict_name(enum foliot_verdict verdict)
{
    return verdict_name((enum verdict)verdict);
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
                                        keep_text(pool, action->str)};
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

static void check(void *context, const struct check_settings *settings)
{
    struct checking *self = context;
    struct model *model = self->model->model;
    size_t count = self->results.count;
    g_autofree struct query *queries = SCRATCH_NEW(struct query, count + 1);
    g_autofree struct answer *answers = SCRATCH_NEW(struct answer, count + 1);
    for (size_t i = 0; i < count; i++) {
        queries[i] =
            model_parse_query(model, self->texts ? model_query_text(model, "query", self->texts[i])
                                                 : model->embedded_queries[i]);
    }
    check_queries(model->network, queries, count, settings, NULL, answers);
    for (size_t i = 0; i < count; i++) {
        struct answer *answer = &answers[i];
        self->items[i] = (struct foliot_result){.query = keep_text(self->pool, queries[i].text),
                                                .verdict = (enum foliot_verdict)answer->verdict,
                                                .reason = keep_text(self->pool, answer->reason),
                                                .value = keep_text(self->pool, answer->value),
                                                .explored = answer->statistics.explored,
                                                .stored = answer->statistics.stored,
                                                .seconds = answer->statistics.seconds};
        self->items[i].trace = answer->trace ? export_trace(self, i, answer->trace) : NULL;
        answer_clear(answer);
    }
}

static void fail_all(struct checking *self, const char *reason)
{
    reason = keep_text(self->pool, reason);
    for (size_t i = 0; i < self->results.count; i++) {
        self->items[i] =
            (struct foliot_result){keep_text(self->pool, self->texts ? self->texts[i] : ""),
                                   FOLIOT_ERROR, .reason = reason};
    }
}

struct foliot_results *foliot_check(struct foliot_model *model, const char *const *queries,
                                    size_t query_count, const struct foliot_options *options)
{
    size_t count = queries ? query_count : model->model ? model->model->embedded_query_count : 1;
    struct pool *pool = pool_new();
    struct foliot_result *items = POOL_NEW(pool, struct foliot_result, count);
    struct checking *self = POOL_NEW(pool, struct checking, 1);
    *self = (struct checking){{items, count}, pool, model, queries, items};
    if (!model->model) {
        fail_all(self, foliot_model_error(model));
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
