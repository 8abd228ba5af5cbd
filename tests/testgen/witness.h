/* witness.h: proves that an implementation does not conform, by trying all runs on half units. */
#pragma once

#include "tests/testgen/blueprint.h"

/* Whether the search finds, within this many nodes, a trace of both after which the implementation
 * has an output or a delay that the specification has not. Neither may have a diagonal. */
bool witness_exists(const struct blueprint *specification, const struct blueprint *implementation,
                    size_t most_nodes);
