/* transport.h: what the search needs of a network. cluster/ provides it.
 *
 * Any thread may call, but only one at a time. Transfers advance only during calls. A network
 * failure ends the whole job, so nothing here returns an error. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How many sends may be under way at once; the caller names each by a lane below this. */
enum { TRANSPORT_LANES = 64 };
/* A rank must fit in this many bits. */
enum { RANK_BITS = 14 };

enum reduction { REDUCE_SUM, REDUCE_MAX };

struct transport {
    unsigned rank, size;

    /* Starts a send on a free lane. `bytes` must stay untouched until the lane is free again,
     * which is not before the other rank has begun to receive them. */
    void (*send)(struct transport *self, unsigned lane, unsigned rank, const void *bytes,
                 size_t size);
    /* Writes the lanes that have come free since the last call, and returns how many. */
    size_t (*finished_sends)(struct transport *self, unsigned lanes[TRANSPORT_LANES]);
    /* Takes one message from any rank and returns its size, or 0 at once if none is complete.
     * After 0, leave `bytes` untouched and pass it again, unless no message is in flight. A size
     * above `capacity` is that of a message which stays until there is room for it. */
    size_t (*receive)(struct transport *self, void *bytes, size_t capacity);

    /* Collective but not blocking, one at a time: sums `sums` and takes the maximum of `maxima`
     * over all ranks, in place. They must stay untouched until `round_finished` is true. */
    void (*start_round)(struct transport *self, uint64_t *sums, size_t sum_count, uint64_t *maxima,
                        size_t maximum_count);
    bool (*round_finished)(struct transport *self);

    /* Collective and blocking, in place. */
    void (*reduce)(struct transport *self, enum reduction how, uint64_t *values, size_t count);
    void (*broadcast)(struct transport *self, unsigned root, void *bytes, size_t size);
    /* Collective and blocking. `out` and `in` hold a block for each rank. Sends each rank the first
     * `out_lengths` words of its block, and sets `in_lengths`. */
    void (*trade)(struct transport *self, size_t block_words, const uint64_t *out,
                  const int *out_lengths, uint64_t *in, int *in_lengths);
};

/* One number from all ranks. Collective. `transport` is NULL for a single process. */
static inline uint64_t over_ranks(struct transport *transport, enum reduction how, uint64_t value)
{
    if (transport) {
        transport->reduce(transport, how, &value, 1);
    }
    return value;
}
