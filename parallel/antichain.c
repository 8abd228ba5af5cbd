/* The node's head names a block and how many of its items count. Those items never change, so the
 * compare-and-swap of the head that adds a state succeeds only if it was compared with every other.
 * Covered states are only marked, and are left out when the block is next copied. */
#include "parallel/antichain.h"

#include "parallel/block.h"
#include "parallel/node.h"

enum {
    FEW_ITEMS = 2,   /* comparing this many is cheaper than summarising */
    MOST_PAGES = 32, /* that are sifted at once */
    NO_SUMMARY = -1,
    LOOKS_TO_AN_ITEM = 32,
    /* A miss is a comparison that the digests should have spared. With this many in one insertion,
     * over this many bytes in all, the block's next copy takes samples. */
    MANY_MISSES = 4,
    MANY_MISSED_BYTES = 1536,
    NOTED_MISSES = 8,
    ITEMS_TO_A_MISS = 16, /* fewer misses than one in this many are no reason to sample anew */
};

struct insertion {
    struct storer *storer;
    const struct coding *coding;
    uint64_t *base;
    uint64_t node;
    const struct candidate *candidate;
    const void *signature;
    struct string pivot; /* the node's own signature, as it is kept */
    int64_t summary;
    size_t beaten;         /* listed states that it covers */
    size_t compared_pages; /* before the race for the head was lost */
    size_t miss_count;
    uint64_t *misses;    /* the last items that were missed */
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

static bool has_samples(const struct listing *listing)
{
    return listing->block && listing->block->has_samples;
}

static inline struct string item_signature(const struct insertion *insertion, uint64_t item)
{
    uint64_t state = item_state(item);
    const struct entry *entry = (const struct entry *)(insertion->base + state);
    return state == insertion->node ? insertion->pivot : entry_signature(insertion->coding, entry);
}

/* It lasts until the next call. */
static inline const void *plain(const struct insertion *insertion, struct string kept)
{
    return coding_plain(insertion->coding, kept, insertion->storer->room).bytes;
}

static inline uint32_t summary_of(struct insertion *insertion)
{
    if (insertion->summary == NO_SUMMARY) {
        insertion->summary = insertion->coding->order.summarize(
            insertion->signature, plain(insertion, insertion->pivot),
            insertion->candidate->signature_bytes);
    }
    return (uint32_t)insertion->summary;
}

static inline unsigned take_highest(uint64_t *bits)
{
    unsigned highest = 63 ^ (unsigned)__builtin_clzll(*bits);
    *bits ^= UINT64_C(1) << highest;
    return highest;
}

/* Compares the candidate with the chosen items, newest first, until one covers it. Marks those that
 * it covers. */
static inline bool is_covered_by(struct insertion *insertion, const uint64_t *items,
                                 uint64_t chosen)
{
    for (uint64_t rest = chosen & (chosen - 1) ? chosen : 0; rest; rest &= rest - 1) {
        __builtin_prefetch(insertion->base + item_state(items[__builtin_ctzll(rest)]));
    }
    while (chosen) {
        unsigned newest = take_highest(&chosen);
        enum relation relation = coding_compare(insertion->coding, insertion->signature,
                                                item_signature(insertion, items[newest]));
        if (relation & RELATION_COVERED) {
            return true;
        }
        if (relation == RELATION_COVERS) {
            store_cover(insertion->storer, item_state(items[newest]));
            insertion->beaten++;
        } else {
            insertion->misses[insertion->miss_count++ % NOTED_MISSES] = items[newest];
        }
    }
    return false;
}

/* A state is mostly covered by a recent one, so this goes from the last page to the first, in
 * strides that double. */
static bool is_covered_in_pages(struct insertion *insertion, const struct listing *listing)
{
    const struct signature_order *order = &insertion->coding->order;
    struct block *block = listing->block;
    uint32_t summary = summary_of(insertion);
    struct lane_sample sample;
    if (block->has_samples) {
        order->take_sample(insertion->signature, block_sampling(block), &sample);
    }
    uint64_t related[MOST_PAGES];
    size_t first = listing->count / SIFTED_ITEMS;
    related[0] =
        order->sift(block->items + first * SIFTED_ITEMS, listing->count % SIFTED_ITEMS, summary);
    uint64_t pages = related[0] != 0;
    for (size_t stride = 1;;) {
        while (pages) {
            unsigned page = take_highest(&pages);
            size_t start = (first + page) * SIFTED_ITEMS;
            uint64_t chosen = related[page];
            if (block->has_samples) {
                chosen = order->sift_samples(block_samples(block) + start, chosen, &sample);
            }
            if (chosen && is_covered_by(insertion, block->items + start, chosen)) {
                return true;
            }
        }
        if (first <= insertion->compared_pages) {
            return false;
        }
        stride = 2 * stride < MOST_PAGES ? 2 * stride : MOST_PAGES;
        stride = stride < first ? stride : first;
        first -= stride;
        pages = block->has_samples
                    ? order->sift_bounds(block_bounds(block) + first, stride, &sample)
                    : (UINT64_C(1) << stride) - 1;
        pages = order->sift_slices(block_slices(block) + first, pages, summary, related);
    }
}

static inline bool is_covered_in(struct insertion *insertion, const struct listing *listing)
{
    size_t count = listing->count;
    if (count >= SIFTED_ITEMS || listing->block->has_samples) {
        return is_covered_in_pages(insertion, listing);
    }
    uint64_t chosen = count <= FEW_ITEMS ? (1U << count) - 1
                                         : insertion->coding->order.sift(listing->items, count,
                                                                         summary_of(insertion));
    return is_covered_by(insertion, listing->items, chosen);
}

static bool make_entry(struct insertion *insertion)
{
    const struct candidate *candidate = insertion->candidate;
    struct coded_signature signature = code_candidate(insertion->storer, candidate);
    uint32_t code = code_of(signature.form, ENTRY_CODES);
    struct entry *entry =
        (struct entry *)start_state(insertion->storer->heap, signature, code, ENTRY_WORDS);
    if (!entry) {
        return false;
    }
    atomic_init(&entry->head, candidate->parent << PARENT_SHIFT | KIND_ENTRY);
    entry->origin = (uint64_t)code << REFERENCE_BITS | insertion->node;
    insertion->entry = entry;
    return true;
}

static void put_candidate(struct insertion *insertion, struct block *block, size_t position)
{
    const struct signature_order *order = &insertion->coding->order;
    uint64_t state = (uint64_t)((uint64_t *)insertion->entry - insertion->base);
    if (block->has_samples) {
        order->take_sample(insertion->signature, block_sampling(block),
                           block_samples(block) + position);
    }
    block_put(block, order, position, state << SUMMARY_BITS | summary_of(insertion));
}

static bool swap_head(const struct insertion *insertion, const struct listing *listing,
                      const struct block *block, size_t count)
{
    struct node *node = (struct node *)(insertion->base + insertion->node);
    uint64_t reference = (uint64_t)((const uint64_t *)block - insertion->base);
    uint64_t head = reference << BLOCK_SHIFT | count << FLAG_BITS |
                    (listing->head & (STATE_COVERED | STATE_EXPANDED | STATE_SHARED_KEY)) |
                    KIND_LISTED;
    return heap_publish(insertion->storer->heap, &node->head, listing->head, head);
}

static bool has_room(const struct listing *listing)
{
    return has_block(listing) && listing->count < listing->block->capacity;
}

/* Wins the right to write the item after the listed ones. */
static bool claim_next_item(const struct insertion *insertion, const struct listing *listing)
{
    uint32_t count = (uint32_t)listing->count;
    if (heap_is_alone(insertion->storer->heap)) {
        atomic_store_explicit(&listing->block->claimed, count + 1, memory_order_relaxed);
        return true;
    }
    return atomic_compare_exchange_strong_explicit(&listing->block->claimed, &count, count + 1,
                                                   memory_order_relaxed, memory_order_relaxed);
}

/* The thread that won the next item is about to swap the head. It gets about as long as a copy of
 * the block would take, so that none depends on another. */
static bool head_moves_on(const struct insertion *insertion, const struct listing *listing)
{
    for (size_t looks = LOOKS_TO_AN_ITEM * listing->count; looks > 0; looks--) {
        if (state_head(insertion->base, insertion->node) != listing->head) {
            return true;
        }
    }
    return false;
}

static bool is_live(const struct insertion *insertion, uint64_t item)
{
    return !(state_head(insertion->base, item_state(item)) & STATE_COVERED);
}

/* With room for a third more. NULL without memory. */
static struct block *new_block(struct insertion *insertion, size_t count, bool has_samples)
{
    struct block_shape shape = {count + (count + 1) / 3, has_samples};
    struct block *block = shape.capacity <= MAX_ITEMS
                              ? arena_allocate(&insertion->storer->heap->arena, block_words(shape))
                              : NULL;
    if (block) {
        block->capacity = (uint32_t)shape.capacity;
        block->has_samples = has_samples;
    }
    return block;
}

static bool needs_new_sampling(const struct insertion *insertion, const struct listing *listing)
{
    return insertion->miss_count >= MANY_MISSES &&
           insertion->miss_count * insertion->candidate->signature_bytes >= MANY_MISSED_BYTES &&
           (!has_samples(listing) || insertion->miss_count >= listing->count / ITEMS_TO_A_MISS);
}

/* Picks lanes that would have told the candidate from the items that it missed. */
static void choose_sampling(const struct insertion *insertion, struct sampling *sampling)
{
    const struct signature_order *order = &insertion->coding->order;
    size_t noted = insertion->miss_count < NOTED_MISSES ? insertion->miss_count : NOTED_MISSES;
    for (size_t pair = 0; pair < order->sampled_pairs; pair++) {
        struct string missed = item_signature(insertion, insertion->misses[pair % noted]);
        order->choose_lanes(insertion->signature, plain(insertion, missed),
                            insertion->candidate->signature_bytes, pair, sampling);
    }
}

/* The uncovered items and the candidate's. NULL without memory. */
static struct block *copy_block(struct insertion *insertion, const struct listing *listing,
                                size_t *count)
{
    const struct signature_order *order = &insertion->coding->order;
    size_t most = 1;
    for (size_t i = 0; i < listing->count; i++) {
        most += is_live(insertion, listing->items[i]);
    }
    struct block *sampled = has_samples(listing) ? listing->block : NULL;
    bool samples_anew = needs_new_sampling(insertion, listing);
    struct block *block = new_block(insertion, most, samples_anew || sampled);
    if (!block) {
        return NULL;
    }
    if (samples_anew) {
        choose_sampling(insertion, block_sampling(block));
    } else if (sampled) {
        *block_sampling(block) = *block_sampling(sampled);
    }
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        if (!is_live(insertion, listing->items[i])) {
            continue;
        }
        if (samples_anew) {
            order->take_sample(plain(insertion, item_signature(insertion, listing->items[i])),
                               block_sampling(block), block_samples(block) + kept);
        } else if (sampled) {
            block_samples(block)[kept] = block_samples(sampled)[i];
        }
        block_put(block, order, kept++, listing->items[i]);
    }
    put_candidate(insertion, block, kept);
    *count = kept + 1;
    block->sole_head = has_block(listing) ? listing->block->sole_head : listing->head;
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
        arena_release(&heap->arena, block, block_words(block_shape(block)));
        return CLAIM_LOST;
    }
    if (count <= listing->count) {
        unlink_left_out(insertion->storer, listing, block->items);
    }
    if (has_block(listing)) {
        epoch_retire(heap, listing->block, block_words(block_shape(listing->block)));
    }
    return CLAIM_WON;
}

static enum claim publish(struct insertion *insertion, const struct listing *listing)
{
    if (!insertion->entry && !make_entry(insertion)) {
        return CLAIM_NO_MEMORY;
    }
    if (insertion->beaten > listing->count / 4 || !has_room(listing)) {
        return publish_copy(insertion, listing);
    }
    if (!claim_next_item(insertion, listing)) {
        return head_moves_on(insertion, listing) ? CLAIM_LOST : publish_copy(insertion, listing);
    }
    put_candidate(insertion, listing->block, listing->count);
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

/* Whether two values of a listed node's head name the same items. */
static bool lists_the_same(uint64_t first, uint64_t second)
{
    return (first ^ second) >> FLAG_BITS == 0;
}

static enum claim extend_list(struct insertion *insertion, uint64_t head)
{
    enum claim claim = CLAIM_LOST;
    while (claim == CLAIM_LOST) {
        struct block *block = head_block(insertion->base, head);
        struct listing listing = {head, block, block->items, head_count(head)};
        if (is_covered_in(insertion, &listing)) {
            return CLAIM_NEEDLESS;
        }
        /* Even on a lone thread the head changes when the node's own state is marked. */
        listing.head = state_head(insertion->base, insertion->node);
        claim = lists_the_same(head, listing.head) ? publish(insertion, &listing) : CLAIM_LOST;
        head = state_head(insertion->base, insertion->node);
        insertion->compared_pages =
            head_block(insertion->base, head) == block ? listing.count / SIFTED_ITEMS : 0;
    }
    return claim;
}

enum claim antichain_insert(struct storer *storer, struct candidate *candidate, uint64_t node,
                            uint64_t head, bool covers_node)
{
    uint64_t *base = storer->store->table.base;
    const struct coding *coding = &storer->store->coding;
    uint64_t misses[NOTED_MISSES];
    struct insertion insertion = {.storer = storer,
                                  .base = base,
                                  .node = node,
                                  .candidate = candidate,
                                  .signature = candidate->words + coding->key_words,
                                  .coding = coding,
                                  .pivot = node_signature(storer->store, node, head),
                                  .misses = misses,
                                  .summary = NO_SUMMARY};
    enum claim claim = head & KIND_LISTED ? extend_list(&insertion, head)
                                          : start_list(&insertion, head, covers_node);
    if (claim == CLAIM_WON) {
        candidate->state = (uint64_t)((uint64_t *)insertion.entry - base);
    } else if (insertion.entry) {
        struct piece piece =
            piece_of((uint64_t *)insertion.entry, entry_code(insertion.entry), ENTRY_WORDS);
        arena_release(&storer->heap->arena, piece.start, piece.words);
    }
    return claim;
}

/* The blocks first and then their newest states, so that the cache misses of each kind overlap. */
void antichain_prefetch(const struct store *store, const struct candidate *candidates, size_t count)
{
    enum { MOST_LISTS = 64 };
    uint64_t *base = store->table.base;
    uint64_t heads[MOST_LISTS];
    size_t listed = 0;
    for (size_t i = 0; i < count && listed < MOST_LISTS; i++) {
        heads[listed] = state_head(base, candidates[i].state);
        listed += (heads[listed] & KIND_LISTED) != 0;
    }
    for (size_t i = 0; i < listed; i++) {
        const struct block *block = head_block(base, heads[i]);
        __builtin_prefetch(block);
        __builtin_prefetch(block->items + head_count(heads[i]) - 1);
    }
    for (size_t i = 0; i < listed; i++) {
        const uint64_t *items = head_block(base, heads[i])->items;
        size_t last = head_count(heads[i]) - 1;
        __builtin_prefetch(base + item_state(items[last]));
        __builtin_prefetch(base + item_state(items[last - (last > 0)]));
    }
}
