/* trim.h: cuts an automaton over inputs and outputs down to its short ways to acceptance, and what
 * follows soon after. */
#pragma once

#include "core/game/automaton.h"

/* It keeps about this many edges, but all on the shortest ways from location 0. Inputs that leave
 * the rest are dropped, and outputs lead to a new location that allows every output and delay. So
 * whatever conformed still does. Gives whether it has cut a way to acceptance, as far as the graph
 * tells. */
bool automaton_trim(struct automaton *automaton, size_t most_edges);
