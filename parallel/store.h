/* store.h: the passed list. For each key it keeps the states that no other covers, without locks.
 * States are named by reference. */
#pragma once

#include "parallel/state.h"
#include "parallel/table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct store {
    size_t key_words;
    struct signature_order order;
    struct table table;
};

/* One thread's access to a store. */
struct storer {
    struct store *store;
    struct heap *heap;
    uint64_t keys, stored;  /* this thread's part, modulo 2^64 */
    uint64_t covered_heads; /* of the states that the current candidate covers, or-ed together */
    bool out_of_memory;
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

/* Up to here a multiplication for each word takes half the instructions of XXH3. */
enum { SHORT_KEY_WORDS = 3 };

static inline uint64_t fold_product(uint64_t first, uint64_t second)
{
    __uint128_t product = (__uint128_t)first * second;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_key(const uint64_t *key, size_t key_words)
{
    if (key_words > SHORT_KEY_WORDS) {
        return XXH3_64bits(key, 8 * key_words);
    }
    /* The constants are the fractions of pi, the golden ratio and e. */
    uint64_t hash = 0x243f6a8885a308d3U;
    for (size_t i = 0; i < key_words; i++) {
        hash = fold_product(hash ^ key[i], 0x9e3779b97f4a7c15U);
    }
    return fold_product(hash, 0xb7e151628aed2a6bU);
}

static inline bool same_key(const uint64_t *first, const uint64_t *second, size_t key_words)
{
    for (size_t i = 0; i < key_words; i++) {
        if (first[i] != second[i]) {
            return false;
        }
    }
    return true;
}

/* Stores those candidates that nothing covers, moves them to the front and returns their number.
 * If it sets `out_of_memory`, others have been lost. Call table_prefetch for each beforehand. */
size_t store_insert(struct storer *storer, struct candidate *candidates, size_t count);

struct state_view {
    const uint64_t *key;
    const void *signature;
    bool is_covered;
};

static inline struct state_view store_view(const struct store *store, uint64_t state)
{
    const uint64_t *base = store->table.base;
    uint64_t head = state_head(base, state);
    if (head & KIND_ENTRY) {
        const struct entry *entry = (const struct entry *)(base + state);
        const struct node *node = (const struct node *)(base + (entry->origin & REFERENCE_MASK));
        return (struct state_view){node->words, entry->signature, head & STATE_COVERED};
    }
    const struct node *node = (const struct node *)(base + state);
    return (struct state_view){node->words, node->words + store->key_words, head & STATE_COVERED};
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

struct state_details {
    uint64_t parent;
    uint64_t signature_bytes;
};

struct state_details store_details(const struct store *store, uint64_t state);

/* Only while nothing is being stored. */
void store_each_signature(const struct store *store, const uint64_t *key,
                          void (*visit)(void *context, const void *signature), void *context);
