/* convert.h: a PLC program and its queries as part of a network. */
#pragma once

#include "core/lang/plc/plc.h"
#include "core/scan/monitor.h"

struct monitor_request plc_monitor_request(const struct plc_reading *reading,
                                           const struct query *queries, size_t count,
                                           bool is_sliced);

/* Adds the whole program to the network, which holds the plant if there is one, and translates the
 * queries. False after reporting to `diag`. */
bool plc_convert(const struct plc *plc, struct network *network, struct query *queries,
                 size_t count, struct diag *diag);
