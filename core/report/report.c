#include "core/report/report.h"

enum verdict lint_verdict(const struct query *query)
{
    switch (query->kind) {
    case QUERY_ERROR:
        return VERDICT_ERROR;
    case QUERY_UNSUPPORTED:
        return VERDICT_UNSUPPORTED;
    default:
        return VERDICT_SATISFIED;
    }
}

struct network_size network_size(const struct network *network)
{
    struct network_size size = {.processes = network->process_count,
                                .clocks = network->clock_count - 1};
    for (size_t i = 0; i < network->process_count; i++) {
        size.locations += network->processes[i].location_count;
        size.edges += network->processes[i].edge_count;
    }
    for (size_t i = 0; i < network->cell_count; i++) {
        size.variables += cell_is_variable(&network->cells[i]);
    }
    return size;
}
