#include "core/game/export.h"

#include "core/write/naming.h"

#include <string.h>

struct exporter {
    const struct automaton *automaton;
    struct network *network;
    bool has_channels;
    const struct expr **clocks, **channels;
    uint32_t *events;  /* by letter */
    GHashTable *trees; /* by the tests or assignments that they were made of */
    struct diag *diag;
};

static const struct expr *declare(struct network *network, enum variable_kind kind, uint32_t cell)
{
    *POOL_APPEND(network->pool, network->variables, network->variable_count) =
        (struct variable){network->cells[cell].name, kind, cell, 1, false};
    return expr_load(network, expr_cell(network, cell), (struct span){0});
}

/* UPPAAL has one scope for all, and a writer would rename the channel instead. */
static const char *unlike_channels(const struct exporter *self, const char *wish)
{
    struct pool *pool = self->network->pool;
    const char *name = pool_strdup(pool, wish);
    while (self->has_channels && automaton_find_letter(self->automaton, name) != NO_LETTER) {
        name = pool_printf(pool, "%s_", name);
    }
    return name;
}

/* A name that a writer must change may not take the place of another letter's. */
static const char *name_of_letter(const struct exporter *self, const char *wish, GHashTable *taken)
{
    struct pool *pool = self->network->pool;
    g_autoptr(GString) name = legal_name(wish);
    size_t legal_length = name->len;
    if (g_str_equal(name->str, wish) || !(self->has_channels || strpbrk(wish, "[("))) {
        return pool_strdup(pool, wish);
    }
    while (g_hash_table_contains(taken, name->str)) {
        g_string_append_c(name, '_');
    }
    char *claimed = pool_strdup(pool, name->str);
    g_hash_table_add(taken, claimed);
    if (name->len > legal_length && self->diag) {
        diag_warning(self->diag, (struct span){0},
                     "another action is written as '%.*s', so '%s' becomes '%s'", (int)legal_length,
                     claimed, wish, claimed);
    }
    return name->len > legal_length || self->has_channels ? claimed : pool_strdup(pool, wish);
}

static void declare_all(struct exporter *self)
{
    const struct automaton *automaton = self->automaton;
    struct network *network = self->network;
    self->clocks[0] = expr_constant(network, 0);
    for (size_t i = 1; i < automaton->clock_count; i++) {
        const char *name = unlike_channels(self, automaton->clocks[i]);
        self->clocks[i] = declare(network, VARIABLE_CLOCK, network_add_clock(network, name));
    }
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < automaton->letter_count; i++) {
        if (!automaton_is_silent(automaton, i)) {
            g_hash_table_add(taken, (char *)automaton->letters[i].name);
        }
    }
    for (uint32_t i = 0; i < automaton->letter_count; i++) {
        self->events[i] = NO_EVENT;
        if (automaton_is_silent(automaton, i)) {
            continue;
        }
        const char *name = name_of_letter(self, automaton->letters[i].name, taken);
        if (self->has_channels) {
            self->channels[i] =
                declare(network, VARIABLE_CHANNEL,
                        network_add_channel(network, (struct channel){.name = name}));
        } else {
            self->events[i] = (uint32_t)network->event_count;
            *POOL_APPEND(network->pool, network->events, network->event_count) = name;
        }
    }
}

static const struct expr *condition_of(const struct exporter *self, struct conjunction conjunction)
{
    struct network *network = self->network;
    const struct expr *tree = g_hash_table_lookup(self->trees, conjunction.tests);
    if (!tree) {
        tree = expr_constant(network, 1);
        for (size_t next = 0; next < conjunction.count;) {
            struct comparison test = conjunction_read(conjunction, &next);
            tree = expr_and(network, tree,
                            EXPR_NEW(network, (.kind = EXPR_CLOCK_TEST, .op = test.op),
                                     self->clocks[test.first], self->clocks[test.second],
                                     expr_constant(network, test.constant)));
        }
        g_hash_table_insert(self->trees, (void *)conjunction.tests, (void *)tree);
    }
    return tree;
}

static const struct expr *update_of(const struct exporter *self, const struct flat_edge *edge)
{
    const void *key = edge->assignment_count ? (const void *)edge->assignments : self;
    const struct expr *tree = g_hash_table_lookup(self->trees, key);
    if (!tree) {
        g_autoptr(GPtrArray) resets = g_ptr_array_new();
        for (size_t i = 0; i < edge->assignment_count; i++) {
            g_ptr_array_add(resets, (void *)EXPR_NEW(self->network, (.kind = EXPR_CLOCK_SET),
                                                     self->clocks[edge->assignments[i].clock],
                                                     self->clocks[0], self->clocks[0]));
        }
        tree = expr_list(self->network, EXPR_SEQUENCE, (const struct expr *const *)resets->pdata,
                         resets->len);
        g_hash_table_insert(self->trees, (void *)key, (void *)tree);
    }
    return tree;
}

static struct edge edge_of(const struct exporter *self, uint32_t source,
                           const struct flat_edge *edge)
{
    const struct expr *channel = self->channels[edge->letter];
    bool is_input = self->automaton->letters[edge->letter].kind == LETTER_INPUT;
    return (struct edge){source,
                         edge->target,
                         !channel   ? EDGE_INTERNAL
                         : is_input ? EDGE_RECEIVE
                                    : EDGE_SEND,
                         channel,
                         self->events[edge->letter],
                         .guard = condition_of(self, edge->guard),
                         .update = update_of(self, edge)};
}

static void add_location(const struct exporter *self, struct process *process,
                         const struct flat_location *flat, bool all_accept)
{
    static const char *labels[] = {ACCEPTING_LABEL};
    struct pool *pool = self->network->pool;
    bool is_named = flat->is_accepting && self->has_channels && !all_accept;
    const char *name =
        pool_printf(pool, "%s%zu", is_named ? ACCEPTING_LABEL "_" : "s", process->location_count);
    process->locations[process->location_count++] =
        (struct location){name, .invariant = condition_of(self, flat->invariant), .labels = labels,
                          .label_count = flat->is_accepting && !self->has_channels};
}

static void add_process(const struct exporter *self)
{
    const struct automaton *automaton = self->automaton;
    struct network *network = self->network;
    struct process *process =
        POOL_APPEND(network->pool, network->processes, network->process_count);
    size_t accepting = 0;
    for (size_t i = 0; i < automaton->location_count; i++) {
        accepting += automaton->locations[i]->is_accepting;
    }
    process->name = unlike_channels(self, "P");
    process->edges = pool_list(network->pool, automaton_edge_count(automaton), sizeof(struct edge));
    process->locations =
        pool_list(network->pool, automaton->location_count + !accepting, sizeof(struct location));
    for (uint32_t i = 0; i < automaton->location_count; i++) {
        const struct flat_location *location = automaton->locations[i];
        add_location(self, process, location, accepting == automaton->location_count);
        for (size_t k = 0; k < location->edge_count; k++) {
            process->edges[process->edge_count++] = edge_of(self, i, &location->edges[k]);
        }
    }
    if (accepting == 0) {
        add_location(self, process, &(struct flat_location){.is_accepting = true}, false);
    }
    for (size_t i = 0; i < automaton->initial_count; i++) {
        process->locations[automaton->initial[i]].is_initial = true;
    }
}

struct network *automaton_to_network(const struct automaton *automaton, bool has_channels,
                                     struct diag *diag)
{
    struct network *network = network_new();
    g_autoptr(GHashTable) trees = g_hash_table_new(NULL, NULL);
    struct exporter exporter = {
        automaton,
        network,
        has_channels,
        POOL_NEW(network->pool, const struct expr *, automaton->clock_count),
        POOL_NEW(network->pool, const struct expr *, automaton->letter_count),
        POOL_NEW(network->pool, uint32_t, automaton->letter_count),
        trees,
        diag};
    declare_all(&exporter);
    add_process(&exporter);
    return network;
}
