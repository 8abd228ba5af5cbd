/* constant.h: evaluation while a model is being read. */
#pragma once

#include "core/model/network.h"

/* Runs `expr`, which may call functions, on the initial values of all cells. A run-time error goes
 * to `diag`, at `where` if the failing node has no position, and gives false. If `cell_count` is
 * not 0, `expr` is an address, and `values` gets the contents of that many cells from there.
 * `rounds` adds up loop rounds and calls, so that all constants of a text share one limit. */
bool evaluate_constant(struct network *network, const struct expr *expr, size_t cell_count,
                       int32_t *values, uint64_t *rounds, struct span where, struct diag *diag);
