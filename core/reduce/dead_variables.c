/* A backward fixpoint over each process, on sets of the state's bits. */
#include "core/reduce/dead_variables.h"

#include "core/eval/footprint.h"
#include "parallel/checkpoint.h"

enum { MOST_EFFORT = 16 << 20 };

struct analysis {
    const struct system *system;
    size_t words;
    struct pool *scratch;
    struct footprint *footprint;
    uint64_t *sent;       /* by channel: what every sender writes */
    uint64_t *everywhere; /* live in every state */
    GArray *channels;
    size_t effort;
};

/* What a step needs, and what it is sure to write. */
struct transfer {
    uint64_t *needs, *writes;
};

static bool is_exhausted(const struct analysis *self)
{
    return self->effort + self->footprint->effort > MOST_EFFORT;
}

static uint64_t *new_sets(struct analysis *self, size_t count)
{
    self->effort += count * self->words;
    return POOL_NEW(self->scratch, uint64_t, count * self->words);
}

/* `written` may be NULL. */
static void add_reads(struct analysis *self, const struct expr *tree, const uint64_t *written,
                      uint64_t *bits)
{
    footprint_clear(self->footprint);
    footprint_add(self->footprint, is_exhausted(self) ? NULL : tree);
    for (size_t i = 0; i < self->footprint->reads->len; i++) {
        uint32_t cell = number_at(self->footprint->reads, i);
        if (cell < self->system->network->cell_count) {
            const struct field *field = &self->system->program->layout.cells[cell];
            if (field->kind == FIELD_PACKED && !(written && field_bits(field, written))) {
                field_mark(field, bits);
            }
        }
    }
}

/* Follows the statements that are sure to run. */
static void follow(struct analysis *self, const struct expr *statement, struct transfer transfer)
{
    if (statement->kind == EXPR_SEQUENCE) {
        for (size_t i = 0; i < statement->count; i++) {
            follow(self, statement->operands[i], transfer);
        }
        return;
    }
    add_reads(self, statement, transfer.writes, transfer.needs);
    bool writes = statement->kind == EXPR_STORE || statement->kind == EXPR_COPY;
    if (writes && statement->operands[0]->kind == EXPR_CELL) {
        const struct field *first =
            &self->system->program->layout.cells[statement->operands[0]->value];
        for (size_t i = 0; i < (statement->kind == EXPR_COPY ? statement->cells : 1); i++) {
            field_mark(&first[i], transfer.writes);
        }
    }
}

static void list_channels(struct analysis *self, const struct edge *edge)
{
    const struct network *network = self->system->network;
    footprint_handles(network, edge->channel, network->channel_count, self->channels);
    self->effort += (self->channels->len + 1) * self->words;
}

static void intersect(const struct analysis *self, uint64_t *bits, const uint64_t *other)
{
    for (size_t i = 0; i < self->words; i++) {
        bits[i] &= other[i];
    }
}

static void note_senders(struct analysis *self, const struct process *process)
{
    uint64_t *needs = new_sets(self, 1);
    uint64_t *writes = new_sets(self, 1);
    for (size_t i = 0; i < process->edge_count && !is_exhausted(self); i++) {
        const struct edge *edge = &process->edges[i];
        if (edge->kind == EDGE_SEND) {
            memset(writes, 0, self->words * sizeof *writes);
            follow(self, edge->update, (struct transfer){needs, writes});
            list_channels(self, edge);
            for (size_t k = 0; k < self->channels->len; k++) {
                intersect(self, self->sent + number_at(self->channels, k) * self->words, writes);
            }
        }
    }
}

/* A sender's update comes before a receiver's, but after its guard. */
static void find_transfer(struct analysis *self, const struct edge *edge, struct transfer transfer)
{
    add_reads(self, edge->guard, NULL, transfer.needs);
    add_reads(self, edge->channel, NULL, transfer.needs);
    if (edge->kind == EDGE_RECEIVE) {
        memset(transfer.writes, 0xFF, self->words * sizeof *transfer.writes);
        list_channels(self, edge);
        for (size_t i = 0; i < self->channels->len; i++) {
            intersect(self, transfer.writes,
                      self->sent + number_at(self->channels, i) * self->words);
        }
    }
    follow(self, edge->update, transfer);
}

static bool flow_back(struct analysis *self, uint64_t *source, const uint64_t *target,
                      const uint64_t *writes)
{
    uint64_t added = 0;
    for (size_t i = 0; i < self->words; i++) {
        added |= target[i] & ~writes[i] & ~source[i];
        source[i] |= target[i] & ~writes[i];
    }
    self->effort += self->words;
    return added != 0;
}

/* A signature means nothing without the limits that it was made under. */
static void add_bounds(struct analysis *self, uint32_t process, uint64_t *needs)
{
    size_t count = self->system->network->processes[process].location_count;
    self->effort += self->system->bound_count;
    for (size_t i = 0; i < self->system->bound_count; i++) {
        const struct varying_bound *bound = &self->system->bounds[i];
        for (size_t k = 0; bound->process == process && k < count; k++) {
            if (bound->sides[k]) {
                add_reads(self, bound->tree, NULL, needs + k * self->words);
            }
        }
    }
}

/* The sets of the process, by location. */
static uint64_t *find_needs(struct analysis *self, uint32_t number)
{
    const struct process *process = &self->system->network->processes[number];
    size_t words = self->words;
    uint64_t *needs = new_sets(self, process->location_count);
    add_bounds(self, number, needs);
    uint64_t *writes = new_sets(self, process->edge_count);
    for (size_t i = 0; i < process->edge_count && !is_exhausted(self); i++) {
        const struct edge *edge = &process->edges[i];
        find_transfer(self, edge,
                      (struct transfer){needs + edge->source * words, writes + i * words});
    }
    struct grouping arrivals = edges_by_target(self->scratch, process);
    bool *is_settled = POOL_NEW(self->scratch, bool, process->location_count);
    g_autoptr(GArray) pending = numbers_new();
    for (uint32_t i = 0; i < process->location_count; i++) {
        add_reads(self, process->locations[i].invariant, NULL, needs + i * words);
        numbers_add(pending, i);
    }
    while (pending->len && !is_exhausted(self)) {
        uint32_t target = numbers_pop(pending);
        is_settled[target] = true;
        for (size_t i = arrivals.starts[target]; i < arrivals.starts[target + 1]; i++) {
            uint32_t source = process->edges[arrivals.items[i]].source;
            if (flow_back(self, needs + source * words, needs + target * words,
                          writes + arrivals.items[i] * words) &&
                is_settled[source]) {
                is_settled[source] = false;
                numbers_add(pending, source);
            }
        }
    }
    for (size_t word = 0; word < words; word++) {
        uint64_t throughout = UINT64_MAX;
        for (size_t i = 0; i < process->location_count; i++) {
            throughout &= needs[i * words + word];
        }
        self->everywhere[word] |= throughout;
    }
    return needs;
}

static void add_interests(const struct analysis *self, struct lifetimes *lifetimes,
                          uint32_t process, const uint64_t *needs, struct pool *pool)
{
    size_t count = self->system->network->processes[process].location_count;
    for (uint32_t word = 0; word < lifetimes->key_words; word++) {
        uint64_t *table = NULL;
        for (size_t i = 0; i < count; i++) {
            uint64_t bits = needs[i * self->words + word] & ~lifetimes->always[word];
            if (bits) {
                table = table ? table : POOL_NEW(pool, uint64_t, count);
                table[i] = bits;
            }
        }
        if (table) {
            *POOL_APPEND(pool, lifetimes->interests, lifetimes->interest_count) =
                (struct interest){self->system->runners[process].location, word, table};
            lifetimes->identity = IDENTITY_OF(lifetimes->identity, process, word,
                                              XXH3_64bits(table, count * sizeof *table));
        }
    }
}

static struct lifetimes *summarise(struct analysis *self, uint64_t *const *needs, struct pool *pool)
{
    const struct system *system = self->system;
    uint64_t *variables = new_sets(self, 1);
    for (size_t i = 0; i < system->network->cell_count; i++) {
        if (system->network->cells[i].kind == CELL_STATE) {
            field_mark(&system->program->layout.cells[i], variables);
        }
    }
    struct lifetimes lifetimes = {system->key_words, system->words,
                                  .always = POOL_NEW(pool, uint64_t, system->words)};
    bool has_dead = false;
    for (size_t i = 0; i < system->words; i++) {
        lifetimes.always[i] = ~variables[i] | self->everywhere[i];
        has_dead |= lifetimes.always[i] != UINT64_MAX;
    }
    lifetimes.identity = XXH3_64bits(lifetimes.always, system->words * sizeof(uint64_t));
    for (uint32_t i = 0; has_dead && i < system->network->process_count; i++) {
        add_interests(self, &lifetimes, i, needs[i], pool);
    }
    return has_dead ? pool_copy(pool, &lifetimes, sizeof lifetimes) : NULL;
}

static struct lifetimes *analyse(struct analysis *self, const struct observations *observations,
                                 struct pool *pool)
{
    const struct network *network = self->system->network;
    self->everywhere = new_sets(self, 1);
    self->sent = memset(new_sets(self, network->channel_count), 0xFF,
                        network->channel_count * self->words * sizeof *self->sent);
    for (size_t i = 0; i < observations->goal_count; i++) {
        add_reads(self, observations->goals[i], NULL, self->everywhere);
    }
    add_reads(self, network->before_update, NULL, self->everywhere);
    add_reads(self, network->after_update, NULL, self->everywhere);
    uint64_t **needs = POOL_NEW(self->scratch, uint64_t *, network->process_count);
    for (size_t i = 0; i < network->process_count; i++) {
        note_senders(self, &network->processes[i]);
    }
    for (uint32_t i = 0; i < network->process_count; i++) {
        needs[i] = find_needs(self, i);
    }
    return is_exhausted(self) ? NULL : summarise(self, needs, pool);
}

struct lifetimes *lifetimes_find(const struct system *system,
                                 const struct observations *observations, struct pool *pool)
{
    const struct network *network = system->network;
    size_t sets = network->channel_count;
    for (size_t i = 0; i < network->process_count; i++) {
        sets += network->processes[i].location_count + network->processes[i].edge_count;
    }
    if (sets * system->words > MOST_EFFORT / 4) {
        return NULL;
    }
    struct analysis self = {system, system->words, pool_new(), footprint_new(network, MOST_EFFORT),
                            .channels = numbers_new()};
    struct lifetimes *lifetimes = analyse(&self, observations, pool);
    g_array_unref(self.channels);
    footprint_free(self.footprint);
    pool_free(self.scratch);
    return lifetimes;
}
