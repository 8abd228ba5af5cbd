/* locals.h: what a tree does to local cells. */
#pragma once

#include "core/model/network.h"

/* Whether an address is, or may turn out to be, that of a local. */
bool address_may_be_local(const struct network *network, const struct expr *address);

/* Whether running `code` may change `local`, which belongs to the code itself or to its caller. */
bool may_write_local(const struct network *network, const struct expr *code, uint32_t local);

/* `code` without its stores of constants to locals that it never reads. */
const struct expr *without_dead_stores(struct network *network, const struct expr *code);
