/* scope.h: the bits of a state that a trigger's steps may read or change. Beside those, the steps
 * depend only on the zone, on how many locations stop time, and on whether one is committed. */
#pragma once

#include "core/semantics/system.h"

/* Priorities and the sides of diagonals tie each step to the whole state. */
static inline bool scopes_can_be_found(const struct system *system)
{
    return !system->has_priorities && system->diagonals.count == 0;
}

struct scopes *scopes_new(const struct system *system);
void scopes_free(struct scopes *scopes);

/* The system's words, until the next call. NULL once finding scopes has taken too much work. */
const uint64_t *scope_of(struct scopes *scopes, const struct trigger *trigger);
