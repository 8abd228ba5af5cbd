/* fixpoint.h: runs of the attractor, for a term whose operands can be evaluated. Collective. */
#pragma once

#include "core/ctl/evaluator.h"
#include "parallel/series.h"

struct desk {
    struct ledger *inbox; /* marked by destination; EG keeps all that it has heard */
    struct ledger *outbox;
    union {
        uint32_t distance; /* above that of all the news heard */
        uint32_t refuge;   /* EG: a certain destination that has lost nothing, or NO_EXIT */
    };
};

/* How far a fixpoint has come. All but the series is 0 at first, and the caller's to free. */
struct pass {
    struct series *series;
    struct desk *desks; /* by vertex */
    size_t most_bounds; /* of a zone that is told in this pass */
    atomic_bool has_withheld;
};

/* On any rank. */
bool pass_has_withheld(struct pass *pass, const struct findings *findings);

struct fixpoint {
    struct findings *findings;
    struct pass *pass;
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
enum search_end fixpoint_seek(struct graph *graph, struct findings *findings, struct pass *pass,
                              const struct term *term, bool *is_found);
