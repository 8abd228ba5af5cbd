/* fixpoint.h: one run of the attractor, for a term whose operands can be evaluated. Collective. */
#pragma once

#include "core/ctl/evaluator.h"

struct fixpoint {
    struct findings *findings;
    const struct term *term; /* a TERM_NEXT, TERM_UNTIL or TERM_ALWAYS */
    /* The value that must be certain where the result gives it. The frontier gets the other one. */
    bool claim;
    /* Whether the result is needed only at the one initial state, with all clocks at zero. */
    bool stops_at_start;
    struct ledger **sets; /* as in struct solution; empty at first */
    /* For a TERM_UNTIL, or NULL: by vertex, its zones as they were found. Each point of an entry
     * can wait for the goal, or for an action that leads into an entry with a lower mark. */
    struct ledger **history;
};

/* SEARCH_EXHAUSTED unless a limit was reached. There may be trouble all the same. */
enum search_end fixpoint_run(struct graph *graph, const struct fixpoint *fixpoint);

/* Sets `*is_found` if the term holds at some point of a vertex of this rank. */
enum search_end fixpoint_seek(struct graph *graph, struct findings *findings,
                              const struct term *term, bool *is_found);
