/* stretch.h: intervals of a stopwatch's readings, and unions of them.
 *
 * Readings are counted in halves: 2c is the point c, and 2c + 1 the open interval after it. So
 * those below `b` are the ones that satisfy `b` as an upper bound. */
#pragma once

#include "dbm/bound.h"

#include <glib.h>

struct stretch {
    dbm_bound from, to; /* `to` is not in it, and may be DBM_INFINITY */
};

#define ALL_READINGS ((struct stretch){0, DBM_INFINITY})

static inline struct stretch stretch_closed(int64_t first, int64_t last)
{
    return (struct stretch){dbm_strict(first), dbm_weak(last)};
}

static inline struct stretch stretch_meet(struct stretch first, struct stretch second)
{
    return (struct stretch){MAX(first.from, second.from), MIN(first.to, second.to)};
}

static inline bool stretch_is_empty(struct stretch stretch)
{
    return stretch.from >= stretch.to;
}

/* An empty union. Its stretches rise, and no two of them touch. */
GArray *stretches_new(void);
void stretches_add(GArray *stretches, struct stretch added);
void stretches_remove(GArray *stretches, struct stretch removed);
bool stretches_meet(const GArray *stretches, struct stretch stretch);
