/* forecast.h: what a tree gives in any state, and whether it may fail there. */
#pragma once

#include "core/eval/program.h"

/* False only if the tree has no effect, and a value in every state that the layout can hold. */
bool tree_may_fail(const struct program *program, const struct expr *tree);
/* For a tree that cannot fail: an interval that holds its values. */
struct interval tree_values(const struct program *program, const struct expr *tree);
