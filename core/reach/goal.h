/* goal.h: state formulas, compiled to ask whether some point of a stored state satisfies them. */
#pragma once

#include "core/semantics/expander.h"

struct goal;

/* Adds code to the system's program; the goal lives as long as the system. */
const struct goal *goal_new(struct system *system, const struct expr *formula);

/* Whether the answer can differ between the states of one key. */
bool goal_reads_signature(const struct goal *goal);

/* A goal is false, and does not fail, unless this field of the key has these bits. */
struct goal_need {
    const struct field *field; /* in the program's layout; NULL if none is known */
    uint32_t bits;
};

struct goal_need goal_need(const struct goal *goal);

/* Tests goals for one thread. */
struct tester;

struct tester *tester_new(const struct system *system, enum simd simd);
void tester_free(struct tester *tester);

struct expander *tester_expander(struct tester *tester);

void tester_load(struct tester *tester, const uint64_t *key, const void *signature);
/* OUTCOME_TAKEN if the loaded state reaches the goal. */
enum outcome tester_test(struct tester *tester, const struct goal *goal);
/* After OUTCOME_FAULT. It has neither a move nor a process if the formula itself failed. */
const struct failure *tester_failure(const struct tester *tester);

/* Some points of the loaded state, at which the last test has the outcome that it gave. */
struct way {
    const struct atom_stack *atoms;
    bool needs_deadlocked, needs_live;
};

struct way tester_way(const struct tester *tester, enum outcome outcome);

/* Looks into each state where a goal's formula holds, and gives the outcome of that test. Each
 * tester opens notes of its own, and closes them when it is freed. */
struct reader {
    void *(*open)(struct reader *reader);
    enum outcome (*read)(void *notes, struct tester *tester, const struct goal *goal);
    void (*close)(void *notes);
    bool reads_clocks;
};

const struct goal *goal_with_reader(struct system *system, const struct expr *formula,
                                    struct reader *reader);

/* For readers. Clock tests must keep within the limits of the loaded state. */

enum outcome tester_evaluate(struct tester *tester, entry_point code, int64_t *value);
/* Tests the formula alone, at the points that pass these tests. */
enum outcome tester_test_where(struct tester *tester, const struct goal *goal,
                               const struct clock_test *tests, size_t count);
/* After OUTCOME_TAKEN from that: whether a point of one fixed, convex part of them passes `test`.
 */
bool tester_way_admits(struct tester *tester, struct clock_test test);
/* Whether all clocks are sure to be able to run for ever in the loaded state. */
bool tester_may_idle(struct tester *tester);
