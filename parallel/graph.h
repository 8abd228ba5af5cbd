/* graph.h: the search, run so that it records a graph for the attractor.
 *
 * A vertex lives on the rank that owns its key, together with links to its predecessors. With a
 * transport, the calls that take a graph are collective and give the same result on every rank.
 * The time limit holds for the graph's whole life. */
#pragma once

#include "parallel/search.h"

enum graph_kind {
    /* Every state is a vertex, and only equal states merge. Each successor makes one edge. */
    GRAPH_OF_STATES,
    /* The same for the states that have a graph_mark added to their level. The others are covered
     * as usual, and are no part of the graph. */
    GRAPH_OF_MARKED_STATES,
    /* As the first, but the space keeps each state by graph_commit, which labels its edge. */
    GRAPH_WITH_LABELS,
};

enum graph_mark {
    GRAPH_SUCCESSOR = SPACE_LEVELS, /* with an edge from the source, which must be a vertex */
    GRAPH_ROOT = 2 * SPACE_LEVELS,  /* without an edge */
};

struct graph_space {
    struct space space; /* its goals are tested only on the states that are covered as usual */
    enum graph_kind kind;
};

struct vertex {
    /* The client's; 0 at first. */
    union {
        uint64_t word;
        void *pointer;
    } value;

    _Atomic uint64_t links;
    uint32_t signature_bytes;
    _Atomic uint32_t control;
    uint64_t head;
    uint64_t words[]; /* the key, then the signature */
};

/* Whether it came from `initial`, or was marked GRAPH_ROOT. */
bool vertex_is_root(const struct vertex *vertex);

/* These three are for a space, on the batch that the search gave it. */

/* As batch_commit, in a GRAPH_WITH_LABELS. A label has at most 32 bits. */
bool graph_commit(struct batch *out, uint32_t label);
bool graph_source_is_vertex(const struct batch *out);
/* The source, which must be a vertex. Its value is the space's to change. */
struct vertex *graph_source(const struct batch *out);

struct graph;

/* Never NULL. It is empty until it grows. */
struct graph *graph_new(const struct graph_space *space, const struct search_settings *settings);
void graph_free(struct graph *graph);

#define GRAPH_WHOLE UINT64_MAX

/* Goes on with the search for about this many expansions. SEARCH_EXHAUSTED means that nothing went
 * wrong; after any other end the graph must not be used for more than paths. Vertices that still
 * wait have no successors yet. Statistics are totals, and `stored` includes the vertices. */
const struct search_result *graph_grow(struct graph *graph, uint64_t expansions);
/* Must come before the first growth of a graph whose vertices will be revisited. */
void graph_allow_revisits(struct graph *graph);
/* Not collective: has the next growth expand one of this rank's vertices again, to add edges to the
 * ones that it has. False if there is no memory. */
bool graph_revisit(struct graph *graph, const struct vertex *vertex);
bool graph_is_whole(const struct graph *graph);
/* Those of the last growth, with the seconds of this rank until now. */
struct search_statistics graph_statistics(const struct graph *graph);

/* For search_result and search_path_to. A vertex is named by a state_id too, and the path to it is
 * the one that found it. */
struct search *graph_search(struct graph *graph);

/* Not collective: visits this rank's vertices on the calling thread, whatever the limits. */
void graph_each_vertex(struct graph *graph,
                       void (*visit)(void *context, struct vertex *vertex, state_id name),
                       void *context);

/* Not collective: the vertex of a state, if this rank has it. */
const struct vertex *graph_find_vertex(const struct graph *graph, const uint64_t *words,
                                       uint32_t signature_bytes);
