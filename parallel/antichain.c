/* The node's head names a block and how many of its items count. Those items never change while
 * other threads run, so one compare-and-swap of the head both adds a state and drops what it
 * covers, and succeeds only if the state was compared with every other. */
#include "parallel/antichain.h"

#include <string.h>

enum {
    FEW_ITEMS = 2,     /* comparing this many is cheaper than summarising */
    SIFT_WINDOW = 256, /* a state is mostly covered by a recent one, so look at those first */
    NO_SUMMARY = -1,
};

struct insertion {
    struct storer *storer;
    uint64_t *base;
    uint64_t node;
    const struct candidate *candidate;
    const void *signature;
    const void *pivot; /* the node's own signature */
    int64_t summary;
    struct entry *entry; /* made when first needed */
};

/* The states of a key, as one value of its head shows them. */
struct listing {
    uint64_t head;
    struct block *block; /* NULL if the node's own state is the only one */
    const uint64_t *items;
    size_t count;
};

static uint64_t item_state(uint64_t item)
{
    return item >> SUMMARY_BITS;
}

static const void *item_signature(const struct insertion *insertion, uint64_t item)
{
    uint64_t state = item_state(item);
    const struct entry *entry = (const struct entry *)(insertion->base + state);
    return state == insertion->node ? insertion->pivot : entry->signature;
}

static uint32_t summary_of(struct insertion *insertion)
{
    if (insertion->summary == NO_SUMMARY) {
        insertion->summary = insertion->storer->store->order.summarize(
            insertion->signature, insertion->pivot, insertion->candidate->signature_bytes);
    }
    return (uint32_t)insertion->summary;
}

static size_t block_words(size_t capacity)
{
    return words_for(sizeof(struct block)) + capacity;
}

static bool reserve_beaten(struct storer *storer, size_t count)
{
    if (count <= storer->beaten_capacity) {
        return true;
    }
    size_t capacity = 2 * count + SIFT_WINDOW;
    uint32_t *beaten = arena_allocate(&storer->heap->arena, words_for(capacity * sizeof *beaten));
    if (!beaten) {
        return false;
    }
    if (storer->beaten) {
        arena_release(&storer->heap->arena, storer->beaten,
                      words_for(storer->beaten_capacity * sizeof *beaten));
    }
    storer->beaten = beaten;
    storer->beaten_capacity = capacity;
    return true;
}

/* True if the item at `position` covers the candidate; notes it if the candidate covers it. */
static bool is_covered_by(struct insertion *insertion, const uint64_t *items, size_t position)
{
    struct storer *storer = insertion->storer;
    enum relation relation = storer->store->order.compare(
        insertion->signature, item_signature(insertion, items[position]),
        insertion->candidate->signature_bytes);
    if (relation == RELATION_COVERS) {
        storer->beaten[storer->beaten_count++] = (uint32_t)position;
    }
    return relation & RELATION_COVERED;
}

static bool is_covered_in_window(struct insertion *insertion, const uint64_t *items, size_t start,
                                 size_t end)
{
    uint32_t positions[SIFT_WINDOW];
    size_t count = insertion->storer->store->order.sift(items + start, end - start,
                                                        summary_of(insertion), positions);
    for (size_t i = count; i-- > 0;) {
        __builtin_prefetch(item_signature(insertion, items[start + positions[i]]));
    }
    for (size_t i = count; i-- > 0;) {
        if (is_covered_by(insertion, items, start + positions[i])) {
            return true;
        }
    }
    return false;
}

/* Compares the candidate with the items from `start` to `end`, newest first. */
static bool is_covered_in(struct insertion *insertion, const uint64_t *items, size_t start,
                          size_t end)
{
    while (end - start > FEW_ITEMS) {
        size_t window = end - start > SIFT_WINDOW ? end - SIFT_WINDOW : start;
        if (is_covered_in_window(insertion, items, window, end)) {
            return true;
        }
        end = window;
    }
    while (end > start) {
        if (is_covered_by(insertion, items, --end)) {
            return true;
        }
    }
    return false;
}

static bool make_entry(struct insertion *insertion)
{
    const struct candidate *candidate = insertion->candidate;
    size_t bytes = candidate->signature_bytes;
    struct entry *entry = arena_allocate(&insertion->storer->heap->arena, entry_words(bytes));
    if (!entry) {
        return false;
    }
    atomic_init(&entry->head, candidate->parent << PARENT_SHIFT | KIND_ENTRY);
    entry->origin = (uint64_t)bytes << REFERENCE_BITS | insertion->node;
    memcpy(entry->signature, insertion->signature, bytes);
    insertion->entry = entry;
    return true;
}

static uint64_t new_item(struct insertion *insertion)
{
    uint64_t state = (uint64_t)((uint64_t *)insertion->entry - insertion->base);
    return state << SUMMARY_BITS | summary_of(insertion);
}

static bool swap_head(const struct insertion *insertion, uint64_t expected, uint64_t head)
{
    struct node *node = (struct node *)(insertion->base + insertion->node);
    return heap_publish(insertion->storer->heap, &node->head, expected, head);
}

/* Wins the right to write the item after the listed ones. */
static bool claim_next_item(const struct listing *listing)
{
    uint32_t count = (uint32_t)listing->count;
    return listing->block && count < listing->block->capacity &&
           atomic_compare_exchange_strong_explicit(&listing->block->claimed, &count, count + 1,
                                                   memory_order_relaxed, memory_order_relaxed);
}

static struct block *make_block(struct heap *heap, const struct listing *listing, size_t count)
{
    size_t words = arena_round(block_words(count + count / 3));
    struct block *block = words <= MAX_ITEMS ? arena_allocate(&heap->arena, words) : NULL;
    if (block) {
        block->sole_head = listing->block ? listing->block->sole_head : listing->head;
        block->capacity = (uint32_t)(words - block_words(0));
    }
    return block;
}

/* `to` may be the listing's own items. */
static void copy_survivors(const struct storer *storer, const struct listing *listing, uint64_t *to)
{
    size_t from = 0;
    for (size_t i = storer->beaten_count; i-- > 0;) {
        size_t run = storer->beaten[i] - from;
        memmove(to, listing->items + from, run * sizeof *to);
        to += run;
        from += run + 1;
    }
    memmove(to, listing->items + from, (listing->count - from) * sizeof *to);
}

/* The node's own state is marked in the head instead. */
static void mark_beaten(const struct insertion *insertion, const struct listing *listing)
{
    struct storer *storer = insertion->storer;
    for (size_t i = 0; i < storer->beaten_count; i++) {
        uint64_t state = item_state(listing->items[storer->beaten[i]]);
        if (state != insertion->node) {
            state_mark(insertion->base, state, STATE_COVERED | STATE_UNLINKED);
        }
    }
    storer->stored -= storer->beaten_count;
}

static uint64_t next_head(const struct insertion *insertion, const struct listing *listing,
                          const struct block *block, size_t count)
{
    const struct storer *storer = insertion->storer;
    bool beats_first = storer->beaten_count && storer->beaten[storer->beaten_count - 1] == 0 &&
                       item_state(listing->items[0]) == insertion->node;
    uint64_t covered = beats_first ? STATE_COVERED : listing->head & STATE_COVERED;
    uint64_t reference = (uint64_t)((const uint64_t *)block - insertion->base);
    return reference << BLOCK_SHIFT | count << FLAG_BITS | covered | KIND_LISTED;
}

static void fill_block(struct insertion *insertion, const struct listing *listing,
                       struct block *block, size_t count)
{
    copy_survivors(insertion->storer, listing, block->items);
    block->items[count - 1] = new_item(insertion);
    atomic_init(&block->claimed, (uint32_t)count);
}

static enum claim publish_copy(struct insertion *insertion, const struct listing *listing,
                               size_t count)
{
    struct heap *heap = insertion->storer->heap;
    struct block *block = make_block(heap, listing, count);
    if (!block) {
        return CLAIM_NO_MEMORY;
    }
    fill_block(insertion, listing, block, count);
    if (!swap_head(insertion, listing->head, next_head(insertion, listing, block, count))) {
        arena_release(&heap->arena, block, block_words(block->capacity));
        return CLAIM_LOST;
    }
    mark_beaten(insertion, listing);
    if (listing->block) {
        epoch_retire(heap, listing->block, block_words(listing->block->capacity));
    }
    return CLAIM_WON;
}

static enum claim publish(struct insertion *insertion, const struct listing *listing)
{
    const struct storer *storer = insertion->storer;
    struct block *block = listing->block;
    size_t count = listing->count - storer->beaten_count + 1;
    if (!insertion->entry && !make_entry(insertion)) {
        return CLAIM_NO_MEMORY;
    }
    if (!storer->beaten_count && claim_next_item(listing)) {
        block->items[count - 1] = new_item(insertion);
        uint64_t head = next_head(insertion, listing, block, count);
        return swap_head(insertion, listing->head, head) ? CLAIM_WON : CLAIM_LOST;
    }
    if (storer->beaten_count && block && heap_is_alone(storer->heap)) {
        swap_head(insertion, listing->head, next_head(insertion, listing, block, count));
        mark_beaten(insertion, listing);
        fill_block(insertion, listing, block, count);
        return CLAIM_WON;
    }
    return publish_copy(insertion, listing, count);
}

static enum claim start_list(struct insertion *insertion, uint64_t head, bool covers_node)
{
    struct storer *storer = insertion->storer;
    if (!reserve_beaten(storer, 1)) {
        return CLAIM_NO_MEMORY;
    }
    storer->beaten[0] = 0;
    storer->beaten_count = covers_node;
    const uint64_t item = insertion->node << SUMMARY_BITS; /* it nowhere exceeds itself */
    return publish(insertion, &(struct listing){.head = head, .items = &item, .count = 1});
}

static enum claim extend_list(struct insertion *insertion, uint64_t head)
{
    struct storer *storer = insertion->storer;
    struct listing listing = {0};
    for (;; head = state_head(insertion->base, insertion->node)) {
        struct block *block = head_block(insertion->base, head);
        /* After a lost race only the new items need a look, provided that none was covered. */
        size_t known = block == listing.block && !storer->beaten_count ? listing.count : 0;
        listing = (struct listing){head, block, block->items, head_count(head)};
        storer->beaten_count = 0;
        if (!reserve_beaten(storer, listing.count)) {
            return CLAIM_NO_MEMORY;
        }
        if (is_covered_in(insertion, listing.items, known, listing.count)) {
            return CLAIM_NEEDLESS;
        }
        enum claim claim = publish(insertion, &listing);
        if (claim != CLAIM_LOST) {
            return claim;
        }
    }
}

enum claim antichain_insert(struct storer *storer, struct candidate *candidate, uint64_t node,
                            uint64_t head, bool covers_node)
{
    uint64_t *base = storer->store->table.base;
    size_t key_words = storer->store->key_words;
    struct insertion insertion = {.storer = storer,
                                  .base = base,
                                  .node = node,
                                  .candidate = candidate,
                                  .signature = candidate->words + key_words,
                                  .pivot = ((const struct node *)(base + node))->words + key_words,
                                  .summary = NO_SUMMARY};
    enum claim claim = head & KIND_LISTED ? extend_list(&insertion, head)
                                          : start_list(&insertion, head, covers_node);
    if (claim == CLAIM_WON) {
        candidate->state = (uint64_t)((uint64_t *)insertion.entry - base);
    } else if (insertion.entry) {
        arena_release(&storer->heap->arena, insertion.entry,
                      entry_words(candidate->signature_bytes));
    }
    return claim;
}
