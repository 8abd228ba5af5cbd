/* monitor.h: a scan program as one more process of a network, with timers as clocks.
 *
 * A scan is a row of committed locations: it reads the plant, picks each free input, compares each
 * running clock, and then runs the program in one update. */
#pragma once

#include "core/model/network.h"
#include "core/model/query.h"
#include "core/model/scan/plant.h"

struct monitor_request {
    const struct scan_program *program;
    const struct plant_link *links;
    size_t link_count;
    const struct scan_question *questions;
    /* One for each question. Those of the kind QUERY_FORMULA are translated, and others left. */
    struct query *queries;
    size_t query_count;
    bool is_sliced; /* keep only what the queries and the plant depend on */
};

struct monitor {
    uint32_t process;
    uint32_t running;    /* the location from which the program runs */
    uint32_t *cells;     /* by cell of the program: that of the network, or NO_CELL */
    const char *refusal; /* why a network cannot say it; or NULL */
    const char *overrun; /* the cause of the network's error where a loop is cut short */
};

/* `network` holds the plant, if there is one. The result is in its pool. */
struct monitor monitor_add(const struct monitor_request *request, struct network *network);
