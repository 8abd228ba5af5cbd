/* alphabet.h: the letters of a network, and the partner that its lone channels lack. */
#pragma once

#include "core/game/automaton.h"

#define SILENT_NAME "tau"

/* Lists of names that end with NULL, or NULL. The name of an array stands for all its channels. */
struct roles {
    const char *const *hidden, *const *inputs, *const *outputs;
    /* Whether each visible letter must be an input or an output. So it must if a list names any. */
    bool needs_directions;
};

static inline bool roles_are_directed(const struct roles *roles)
{
    return roles->needs_directions || roles->inputs || roles->outputs;
}

/* A copy of a network that answers on each channel that the original uses in one direction only.
 * Its last process, which does that, is new. The copy lies in the original's pool. */
struct open_network {
    struct network *network;
    uint32_t environment; /* that process */
    /* By channel or by event, and then, at `unnamed`, for an edge with neither. */
    uint32_t *letters;
    size_t unnamed;
};

/* Gives the automaton its letters. False after reporting to `diag`. */
bool alphabet_open(struct network *network, const struct roles *roles, struct automaton *automaton,
                   struct open_network *open, struct diag *diag);
