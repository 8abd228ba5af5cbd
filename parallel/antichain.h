/* antichain.h: the part of the store that keeps several states for one key. */
#pragma once

#include "parallel/store.h"

/* Adds the candidate to the states of `node` unless one covers it, and drops those that it covers.
 * Returns the new state, or 0. If the node has no block yet, `to_first` must be how the candidate
 * relates to the node's own state. */
uint64_t antichain_insert(struct storer *storer, uint64_t node, const struct candidate *candidate,
                          enum relation to_first);
