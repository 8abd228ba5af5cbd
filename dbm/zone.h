/* zone.h: general zones, as matrices in which entry (x, y) bounds x - y. Clock 0 is always zero,
 * and no clock is negative.
 *
 * Functions take closed, non-empty zones and leave them so. One that can empty its zone returns
 * false when it does, and the zone then holds anything. Two zone arguments are distinct.
 *
 * Nothing wraps or saturates unnoticed: a bound too large for the lanes sets the space's `fault`,
 * as does a lack of memory. It stays set, and from then on every call is harmless but its result
 * means nothing. So CHECK `fault` BEFORE BELIEVING A RESULT, and in every loop that waits for one.
 * After an overflow, do the work again in a space with lanes twice as wide. */
#pragma once

#include "dbm/lanes.h"
#include "dbm/order.h"
#include "dbm/step.h"

/* A buffer of the space's `zone_bytes`, owned by the caller. It is fastest at ZONE_ALIGNMENT. */
struct zone;

enum { ZONE_ALIGNMENT = 64, ZONE_WIDEST_LANE = 8 };

/* The largest lane value, kept below DBM_INFINITY. */
#define ZONE_LANE_INFINITY(lane_bytes)                                                             \
    (INT64_MAX >> ((lane_bytes) == 8 ? 3 : 64 - 8 * (lane_bytes)))

enum zone_fault { ZONE_FAULT_NONE, ZONE_FAULT_OVERFLOW, ZONE_FAULT_MEMORY, ZONE_FAULT_CANCELLED };

/* For one thread. Spaces made with the same arguments can work on each other's zones. */
struct zone_space {
    enum zone_fault fault;
    size_t dimension; /* the clocks, with the zero clock */
    size_t lane_bytes, zone_bytes;
    size_t stride;    /* lanes in a row */
    int64_t infinity; /* in a lane */
    const struct zone_kernels *kernels;
    struct zone_scratch *scratch;
    /* Asked now and then during work on large federations, which can take very long; or NULL. */
    bool (*is_cancelled)(const void *context);
    const void *cancel_context;
};

/* Lanes of 2, 4 or 8 bytes, with room for twice the sums that closing a zone can meet when its
 * constraints have constants up to this one. Bounds that grow along a path, as those of an exact
 * trace do, call for ZONE_WIDEST_LANE: it holds the sum of 2^28 of the largest constants. */
size_t zone_lane_bytes(size_t clock_count, int64_t largest_constant);

/* `clock_count` includes the zero clock. NULL without memory. */
struct zone_space *zone_space_new(enum simd simd, size_t lane_bytes, size_t clock_count);
void zone_space_free(struct zone_space *space);

/* A buffer that holds no zone yet, or NULL and a fault. Release it with free. */
struct zone *zone_new(struct zone_space *space);

/* These three, and zone_decode, fill a buffer that may hold anything. */
void zone_zero(const struct zone_space *space, struct zone *zone);
void zone_unbounded(const struct zone_space *space, struct zone *zone);
void zone_copy(const struct zone_space *space, struct zone *to, const struct zone *from);

static inline dbm_bound zone_get(const struct zone_space *space, const struct zone *zone, size_t x,
                                 size_t y)
{
    int64_t value = lanes_get(zone, space->lane_bytes, x * space->stride + y);
    return value == space->infinity ? DBM_INFINITY : value;
}

/* Leaves the zone to be closed. On row 0 and the diagonal, the bound is at most DBM_ZERO. */
static inline void zone_set(struct zone_space *space, struct zone *zone, size_t x, size_t y,
                            dbm_bound bound)
{
    if (bound == DBM_INFINITY) {
        bound = space->infinity;
    } else if (bound >= space->infinity || bound < -space->infinity) {
        space->fault = ZONE_FAULT_OVERFLOW;
        return;
    }
    lanes_set(zone, space->lane_bytes, x * space->stride + y, bound);
}

bool zone_close(struct zone_space *space, struct zone *zone);

/* Keeps the points where `bound` holds of x - y, in quadratic time. The clocks may be the same. */
bool zone_constrain(struct zone_space *space, struct zone *zone, size_t x, size_t y,
                    dbm_bound bound);
bool zone_intersect(struct zone_space *space, struct zone *zone, const struct zone *other);
/* The smallest zone that includes both. */
void zone_hull(const struct zone_space *space, struct zone *zone, const struct zone *other);

/* Covering is inclusion here. */
enum relation zone_relation(const struct zone_space *space, const struct zone *first,
                            const struct zone *second);
bool zone_includes(const struct zone_space *space, const struct zone *outer,
                   const struct zone *inner);

/* Adds the future, or the past, of every point. */
void zone_up(const struct zone_space *space, struct zone *zone);
void zone_down(const struct zone_space *space, struct zone *zone);

/* Lets the clock take any value. */
void zone_free_clock(const struct zone_space *space, struct zone *zone, size_t clock);

/* Makes all assignments at once; the last one of a clock counts. Drops the points at which a clock
 * would become negative. */
bool zone_assign(struct zone_space *space, struct zone *zone,
                 const struct clock_assignment *assignments, size_t count);
/* Gives the points that zone_assign takes into the zone. */
bool zone_unassign(struct zone_space *space, struct zone *zone,
                   const struct clock_assignment *assignments, size_t count);

/* Drops the bounds on x - y above maxima[x], and loosens those below -maxima[y] to that. A clock
 * with NO_LIMIT is freed. maxima[0] is ignored. */
void zone_extrapolate(struct zone_space *space, struct zone *zone, const int32_t *maxima);

/* The byte form depends only on the dimension and the set of points, not on the instruction set or
 * the lanes, and takes a byte an entry if it can. Encoding and decoding return its size. */
size_t zone_encoding_limit(const struct zone_space *space);
size_t zone_encode(const struct zone_space *space, const struct zone *zone, void *out);
size_t zone_decode(struct zone_space *space, struct zone *zone, const void *bytes);
