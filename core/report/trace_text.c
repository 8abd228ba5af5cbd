#include "core/report/trace_text.h"

#include "core/report/figures.h"
#include "core/trace/cursor.h"
#include "core/trace/explain.h"

/* What an abridged trace keeps. */
enum { FIRST_STEPS = 10, LAST_STEPS = 30, MAX_ITEMS = 40, MAX_EXPLANATION_LINES = 100 };
enum { LINE_WIDTH = 100, HANG = 4 };

struct writer {
    const struct trace *trace;
    struct trace_cursor *cursor;
    GString *out;
    int indent;
    bool is_abridged;

    /* The list that is being written. */
    GString *item;
    size_t item_count, line_start;
};

static struct writer writer_new(const struct trace *trace, int indent, bool is_abridged)
{
    return (struct writer){trace,       trace_cursor_new(trace),   g_string_new(NULL), indent,
                           is_abridged, .item = g_string_new(NULL)};
}

static char *writer_finish(struct writer *self)
{
    trace_cursor_free(self->cursor);
    g_string_free(self->item, TRUE);
    return g_string_free(self->out, FALSE);
}

static GString *begin_line(struct writer *self)
{
    self->line_start = self->out->len;
    g_string_append_printf(self->out, "%*s", self->indent, "");
    return self->out;
}

/* Adds `item` to a list with commas, which starts with `lead` and is folded between items. */
static void add_item(struct writer *self, const char *lead)
{
    if (self->item_count++ >= MAX_ITEMS && self->is_abridged) {
        return;
    }
    g_string_append(self->out, self->item_count == 1 ? lead : ",");
    bool has_lead = self->item_count > 1 || *lead;
    if (has_lead && self->out->len - self->line_start + self->item->len >= LINE_WIDTH) {
        g_string_append_c(self->out, '\n');
        g_string_append_printf(begin_line(self), "%*s", HANG, "");
    }
    g_string_append_printf(self->out, " %s", self->item->str);
}

static void end_items(struct writer *self)
{
    if (self->is_abridged && self->item_count > MAX_ITEMS) {
        g_string_append_printf(self->out, " and %zu more", self->item_count - MAX_ITEMS);
    }
    self->item_count = 0;
}

static void end_list(struct writer *self)
{
    end_items(self);
    g_string_append_c(self->out, '\n');
}

static void add_variable(struct writer *self, size_t number, const char *lead)
{
    const struct cell *cell = &self->trace->network->cells[number];
    g_string_printf(self->item, "%s = ", cell->name);
    explain_value(cell, self->cursor->values[number], self->item);
    add_item(self, lead);
}

static void add_clock(struct writer *self, size_t clock, const char *lead)
{
    g_string_printf(self->item, "%s = ", self->trace->network->clocks[clock].name);
    rational_append(self->item, self->cursor->clocks[clock]);
    add_item(self, lead);
}

static void write_locations(struct writer *self, const char *lead)
{
    const struct network *network = self->trace->network;
    begin_line(self);
    for (size_t p = 0; p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        g_string_printf(self->item, "%s.%s", process->name,
                        process->locations[self->cursor->locations[p]].name);
        add_item(self, lead);
    }
    end_list(self);
}

static void write_state(struct writer *self, const char *title)
{
    const struct network *network = self->trace->network;
    g_autoptr(GString) lead = g_string_new(title);
    rational_append(lead, self->cursor->time);
    write_locations(self, g_string_append_c(lead, ':')->str);
    self->indent += 2;
    for (size_t i = 0; i < network->cell_count; i++) {
        if (cell_is_variable(&network->cells[i])) {
            if (self->item_count == 0) {
                begin_line(self);
            }
            add_variable(self, i, "variables:");
        }
    }
    if (self->item_count) {
        end_list(self);
    }
    if (network->clock_count > 1) {
        begin_line(self);
        for (size_t i = 1; i < network->clock_count; i++) {
            add_clock(self, i, "clocks:");
        }
        end_list(self);
    }
    self->indent -= 2;
}

static void write_delay(struct writer *self, const mpq_t delay)
{
    if (mpq_sgn(delay) > 0) {
        rational_append(g_string_append(begin_line(self), "wait "), delay);
        rational_append(g_string_append(self->out, ", until "), self->cursor->time);
        g_string_append_c(self->out, '\n');
    }
}

static void write_step(struct writer *self)
{
    const struct trace_cursor *cursor = self->cursor;
    const struct trace_step *step = &self->trace->steps[cursor->steps_taken - 1];
    write_delay(self, step->delay);
    g_string_append_printf(begin_line(self), "%zu.", cursor->steps_taken);
    for (size_t i = 0; i < step->action.party_count; i++) {
        action_describe(self->trace->network, (struct action){&step->action.parties[i], 1},
                        g_string_truncate(self->item, 0));
        add_item(self, "");
    }
    end_items(self);
    if (cursor->label) {
        g_string_append_printf(self->out, " on %s", cursor->label);
    }
    for (size_t i = 0; i < cursor->changed_cells->len; i++) {
        add_variable(self, g_array_index(cursor->changed_cells, uint32_t, i), ";");
    }
    for (size_t i = 0; i < cursor->set_clocks->len; i++) {
        add_clock(self, g_array_index(cursor->set_clocks, uint32_t, i), ";");
    }
    end_list(self);
}

static void write_steps(struct writer *self)
{
    const struct trace *trace = self->trace;
    size_t hidden = self->is_abridged && trace->step_count > FIRST_STEPS + LAST_STEPS + 1
                        ? trace->step_count - FIRST_STEPS - LAST_STEPS
                        : 0;
    for (size_t i = 0; trace_cursor_advance(self->cursor); i++) {
        if (hidden && i == FIRST_STEPS) {
            g_string_append_printf(begin_line(self), "... %zu steps; --trace some shows them all\n",
                                   hidden);
        }
        if (i >= FIRST_STEPS && i < FIRST_STEPS + hidden) {
            continue;
        }
        if (trace->ending == ENDING_LOOP && i == trace->loop_start) {
            g_string_append(begin_line(self), "loop:\n");
        }
        write_step(self);
    }
    write_delay(self, trace->final_delay);
}

static void write_explanation(struct writer *self)
{
    g_autofree char *text = trace_cursor_explain(self->cursor);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        if (self->is_abridged && i == MAX_EXPLANATION_LINES) {
            g_string_append(begin_line(self), "  ... --trace some shows the rest\n");
            return;
        }
        g_string_append_printf(begin_line(self), "  %s\n", lines[i]);
    }
}

static void write_ending(struct writer *self)
{
    static const char *const sentences[] = {
        [ENDING_DEADLOCK] = "deadlock: no action is possible, now or later",
        [ENDING_TIME_LOCK] = "time-lock: neither an action nor a delay is possible",
        [ENDING_IDLE] = "time now passes for ever",
        [ENDING_ERROR] = "the run-time error arises here",
    };
    const struct trace *trace = self->trace;
    if (trace->ending == ENDING_LOOP) {
        g_string_append_printf(begin_line(self), "steps %zu to %zu repeat for ever\n",
                               trace->loop_start + 1, trace->step_count);
    } else if (trace->ending != ENDING_STATE) {
        g_string_append_printf(begin_line(self), "%s\n", sentences[trace->ending]);
    }
    if (trace_is_stuck(trace)) {
        write_explanation(self);
    }
}

char *report_trace_text(const struct trace *trace, bool is_abridged)
{
    enum { QUERY_INDENT = 3 };
    struct writer self = writer_new(trace, QUERY_INDENT, is_abridged);
    g_string_append_printf(begin_line(&self), "trace of %zu step%s", trace->step_count,
                           plural(trace->step_count));
    if (trace->remark) {
        g_string_append_printf(self.out, " (%s)", trace->remark);
    }
    g_string_append(self.out, ":\n");
    self.indent += 2;
    write_locations(&self, "start:");
    write_steps(&self);
    write_state(&self, "end, at time ");
    write_ending(&self);
    return writer_finish(&self);
}

char *report_state_text(const struct trace *trace)
{
    struct writer self = writer_new(trace, 0, false);
    while (trace_cursor_advance(self.cursor)) {
    }
    write_state(&self, "at time ");
    return writer_finish(&self);
}

char *report_steps_text(const struct trace *trace, size_t first)
{
    struct writer self = writer_new(trace, 0, false);
    while (trace_cursor_advance(self.cursor)) {
        if (self.cursor->steps_taken > first) {
            write_step(&self);
        }
    }
    return writer_finish(&self);
}

char *report_outlook_text(const struct network *network, const struct outlook *outlook)
{
    GString *out = g_string_new("delays: ");
    window_describe(&outlook->delays, out);
    g_string_append(out, outlook->options->len ? "\n" : "\nno step is possible; 'why' explains\n");
    for (size_t i = 0; i < outlook->options->len; i++) {
        const struct option *option = outlook->options->pdata[i];
        g_string_append_printf(out, "  %zu) after ", i + 1);
        window_describe(&option->window, out);
        action_describe(network, option->action, g_string_append(out, ": "));
        g_string_append(out, option->is_error ? ", which is a run-time error\n" : "\n");
    }
    return g_string_free(out, FALSE);
}
