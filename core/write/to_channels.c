/* Each vector gets a channel. Two strong parties use a binary one. Any others use a broadcast,
 * whose sender waits until every strong receiver can follow. It sees where they are in a variable
 * that copies their location, which adds no state. */
#include "core/write/to_channels.h"

#include "core/write/arrays.h"
#include "core/write/cases.h"

struct translation {
    struct draft *draft;
    struct process *originals;
    GHashTable **edges;          /* by process: from an event to a GPtrArray of its edges */
    const struct expr **mirrors; /* by process: the address of that variable, or NULL */
    uint32_t *uses;              /* by event: the vectors that start with it */
};

static const GPtrArray *edges_of(const struct translation *self, struct sync_party party)
{
    static const GPtrArray none;
    const GPtrArray *edges = g_hash_table_lookup(self->edges[party.process], &party.event);
    return edges ? edges : &none;
}

/* The order of updates. */

/* The cells that updates touch, as pointers into the network. */
struct footprint {
    GHashTable *reads, *writes;
    bool is_opaque;
};

static void touch(struct draft *draft, const struct expr *address, GHashTable *set,
                  struct footprint *print)
{
    const struct expr *root = address;
    while (root->kind == EXPR_ELEMENT || root->kind == EXPR_FIELD) {
        root = root->operands[0];
    }
    if (root->kind != EXPR_CELL) {
        print->is_opaque = true;
        return;
    }
    const struct array *array = array_of(draft, address_cell(address));
    for (uint32_t i = 0; i < (address == root ? 1 : array->count); i++) {
        uint32_t cell = address == root ? (uint32_t)root->value : array_cell(array, i);
        g_hash_table_add(set, &draft->network->cells[cell]);
    }
}

static void trace_footprint(struct draft *draft, const struct expr *code, struct footprint *print)
{
    const struct expr *const *parts = code->operands;
    if (code->kind == EXPR_LOAD || code->kind == EXPR_STORE || code->kind == EXPR_UPDATE) {
        touch(draft, parts[0], code->kind == EXPR_LOAD ? print->reads : print->writes, print);
    } else if (code->kind == EXPR_CLOCK_SET && parts[0]->kind != EXPR_CONDITIONAL &&
               expr_is(parts[1], 0)) {
        touch(draft, handle_address(draft, parts[0], VARIABLE_CLOCK), print->writes, print);
    } else {
        print->is_opaque |= code->kind == EXPR_CLOCK_SET || code->kind == EXPR_CALL ||
                            code->kind == EXPR_COPY || code->kind == EXPR_SAME;
    }
    for (size_t i = 0; i < code->count; i++) {
        trace_footprint(draft, code->operands[i], print);
    }
}

static struct footprint footprint_new(const struct translation *self, struct sync_party party)
{
    struct footprint print = {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL), false};
    const GPtrArray *edges = edges_of(self, party);
    for (size_t i = 0; i < edges->len; i++) {
        trace_footprint(self->draft, ((const struct edge *)edges->pdata[i])->update, &print);
    }
    return print;
}

static bool disturbs(const struct footprint *one, const struct footprint *other)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, one->writes);
    for (void *cell; g_hash_table_iter_next(&each, &cell, NULL);) {
        if (g_hash_table_contains(other->reads, cell) ||
            g_hash_table_contains(other->writes, cell)) {
            return true;
        }
    }
    return one->is_opaque && (other->is_opaque || g_hash_table_size(other->writes));
}

/* Whether it does no harm that the sender updates first, and the others in the processes' order. */
static bool may_send(const struct sync_vector *vector, const struct footprint *prints,
                     size_t sender)
{
    const struct sync_party *parties = vector->parties;
    for (size_t late = 0; late < vector->party_count; late++) {
        for (size_t early = 0; early < late; early++) {
            bool swaps = early != sender &&
                         (late == sender || parties[late].process < parties[early].process);
            if (swaps && (disturbs(&prints[early], &prints[late]) ||
                          disturbs(&prints[late], &prints[early]))) {
                return false;
            }
        }
    }
    return !parties[sender].is_weak;
}

/* The party count if there is none. */
static size_t choose_sender(const struct translation *self, const struct sync_vector *vector)
{
    size_t count = vector->party_count;
    struct footprint *prints = POOL_NEW(self->draft->pool, struct footprint, count);
    for (size_t i = 0; i < count; i++) {
        prints[i] = footprint_new(self, vector->parties[i]);
    }
    size_t sender = 0;
    while (sender < count && !may_send(vector, prints, sender)) {
        sender++;
    }
    for (size_t i = 0; i < count; i++) {
        g_hash_table_unref(prints[i].reads);
        g_hash_table_unref(prints[i].writes);
    }
    return sender;
}

/* Channels. */

static const struct expr *is_at(struct translation *self, uint32_t number_of_process,
                                uint32_t location)
{
    struct draft *draft = self->draft;
    const struct process *process = &self->originals[number_of_process];
    if (process->location_count == 1) {
        return number(draft, 1);
    }
    const struct expr **mirror = &self->mirrors[number_of_process];
    if (!*mirror) {
        struct cell cell = {.name = pool_printf(draft->pool, "%s_location", process->name),
                            .max = (int32_t)process->location_count - 1,
                            .initial = (int32_t)process_first_initial(process)};
        *mirror =
            expr_cell(draft->network, draft_add_cell(draft, cell, (struct interval){0, cell.max}));
    }
    return operate(draft, OP_EQUAL, read_from(draft, *mirror), number(draft, location));
}

static const struct expr *can_follow(struct translation *self, struct sync_party party)
{
    const GPtrArray *edges = edges_of(self, party);
    g_autoptr(GPtrArray) ways = g_ptr_array_new();
    for (size_t i = 0; i < edges->len; i++) {
        const struct edge *edge = edges->pdata[i];
        if (party.is_weak && expr_is(edge->guard, 0)) {
            refuse(self->draft, edge->where, "a false guard on a weakly synchronised edge");
        } else if (!party.is_weak) {
            g_ptr_array_add(ways, (void *)expr_and(self->draft->network,
                                                   is_at(self, party.process, edge->source),
                                                   edge->guard));
        }
    }
    return party.is_weak ? number(self->draft, 1) : all_of(self->draft, EXPR_OR, ways);
}

static const struct expr *add_channel(struct translation *self, const struct sync_vector *vector,
                                      bool is_broadcast)
{
    struct draft *draft = self->draft;
    struct network *network = draft->network;
    g_autoptr(GString) name = g_string_new(network->events[vector->parties[0].event]);
    for (size_t i = 0; self->uses[vector->parties[0].event] > 1 && i < 2; i++) {
        g_string_append_printf(name, "_%s", network->processes[vector->parties[i].process].name);
    }
    struct channel channel = {pool_strndup(draft->pool, name->str, name->len), is_broadcast, false,
                              0};
    return read_from(draft, expr_cell(network, network_add_channel(network, channel)));
}

static void add_edges(struct translation *self, struct sync_party party, enum edge_kind kind,
                      const struct expr *channel, const struct expr *condition)
{
    struct draft *draft = self->draft;
    const GPtrArray *edges = edges_of(self, party);
    for (size_t i = 0; i < edges->len && draft_step(draft); i++) {
        struct edge edge = *(const struct edge *)edges->pdata[i];
        edge.kind = kind;
        edge.channel = channel;
        draft->where = edge.where;
        add_edge_cases(draft, &draft->network->processes[party.process], edge,
                       expr_and(draft->network, edge.guard, condition));
    }
}

static void refuse_vector(const struct translation *self, const struct sync_vector *vector)
{
    const struct network *network = self->draft->network;
    g_autoptr(GString) text = g_string_new("sync");
    struct span where = {0};
    bool are_all_weak = true;
    for (size_t i = 0; i < vector->party_count; i++) {
        struct sync_party party = vector->parties[i];
        g_string_append_printf(text, ":%s@%s%s", network->processes[party.process].name,
                               network->events[party.event], party.is_weak ? "?" : "");
        are_all_weak &= party.is_weak;
        if (!where.source && edges_of(self, party)->len) {
            where = ((const struct edge *)edges_of(self, party)->pdata[0])->where;
        }
    }
    refuse(self->draft, where, "%s %s", text->str,
           are_all_weak ? "has only weak parties, so none can be the sender"
                        : "runs its updates in an order that no broadcast has");
}

static void translate_vector(struct translation *self, const struct sync_vector *vector)
{
    struct draft *draft = self->draft;
    const struct sync_party *parties = vector->parties;
    const struct expr *ready = number(draft, 1);
    if (vector->party_count == 1) {
        add_edges(self, parties[0], EDGE_INTERNAL, NULL, ready);
        return;
    }
    bool is_binary = vector->party_count == 2 && !parties[0].is_weak && !parties[1].is_weak;
    size_t sender = is_binary ? 0 : choose_sender(self, vector);
    if (sender == vector->party_count) {
        refuse_vector(self, vector);
        return;
    }
    const struct expr *channel = add_channel(self, vector, !is_binary);
    for (size_t i = 0; i < vector->party_count; i++) {
        if (i != sender) {
            add_edges(self, parties[i], EDGE_RECEIVE, channel, number(draft, 1));
            ready =
                is_binary ? ready : expr_and(draft->network, ready, can_follow(self, parties[i]));
        }
    }
    add_edges(self, parties[sender], EDGE_SEND, channel, ready);
}

static void set_event_edges_aside(struct translation *self, size_t p)
{
    struct process *process = &self->draft->network->processes[p];
    self->originals[p] = take_edges(process);
    self->edges[p] =
        g_hash_table_new_full(g_int_hash, g_int_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < self->originals[p].edge_count; i++) {
        struct edge *edge = &self->originals[p].edges[i];
        if (edge->kind != EDGE_EVENT) {
            *POOL_APPEND(self->draft->pool, process->edges, process->edge_count) = *edge;
            continue;
        }
        if (!g_hash_table_contains(self->edges[p], &edge->event)) {
            g_hash_table_insert(self->edges[p], &edge->event, g_ptr_array_new());
        }
        g_ptr_array_add(g_hash_table_lookup(self->edges[p], &edge->event), edge);
    }
}

static void keep_mirror(struct draft *draft, struct process *process, const struct expr *mirror)
{
    for (size_t i = 0; mirror && i < process->edge_count; i++) {
        struct edge *edge = &process->edges[i];
        if (edge->source != edge->target) {
            edge->update =
                in_turn(draft, edge->update, write_to(draft, mirror, number(draft, edge->target)));
        }
    }
}

void vectors_to_channels(struct draft *draft)
{
    struct network *network = draft->network;
    size_t count = network->process_count;
    struct translation self = {draft, POOL_NEW(draft->pool, struct process, count),
                               POOL_NEW(draft->pool, GHashTable *, count),
                               POOL_NEW(draft->pool, const struct expr *, count),
                               POOL_NEW(draft->pool, uint32_t, network->event_count)};
    for (size_t p = 0; p < count; p++) {
        set_event_edges_aside(&self, p);
    }
    for (size_t i = 0; i < network->sync_vector_count; i++) {
        self.uses[network->sync_vectors[i].parties[0].event]++;
    }
    for (size_t i = 0; i < network->sync_vector_count && !draft->has_failed; i++) {
        translate_vector(&self, &network->sync_vectors[i]);
    }
    network->sync_vector_count = 0;
    for (size_t p = 0; p < count; p++) {
        keep_mirror(draft, &network->processes[p], self.mirrors[p]);
        g_hash_table_unref(self.edges[p]);
    }
}
