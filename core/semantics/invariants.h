/* invariants.h: runs the invariants that are code, on an expander's target. */
#pragma once

#include "core/semantics/expander.h"

/* What they came to in recent states. */
struct invariant_cache *invariant_cache_new(const struct system *system);
void invariant_cache_free(struct invariant_cache *cache);

/* Fills the empty lists of ceilings and of stopped clocks. May push atoms, which the caller pops.
 */
enum outcome check_invariants(struct expander *expander);
