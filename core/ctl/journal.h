/* journal.h: the runs of the attractor that a solver has made, and the one under way, as a series
 * that a checkpoint can save. A resumed solver asks for the same runs again, and finds them done.
 */
#pragma once

#include "core/ctl/fixpoint.h"

struct deed {
    uint64_t key;
    bool is_done;
    bool is_found;        /* by fixpoint_seek */
    struct ledger **sets; /* as in struct fixpoint; NULL once they are of no more use */
    struct ledger **history;
};

struct journal {
    struct findings *findings;
    struct zone_space *space;
    GPtrArray *deeds; /* only the last may be under way */
    struct pass pass; /* of that one */
    struct series series;
};

/* Collective: takes up what a checkpoint has. SEARCH_EXHAUSTED means that nothing went wrong. */
enum search_end journal_open(struct journal *journal, struct graph *graph,
                             struct findings *findings, struct zone_space *space);
void journal_close(struct journal *journal);

/* The deed with this key, which is made if there is none. */
struct deed *journal_deed(struct journal *journal, uint64_t key);
void journal_finish(struct journal *journal, struct deed *deed);

/* Makes empty sets, unless there are some. */
void journal_provide(const struct journal *journal, struct ledger ***sets);
void journal_release(const struct journal *journal, struct ledger ***sets);
/* Releases the sets of whichever deed has them. */
void journal_spend(const struct journal *journal, struct ledger **sets);
