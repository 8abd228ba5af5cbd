/* Runs by itself and under mpirun. With the argument "kept", mpirun was told how to bind. */
#include "cluster/cluster.h"
#include "parallel/machine.h"

#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static struct cluster *cluster;
static cpu_set_t launched, joined;

static void an_explicit_binding_is_kept(void **state)
{
    (void)state;
    assert_true(CPU_EQUAL(&launched, &joined));
    assert_in_range(cluster_default_threads(cluster), 1, CPU_COUNT(&joined));
}

static void the_default_leaves_no_processor_idle(void **state)
{
    (void)state;
    cpu_set_t allowed = joined;
    if (getenv("OMPI_COMM_WORLD_SIZE")) {
        memset(&allowed, 0xff, sizeof allowed);
        assert_int_equal(sched_setaffinity(0, sizeof allowed, &allowed), 0);
        assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    }
    unsigned processors = (unsigned)CPU_COUNT(&allowed);
    unsigned ranks = cluster_size(cluster);
    uint64_t threads = cluster_sum(cluster, cluster_default_threads(cluster));
    if (machine_default_threads(processors, 1) < processors) {
        skip(); /* a quota, not the processors, sets the number */
    }
    assert_int_equal(threads, processors > ranks ? processors : ranks);
}

int main(int argc, char **argv)
{
    unsetenv("OMP_NUM_THREADS");
    sched_getaffinity(0, sizeof launched, &launched);
    cluster = cluster_join(&(const char *){NULL});
    if (!cluster) {
        return EXIT_FAILURE;
    }
    sched_getaffinity(0, sizeof joined, &joined);
    const struct CMUnitTest kept[] = {cmocka_unit_test(an_explicit_binding_is_kept)};
    const struct CMUnitTest widened[] = {cmocka_unit_test(the_default_leaves_no_processor_idle)};
    int failures = argc > 1 && strcmp(argv[1], "kept") == 0
                       ? cmocka_run_group_tests(kept, NULL, NULL)
                       : cmocka_run_group_tests(widened, NULL, NULL);
    cluster_leave(cluster);
    return failures;
}
