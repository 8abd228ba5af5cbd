/* Expanding states in a topological order of their locations lets the zones that meet in a location
 * arrive before any of them is expanded (Herbreteau and Tran, 2015). */
#include "core/eval/numbers.h"
#include "core/semantics/build.h"

/* The locations in the order in which a depth-first search from the initial ones leaves them. */
static GArray *post_order(const struct process *process, struct grouping departures,
                          struct pool *pool)
{
    GArray *order = numbers_new();
    uint32_t *stack = POOL_NEW(pool, uint32_t, process->location_count);
    g_autofree uint32_t *next =
        g_memdup2(departures.starts, process->location_count * sizeof *next);
    bool *seen = POOL_NEW(pool, bool, process->location_count);
    for (uint32_t root = 0; root < process->location_count; root++) {
        size_t height = 0;
        if (process->locations[root].is_initial && !seen[root]) {
            seen[stack[height++] = root] = true;
        }
        while (height) {
            uint32_t at = stack[height - 1];
            if (next[at] == departures.starts[at + 1]) {
                g_array_append_val(order, at);
                height--;
                continue;
            }
            uint32_t target = process->edges[departures.items[next[at]++]].target;
            if (!seen[target]) {
                seen[stack[height++] = target] = true;
            }
        }
    }
    return order;
}

void find_distances(const struct process *process, struct pool *pool, struct move *moves)
{
    struct grouping departures = edges_by_source(pool, process);
    g_autoptr(GArray) order = post_order(process, departures, pool);
    bool *is_settled = POOL_NEW(pool, bool, process->location_count);
    uint32_t *depths = POOL_NEW(pool, uint32_t, process->location_count);
    uint32_t greatest = 0;
    for (size_t i = order->len; i-- > 0;) {
        uint32_t at = number_at(order, i);
        is_settled[at] = true;
        greatest = MAX(greatest, depths[at]);
        for (size_t k = departures.starts[at]; k < departures.starts[at + 1]; k++) {
            uint32_t target = process->edges[departures.items[k]].target;
            if (!is_settled[target]) {
                depths[target] = MAX(depths[target], depths[at] + 1);
            }
        }
    }
    for (size_t i = 0; i < process->edge_count; i++) {
        const struct edge *edge = &process->edges[i];
        uint32_t lap = depths[edge->target] > depths[edge->source] ? 0 : greatest + 1;
        uint32_t distance = lap + depths[edge->target] - depths[edge->source];
        moves[i].distance = edge->source == edge->target ? 0 : MIN(distance, UINT16_MAX);
    }
}
