#include "parallel/epoch.h"

enum { LIMBO_PIECES = 63, WORDS_PER_EPOCH = 2 << 10, MOST_WORDS_HELD_UP = 128 << 10 };

/* Retired pieces cannot hold their own links, since they are still being read. */
struct limbo {
    struct limbo *next;
    size_t count;
    struct {
        void *start;
        size_t words;
    } pieces[LIMBO_PIECES];
};

void epoch_retire(struct heap *heap, void *piece, size_t words)
{
    if (heap_is_alone(heap)) {
        arena_release(&heap->arena, piece, words);
        return;
    }
    struct limbo *limbo = heap->recent;
    if (!limbo || limbo->count == LIMBO_PIECES) {
        limbo = arena_allocate(&heap->arena, words_for(sizeof *limbo));
        if (!limbo) {
            return; /* the piece goes with the region */
        }
        limbo->next = heap->recent;
        limbo->count = 0;
        heap->recent = limbo;
    }
    limbo->pieces[limbo->count].start = piece;
    limbo->pieces[limbo->count++].words = words;
    heap->recent_words += words;
}

static bool all_have_seen_seal(struct heap *heap)
{
    const struct epochs *epochs = heap->epochs;
    while (heap->threads_past < epochs->threads &&
           atomic_load_explicit(&epochs->marks[heap->threads_past].seen, memory_order_acquire) >=
               heap->sealed_epoch) {
        heap->threads_past++;
    }
    return heap->threads_past == epochs->threads;
}

static void release_sealed(struct heap *heap)
{
    while (heap->sealed) {
        struct limbo *limbo = heap->sealed;
        heap->sealed = limbo->next;
        for (size_t i = 0; i < limbo->count; i++) {
            arena_release(&heap->arena, limbo->pieces[i].start, limbo->pieces[i].words);
        }
        arena_release(&heap->arena, limbo, words_for(sizeof *limbo));
    }
}

/* A thread that acquires the new epoch also sees that the sealed pieces were unlinked. */
static void seal_recent(struct heap *heap)
{
    heap->sealed_epoch =
        atomic_fetch_add_explicit(&heap->epochs->now.seen, 1, memory_order_acq_rel) + 1;
    heap->sealed = heap->recent;
    heap->recent = NULL;
    heap->recent_words = 0;
    heap->threads_past = 0;
}

void epoch_pass(struct heap *heap)
{
    if (heap_is_alone(heap)) {
        return;
    }
    if (!heap->sealed && heap->recent_words >= WORDS_PER_EPOCH) {
        seal_recent(heap);
    }
    _Atomic uint64_t *seen = &heap->epochs->marks[heap->thread].seen;
    uint64_t now = atomic_load_explicit(&heap->epochs->now.seen, memory_order_acquire);
    if (atomic_load_explicit(seen, memory_order_relaxed) != now) {
        atomic_store_explicit(seen, now, memory_order_release);
    }
    if (heap->sealed && all_have_seen_seal(heap)) {
        release_sealed(heap);
    }
}

bool epoch_is_backed_up(const struct heap *heap)
{
    return heap->recent_words > MOST_WORDS_HELD_UP &&
           heap->recent_words > region_used(heap->arena.region) / 16 / heap->epochs->threads;
}
