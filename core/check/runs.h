/* runs.h: whether there is a maximal run of some shape. With a transport it is collective. */
#pragma once

#include "core/check/rival.h"
#include "core/eval/machine.h"

/* The predicates are specialised, and do not read `deadlock`. If they read clocks, they are tested
 * only at the instants of actions, so then only the absence of a run is certain. */
struct run_question {
    /* The run starts at a reachable point where both hold; without `entry`, at an initial one. */
    const struct expr *entry;
    struct clock_test entry_test; /* a lower bound, or ALWAYS_TRUE_TEST */
    const struct expr *stay;      /* holds all along it; may be NULL */
    /* If there are any, it has infinitely many actions and meets each infinitely often. They must
     * not be able to fail. */
    const struct expr *const *recurring;
    size_t recurring_count;

    struct rival *rival; /* or NULL */
    struct span where;
    bool wants_trace;
};

#define ALWAYS_TRUE_TEST ((struct clock_test){0, 0, DBM_ZERO})

/* Satisfied means that there is one. `spent` is what the query has cost so far. */
struct answer runs_seek(const struct network *network, const struct run_question *question,
                        const struct check_settings *settings, struct search_statistics spent);
