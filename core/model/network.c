#include "core/model/network.h"

struct network *network_new(void)
{
    struct pool *pool = pool_new();
    struct network *network = POOL_NEW(pool, struct network, 1);
    network->pool = pool;
    POOL_APPEND(pool, network->clocks, network->clock_count)->name = "0";
    return network;
}

void network_free(struct network *network)
{
    if (network) {
        pool_free(network->pool);
    }
}

uint32_t network_add_cell(struct network *network, struct cell cell)
{
    *POOL_APPEND(network->pool, network->cells, network->cell_count) = cell;
    return (uint32_t)network->cell_count - 1;
}

static uint32_t add_handle(struct network *network, const char *name, size_t number)
{
    int32_t value = (int32_t)number;
    return network_add_cell(
        network,
        (struct cell){
            .name = name, .min = value, .max = value, .initial = value, .kind = CELL_CONSTANT});
}

uint32_t network_add_clock(struct network *network, const char *name)
{
    POOL_APPEND(network->pool, network->clocks, network->clock_count)->name = name;
    return add_handle(network, name, network->clock_count - 1);
}

uint32_t network_add_channel(struct network *network, struct channel channel)
{
    *POOL_APPEND(network->pool, network->channels, network->channel_count) = channel;
    return add_handle(network, channel.name, network->channel_count - 1);
}

uint32_t process_first_initial(const struct process *process)
{
    uint32_t first = 0;
    while (first + 1 < process->location_count && !process->locations[first].is_initial) {
        first++;
    }
    return first;
}

void network_describe_edge(const struct network *network, uint32_t process, uint32_t edge,
                           GString *out)
{
    const struct process *owner = &network->processes[process];
    const struct edge *taken = &owner->edges[edge];
    g_string_append_printf(out, "%s: %s -> %s", owner->name, owner->locations[taken->source].name,
                           owner->locations[taken->target].name);
    if (taken->selection) {
        g_string_append_printf(out, " (%s)", taken->selection);
    }
}
