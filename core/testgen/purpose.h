/* purpose.h: a test purpose, which watches a specification and says when it has seen enough. */
#pragma once

#include "core/game/automaton.h"
#include "core/reach/pace.h"

/* The product of a specification with the purpose in a file: it has the traces of the first, and
 * accepts from when the second does. The specification's reachable locations must be built, and it
 * must outlive the product, which does not suit an estimate. NULL after reporting to `diag`,
 * or if the pace has stopped. */
struct automaton *purpose_product(const struct automaton *specification,
                                  const struct network *network, const char *path, enum simd simd,
                                  struct pace *pace, struct diag *diag);
