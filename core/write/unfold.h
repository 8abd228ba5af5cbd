/* unfold.h: turns statements into one expression, by running them on symbolic values. */
#pragma once

#include "core/write/draft.h"

/* What `value` gives after `statements`, which write only locals; it fails where they would. Both
 * are flat, but for INLINED and RETURN. A loop must have a bound that the ranges show. */
const struct expr *unfold(struct draft *draft, const struct expr *statements,
                          const struct expr *value);
