/* node.h: reading the parts of a node, for the inside of the store. `head` is any value that the
 * node's head has had. */
#pragma once

#include "parallel/store.h"

#include <string.h>

static inline struct node *node_at(const struct store *store, uint64_t node)
{
    return (struct node *)(store->table.base + node);
}

static inline uint64_t first_head(const struct store *store, uint64_t head)
{
    return head & KIND_LISTED ? head_block(store->table.base, head)->sole_head : head;
}

static inline uint32_t node_codes(const struct store *store)
{
    return 1U << (64 - FLAG_BITS - store->parent_bits);
}

static inline uint64_t sole_head(const struct store *store, uint64_t parent, uint32_t code)
{
    uint64_t high = (uint64_t)(code >> LOW_CODE_BITS) << store->parent_bits;
    return (high | parent) << PARENT_SHIFT | code % (1U << LOW_CODE_BITS) << FLAG_BITS | KIND_SOLE;
}

static inline uint32_t node_code(const struct store *store, uint64_t head)
{
    head = first_head(store, head);
    uint64_t high = head >> PARENT_SHIFT >> store->parent_bits;
    return (uint32_t)(high << LOW_CODE_BITS | (head >> FLAG_BITS) % (1U << LOW_CODE_BITS));
}

static inline size_t kept_key_words(const struct store *store, uint64_t head)
{
    return head & STATE_SHARED_KEY ? store->coding.part_count / 2 : store->coding.key_words;
}

static inline struct string node_signature(const struct store *store, uint64_t node, uint64_t head)
{
    uint32_t form = form_of(node_code(store, head), store->table.base + node);
    return coding_signature(&store->coding, form,
                            node_at(store, node)->words + kept_key_words(store, head));
}

/* The memory of a state. */
struct piece {
    uint64_t *start;
    size_t words;
};

/* `fixed_words` are those from the head to the signature. */
static inline struct piece piece_of(uint64_t *head, uint32_t code, size_t fixed_words)
{
    return (struct piece){head - code_prefix(code),
                          code_prefix(code) + fixed_words + form_words(form_of(code, head))};
}

/* A state with only its form and its signature written. Returns its head, or NULL without memory.
 */
static inline uint64_t *start_state(struct heap *heap, struct coded_signature signature,
                                    uint32_t code, size_t fixed_words)
{
    size_t words = form_words(signature.form);
    uint64_t *start = arena_allocate(&heap->arena, code_prefix(code) + fixed_words + words);
    if (!start) {
        return NULL;
    }
    start[0] = signature.form;
    uint64_t *head = start + code_prefix(code);
    if (words) {
        memcpy(head + fixed_words, signature.bytes, 8 * words);
    }
    return head;
}

static inline struct coded_signature code_candidate(struct storer *storer,
                                                    const struct candidate *candidate)
{
    const uint64_t *signature = candidate->words + storer->store->coding.key_words;
    return coder_code_signature(&storer->coder, candidate->words,
                                (struct string){signature, candidate->signature_bytes});
}
