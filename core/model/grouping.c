#include "core/model/grouping.h"

static uint32_t group_of(const uint32_t *groups, size_t stride, size_t item)
{
    return *(const uint32_t *)((const char *)groups + stride * item);
}

struct grouping grouping_new(struct pool *pool, const uint32_t *groups, size_t stride,
                             size_t item_count, size_t group_count)
{
    struct grouping made = {POOL_NEW(pool, uint32_t, group_count + 1),
                            POOL_NEW(pool, uint32_t, item_count)};
    for (size_t i = 0; i < item_count; i++) {
        made.starts[group_of(groups, stride, i)]++;
    }
    for (size_t g = 0; g < group_count; g++) {
        made.starts[g + 1] += made.starts[g];
    }
    for (size_t i = item_count; i-- > 0;) {
        made.items[--made.starts[group_of(groups, stride, i)]] = (uint32_t)i;
    }
    return made;
}

static struct grouping edges_by(struct pool *pool, const struct process *process, size_t member)
{
    static const struct edge none;
    const char *edges = (const char *)(process->edge_count ? process->edges : &none);
    return grouping_new(pool, (const uint32_t *)(edges + member), sizeof none, process->edge_count,
                        process->location_count);
}

struct grouping edges_by_source(struct pool *pool, const struct process *process)
{
    return edges_by(pool, process, offsetof(struct edge, source));
}

struct grouping edges_by_target(struct pool *pool, const struct process *process)
{
    return edges_by(pool, process, offsetof(struct edge, target));
}
