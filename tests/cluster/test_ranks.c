/* Runs by itself, and under mpirun with the number of ranks as its argument. */
#include "cluster/cluster.h"
#include "tests/parallel/graph_scenarios.h"
#include "tests/parallel/scenarios.h"
#include "tests/parallel/series_scenarios.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static struct cluster *cluster;
static uint64_t ranks;

static void collectives_reach_every_rank(void **state)
{
    (void)state;
    uint64_t rank = cluster_rank(cluster);
    assert_int_equal(cluster_size(cluster), ranks);
    assert_int_equal(cluster_transport(cluster) != NULL, ranks > 1);
    assert_int_equal(cluster_sum(cluster, rank + 1), ranks * (ranks + 1) / 2);
    assert_int_equal(cluster_max(cluster, rank), ranks - 1);
    cluster_broadcast(cluster, (unsigned)ranks - 1, &rank, sizeof rank);
    assert_int_equal(rank, ranks - 1);
}

int main(int argc, char **argv)
{
    ranks = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    cluster = cluster_join(&(const char *){NULL});
    if (!cluster) {
        return EXIT_FAILURE;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(collectives_reach_every_rank)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (ranks > 1) {
        failures += run_scenarios(cluster_transport(cluster), 1);
        failures += run_scenarios(cluster_transport(cluster), ranks < 8 ? 3 : 2);
        failures += run_graph_scenarios(cluster_transport(cluster), ranks < 8 ? 2 : 1);
        failures += run_series_scenarios(cluster_transport(cluster), ranks < 8 ? 2 : 1);
    }
    cluster_leave(cluster);
    return failures;
}
