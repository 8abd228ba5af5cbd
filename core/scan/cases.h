/* cases.h: the ways in which the next scan can go from a state.
 *
 * Free cells and clocks start as ranges. One is split only when some root needs it, until all roots
 * are decided. A case holds for every choice within its ranges. */
#pragma once

#include "core/scan/ages.h"

struct cases {
    const struct view *view;
    struct zone_spaces spaces;
    struct running running; /* in the state at hand */
    const uint64_t *key;
    struct zone *source;

    /* Of the case at hand. */
    struct range *ranges;    /* by node */
    struct range *boxes;     /* by clock, in units; it may reach beyond the zone */
    const struct zone *zone; /* the ages at which the scan runs */
    GArray *splits;          /* the nodes that were narrowed */

    /* A cell that the view does not keep, and that would have had to be enumerated; or NO_CELL. */
    uint32_t wanted;

    struct splitting *splitting;
};

/* For one thread. */
struct cases *cases_new(const struct view *view, enum simd simd);
void cases_free(struct cases *cases);

/* Visits cases in which the first root holds, enough of them to show all values of the roots with
 * all ages. False if `visit` gave false, a cell is `wanted`, or the search was cut short. */
bool cases_visit(struct cases *cases, const uint64_t *key, const void *signature,
                 const uint32_t *roots, size_t root_count, bool (*visit)(void *context),
                 void *context);
