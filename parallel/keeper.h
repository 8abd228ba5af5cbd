/* keeper.h: how a search keeps its checkpoint.
 *
 * To save, it takes a recess: threads stop taking states, so that it runs dry as it does at its
 * end, with every expansion complete and every message delivered. A run of a series (series.h) ends
 * at its recess, and is launched again. */
#pragma once

#include "parallel/checkpoint_state.h"
#include "parallel/worker.h"

struct graph;
struct series;

struct keeper {
    struct checkpoint *checkpoint;
    struct search *search;
    struct graph *graph;  /* or NULL */
    struct keeper *outer; /* the one that was made before it, of those alive */

    /* A bit for each word of the region, set at the states that have been expanded. They include
     * all parents, which the table may have let go of. NULL until the first launch. */
    _Atomic uint64_t *expanded;
    size_t expanded_bytes;

    struct snapshot progress;        /* the counts of the last recess or launch */
    uint64_t serial, saved_explored; /* of its last snapshot; or 0 */
    struct series *series;           /* during a run of one on the graph; or NULL */
    bool is_at_rest;                 /* between launches, and with nothing lost */
    bool has_stopped_in_order, goes_on;

    _Atomic uint64_t other_bytes; /* resident beside the region */
    double next_memory_check;
    struct worker *workers[]; /* by thread; filled in during a recess */
};

/* These two do nothing unless the settings ask for a checkpoint. */
void keeper_attach(struct search *search, struct graph *graph);
/* Collective, and for every search that all ranks take part in: after each launch. */
void keeper_review(struct search *search);
void keeper_free(struct keeper *keeper);

/* Collective, before a launch is seeded. True if it must not be, since it has been restored or has
 * stopped. */
bool keeper_resume(struct worker *first);
/* Before a launch that the keeper watches: its own search's, or a run of its series. */
void keeper_begin_watch(struct keeper *keeper, const struct search *search);
/* In the place of stopping at a limit; `halt` is that of search_settings_halt. */
void keeper_watch(struct worker *worker, double now, enum search_end halt);
/* Called by every thread of the team once it stops running; `worker` is NULL if it has none. True
 * if that was only a recess. */
bool keeper_hold_recess(struct search *search, struct worker *worker);

/* Whether the checkpoint holds the search just as it stands. */
static inline bool keeper_is_saved(const struct keeper *keeper)
{
    return keeper->serial && keeper->progress.explored == keeper->saved_explored;
}

static inline void keeper_note_expansion(const struct worker *worker, uint64_t state)
{
    _Atomic uint64_t *bits = &worker->search->keeper->expanded[state / 64];
    uint64_t seen = 0;
    do {
        seen = atomic_load_explicit(bits, memory_order_relaxed);
    } while (!heap_publish(&worker->heap, bits, seen, seen | UINT64_C(1) << state % 64));
}
