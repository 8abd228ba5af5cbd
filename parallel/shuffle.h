/* shuffle.h: ranks that work in step, and trade a bounded block of words with every other at each
 * turn. Without a transport a rank trades with itself. */
#pragma once

#include "parallel/transport.h"

struct shuffle {
    struct transport *transport;
    unsigned ranks;
    size_t block_words;
    uint64_t *out, *in;
    int *out_lengths, *in_lengths; /* by rank, in words */
};

/* A block holds at least `largest` words. False without memory; close it either way. */
bool shuffle_open(struct shuffle *shuffle, struct transport *transport, size_t largest);
void shuffle_close(struct shuffle *shuffle);

/* Collective. What was added for each rank arrives there, and the blocks to send are empty again.
 */
void shuffle_trade(struct shuffle *shuffle);

/* The words that can still be added for the rank. */
static inline size_t shuffle_room(const struct shuffle *shuffle, unsigned rank)
{
    return shuffle->block_words - (size_t)shuffle->out_lengths[rank];
}

/* Where to write that many words for the rank. */
static inline void *shuffle_add(struct shuffle *shuffle, unsigned rank, size_t words)
{
    shuffle->out_lengths[rank] += (int)words;
    return shuffle->out + rank * shuffle->block_words + shuffle->out_lengths[rank] - words;
}

/* The last block from the rank. SIGNATURE_SLACK bytes beyond it may be read. */
static inline const uint64_t *shuffle_begin(const struct shuffle *shuffle, unsigned rank)
{
    return shuffle->in + rank * shuffle->block_words;
}

static inline const uint64_t *shuffle_end(const struct shuffle *shuffle, unsigned rank)
{
    return shuffle_begin(shuffle, rank) + shuffle->in_lengths[rank];
}
