/* set_test.h: an attractor whose threads can ask whether a vertex is in one accepting set. */
#pragma once

#include "parallel/attractor.h"
#include "parallel/cycles.h"

/* The first member of what a run shares. */
struct set_test {
    const struct acceptance *acceptance;
    size_t set;
};

/* What the run's callbacks get as their worker. */
struct set_tester {
    struct set_test *test;
    void *worker;
};

struct attractor set_test_attractor(
    struct set_test *test, enum change (*seed)(void *tester, struct vertex *vertex, state_id name),
    enum change (*fold)(void *tester, struct vertex *vertex, const struct news *news));

static inline bool set_tester_accepts(const struct set_tester *tester, const struct vertex *vertex)
{
    const struct acceptance *acceptance = tester->test->acceptance;
    return !acceptance->set_count ||
           acceptance->is_in_set(tester->worker, vertex, tester->test->set);
}
