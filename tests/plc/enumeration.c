/* Every state, every input and every delay, one scan at a time. */
#include "tests/plc/ladder.h"

#include <stdint.h>

enum phase { IDLE, RUNNING, EXPIRED };

struct block_state {
    uint8_t phase, age, elapsed, count, was, output;
};

/* An observer's age is 0 while it does not run, and otherwise one more than the time. */
struct state {
    uint8_t signals[SIGNALS];
    struct block_state blocks[MAX_RUNGS];
    uint8_t memories[3], holds[3], request;
};

struct vertex {
    struct state state;
    int scans;
    GPtrArray *next;
    bool is_live;
};

static bool closes(const struct state *state, struct contact contact)
{
    return state->signals[contact.signal] != contact.is_negated;
}

static void call_timer(struct block_state *timer, const struct rung *rung, bool in)
{
    bool starts =
        rung->block == TOF ? timer->was && !in : in && !timer->was && timer->phase == IDLE;
    if (timer->phase == RUNNING && timer->age >= rung->preset) {
        timer->phase = EXPIRED;
    }
    if (starts) {
        *timer = (struct block_state){.phase = RUNNING};
    }
    if (rung->block == TOF ? in : !in && (rung->block == TON || timer->phase == EXPIRED)) {
        timer->phase = IDLE;
    }
    timer->age = timer->phase == RUNNING ? timer->age : 0;
    timer->elapsed = rung->least_time &&
                     (timer->phase == EXPIRED ? rung->preset : timer->age) >= rung->least_time;
    timer->output = rung->block == TON ? timer->phase == EXPIRED
                                       : timer->phase == RUNNING || (rung->block == TOF && in);
}

static void call_block(struct block_state *block, const struct rung *rung, bool in, bool resets)
{
    if (rung->block < CTU) {
        call_timer(block, rung, in);
    } else if (rung->block == CTU) {
        block->count =
            resets ? 0 : block->count + (in && !block->was && block->count < rung->preset);
        block->output = block->count >= rung->preset;
    } else {
        in = rung->block == R_TRIG ? in : !in;
        block->output = in && !block->was;
    }
    block->was = in;
}

static void run_rung(struct state *state, const struct rung *rung, struct block_state *block,
                     int delay)
{
    bool power = (closes(state, rung->contacts[0]) && closes(state, rung->contacts[1])) ||
                 closes(state, rung->contacts[2]);
    block->age = block->phase == RUNNING ? MIN(block->age + delay, rung->preset) : 0;
    if (rung->block && (!rung->has_enable || closes(state, rung->enable))) {
        call_block(block, rung, power, closes(state, rung->reset));
    }
    power = !rung->block ? power : rung->least_time ? block->elapsed : block->output;
    if (rung->coil < SET || power) {
        state->signals[rung->target] = rung->coil == NEGATED ? !power
                                       : rung->coil == PLAIN ? power
                                                             : rung->coil == SET;
    }
}

static uint8_t older(uint8_t age, int delay, int limit)
{
    return age ? MIN(age + delay, limit + 2) : 0;
}

static bool observe(struct state *state, const struct predicate *predicate, uint8_t *memory,
                    int delay)
{
    bool now = closes(state, predicate->contacts[0]);
    bool value = now;
    uint8_t age = older(*memory, delay, predicate->time);
    if (predicate->pattern == PREV) {
        value = *memory;
        *memory = now;
    } else if (predicate->pattern == HELD) {
        *memory = now ? MAX(age, 1) : 0;
        value = *memory > predicate->time;
    } else if (predicate->pattern == RECENT) {
        *memory = now ? 1 : age;
        value = *memory && *memory - 1 <= predicate->time;
    }
    return (value && closes(state, predicate->contacts[1])) != predicate->is_negated;
}

static struct state scan(const struct ladder *ladder, struct state state, int inputs, int delay)
{
    for (int i = 0; i < INPUTS; i++) {
        state.signals[i] = inputs >> i & 1;
    }
    for (int i = 0; i < ladder->rung_count; i++) {
        run_rung(&state, &ladder->rungs[i], &state.blocks[i], delay);
    }
    for (int i = 0; i < 3; i++) {
        bool is_used = i == 0 || (i == 1 ? ladder->ask >= LEADS_TO : ladder->has_assumption);
        state.holds[i] =
            !is_used || observe(&state, &ladder->predicates[i], &state.memories[i], delay);
    }
    if (ladder->ask == WITHIN) {
        uint8_t age = older(state.request, delay, ladder->deadline);
        state.request = state.holds[1] ? 0 : age ? age : state.holds[0];
        state.holds[0] = age - 1 <= ladder->deadline;
    }
    for (int i = 0; i < INPUTS; i++) {
        state.signals[i] = 0;
    }
    return state;
}

static void free_vertex(void *vertex)
{
    g_ptr_array_unref(((struct vertex *)vertex)->next);
    g_free(vertex);
}

static struct vertex *add_vertex(GPtrArray *vertices, struct state state, int scans)
{
    struct vertex *vertex = g_new(struct vertex, 1);
    *vertex = (struct vertex){state, scans, g_ptr_array_new(), false};
    g_ptr_array_add(vertices, vertex);
    return vertex;
}

/* Breadth first. The first vertex is no observation. */
static GPtrArray *explore(const struct ladder *ladder)
{
    GPtrArray *vertices = g_ptr_array_new_with_free_func(free_vertex);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    add_vertex(vertices, (struct state){0}, 0);
    int choices = (ladder->most_cycle - ladder->least_cycle + 1) << INPUTS;
    for (guint i = 0; i < vertices->len; i++) {
        const struct vertex *source = vertices->pdata[i];
        for (int choice = 0; choice < choices; choice++) {
            struct state state =
                scan(ladder, source->state, choice, ladder->least_cycle + (choice >> INPUTS));
            g_autoptr(GBytes) key = g_bytes_new(&state, sizeof state);
            if (state.holds[2] && !g_hash_table_contains(seen, key)) {
                g_hash_table_insert(seen, g_bytes_ref(key),
                                    add_vertex(vertices, state, source->scans + 1));
            }
            if (state.holds[2]) {
                g_ptr_array_add(source->next, g_hash_table_lookup(seen, key));
            }
        }
    }
    return vertices;
}

/* Marks the vertices from which the predicate can keep this value for ever. */
static void mark_live(const GPtrArray *vertices, int predicate, bool value)
{
    for (guint i = 0; i < vertices->len; i++) {
        struct vertex *vertex = vertices->pdata[i];
        vertex->is_live = i == 0 || vertex->state.holds[predicate] == value;
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (guint i = vertices->len; i-- > 0;) {
            struct vertex *vertex = vertices->pdata[i];
            bool goes_on = false;
            for (guint k = 0; k < vertex->next->len; k++) {
                goes_on |= ((const struct vertex *)vertex->next->pdata[k])->is_live;
            }
            has_changed |= vertex->is_live && !goes_on;
            vertex->is_live &= goes_on;
        }
    }
}

struct truth ladder_enumerate(const struct ladder *ladder)
{
    g_autoptr(GPtrArray) vertices = explore(ladder);
    enum ask ask = ladder->ask;
    if (ask == MAY_STAY || ask == EVENTUALLY) {
        mark_live(vertices, 0, ask == MAY_STAY);
        return (struct truth){
            ((const struct vertex *)vertices->pdata[0])->is_live == (ask == MAY_STAY), 0};
    }
    mark_live(vertices, 1, false);
    for (guint i = 1; i < vertices->len; i++) {
        const struct vertex *vertex = vertices->pdata[i];
        if (ask == LEADS_TO ? vertex->state.holds[0] && vertex->is_live
                            : vertex->state.holds[0] == (ask == POSSIBLY)) {
            return (struct truth){ask == POSSIBLY, ask == LEADS_TO ? 0 : vertex->scans};
        }
    }
    return (struct truth){ask != POSSIBLY, 0};
}
