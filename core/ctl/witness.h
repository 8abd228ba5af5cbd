/* witness.h: one run that shows as much as a run can of why a formula holds or fails. Collective.
 */
#pragma once

#include "core/ctl/solver.h"
#include "core/trace/trace.h"

struct witness {
    struct trace *trace; /* replayed; NULL if there is none */
    bool is_missing;     /* a run exists, but it could not be made into a trace */
};

/* `term` must have the value `holds` in the initial state with this number. */
struct witness witness_find(struct solver *solver, const struct term *term, bool holds,
                            size_t start);
