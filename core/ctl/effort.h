/* effort.h: how much of the state space a formula is tried on, and how finely. Each attempt is
 * sound, and one that does not decide the formula is followed by a dearer one. */
#pragma once

#include "core/ctl/outline_space.h"

struct effort {
    int64_t budget; /* for the search of outlines */
    /* Outlines have L = U, and so no points that are stuck sooner than real ones. */
    bool is_fine;
    bool is_patient; /* fixpoints are not given up when their sets grow ragged */
    bool is_last_round;
};

struct effort effort_first(void);

/* See struct findings. */
int64_t effort_patience(const struct effort *effort, const struct outlines *outlines);

/* After an attempt on these outlines, which ended without a verdict or was given up. */
void effort_raise(struct effort *effort, const struct outlines *outlines, bool was_given_up);

/* So that a resumed run skips the attempts that came to nothing. The second is false if there is no
 * such bookmark. */
void effort_bookmark(const struct effort *effort, struct checkpoint *checkpoint, uint64_t key);
bool effort_resume(struct effort *effort, const struct checkpoint *checkpoint, uint64_t key);
