/* operators.h: TChecker has only + - * / % and comparisons. */
#pragma once

#include "core/write/draft.h"

/* The same operation of flat operands in those; or refuses. */
const struct expr *with_basic_operators(struct draft *draft, const struct expr *binary);
