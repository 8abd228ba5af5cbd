/* foliot in the place of verifyta and tck-reach. */
#include "tests/cli/program.h"

#include <string.h>

static const char door[] = "clock x; process P() { state shut {x <= 5}, open, lost; urgent open;"
                           "init shut; trans shut -> open { guard x >= 2; }; } system P;\n";

static int write_models(void **state)
{
    int fault = scratch_open(state);
    scratch_write("door.xta", door);
    scratch_write("door.q", "// three queries\nE<> P.open\n\nA[] P.shut\nsup: x\n");
    return fault;
}

static void verifyta_prints_its_lines_and_succeeds_on_a_violation(void **state)
{
    (void)state;
    static const char lines[] = "\nVerifying formula 1 at door.q:2\n -- Formula is satisfied.\n"
                                "\nVerifying formula 2 at door.q:4\n -- Formula is NOT satisfied.\n"
                                "\nVerifying formula 3 at door.q:5\n -- Formula is satisfied.\n"
                                " -- Result: <= 5\n";
    assert_string_equal(run_expecting(0, "foliot verifyta door.xta door.q")->out, lines);
    const struct run *run =
        run_expecting(0, "verifyta -sqCT -S2 -o1 -n 0 -H32 -A -Z -r 7 door.xta door.q --threads 2");
    assert_string_equal(run->out, lines);
    assert_string_equal(run->err, "");
}

static void verifyta_reads_the_models_own_queries(void **state)
{
    (void)state;
    const struct run *run = run_expecting(0, "verifyta -squ examples/train-gate.xml");
    assert_contains(run->out, "Verifying formula 2 at /nta/queries/query[2]/formula\n");
    assert_int_equal(occurrences(run->out, " -- States explored : "),
                     occurrences(run->out, "Verifying"));
    run = run_expecting(0, "verifyta door.xta");
    assert_string_equal(run->out, "");
    assert_contains(run->err, "warning: door.xta has no query");
    assert_contains(run_expecting(0, "verifyta door.xta /dev/null")->err, "/dev/null has no query");
}

static void verifyta_shows_traces_on_standard_error(void **state)
{
    (void)state;
    for (int kind = 0; kind < 3; kind++) {
        const struct run *run = run_expecting(0, "verifyta -t%d door.xta door.q", kind);
        assert_int_equal(occurrences(run->err, "Showing example trace.\n"), 1);
        assert_int_equal(occurrences(run->err, "Showing counter example.\n"), 1);
        assert_null(strstr(run->out, "shut"));
    }
    const struct run *run = run_expecting(
        0, "verifyta door.xta door.q --query-index 1 --diagnostic 2 --silence-progress --summary");
    assert_int_equal(occurrences(run->out, "Verifying"), 1);
    assert_contains(run->out, "formula 2");
    assert_contains(run->err, "no trace takes less time");
}

static void verifyta_fails_without_a_verdict(void **state)
{
    (void)state;
    scratch_write("odd.q", "E<> P.nowhere\nPr[<=5](<> P.open)\nE<> P.lost\n");
    const struct run *run = run_expecting(1, "verifyta door.xta odd.q");
    assert_int_equal(occurrences(run->out, " -- Aborted.\n"), 2);
    assert_int_equal(occurrences(run->out, "is NOT satisfied"), 1);
    assert_contains(run->err, "nowhere");
    assert_contains(run->err, "formula 2: unsupported");

    scratch_write("long.q", "E<> P.b\nA[] P.a\n");
    run = run_expecting(1, "verifyta endless.tck long.q --time-limit 0.05");
    assert_contains(run->out, "long.q:1\n -- Formula MAY be satisfied.\n");
    assert_contains(run->out, "long.q:2\n -- Formula MAY NOT be satisfied.\n");
    run_expecting(1, "verifyta missing.xml");
}

static void flags_that_cannot_be_honoured_are_refused_by_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"verifyta -t0 -f trace door.xta door.q", "'-f' is unsupported"},
        {"verifyta -sXtrace door.xta door.q", "'-X' is unsupported"},
        {"verifyta -y door.xta door.q", "'-y' is unsupported"},
        {"verifyta -t3 door.xta door.q", "not '3'"},
        {"verifyta --exploration 1 door.xta door.q", "--exploration"},
        {"verifyta -E 0.01 door.xta door.q", "'-E'"},
        {"tck-reach -a reach -C graph examples/press.tck", "not 'graph'"},
        {"tck-reach -a reach -C symbolic examples/press.tck", "not 'symbolic'"},
        {"tck-reach -a ndfs examples/press.tck", "not 'ndfs'"},
        {"tck-reach -a reach -s best examples/press.tck", "not 'best'"},
        {"tck-reach -a reach examples/press.tck door.q", "unexpected argument 'door.q'"},
        {"tck-reach -a reach -l nowhere examples/press.tck", "'nowhere'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct run *run = run_expecting(1, "%s", cases[i][0]);
        assert_contains(run->err, cases[i][1]);
        assert_string_equal(run->out, "");
    }
}

static void both_have_help(void **state)
{
    (void)state;
    assert_contains(run_expecting(0, "verifyta -h")->out, "--diagnostic");
    assert_contains(run_expecting(0, "verifyta -v")->out, "foliot");
    assert_contains(run_expecting(0, "tck-reach -h")->out, "--algorithm");
}

static void tck_reach_prints_the_keys_of_its_algorithm(void **state)
{
    (void)state;
    const struct run *run =
        run_expecting(0, "tck-reach -a reach examples/press.tck | cut -d' ' -f1");
    assert_string_equal(run->out, "MEMORY_MAX_RSS\nREACHABLE\nRUNNING_TIME_SECONDS\n"
                                  "VISITED_STATES\nVISITED_TRANSITIONS\n");
    run = run_expecting(0, "foliot tck-reach -a aLU-covreach examples/press.tck | cut -d' ' -f1");
    assert_string_equal(run->out, "COVERED_STATES\nMEMORY_MAX_RSS\nREACHABLE\n"
                                  "RUNNING_TIME_SECONDS\nSTORED_STATES\nVISITED_STATES\n"
                                  "VISITED_TRANSITIONS\n");
}

static void tck_reach_succeeds_on_either_answer(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"-a covreach -l hand_inside,halted examples/press.tck", "true"},
        {"-a concur19 -s dfs --table-size 9 -l hand_inside,moving examples/press.tck", "false"},
        {"-l hand_inside,moving --algorithm=reach --labels moving < examples/press.tck", "true"},
        {"-a reach -l '' examples/press.tck", "false"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *line = g_strdup_printf("\nREACHABLE %s\n", cases[i][1]);
        assert_contains(run_expecting(0, "tck-reach %s", cases[i][0])->out, line);
    }
    const struct run *run =
        run_expecting(1, "tck-reach -a reach -l never endless.tck --time-limit 0.05");
    assert_string_equal(run->out, "");
    assert_contains(run->err, "time limit");
}

static void tck_reach_certifies_a_run(void **state)
{
    (void)state;
    scratch_write("bell.tck", "system:bell\nevent:ring\nint:1:0:9:0:n\nclock:1:x\nprocess:P\n"
                              "location:P:a{initial:}\nlocation:P:b{labels:rung}\n"
                              "location:P:c{labels:mute}\n"
                              "edge:P:a:b:ring{provided: x == 3 : do: n = 4}\n");
    static const char graph[] =
        "digraph run {\n"
        "  0 [clockval=\"$0=0,x=0\", initial=\"true\", intval=\"n=0\", labels=\"\", vloc=\"<a>\"]\n"
        "  1 [clockval=\"$0=0,x=3\", final=\"true\", intval=\"n=4\", labels=\"rung\", "
        "vloc=\"<b>\"]\n"
        "  0 -> 1 [delay=\"3\", vedge=\"<P@ring>\"]\n}\n";
    assert_contains(run_expecting(0, "tck-reach -a reach -l rung -C concrete bell.tck")->out,
                    graph);
    static const char saving[] = "tck-reach -a reach -C concrete -o run.dot bell.tck >/dev/null -l";
    assert_string_equal(run_expecting(0, "%s rung && cat run.dot", saving)->out, graph);
    assert_string_equal(run_expecting(0, "%s mute && cat run.dot", saving)->out, "");
    run_expecting(1, "%s rung -o missing/run.dot", saving);
    assert_contains(run_expecting(1, "%s rung -o bell.tck", saving)->err, "one of the inputs");
    run_expecting(0, "grep -q system:bell bell.tck");
    run_expecting(0, "sed -i 's/rung/rung,\u00e9\"/' bell.tck");
    assert_contains(run_expecting(0, "%s rung && cat run.dot", saving)->out,
                    "labels=\"rung,\u00e9\\\"\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verifyta_prints_its_lines_and_succeeds_on_a_violation),
        cmocka_unit_test(verifyta_reads_the_models_own_queries),
        cmocka_unit_test(verifyta_shows_traces_on_standard_error),
        cmocka_unit_test(verifyta_fails_without_a_verdict),
        cmocka_unit_test(flags_that_cannot_be_honoured_are_refused_by_name),
        cmocka_unit_test(both_have_help),
        cmocka_unit_test(tck_reach_prints_the_keys_of_its_algorithm),
        cmocka_unit_test(tck_reach_succeeds_on_either_answer),
        cmocka_unit_test(tck_reach_certifies_a_run),
    };
    return cmocka_run_group_tests(tests, write_models, scratch_close);
}
