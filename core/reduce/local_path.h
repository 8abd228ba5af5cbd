/* local_path.h: from a path in local time to one of the system. */
#pragma once

#include "core/reduce/local_zones.h"
#include "parallel/search.h"

/* Finds a time for each action, such that the run ends with all timelines at a point that meets the
 * atoms, and takes the actions again in that order. False if it cannot, which is an internal error.
 */
bool local_path_lift(const struct timelines *timelines, const struct lifetimes *lifetimes,
                     enum simd simd, const struct atom_stack *atoms, struct search_path *path);
