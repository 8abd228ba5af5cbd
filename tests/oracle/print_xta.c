#include "tests/oracle/printer.h"

static void print_type(const struct printer *printer, const struct symbol *symbol)
{
    if (symbol->sort == SORT_CLOCK) {
        toy_print(printer, "clock");
    } else if (symbol->sort == SORT_CHANNEL) {
        toy_print(printer, "%s%schan", symbol->is_urgent ? "urgent " : "",
                  symbol->is_broadcast ? "broadcast " : "");
    } else {
        toy_print(printer, symbol->is_wide ? "%sint" : "%sint[%d,%d]",
                  symbol->storage == STORAGE_META ? "meta " : "", symbol->min, symbol->max);
    }
}

static void print_declarator(const struct printer *printer, const struct symbol *symbol)
{
    print_type(printer, symbol);
    toy_print(printer, symbol->size ? " %s%s[%d]" : " %s%s",
              symbol->storage == STORAGE_REFERENCE ? "&" : "", symbol->name, symbol->size);
}

static void print_declaration(const struct printer *printer, const struct symbol *symbol)
{
    print_declarator(printer, symbol);
    for (int i = 0; symbol->sort == SORT_INTEGER && i < toy_extent(symbol); i++) {
        const char *opening = symbol->size ? " = {" : " = ";
        toy_print(printer, "%s%d", i ? ", " : opening, symbol->initial[i]);
    }
    toy_print(printer, symbol->sort == SORT_INTEGER && symbol->size ? "};\n" : ";\n");
}

static void print_declarations(const struct printer *printer, const struct toy_process *owner)
{
    for (int s = 0; s < printer->toy->symbol_count; s++) {
        if (printer->toy->symbols[s]->owner == owner) {
            print_declaration(printer, printer->toy->symbols[s]);
        }
    }
}

static void print_function(const struct printer *printer, const struct toy_function *function)
{
    if (function->result) {
        print_type(printer, function->result);
    }
    toy_print(printer, "%s f%d(", function->result ? "" : "void", function->number);
    for (int i = 0; i < function->parameter_count; i++) {
        toy_print(printer, i ? ", " : "");
        print_declarator(printer, function->parameters[i]);
    }
    toy_print(printer, ") {\n  ");
    print_declaration(printer, function->local);
    toy_print(printer, "  %t;\n}\n", function->body);
}

/* Lists the channels of one priority. An array whose elements agree goes by its name. */
static void print_level(const struct printer *printer, int level, const char **separator)
{
    const struct toy *toy = printer->toy;
    for (int s = 0; s < toy->symbol_count; s++) {
        const struct symbol *symbol = toy->symbols[s];
        const int *priorities =
            &toy->channel_priorities[symbol->sort == SORT_CHANNEL ? symbol->address : 0];
        int count = symbol->sort == SORT_CHANNEL ? toy_extent(symbol) : 0, agreeing = 0;
        for (int i = 0; i < count; i++) {
            agreeing += priorities[i] == level;
        }
        for (int i = 0; i < (agreeing == count ? MIN(count, 1) : count); i++) {
            if (priorities[i] == level) {
                toy_print(printer, agreeing == count ? "%s%s" : "%s%s[%d]", *separator,
                          symbol->name, i);
                *separator = ", ";
            }
        }
    }
}

static void print_channel_priorities(const struct printer *printer)
{
    int lowest = 0, highest = 0;
    for (int c = 0; c < printer->toy->channel_count; c++) {
        lowest = MIN(lowest, printer->toy->channel_priorities[c]);
        highest = MAX(highest, printer->toy->channel_priorities[c]);
    }
    if (lowest == highest) {
        return;
    }
    const char *separator = "chan priority ";
    for (int level = lowest; level <= highest; level++) {
        if (level == 0) {
            toy_print(printer, "%sdefault", separator);
        } else {
            print_level(printer, level, &separator);
        }
        separator = " < ";
    }
    toy_print(printer, ";\n");
}

static void print_update(const struct printer *printer, const struct term *update)
{
    if (update->op == OP_SEQUENCE) {
        print_update(printer, update->operands[0]);
        toy_print(printer, ", ");
        print_update(printer, update->operands[1]);
    } else {
        toy_print(printer, "%t", update);
    }
}

static void print_edge(const struct printer *printer, const struct toy_edge *edge)
{
    toy_print(printer, "\n  l%d -> l%d {", edge->source, edge->target);
    if (edge->selector) {
        toy_print(printer, " select %s : int[%d,%d];", edge->selector->name, edge->selector->min,
                  edge->selector->max);
    }
    toy_print(printer, edge->guard ? " guard %t;" : "", edge->guard);
    toy_print(printer, edge->channel ? " sync %t%s;" : "", edge->channel,
              edge->is_sender ? "!" : "?");
    if (edge->update) {
        toy_print(printer, " assign ");
        print_update(printer, edge->update);
        toy_print(printer, ";");
    }
    toy_print(printer, " }");
}

static void print_hasty(const struct printer *printer, const struct toy_process *process,
                        enum haste haste, const char *word)
{
    int count = 0;
    for (int l = 0; l < process->location_count; l++) {
        if (process->locations[l].haste == haste) {
            toy_print(printer, "%s l%d", count++ ? "," : word, l);
        }
    }
    toy_print(printer, count ? ";\n" : "");
}

static void print_process(const struct printer *printer, int number)
{
    const struct toy_process *process = &printer->toy->processes[number];
    toy_print(printer, "process P%d() {\n", number);
    print_declarations(printer, process);
    int initial = 0;
    for (int l = 0; l < process->location_count; l++) {
        const struct term *invariant = process->locations[l].invariant;
        toy_print(printer, invariant ? "%s l%d {%t}" : "%s l%d", l ? "," : "state", l, invariant);
        initial = process->locations[l].is_initial ? l : initial;
    }
    toy_print(printer, ";\n");
    print_hasty(printer, process, HASTE_COMMITTED, "commit");
    print_hasty(printer, process, HASTE_URGENT, "urgent");
    toy_print(printer, "init l%d;\n", initial);
    for (int e = 0; e < process->edge_count; e++) {
        toy_print(printer, e ? "," : "trans");
        print_edge(printer, &process->edges[e]);
    }
    toy_print(printer, process->edge_count ? ";\n}\n" : "}\n");
}

/* Its clocks are all equal, so it never moves; but only a search can tell, so they stay active. */
static void print_idle_process(const struct printer *printer)
{
    int count = printer->toy->idle_clocks, scale = printer->toy->time_scale;
    toy_print(printer,
              "process Idle() {\nstate l0, l1;\ninit l0;\ntrans l0 -> l1 { select i : int[0,%d]; "
              "guard idle[i] > %d && idle[(i + 1) %s %d] <= %d; };\n}\n",
              count - 1, scale, "%", count, scale);
}

char *toy_as_xta(const struct toy *toy)
{
    struct printer printer = {toy, DIALECT_UPPAAL, g_string_new(NULL)};
    toy_print(&printer, toy->idle_clocks ? "clock idle[%d];\n" : "", toy->idle_clocks);
    print_declarations(&printer, NULL);
    print_channel_priorities(&printer);
    for (int f = 0; f < toy->function_count; f++) {
        print_function(&printer, &toy->functions[f]);
    }
    /* Backwards, because only the order of the system line may count. */
    for (int p = toy->process_count - 1; p >= 0; p--) {
        print_process(&printer, p);
    }
    if (toy->idle_clocks) {
        print_idle_process(&printer);
    }
    toy_print(&printer, "system P0");
    for (int p = 1; p < toy->process_count; p++) {
        bool rises = toy->processes[p].priority > toy->processes[p - 1].priority;
        toy_print(&printer, rises ? " < P%d" : ", P%d", p);
    }
    toy_print(&printer, toy->idle_clocks ? ", Idle;\n" : ";\n");
    return g_string_free(printer.out, false);
}
