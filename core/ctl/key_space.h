/* key_space.h: the discrete states that a search of outlines has reached, as a graph. It also has
 * the ends of exits that no run takes, and the frontier, as vertices without successors. */
#pragma once

#include "core/ctl/outline_space.h"
#include "parallel/graph.h"

struct key_space {
    struct graph_space graph_space;
    const struct system *system;
    const struct outlines *outlines;
    enum simd simd;
    GArray *starts; /* each element holds the words of one initial state */
};

void key_space_init(struct key_space *keys, const struct system *system, enum simd simd,
                    const struct outlines *outlines);
void key_space_clear(struct key_space *keys);

static inline const uint64_t *key_space_start(const struct key_space *keys, size_t number)
{
    return &g_array_index(keys->starts, uint64_t, number * keys->system->words);
}

/* An edge's label gives its number among the source's destinations; see core/ctl/scene.h. */
static inline uint32_t label_destination(uint64_t label)
{
    return (uint32_t)(label >> 1);
}

static inline bool label_is_certain(uint64_t label)
{
    return label & 1;
}
