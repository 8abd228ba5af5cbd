/* search.h: the one search. One thread, many threads and many ranks are configurations of it.
 * With a transport, every call here is collective and gives the same result on every rank. */
#pragma once

#include "parallel/profile.h"
#include "parallel/space.h"

#include <stdatomic.h>

struct checkpoint;
struct luggage;
struct transport;

enum search_order { ORDER_LEVELS, ORDER_BFS, ORDER_DFS, ORDER_RANDOM };

/* Summed over threads and ranks. */
struct search_statistics {
    uint64_t keys, stored, waiting;
    uint64_t explored, transitions;
    uint64_t bytes; /* of the passed and waiting lists */
    double seconds;
};

enum { SEARCH_MAX_THREADS = 1024 };

struct search_settings {
    struct transport *transport; /* NULL for a single process */
    unsigned threads;            /* on this rank */
    bool eager_team;             /* start them all at once, not only when there is work */
    /* Likewise for ranks: the first keeps all keys, unless the search proves wide or too large and
     * is begun again. For clients that do not care which rank has a key. */
    bool starts_on_one_rank;
    bool seeds_on_every_rank; /* each has initial states of its own, not only the first */
    enum search_order order;
    uint64_t seed;
    double time_limit;           /* seconds, or 0 for none */
    uint64_t memory_limit;       /* bytes for this whole process, or 0 for none */
    const atomic_int *interrupt; /* the search stops once this is not 0; may be NULL */
    /* Called on rank 0 about every `progress_interval` seconds, by one thread; may be NULL. */
    void (*progress)(void *context, const struct search_statistics *statistics);
    void *progress_context;
    double progress_interval;
    struct profile *profile;       /* added to, at a small cost in time; may be NULL */
    struct checkpoint *checkpoint; /* may be NULL */
    uint64_t identity; /* of the space, for the checkpoint; 0 if it is not to be saved */
    const struct luggage *luggage; /* may be NULL; must outlive the search */
};

/* Takes time off the limit, if there is one. */
void search_settings_spend(struct search_settings *settings, double seconds);

enum search_end {
    SEARCH_EXHAUSTED,
    SEARCH_GOALS_REACHED, /* there were goals, and all but the optional ones were reached */
    SEARCH_FAULT,
    SEARCH_TIME_LIMIT,
    SEARCH_MEMORY_LIMIT,
    SEARCH_INTERRUPTED,
};

/* Why to stop after this many seconds, by the interrupt and the time limit; else SEARCH_EXHAUSTED.
 */
enum search_end search_settings_halt(const struct search_settings *settings, double seconds);

/* Names a stored state on some rank. It stays valid even if that state is covered later. */
typedef uint64_t state_id;
#define NO_STATE ((state_id)0)

struct search_goal {
    state_id state;                      /* NO_STATE if it was not reached */
    struct search_statistics statistics; /* when it was reached, or else at the end */
};

struct search_result {
    enum search_end end;
    struct search_statistics statistics;
    const struct search_goal *goals;
    state_id fault; /* whose expansion failed; NO_STATE if `initial` did */
};

/* A copy of the states from an initial one to some state, each a successor of the one before. */
struct search_path {
    size_t length;
    struct successor **states;
};

struct search;

/* Never NULL: a search that cannot get its memory ends with SEARCH_MEMORY_LIMIT. */
struct search *search_run(const struct space *space, const struct search_settings *settings);
const struct search_result *search_result(const struct search *search);
/* Empty for NO_STATE, or if there is no memory. The copies have no level. */
struct search_path search_path_to(struct search *search, state_id state);
/* The same for states that the caller lists. */
struct search_path search_path_along(struct search *search, const state_id *states, size_t count);
void search_path_free(struct search_path *path);
/* Not collective, and for any thread: visits the signatures that this rank has kept for a key. */
void search_each_signature(const struct search *search, const uint64_t *key,
                           void (*visit)(void *context, const void *signature), void *context);
void search_free(struct search *search);
