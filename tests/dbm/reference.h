/* reference.h: textbook zones in 64-bit scalars. They share only the encoding of a bound with the
 * product. A reference is closed and not empty, unless a function says otherwise. */
#pragma once

#include "dbm/step.h"

struct reference {
    size_t dimension;
    dbm_bound bounds[];
};

/* The bound on x - y. */
#define AT(zone, x, y) ((zone)->bounds[(x) * (zone)->dimension + (y)])

/* All clocks are at zero. Release it with free. */
struct reference *reference_new(size_t dimension);
void reference_copy(struct reference *to, const struct reference *from);
void reference_unbounded(struct reference *zone);

/* Floyd-Warshall. This and the next return false, and leave anything, if the zone is empty. */
bool reference_close(struct reference *zone);
bool reference_constrain(struct reference *zone, size_t x, size_t y, dbm_bound bound);

/* The smallest zone that holds every delay in which the `stopped` clocks stand still. */
void reference_up(struct reference *zone, const uint32_t *stopped, size_t stopped_count);

/* Makes all assignments at once. Of several to one clock, the last counts. */
void reference_assign(struct reference *zone, const struct clock_assignment *assignments,
                      size_t count);

/* By the definition in dbm/step.h. `limits` is indexed by clock. Returns the size. */
size_t reference_signature(const struct reference *zone, const struct clock_limits *limits,
                           size_t lane_bytes, void *out);
