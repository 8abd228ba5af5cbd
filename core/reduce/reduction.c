#include "core/reduce/reduction.h"

#include "core/reduce/dead_variables.h"
#include "core/reduce/sorter.h"
#include "core/reduce/stubborn.h"
#include "core/reduce/timelines.h"
#include "parallel/checkpoint.h"

/* While no dead variable has been found set, only some expansions look for one. */
enum { FIRST_LOOKS = 1 << 12, LOOK_INTERVAL = 16 };

struct reductions reduction_new(const struct system *system,
                                const struct observations *observations, unsigned allowed)
{
    struct reductions self = {system, .pool = pool_new()};
    if (allowed & TECHNIQUE_SYMMETRY) {
        self.symmetry = symmetry_find(system, observations);
    }
    if (allowed & TECHNIQUE_DEAD_VARIABLES) {
        self.lifetimes = lifetimes_find(system, observations, self.pool);
    }
    if (allowed & TECHNIQUE_STUBBORN_SETS) {
        self.coupling = coupling_find(system, observations, self.symmetry, self.pool);
    }
    if ((allowed & TECHNIQUE_LOCAL_TIME) && !self.symmetry) {
        self.timelines = timelines_find(system, observations, self.pool);
    }
    const struct expr *measure = system->network->progress;
    if ((allowed & TECHNIQUE_SWEEP_LINE) && measure &&
        !(measure->traits & (TRAIT_DEADLOCK | TRAIT_CLOCK_RATE))) {
        self.measure = program_add(system->program, measure);
    }
    self.effective = POOL_NEW(self.pool, atomic_uint, 1);
    atomic_init(self.effective, self.symmetry ? TECHNIQUE_SYMMETRY : 0);
    return self;
}

void reduction_clear(struct reductions *reduction)
{
    symmetry_free(reduction->symmetry);
    pool_free(reduction->pool);
}

unsigned reduction_techniques(const struct reductions *reduction)
{
    return (reduction->symmetry ? TECHNIQUE_SYMMETRY : 0) |
           (reduction->lifetimes ? TECHNIQUE_DEAD_VARIABLES : 0) |
           (reduction->coupling ? TECHNIQUE_STUBBORN_SETS : 0) |
           (reduction->timelines ? TECHNIQUE_LOCAL_TIME : 0) |
           (reduction->system->bound_count ? TECHNIQUE_VARYING_BOUNDS : 0);
}

uint64_t reduction_identity(const struct reductions *reduction)
{
    unsigned techniques = reduction_techniques(reduction);
    return techniques ? IDENTITY_OF('R', reduction->system->identity, techniques,
                                    reduction->symmetry ? reduction->symmetry->identity : 0,
                                    reduction->lifetimes ? reduction->lifetimes->identity : 0)
                      : reduction->system->identity;
}

/* Successors are written straight into the search's batch, and rewritten there before it sees them.
 */
struct reducer {
    struct batch inner;
    struct batch *out;
    const struct reductions *reduction;
    struct expander *expander;
    struct memo *memo;
    struct sorter *sorter; /* or NULL */
    struct pruner *pruner; /* or NULL */
    uint64_t *live;
    uint64_t expansions;
    size_t sorted;
    bool has_forgotten, has_pruned;
};

struct reducer *reducer_new(const struct reductions *reduction, struct expander *expander,
                            struct memo *memo)
{
    struct reducer *self = g_new(struct reducer, 1);
    *self = (struct reducer){
        .reduction = reduction,
        .expander = expander,
        .memo = memo,
        .sorter = reduction->symmetry ? sorter_new(reduction->symmetry) : NULL,
        .pruner = reduction->coupling ? pruner_new(reduction->coupling, expander) : NULL,
        .live = reduction->lifetimes ? g_new0(uint64_t, reduction->system->words) : NULL,
    };
    return self;
}

void reducer_free(struct reducer *reducer)
{
    if (reducer) {
        atomic_fetch_or(reducer->reduction->effective,
                        (reducer->has_forgotten ? TECHNIQUE_DEAD_VARIABLES : 0) |
                            (reducer->has_pruned ? TECHNIQUE_STUBBORN_SETS : 0));
        sorter_free(reducer->sorter);
        pruner_free(reducer->pruner);
        g_free(reducer->live);
        g_free(reducer);
    }
}

static void *zone_of(const struct system *system, struct successor *state)
{
    return state->words + 2 * system->words - system->key_words;
}

static void complement_tag(const struct system *system, struct successor *state)
{
    for (size_t tag = system->key_words; tag < system->words; tag++) {
        state->words[system->words + tag - system->key_words] = ~state->words[tag];
    }
}

static inline void forget(struct reducer *self, struct successor *state)
{
    if (self->live) {
        self->has_forgotten |=
            lifetimes_forget(self->reduction->lifetimes, state->words, self->live);
    }
}

static inline void normalise(struct reducer *self, struct successor *state)
{
    const struct system *system = self->reduction->system;
    forget(self, state);
    self->sorted += self->sorter != NULL;
    if (self->sorter &&
        sorter_sort(self->sorter, state->words, zone_of(system, state), self->live)) {
        complement_tag(system, state);
        forget(self, state);
    }
}

void reducer_normalise(struct reducer *reducer, struct successor *state)
{
    normalise(reducer, state);
}

static void hand_over(struct reducer *self)
{
    struct batch *out = self->out;
    size_t key_words = self->reduction->system->key_words;
    for (; out->next < self->inner.next; out->next += successor_bytes(batch_slot(out), key_words)) {
        normalise(self, batch_slot(out));
    }
}

static bool pass_on(struct reducer *self, bool (*call)(struct batch *batch))
{
    hand_over(self);
    bool goes_on = !call || call(self->out);
    self->inner.next = self->out->next;
    self->inner.limit = self->out->limit;
    return goes_on;
}

static bool drain(struct batch *batch)
{
    struct reducer *self = (struct reducer *)batch;
    return pass_on(self, self->out->drain);
}

static bool goes_on(struct batch *batch)
{
    struct reducer *self = (struct reducer *)batch;
    return pass_on(self, self->out->goes_on);
}

static struct batch *intercept(struct reducer *self, struct batch *out)
{
    self->out = out;
    self->inner = (struct batch){out->next, out->limit, drain, goes_on};
    return &self->inner;
}

bool reducer_initial(struct reducer *reducer, struct batch *out)
{
    bool is_sound = expander_initial(reducer->expander, intercept(reducer, out));
    hand_over(reducer);
    return is_sound;
}

static bool is_worth_rewriting(struct reducer *self)
{
    return self->sorter || self->has_forgotten ||
           (self->live &&
            (++self->expansions < FIRST_LOOKS || self->expansions % LOOK_INTERVAL == 0));
}

static inline bool expand(struct reducer *self, const uint64_t *key, const void *signature,
                          struct batch *out)
{
    if (self->pruner && pruner_prune(self->pruner, key, signature)) {
        self->has_pruned = true;
        return expander_fire(self->expander, out);
    }
    return memo_expand(self->memo, key, signature, out);
}

bool reducer_expand(struct reducer *reducer, const uint64_t *key, const void *signature,
                    struct batch *out)
{
    if (!is_worth_rewriting(reducer)) {
        return expand(reducer, key, signature, out);
    }
    bool is_sound = expand(reducer, key, signature, intercept(reducer, out));
    hand_over(reducer);
    return is_sound;
}

size_t reducer_take_sorted(struct reducer *reducer)
{
    size_t sorted = reducer->sorted;
    reducer->sorted = 0;
    return sorted;
}

/* `view` takes the last true state to its reduced one. Seen that way, one of its successors is the
 * one that the search made the next reduced state of. */
struct lifter {
    struct batch batch; /* has room for one state */
    struct reducer *reducer;
    struct permutation view;
    struct successor *wanted, *seen;
    bool is_found;
};

static bool match_successor(struct batch *batch)
{
    struct lifter *self = (struct lifter *)batch;
    struct reducer *reducer = self->reducer;
    const struct system *system = reducer->reduction->system;
    batch->next = batch->limit;
    const struct successor *found = batch_slot(batch);
    if (found->signature_bytes != self->wanted->signature_bytes) {
        return true;
    }
    size_t bytes = system->key_words * sizeof *found->words + found->signature_bytes;
    memcpy(self->seen->words, found->words, bytes);
    if (reducer->sorter) {
        sorter_apply(reducer->sorter, &self->view, self->seen->words, zone_of(system, self->seen));
        complement_tag(system, self->seen);
    }
    normalise(reducer, self->seen);
    self->is_found = memcmp(self->seen->words, self->wanted->words, bytes) == 0;
    if (self->is_found) {
        memcpy(self->wanted->words, found->words, bytes);
    }
    return !self->is_found;
}

static const struct successor *last_of(const struct search_path *path, size_t length)
{
    return length ? path->states[length - 1] : NULL;
}

struct lifting reduction_lift(const struct reductions *reduction, enum simd simd,
                              struct search_path *path)
{
    const struct system *system = reduction->system;
    const struct symmetry *symmetry = reduction->symmetry;
    g_autofree char *room = g_malloc(system_successor_room(system));
    struct successor *seen = g_malloc(system_successor_room(system));
    g_autofree uint32_t *images = symmetry ? symmetry_identity_images(symmetry) : NULL;
    struct expander *expander = expander_new(system, simd);
    struct lifter self = {{room, room, .drain = match_successor},
                          reducer_new(reduction, expander, NULL),
                          .seen = seen,
                          .is_found = true};
    size_t length = 0;
    for (; self.is_found && length < path->length; length += self.is_found) {
        struct pool *pool = symmetry ? pool_new() : NULL;
        self.view = symmetry ? symmetry_compile(symmetry, images, pool) : self.view;
        self.wanted = path->states[length];
        self.is_found = false;
        forget(self.reducer, self.wanted);
        expander_continue(expander, last_of(path, length), &self.batch);
        if (symmetry) {
            sorter_compose(self.reducer->sorter, images);
            pool_free(pool);
        }
    }
    bool is_sound = expander_continue(expander, last_of(path, length),
                                      &(struct batch){room, room, .drain = batch_discard});
    g_free(seen);
    reducer_free(self.reducer);
    expander_free(expander);
    return (struct lifting){length, !is_sound};
}
