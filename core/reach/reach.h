/* reach.h: one exploration that looks for several goals. */
#pragma once

#include "core/reach/verdict.h"

struct reach_question {
    const struct expr *goal; /* a specialised state formula */
    struct span where;
    /* For a question asked alone: only states where this may hold lead to the goal; or NULL. */
    const struct expr *horizon;
    /* Reads the states where the goal holds, which then does not count as reached; or NULL. */
    struct gauge *gauge;
    /* It is unknown if the others are settled before it. Such questions come last. */
    bool is_optional;
    bool wants_trace; /* for a witness; a run-time error always has one */
    /* Satisfied means reachable. */
    struct answer answer;
};

/* Appends the trees that a system must observe to answer it. */
void reach_list_observations(const struct reach_question *question, GPtrArray *trees);

/* With no questions, it visits every state. The answer says how the exploration itself ended:
 * satisfied unless it was cut short. */
struct answer reach(const struct network *network, struct reach_question *const *questions,
                    size_t count, const struct check_settings *settings);
