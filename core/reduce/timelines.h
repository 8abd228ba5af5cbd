/* timelines.h: groups of processes that share no variable and no clock, so that each can keep a
 * time of its own between synchronisations (Bengtsson, Jonsson, Lilius and Yi, 1998). A set of
 * timelines is the bits of a word. */
#pragma once

#include "core/semantics/system.h"

/* These keep the sums in a local zone within 32 bits. */
enum { MOST_TIMELINES = 64, MOST_LOCAL_DIMENSION = 128, MOST_LOCAL_BOUND = 1 << 22 };

struct timelines {
    const struct system *system;
    size_t count;
    uint32_t *of_process, *of_clock;
    uint64_t **of_edge; /* by process and edge: those that must be at the same time for it */
};

/* NULL if local time is unsound or of no use, or the system is too large. */
const struct timelines *timelines_find(const struct system *system,
                                       const struct observations *observations, struct pool *pool);

static inline uint64_t timelines_all(const struct timelines *timelines)
{
    return UINT64_MAX >> (MOST_TIMELINES - timelines->count);
}

/* Those that are in an urgent location. */
uint64_t timelines_paused(const struct timelines *timelines, const uint64_t *state);
