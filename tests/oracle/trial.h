/* trial.h: the toy of one seed, questions of every kind about it, and the oracle's answers. */
#pragma once

#include "tests/oracle/generator.h"

enum { TRIAL_QUESTIONS = 32, TRIAL_REGIONS = 2500 };

struct profile {
    const char *name;
    unsigned always, sometimes; /* features */
};

struct trial {
    struct toy *toy;
    int discrete_states;
    /* Those under non-Zeno come last. A ruling may be empty. */
    struct question questions[TRIAL_QUESTIONS];
    struct ruling rulings[TRIAL_QUESTIONS];
    int question_count;
};

/* Draws toys until one is neither faulty, trivial nor too large. Free `trial->toy`. */
void trial_draw(struct trial *trial, const struct profile *profile, uint32_t seed);

/* Removes parts of the toy for as long as it `still_fails`. */
void trial_shrink(struct toy *toy, bool (*still_fails)(void *context), void *context);
