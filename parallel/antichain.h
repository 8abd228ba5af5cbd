/* antichain.h: the part of the store that keeps several states for one key. */
#pragma once

#include "parallel/store.h"

/* Adds the candidate to the states of `node` unless one covers it, and drops those that it covers.
 * If `head` is that of a sole node, the node's own state must be known not to cover the candidate,
 * and `covers_node` says whether the converse holds. */
enum claim antichain_insert(struct storer *storer, struct candidate *candidate, uint64_t node,
                            uint64_t head, bool covers_node);

/* For candidates whose `state` is a guess at their node, or 0. */
void antichain_prefetch(const struct store *store, const struct candidate *candidates,
                        size_t count);
