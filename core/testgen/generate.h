/* generate.h: off-line tests for a specification. With a transport the call is collective, and
 * gives the same suite on every rank. */
#pragma once

#include "core/game/alphabet.h"
#include "core/game/determinize.h"
#include "core/testgen/suite.h"

struct generation {
    const struct network *network; /* the specification's */
    const char *const *purposes;   /* files */
    size_t purpose_count;
    bool covers_edges;
    int32_t clock_count, max_constant; /* or DEFAULT_RESOURCE */
    bool is_patient;                   /* plays each game to its end, as `determinize` does */
    enum simd simd;
};

/* It starts the goal of a purpose. In a suite's lists, those come first. */
#define PURPOSE_PREFIX "purpose "

/* Like automaton_of_network, for one that is to be tested against. */
struct automaton *specification_of(struct network *network, struct roles roles, struct diag *diag);

/* NULL after reporting to `diag`, or if the pace has stopped. It sets the automaton's marks, and
 * takes its acceptance away. */
struct suite *suite_generate(struct automaton *specification, const struct generation *generation,
                             struct pace *pace, struct diag *diag);
