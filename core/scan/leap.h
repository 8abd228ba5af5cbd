/* leap.h: proves, on ranges, that the next scans of a replay change nothing but ages. */
#pragma once

#include "core/scan/table.h"

/* The most scans, up to `most` and each after a delay in `delay`, of which that is sure. The inputs
 * stay as they are. */
int64_t leap_length(const struct cone *cone, const struct controller *controller,
                    const struct table *table, struct range delay, int64_t most);
/* Lets this much time pass on the ages that such scans do not restart. */
void leap_over(struct controller *controller, int64_t time);
