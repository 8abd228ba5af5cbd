/* strider.h: the states of a view, for the one search. A state is what a scan leaves behind, and
 * it reaches the goal if the next scan can. */
#pragma once

#include "core/scan/cases.h"
#include "parallel/space.h"

/* One step of a path: a scan, and perhaps more of the same. */
struct stride {
    struct leaf *choices; /* the free cells that it narrowed */
    size_t choice_count;
    struct range *boxes; /* by clock: the ages that each of its scans needs */
    bool *restarts;      /* by clock */
    /* The time from its first scan to its last, in units: 0, or at least this much. */
    bool is_repeated;
    int64_t least_span;
};

enum finding {
    FOUND_NOTHING,
    FOUND_GOAL,
    FOUND_FAILURE,
    FOUND_WANTED_CELL,
    FOUND_LONG_TIME, /* a bound on an age does not fit a state */
};

struct strider;

struct scan_space {
    struct space space;
    const struct view *view;
    enum simd simd;
};

/* If the view is endless, the space is for a GRAPH_OF_MARKED_STATES. Either way, a fault or a goal
 * is a state with a finding. */
void scan_space_init(struct scan_space *space, const struct view *view, enum simd simd);

struct strider *strider_new(const struct view *view, enum simd simd);
void strider_free(struct strider *strider);

/* These fill `stride` from `pool`. The second state must be a successor of the first. */
void strider_explain(struct strider *strider, const struct successor *from,
                     const struct successor *to, struct pool *pool, struct stride *stride);
enum finding strider_examine(struct strider *strider, const struct successor *state,
                             struct pool *pool, struct stride *stride, uint32_t *wanted);
