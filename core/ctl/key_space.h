/* key_space.h: a system as a graph of its reachable discrete states. */
#pragma once

#include "core/check/timed_space.h"
#include "parallel/graph.h"

struct key_space {
    struct graph_space graph_space;
    struct timed_space timed;
};

void key_space_init(struct key_space *keys, const struct system *system, enum simd simd);

/* An edge's label gives its number among the source's destinations; see core/ctl/scene.h. */
static inline uint32_t label_destination(uint64_t label)
{
    return (uint32_t)(label >> 1);
}

static inline bool label_is_certain(uint64_t label)
{
    return label & 1;
}

/* Each element holds the words of one initial state. */
GArray *key_space_starts(const struct key_space *keys);
