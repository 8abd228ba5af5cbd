/* waiting.h: the states that wait to be expanded, in buckets by level.
 *
 * A thread fills and drains chunks of its own, and passes full ones through a queue for each
 * level. With one thread the order within a level is exactly first in, first out. */
#pragma once

#include "parallel/queue.h"
#include "parallel/search.h"

/* Distances count round a ring of levels. The greatest states have a second ring, above it. */
enum { RING_LEVELS = LEVEL_GREATEST, LEVEL_WORDS = SPACE_LEVELS / 64, NO_LEVEL = SPACE_LEVELS };

/* All zeros is empty. */
struct shared_waiting {
    _Alignas(CACHE_LINE) _Atomic uint64_t stocked[LEVEL_WORDS]; /* levels that may have a chunk */
    struct queue queues[SPACE_LEVELS];
};

struct bucket {
    struct chunk *draining, *filling; /* each NULL or not empty */
};

/* One thread's part. */
struct waiting {
    struct shared_waiting *shared;
    struct heap *heap;
    enum search_order order;
    uint64_t random;
    unsigned level;        /* of the states last taken */
    unsigned positions[2]; /* the last such level of each ring */
    /* Whether the first ring gets a share of the turns while there are greatest states, so that
     * those cannot hide a goal for ever. */
    bool is_fair;
    unsigned turns;
    size_t held; /* states in this thread's own chunks */
    uint64_t stocked[LEVEL_WORDS];
    struct bucket buckets[SPACE_LEVELS];
};

/* False if there is no memory. */
bool waiting_put(struct waiting *waiting, uint64_t state, unsigned level);
/* Takes up to `most` states of the next level in the order. Of the first ring it takes the level
 * `only` alone, unless that is NO_LEVEL. */
size_t waiting_take(struct waiting *waiting, unsigned only, uint64_t *states, size_t most);
/* If no chunk is on offer, offers some of this thread's states. False if there is no memory. */
bool waiting_share(struct waiting *waiting);

/* The first level, going round from `start`, at which this thread could take a state; or NO_LEVEL.
 * Greatest states count as being at `start`.
 * It misses a chunk on offer only while another thread is in waiting_take, which will see it. */
unsigned waiting_level_from(const struct waiting *waiting, unsigned start);

/* These two take nothing, and are for when no thread works. Together they visit every state. */
typedef void waiting_visitor(void *context, uint64_t state, unsigned level);
void waiting_each_on_offer(struct shared_waiting *shared, waiting_visitor *visit, void *context);
void waiting_each_held(const struct waiting *waiting, waiting_visitor *visit, void *context);

/* The level for a successor of the states last taken. Bits above SPACE_LEVELS are kept. */
static inline unsigned waiting_level_after(const struct waiting *waiting, unsigned relative)
{
    unsigned inherited = relative * (LEVEL_GREATEST / LEVEL_GREATEST_IF_SOURCE_IS) & waiting->level;
    unsigned on_ring = (waiting->level + (relative & LEVEL_MAX_DISTANCE)) % RING_LEVELS;
    return (relative & -(unsigned)RING_LEVELS) | (inherited & LEVEL_GREATEST) | on_ring;
}
