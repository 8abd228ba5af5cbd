/* weight.h: what code costs a solver. */
#pragma once

#include "core/cover/program.h"

/* Operations that cost a solver about the same. All that is not named counts as an addition. */
enum operation_class {
    CLASS_MOVE, /* and logic on truth values */
    CLASS_ADD,
    CLASS_SCALE, /* a product with a constant */
    CLASS_MULTIPLY,
    CLASS_DIVIDE,
    CLASS_FLOAT_ADD,
    CLASS_FLOAT_MULTIPLY,
    OPERATION_CLASSES
};

enum operation_class operation_class(struct operation operation, bool has_constant);

/* A function weighs all of its blocks; an edge, the lightest path that takes it. Needs the loops
 * and the call targets. */
void weight_find(struct function *function);
