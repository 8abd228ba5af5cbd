/* suite.h: what is known of each goal, and the inputs and findings so far. */
#pragma once

#include "core/cover/machine.h"

#define LONGEST_RUN UINT64_C(30000000)

enum goal_status {
    GOAL_OPEN,
    GOAL_TAKEN, /* by a run of the machine; it awaits a native one */
    GOAL_COVERED,
    GOAL_INFEASIBLE,
    GOAL_HOPELESS, /* no further attempt can decide it */
};

struct finding {
    enum fault fault;
    struct position position;
    struct input *input;
    const char *statements; /* the input as C, once it has been made small */
    unsigned needs;         /* of those: see scene.h */
    bool is_confirmed;      /* a native run of them has ended badly too */
};

struct verdict {
    enum goal_status status;
    const char *layer;    /* what decided it */
    const char *reason;   /* why the last attempt did not */
    size_t test, finding; /* counted from 1; 0 for none */
    const char *blame;    /* the callee whose stub would reach it, though it is infeasible */
    bool needs_its_test;  /* no other takes it */
    struct input *nearest;
    struct approach approach; /* of the nearest */
    uint64_t nearest_steps;
    uint32_t seen_counts; /* a bit for each order of magnitude of its hits */
};

struct test {
    struct input *input;
    bool *takes; /* by goal */
    uint64_t steps;
    const char *statements; /* the input as C, once it is final */
    unsigned needs;         /* of those: see scene.h */
    bool asserts_nothing;
    const char *unrealistic_stub; /* the callee that cannot give what its stub does, or NULL */
};

struct suite {
    const struct program *program;
    const struct unit *unit;
    struct places places;
    struct machine *machine;
    struct verdict *verdicts;
    GArray *tests;         /* each took a goal that none before it did */
    GPtrArray *variety;    /* inputs that did something new, faulty ones included */
    GHashTable *dead_ends; /* the positions at which some of those ended early */
    GArray *findings;
    const char *obstacle;     /* something unsupported that has stopped a run */
    const char *defies_proof; /* why no goal may be called infeasible, or NULL */
    bool is_contradicted;
    uint64_t steps, longest_run; /* of all runs; and of those that ended well */
    size_t model_count, unfolded_count;
};

struct suite *suite_new(const struct program *program, const struct unit *unit);
void suite_free(struct suite *suite);
/* Runs the input and keeps a copy if it does anything new. `layer` gets the credit. */
const struct run *suite_try(struct suite *suite, struct input *input, const char *layer,
                            uint64_t step_limit);
/* A run has taken a goal that was proved infeasible, so the code does something that proofs do not
 * model, and none of them stands. */
void suite_withdraw_proofs(struct suite *suite);
size_t suite_count(const struct suite *suite, enum goal_status status);
