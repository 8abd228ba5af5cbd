/* rival.h: a try of CTL's fixpoints on a liveness query whose graph has many zones to a key. They
 * pay more for each zone, but can get by with exponentially fewer. */
#pragma once

#include "core/check/check.h"
#include "parallel/graph.h"

struct rival {
    struct network *network;
    const struct query *query;
    enum verdict without_run; /* the query's verdict if the run that is sought does not exist */
    bool has_conceded;        /* it has found such a run, or cannot decide the query */
};

enum rivalry { RIVAL_FAILED, RIVAL_RULED_OUT, RIVAL_HALTED /* by the query's limit or a signal */ };

/* Collective, between two growths. `settings` are those that the graph began with. */
enum rivalry rival_try(struct rival *rival, struct graph *graph, size_t key_words,
                       const struct check_settings *settings);
