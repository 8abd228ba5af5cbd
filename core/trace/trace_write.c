#include "core/trace/trace_file.h"

#include "core/eval/numbers.h"
#include "core/model/json_text.h"
#include "core/trace/cursor.h"
#include "core/trace/edge_names.h"

#include <stdlib.h>

const char *trace_ending_name(enum trace_ending ending)
{
    static const char *const names[] = {
        [ENDING_STATE] = "state", [ENDING_DEADLOCK] = "deadlock", [ENDING_TIME_LOCK] = "time-lock",
        [ENDING_IDLE] = "idle",   [ENDING_LOOP] = "loop",         [ENDING_ERROR] = "error",
    };
    return names[ending];
}

static json_t *rational_to_json(const mpq_t number)
{
    g_autoptr(GString) text = g_string_new(NULL);
    rational_append(text, number);
    return json_string(text->str);
}

static json_t *locations_to_json(const struct network *network, const uint32_t *locations)
{
    json_t *object = json_object();
    for (size_t p = 0; p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        json_object_set_new(object, process->name,
                            json_string(process->locations[locations[p]].name));
    }
    return object;
}

static void set_variable(json_t *object, const struct network *network,
                         const struct trace_cursor *cursor, size_t number)
{
    const struct cell *cell = &network->cells[number];
    int32_t value = cursor->values[number];
    json_object_set_new(object, cell->name,
                        cell->is_boolean ? json_boolean(value) : json_integer(value));
}

static void set_clock(json_t *object, const struct network *network,
                      const struct trace_cursor *cursor, size_t clock)
{
    json_object_set_new(object, network->clocks[clock].name,
                        rational_to_json(cursor->clocks[clock]));
}

static json_t *changes_to_json(const struct network *network, const struct trace_cursor *cursor)
{
    if (cursor->changed_cells->len + cursor->set_clocks->len == 0) {
        return NULL;
    }
    json_t *changes = json_object();
    for (size_t i = 0; i < cursor->changed_cells->len; i++) {
        set_variable(changes, network, cursor, number_at(cursor->changed_cells, i));
    }
    for (size_t i = 0; i < cursor->set_clocks->len; i++) {
        set_clock(changes, network, cursor, number_at(cursor->set_clocks, i));
    }
    return changes;
}

static json_t *action_to_json(const struct edge_names *names, struct action action)
{
    json_t *edges = json_array();
    for (size_t i = 0; i < action.party_count; i++) {
        struct edge_name name = edge_names_get(names, action.parties[i]);
        json_array_append_new(
            edges, json_pack("{ss ss ss ss* so*}", "process", name.process, "from", name.source,
                             "to", name.target, "select", name.selection, "nth",
                             name.place ? json_integer((json_int_t)name.place) : NULL));
    }
    return edges;
}

static json_t *state_to_json(const struct network *network, const struct trace_cursor *cursor)
{
    json_t *variables = json_object();
    json_t *clocks = json_object();
    for (size_t i = 0; i < network->cell_count; i++) {
        if (cell_is_variable(&network->cells[i])) {
            set_variable(variables, network, cursor, i);
        }
    }
    for (size_t i = 1; i < network->clock_count; i++) {
        set_clock(clocks, network, cursor, i);
    }
    return json_pack("{so so so so}", "time", rational_to_json(cursor->time), "locations",
                     locations_to_json(network, cursor->locations), "variables", variables,
                     "clocks", clocks);
}

json_t *trace_to_json(const struct trace *trace)
{
    const struct network *network = trace->network;
    struct edge_names *names = edge_names_new(network);
    struct trace_cursor *cursor = trace_cursor_new(trace);
    json_t *steps = json_array();
    while (trace_cursor_advance(cursor)) {
        const struct trace_step *step = &trace->steps[cursor->steps_taken - 1];
        json_array_append_new(steps,
                              json_pack("{so so ss* so*}", "delay", rational_to_json(step->delay),
                                        "edges", action_to_json(names, step->action), "on",
                                        cursor->label, "sets", changes_to_json(network, cursor)));
    }
    g_autofree char *explanation = trace_is_stuck(trace) ? trace_cursor_explain(cursor) : NULL;
    json_t *loop_start =
        trace->ending == ENDING_LOOP ? json_integer((json_int_t)trace->loop_start + 1) : NULL;
    json_t *object =
        json_pack("{so so so ss so* so so* so*}", "start", locations_to_json(network, trace->start),
                  "steps", steps, "final_delay", rational_to_json(trace->final_delay), "ending",
                  trace_ending_name(trace->ending), "loop_start", loop_start, "end",
                  state_to_json(network, cursor), "explanation", optional_text_json(explanation),
                  "remark", optional_text_json(trace->remark));
    trace_cursor_free(cursor);
    edge_names_free(names);
    return object;
}

json_t *trace_file_new(const char *model, const struct definition *definitions, size_t count)
{
    json_t *define = json_object();
    for (size_t i = 0; i < count; i++) {
        json_object_set_new(define, definitions[i].name, optional_text_json(definitions[i].value));
    }
    return json_pack("{ss si so so s[]}", "format", TRACE_FORMAT, "version", TRACE_VERSION, "model",
                     optional_text_json(model), "define", define, "traces");
}

void trace_file_add(json_t *file, const struct trace *trace, size_t index, const char *query)
{
    json_t *entry =
        query ? json_pack("{sI so}", "index", (json_int_t)index, "query", optional_text_json(query))
              : json_object();
    json_object_update_new(entry, trace_to_json(trace));
    json_array_append_new(json_object_get(file, "traces"), entry);
}

char *trace_file_text(const json_t *file)
{
    char *dump = json_dumps(file, JSON_INDENT(1));
    char *text = g_strconcat(dump, "\n", NULL);
    free(dump);
    return text;
}
