#include "core/scan/convert.h"

struct monitor_request plc_monitor_request(const struct plc_reading *reading,
                                           const struct query *queries, size_t count,
                                           bool is_sliced)
{
    return (struct monitor_request){
        reading->program,   reading->links,          reading->link_count,
        reading->questions, (struct query *)queries, count,
        is_sliced};
}

bool plc_convert(const struct plc *plc, struct network *network, struct query *queries,
                 size_t count, struct diag *diag)
{
    const char *path = plc->project.source->path;
    if (!plc_require_cycle(plc, diag)) {
        return false;
    }
    if (plc->reading_count > 1) {
        diag_warning(diag, (struct span){0},
                     "the header suggests that the rungs run in document order, and the "
                     "network follows that guess; say so or otherwise with --rung-order");
    }
    struct monitor_request request = plc_monitor_request(&plc->readings[0], queries, count, false);
    const char *refusal = monitor_add(&request, network).refusal;
    return !refusal || diag_file_error(diag, path, "unsupported: %s", refusal);
}
