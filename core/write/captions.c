#include "core/write/captions.h"

#include "core/write/flatten.h"
#include "core/write/printer.h"

const char *take_text(struct printer *printer)
{
    const char *text = pool_strndup(printer->draft->pool, printer->out->str, printer->out->len);
    g_string_truncate(printer->out, 0);
    return text;
}

static void take_caption(struct printer *printer, struct captions *captions, enum caption_kind kind)
{
    if (printer->out->len) {
        *POOL_APPEND(printer->draft->pool, captions->items, captions->count) =
            (struct caption){.kind = kind, .text = take_text(printer)};
    }
}

static void take_constraint(struct printer *printer, struct captions *captions,
                            enum caption_kind kind, const struct expr *constraint)
{
    if (constraint->kind != EXPR_CONSTANT || !constraint->value) {
        print_constraint(printer, constraint);
        take_caption(printer, captions, kind);
    }
}

static void caption_location(struct printer *printer, const struct location *location,
                             const char *name, struct captions *captions)
{
    printer->draft->where = location->where;
    g_string_append(printer->out, name);
    take_caption(printer, captions, CAPTION_NAME);
    take_constraint(printer, captions, CAPTION_INVARIANT, location->invariant);
    for (size_t i = 0; i < location->label_count; i++) {
        g_string_append_printf(printer->out, "%s%s", i ? ", " : "labels: ", location->labels[i]);
    }
    take_caption(printer, captions, CAPTION_COMMENT);
}

static void caption_edge(struct printer *printer, const struct edge *edge,
                         struct captions *captions)
{
    printer->draft->where = edge->where;
    take_constraint(printer, captions, CAPTION_GUARD, edge->guard);
    if (edge->channel) {
        print_handle(printer, edge->channel, VARIABLE_CHANNEL);
        g_string_append_c(printer->out, edge->kind == EDGE_SEND ? '!' : '?');
        take_caption(printer, captions, CAPTION_SYNC);
    } else if (edge->event != NO_EVENT) {
        g_string_append(printer->out, printer->draft->network->events[edge->event]);
        take_caption(printer, captions, CAPTION_SYNC);
    }
    if (!is_label_update(printer->draft, edge->update)) {
        print_statement(printer, edge->update, 0);
    } else if (!is_nothing(edge->update)) {
        print_label_update(printer, edge->update);
    }
    take_caption(printer, captions, CAPTION_UPDATE);
}

struct sketch *sketch_process(struct printer *printer, uint32_t index)
{
    struct pool *pool = printer->draft->pool;
    const struct process *process = &printer->draft->network->processes[index];
    struct sketch *sketch = POOL_NEW(pool, struct sketch, 1);
    *sketch = (struct sketch){printer->process_names[index],
                              POOL_NEW(pool, struct sketch_node, process->location_count),
                              POOL_NEW(pool, struct sketch_arrow, process->edge_count),
                              process->location_count, process->edge_count};
    for (uint32_t i = 0; i < process->location_count; i++) {
        sketch->nodes[i].location = i;
        caption_location(printer, &process->locations[i], printer->location_names[index][i],
                         &sketch->nodes[i].captions);
    }
    for (size_t i = 0; i < process->edge_count; i++) {
        sketch->arrows[i].source = process->edges[i].source;
        sketch->arrows[i].target = process->edges[i].target;
        caption_edge(printer, &process->edges[i], &sketch->arrows[i].captions);
    }
    return sketch;
}

static void flatten_for_show(struct draft *draft, struct process *process)
{
    for (size_t i = 0; i < process->location_count; i++) {
        process->locations[i].invariant = flatten_formula(draft, process->locations[i].invariant);
    }
    for (size_t i = 0; i < process->edge_count; i++) {
        flatten_edge(draft, &process->edges[i]);
    }
}

static void use_own_names(struct printer *printer)
{
    struct draft *draft = printer->draft;
    const struct network *network = draft->network;
    const GPtrArray *arrays = arrays_all(draft);
    for (size_t i = 0; i < arrays->len; i++) {
        struct symbol_name *name = &((struct array *)arrays->pdata[i])->name;
        name->text = name->path;
    }
    for (uint32_t i = 0; i < network->function_count; i++) {
        draft_routine(draft, i)->name.text = network->functions[i].name;
    }
    for (size_t p = 0; p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        printer->process_names[p] = process->name;
        printer->location_names[p] = POOL_NEW(draft->pool, const char *, process->location_count);
        for (size_t i = 0; i < process->location_count; i++) {
            printer->location_names[p][i] = process->locations[i].name;
        }
    }
}

struct sketch **sketch_plain_processes(const struct network *network)
{
    size_t count = network->process_count;
    struct sketch **sketches = POOL_NEW(network->pool, struct sketch *, count);
    size_t first = 0;
    while (first < count && network->processes[first].sketch) {
        first++;
    }
    if (first == count) {
        return sketches;
    }
    struct diag ignored = {0};
    struct draft *draft = draft_new(network, NULL, 0, DIALECT_UPPAAL, &ignored);
    for (size_t p = first; p < count; p++) {
        flatten_for_show(draft, &draft->network->processes[p]);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    struct printer printer = printer_new(draft);
    printer.out = out;
    use_own_names(&printer);
    for (uint32_t p = (uint32_t)first; p < count; p++) {
        sketches[p] = network->processes[p].sketch ? NULL : sketch_process(&printer, p);
    }
    draft_free(draft);
    diag_clear(&ignored);
    return sketches;
}
