/* export.h: an automaton as a network of one process, for the writers. */
#pragma once

#include "core/game/automaton.h"

/* Its locations are built, and its edges only set clocks to 0. With `has_channels`, as UPPAAL
 * needs, each letter is a channel and accepting locations have names that say so. Location i keeps
 * its number. If none accepts, an unreachable one is added that does. `diag`, unless it is NULL,
 * gets a warning for each letter whose usual written name is taken. */
struct network *automaton_to_network(const struct automaton *automaton, bool has_channels,
                                     struct diag *diag);
