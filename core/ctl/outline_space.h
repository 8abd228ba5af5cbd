/* outline_space.h: a search whose states are outlines, after the usual tag. It may be cut short by
 * a budget, and the keys that then have an unexpanded state are its frontier. */
#pragma once

#include "core/reach/timed_space.h"
#include "parallel/checkpoint.h"

struct outlines {
    struct timed_space timed;
    struct search *search;
    _Atomic int64_t budget; /* the expansions that are left to this rank */
    GHashTable *frontier;   /* this rank's part, as GBytes */
    GMutex lock;
    struct luggage luggage;
    bool is_whole; /* no rank has a frontier */
};

#define NO_BUDGET INT64_MAX

/* Collective. */
struct outlines *outlines_explore(const struct system *system, enum simd simd,
                                  const struct search_settings *settings, int64_t budget);
void outlines_free(struct outlines *outlines);

/* For a key of this rank. */
bool outlines_end_at(const struct outlines *outlines, const uint64_t *key);

/* Why the search ended with SEARCH_FAULT. Collective. */
struct fault outlines_fault(const struct outlines *outlines);
