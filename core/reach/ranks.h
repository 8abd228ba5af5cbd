/* ranks.h: one number from all ranks. */
#pragma once

#include "parallel/transport.h"

/* Collective. `transport` is NULL for a single process. */
static inline uint64_t over_ranks(struct transport *transport, enum reduction how, uint64_t value)
{
    if (transport) {
        transport->reduce(transport, how, &value, 1);
    }
    return value;
}
