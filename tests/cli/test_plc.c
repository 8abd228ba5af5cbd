#include "tests/cli/program.h"

#define WATER "examples/plc/water.xml --cycle 100ms"
#define STARTS_LATE "-q 'A[] L1_pump imply held(L1_up, 5100ms)'"

#define TANK "tank.st --cycle 100ms --plant tank.xta"

static void write_tank(void)
{
    scratch_write("tank.st", "PROGRAM p VAR start, pump : BOOL; d, q : INT; END_VAR pump := start "
                             "OR pump; q := 1 / d; END_PROGRAM");
    scratch_write("tank.xta",
                  "bool pump; broadcast chan scan; process Tank() { state dry, wet; init dry; "
                  "trans dry -> wet { guard pump; sync scan?; }; } system Tank;");
}

static const char water_verdicts[] =
    "satisfied satisfied satisfied violated violated satisfied satisfied satisfied";

static void the_worked_example_fails_two_requirements(void **state G_GNUC_UNUSED)
{
    assert_string_equal(
        verdicts(run_expecting(1, "foliot check " WATER " examples/plc/water.q --json")),
        water_verdicts);
    assert_string_equal(verdicts(run_expecting(1, MPIRUN " -n 2 foliot check " WATER
                                                         " examples/plc/water.q --json")),
                        water_verdicts);
    const char *text =
        run_expecting(1, "foliot check " WATER " " STARTS_LATE " --trace shortest")->out;
    assert_contains(text, "inputs, declared as an input: H_flow");
    assert_contains(text, "49 more scans");
    assert_contains(text, "L1_pump was last written by water, rung 6");
}

static void the_converted_network_has_the_same_verdicts(void **state G_GNUC_UNUSED)
{
    /* The network takes every scan, so a short cycle would make this slow. */
    run_expecting(
        0, "foliot convert examples/plc/water.xml examples/plc/water.q --cycle 1s -o network.xml");
    assert_string_equal(verdicts(run_expecting(1, "foliot check network.xml --json")),
                        water_verdicts);
}

static void a_trace_is_saved_in_each_form(void **state G_GNUC_UNUSED)
{
    run_expecting(1, "foliot check " WATER " " STARTS_LATE
                     " --trace shortest --trace-file t.vcd --report t.html");
    assert_contains(run_expecting(0, "cat t.vcd")->out, "\n#5000\n");
    assert_contains(run_expecting(0, "cat t.html")->out, "Timing diagram");
    run_expecting(1, "foliot check " WATER " " STARTS_LATE " --trace shortest --trace-file t.csv");
    assert_contains(run_expecting(0, "cat t.csv")->out, "\r\n51,5000,0,");
    run_expecting(1, "foliot check " WATER "..130ms " STARTS_LATE " --trace-file t.json");
    assert_contains(run_expecting(0, "foliot simulate " WATER "..130ms --replay t.json")->out,
                    "legal");
    assert_contains(
        run_expecting(1, "foliot simulate examples/plc/water.xml --cycle 1s --replay t.json")->out,
        "does not fit the cycle");
    assert_contains(
        run_expecting(1, "foliot simulate " WATER "..130ms -D SP_fail=TRUE --replay t.json")->out,
        "another value");
}

/* The table is legal, and has 10^11 scans. */
static void a_limit_ends_the_replay_of_a_long_table(void **state G_GNUC_UNUSED)
{
    scratch_write("long.json",
                  "{\"results\": [{\"scan_table\": {\"version\": 1, \"columns\": [], \"rows\": ["
                  "{\"scan\": 1, \"time\": 0, \"delay\": 0},"
                  "{\"scan\": 100000000001, \"time\": 10000000000000000, \"delay\": 100000}]}}]}");
    assert_contains(
        run_expecting(3, "foliot simulate " WATER " --replay long.json --time-limit 0.1")->out,
        "the time limit");
}

static void a_finished_query_is_recalled_from_its_checkpoint(void **state G_GNUC_UNUSED)
{
    scratch_write("count.st", "PROGRAM p VAR n : LINT; END_VAR n := n + 1; END_PROGRAM");
    for (int round = 0; round < 2; round++) {
        const struct run *run = run_expecting(
            3, "foliot check count.st --cycle 1ms -q 'A[] n < 3' -q 'A[] n < 9999999999' "
               "--time-limit 0.3 --checkpoint saved --json");
        assert_string_equal(verdicts(run), "violated unknown");
        assert_contains(run->out, "scan_table");
        assert_int_equal(json_is_true(json_object_get(run->json, "resumed")), round);
    }
}

static void a_query_file_may_have_the_comments_of_st(void **state G_GNUC_UNUSED)
{
    scratch_write("st.q", "(* the pump's // note *)\n"
                          "E<> L1_pump (* one\nmore *)\n"
                          "(*\nA[] L1_pump\n*)\n"
                          "E<> L1_pump (* it's // so *) and not L1_pump\n");
    scratch_write("st.yaml",
                  "jobs: [{model: examples/plc/water.xml, cycle: 100ms, query-file: st.q}]\n");
    assert_string_equal(verdicts(run_expecting(1, "foliot check " WATER " st.q --json")),
                        "satisfied violated");
    assert_string_equal(verdicts(run_expecting(1, "foliot campaign st.yaml -o st --json")),
                        "satisfied violated");
}

static void a_campaign_takes_the_options(void **state G_GNUC_UNUSED)
{
    scratch_write("plc.yaml", "jobs:\n"
                              "  - model: examples/plc/water.xml\n"
                              "    cycle: 10ms..20ms\n"
                              "    assume: [not L1_fail, not L2_fail, not Line_swap]\n"
                              "    queries: ['E<> L1_pump', 'E<> L2_pump']\n"
                              "    expect: [violated, satisfied]\n");
    assert_string_equal(verdicts(run_expecting(0, "foliot campaign plc.yaml -o plc --json")),
                        "violated satisfied");
}

static void elements_keep_their_own_ranges_in_the_network(void **state G_GNUC_UNUSED)
{
    scratch_write("array.st",
                  "PROGRAM p VAR a : ARRAY[-1..1] OF INT; a_0 : INT; go : BOOL; END_VAR "
                  "a[-1] := 0; a[0] := 7; a_0 := 8; IF go THEN a[1] := -5; END_IF; END_PROGRAM");
    run_expecting(
        0, "foliot convert array.st --cycle 1s -q 'A[] a[0] < a_0' -q 'A[] a[1] = 0' -o array.xml");
    assert_string_equal(verdicts(run_expecting(1, "foliot check array.xml --json")),
                        "satisfied violated");
}

static void a_trace_with_a_plant_shows_what_drove_it(void **state G_GNUC_UNUSED)
{
    write_tank();
    const char *text = run_expecting(1, "foliot check " TANK " -q 'A[] not Tank.wet'")->out;
    assert_contains(text, "| start Tank.wet | pump");
    assert_contains(text, "were not sought");
}

static void the_network_can_test_a_location_of_the_plant(void **state G_GNUC_UNUSED)
{
    write_tank();
    run_expecting(0, "foliot convert " TANK
                     " -D d=1 -q 'A[] Tank.wet = prev(pump)' -q 'A[] Tank.dry' -o tank.xml");
    assert_string_equal(verdicts(run_expecting(1, "foliot check tank.xml --json")),
                        "satisfied violated");
}

static void a_sensor_at_an_output_address_is_pointed_out(void **state G_GNUC_UNUSED)
{
    scratch_write("modbus.st", "PROGRAM p VAR eye AT %QX0.0 : BOOL; belt AT %QX0.1 : BOOL; END_VAR "
                               "belt := eye OR belt; END_PROGRAM");
    assert_contains(run_expecting(0, "foliot check modbus.st --cycle 1s -q 'A[] not belt'")->err,
                    "--input eye\n");
    assert_string_equal(
        run_expecting(1, "foliot check modbus.st --cycle 1s -q 'A[] not belt' --input eye")->err,
        "");
}

static void misuse_is_named(void **state G_GNUC_UNUSED)
{
    scratch_write("bare.st", "PROGRAM p VAR a : BOOL; END_VAR END_PROGRAM");
    assert_contains(run_expecting(2, "foliot check bare.st -q 'A[] a'")->err, "--cycle");
    assert_contains(run_expecting(0, "foliot lint bare.st")->out, "cycle not given");
    assert_contains(
        run_expecting(2, "foliot check examples/fischer.xta -q 'E<> true' --cycle 1s")->err,
        "no PLC program");
    assert_contains(
        run_expecting(0, "foliot check " WATER " -q 'A[] false' --assume 'H_flow and not H_flow'")
            ->err,
        "cut every run");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_worked_example_fails_two_requirements),
        cmocka_unit_test(the_converted_network_has_the_same_verdicts),
        cmocka_unit_test(a_trace_is_saved_in_each_form),
        cmocka_unit_test(a_limit_ends_the_replay_of_a_long_table),
        cmocka_unit_test(a_finished_query_is_recalled_from_its_checkpoint),
        cmocka_unit_test(a_query_file_may_have_the_comments_of_st),
        cmocka_unit_test(a_campaign_takes_the_options),
        cmocka_unit_test(elements_keep_their_own_ranges_in_the_network),
        cmocka_unit_test(a_trace_with_a_plant_shows_what_drove_it),
        cmocka_unit_test(the_network_can_test_a_location_of_the_plant),
        cmocka_unit_test(a_sensor_at_an_output_address_is_pointed_out),
        cmocka_unit_test(misuse_is_named),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
