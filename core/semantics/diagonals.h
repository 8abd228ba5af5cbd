/* diagonals.h: the constraints on differences of clocks that a network can test.
 *
 * Time does not change a difference, so each state carries one bit for each. When a clock is reset,
 * the new bit is a plain test of the other clock, and the zone is split on it (Berard, Diekert,
 * Gastin and Petit, 1998). Zones thus never meet a diagonal, and LU bounds stay sound. */
#pragma once

#include "core/eval/machine.h"
#include "core/semantics/survey.h"

enum { MAX_DIAGONALS = 4096 };

/* The diagonals of two clocks: tests[begin..end), with rising bounds. */
struct clock_pair {
    uint32_t first, second, begin, end;
};

struct diagonals {
    struct clock_test *tests; /* sorted, each with first < second */
    struct clock_pair *pairs;
    size_t count, pair_count;
    bool is_partial; /* code may ask for others; see core/semantics/lessons.h */
};

/* Gives NULL, or why the network's diagonals cannot be handled. Allocates in `pool`. */
const char *diagonals_find(const struct survey *survey, struct pool *pool,
                           struct diagonals *diagonals);

/* Makes it a fault for code to ask for a diagonal that is not among them. */
void diagonals_guard_program(const struct diagonals *diagonals, struct program *program);

/* The number of the diagonal that is `test`, or its negation. It must be among them. */
size_t diagonals_lookup(const struct diagonals *diagonals, struct clock_test test,
                        bool *is_negated);
/* `pair_count` if the two have none. */
size_t diagonals_pair_of(const struct diagonals *diagonals, uint32_t one, uint32_t other);
