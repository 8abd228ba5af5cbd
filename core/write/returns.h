/* returns.h: neither language can jump out of a block. */
#pragma once

#include "core/write/draft.h"

/* Replaces each INLINED, and the RETURNs that end it, by branches and flags. */
const struct expr *without_inlined_returns(struct draft *draft, const struct expr *statement);
