#include "tests/dbm/reference.h"

#include "tests/dbm/support.h"

#include <stdlib.h>
#include <string.h>

enum { AT_MOST_ZERO = 1 };

static dbm_bound sum(dbm_bound a, dbm_bound b)
{
    if (a == DBM_INFINITY || b == DBM_INFINITY) {
        return DBM_INFINITY;
    }
    return 2 * ((a >> 1) + (b >> 1)) + (a & b & 1);
}

struct reference *reference_new(size_t dimension)
{
    struct reference *zone = allocate(1, sizeof *zone + dimension * dimension * sizeof(dbm_bound));
    zone->dimension = dimension;
    for (size_t i = 0; i < dimension * dimension; i++) {
        zone->bounds[i] = AT_MOST_ZERO;
    }
    return zone;
}

void reference_copy(struct reference *to, const struct reference *from)
{
    memcpy(to->bounds, from->bounds, from->dimension * from->dimension * sizeof(dbm_bound));
}

void reference_unbounded(struct reference *zone)
{
    for (size_t x = 0; x < zone->dimension; x++) {
        for (size_t y = 0; y < zone->dimension; y++) {
            AT(zone, x, y) = x == 0 || x == y ? AT_MOST_ZERO : DBM_INFINITY;
        }
    }
}

static bool shorten_through(struct reference *zone, size_t middle)
{
    size_t dimension = zone->dimension;
    const dbm_bound *onward = &AT(zone, middle, 0);
    for (size_t x = 0; x < dimension; x++) {
        dbm_bound *row = &AT(zone, x, 0);
        dbm_bound first = row[middle];
        for (size_t y = 0; y < dimension && first != DBM_INFINITY; y++) {
            row[y] = smaller(row[y], sum(first, onward[y]));
        }
        if (row[x] < AT_MOST_ZERO) {
            return false;
        }
    }
    return true;
}

bool reference_close(struct reference *zone)
{
    for (size_t middle = 0; middle < zone->dimension; middle++) {
        if (!shorten_through(zone, middle)) {
            return false;
        }
    }
    return true;
}

bool reference_constrain(struct reference *zone, size_t x, size_t y, dbm_bound bound)
{
    if (bound >= AT(zone, x, y)) {
        return true;
    }
    AT(zone, x, y) = bound;
    return shorten_through(zone, x) && shorten_through(zone, y);
}

void reference_up(struct reference *zone, const uint32_t *stopped, size_t stopped_count)
{
    for (size_t x = 1; x < zone->dimension; x++) {
        bool runs = true;
        for (size_t i = 0; i < stopped_count; i++) {
            runs &= stopped[i] != x;
        }
        if (!runs) {
            continue;
        }
        AT(zone, x, 0) = DBM_INFINITY;
        for (size_t i = 0; i < stopped_count; i++) {
            AT(zone, x, stopped[i]) = DBM_INFINITY;
        }
    }
}

void reference_assign(struct reference *zone, const struct clock_assignment *assignments,
                      size_t count)
{
    size_t dimension = zone->dimension;
    struct reference *before = reference_new(dimension);
    reference_copy(before, zone);
    struct clock_assignment *origins = allocate(dimension, sizeof *origins);
    for (uint32_t x = 0; x < dimension; x++) {
        origins[x].source = x;
    }
    for (size_t i = 0; i < count; i++) {
        origins[assignments[i].clock] = assignments[i];
    }
    for (size_t x = 0; x < dimension; x++) {
        for (size_t y = 0; y < dimension; y++) {
            int64_t shift = (int64_t)origins[x].value - origins[y].value;
            AT(zone, x, y) = sum(AT(before, origins[x].source, origins[y].source), 2 * shift + 1);
        }
    }
    free(origins);
    free(before);
}

size_t reference_signature(const struct reference *zone, const struct clock_limits *limits,
                           size_t lane_bytes, void *out)
{
    size_t count = 0;
    for (size_t x = 0; x < zone->dimension; x++) {
        bool is_live = AT(zone, 0, x) >= 1 - 2 * (int64_t)limits[x].upper;
        for (size_t y = 0; y < zone->dimension && limits[x].upper != NO_LIMIT; y++) {
            if (limits[y].lower != NO_LIMIT) {
                dbm_bound cap = 2 * (int64_t)limits[y].lower + ((AT(zone, 0, x) + 1) & ~1);
                lane_set(out, lane_bytes, count++,
                         is_live ? smaller(AT(zone, y, x), cap) : -lane_largest(lane_bytes));
            }
        }
    }
    return count * lane_bytes;
}
