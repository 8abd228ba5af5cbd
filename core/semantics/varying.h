/* varying.h: clock bounds that count with their value in the state, not with the top of their
 * range.
 *
 * A limit may rise only on a clock that is set. So such a bound holds back from its test only over
 * edges that cannot change its value, and other processes must set the clock whenever they might.
 */
#pragma once

#include "core/eval/program.h"
#include "core/semantics/survey.h"

enum { SIDE_LOWER = 1, SIDE_UPPER = 2 };

struct edge_id {
    uint32_t process, edge;
};

struct varying_bound {
    uint32_t process, clock;
    const struct expr *tree;
    int32_t top;
    uint8_t *sides; /* by location of the process: the limits that it counts for */
    /* Those that may change its value, in rising order. */
    struct edge_id *writers;
    size_t writer_count;

    /* Left for the system to fill in. */
    struct field location;
    entry_point code;
};

/* The edges that may write each variable. */
struct writers;

/* NULL if no bound of the network can vary, or if it is too large. */
struct writers *writers_find(const struct survey *survey);
void writers_free(struct writers *writers);

/* Whether the test's bound is quick to evaluate, and depends on nothing but variables of the key
 * that no update hook writes. */
bool bound_may_vary(struct writers *writers, const struct clock_use *test);

/* For such a test. It has no sides yet. */
struct varying_bound varying_bound_new(struct writers *writers, struct pool *pool, uint32_t process,
                                       const struct clock_use *test);
bool varying_bound_is(const struct varying_bound *bound, uint32_t process,
                      const struct clock_use *test);
bool varying_bound_is_written(const struct varying_bound *bound, struct edge_id edge);
