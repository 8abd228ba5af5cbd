/* solver.h: works out the fixpoints of a formula over a graph of keys, each when it is first
 * needed. If the graph has a frontier, a fixpoint errs only on the side of the value that was not
 * asked for then. With a transport, every call is collective and gives the same result on every
 * rank. Once the solver has failed, calls are harmless and their results mean nothing. */
#pragma once

#include "core/ctl/journal.h"

struct solver {
    struct findings findings;
    struct graph *graph;
    struct transport *transport;
    struct evaluator evaluator;
    struct journal journal;
    bool has_one_start;

    enum search_end end; /* SEARCH_EXHAUSTED unless a limit was reached */
    uint64_t troubles[TROUBLES];
};

/* `blank` has no vertices or solutions yet. */
struct solver *solver_new(const struct findings *blank, struct graph *graph,
                          struct transport *transport, bool has_one_start);
void solver_free(struct solver *solver);

bool solver_has_failed(const struct solver *solver);

/* Whether the whole formula is sure to have this value in an initial state, with all clocks at
 * zero. */
bool solver_proves_at_start(struct solver *solver, const struct term *term, bool holds,
                            const uint64_t *words);

/* These give a ledger to release, which is empty for a state that was not reached. The first has
 * the points where a term has a value. The second has the history of a TERM_UNTIL, as in struct
 * fixpoint; `is_from_start` says that it will be followed only from the initial state. */
struct ledger *solver_fetch(struct solver *solver, const struct term *term, bool holds,
                            const uint64_t *words);
struct ledger *solver_fetch_history(struct solver *solver, const struct term *term,
                                    bool is_from_start, const uint64_t *words);
