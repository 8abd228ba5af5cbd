/* tangle.h: a seeded random graph as a space. Point p has the key p / TANGLE_RANKS and the one lane
 * p % TANGLE_RANKS, so that covering would lose points that a graph must keep. */
#pragma once

#include "parallel/graph.h"

enum { TANGLE_RANKS = 3, TANGLE_MOST_EDGES = 4, TANGLE_LABELS = 2, TANGLE_LABEL_STEP = 100000 };

struct tangle {
    uint64_t seed;
    size_t size;
    enum graph_kind kind;
    size_t back_edges; /* one edge in this many may go to a lower point, or none if 0 */
    size_t
        first_marked; /* in a GRAPH_OF_MARKED_STATES; no edge leads from there to a lower point */
};

struct graph_space tangle_space(struct tangle *tangle);

/* A random number for a point and a purpose. */
uint64_t tangle_random(const struct tangle *tangle, size_t point, size_t purpose);
/* Edge i has the label i % TANGLE_LABELS * TANGLE_LABEL_STEP. Point 0 is the initial one. */
size_t tangle_successors(const struct tangle *tangle, size_t point,
                         size_t successors[TANGLE_MOST_EDGES]);
size_t tangle_point(const uint64_t *words);
/* A flag for each point, to release with free. */
bool *tangle_reachable(const struct tangle *tangle);
