/* survey.h: the facts about a network's clocks that the analyses share. */
#pragma once

#include "core/semantics/lessons.h"

/* What a search must be able to decide about the states that it stores. Every member must be in
 * system_identity. */
struct observations {
    /* State formulas: whether some point of a state satisfies each. */
    const struct expr *const *goals;
    size_t goal_count;
    /* Whether stored zones must be equivalent to the true ones, not only simulated by them. */
    bool needs_equivalence;
    /* Waives that where it can, and then `deadlock` holds in a state if it does anywhere in the
     * invariant. Equivalence can take a hundred times the states, so this is worth a first try. */
    bool may_overstate_deadlock;
    /* Limits may then depend on variables, and only an expander can tell them: see varying.h. */
    bool may_vary_limits;
    const struct lessons *lessons; /* may be NULL */
};

struct survey {
    const struct network *network;
    const struct observations *observations;
    struct ranges *ranges;
    GArray *tests;       /* of all guards, invariants and goals */
    GArray *assignments; /* of all updates */
    GArray *stopped;
    int64_t largest_assigned;
    bool has_copies, has_priorities, overstates_deadlock;
};

void survey_init(struct survey *survey, const struct network *network,
                 const struct observations *observations);
void survey_clear(struct survey *survey);

/* What a step through this edge may assign, the network's own update hooks included. */
void survey_assignments(const struct survey *survey, const struct edge *edge, GArray *uses);
