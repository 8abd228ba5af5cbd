#include "tests/cli/program.h"

#include <signal.h>
#include <stdlib.h>

/* --timeout turns a hang into a failure. A failed job need not wait a second for its ranks. */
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

static void a_lasso_crosses_ranks(void **state)
{
    (void)state;
    scratch_write("ring.xta",
                  "clock x; int[0,60] n; process P() { state a { x <= 1 }, b; init a; trans"
                  "  a -> a { guard n < 60; assign n++; },"
                  "  -> a { guard n == 60; assign n = 40, x = 0; }; } system P;");
    const struct run *run =
        run_expecting(1, MPIRUN " -n 3 foliot check ring.xta --json --trace-file t.json "
                                "-q 'n == 9 --> P.b' -q 'n == 9 --> n == 50'");
    assert_string_equal(verdicts(run), "violated satisfied");
    run_expecting(0, "foliot simulate ring.xta --replay t.json");
}

static const struct run *run_in_two_folders(const char *arguments)
{
    return run_expecting(2,
                         MPIRUN " -n 1 -wdir \"$PWD\" foliot explore %s : "
                                "-n 2 -wdir \"$PWD/other\" foliot explore %s",
                         arguments, arguments);
}

/* A process can always enter, need never do so, and can always leave. */
static void ranks_agree_on_the_frontier_of_a_nested_formula(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(1, MPIRUN " -n 2 foliot check examples/fischer.xta --json --threads 1 "
                                "-q 'AG (EF P(1).cs)' -q 'AG (AF P(1).cs)' -q 'EF (AG P(1).cs)'");
    assert_string_equal(verdicts(run), "satisfied violated violated");
}

static void ranks_must_all_read_the_same_model(void **state)
{
    (void)state;
    run_expecting(0, "mkdir other && cp examples/press.tck m.tck");
    const struct run *run = run_in_two_folders("m.tck");
    assert_contains(run->err, "rank 1");
    assert_int_equal(occurrences(run->err, "cannot read"), 1);

    run_expecting(0, "sed 's/reach >= 6/reach >= 4/' m.tck > other/m.tck");
    assert_int_equal(occurrences(run_in_two_folders("m.tck")->err, "differ"), 1);

    scratch_write("p.st", "PROGRAM p VAR x AT %IX0.0 : BOOL; END_VAR END_PROGRAM");
    scratch_write("plant.xta", "bool x; process P() { state a; init a; } system P;");
    run_expecting(0, "cp p.st other && sed 's/bool x/bool x = true/' plant.xta > other/plant.xta");
    assert_contains(run_in_two_folders("p.st --cycle 1s --plant plant.xta")->err, "differ");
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

/* Breadth first, the other rank would otherwise go on making states for it. */
static void a_stalled_rank_does_not_make_the_other_grow(void **state)
{
    (void)state;
    const struct run *run = run_expecting(
        3, MPIRUN
        " -n 2 foliot explore examples/fischer.xta -D N=30 --order bfs --threads 1 "
        "> log & pages() { cut -d ' ' -f 2 /proc/$1/statm; }; "
        "until set -- $(cat /proc/$!/task/$!/children); [ $# = 2 ] && [ $(pages $2) -gt 20000 ]; "
        "do sleep 0.01; done; kill -STOP $2; sleep 1; "
        "before=$(pages $1); sleep 1; echo $(($(pages $1) - before)); "
        "kill -CONT $2; kill -USR1 $!; wait $!");
    assert_in_range(strtol(run->out, NULL, 10), 0, 256);
}

static void extrema_are_gathered_from_all_ranks(void **state)
{
    (void)state;
    scratch_write("count.xta", "clock x, t; int n; process P() { state a {x <= 1}, b; init a; trans"
                               " a -> a { guard x == 1 && n < 60; assign x = 0, n += 2; },"
                               " a -> b { }; } system P;");
    const struct run *run =
        run_expecting(0, MPIRUN " -n 3 foliot check --threads 2 count.xta -q 'bounds{n < 7}: n' "
                                "-q 'sup{P.a}: t, -n' -q 'inf{n == 60}: t' -q 'sup: t'");
    assert_contains(run->out, "satisfied: [0,0] [2,2] [4,4] [6,6] (");
    assert_contains(run->out, "satisfied: <= 31, 0 (");
    assert_contains(run->out, "satisfied: >= 30 (");
    assert_contains(run->out, "satisfied: unbounded (");
}

static void the_peers_commands_print_one_result(void **state)
{
    (void)state;
    const struct run *run = run_expecting(0, MPIRUN " -n 2 verifyta -u examples/train-gate.xml");
    assert_int_equal(occurrences(run->out, "formula 1 "), 1);

    run = run_expecting(0, MPIRUN " -n 2 tck-reach -l moving -C concrete examples/press.tck");
    assert_int_equal(occurrences(run->out, "REACHABLE true"), 1);
    assert_int_equal(occurrences(run->out, "digraph"), 1);
}

int main(void)
{
    /* One machine needs no search for network hardware, which is most of a short run. */
    g_setenv("OMPI_MCA_pml", "ob1", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_do_not_depend_on_ranks),
        cmocka_unit_test(only_one_rank_prints),
        cmocka_unit_test(a_run_time_error_is_reported_once),
        cmocka_unit_test(a_lasso_crosses_ranks),
        cmocka_unit_test(ranks_agree_on_the_frontier_of_a_nested_formula),
        cmocka_unit_test(ranks_must_all_read_the_same_model),
        cmocka_unit_test(sigusr1_stops_all_ranks_cleanly),
        cmocka_unit_test(a_memory_limit_on_one_rank_stops_all),
        cmocka_unit_test(a_stalled_rank_does_not_make_the_other_grow),
        cmocka_unit_test(extrema_are_gathered_from_all_ranks),
        cmocka_unit_test(the_peers_commands_print_one_result),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
