#include "parallel/store.h"

#include "parallel/antichain.h"
#include "parallel/node.h"

void store_init(struct store *store, const struct space *space, uint64_t *base, unsigned ranks)
{
    store->table.base = base;
    store->parent_bits = REFERENCE_BITS + (ranks > 1 ? 32 - (unsigned)__builtin_clz(ranks - 1) : 0);
    coding_init(&store->coding, space, base);
}

bool storer_open(struct storer *storer, struct store *store, struct heap *heap,
                 const struct space *space)
{
    size_t room_words = words_for(space->max_signature_bytes + SIGNATURE_SLACK);
    *storer = (struct storer){
        .store = store, .heap = heap, .room = arena_allocate(&heap->arena, room_words)};
    return storer->room &&
           coder_open(&storer->coder, &store->coding, heap, space->max_signature_bytes);
}

static inline bool has_key(const struct store *store, uint64_t node,
                           const struct candidate *candidate)
{
    const uint64_t *kept = node_at(store, node)->words;
    return state_head(store->table.base, node) & STATE_SHARED_KEY
               ? coding_is_key(&store->coding, kept, candidate->words)
               : same_key(kept, candidate->words, store->coding.key_words);
}

static struct piece node_piece(const struct store *store, uint64_t node, uint64_t head)
{
    return piece_of(store->table.base + node, node_code(store, head),
                    1 + kept_key_words(store, head));
}

/* The key's node, or 0. The probe is left at its slot. */
static inline __attribute__((always_inline)) uint64_t
find_node(const struct store *store, const struct candidate *candidate, struct probe *probe)
{
    struct probe in_registers = table_probe(&store->table, candidate->hash);
    uint64_t node = 0;
    do {
        node = probe_match(&in_registers, candidate->hash);
        if (!node || has_key(store, node, candidate)) {
            break;
        }
        node = 0;
    } while (probe_step(&in_registers));
    probe->shard = in_registers.shard;
    probe->slots = in_registers.slots;
    probe->index = in_registers.index;
    return node;
}

/* 0 if there is no memory. */
static inline uint64_t make_node(struct storer *storer, const struct candidate *candidate)
{
    struct store *store = storer->store;
    const uint32_t *parts = coder_share_key(&storer->coder, candidate->words, candidate->hash);
    struct coded_signature signature = code_candidate(storer, candidate);
    uint32_t code = code_of(signature.form, node_codes(store));
    uint64_t head = sole_head(store, candidate->parent, code) | (parts ? STATE_SHARED_KEY : 0);
    size_t key_words = kept_key_words(store, head);
    uint64_t *start = start_state(storer->heap, signature, code, 1 + key_words);
    if (!start) {
        return 0;
    }
    struct node *node = (struct node *)start;
    atomic_init(&node->head, head);
    if (parts) {
        memcpy(node->words, parts, 8 * key_words);
    } else {
        copy_words(node->words, candidate->words, key_words);
    }
    return (uint64_t)(start - store->table.base);
}

/* Makes the candidate its key's node, in place of `covered` or, if that is 0, of nothing. */
static enum claim put_node(struct storer *storer, struct candidate *candidate,
                           const struct probe *probe, uint64_t covered)
{
    struct store *store = storer->store;
    candidate->state = make_node(storer, candidate);
    if (!candidate->state) {
        return CLAIM_NO_MEMORY;
    }
    enum claim claim =
        table_claim(&store->table, storer->heap, probe, candidate->hash, covered, candidate->state);
    if (claim != CLAIM_WON) {
        struct piece piece =
            node_piece(store, candidate->state, state_head(store->table.base, candidate->state));
        arena_release(&storer->heap->arena, piece.start, piece.words);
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
static bool is_worth_replacing(const struct store *store, uint64_t head)
{
    return kept_key_words(store, head) <= words_for(sizeof(struct block)) + 2 + ENTRY_WORDS;
}

static enum claim join_node(struct storer *storer, struct candidate *candidate, uint64_t node)
{
    const struct store *store = storer->store;
    uint64_t head = state_head(store->table.base, node);
    if (head & KIND_LISTED) {
        return antichain_insert(storer, candidate, node, head, false);
    }
    enum relation relation =
        coding_compare(&store->coding, candidate->words + store->coding.key_words,
                       node_signature(store, node, head));
    if (relation & RELATION_COVERED) {
        return CLAIM_NEEDLESS;
    }
    bool covers = relation == RELATION_COVERS;
    if ((head & STATE_COVERED) || (covers && is_worth_replacing(store, head))) {
        return replace_node(storer, candidate, node, head);
    }
    return antichain_insert(storer, candidate, node, head, covers);
}

static inline bool put_aside(struct storer *storer, const struct candidate *candidate,
                             const struct probe *probe)
{
    return storer->backlog && probe_is_frozen(probe) &&
           backlog_add(storer->backlog, &storer->heap->arena, candidate,
                       storer->store->coding.key_words + words_for(candidate->signature_bytes),
                       probe);
}

/* `candidate->state` holds a guess at the key's node, and is set to the state if it is stored. */
static enum claim insert(struct storer *storer, struct candidate *candidate)
{
    uint64_t guess = candidate->state;
    uint64_t node = guess && has_key(storer->store, guess, candidate) ? guess : 0;
    for (;; node = 0) {
        struct probe probe;
        node = node ? node : find_node(storer->store, candidate, &probe);
        if (!node && put_aside(storer, candidate, &probe)) {
            return CLAIM_NEEDLESS;
        }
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
        candidate->state = table_guess(&store->table, candidate->hash);
        const uint64_t *node = store->table.base + candidate->state;
        __builtin_prefetch(node);
        __builtin_prefetch(node + 2);
    }
}

size_t store_insert(struct storer *storer, struct candidate *candidates, size_t count)
{
    prefetch_nodes(storer->store, candidates, count);
    antichain_prefetch(storer->store, candidates, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        /* Moved beforehand: a copy of fields that were just written would wait for them. */
        struct candidate *candidate = &candidates[kept];
        *candidate = candidates[i];
        storer->covered_heads = 0;
        enum claim claim = insert(storer, candidate);
        if (claim == CLAIM_WON) {
            candidate->overtakes = storer->covered_heads & STATE_EXPANDED;
            storer->keys += candidate->is_new_key;
            kept++;
        } else if (claim == CLAIM_NO_MEMORY) {
            storer->out_of_memory = true;
        }
    }
    storer->stored += kept;
    return kept;
}

uint64_t store_add_covered(struct storer *storer, const struct candidate *candidate)
{
    uint64_t state = make_node(storer, candidate);
    if (state) {
        store_mark(storer, state, STATE_COVERED | STATE_UNLINKED);
    }
    return state;
}

void store_give_parent(const struct store *store, uint64_t state, uint64_t parent)
{
    uint64_t head = state_head(store->table.base, state);
    if (head & KIND_LISTED) {
        head_block(store->table.base, head)->sole_head |= parent << PARENT_SHIFT;
    } else {
        atomic_store_explicit(&node_at(store, state)->head, head | parent << PARENT_SHIFT,
                              memory_order_relaxed);
    }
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
    struct piece piece = head & KIND_ENTRY
                             ? piece_of(start, entry_code((const struct entry *)start), ENTRY_WORDS)
                             : node_piece(store, state, head);
    epoch_retire(storer->heap, piece.start, piece.words);
}

static inline struct string kept_signature(const struct store *store, uint64_t state, uint64_t head)
{
    const struct entry *entry = (const struct entry *)(store->table.base + state);
    return head & KIND_ENTRY ? entry_signature(&store->coding, entry)
                             : node_signature(store, state, head);
}

struct state_view store_view(const struct store *store, uint64_t state, uint64_t *room)
{
    const struct coding *coding = &store->coding;
    uint64_t head = state_head(store->table.base, state);
    struct string kept = kept_signature(store, state, head);
    uint64_t node = state;
    if (head & KIND_ENTRY) {
        node = ((const struct entry *)(store->table.base + state))->origin & REFERENCE_MASK;
        head = state_head(store->table.base, node);
    }
    const uint64_t *key = node_at(store, node)->words;
    if (head & STATE_SHARED_KEY) {
        coding_restore_key(coding, key, room);
        key = room;
    }
    return (struct state_view){key, coding_plain(coding, kept, room + coding->key_words)};
}

uint64_t store_parent(const struct store *store, uint64_t state)
{
    uint64_t head = first_head(store, state_head(store->table.base, state));
    return (head >> PARENT_SHIFT) % (UINT64_C(1) << store->parent_bits);
}

static const void *plain_signature(const struct store *store, uint64_t state, void *room)
{
    struct string kept = kept_signature(store, state, state_head(store->table.base, state));
    return coding_plain(&store->coding, kept, room).bytes;
}

void store_each_signature(const struct store *store, const uint64_t *key, void *room,
                          void (*visit)(void *context, const void *signature), void *context)
{
    struct probe probe;
    struct candidate sought = {.words = key, .hash = hash_key(key, store->coding.key_words)};
    uint64_t node = find_node(store, &sought, &probe);
    uint64_t head = node ? state_head(store->table.base, node) : KIND_LISTED;
    if (!(head & KIND_LISTED)) {
        visit(context, plain_signature(store, node, room));
        return;
    }
    const struct block *block = head_block(store->table.base, head);
    for (size_t i = 0; i < head_count(head); i++) {
        visit(context, plain_signature(store, block->items[i] >> SUMMARY_BITS, room));
    }
}
