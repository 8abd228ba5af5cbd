/* check.h: answers queries about a network. With a transport, both calls are collective. */
#pragma once

#include "core/model/network.h"
#include "core/model/query.h"
#include "core/reach/verdict.h"

/* Told each answer as soon as it is final, which may be out of order. */
struct answer_listener {
    void (*answered)(void *context, size_t query, const struct answer *answer);
    void *context;
};

/* Fills one answer for each query. `listener` may be NULL. */
void check_queries(struct network *network, const struct query *queries, size_t count,
                   const struct check_settings *settings, const struct answer_listener *listener,
                   struct answer *answers);

/* Visits the whole state space. The verdict is VERDICT_SATISFIED if it got to the end, and then
 * `statistics.keys` is the number of discrete states. */
struct answer check_explore(struct network *network, const struct check_settings *settings);
