#include "core/check/check.h"
#include "core/reach/answer.h"
#include "core/scan/decide.h"
#include "core/scan/inquiry.h"
#include "core/trace/cursor.h"

#include <string.h>

static void add_passage(struct script *script, const struct scan_program *program,
                        const struct monitor *monitor, const int32_t *values, int64_t delay,
                        struct pool *pool)
{
    struct leaf *choices = NULL;
    size_t count = 0;
    for (uint32_t i = 0; i < program->cell_count; i++) {
        if (program->cells[i].kind == SCAN_INPUT && monitor->cells[i] != NO_CELL) {
            int32_t value = values[monitor->cells[i]];
            *POOL_APPEND(pool, choices, count) = (struct leaf){.cell = i, {value, value}};
        }
    }
    *POOL_APPEND(pool, script->passages, script->count) =
        (struct passage){choices, count, .delay = delay};
}

/* False if some scan is not at a whole tick. */
static bool read_script(const struct scan_program *program, const struct monitor *monitor,
                        const struct trace *trace, struct script *script)
{
    struct trace_cursor *cursor = trace_cursor_new(trace);
    bool is_whole = true;
    bool was_running = false;
    int64_t time = 0;
    do {
        bool is_running = cursor->locations[monitor->process] == monitor->running;
        if (is_running && !was_running) {
            int64_t now = mpz_get_si(mpq_numref(cursor->time));
            is_whole &= mpz_cmp_ui(mpq_denref(cursor->time), 1) == 0;
            add_passage(script, program, monitor, cursor->values, now - time, trace->pool);
            time = now;
        }
        was_running = is_running;
    } while (trace_cursor_advance(cursor));
    trace_cursor_free(cursor);
    return is_whole && script->count > 0;
}

/* A trace that the program itself repeats is shown as its scans. Any other stays a network's. */
static void tabulate(const struct cone *cone, const struct scan_question *question,
                     const struct monitor *monitor, struct scan_answer *answer)
{
    static const struct replay_effort unbounded = {UINT64_MAX, UINT64_MAX};
    const struct scan_program *program = cone->circuit->program;
    struct script script = {0};
    if (!answer->answer.trace || !read_script(program, monitor, answer->answer.trace, &script)) {
        return;
    }
    struct replay replay = replay_script(cone, NULL, question, &script, unbounded);
    if (replay.showing == SHOWS_FAILURE) {
        struct search_statistics statistics = answer->answer.statistics;
        answer_clear(&answer->answer);
        answer->answer = answer_of_replay(program, &replay);
        answer->answer.statistics = statistics;
    }
    if (replay.table) {
        g_clear_pointer(&answer->answer.trace, trace_free);
        answer->table = replay.table;
    }
}

/* The replay has found no such error in the program, so it is only the network's. */
static void disown_overrun(const struct monitor *monitor, struct scan_answer *answer)
{
    if (answer->answer.verdict == VERDICT_ERROR &&
        strstr(answer->answer.reason, monitor->overrun)) {
        struct search_statistics statistics = answer->answer.statistics;
        scan_answer_clear(answer);
        answer->answer = answer_with_reason(VERDICT_UNSUPPORTED, "%s", monitor->overrun);
        answer->answer.statistics = statistics;
    }
}

/* Through the plant, a query depends on every output. */
static struct cone *cone_with_outputs(const struct monitor_request *request,
                                      const struct scan_question *question)
{
    struct circuit *circuit = circuit_new(request->program, question, CIRCUIT_FIRST_TURNS);
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(roots, circuit->next[question->first]);
    g_array_append_val(roots, circuit->next[question->second]);
    for (size_t i = 0; i < request->link_count; i++) {
        if (request->links[i].kind == LINK_OUTPUT) {
            g_array_append_val(roots, circuit->next[request->links[i].cell]);
        }
    }
    return cone_new(circuit, (const uint32_t *)roots->data, roots->len);
}

static void refuse(struct query *query, const char *reason, struct pool *pool)
{
    if (reason && query->kind != QUERY_ERROR) {
        query->kind = QUERY_UNSUPPORTED;
        query->reason = pool_strdup(pool, reason);
    }
}

void scan_decide_with_plant(struct monitor_request request, struct network *plant,
                            const struct check_settings *settings, struct scan_answer *answers)
{
    size_t count = request.query_count;
    struct cone **cones = POOL_NEW(plant->pool, struct cone *, count);
    struct answer *found = POOL_NEW(plant->pool, struct answer, count);
    request.queries = pool_copy(plant->pool, request.queries, count * sizeof *request.queries);
    for (size_t i = 0; i < count; i++) {
        if (request.queries[i].kind == QUERY_FORMULA) {
            cones[i] = cone_with_outputs(&request, &request.questions[i]);
            refuse(&request.queries[i], cones[i]->unsupported, plant->pool);
        }
    }
    struct monitor monitor = monitor_add(&request, plant);
    for (size_t i = 0; i < count; i++) {
        refuse(&request.queries[i], monitor.refusal, plant->pool);
    }
    check_queries(plant, request.queries, count, settings, NULL, found);
    for (size_t i = 0; i < count; i++) {
        answers[i] = (struct scan_answer){.answer = found[i]};
        if (cones[i]) {
            struct circuit *circuit = cones[i]->circuit;
            answers[i].is_partial = cone_omits_checks(cones[i]);
            tabulate(cones[i], &request.questions[i], &monitor, &answers[i]);
            disown_overrun(&monitor, &answers[i]);
            cone_free(cones[i]);
            circuit_free(circuit);
        }
    }
}
