/* refine.h: more searches for a question that one search has answered, for a better trace. Together
 * they keep within the question's time limit. */
#pragma once

#include "core/reach/evidence.h"

/* A space with the question's goal alone; or with no goal and no question, if only a run-time error
 * is sought. */
struct inquiry {
    struct timed_space timed;
    struct reach_question *question;
    const struct goal *horizon; /* see struct narrowing */
    struct search_settings settings;
};

/* Tries other witnesses and other orders in place of a spurious one, with a bounded effort. */
void refine_to_real(struct inquiry *inquiry, struct evidence *evidence);

/* These give the trace a remark that says how good it is. */
void refine_to_shortest(struct inquiry *inquiry, struct evidence *evidence);
void refine_to_fastest(const struct network *network, struct reach_question *question,
                       const struct check_settings *settings);
