/* cycles.h: finds a cycle that meets each of several sets of vertices, by elimination with the
 * attractor (OWCTY: Fisler, Fraer, Kamhi, Vardi and Yang, 2001). It overwrites the vertices'
 * values. With a transport it is collective, and gives the same result on every rank. */
#pragma once

#include "parallel/graph.h"

struct acceptance {
    size_t set_count; /* with none, any cycle will do */

    /* Each thread gets its own worker. */
    void *shared;
    void *(*open)(void *shared);
    void (*close)(void *worker);
    bool (*is_in_set)(void *worker, const struct vertex *vertex, size_t set);
};

/* Each vertex of the loop follows the one before, and its first follows its last. The stem leads to
 * that last vertex. */
struct lasso {
    struct search_path stem, loop;
};

/* The lasso is left empty if there is no such cycle, or if the end is not SEARCH_EXHAUSTED. */
enum search_end cycles_find(struct graph *graph, const struct acceptance *acceptance,
                            struct lasso *lasso);
void lasso_free(struct lasso *lasso);
