/* engine.h: what the parts of a running search share. */
#pragma once

#include "parallel/goals.h"
#include "parallel/store.h"
#include "parallel/waiting.h"

/* What a thread shows the others of its work. Counts are its part of the sum, modulo 2^64. */
struct tally {
    _Alignas(CACHE_LINE) _Atomic uint64_t keys;
    _Atomic uint64_t stored, waiting, explored, transitions;
    atomic_uint level; /* where it wants the ranks' sweep to be, or NO_LEVEL */
};

struct worker;

/* What a graph or an attractor does in the place of a plain search. Waiting items are its own. */
struct search_mode {
    void (*seed)(struct worker *worker); /* on every rank, before the team starts */
    void (*expand)(struct worker *worker, const uint64_t *items, size_t count);
    void (*admit)(struct worker *worker, struct candidate *candidates, size_t count);
};

struct search {
    struct space space;
    struct search_settings settings;
    const struct search_mode *mode; /* or NULL */
    void *mode_context;
    double start;
    struct exchange *exchange; /* NULL for a single process */
    struct keeper *keeper;     /* NULL if it is not to be saved */
    struct keeper *watcher;    /* that one, or for a run of a series its graph's; or NULL */
    struct tally *tallies;     /* one for each of `settings.threads` */
    struct store store;
    struct goals goals;

    /* One more than a search_end once this rank stops. The first reason stands. */
    atomic_uint stop;
    /* While this is not 0, threads take no states; see keeper.h. It is one more than the search_end
     * that will follow, where SEARCH_EXHAUSTED stands for none. */
    atomic_uint recess;
    _Atomic state_id fault;
    struct placement *_Atomic placement;

    /* Threads that hold states or are looking for some. A thread leaves the count only after it
     * has sent its foreign successors and seen no chunk on offer, so 0 means that the rank has
     * nothing to do. One that loses states stops the search instead. */
    _Alignas(CACHE_LINE) atomic_uint active;

    struct region region;
    struct epochs epochs;
    struct shared_waiting *waiting;

    struct search_result result;
    struct successor *scratch; /* room for any one state, once the threads have stopped */
    struct search_goal goal_results[];
};

static inline bool search_is_running(const struct search *search)
{
    return !atomic_load_explicit(&search->stop, memory_order_relaxed);
}

static inline void search_stop(struct search *search, enum search_end why)
{
    unsigned running = 0;
    atomic_compare_exchange_strong(&search->stop, &running, 1 + (unsigned)why);
}

static inline bool search_is_in_recess(const struct search *search)
{
    return atomic_load_explicit(&search->recess, memory_order_relaxed);
}

static inline void search_call_recess(struct search *search, enum search_end why)
{
    unsigned recess = atomic_load(&search->recess);
    while (recess <= why && !atomic_compare_exchange_weak(&search->recess, &recess, 1 + why)) {
    }
}

/* Stops with SEARCH_FAULT at a state. */
static inline void search_fail(struct search *search, state_id state)
{
    unsigned running = 0;
    if (atomic_compare_exchange_strong(&search->stop, &running, 1 + SEARCH_FAULT)) {
        atomic_store(&search->fault, state);
    }
}

static inline unsigned search_rank(const struct search *search)
{
    return search->settings.transport ? search->settings.transport->rank : 0;
}

static inline bool search_is_on_one_rank(const struct search *search)
{
    return search->settings.transport && search->settings.starts_on_one_rank;
}

/* With fewer states waiting, ranks would mostly wait for each other. */
enum { WIDE_STATES = 1024 };

/* Whether it has ended only to begin again on all ranks. */
static inline bool search_must_spread(const struct search *search)
{
    return search_is_on_one_rank(search) && search->result.end == SEARCH_MEMORY_LIMIT;
}

static inline state_id state_id_of(unsigned rank, uint64_t state)
{
    return (uint64_t)rank << REFERENCE_BITS | state;
}

/* Zeros that start a cache line, to release with free. */
void *search_allocate(size_t bytes);
struct search *search_new(const struct space *space, const struct search_settings *settings,
                          const struct search_mode *mode, void *mode_context);
/* Collective. After SEARCH_EXHAUSTED it may be called again, and goes on with the same store. */
void search_launch(struct search *search);

/* Collective, once the threads have stopped: waits for the other ranks, and tells how it ended. */
void search_wind_up(struct search *search, struct search_result *result);

/* Of this rank alone; counts are approximate while threads run. */
struct search_statistics search_local_statistics(const struct search *search);

/* For a loop that waits: returns at once at first, then sleeps for longer and longer. Reset
 * `*pauses` to 0 on finding work. */
void search_pause(unsigned *pauses);
