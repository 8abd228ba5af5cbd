/* arena.h: one thread's allocator within a region. Sizes are in words, and memory is not cleared.
 * A piece may be released to any arena of the same region. */
#pragma once

#include "parallel/region.h"

enum { ARENA_CLASSES = 128 };

struct arena {
    struct region *region;
    uint64_t *next; /* the span that is being used up */
    size_t left;
    uint64_t free[ARENA_CLASSES]; /* for each size class, the reference of a list of pieces */
    uint64_t stocked[ARENA_CLASSES / 64]; /* a bit for each list that is not empty */
};

/* NULL at the memory limit. */
void *arena_allocate(struct arena *arena, size_t words);
/* For memory that no other thread can still be reading; otherwise see epoch.h. */
void arena_release(struct arena *arena, void *piece, size_t words);
/* Rounds up to a size class. Pieces that come and go at many sizes are reused best at these. */
size_t arena_round(size_t words);
