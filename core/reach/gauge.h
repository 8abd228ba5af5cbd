/* gauge.h: notes the values that terms take at the points of a search that satisfy a predicate. */
#pragma once

#include "core/reach/goal.h"
#include "core/reach/spectrum.h"

/* One term. */
struct dial {
    const struct expr *tree; /* specialised; gives an integer, or the number of a clock */
    int32_t limit;           /* 0 for an integer; a clock's values above it are not told apart */
    bool is_settled;         /* and so no longer read */
    /* On this rank. Of a sup, only the greatest value means anything, and of an inf the least. */
    struct spectrum seen;
    entry_point code;
};

/* What stands in a clock's spectrum for some values above its limit. The number after it is there
 * too if a delay is known to take the clock through all of them. */
static inline int64_t dial_overflow(const struct dial *dial)
{
    return 2 * (int64_t)dial->limit + 1;
}

struct gauge {
    struct reader reader;
    enum query_kind kind;
    struct network *network;
    const struct expr *predicate; /* specialised */
    struct dial *dials;
    size_t dial_count;
    GMutex lock; /* for what the dials have seen */
};

/* Appends the trees that a system must observe beside the predicate. */
void gauge_list_observations(const struct gauge *gauge, GPtrArray *trees);

/* A goal that no state reaches, unless the predicate or a term fails there. The dials get a
 * tester's readings when it is freed. */
const struct goal *gauge_goal(struct gauge *gauge, struct system *system);
