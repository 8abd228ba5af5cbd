#include "core/trace/cursor.h"

#include "core/eval/numbers.h"
#include "core/trace/explain.h"

struct player {
    struct trace_cursor cursor;
    const struct trace *trace;
    struct interpreter *interpreter;
    GArray *variables; /* cells */
};

static void read_state(struct player *self)
{
    struct trace_cursor *cursor = &self->cursor;
    const struct interpreter *interpreter = self->interpreter;
    for (uint32_t p = 0; p < interpreter->network->process_count; p++) {
        cursor->locations[p] = interpreter_location(interpreter, p, SIDE_SOURCE);
    }
    for (size_t i = 0; i < self->variables->len; i++) {
        uint32_t cell = number_at(self->variables, i);
        int32_t value = machine_read(&interpreter->machine, interpreter->words, cell);
        if (value != cursor->values[cell]) {
            cursor->values[cell] = value;
            g_array_append_val(cursor->changed_cells, cell);
        }
    }
}

struct trace_cursor *trace_cursor_new(const struct trace *trace)
{
    const struct network *network = trace->network;
    struct interpreter *interpreter = interpreter_new(network);
    struct player *self = POOL_NEW(interpreter->pool, struct player, 1);
    *self = (struct player){
        .cursor = {.time = interpreter->time,
                   .locations = POOL_NEW(interpreter->pool, uint32_t, network->process_count),
                   .values = POOL_NEW(interpreter->pool, int32_t, network->cell_count),
                   .clocks = interpreter->clocks,
                   .changed_cells = numbers_new(),
                   .set_clocks = numbers_new()},
        .trace = trace,
        .interpreter = interpreter,
        .variables = numbers_new(),
    };
    for (uint32_t i = 0; i < network->cell_count; i++) {
        self->cursor.values[i] = network->cells[i].initial;
        if (cell_is_variable(&network->cells[i])) {
            g_array_append_val(self->variables, i);
        }
    }
    interpreter_start(interpreter, trace->start);
    read_state(self);
    return &self->cursor;
}

void trace_cursor_free(struct trace_cursor *cursor)
{
    struct player *self = (struct player *)cursor;
    g_array_unref(cursor->changed_cells);
    g_array_unref(cursor->set_clocks);
    g_array_unref(self->variables);
    interpreter_free(self->interpreter);
}

bool trace_cursor_advance(struct trace_cursor *cursor)
{
    struct player *self = (struct player *)cursor;
    struct interpreter *interpreter = self->interpreter;
    if (cursor->steps_taken == self->trace->step_count) {
        interpreter_shift(interpreter, self->trace->final_delay);
        return false;
    }
    const struct trace_step *step = &self->trace->steps[cursor->steps_taken++];
    interpreter_shift(interpreter, step->delay);
    cursor->label = explain_label(interpreter, step->action);
    interpreter_apply(interpreter, step->action);
    interpreter_enter(interpreter);
    g_array_set_size(cursor->changed_cells, 0);
    g_array_set_size(cursor->set_clocks, 0);
    for (size_t i = 0; i < interpreter->machine.assignment_count; i++) {
        g_array_append_val(cursor->set_clocks, interpreter->machine.assignments[i].clock);
    }
    read_state(self);
    return true;
}

char *trace_cursor_explain(struct trace_cursor *cursor)
{
    GString *out = g_string_new(NULL);
    explain_state(((struct player *)cursor)->interpreter, out);
    return g_string_free(out, FALSE);
}
