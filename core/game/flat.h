/* flat.h: a network as one automaton, whose locations are its discrete states, built on demand.
 *
 * An edge shows its channel, its event, or the first event of its sync vector. If time can be
 * stopped by urgency, a last clock that every edge resets does that. */
#pragma once

#include "core/game/alphabet.h"

/* NULL after reporting to `diag`. The network is specialised, and must outlive the automaton. */
struct automaton *automaton_of_network(struct network *network, const struct roles *roles,
                                       struct diag *diag);

bool location_has_label(const struct location *location, const char *label);
