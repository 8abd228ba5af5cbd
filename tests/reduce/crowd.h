/* crowd.h: random toys that invite reductions, and questions about them. */
#pragma once

#include "tests/oracle/ruling.h"

#include <stdint.h>

enum crowd_kind {
    CROWD_SYMMETRIC,        /* members are equal up to their identifiers */
    CROWD_ALMOST_SYMMETRIC, /* but for one choice */
    CROWD_LOOSE,            /* they differ, share little, and often stop time */
    CROWD_APART,            /* they share next to nothing, but synchronise */
    CROWD_VARYING,          /* any of those, with clock bounds from variables */
    CROWD_FAILING,          /* any of those, with guards that fail in some states */
    CROWD_KINDS,
};

enum { CROWD_QUESTIONS = 7 };

struct crowd {
    char *model;                    /* it may have run-time errors */
    char *queries[CROWD_QUESTIONS]; /* the first is `A[] true` */
    struct ruling rulings[CROWD_QUESTIONS];
};

/* The rulings are empty unless the oracle is asked, and can answer. */
struct crowd crowd_draw(enum crowd_kind kind, uint32_t seed, bool asks_oracle);
void crowd_clear(struct crowd *crowd);
