/* local_zones.h: successors under local time (Govind, Herbreteau, Srivathsan and Walukiewicz,
 * 2019), for one thread.
 *
 * A local zone bounds the differences between the times of the timelines and the times at which the
 * clocks were zero. It is the same whichever way independent actions were interleaved. A state's
 * signature is a header, the system's signature of the points where all timelines agree, and then
 * the local zone, which covering ignores. */
#pragma once

#include "core/reduce/timelines.h"
#include "core/semantics/expander.h"

enum { LOCAL_HEADER_BYTES = 8 };

struct lifetimes;
struct local_zones;

size_t local_zones_max_signature_bytes(const struct timelines *timelines);
struct signature_order local_zones_order(const struct system *system);

/* `lifetimes` may be NULL. */
struct local_zones *local_zones_new(const struct timelines *timelines,
                                    const struct lifetimes *lifetimes, enum simd simd);
void local_zones_free(struct local_zones *zones);

/* As in struct space, and with a NULL key for the initial states. False means that only a search in
 * global time can tell: there may be a run-time error, or a bound has grown too large. */
bool local_zones_expand(struct local_zones *zones, const uint64_t *key, const void *signature,
                        struct batch *out);

/* For the `drain` of a batch with room for one state: the step that led to it, and its timelines.
 */
const struct expander *local_zones_expander(const struct local_zones *zones);
uint64_t local_zones_meeting(const struct local_zones *zones);
