/* grouping.h: items numbered from 0, sorted into numbered groups. */
#pragma once

#include "core/model/network.h"

/* Group g holds items[starts[g]..starts[g + 1]), in rising order. */
struct grouping {
    uint32_t *starts, *items;
};

/* Item i belongs to the group whose number is `stride` * i bytes after `groups`. */
struct grouping grouping_new(struct pool *pool, const uint32_t *groups, size_t stride,
                             size_t item_count, size_t group_count);

/* A process's edges, by location. */
struct grouping edges_by_source(struct pool *pool, const struct process *process);
struct grouping edges_by_target(struct pool *pool, const struct process *process);
