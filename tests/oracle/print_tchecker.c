#include "tests/oracle/printer.h"

static void print_symbol(const struct printer *printer, const struct symbol *symbol)
{
    if (symbol->sort == SORT_CLOCK) {
        toy_print(printer, "clock:%d:%s\n", toy_extent(symbol), symbol->name);
    } else {
        toy_print(printer, "int:%d:%d:%d:%d:%s\n", toy_extent(symbol),
                  symbol->is_wide ? INT16_MIN : symbol->min,
                  symbol->is_wide ? INT16_MAX : symbol->max, symbol->initial[0], symbol->name);
    }
}

/* Starts an attribute, and with the first one the braces. */
static void print_key(const struct printer *printer, const char *key, int *count)
{
    toy_print(printer, (*count)++ ? " : %s:" : "{%s:", key);
}

static void print_attribute(const struct printer *printer, const char *key, const struct term *term,
                            int *count)
{
    if (term) {
        print_key(printer, key, count);
        toy_print(printer, "%t", term);
    }
}

static void print_location(const struct printer *printer, const struct toy_location *location)
{
    int count = 0;
    if (location->is_initial) {
        print_key(printer, "initial", &count);
    }
    if (location->haste != HASTE_NONE) {
        print_key(printer, location->haste == HASTE_URGENT ? "urgent" : "committed", &count);
    }
    print_attribute(printer, "invariant", location->invariant, &count);
    if (location->labels) {
        print_key(printer, "labels", &count);
        toy_print_labels(printer, location->labels);
    }
    toy_print(printer, count ? "}\n" : "\n");
}

static void print_process(const struct printer *printer, int number)
{
    const struct toy_process *process = &printer->toy->processes[number];
    toy_print(printer, "process:P%d\n", number);
    for (int l = 0; l < process->location_count; l++) {
        toy_print(printer, "location:P%d:l%d", number, l);
        print_location(printer, &process->locations[l]);
    }
    for (int e = 0; e < process->edge_count; e++) {
        const struct toy_edge *edge = &process->edges[e];
        toy_print(printer, "edge:P%d:l%d:l%d:e%d", number, edge->source, edge->target, edge->event);
        int count = 0;
        print_attribute(printer, "provided", edge->guard, &count);
        print_attribute(printer, "do", edge->update, &count);
        toy_print(printer, count ? "}\n" : "\n");
    }
}

char *toy_as_tchecker(const struct toy *toy)
{
    struct printer printer = {toy, DIALECT_TCHECKER, g_string_new("system:toy\n")};
    for (int event = 0; event <= TOY_EVENTS; event++) {
        toy_print(&printer, "event:e%d\n", event);
    }
    for (int s = 0; s < toy->symbol_count; s++) {
        print_symbol(&printer, toy->symbols[s]);
    }
    for (int p = 0; p < toy->process_count; p++) {
        print_process(&printer, p);
    }
    for (int v = 0; v < toy->vector_count; v++) {
        for (int i = 0; i < toy->vectors[v].party_count; i++) {
            const struct toy_party *party = &toy->vectors[v].parties[i];
            toy_print(&printer, "%s:P%d@e%d%s", i ? "" : "sync", party->process, party->event,
                      party->is_weak ? "?" : "");
        }
        toy_print(&printer, "\n");
    }
    return g_string_free(printer.out, false);
}
