/* core/report/page/data.js describes the data that this file writes. */
#include "core/report/html.h"

#include "core/model/json_text.h"
#include "core/picture/svg.h"
#include "core/report/gallery.h"
#include "core/report/page.h"
#include "core/trace/cursor.h"
#include "core/trace/trace_file.h"

#include <string.h>

/* The files of core/report/page, which the build embeds. */
extern const char page_body[], page_script[];

static json_t *rational_json(const mpq_t number)
{
    g_autoptr(GString) text = g_string_new(NULL);
    rational_append(text, number);
    return json_string(text->str);
}

static json_t *parties_json(const struct network *network, struct action action)
{
    json_t *parties = json_array();
    for (size_t i = 0; i < action.party_count; i++) {
        struct party party = action.parties[i];
        const struct process *process = &network->processes[party.process];
        const struct edge *edge = &process->edges[party.edge];
        json_array_append_new(
            parties, json_pack("[iiiiio]", (int)party.process, (int)edge->source, (int)edge->target,
                               (int)(process->sketch ? edge->first_arrow : party.edge),
                               (int)(process->sketch ? edge->last_arrow : party.edge),
                               text_json(edge->selection)));
    }
    return parties;
}

struct recorder {
    const struct network *network;
    struct trace_cursor *cursor;
    mpq_t *origins; /* by clock: the time less its value */
    bool *is_set;   /* by clock, in the step at hand */
};

static json_t *clocks_json(struct recorder *self)
{
    const struct trace_cursor *cursor = self->cursor;
    bool *is_set = memset(self->is_set, 0, self->network->clock_count * sizeof *is_set);
    for (size_t i = 0; i < cursor->set_clocks->len; i++) {
        is_set[g_array_index(cursor->set_clocks, uint32_t, i)] = true;
    }
    json_t *changes = json_array();
    mpq_t origin;
    mpq_init(origin);
    for (size_t clock = 1; clock < self->network->clock_count; clock++) {
        mpq_sub(origin, cursor->time, cursor->clocks[clock]);
        if (is_set[clock] || !mpq_equal(origin, self->origins[clock])) {
            mpq_set(self->origins[clock], origin);
            json_array_append_new(
                changes, json_pack("[iob]", (int)clock - 1, rational_json(origin), is_set[clock]));
        }
    }
    mpq_clear(origin);
    return changes;
}

static json_t *step_json(struct recorder *self, const mpq_t delay, struct action action)
{
    const struct trace_cursor *cursor = self->cursor;
    json_t *values = json_array();
    for (size_t i = 0; i < cursor->changed_cells->len; i++) {
        uint32_t cell = g_array_index(cursor->changed_cells, uint32_t, i);
        json_array_append_new(values, json_pack("[ii]", (int)cell, cursor->values[cell]));
    }
    return json_pack("[oooooo]", rational_json(delay), rational_json(cursor->time),
                     text_json(action.party_count ? cursor->label : NULL),
                     parties_json(self->network, action), values, clocks_json(self));
}

static json_t *steps_json(struct recorder *self, const struct trace *trace)
{
    json_t *steps = json_array();
    for (size_t i = 0; trace_cursor_advance(self->cursor); i++) {
        json_array_append_new(steps,
                              step_json(self, trace->steps[i].delay, trace->steps[i].action));
    }
    if (mpq_sgn(trace->final_delay) > 0) {
        g_array_set_size(self->cursor->changed_cells, 0);
        g_array_set_size(self->cursor->set_clocks, 0);
        json_array_append_new(steps, step_json(self, trace->final_delay, (struct action){0}));
    }
    return steps;
}

static json_t *trace_json(const struct trace *trace)
{
    const struct network *network = trace->network;
    mpq_t *origins = POOL_NEW(network->pool, mpq_t, network->clock_count);
    for (size_t i = 0; i < network->clock_count; i++) {
        mpq_init(origins[i]);
    }
    json_t *start = json_array();
    for (size_t p = 0; p < network->process_count; p++) {
        json_array_append_new(start, json_integer(trace->start[p]));
    }
    struct recorder self = {network, trace_cursor_new(trace), origins,
                            POOL_NEW(network->pool, bool, network->clock_count)};
    json_t *steps = steps_json(&self, trace);
    g_autofree char *explanation = trace_is_stuck(trace) ? trace_cursor_explain(self.cursor) : NULL;
    trace_cursor_free(self.cursor);
    for (size_t i = 0; i < network->clock_count; i++) {
        mpq_clear(origins[i]);
    }
    return json_pack("{so so ss sI so so}", "start", start, "steps", steps, "ending",
                     trace_ending_name(trace->ending), "loopStart", (json_int_t)trace->loop_start,
                     "remark", text_json(trace->remark), "explanation", text_json(explanation));
}

static json_t *results_json(const struct query_list *list, const struct answer *answers)
{
    json_t *results = json_array();
    for (size_t i = 0; i < list->count; i++) {
        const struct answer *answer = &answers[i];
        json_array_append_new(
            results,
            json_pack("{sI so ss so sI sI sf so?}", "index", (json_int_t)list->numbers[i], "query",
                      text_json(list->queries[i].text), "verdict", verdict_name(answer->verdict),
                      "detail", text_json(answer->value ? answer->value : answer->reason),
                      "explored", (json_int_t)answer->statistics.explored, "stored",
                      (json_int_t)answer->statistics.stored, "seconds", answer->statistics.seconds,
                      "trace", answer->trace ? trace_json(answer->trace) : NULL));
    }
    return results;
}

static json_t *network_json(const struct network *network, const struct gallery *gallery)
{
    json_t *processes = json_array();
    json_t *locations = json_array();
    json_t *variables = json_array();
    json_t *clocks = json_array();
    for (size_t p = 0; p < network->process_count; p++) {
        json_array_append_new(processes,
                              json_pack("{so si}", "name", text_json(network->processes[p].name),
                                        "drawing", (int)gallery->drawing_of[p]));
    }
    for (size_t i = 0; i < gallery->drawing_count; i++) {
        const struct process *process = gallery->drawings[i].process;
        json_t *names = json_array();
        for (size_t k = 0; k < process->location_count; k++) {
            json_array_append_new(names, text_json(process->locations[k].name));
        }
        json_array_append_new(locations, names);
    }
    for (size_t i = 0; i < network->cell_count; i++) {
        const struct cell *cell = &network->cells[i];
        if (cell_is_variable(cell)) {
            json_array_append_new(variables, json_pack("[ioib]", (int)i, text_json(cell->name),
                                                       cell->initial, cell->is_boolean));
        }
    }
    for (size_t i = 1; i < network->clock_count; i++) {
        json_array_append_new(clocks, text_json(network->clocks[i].name));
    }
    return json_pack("{so so so so}", "processes", processes, "locations", locations, "variables",
                     variables, "clocks", clocks);
}

char *report_check_html(const struct run_facts *run, const struct network *network,
                        const struct query_list *list, const struct answer *answers,
                        struct diag *diag)
{
    GString *out = page_begin(run->model, svg_style, page_body);
    struct gallery gallery = gallery_of(network);
    struct layout layout = {.pool = network->pool, .diag = diag};
    for (size_t i = 0; i < gallery.drawing_count; i++) {
        g_string_append_printf(out, "<template id=\"drawing-%zu\">", i);
        drawing_append_svg(out, &gallery.drawings[i], &layout);
        g_string_append(out, "</template>\n");
    }
    json_t *data = json_pack(
        "{so si si sI so so}", "model", text_json(run->model), "threads", (int)run->threads,
        "ranks", (int)run->ranks, "peakBytes", (json_int_t)run->peak_bytes, "network",
        network_json(network, &gallery), "results", results_json(list, answers));
    return page_finish(out, data, page_script);
}
