#include "core/write/naming.h"
#include "core/write/uppaal.h"

#include <string.h>

struct survey {
    struct draft *draft;
    GHashTable *processes; /* from a name to the process */
    GHashTable **uses;     /* by process: the struct symbol_name that it refers to */
};

/* Queries see into every process. */
#define QUERIES (GLOBAL - 1)

static uint32_t owner_by_path(const struct survey *self, const char *path)
{
    g_autofree char *prefix = g_strndup(path, strcspn(path, "."));
    const struct process *process =
        path[strlen(prefix)] ? g_hash_table_lookup(self->processes, prefix) : NULL;
    return process ? (uint32_t)(process - self->draft->network->processes) : GLOBAL;
}

static void use(const struct survey *self, struct symbol_name *name, uint32_t user)
{
    name->is_used = true;
    if (user != QUERIES && user != name->owner) {
        name->owner = GLOBAL;
    }
    if (user < QUERIES) {
        g_hash_table_add(self->uses[user], name);
    }
}

static void use_address(const struct survey *self, const struct expr *address, uint32_t user)
{
    struct array *array = array_of(self->draft, address_cell(address));
    if (array_type(self->draft, array)->kind != CELL_LOCAL) {
        use(self, &array->name, user);
    }
}

static void use_code(const struct survey *self, const struct expr *code, uint32_t user)
{
    if (!code || !draft_step(self->draft)) {
        return;
    }
    if (code->kind == EXPR_LOAD || code->kind == EXPR_STORE) {
        use_address(self, code->operands[0], user);
    } else if (code->kind == EXPR_CALL) {
        use(self, &draft_routine(self->draft, code->function)->name, user);
    }
    size_t clocks = code->kind == EXPR_CLOCK_TEST || code->kind == EXPR_CLOCK_SET    ? 2
                    : code->kind == EXPR_CLOCK_RATE || code->kind == EXPR_CLOCK_READ ? 1
                                                                                     : 0;
    for (size_t i = 0; i < code->count; i++) {
        if (i < clocks && !expr_is(code->operands[i], 0)) {
            use_address(self, handle_address(self->draft, code->operands[i], VARIABLE_CLOCK), user);
        }
        use_code(self, code->operands[i], user);
    }
}

static void use_process(const struct survey *self, uint32_t user)
{
    const struct process *process = &self->draft->network->processes[user];
    for (size_t i = 0; i < process->location_count; i++) {
        use_code(self, process->locations[i].invariant, user);
    }
    for (size_t i = 0; i < process->edge_count; i++) {
        const struct edge *edge = &process->edges[i];
        use_code(self, edge->guard, user);
        use_code(self, edge->channel, user);
        use_code(self, edge->update, user);
        if (edge->channel) {
            use_address(self, handle_address(self->draft, edge->channel, VARIABLE_CHANNEL), user);
        }
    }
}

static void use_everything(const struct survey *self)
{
    struct draft *draft = self->draft;
    const struct network *network = draft->network;
    const GPtrArray *arrays = arrays_all(draft);
    for (size_t i = 0; i < arrays->len; i++) {
        struct array *array = arrays->pdata[i];
        bool may_have_priority = array->kind == VARIABLE_CHANNEL;
        array->name.owner = may_have_priority ? GLOBAL : owner_by_path(self, array->name.path);
        array->name.is_used =
            array->kind != VARIABLE_DATA || cell_is_variable(array_type(draft, array));
    }
    for (uint32_t i = 0; i < network->function_count; i++) {
        struct symbol_name *name = &draft_routine(draft, i)->name;
        name->owner = owner_by_path(self, name->path);
    }
    for (uint32_t p = 0; p < network->process_count; p++) {
        use_process(self, p);
    }
    use_code(self, network->before_update, GLOBAL);
    use_code(self, network->after_update, GLOBAL);
    for (size_t i = 0; i < draft->query_count; i++) {
        const struct query *query = &draft->queries[i];
        use_code(self, query->formula, QUERIES);
        use_code(self, query->response, QUERIES);
        for (size_t k = 0; k < query->term_count; k++) {
            use_code(self, query->terms[k], QUERIES);
        }
    }
    /* Callers come after what they call. */
    for (uint32_t i = (uint32_t)network->function_count; i-- > 0;) {
        const struct routine *routine = draft_routine(draft, i);
        use_code(self, routine->name.is_used ? routine->body : NULL, routine->name.owner);
    }
}

static void name_symbol(struct draft *draft, struct uppaal_names names, struct symbol_name *name)
{
    const char *wish = name->owner == GLOBAL ? name->path : strchr(name->path, '.') + 1;
    name->text = scope_claim(&names.scopes[owner_slot(draft, name->owner)], wish);
}

static void name_symbols(struct draft *draft, struct uppaal_names names, bool are_global)
{
    for (size_t i = 0; i < draft->arrays->len; i++) {
        struct array *array = draft->arrays->pdata[i];
        if (array->name.is_used && (array->name.owner == GLOBAL) == are_global) {
            name_symbol(draft, names, &array->name);
            g_ptr_array_add(names.members[owner_slot(draft, array->name.owner)], array);
        }
    }
    for (uint32_t i = 0; i < draft->network->function_count; i++) {
        struct symbol_name *name = &draft_routine(draft, i)->name;
        if (name->is_used && (name->owner == GLOBAL) == are_global) {
            name_symbol(draft, names, name);
            g_array_append_val(names.functions[owner_slot(draft, name->owner)], i);
        }
    }
}

/* A template's own names hide global ones, which is harmless unless it uses those. */
static const char **name_locations(const struct process *process, GHashTable *uses,
                                   struct scope *scope)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, uses);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        const struct symbol_name *name = key;
        if (name->owner == GLOBAL) {
            scope_reserve(scope, name->text);
        }
    }
    const char **names = POOL_NEW(scope->draft->pool, const char *, process->location_count);
    for (size_t i = 0; i < process->location_count; i++) {
        names[i] = scope_claim(scope, process->locations[i].name);
    }
    return names;
}

struct uppaal_names uppaal_names_new(struct printer *printer)
{
    struct draft *draft = printer->draft;
    struct process *processes = draft->network->processes;
    size_t count = draft->network->process_count;
    struct uppaal_names names = {POOL_NEW(draft->pool, struct scope, count + 1),
                                 POOL_NEW(draft->pool, GPtrArray *, count + 1),
                                 POOL_NEW(draft->pool, GArray *, count + 1)};
    for (size_t i = 0; i <= count; i++) {
        names.scopes[i] = scope_open(draft, NULL);
        names.members[i] = g_ptr_array_new();
        names.functions[i] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    }
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct survey survey = {draft, by_name, POOL_NEW(draft->pool, GHashTable *, count)};
    for (size_t p = 0; p < count; p++) {
        g_hash_table_insert(by_name, (void *)processes[p].name, &processes[p]);
        survey.uses[p] = g_hash_table_new(NULL, NULL);
        printer->process_names[p] = scope_claim(&names.scopes[count], processes[p].name);
    }
    use_everything(&survey);
    name_symbols(draft, names, true);
    for (size_t p = 0; p < count; p++) {
        printer->location_names[p] =
            name_locations(&processes[p], survey.uses[p], &names.scopes[p]);
        g_hash_table_unref(survey.uses[p]);
    }
    name_symbols(draft, names, false);
    return names;
}

void uppaal_names_free(const struct draft *draft, struct uppaal_names names)
{
    for (size_t i = 0; i <= draft->network->process_count; i++) {
        scope_close(&names.scopes[i]);
        g_ptr_array_unref(names.members[i]);
        g_array_unref(names.functions[i]);
    }
}
