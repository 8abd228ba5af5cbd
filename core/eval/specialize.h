/* specialize.h: partial evaluation. Inlines calls, unrolls loops and propagates the constants of
 * locals, within a budget, so that most indices, clocks and channels become known. The meaning
 * stays the same, run-time errors included. */
#pragma once

#include "core/model/network.h"

/* Rewrites every guard, update, invariant and channel expression in place. */
void specialize_network(struct network *network);

const struct expr *specialize_expr(struct network *network, const struct expr *expr);
