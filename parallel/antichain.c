/* The node's head names a block and how many of its items count. Those items never change, so the
 * compare-and-swap of the head that adds a state succeeds only if it was compared with every other.
 * Covered states are only marked, and are left out when the block is next copied. */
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
    size_t beaten;       /* listed states that it covers */
    struct entry *entry; /* made when first needed */
};

/* The states of a key, as one value of its head shows them. */
struct listing {
    uint64_t head;
    struct block *block; /* NULL if the node's own state is the only one */
    const uint64_t *items;
    size_t count;
};

static bool has_block(const struct listing *listing)
{
    return listing->head & KIND_LISTED;
}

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

/* True if the item covers the candidate. Marks it if the candidate covers it. */
static bool is_covered_by(struct insertion *insertion, uint64_t item)
{
    struct storer *storer = insertion->storer;
    enum relation relation =
        storer->store->order.compare(insertion->signature, item_signature(insertion, item),
                                     insertion->candidate->signature_bytes);
    if (relation == RELATION_COVERS) {
        store_cover(storer, item_state(item));
        insertion->beaten++;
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
        if (is_covered_by(insertion, items[start + positions[i]])) {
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
        if (is_covered_by(insertion, items[--end])) {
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

static bool swap_head(const struct insertion *insertion, const struct listing *listing,
                      const struct block *block, size_t count)
{
    struct node *node = (struct node *)(insertion->base + insertion->node);
    uint64_t reference = (uint64_t)((const uint64_t *)block - insertion->base);
    uint64_t head = reference << BLOCK_SHIFT | count << FLAG_BITS |
                    (listing->head & (STATE_COVERED | STATE_EXPANDED)) | KIND_LISTED;
    return heap_publish(insertion->storer->heap, &node->head, listing->head, head);
}

/* Wins the right to write the item after the listed ones. */
static bool claim_next_item(const struct listing *listing)
{
    uint32_t count = (uint32_t)listing->count;
    return has_block(listing) && count < listing->block->capacity &&
           atomic_compare_exchange_strong_explicit(&listing->block->claimed, &count, count + 1,
                                                   memory_order_relaxed, memory_order_relaxed);
}

static bool is_live(const struct insertion *insertion, uint64_t item)
{
    return !(state_head(insertion->base, item_state(item)) & STATE_COVERED);
}

/* The uncovered items and the candidate's, with room for a third more. NULL without memory. */
static struct block *copy_block(struct insertion *insertion, const struct listing *listing,
                                size_t *count)
{
    size_t most = 1;
    for (size_t i = 0; i < listing->count; i++) {
        most += is_live(insertion, listing->items[i]);
    }
    size_t words = arena_round(block_words(most + (most + 1) / 3));
    struct block *block =
        words <= MAX_ITEMS ? arena_allocate(&insertion->storer->heap->arena, words) : NULL;
    if (!block) {
        return NULL;
    }
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        block->items[kept] = listing->items[i];
        kept += is_live(insertion, listing->items[i]);
    }
    block->items[kept] = new_item(insertion);
    *count = kept + 1;
    block->sole_head = has_block(listing) ? listing->block->sole_head : listing->head;
    block->capacity = (uint32_t)(words - block_words(0));
    atomic_init(&block->claimed, (uint32_t)*count);
    return block;
}

/* The copy ends with an item that the listing lacks, so the walk stays within it. */
static void unlink_left_out(struct storer *storer, const struct listing *listing,
                            const uint64_t *copy)
{
    for (size_t i = 0; i < listing->count; i++) {
        if (listing->items[i] == *copy) {
            copy++;
        } else {
            store_let_go(storer, item_state(listing->items[i]), STATE_UNLINKED);
        }
    }
}

static enum claim publish_copy(struct insertion *insertion, const struct listing *listing)
{
    struct heap *heap = insertion->storer->heap;
    size_t count = 0;
    struct block *block = copy_block(insertion, listing, &count);
    if (!block) {
        return CLAIM_NO_MEMORY;
    }
    if (!swap_head(insertion, listing, block, count)) {
        arena_release(&heap->arena, block, block_words(block->capacity));
        return CLAIM_LOST;
    }
    if (count <= listing->count) {
        unlink_left_out(insertion->storer, listing, block->items);
    }
    if (has_block(listing)) {
        epoch_retire(heap, listing->block, block_words(listing->block->capacity));
    }
    return CLAIM_WON;
}

static enum claim publish(struct insertion *insertion, const struct listing *listing)
{
    if (!insertion->entry && !make_entry(insertion)) {
        return CLAIM_NO_MEMORY;
    }
    if (insertion->beaten > listing->count / 4 || !claim_next_item(listing)) {
        return publish_copy(insertion, listing);
    }
    listing->block->items[listing->count] = new_item(insertion);
    return swap_head(insertion, listing, listing->block, listing->count + 1) ? CLAIM_WON
                                                                             : CLAIM_LOST;
}

static enum claim start_list(struct insertion *insertion, uint64_t head, bool covers_node)
{
    const uint64_t item = insertion->node << SUMMARY_BITS | PIVOT_SUMMARY;
    enum claim claim = publish(insertion, &(struct listing){head, NULL, &item, 1});
    /* Only now, since a sole node that is marked covered is about to be replaced. */
    if (claim == CLAIM_WON && covers_node) {
        store_cover(insertion->storer, insertion->node);
    }
    return claim;
}

static enum claim extend_list(struct insertion *insertion, uint64_t head)
{
    size_t compared = 0;
    enum claim claim = CLAIM_LOST;
    while (claim == CLAIM_LOST) {
        struct block *block = head_block(insertion->base, head);
        struct listing listing = {head, block, block->items, head_count(head)};
        if (is_covered_in(insertion, listing.items, compared, listing.count)) {
            return CLAIM_NEEDLESS;
        }
        /* Even on a lone thread the head changes when the node's own state is marked. */
        head = state_head(insertion->base, insertion->node);
        claim = head == listing.head ? publish(insertion, &listing) : CLAIM_LOST;
        compared = head_block(insertion->base, head) == block ? listing.count : 0;
    }
    return claim;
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
