#include "tests/cli/program.h"

#include <signal.h>

/* --timeout turns a hang into a failure. A failed job need not wait a second for its ranks. */
#define MPIRUN "mpirun -q --oversubscribe --timeout 200 --mca odls_base_sigkill_timeout 0"

static void answers_do_not_depend_on_ranks(void **state)
{
    (void)state;
    assert_fischer_is_right(MPIRUN " -n 1", "");
    assert_fischer_is_right(MPIRUN " -n 2", "");
    assert_fischer_is_right(MPIRUN " -n 3", "--threads 2");
    assert_fischer_is_right(MPIRUN " -n 8", "");
}

static void only_one_rank_prints(void **state)
{
    (void)state;
    const struct run *run = run_expecting(0, MPIRUN " -n 3 foliot check examples/train-gate.xml");
    assert_int_equal(occurrences(run->out, "satisfied"), 3);

    run = run_expecting(2, MPIRUN " -n 3 foliot check missing.xml --json");
    assert_int_equal(occurrences(run->err, "error:"), 1);
    assert_non_null(run->json);

    run = run_expecting(2, MPIRUN " -n 3 foliot check --colour");
    assert_int_equal(occurrences(run->err, "--colour"), 1);
}

static void a_run_time_error_is_reported_once(void **state)
{
    (void)state;
    run_expecting(0, "sed s/2000000000/40/ endless.tck > overflow.tck");
    const struct run *run =
        run_expecting(2, MPIRUN " -n 3 foliot check overflow.tck -l never --json");
    assert_string_equal(verdicts(run), "error");
    assert_int_equal(occurrences(run->err, "error:"), 1);
    assert_int_equal(count_member(run->json, "ranks"), 3);
}

static const struct run *run_in_two_folders(void)
{
    return run_expecting(2, MPIRUN " -n 1 -wdir \"$PWD\" foliot explore m.tck : "
                                   "-n 2 -wdir \"$PWD/other\" foliot explore m.tck");
}

static void ranks_must_all_read_the_same_model(void **state)
{
    (void)state;
    run_expecting(0, "mkdir other && cp examples/press.tck m.tck");
    const struct run *run = run_in_two_folders();
    assert_contains(run->err, "rank 1");
    assert_int_equal(occurrences(run->err, "cannot read"), 1);

    run_expecting(0, "sed 's/reach >= 6/reach >= 4/' m.tck > other/m.tck");
    assert_int_equal(occurrences(run_in_two_folders()->err, "differ"), 1);
}

static void sigusr1_stops_all_ranks_cleanly(void **state)
{
    (void)state;
    const struct run *run =
        run_interrupted(SIGUSR1, MPIRUN " -n 2 foliot check endless.tck -l never --json");
    assert_string_equal(verdicts(run), "unknown");
}

static void a_memory_limit_on_one_rank_stops_all(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(3, MPIRUN " -n 1 foliot explore endless.tck --json : "
                                "-n 1 foliot explore endless.tck --json --memory-limit 64M");
    assert_contains(text_member(run->json, "reason"), "memory");
}

int main(void)
{
    g_setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", TRUE);
    g_setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", TRUE);
    /* One machine needs no search for network hardware, which is most of a short run. */
    g_setenv("OMPI_MCA_pml", "ob1", TRUE);
    /* Open MPI leaks, in plug-ins that it unloads before a suppression could name them. */
    g_setenv("LSAN_OPTIONS", "detect_leaks=0", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_do_not_depend_on_ranks),
        cmocka_unit_test(only_one_rank_prints),
        cmocka_unit_test(a_run_time_error_is_reported_once),
        cmocka_unit_test(ranks_must_all_read_the_same_model),
        cmocka_unit_test(sigusr1_stops_all_ranks_cleanly),
        cmocka_unit_test(a_memory_limit_on_one_rank_stops_all),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
