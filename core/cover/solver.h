/* solver.h: Z3, in a process of its own for each question, so that it can be stopped and so that
 * no answer depends on an earlier one. */
#pragma once

#include "core/cover/term.h"

enum answer { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES };

struct question {
    const struct terms *terms;
    const struct term *formula;
    const GPtrArray *probes; /* terms whose values are wanted */
    const bool *is_free;     /* by number; the other variables keep their samples. NULL for all */
    bool blurs;              /* dear arithmetic may give anything: only a "no" means much */
    bool prefers_small;      /* wide variables are small numbers: only a "yes" means much */
    unsigned effort;         /* in Z3's own steps, which unlike time are repeatable */
    double deadline;
};

/* Float arithmetic, division, and products of two unknowns. */
bool solver_finds_dear(const struct term *term);

struct solver;

struct solver *solver_new(void);
void solver_free(struct solver *solver);
/* The effort of all questions so far. */
uint64_t solver_effort(const struct solver *solver);
/* Whether the formula can be true. If so, `values` gets one for each probe. */
enum answer solver_ask(struct solver *solver, const struct question *question, uint64_t *values);
