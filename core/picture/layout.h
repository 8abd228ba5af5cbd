/* layout.h: finds a place for whatever the author did not place. */
#pragma once

#include "core/model/network.h"

/* What Graphviz has said of an automaton of this shape. */
struct known_layout {
    const char *shape, *answer;
};

/* For all the automata of one drawing, which share a budget of time. Set the first two. */
struct layout {
    struct pool *pool;
    struct diag *diag; /* gets one warning if Graphviz does not serve */
    int64_t deadline;
    bool is_without_graphviz;
    struct known_layout *known;
    size_t known_count;
};

/* Gives whether the author had placed the nodes. If not, Graphviz does; or, for a large automaton,
 * they go on a grid. `process` is one that the sketch shows. */
bool lay_out(struct layout *layout, struct sketch *sketch, const struct process *process);
