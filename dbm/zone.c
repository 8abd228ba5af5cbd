#include "dbm/zone_internal.h"

#include "dbm/builds.h"

#include <stdlib.h>
#include <string.h>

BUILD_TABLE(struct zone_kernels, zone_kernels);

size_t zone_lane_bytes(size_t clock_count, int64_t largest_constant)
{
    /* A path has fewer edges than there are clocks, and kernels add within half a lane's range. */
    size_t lane_bytes = 2;
    while (lane_bytes < ZONE_WIDEST_LANE &&
           largest_constant >= lanes_largest(lane_bytes) / 8 / (int64_t)clock_count) {
        lane_bytes *= 2;
    }
    return lane_bytes;
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static bool make_scratch(struct zone_space *space)
{
    space->scratch =
        calloc(1, sizeof *space->scratch + space->dimension * sizeof *space->scratch->origins);
    for (size_t i = 0; space->scratch && i < SPARE_ZONES; i++) {
        space->scratch->zones[i] = zone_new(space);
    }
    return space->scratch && !space->fault;
}

struct zone_space *zone_space_new(enum simd simd, size_t lane_bytes, size_t clock_count)
{
    struct zone_space *space = malloc(sizeof *space);
    if (!space) {
        return NULL;
    }
    size_t row_bytes = clock_count * lane_bytes;
    const struct zone_kernels *kernels =
        zone_kernels_builds[build_index(simd, lane_bytes / 2, row_bytes)];
    row_bytes = round_up(row_bytes, kernels->vector_bytes);
    *space = (struct zone_space){
        .dimension = clock_count,
        .lane_bytes = lane_bytes,
        .zone_bytes = round_up(clock_count * row_bytes, ZONE_ALIGNMENT),
        .stride = row_bytes / lane_bytes,
        .infinity = ZONE_LANE_INFINITY(lane_bytes),
        .kernels = kernels,
    };
    if (!make_scratch(space)) {
        zone_space_free(space);
        return NULL;
    }
    return space;
}

void zone_space_free(struct zone_space *space)
{
    if (space && space->scratch) {
        for (size_t i = 0; i < SPARE_ZONES; i++) {
            free(space->scratch->zones[i]);
        }
        for (size_t i = 0; i < SPARE_FEDERATIONS; i++) {
            federation_release(&space->scratch->federations[i]);
        }
        free(space->scratch);
    }
    free(space);
}

struct zone *zone_new(struct zone_space *space)
{
    struct zone *zone = aligned_alloc(ZONE_ALIGNMENT, space->zone_bytes);
    if (!zone) {
        space->fault = ZONE_FAULT_MEMORY;
    }
    return zone;
}

void zone_zero(const struct zone_space *space, struct zone *zone)
{
    space->kernels->zero(space, zone);
}

void zone_unbounded(const struct zone_space *space, struct zone *zone)
{
    space->kernels->unbounded(space, zone);
}

void zone_copy(const struct zone_space *space, struct zone *to, const struct zone *from)
{
    memcpy(to, from, space->zone_bytes);
}

bool zone_close(struct zone_space *space, struct zone *zone)
{
    return space->kernels->close(space, zone);
}

bool zone_constrain(struct zone_space *space, struct zone *zone, size_t x, size_t y,
                    dbm_bound bound)
{
    return space->kernels->constrain(space, zone, x, y, bound);
}

bool zone_intersect(struct zone_space *space, struct zone *zone, const struct zone *other)
{
    return space->kernels->intersect(space, zone, other);
}

void zone_hull(const struct zone_space *space, struct zone *zone, const struct zone *other)
{
    space->kernels->hull(space, zone, other);
}

enum relation zone_relation(const struct zone_space *space, const struct zone *first,
                            const struct zone *second)
{
    return space->kernels->relation(space, first, second);
}

bool zone_includes(const struct zone_space *space, const struct zone *outer,
                   const struct zone *inner)
{
    return space->kernels->includes(space, outer, inner);
}

void zone_up(const struct zone_space *space, struct zone *zone)
{
    space->kernels->up(space, zone);
}

void zone_down(const struct zone_space *space, struct zone *zone)
{
    space->kernels->down(space, zone);
}

void zone_free_clock(const struct zone_space *space, struct zone *zone, size_t clock)
{
    space->kernels->free_clock(space, zone, clock);
}

void zone_extrapolate(struct zone_space *space, struct zone *zone, const int32_t *maxima)
{
    space->kernels->extrapolate(space, zone, maxima);
}
