/* weight.h: what code costs a solver. */
#pragma once

#include "core/cover/program.h"

/* A function weighs all of its blocks; an edge, the lightest path that takes it. Needs the loops
 * and the call targets. */
void weight_find(struct function *function);
