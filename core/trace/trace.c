#include "core/trace/trace.h"

#include <string.h>

struct trace *trace_new(const struct network *network)
{
    struct pool *pool = pool_new();
    struct trace *trace = POOL_NEW(pool, struct trace, 1);
    trace->network = network;
    trace->pool = pool;
    trace->start = POOL_NEW(pool, uint32_t, network->process_count);
    for (size_t p = 0; p < network->process_count; p++) {
        trace->start[p] = process_first_initial(&network->processes[p]);
    }
    mpq_init(trace->final_delay);
    return trace;
}

void trace_free(struct trace *trace)
{
    if (trace) {
        trace_truncate(trace, 0);
        mpq_clear(trace->final_delay);
        pool_free(trace->pool);
    }
}

struct trace *trace_copy(const struct trace *trace)
{
    struct trace *copy = trace_new(trace->network);
    memcpy(copy->start, trace->start, trace->network->process_count * sizeof *copy->start);
    for (size_t i = 0; i < trace->step_count; i++) {
        trace_append(copy, trace->steps[i].delay, trace->steps[i].action);
    }
    mpq_set(copy->final_delay, trace->final_delay);
    copy->ending = trace->ending;
    copy->loop_start = trace->loop_start;
    copy->remark = pool_strdup(copy->pool, trace->remark);
    return copy;
}

void trace_append(struct trace *trace, const mpq_t delay, struct action action)
{
    struct trace_step *step = POOL_APPEND(trace->pool, trace->steps, trace->step_count);
    mpq_init(step->delay);
    mpq_set(step->delay, delay);
    step->action = (struct action){
        pool_copy(trace->pool, action.parties, action.party_count * sizeof *action.parties),
        action.party_count};
}

void trace_remark_deadline(struct trace *trace, size_t step)
{
    g_autofree char *when =
        step ? g_strdup_printf("after step %zu", step) : g_strdup("at the start");
    trace->remark = pool_printf(trace->pool, "the deadline that is missed begins %s%s%s", when,
                                trace->remark ? "; " : "", trace->remark ? trace->remark : "");
}

void trace_truncate(struct trace *trace, size_t step_count)
{
    while (trace->step_count > step_count) {
        mpq_clear(trace->steps[--trace->step_count].delay);
    }
}

void trace_duration(const struct trace *trace, mpq_t duration)
{
    mpq_set(duration, trace->final_delay);
    for (size_t i = 0; i < trace->step_count; i++) {
        mpq_add(duration, duration, trace->steps[i].delay);
    }
}

void action_describe(const struct network *network, struct action action, GString *out)
{
    for (size_t i = 0; i < action.party_count; i++) {
        g_string_append(out, i ? ", " : "");
        network_describe_edge(network, action.parties[i].process, action.parties[i].edge, out);
    }
}
