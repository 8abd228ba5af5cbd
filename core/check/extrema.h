/* extrema.h: sup, inf and bounds. A query starts as a question for reach, so that it can share that
 * exploration with others. */
#pragma once

#include "core/reach/reach.h"

static inline bool query_asks_extrema(const struct query *query)
{
    return query->kind == QUERY_SUP || query->kind == QUERY_INF || query->kind == QUERY_BOUNDS;
}

struct growth;

/* The network must be specialised. `*common` is what the queries on it can share: NULL at first,
 * and the caller's to release. */
struct reach_question extrema_begin(struct network *network, const struct query *query,
                                    struct growth **common);

/* Makes the answer that reach gave into the query's, and frees the gauge. It explores again while
 * a clock's answer lies above its limit. With a transport it is collective. */
void extrema_finish(struct reach_question *question, const struct query *query,
                    const struct check_settings *settings);
/* Only frees the gauge. */
void extrema_abandon(struct reach_question *question);
