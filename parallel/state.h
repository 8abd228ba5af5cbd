/* state.h: how stored states lie in the region.
 *
 * The table holds one node for each key: a head word, the key and a signature. That is the key's
 * only state until another joins it; those are entries. Both start with a word that gives the kind:
 *
 *   KIND_SOLE    a node with no other state    parent | signature bytes | flags | kind
 *   KIND_LISTED  a node that has had others    block | item count | flags | kind
 *   KIND_ENTRY                                 parent | flags | kind
 *
 * A block lists a key's states, oldest first. A listed node stays in the table for good;
 * a sole one gives its place to the state that covers it. */
#pragma once

#include "dbm/order.h"
#include "parallel/region.h"
#include "parallel/transport.h"

enum {
    KIND_SOLE = 0,
    KIND_LISTED = 1,
    KIND_ENTRY = 2,
    STATE_COVERED = 4,
    /* A state is freed once it has both of the next two, unless it is pinned. */
    STATE_UNLINKED = 8, /* neither the table nor a block leads to it any more */
    STATE_SKIPPED = 16, /* it has left the waiting list without being expanded */
    STATE_PINNED = 32,  /* a result names it */
    STATE_EXPANDED = 64,
    FLAG_BITS = 7,

    PARENT_SHIFT = 64 - REFERENCE_BITS - RANK_BITS,
    /* From this length on, a node's signature bytes are in the word before it. */
    LONG_SIGNATURE = (1 << (PARENT_SHIFT - FLAG_BITS)) - 1,

    BLOCK_SHIFT = 64 - REFERENCE_BITS,
    MAX_ITEMS = (1 << (BLOCK_SHIFT - FLAG_BITS)) - 1,
};

_Static_assert(SUMMARY_BITS + REFERENCE_BITS <= 64, "an item is a reference and a summary");

struct node {
    _Atomic uint64_t head;
    uint64_t words[];
};

struct entry {
    _Atomic uint64_t head;
    uint64_t origin; /* signature bytes | node */
    uint64_t signature[];
};

struct block {
    uint64_t sole_head;       /* what the node's head was at first */
    _Atomic uint32_t claimed; /* items that some thread has the right to write */
    uint32_t capacity;
    uint64_t items[]; /* state | summary */
};

static inline uint64_t state_head(const uint64_t *base, uint64_t state)
{
    return atomic_load_explicit((const _Atomic uint64_t *)base + state, memory_order_acquire);
}

static inline struct block *head_block(uint64_t *base, uint64_t head)
{
    return (struct block *)(base + (head >> BLOCK_SHIFT));
}

static inline size_t head_count(uint64_t head)
{
    return (head >> FLAG_BITS) & MAX_ITEMS;
}

static inline size_t entry_words(size_t signature_bytes)
{
    return words_for(sizeof(struct entry) + signature_bytes);
}
