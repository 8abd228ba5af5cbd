/* block.h: the list of one key's states, and the digests that spare comparing with most of them.
 *
 * After its items, a block has the slices of each full page of them. If summaries have told its
 * states apart badly, it then also has a sampling, a sample for each item and their bounds for each
 * full page (dbm/order.h). Like an item, each of these is written before any head counts it, and
 * never again. */
#pragma once

#include "parallel/state.h"

struct block_shape {
    size_t capacity;
    bool has_samples;
};

static inline uint64_t item_state(uint64_t item)
{
    return item >> SUMMARY_BITS;
}

static inline struct block_shape block_shape(const struct block *block)
{
    return (struct block_shape){block->capacity, block->has_samples};
}

static inline size_t block_words(struct block_shape shape)
{
    size_t bytes = sizeof(struct block) + shape.capacity * sizeof(uint64_t) +
                   shape.capacity / SIFTED_ITEMS * sizeof(struct slices);
    if (shape.has_samples) {
        bytes += sizeof(struct sampling) + shape.capacity * sizeof(struct lane_sample) +
                 shape.capacity / SIFTED_ITEMS * sizeof(struct sample_bounds);
    }
    return words_for(bytes);
}

static inline struct slices *block_slices(struct block *block)
{
    return (struct slices *)(block->items + block->capacity);
}

static inline struct sampling *block_sampling(struct block *block)
{
    return (struct sampling *)(block_slices(block) + block->capacity / SIFTED_ITEMS);
}

static inline struct lane_sample *block_samples(struct block *block)
{
    return (struct lane_sample *)(block_sampling(block) + 1);
}

static inline struct sample_bounds *block_bounds(struct block *block)
{
    return (struct sample_bounds *)(block_samples(block) + block->capacity);
}

/* Writes item number `position`. Its sample and the items before it must be there. */
static inline void block_put(struct block *block, const struct signature_order *order,
                             size_t position, uint64_t item)
{
    block->items[position] = item;
    if ((position + 1) % SIFTED_ITEMS == 0) {
        size_t page = position / SIFTED_ITEMS;
        order->slice(block->items + page * SIFTED_ITEMS, block_slices(block) + page);
        if (block->has_samples) {
            order->bound_samples(block_samples(block) + page * SIFTED_ITEMS,
                                 block_bounds(block) + page);
        }
    }
}
