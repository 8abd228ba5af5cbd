#include "parallel/store.h"

#include "parallel/antichain.h"

#include <string.h>

/* 0 if there is no memory. */
static uint64_t make_node(struct storer *storer, const struct candidate *candidate)
{
    size_t bytes = candidate->signature_bytes;
    size_t words = storer->store->key_words + words_for(bytes);
    bool is_long = bytes >= LONG_SIGNATURE;
    uint64_t *piece = arena_allocate(&storer->heap->arena, is_long + 1 + words);
    if (!piece) {
        return 0;
    }
    piece[0] = bytes;
    struct node *node = (struct node *)(piece + is_long);
    uint64_t length = is_long ? LONG_SIGNATURE : bytes;
    atomic_init(&node->head, candidate->parent << PARENT_SHIFT | length << KIND_BITS | KIND_SOLE);
    memcpy(node->words, candidate->words, 8 * words);
    return (uint64_t)(piece + is_long - storer->store->table.base);
}

static void unmake_node(struct storer *storer, const struct candidate *candidate, uint64_t node)
{
    bool is_long = candidate->signature_bytes >= LONG_SIGNATURE;
    size_t words = storer->store->key_words + words_for(candidate->signature_bytes);
    arena_release(&storer->heap->arena, storer->store->table.base + node - is_long,
                  is_long + 1 + words);
}

static bool has_key(const struct store *store, uint64_t node, const struct candidate *candidate)
{
    const uint64_t *key = ((const struct node *)(store->table.base + node))->words;
    return same_key(key, candidate->words, store->key_words);
}

/* The key's node, which is made of the candidate if the key is new. 0 if there is no memory. */
static uint64_t find_or_add_key(struct storer *storer, struct candidate *candidate)
{
    struct table *table = &storer->store->table;
    for (;;) {
        struct probe probe = table_probe(table, candidate->hash);
        uint64_t node = 0;
        while ((node = probe_match(&probe, candidate->hash))) {
            if (has_key(storer->store, node, candidate)) {
                return node;
            }
            if (!probe_step(&probe)) {
                break;
            }
        }
        node = make_node(storer, candidate);
        if (!node) {
            return 0;
        }
        enum claim claim = table_claim(table, storer->heap, &probe, candidate->hash, node);
        if (claim == CLAIM_WON) {
            candidate->is_new_key = true;
            return node;
        }
        unmake_node(storer, candidate, node);
        if (claim == CLAIM_NO_MEMORY) {
            return 0;
        }
    }
}

/* The new state, or 0. `candidate->state` holds a guess at the key's node. */
static uint64_t insert(struct storer *storer, struct candidate *candidate)
{
    const struct store *store = storer->store;
    uint64_t node = candidate->state;
    candidate->is_new_key = false;
    if (!node || !has_key(store, node, candidate)) {
        node = find_or_add_key(storer, candidate);
        if (!node) {
            storer->out_of_memory = true;
            return 0;
        }
        if (candidate->is_new_key) {
            storer->keys++;
            storer->stored++;
            return node;
        }
    }
    /* The commonest case by far: the key's only state covers the candidate. */
    const uint64_t *base = store->table.base;
    enum relation to_first = RELATION_NONE;
    if (!(state_head(base, node) & KIND_LISTED)) {
        const uint64_t *first = ((const struct node *)(base + node))->words + store->key_words;
        to_first = store->order.compare(candidate->words + store->key_words, first,
                                        candidate->signature_bytes);
        if (to_first & RELATION_COVERED) {
            return 0;
        }
    }
    return antichain_insert(storer, node, candidate, to_first);
}

/* Guesses each node from its tag alone, so that all the cache misses overlap. */
static void prefetch_nodes(const struct store *store, struct candidate *candidates, size_t count)
{
    for (struct candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        struct probe probe = table_probe(&store->table, candidate->hash);
        candidate->state = probe_match(&probe, candidate->hash);
        const uint64_t *node = store->table.base + candidate->state;
        __builtin_prefetch(node);
        __builtin_prefetch((const char *)(node + 1 + store->key_words) +
                           candidate->signature_bytes);
    }
}

size_t store_insert(struct storer *storer, struct candidate *candidates, size_t count)
{
    prefetch_nodes(storer->store, candidates, count);
    size_t kept = 0;
    for (struct candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        uint64_t state = insert(storer, candidate);
        if (state) {
            candidates[kept] = *candidate;
            candidates[kept++].state = state;
        }
    }
    return kept;
}

void store_discard(struct storer *storer, uint64_t state)
{
    uint64_t *base = storer->store->table.base;
    if ((state_head(base, state) & (KIND_ENTRY | STATE_PINNED)) == KIND_ENTRY) {
        struct entry *entry = (struct entry *)(base + state);
        epoch_retire(storer->heap, entry, entry_words(entry->origin >> REFERENCE_BITS));
    }
}

void store_pin(const struct store *store, uint64_t state)
{
    if (state_head(store->table.base, state) & KIND_ENTRY) {
        struct entry *entry = (struct entry *)(store->table.base + state);
        atomic_fetch_or_explicit(&entry->head, STATE_PINNED, memory_order_relaxed);
    }
}

struct state_details store_details(const struct store *store, uint64_t state)
{
    uint64_t *base = store->table.base;
    uint64_t head = state_head(base, state);
    if (head & KIND_ENTRY) {
        const struct entry *entry = (const struct entry *)(base + state);
        return (struct state_details){head >> PARENT_SHIFT, entry->origin >> REFERENCE_BITS};
    }
    if (head & KIND_LISTED) {
        head = head_block(base, head)->sole_head;
    }
    uint64_t length = (head >> KIND_BITS) & LONG_SIGNATURE;
    return (struct state_details){head >> PARENT_SHIFT,
                                  length == LONG_SIGNATURE ? (uint32_t)base[state - 1] : length};
}
