/* epoch.h: frees memory that other threads may still be reading, once none of them can be.
 *
 * A thread keeps no pointer to memory that another might retire across its own epoch_pass. */
#pragma once

#include "parallel/arena.h"

struct epoch_mark {
    _Alignas(CACHE_LINE) _Atomic uint64_t seen;
};

struct epochs {
    struct epoch_mark now;
    unsigned threads;
    struct epoch_mark *marks; /* one for each thread */
};

/* One thread's memory. */
struct heap {
    struct arena arena;
    struct epochs *epochs; /* NULL while this is the only thread */
    unsigned thread;

    struct limbo *recent; /* retired since the epoch was last advanced here */
    size_t recent_words;
    struct limbo *sealed; /* free once every thread has seen `sealed_epoch` */
    uint64_t sealed_epoch;
    unsigned threads_past;
};

static inline bool heap_is_alone(const struct heap *heap)
{
    return !heap->epochs;
}

/* A compare-and-swap that publishes earlier writes, at the price of a store on a lone thread.
 * There `expected` must be right. */
static inline bool heap_publish(const struct heap *heap, _Atomic uint64_t *word, uint64_t expected,
                                uint64_t desired)
{
    if (heap_is_alone(heap)) {
        atomic_store_explicit(word, desired, memory_order_relaxed);
        return true;
    }
    return atomic_compare_exchange_strong_explicit(word, &expected, desired, memory_order_release,
                                                   memory_order_relaxed);
}

/* Returns the count from before. */
static inline uint64_t heap_add(const struct heap *heap, _Atomic uint64_t *count, uint64_t amount)
{
    if (!heap_is_alone(heap)) {
        return atomic_fetch_add_explicit(count, amount, memory_order_relaxed);
    }
    uint64_t before = atomic_load_explicit(count, memory_order_relaxed);
    atomic_store_explicit(count, before + amount, memory_order_relaxed);
    return before;
}

/* `piece` must already be out of reach for a thread that starts looking now. */
void epoch_retire(struct heap *heap, void *piece, size_t words);
void epoch_pass(struct heap *heap);
/* Whether some thread that does not pass, such as one without a processor, holds up much memory. */
bool epoch_is_backed_up(const struct heap *heap);
