/* signature.h: between general zones and the signatures that step.h defines. As there, `limits` has
 * an entry for each clock but 0, and `lane_bytes` is that of the signature. No slack is needed. */
#pragma once

#include "dbm/zone.h"

/* The most that a lane holds, in the row of a clock with this L. `floor` is the column's first. */
static inline dbm_bound signature_cap(int64_t lower, dbm_bound floor)
{
    return 2 * lower + ((floor + 1) & ~1);
}

/* Returns the size. */
size_t signature_from_zone(const struct zone_space *space, const struct zone *zone,
                           const struct clock_limits *const *limits, size_t lane_bytes, void *out);

/* Fills the buffer with a zone that has this signature and includes every zone that has it. Each of
 * its points is simulated, under the limits, by a point of any of those. Ceilings are not applied:
 * the caller intersects it with the invariant. */
void signature_to_zone(struct zone_space *space, struct zone *zone,
                       const struct clock_limits *const *limits, size_t lane_bytes,
                       const void *signature);
