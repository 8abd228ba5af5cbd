/* TChecker's names are identifiers with indices, which need no escapes in a DOT string. */
#include "core/report/certificate.h"

#include "core/trace/cursor.h"

static const struct location *location_of(const struct network *network,
                                          const struct trace_cursor *cursor, size_t process)
{
    return &network->processes[process].locations[cursor->locations[process]];
}

static void append_clocks(const struct network *network, const struct trace_cursor *cursor,
                          GString *out)
{
    g_string_append(out, "clockval=\"$0=0");
    for (size_t i = 1; i < network->clock_count; i++) {
        g_string_append_printf(out, ",%s=", network->clocks[i].name);
        rational_append(out, cursor->clocks[i]);
    }
    g_string_append(out, "\", ");
}

static void append_integers(const struct network *network, const struct trace_cursor *cursor,
                            GString *out)
{
    const char *separator = "";
    g_string_append(out, "intval=\"");
    for (size_t i = 0; i < network->cell_count; i++) {
        if (network->cells[i].kind == CELL_STATE) {
            g_string_append_printf(out, "%s%s=%d", separator, network->cells[i].name,
                                   cursor->values[i]);
            separator = ",";
        }
    }
    g_string_append(out, "\", ");
}

static void append_labels(const struct network *network, const struct trace_cursor *cursor,
                          GString *out)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    g_string_append(out, "labels=\"");
    for (size_t p = 0; p < network->process_count; p++) {
        const struct location *location = location_of(network, cursor, p);
        for (size_t i = 0; i < location->label_count; i++) {
            if (g_hash_table_add(listed, (void *)location->labels[i])) {
                /* A label, unlike a name, may hold anything. */
                g_autoptr(GString) label = g_string_new(location->labels[i]);
                g_string_replace(label, "\\", "\\\\", 0);
                g_string_replace(label, "\"", "\\\"", 0);
                g_string_append_printf(out, "%s%s", g_hash_table_size(listed) > 1 ? "," : "",
                                       label->str);
            }
        }
    }
    g_string_append(out, "\", ");
}

static void append_state(const struct trace *trace, const struct trace_cursor *cursor, GString *out)
{
    const struct network *network = trace->network;
    g_string_append_printf(out, "  %zu [", cursor->steps_taken);
    append_clocks(network, cursor, out);
    g_string_append(out, cursor->steps_taken == trace->step_count ? "final=\"true\", " : "");
    g_string_append(out, cursor->steps_taken == 0 ? "initial=\"true\", " : "");
    append_integers(network, cursor, out);
    append_labels(network, cursor, out);
    g_string_append(out, "vloc=\"<");
    for (size_t p = 0; p < network->process_count; p++) {
        g_string_append_printf(out, "%s%s", p ? "," : "", location_of(network, cursor, p)->name);
    }
    g_string_append(out, ">\"]\n");
}

static void append_step(const struct trace *trace, size_t index, GString *out)
{
    const struct network *network = trace->network;
    const struct trace_step *step = &trace->steps[index];
    g_string_append_printf(out, "  %zu -> %zu [delay=\"", index, index + 1);
    rational_append(out, step->delay);
    g_string_append(out, "\", vedge=\"<");
    for (size_t i = 0; i < step->action.party_count; i++) {
        const struct process *process = &network->processes[step->action.parties[i].process];
        uint32_t event = process->edges[step->action.parties[i].edge].event;
        g_string_append_printf(out, "%s%s@%s", i ? "," : "", process->name,
                               event == NO_EVENT ? "tau" : network->events[event]);
    }
    g_string_append(out, ">\"]\n");
}

char *report_certificate(const struct trace *trace)
{
    GString *out = g_string_new("digraph run {\n");
    struct trace_cursor *cursor = trace_cursor_new(trace);
    do {
        append_state(trace, cursor, out);
    } while (trace_cursor_advance(cursor));
    trace_cursor_free(cursor);
    for (size_t i = 0; i < trace->step_count; i++) {
        append_step(trace, i, out);
    }
    return g_string_free(g_string_append(out, "}\n"), FALSE);
}
