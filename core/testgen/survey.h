/* survey.h: what the exact runs of a specification reach. It is not collective. */
#pragma once

#include "core/reach/pace.h"
#include "core/testgen/guards.h"

/* Sets `is_taken[mark]` for each edge that some run takes, unless the pace stops. */
void survey_edges(struct automaton *specification, enum simd simd, struct pace *pace,
                  bool *is_taken);

/* Warns if some run reaches a state where delays, outputs and silent edges cannot let time go on
 * for ever. Reports a run-time error that some run meets. It gives up on a specification for which
 * that takes more than about a second, or than the limits of the `whole` job leave. */
void survey_time_locks(struct automaton *specification, const struct network *network,
                       enum simd simd, const struct pace *whole, struct diag *diag);
