/* exercise.h: a blueprint as a specification with its suite, ready to test mocks. */
#pragma once

#include "core/testgen/generate.h"
#include "core/testgen/tester.h"
#include "tests/testgen/mock.h"

/* It must not move. */
struct exercise {
    char *folder;
    struct pace pace;
    struct model *model;
    struct automaton *specification;
    struct suite *suite; /* as it was read back; NULL if there is no test */
    struct script *scripts;
    double seconds; /* to make and write the suite */
    bool is_exact;
};

/* The network is left out of the generation. `purpose` is a file's text, or NULL. It aborts on an
 * error. */
void exercise_open(struct exercise *exercise, const char *text, const char *purpose,
                   struct generation generation);
/* Reads the test when it is first asked for. */
const struct script *exercise_script(struct exercise *exercise, size_t number);
void exercise_close(struct exercise *exercise);

#define USUAL_GENERATION                                                                           \
    ((struct generation){.covers_edges = true, DEFAULT_RESOURCE, DEFAULT_RESOURCE})

/* With the defaults of testrun, in virtual time. */
struct trial exercise_trial(struct exercise *exercise, struct mock *mock, uint64_t seed);

/* Counts of tests. */
struct soundness {
    uint64_t specifications, inexact, tests, steps;
    uint64_t fair_failures; /* the mock had strayed, and its true trace shows a fault */
    uint64_t void_runs, false_failures;
};

/* Tests a wild blueprint against itself: off-line, on-line, in virtual and in real time. Every
 * third is determinized with too few resources. A false failure is described on standard error. */
void try_soundness(uint32_t seed, uint64_t steps, struct soundness *counts);

struct power {
    uint64_t specifications, inexact, unproved;
    uint64_t mutants[MUTATIONS], off_line[MUTATIONS], on_line[MUTATIONS]; /* proved, and killed */
};

/* Draws a controller, and of each kind this many mutants. */
void try_power(uint32_t seed, int location_count, int mutants, struct power *counts);
uint64_t power_sum(const uint64_t *by_mutation);
