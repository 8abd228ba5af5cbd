/* attractor.h: the one backward propagation. A vertex that changes tells each of its predecessors,
 * on whichever rank, until nothing changes. The client says what a vertex carries: a flag, a
 * counter, or a value of any size behind `value.pointer`.
 *
 * Calls for one vertex never overlap, and each sees what the earlier ones wrote. A call may touch
 * no other vertex. On one thread, all vertices are seeded first, and changes then spread breadth
 * first. */
#pragma once

#include "parallel/series.h"

enum change {
    CHANGE_NONE,
    CHANGE_MADE,   /* the predecessors will be told, once for all the changes made until then */
    CHANGE_FAILED, /* ends the run with SEARCH_FAULT */
};

/* What a vertex hears along one edge. */
struct news {
    state_id from;     /* the successor */
    uint64_t label;    /* in a GRAPH_WITH_LABELS */
    const void *bytes; /* from `take`; aligned to 8 */
    size_t size;
};

struct attractor {
    /* Each thread gets its own worker. If `open` is NULL, they all get `shared` itself. */
    void *shared;
    void *(*open)(void *shared);
    void (*close)(void *worker);

    /* Called once for every vertex, before any other call for it. */
    enum change (*seed)(void *worker, struct vertex *vertex, state_id name);

    /* Writes what a changed vertex tells, and returns its size, or 0 to tell nothing. If that is
     * only a part, it sets `*has_more` and is called again. NULL if the change is all the news. */
    size_t (*take)(void *worker, struct vertex *vertex, void *bytes, bool *has_more);
    size_t max_news_bytes;

    /* NULL if `seed` never makes a change: the run is then a parallel loop over the vertices. */
    enum change (*fold)(void *worker, struct vertex *vertex, const struct news *news);

    struct series *series; /* that the run is saved with; or NULL. Only for attractor_run. */
};

struct attraction {
    enum search_end end; /* SEARCH_EXHAUSTED at the fixpoint */
    state_id fault;      /* a vertex at which a call failed */
    uint64_t spread;     /* how often a vertex told its predecessors, over all ranks */
};

/* Collective. It keeps to the graph's settings, and may run many times on one graph. */
struct attraction attractor_run(struct graph *graph, const struct attractor *attractor);
/* The same in time that does not depend on the graph's size: beside these vertices of this rank, it
 * seeds only those that hear some news. */
struct attraction attractor_run_from(struct graph *graph, const struct attractor *attractor,
                                     struct vertex *const *starts, size_t start_count);
