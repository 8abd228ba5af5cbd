/* ranks.h: the states of an automaton that can reach an accepting location, and how far each is
 * from one, after Henry, Jeron and Markey (2018).
 *
 * The tester controls inputs, delays and silent edges, and an output that a deadline forces. Each
 * ranked state can get to a lower rank: surely, or else if the implementation cooperates. */
#pragma once

#include "core/reach/pace.h"
#include "core/testgen/guards.h"

#define NO_RANK UINT32_MAX

/* A state has the rank of the first rung of its location that it satisfies. */
struct rung {
    struct conjunction where;
    uint32_t rank;         /* 0 where it accepts; it rises with the next member first */
    uint32_t cooperations; /* how often the implementation must make the right choice */
};

struct ladder {
    struct rung *rungs; /* by rising rank */
    size_t count;
    struct federation all;
};

struct ranks {
    struct ladder *ladders; /* by location */
    size_t count;
    struct pool *pool;
};

enum control {
    CONTROL_INPUTS,
    CONTROL_ALL, /* which gives the same states sooner */
};

/* Locations that are not built count for nothing. The result means nothing if the pace stops. It is
 * not collective. Its zones are those of guards_open. */
struct ranks *ranks_new(const struct automaton *automaton, enum control control, enum simd simd,
                        struct pace *pace);
void ranks_free(struct ranks *ranks);

/* The lowest rung of an initial state, or NULL. */
const struct rung *ranks_at_start(const struct ranks *ranks, const struct automaton *automaton);
