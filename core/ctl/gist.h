/* gist.h: a zone as the few bounds that cut it out of a larger one. */
#pragma once

#include "core/eval/machine.h"
#include "dbm/zone.h"

/* Writes up to one bound for each pair of clocks, and returns their number. `outer` includes
 * `zone`, and becomes equal to it. */
size_t zone_gist(struct zone_space *space, const struct zone *zone, struct zone *outer,
                 struct clock_test *bounds);
