/* zones.h: general zones over a system's clocks, for the questions that signatures cannot answer.
 */
#pragma once

#include "core/semantics/system.h"
#include "dbm/federation.h"
#include "dbm/signature.h"

/* Its lanes hold whatever closing a zone of the system's constraints can give. */
struct zone_space *system_zone_space(const struct system *system, enum simd simd);

/* False if nothing is left. */
bool zone_constrain_by_atoms(struct zone_space *space, struct zone *zone,
                             const struct clock_atom *atoms, size_t count);
