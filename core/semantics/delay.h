/* delay.h: how time passes in an expander's source, without an action. The source must have been
 * generated, so that its invariants and urgent guards are known not to fail. */
#pragma once

#include "core/semantics/expander.h"

/* Whether time may pass. Leaves the upper bounds that the invariants put on running clocks in
 * `ceilings`, one for each such clock. */
bool delay_survey(struct expander *expander, struct atom_stack *ceilings);

/* Writes the state of the source's points that pass the test, after resetting a clock unless that
 * is 0, and after any delay. It has level 0. False if there are no such points. */
bool delay_after_test(struct expander *expander, struct clock_test test, uint32_t reset,
                      struct successor *out);
