/* portrait.h: a system and its goals as one term, such that a permutation of the points that keeps
 * the term maps steps to steps, errors to errors, and each goal to itself.
 *
 * The points are the processes, cells, clocks, channels and events, and the values of each sort of
 * cells whose contents are only copied, compared for equality and used as indices. The initial
 * state is no part of it. */
#pragma once

#include "core/reduce/terms.h"
#include "core/semantics/system.h"

enum point_kind { POINT_PROCESS, POINT_CELL, POINT_CLOCK, POINT_VALUE, POINT_OTHER };

/* What a point stands for. */
struct meaning {
    enum point_kind kind;
    int32_t number; /* or the value */
};

struct portrait {
    struct terms *terms;
    struct meaning *meanings; /* by term, for the points */
    uint32_t *processes;      /* their points */
    uint32_t *cells;          /* their points, for those with bits in the state; else NO_TERM */
    /* By cell: the point of the value for each content of its field, or NULL if they are plain
     * numbers. Cells of one sort and range share the array. */
    const uint32_t **values;
};

/* False if the system has something whose symmetry cannot be shown, or is too large. Else the
 * caller frees the terms; the rest is in `pool`. */
bool portrait_draw(struct portrait *portrait, const struct system *system,
                   const struct observations *observations, struct pool *pool);
