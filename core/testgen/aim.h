/* aim.h: a determinized specification, made to accept where a goal is met; and the test made of it.
 *
 * The letters of both are the inputs, the outputs and then one silent letter. A silent edge only
 * gives a verdict, from when its guard holds. */
#pragma once

#include "core/testgen/ranks.h"

#define PASS_LABEL "pass"
#define FAIL_LABEL "fail"
#define INCONC_LABEL "inconc"

struct aim {
    const bool *is_goal; /* by mark; NO_MARK stands for acceptance */
    bool needs_certainty;
    /* Whether the specification is still followed after a verdict other than Fail. Each accepting
     * location is then the twin of one that does not accept, and a large automaton is trimmed. */
    bool goes_on;
};

struct aimed {
    struct automaton *automaton; /* it points into the determinized one */
    struct ranks *ranks;
    const struct rung *start; /* NULL if the goal is out of reach */
    bool goes_on;
};

struct aimed aimed_new(const struct automaton *determinized, struct aim aim, enum simd simd,
                       struct pace *pace);
void aimed_clear(struct aimed *aimed);

/* Looks for a way to Pass that does not surely take an edge with an `is_barred` mark. If there is
 * one and `is_met` is not NULL, it gets the marks that this way surely takes. */
bool aimed_finds_way(const struct aimed *aimed, const bool *is_barred, bool *is_met);

/* The test as a TChecker model, with its verdicts as labels. NULL after reporting to `diag`. */
char *aimed_text(const struct aimed *aimed, enum simd simd, struct diag *diag);
