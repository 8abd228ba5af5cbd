#include "parallel/set_test.h"

#include "parallel/engine.h"

#include <stdlib.h>

static void *open_tester(void *shared)
{
    struct set_test *test = shared;
    struct set_tester *tester = search_allocate(sizeof *tester);
    *tester = (struct set_tester){test, test->acceptance->open(test->acceptance->shared)};
    return tester;
}

static void close_tester(void *context)
{
    struct set_tester *tester = context;
    tester->test->acceptance->close(tester->worker);
    free(tester);
}

struct attractor set_test_attractor(
    struct set_test *test, enum change (*seed)(void *tester, struct vertex *vertex, state_id name),
    enum change (*fold)(void *tester, struct vertex *vertex, const struct news *news))
{
    return (struct attractor){test, open_tester, close_tester, .seed = seed, .fold = fold};
}
