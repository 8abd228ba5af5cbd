/* regions.h: the region graph of a toy (Alur and Dill, 1994), refined by clock differences.
 *
 * A region is kept as the first concrete state found in it, and its successors are those of that
 * state. Whenever the interpreter asks for a higher ceiling, the graph is built anew. */
#pragma once

#include "tests/oracle/digraph.h"
#include "tests/oracle/interpreter.h"

enum {
    MARK_DELAY = 1 << 0, /* to the next region; the last one has a loop */
    MARK_ACTION = 1 << 1,
    MARK_TICK = 1 << 2,                       /* TICK_CLOCK wraps, if it has a ceiling */
    MARK_LABELS = 1 << 3,                     /* times the labels of the source */
    MARK_ASSIGNS = MARK_LABELS << TOY_LABELS, /* shifted left by the clock */
};

struct region {
    struct point point;
    unsigned labels;
    bool is_stuck; /* it permits neither an action nor a positive delay */
};

struct regions {
    const struct toy *toy;
    struct ceilings ceilings;
    GArray *members;  /* of struct region; the initial ones come first */
    GArray *lineages; /* one for each arc */
    struct digraph graph;
    int initial_count;
};

/* The toy's initial states, as an array of struct point. Some may violate an invariant. */
GArray *regions_initial_points(const struct toy *toy);

/* All that is reachable from `starts`, with at least these ceilings. NULL if the toy has a
 * run-time error or more than `limit` regions. */
struct regions *regions_build(const struct toy *toy, const GArray *starts,
                              const struct ceilings *ceilings, int limit);
void regions_free(struct regions *regions);

int regions_count_discrete_states(const struct regions *regions);

static inline const struct region *regions_at(const struct regions *regions, int number)
{
    return &g_array_index(regions->members, struct region, number);
}

/* 2c if a time is the integer c, and 2c + 1 if it lies between c and c + 1. */
static inline int time_class(int time)
{
    int magnitude = ABS(time) / TIME_UNIT * 2 + (time % TIME_UNIT != 0);
    return time < 0 ? -magnitude : magnitude;
}

static inline bool is_above_ceiling(const struct ceilings *ceilings, const struct point *point,
                                    int clock)
{
    return point->clocks[clock] > ceilings->of[clock][0] * TIME_UNIT;
}
