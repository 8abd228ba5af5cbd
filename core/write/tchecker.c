#include "core/write/tchecker.h"

#include "core/eval/specialize.h"
#include "core/write/cases.h"
#include "core/write/flatten.h"
#include "core/write/naming.h"
#include "core/write/operators.h"
#include "core/write/to_vectors.h"

/* TChecker's arrays have one initial value and more than one element, and none is constant. */
static bool needs_scalars(const struct draft *draft, const struct array *array)
{
    const struct cell *first = array_type(draft, array);
    if (array->kind == VARIABLE_CHANNEL || array->dimension_count == 0) {
        return false;
    }
    if (array->kind == VARIABLE_CLOCK || first->kind == CELL_LOCAL) {
        return array->count == 1;
    }
    bool is_uniform = first->kind != CELL_CONSTANT && array->count > 1;
    for (uint32_t i = 1; is_uniform && i < array->count; i++) {
        is_uniform = draft->network->cells[array_cell(array, i)].initial == first->initial;
    }
    return !is_uniform;
}

static void mark_scalars(struct draft *draft)
{
    const GPtrArray *arrays = arrays_all(draft);
    for (size_t i = 0; i < arrays->len; i++) {
        struct array *array = arrays->pdata[i];
        if (needs_scalars(draft, array)) {
            array->element_names = POOL_NEW(draft->pool, const char *, array->count);
        }
    }
}

/* Leaves only what TChecker has a notation for. */
static const struct expr *simplify(struct draft *draft, const struct expr *code)
{
    if (code->kind == EXPR_CLOCK_RATE) {
        return refuse(draft, code->where, "a clock rate, as of a stopwatch");
    }
    if ((code->kind != EXPR_LOAD && code->kind != EXPR_STORE) || !draft_step(draft)) {
        code = rewrite_operands(draft, code, simplify);
        if (code->kind == EXPR_ASSERT) {
            const struct expr *fault = draft_fault(draft)->operands[0];
            return branch(draft, expr_not(draft->network, code->operands[0]),
                          write_to(draft, fault, number(draft, 0)), number(draft, 0));
        }
        return code->kind == EXPR_BINARY && !draft->has_failed ? with_basic_operators(draft, code)
                                                               : code;
    }
    const struct expr *address = simplify(draft, code->operands[0]);
    const struct array *array = array_of(draft, address_cell(address));
    if (array_type(draft, array)->kind == CELL_META) {
        return refuse(draft, code->where, "the meta variable %s", array->name.path);
    }
    if (array->element_names) {
        address = address_as_choice(draft, address);
    } else {
        /* Its printing may need draft_fault, which must be named by then. */
        place_position(draft, place_of(draft, address), false);
    }
    return code->kind == EXPR_LOAD ? read_from(draft, address)
                                   : write_to(draft, address, simplify(draft, code->operands[1]));
}

static const struct expr *plain_formula(struct draft *draft, const struct expr *formula)
{
    return simplify(draft, flatten_formula(draft, specialize_expr(draft->network, formula)));
}

static const struct expr *plain_update(struct draft *draft, const struct expr *update)
{
    return simplify(draft, flatten_update(draft, specialize_expr(draft->network, update)));
}

/* A generated automaton has a great many edges, which share a few trees. */
static const struct expr *rewrite_once(struct draft *draft, GHashTable *done,
                                       const struct expr *tree, rewriter *rewrite)
{
    const struct expr *result = g_hash_table_lookup(done, tree);
    if (!result) {
        result = rewrite(draft, tree);
        g_hash_table_insert(done, (void *)tree, (void *)result);
    }
    return result;
}

static void prepare_location(struct draft *draft, GHashTable *formulas, struct location *location)
{
    draft->where = location->where;
    g_autoptr(GPtrArray) cases =
        cases_of(draft, rewrite_once(draft, formulas, location->invariant, plain_formula));
    if (cases->len > 1) {
        refuse(draft, location->where, "the invariant of %s bounds a clock only under a condition",
               location->name);
    }
    location->invariant = cases->len ? cases->pdata[0] : number(draft, 0);
}

static void prepare_process(struct draft *draft, struct process *process)
{
    g_autoptr(GHashTable) formulas = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) updates = g_hash_table_new(NULL, NULL);
    if (process->priority != draft->network->processes[0].priority) {
        refuse(draft, process->locations[0].where, "the process %s has a priority", process->name);
    }
    for (size_t i = 0; i < process->location_count; i++) {
        prepare_location(draft, formulas, &process->locations[i]);
    }
    for (size_t i = 0; i < process->edge_count; i++) {
        struct edge *edge = &process->edges[i];
        draft->where = edge->where;
        edge->guard = rewrite_once(draft, formulas, edge->guard, plain_formula);
        edge->channel = edge->channel ? plain_formula(draft, edge->channel) : NULL;
        edge->update = rewrite_once(draft, updates, edge->update, plain_update);
    }
}

static void prepare(struct draft *draft)
{
    struct network *network = draft->network;
    const struct expr *hook =
        network->before_update ? network->before_update : network->after_update;
    if (hook) {
        refuse(draft, hook->where, "%s", network->before_update ? "before_update" : "after_update");
    }
    mark_scalars(draft);
    for (size_t p = 0; p < network->process_count; p++) {
        prepare_process(draft, &network->processes[p]);
    }
    draft_rewrite_queries(draft, plain_formula);
    if (!draft->has_failed) {
        channels_to_vectors(draft);
    }
}

/* Declarations. */

static void declare_variable(struct printer *printer, const struct array *array, uint32_t position,
                             uint32_t size, const char *name)
{
    const struct cell *cell = &printer->draft->network->cells[array_cell(array, position)];
    if (array->kind == VARIABLE_CLOCK) {
        g_string_append_printf(printer->out, "clock:%u:%s\n", size, name);
    } else {
        g_string_append_printf(printer->out, "int:%u:%d:%d:%d:%s\n", size, cell->min, cell->max,
                               cell->initial, name);
    }
}

static void declare_variables(struct printer *printer, struct scope *scope)
{
    struct draft *draft = printer->draft;
    const GPtrArray *arrays = arrays_all(draft);
    for (size_t i = 0; i < arrays->len; i++) {
        struct array *array = arrays->pdata[i];
        array->name.owner = GLOBAL;
        if (array->kind != VARIABLE_CLOCK && array_type(draft, array)->kind != CELL_STATE) {
            continue;
        }
        if (!array->element_names) {
            array->name.text = scope_claim(scope, array->name.path);
            declare_variable(printer, array, 0, array->count, array->name.text);
            continue;
        }
        for (uint32_t k = 0; k < array->count; k++) {
            array->element_names[k] =
                scope_claim(scope, draft->network->cells[array_cell(array, k)].name);
            declare_variable(printer, array, k, 1, array->element_names[k]);
        }
    }
}

/* The names of the events, and last that of edges without one. */
static const char **declare_events(struct printer *printer)
{
    const struct network *network = printer->draft->network;
    const char **names = POOL_NEW(printer->draft->pool, const char *, network->event_count + 1);
    bool needs_silent = false;
    for (size_t p = 0; p < network->process_count; p++) {
        for (size_t i = 0; i < network->processes[p].edge_count; i++) {
            needs_silent |= network->processes[p].edges[i].event == NO_EVENT;
        }
    }
    struct scope scope = scope_open(printer->draft, NULL);
    for (size_t i = 0; i < network->event_count + needs_silent; i++) {
        names[i] = scope_claim_event(&scope, i < network->event_count ? network->events[i] : "tau");
        g_string_append_printf(printer->out, "event:%s\n", names[i]);
    }
    scope_close(&scope);
    return names;
}

static void begin_attribute(GString *out, const char *key)
{
    g_string_append(out, out->str[out->len - 1] == '{' ? "" : " : ");
    g_string_append_c(g_string_append(out, key), ':');
}

static void print_condition_attribute(struct printer *printer, const char *key,
                                      const struct expr *condition)
{
    if (condition->kind != EXPR_CONSTANT || !condition->value) {
        begin_attribute(printer->out, key);
        g_string_append_c(printer->out, ' ');
        tchecker_print_condition(printer, condition);
    }
}

static void print_location(struct printer *printer, const struct location *location)
{
    GString *out = printer->out;
    printer->draft->where = location->where;
    if (location->is_initial) {
        begin_attribute(out, "initial");
    }
    if (location->kind != LOCATION_NORMAL) {
        begin_attribute(out, location->kind == LOCATION_URGENT ? "urgent" : "committed");
    }
    print_condition_attribute(printer, "invariant", location->invariant);
    for (size_t i = 0; i < location->label_count; i++) {
        if (i == 0) {
            begin_attribute(out, "labels");
        }
        g_string_append_printf(out, "%s%s", i ? "," : "", location->labels[i]);
    }
    g_string_append(out, "}\n");
}

static void print_update(struct printer *printer, const struct scope *globals,
                         const struct expr *update)
{
    g_autoptr(GPtrArray) locals = g_ptr_array_new();
    collect_locals(printer->draft, update, locals);
    struct scope scope = scope_open(printer->draft, globals);
    for (size_t i = 0; i < locals->len; i++) {
        struct array *array = locals->pdata[i];
        array->name.text = scope_claim(&scope, local_wish(array->name.path));
        if (array->element_names) {
            array->element_names[0] = array->name.text;
        }
        g_string_append_printf(printer->out, "local %s", array->name.text);
        if (array->count > 1) {
            g_string_append_printf(printer->out, "[%u]", array->count);
        }
        g_string_append(printer->out, "; ");
    }
    scope_close(&scope);
    tchecker_print_statement(printer, update);
}

/* Up to the opening brace. `fields` ends with NULL. */
static void begin_declaration(GString *out, const char *const *fields)
{
    for (; *fields; fields++) {
        g_string_append_c(g_string_append(out, *fields), fields[1] ? ':' : '{');
    }
}

/* Where the attributes of an earlier edge stand in the text. */
struct printed {
    const struct expr *update;
    size_t begin, end;
};

static void print_edge_attributes(struct printer *printer, const struct scope *globals,
                                  const struct edge *edge, GHashTable *by_guard)
{
    GString *out = printer->out;
    struct printed *last = g_hash_table_lookup(by_guard, edge->guard);
    if (last && last->update == edge->update) {
        g_string_append_len(out, out->str + last->begin, (gssize)(last->end - last->begin));
        return;
    }
    size_t begin = out->len;
    print_condition_attribute(printer, "provided", edge->guard);
    if (!is_nothing(edge->update)) {
        begin_attribute(out, "do");
        g_string_append_c(out, ' ');
        print_update(printer, globals, edge->update);
    }
    g_string_append(out, "}\n");
    last = last ? last : POOL_NEW(printer->draft->pool, struct printed, 1);
    *last = (struct printed){edge->update, begin, out->len};
    g_hash_table_insert(by_guard, (void *)edge->guard, last);
}

static void print_process(struct printer *printer, const struct scope *globals, const char **events,
                          size_t index)
{
    struct draft *draft = printer->draft;
    const struct process *process = &draft->network->processes[index];
    const char *name = printer->process_names[index];
    const char **locations = POOL_NEW(draft->pool, const char *, process->location_count);
    printer->location_names[index] = locations;
    g_string_append_printf(printer->out, "\nprocess:%s\n", name);
    struct scope scope = scope_open(draft, NULL);
    for (size_t i = 0; i < process->location_count; i++) {
        locations[i] = scope_claim(&scope, process->locations[i].name);
        begin_declaration(printer->out, (const char *[]){"location", name, locations[i], NULL});
        print_location(printer, &process->locations[i]);
    }
    scope_close(&scope);
    g_autoptr(GHashTable) by_guard = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < process->edge_count; i++) {
        const struct edge *edge = &process->edges[i];
        draft->where = edge->where;
        begin_declaration(
            printer->out,
            (const char *[]){"edge", name, locations[edge->source], locations[edge->target],
                             events[MIN(edge->event, draft->network->event_count)], NULL});
        print_edge_attributes(printer, globals, edge, by_guard);
    }
}

static void print_vectors(struct printer *printer, const char **events)
{
    const struct network *network = printer->draft->network;
    for (size_t i = 0; i < network->sync_vector_count; i++) {
        g_string_append(printer->out, i ? "sync" : "\nsync");
        for (size_t k = 0; k < network->sync_vectors[i].party_count; k++) {
            struct sync_party party = network->sync_vectors[i].parties[k];
            g_string_append_printf(printer->out, ":%s@%s%s", printer->process_names[party.process],
                                   events[party.event], party.is_weak ? "?" : "");
        }
        g_string_append_c(printer->out, '\n');
    }
}

char *tchecker_text_of(struct printer *printer)
{
    struct draft *draft = printer->draft;
    size_t count = draft->network->process_count;
    prepare(draft);
    if (draft->has_failed) {
        return NULL;
    }
    printer->out = g_string_new("system:model\n\n");
    const char **events = declare_events(printer);
    struct scope variables = scope_open(draft, NULL);
    struct scope processes = scope_open(draft, NULL);
    g_string_append_c(printer->out, '\n');
    declare_variables(printer, &variables);
    for (size_t p = 0; p < count; p++) {
        printer->process_names[p] = scope_claim(&processes, draft->network->processes[p].name);
        print_process(printer, &variables, events, p);
    }
    print_vectors(printer, events);
    scope_close(&variables);
    scope_close(&processes);
    return g_string_free(g_steal_pointer(&printer->out), FALSE);
}
