#include "parallel/waiting.h"

#include <assert.h>

enum {
    CHUNK_STATES = 62,
    RANDOM_LEVELS = 64,
    FAIR_TURNS = 32,
    LAG_LEVELS = 128, /* how far another thread may be behind on the ring, and still come first */
};

struct chunk {
    uint32_t first, end;
    struct chunk *below; /* depth first, a thread stacks its full chunks instead of sharing them */
    uint64_t states[CHUNK_STATES];
};

static uint64_t level_bit(unsigned level)
{
    return UINT64_C(1) << level % 64;
}

static unsigned random_level(struct waiting *waiting)
{
    /* The high bits of Knuth's 64-bit linear congruential generator. */
    waiting->random = waiting->random * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((waiting->random >> 32) * RANDOM_LEVELS >> 32);
}

static uint64_t stocked_word(const struct waiting *waiting, unsigned level)
{
    return waiting->stocked[level / 64] | atomic_load(&waiting->shared->stocked[level / 64]);
}

/* The first level with states, going round the ring of `start` from there. */
static unsigned ring_level_from(const struct waiting *waiting, unsigned start)
{
    unsigned ring = start & LEVEL_GREATEST;
    for (unsigned way = start; way <= start + RING_LEVELS; way = (way | 63) + 1) {
        unsigned level = ring | way % RING_LEVELS;
        uint64_t stocked = stocked_word(waiting, level) >> level % 64;
        if (stocked) {
            return level + (unsigned)__builtin_ctzll(stocked);
        }
    }
    return NO_LEVEL;
}

unsigned waiting_level_from(const struct waiting *waiting, unsigned start)
{
    return ring_level_from(waiting, LEVEL_GREATEST) != NO_LEVEL ? start
                                                                : ring_level_from(waiting, start);
}

static unsigned nearest_level(const struct waiting *waiting, unsigned ring)
{
    unsigned behind = (waiting->positions[ring / RING_LEVELS] - LAG_LEVELS) % RING_LEVELS;
    return ring_level_from(waiting, ring | behind);
}

static unsigned next_level(struct waiting *waiting, unsigned only)
{
    if (waiting->order != ORDER_LEVELS) {
        return ring_level_from(waiting, waiting->order == ORDER_RANDOM ? random_level(waiting) : 0);
    }
    unsigned greatest = nearest_level(waiting, LEVEL_GREATEST);
    if (greatest != NO_LEVEL) {
        bool yields = waiting->is_fair && ++waiting->turns % FAIR_TURNS == 0;
        unsigned level = yields ? nearest_level(waiting, 0) : NO_LEVEL;
        return level == NO_LEVEL ? greatest : level;
    }
    if (only != NO_LEVEL) {
        return stocked_word(waiting, only) & level_bit(only) ? only : NO_LEVEL;
    }
    return nearest_level(waiting, 0);
}

static unsigned level_to_put(struct waiting *waiting, unsigned level)
{
    assert(level < SPACE_LEVELS);
    if (waiting->order == ORDER_LEVELS) {
        return level;
    }
    return waiting->order == ORDER_RANDOM ? random_level(waiting) : 0;
}

static struct chunk *make_chunk(struct waiting *waiting, struct chunk *below)
{
    struct chunk *chunk = arena_allocate(&waiting->heap->arena, words_for(sizeof *chunk));
    if (chunk) {
        chunk->first = chunk->end = 0;
        chunk->below = below;
    }
    return chunk;
}

static void free_chunk(struct waiting *waiting, struct chunk *chunk)
{
    arena_release(&waiting->heap->arena, chunk, words_for(sizeof *chunk));
}

static bool offer(struct waiting *waiting, unsigned level, struct chunk *chunk)
{
    struct shared_waiting *shared = waiting->shared;
    if (!queue_push(&shared->queues[level], waiting->heap, chunk)) {
        return false;
    }
    if (!(atomic_load(&shared->stocked[level / 64]) & level_bit(level))) {
        atomic_fetch_or(&shared->stocked[level / 64], level_bit(level));
    }
    return true;
}

static struct chunk *accept_offer(struct waiting *waiting, unsigned level)
{
    _Atomic uint64_t *stocked = &waiting->shared->stocked[level / 64];
    if (!(atomic_load(stocked) & level_bit(level))) {
        return NULL;
    }
    struct queue *queue = &waiting->shared->queues[level];
    struct chunk *chunk = queue_pop(queue, waiting->heap);
    if (chunk) {
        waiting->held += chunk->end - chunk->first;
        return chunk;
    }
    /* A chunk pushed since then either is seen here or finds the bit clear and sets it. */
    atomic_fetch_and(stocked, ~level_bit(level));
    if (!queue_is_empty(queue)) {
        atomic_fetch_or(stocked, level_bit(level));
    }
    return NULL;
}

static __attribute__((noinline)) bool start_chunk(struct waiting *waiting, unsigned level)
{
    struct bucket *bucket = &waiting->buckets[level];
    struct chunk *full = bucket->filling;
    bool stacks = waiting->order == ORDER_DFS;
    struct chunk *chunk = make_chunk(waiting, stacks ? full : NULL);
    if (!chunk || (full && !stacks && !offer(waiting, level, full))) {
        return false;
    }
    waiting->held -= full && !stacks ? CHUNK_STATES : 0;
    waiting->stocked[level / 64] |= level_bit(level);
    bucket->filling = chunk;
    return true;
}

bool waiting_put(struct waiting *waiting, uint64_t state, unsigned level)
{
    level = level_to_put(waiting, level);
    struct bucket *bucket = &waiting->buckets[level];
    if ((!bucket->filling || bucket->filling->end == CHUNK_STATES) &&
        !start_chunk(waiting, level)) {
        return false;
    }
    bucket->filling->states[bucket->filling->end++] = state;
    waiting->held++;
    return true;
}

static size_t take_newest(struct waiting *waiting, struct bucket *bucket, uint64_t *states,
                          size_t most)
{
    struct chunk *chunk = bucket->filling;
    size_t count = 0;
    while (count < most && chunk->end) {
        states[count++] = chunk->states[--chunk->end];
    }
    if (!chunk->end) {
        bucket->filling = chunk->below;
        free_chunk(waiting, chunk);
    }
    return count;
}

static size_t take_oldest(struct waiting *waiting, unsigned level, uint64_t *states, size_t most)
{
    struct bucket *bucket = &waiting->buckets[level];
    struct chunk *chunk = bucket->draining ? bucket->draining : accept_offer(waiting, level);
    if (!chunk) {
        chunk = bucket->filling;
        bucket->filling = NULL;
    }
    if (!chunk) {
        return 0;
    }
    size_t count = 0;
    while (count < most && chunk->first < chunk->end) {
        states[count++] = chunk->states[chunk->first++];
    }
    __builtin_prefetch(chunk->states + chunk->first + most / 2);
    __builtin_prefetch(chunk->states + chunk->first + most);
    bucket->draining = chunk->first < chunk->end ? chunk : NULL;
    if (!bucket->draining) {
        free_chunk(waiting, chunk);
    }
    return count;
}

size_t waiting_take(struct waiting *waiting, unsigned only, uint64_t *states, size_t most)
{
    size_t count = 0;
    while (!count) {
        unsigned level = next_level(waiting, only);
        if (level == NO_LEVEL) {
            return 0;
        }
        struct bucket *bucket = &waiting->buckets[level];
        count = waiting->order == ORDER_DFS && bucket->filling
                    ? take_newest(waiting, bucket, states, most)
                    : take_oldest(waiting, level, states, most);
        waiting->stocked[level / 64] &= ~level_bit(level);
        waiting->stocked[level / 64] |= bucket->draining || bucket->filling ? level_bit(level) : 0;
        waiting->level = level;
        waiting->positions[level / RING_LEVELS] = level;
    }
    waiting->held -= count;
    return count;
}

static bool any_is_on_offer(const struct shared_waiting *shared)
{
    uint64_t stocked = 0;
    for (size_t i = 0; i < LEVEL_WORDS; i++) {
        stocked |= atomic_load_explicit(&shared->stocked[i], memory_order_relaxed);
    }
    return stocked != 0;
}

bool waiting_share(struct waiting *waiting)
{
    size_t half = waiting->held / 2;
    if (!half || any_is_on_offer(waiting->shared)) {
        return true;
    }
    struct chunk *chunk = make_chunk(waiting, NULL);
    if (!chunk) {
        return false;
    }
    chunk->end = (uint32_t)waiting_take(waiting, NO_LEVEL, chunk->states,
                                        half < CHUNK_STATES ? half : CHUNK_STATES);
    return offer(waiting, waiting->level, chunk);
}

struct tour {
    waiting_visitor *visit;
    void *context;
    unsigned level;
};

static void tour_chunks(void *context, void *top)
{
    const struct tour *tour = context;
    for (const struct chunk *chunk = top; chunk; chunk = chunk->below) {
        for (size_t i = chunk->first; i < chunk->end; i++) {
            tour->visit(tour->context, chunk->states[i], tour->level);
        }
    }
}

void waiting_each_on_offer(struct shared_waiting *shared, waiting_visitor *visit, void *context)
{
    for (unsigned level = 0; level < SPACE_LEVELS; level++) {
        queue_each(&shared->queues[level], tour_chunks, &(struct tour){visit, context, level});
    }
}

void waiting_each_held(const struct waiting *waiting, waiting_visitor *visit, void *context)
{
    for (unsigned level = 0; level < SPACE_LEVELS; level++) {
        struct tour tour = {visit, context, level};
        tour_chunks(&tour, waiting->buckets[level].draining);
        tour_chunks(&tour, waiting->buckets[level].filling);
    }
}
