#include "core/write/uppaal.h"

#include "core/write/captions.h"
#include "core/write/cases.h"
#include "core/write/flatten.h"
#include "core/write/to_channels.h"

/* What a label cannot hold becomes a function. */
static const struct expr *as_label(struct draft *draft, const char *owner,
                                   const struct expr *update)
{
    if (is_label_update(draft, update)) {
        return update;
    }
    const char *name = owner ? pool_printf(draft->pool, "%s.update", owner) : "update";
    return call_new_function(draft, name, update, NULL);
}

static void check_initial_location(struct draft *draft, const struct process *process)
{
    bool has_initial = false;
    for (size_t i = 0; i < process->location_count; i++) {
        if (process->locations[i].is_initial && has_initial) {
            refuse(draft, process->locations[i].where, "%s has more than one initial location",
                   process->name);
        }
        has_initial |= process->locations[i].is_initial;
    }
}

static void add_edge(struct draft *draft, struct process *process, struct edge edge)
{
    *POOL_APPEND(draft->pool, process->edges, process->edge_count) = edge;
}

static void flatten_process(struct draft *draft, struct process *process)
{
    for (size_t i = 0; i < process->location_count; i++) {
        draft->where = process->locations[i].where;
        process->locations[i].invariant = flatten_formula(draft, process->locations[i].invariant);
    }
    struct process before = take_edges(process);
    for (size_t i = 0; i < before.edge_count; i++) {
        struct edge edge = before.edges[i];
        flatten_edge(draft, &edge);
        edge.event = NO_EVENT;
        edge.update = as_label(draft, process->name, edge.update);
        split_channel_choice(draft, process, edge, add_edge);
    }
}

static void print_system(struct printer *printer)
{
    const struct network *network = printer->draft->network;
    for (size_t p = 0; p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        if (p > 0 && process->priority < process[-1].priority) {
            refuse(printer->draft, process->locations[0].where,
                   "%s has a lower priority than a process before it", process->name);
        }
        g_string_append(printer->out, p == 0                                     ? "system "
                                      : process->priority > process[-1].priority ? " < "
                                                                                 : ", ");
        g_string_append(printer->out, printer->process_names[p]);
    }
    g_string_append(printer->out, ";\n");
}

struct uppaal_text uppaal_text_of(struct draft *draft)
{
    struct network *network = draft->network;
    for (size_t p = 0; p < network->process_count; p++) {
        check_initial_location(draft, &network->processes[p]);
    }
    vectors_to_channels(draft);
    for (size_t p = 0; p < network->process_count; p++) {
        flatten_process(draft, &network->processes[p]);
    }
    const struct expr **hooks[] = {&network->before_update, &network->after_update};
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++) {
        *hooks[i] = *hooks[i] ? as_label(draft, NULL, flatten_update(draft, *hooks[i])) : NULL;
    }
    draft_rewrite_queries(draft, flatten_formula);
    if (draft->has_failed) {
        return (struct uppaal_text){0};
    }

    g_autoptr(GString) out = g_string_new(NULL);
    struct uppaal_text text = {
        .printer = printer_new(draft),
        .templates = POOL_NEW(draft->pool, struct uppaal_template, network->process_count)};
    struct printer *printer = &text.printer;
    printer->out = out;
    struct uppaal_names names = uppaal_names_new(printer);
    print_declarations(printer, &names, GLOBAL);
    text.declarations = take_text(printer);
    for (uint32_t p = 0; p < network->process_count; p++) {
        print_declarations(printer, &names, p);
        text.templates[p].declarations = take_text(printer);
        text.templates[p].sketch = sketch_process(printer, p);
    }
    print_system(printer);
    text.system = take_text(printer);
    uppaal_names_free(draft, names);
    printer->out = NULL;
    return text;
}
