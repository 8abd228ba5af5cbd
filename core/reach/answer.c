#include "core/reach/answer.h"

#include <stdarg.h>

enum { MAX_VALUES_SHOWN = 12 };

struct answer answer_with_reason(enum verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct answer answer = {.verdict = verdict, .reason = g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    return answer;
}

void answer_clear(struct answer *answer)
{
    g_free(answer->reason);
    g_free(answer->diagnostics);
    g_free(answer->value);
    trace_free(answer->trace);
    *answer = (struct answer){0};
}

struct answer answer_negated(struct answer answer)
{
    if (answer.verdict <= VERDICT_VIOLATED) {
        answer.verdict = answer.verdict == VERDICT_SATISFIED ? VERDICT_VIOLATED : VERDICT_SATISFIED;
    }
    return answer;
}

struct search_statistics statistics_after(struct search_statistics last,
                                          struct search_statistics earlier)
{
    last.explored += earlier.explored;
    last.transitions += earlier.transitions;
    last.seconds += earlier.seconds;
    return last;
}

struct answer answer_of_limit(enum search_end end, const struct search_settings *settings)
{
    if (end == SEARCH_TIME_LIMIT) {
        return answer_with_reason(VERDICT_UNKNOWN, "the time limit of %g s was reached",
                                  settings->time_limit);
    }
    if (end == SEARCH_MEMORY_LIMIT) {
        return answer_with_reason(VERDICT_UNKNOWN, "the memory limit was reached");
    }
    return answer_with_reason(VERDICT_UNKNOWN, "interrupted");
}

void name_whole_time_limit(struct answer *answer, const struct search_settings *settings)
{
    double limit = settings->time_limit;
    if (answer->verdict == VERDICT_UNKNOWN && limit > 0 && answer->statistics.seconds >= limit) {
        g_free(answer->reason);
        answer->reason = answer_of_limit(SEARCH_TIME_LIMIT, settings).reason;
    }
}

/* The variables that a tree names, without looking into functions. */
static void collect_variables(const struct network *network, const struct expr *tree,
                              GPtrArray *cells)
{
    if (tree->kind == EXPR_LOAD || tree->kind == EXPR_UPDATE) {
        const struct expr *address = tree->operands[0];
        if (address->kind == EXPR_CELL && network->cells[address->value].kind == CELL_STATE &&
            cells->len < MAX_VALUES_SHOWN &&
            !g_ptr_array_find(cells, GINT_TO_POINTER(address->value), NULL)) {
            g_ptr_array_add(cells, GINT_TO_POINTER(address->value));
        }
    }
    for (size_t i = 0; i < tree->count; i++) {
        collect_variables(network, tree->operands[i], cells);
    }
}

static void describe_values(const struct system *system, const struct edge *edge,
                            const uint64_t *state, GString *out)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    const struct expr *trees[] = {edge->guard, edge->channel, edge->update};
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++) {
        if (trees[i]) {
            collect_variables(system->network, trees[i], cells);
        }
    }
    for (size_t i = 0; i < cells->len; i++) {
        size_t cell = GPOINTER_TO_UINT(cells->pdata[i]);
        const struct field *field = &system->program->layout.cells[cell];
        g_string_append_printf(out, "%s%s = %d", i ? ", " : ", with ",
                               system->network->cells[cell].name, field_value(field, state));
    }
}

struct answer answer_of_failure(const struct system *system, const struct failure *failure,
                                const uint64_t *state, struct span query)
{
    const struct network *network = system->network;
    g_autoptr(GString) cause = g_string_new(NULL);
    struct span where = query;
    fault_describe(&failure->fault, network, cause);
    if (failure->move) {
        const struct edge *edge =
            &network->processes[failure->move->process].edges[failure->move->edge];
        g_string_append(cause, ", on the edge ");
        network_describe_edge(network, failure->move->process, failure->move->edge, cause);
        describe_values(system, edge, state, cause);
        where = edge->where;
    } else if (failure->process != NO_PROCESS) {
        g_string_append_printf(cause, ", in an invariant of %s",
                               network->processes[failure->process].name);
    }
    struct diag diag = {0};
    diag_error(&diag, fault_position(&failure->fault, where), "%s", cause->str);
    struct answer answer = answer_with_reason(VERDICT_ERROR, "%s", diag.first_error);
    if (fault_is_unsupported(&failure->fault)) {
        answer.verdict = VERDICT_UNSUPPORTED;
    } else {
        answer.diagnostics = g_strdup(diag.text->str);
    }
    diag_clear(&diag);
    return answer;
}

void spend_time(struct search_settings *settings, const struct answer *answer)
{
    search_settings_spend(settings, answer->statistics.seconds);
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_SATISFIED] = "satisfied", [VERDICT_VIOLATED] = "violated",
        [VERDICT_UNKNOWN] = "unknown",     [VERDICT_UNSUPPORTED] = "unsupported",
        [VERDICT_ERROR] = "error",
    };
    return names[verdict];
}
