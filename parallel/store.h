/* store.h: the passed list. For each key it keeps the states that no other covers, without locks.
 * States are named by reference. */
#pragma once

#include "parallel/backlog.h"
#include "parallel/state.h"
#include "parallel/table.h"

struct store {
    struct table table;
    unsigned parent_bits; /* those that a state_id can have in this job */
    struct coding coding;
};

/* One thread's access to a store. */
struct storer {
    struct store *store;
    struct heap *heap;
    struct coder coder;
    uint64_t *room;         /* for a signature of the key that is being looked at */
    uint64_t keys, stored;  /* this thread's part, modulo 2^64 */
    uint64_t covered_heads; /* of the states that the current candidate covers, or-ed together */
    bool out_of_memory;
    struct backlog *backlog; /* for candidates that may be put aside; or NULL */
};

/* A state that is offered to the store. */
struct candidate {
    const uint64_t *words; /* the key, then the signature */
    uint64_t hash;
    uint64_t parent;
    uint32_t signature_bytes;
    uint16_t level;
    /* Set by the store. */
    bool is_new_key;
    bool overtakes; /* it covers a state that has been expanded */
    uint64_t state;
};

/* For a store of all zeros. */
void store_init(struct store *store, const struct space *space, uint64_t *base, unsigned ranks);
/* False if there is no memory. */
bool storer_open(struct storer *storer, struct store *store, struct heap *heap,
                 const struct space *space);

/* Stores those candidates that nothing covers, moves them to the front and returns their number.
 * Others may be in the backlog or, if it sets `out_of_memory`, lost. Call table_prefetch for each
 * beforehand. */
size_t store_insert(struct storer *storer, struct candidate *candidates, size_t count);

/* For restoring a search. Keeps a covered state, which only paths lead to; 0 without memory. */
uint64_t store_add_covered(struct storer *storer, const struct candidate *candidate);
/* For a state that was stored without one, while nothing is being stored. */
void store_give_parent(const struct store *store, uint64_t state, uint64_t parent);

/* A state in its plain form. */
struct state_view {
    const uint64_t *key;
    struct string signature;
};

/* `room` is for the words of any successor, and SIGNATURE_SLACK more. The view may point to it. */
struct state_view store_view(const struct store *store, uint64_t state, uint64_t *room);
uint64_t store_parent(const struct store *store, uint64_t state);

static inline bool store_is_covered(const struct store *store, uint64_t state)
{
    return state_head(store->table.base, state) & STATE_COVERED;
}

/* Sets flags of a state, and returns its head from before. */
static inline uint64_t store_mark(const struct storer *storer, uint64_t state, uint64_t flags)
{
    _Atomic uint64_t *head = (_Atomic uint64_t *)storer->store->table.base + state;
    if (!heap_is_alone(storer->heap)) {
        return atomic_fetch_or_explicit(head, flags, memory_order_acq_rel);
    }
    uint64_t before = atomic_load_explicit(head, memory_order_relaxed);
    atomic_store_explicit(head, before | flags, memory_order_relaxed);
    return before;
}

/* The caller holds a candidate that strictly covers the state, and goes on until that is stored or
 * covered in turn. Such a chain rises strictly, so it ends in a stored state. */
static inline void store_cover(struct storer *storer, uint64_t state)
{
    uint64_t head = store_mark(storer, state, STATE_COVERED);
    if (!(head & STATE_COVERED)) {
        storer->stored--;
        storer->covered_heads |= head;
    }
}

/* Gives a covered state STATE_UNLINKED or STATE_SKIPPED, and frees it if it had the other. */
void store_let_go(struct storer *storer, uint64_t state, uint64_t flag);

/* Only while nothing is being stored. `room` is for a signature that was packed. */
void store_each_signature(const struct store *store, const uint64_t *key, void *room,
                          void (*visit)(void *context, const void *signature), void *context);
