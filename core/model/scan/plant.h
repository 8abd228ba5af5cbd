/* plant.h: how a scan program is tied to a network that models its plant. */
#pragma once

#include "core/model/network.h"
#include "core/model/scan/program.h"

struct plant_link {
    enum { LINK_INPUT, LINK_OUTPUT, LINK_LOCATION } kind;
    uint32_t cell;  /* of the program */
    uint32_t other; /* a cell of the plant, or a location of `process` */
    uint32_t process;
};

/* The plant's channel that each scan signals, which must be a broadcast; or NULL. */
const struct channel *plant_scan_channel(const struct network *network);
