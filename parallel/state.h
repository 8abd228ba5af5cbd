/* state.h: how stored states lie in the region.
 *
 * A key's first state is its node: a head word, the key and the signature. A later state is an
 * entry. Both start with a word whose low bits give its kind:
 *
 *   KIND_SOLE    a node with no other state    parent | signature bytes | kind
 *   KIND_LISTED  a node that has had others    block | item count | STATE_COVERED | kind
 *   KIND_ENTRY                                 parent | STATE_PINNED | STATE_COVERED | kind
 *
 * A block lists a key's uncovered states, oldest first. Nodes are never moved or freed. */
#pragma once

#include "dbm/order.h"
#include "parallel/region.h"
#include "parallel/transport.h"

enum {
    KIND_SOLE = 0,
    KIND_LISTED = 1,
    KIND_ENTRY = 2,
    KIND_BITS = 2,
    STATE_COVERED = 4,
    STATE_PINNED = 8, /* named in a result, so never freed */

    PARENT_SHIFT = 64 - REFERENCE_BITS - RANK_BITS,
    /* From this length on, a node's signature bytes are the low half of the word before it. */
    LONG_SIGNATURE = (1 << (PARENT_SHIFT - KIND_BITS)) - 1,

    COUNT_SHIFT = 3,
    BLOCK_SHIFT = 64 - REFERENCE_BITS,
    MAX_ITEMS = (1 << (BLOCK_SHIFT - COUNT_SHIFT)) - 1,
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

static inline bool head_is_covered(uint64_t head)
{
    return (head & (KIND_LISTED | KIND_ENTRY)) && (head & STATE_COVERED);
}

static inline struct block *head_block(uint64_t *base, uint64_t head)
{
    return (struct block *)(base + (head >> BLOCK_SHIFT));
}

static inline size_t head_count(uint64_t head)
{
    return (head >> COUNT_SHIFT) & MAX_ITEMS;
}

static inline size_t entry_words(size_t signature_bytes)
{
    return words_for(sizeof(struct entry) + signature_bytes);
}
