/* captions.h: a process as a sketch without coordinates, worded from its code. Node i is location i
 * and arrow i is edge i. */
#pragma once

#include "core/model/network.h"

struct printer;

/* For a flat process that the printer has names for. Its `out` must be empty, and stays so. */
struct sketch *sketch_process(struct printer *printer, uint32_t index);
/* Moves the printer's text into the pool. */
const char *take_text(struct printer *printer);

/* By process, in the pool: a sketch in the network's own names where it has none, else NULL. */
struct sketch **sketch_plain_processes(const struct network *network);
