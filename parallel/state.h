/* state.h: how stored states lie in the region.
 *
 * The table holds one node for each key: a head word, the key and a signature. That is the key's
 * only state until another joins it; those are entries. Both start with a word that gives the kind:
 *
 *   KIND_SOLE    a node with no other state    parent | code | flags | kind
 *   KIND_LISTED  a node that has had others    block | item count | flags | kind
 *   KIND_ENTRY                                 parent | flags | kind
 *
 * A code is a short way to write a signature's form (coding.h). In a node's head, it goes on in the
 * top bits of the parent, which only the ranks of the largest jobs need.
 *
 * A block lists a key's states, oldest first. A listed node stays in the table for good;
 * a sole one gives its place to the state that covers it. */
#pragma once

#include "parallel/coding.h"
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
    STATE_SHARED_KEY = 128,
    FLAG_BITS = 8,

    PARENT_SHIFT = 64 - REFERENCE_BITS - RANK_BITS,
    LOW_CODE_BITS = PARENT_SHIFT - FLAG_BITS,
    /* Codes below this are sizes, and those above it count the shared signatures. It says itself
     * that the form is in the word before the head. */
    LONG_SIGNATURE = 48,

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
    uint64_t origin; /* code | node */
    uint64_t signature[];
};

enum { ENTRY_WORDS = sizeof(struct entry) / 8, ENTRY_CODES = 1 << (64 - REFERENCE_BITS) };

struct block {
    uint64_t sole_head;       /* what the node's head was at first */
    _Atomic uint32_t claimed; /* items that some thread has the right to write */
    uint32_t capacity : 31, has_samples : 1;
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

/* `codes` is the number of codes that there is room for. */
static inline uint32_t code_of(uint32_t form, uint32_t codes)
{
    uint32_t shared = form - FORM_SHARED + LONG_SIGNATURE + 1;
    return form < LONG_SIGNATURE                  ? form
           : form & FORM_SHARED && shared < codes ? shared
                                                  : LONG_SIGNATURE;
}

static inline uint32_t form_of(uint32_t code, const uint64_t *head)
{
    if (code > LONG_SIGNATURE) {
        return code - LONG_SIGNATURE - 1 + FORM_SHARED;
    }
    return code < LONG_SIGNATURE ? code : (uint32_t)head[-1];
}

/* The words that a state has before its head. */
static inline size_t code_prefix(uint32_t code)
{
    return code == LONG_SIGNATURE;
}

static inline uint32_t entry_code(const struct entry *entry)
{
    return (uint32_t)(entry->origin >> REFERENCE_BITS);
}

static inline struct string entry_signature(const struct coding *coding, const struct entry *entry)
{
    return coding_signature(coding, form_of(entry_code(entry), (const uint64_t *)entry),
                            entry->signature);
}
