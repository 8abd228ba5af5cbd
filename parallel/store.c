#include "parallel/store.h"

#include "parallel/antichain.h"

#include <string.h>

static size_t node_prefix(size_t signature_bytes)
{
    return signature_bytes >= LONG_SIGNATURE;
}

static size_t node_words(const struct store *store, size_t signature_bytes)
{
    return node_prefix(signature_bytes) + 1 + store->key_words + words_for(signature_bytes);
}

static struct node *node_at(const struct store *store, uint64_t node)
{
    return (struct node *)(store->table.base + node);
}

static bool has_key(const struct store *store, uint64_t node, const struct candidate *candidate)
{
    return same_key(node_at(store, node)->words, candidate->words, store->key_words);
}

/* The key's node, or 0. The probe is left at its slot. */
static inline uint64_t find_node(const struct store *store, const struct candidate *candidate,
                                 struct probe *probe)
{
    *probe = table_probe(&store->table, candidate->hash);
    uint64_t node = 0;
    while ((node = probe_match(probe, candidate->hash)) && !has_key(store, node, candidate)) {
        if (!probe_step(probe)) {
            return 0;
        }
    }
    return node;
}

/* Makes the candidate its key's node, in place of `covered` or, if that is 0, of nothing. */
static enum claim put_node(struct storer *storer, struct candidate *candidate,
                           const struct probe *probe, uint64_t covered)
{
    struct store *store = storer->store;
    size_t bytes = candidate->signature_bytes;
    size_t words = node_words(store, bytes);
    uint64_t *piece = arena_allocate(&storer->heap->arena, words);
    if (!piece) {
        return CLAIM_NO_MEMORY;
    }
    piece[0] = bytes;
    candidate->state = (uint64_t)(piece - store->table.base) + node_prefix(bytes);
    struct node *node = node_at(store, candidate->state);
    uint64_t length = node_prefix(bytes) ? LONG_SIGNATURE : bytes;
    atomic_init(&node->head, candidate->parent << PARENT_SHIFT | length << FLAG_BITS | KIND_SOLE);
    memcpy(node->words, candidate->words, 8 * (store->key_words + words_for(bytes)));
    enum claim claim =
        table_claim(&store->table, storer->heap, probe, candidate->hash, covered, candidate->state);
    if (claim != CLAIM_WON) {
        arena_release(&storer->heap->arena, piece, words);
    }
    return claim;
}

/* Marking a sole node covered first keeps other threads from listing states under it. From then on
 * the key counts as having no state, so any of them may take the node's place and none need wait.
 */
static enum claim replace_node(struct storer *storer, struct candidate *candidate, uint64_t node,
                               uint64_t head)
{
    struct store *store = storer->store;
    if (!(head & STATE_COVERED)) {
        if (!heap_publish(storer->heap, &node_at(store, node)->head, head, head | STATE_COVERED)) {
            return CLAIM_LOST;
        }
        storer->stored--;
        storer->covered_heads |= head;
    }
    struct probe probe;
    if (find_node(store, candidate, &probe) != node) {
        return CLAIM_LOST;
    }
    enum claim claim = put_node(storer, candidate, &probe, node);
    if (claim == CLAIM_WON) {
        store_let_go(storer, node, STATE_UNLINKED);
    }
    return claim;
}

/* A node that was expanded stays, and then a long key would be stored twice. */
static bool is_worth_replacing(const struct store *store, const struct candidate *candidate)
{
    size_t listing_bytes = sizeof(struct block) + sizeof(uint64_t);
    return store->key_words <= words_for(listing_bytes) + entry_words(candidate->signature_bytes);
}

static enum claim join_node(struct storer *storer, struct candidate *candidate, uint64_t node)
{
    const struct store *store = storer->store;
    uint64_t head = state_head(store->table.base, node);
    if (head & KIND_LISTED) {
        return antichain_insert(storer, candidate, node, head, false);
    }
    enum relation relation = store->order.compare(candidate->words + store->key_words,
                                                  node_at(store, node)->words + store->key_words,
                                                  candidate->signature_bytes);
    if (relation & RELATION_COVERED) {
        return CLAIM_NEEDLESS;
    }
    bool covers = relation == RELATION_COVERS;
    if ((head & STATE_COVERED) || (covers && is_worth_replacing(store, candidate))) {
        return replace_node(storer, candidate, node, head);
    }
    return antichain_insert(storer, candidate, node, head, covers);
}

/* `candidate->state` holds a guess at the key's node, and is set to the state if it is stored. */
static enum claim insert(struct storer *storer, struct candidate *candidate)
{
    uint64_t guess = candidate->state;
    uint64_t node = guess && has_key(storer->store, guess, candidate) ? guess : 0;
    for (;; node = 0) {
        struct probe probe;
        node = node ? node : find_node(storer->store, candidate, &probe);
        enum claim claim =
            node ? join_node(storer, candidate, node) : put_node(storer, candidate, &probe, 0);
        if (claim != CLAIM_LOST) {
            candidate->is_new_key = !node;
            return claim;
        }
    }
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
        storer->covered_heads = 0;
        enum claim claim = insert(storer, candidate);
        if (claim == CLAIM_WON) {
            candidate->overtakes = storer->covered_heads & STATE_EXPANDED;
            storer->keys += candidate->is_new_key;
            candidates[kept++] = *candidate;
        } else if (claim == CLAIM_NO_MEMORY) {
            storer->out_of_memory = true;
        }
    }
    storer->stored += kept;
    return kept;
}

void store_let_go(struct storer *storer, uint64_t state, uint64_t flag)
{
    const struct store *store = storer->store;
    uint64_t *start = store->table.base + state;
    if (state_head(store->table.base, state) & KIND_LISTED) {
        return;
    }
    uint64_t head = store_mark(storer, state, flag) | flag;
    if (!(head & STATE_UNLINKED) || !(head & STATE_SKIPPED) || (head & STATE_PINNED)) {
        return;
    }
    size_t bytes = store_details(store, state).signature_bytes;
    if (head & KIND_ENTRY) {
        epoch_retire(storer->heap, start, entry_words(bytes));
    } else {
        epoch_retire(storer->heap, start - node_prefix(bytes), node_words(store, bytes));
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
    uint64_t length = (head >> FLAG_BITS) & LONG_SIGNATURE;
    return (struct state_details){head >> PARENT_SHIFT,
                                  length == LONG_SIGNATURE ? (uint32_t)base[state - 1] : length};
}

void store_each_signature(const struct store *store, const uint64_t *key,
                          void (*visit)(void *context, const void *signature), void *context)
{
    struct probe probe;
    uint64_t node = find_node(
        store, &(struct candidate){.words = key, .hash = hash_key(key, store->key_words)}, &probe);
    uint64_t head = node ? state_head(store->table.base, node) : KIND_LISTED;
    if (!(head & KIND_LISTED)) {
        visit(context, store_view(store, node).signature);
        return;
    }
    const struct block *block = head_block(store->table.base, head);
    for (size_t i = 0; i < head_count(head); i++) {
        visit(context, store_view(store, block->items[i] >> SUMMARY_BITS).signature);
    }
}
