/* Each verdict here can be read off its model. tests/oracle compares many more. */
#include "tests/cli/program.h"

static const struct run *expect(int status, const char *expected, const char *arguments)
{
    const struct run *run = run_expecting(status, "foliot check %s --json", arguments);
    assert_string_equal(verdicts(run), expected);
    return run;
}

static json_t *first_result(const struct run *run)
{
    return json_array_get(json_object_get(run->json, "results"), 0);
}

/* A process P with the locations a and b, and the clocks x and y. */
static void write_model(const char *declarations, const char *in_a, const char *edges)
{
    g_autofree char *text = g_strdup_printf("clock x, y; %s process P() { state a %s, b; init a; "
                                            "trans %s; } system P;",
                                            declarations, in_a, edges);
    scratch_write("m.xta", text);
}

static void a_run_may_idle_where_no_invariant_forbids_it(void **state)
{
    (void)state;
    write_model("", "", "a -> b { }");
    expect(1, "violated satisfied", "m.xta -q 'A<> P.b' -q 'E[] P.a'");
    write_model("", "{ x <= 2 }", "a -> b { guard x >= 1; }");
    expect(1, "satisfied violated", "m.xta -q 'A<> P.b' -q 'E[] P.a'");
}

static void a_time_lock_ends_a_run_but_creeping_does_not(void **state)
{
    (void)state;
    write_model("", "{ x <= 2 }", "a -> b { guard x < 2; }");
    expect(1, "violated", "m.xta -q 'A<> P.b'");
    expect(0, "satisfied", "m.xta -q 'A<> P.b' --non-zeno");
    write_model("", "{ x < 2 }", "a -> b { guard x < 1; }");
    expect(0, "satisfied", "m.xta -q 'A<> P.b'");
}

/* x and y are always equal, though y has no upper limit that would keep that in the zones. */
static void coarse_zones_do_not_invent_a_time_lock(void **state)
{
    (void)state;
    write_model("", "{ x <= 2 }", "a -> b { guard y >= 2; }");
    expect(0, "satisfied", "m.xta -q 'P.a --> P.b'");
}

/* Each turn makes y - x larger, and so gives a zone that the one before covers. */
static void covering_does_not_close_a_cycle(void **state)
{
    (void)state;
    write_model("", "{ y <= 3000 }",
                "a -> a { guard x >= 1; assign x = 0; }, -> b { guard y == 3000; }");
    expect(0, "satisfied", "m.xta -q 'A<> P.b'");
}

static void zeno_runs_count_unless_they_are_excluded(void **state)
{
    (void)state;
    write_model("", "{ y <= 1000000 }", "a -> a { guard x > 0; assign x = 0; }, -> b { }");
    expect(1, "violated", "m.xta -q 'A<> P.b'");
    expect(0, "satisfied", "m.xta -q 'A<> P.b' --non-zeno");
}

static void a_divergent_cycle_is_found_beside_a_zeno_one(void **state)
{
    (void)state;
    write_model("", "{ x <= 2 }", "a -> a { }, -> a { guard x == 2; assign x = 0; }, -> b { }");
    expect(1, "violated", "m.xta -q 'A<> P.b' --non-zeno --trace-file t.json");
    run_expecting(0, "foliot simulate m.xta --replay t.json");
}

static void a_deadline_runs_from_the_oldest_open_request(void **state)
{
    (void)state;
    write_model("", "{ y <= 5 }", "a -> a { guard x >= 2; assign x = 0; }, -> b { guard y >= 3; }");
    const struct run *run = expect(1, "satisfied violated",
                                   "m.xta -q 'P.a --> P.b within 5' -q 'P.a --> P.b within 4' "
                                   "--trace-file t.json");
    assert_int_equal(occurrences(run->out, "request"), 0);
    assert_contains(run->out, "the deadline that is missed begins at the start");
    run_expecting(0, "foliot simulate m.xta --replay t.json");
}

static void a_run_that_never_answers_misses_every_deadline(void **state)
{
    (void)state;
    write_model("", "{ x <= 1 }", "a -> a { }, -> b { }");
    expect(1, "violated", "m.xta -q 'P.a --> P.b within 9'");
    expect(0, "satisfied", "m.xta -q 'P.a --> P.b within 9' --non-zeno");
}

static void lateness_counts_only_on_a_maximal_run(void **state)
{
    (void)state;
    write_model("", "{ x <= 5 }", "a -> b { guard x <= 1; }");
    expect(1, "violated", "m.xta -q 'P.a --> P.b within 2'");
    expect(0, "satisfied", "m.xta -q 'P.a --> P.b within 2' --non-zeno");
    write_model("", "{ x < 5 }", "a -> b { guard x <= 1; }");
    expect(0, "satisfied", "m.xta -q 'P.a --> P.b within 2'");
}

static void errors_of_the_model_and_of_the_query_are_reported(void **state)
{
    (void)state;
    write_model("int[0,3] n;", "{ x <= 1 }", "a -> a { assign n++; }");
    const struct run *run =
        expect(2, "error error error",
               "m.xta -q 'A<> P.b' -q 'P.a --> 1 / (n - 2) == 7' -q 'P.a --> P.b within 1'");
    assert_contains(run->err, "by zero");
    assert_contains(run->err, "n = 3");
}

static void a_meta_variable_may_outlive_its_step(void **state)
{
    (void)state;
    write_model("meta int[0,3] n;", "{ x <= 1 }",
                "a -> a { guard n < 3; assign n++; }, -> b { guard n == 3; }");
    expect(0, "satisfied", "m.xta -q 'A<> P.b'");
}

static void a_stopwatch_verdict_needs_a_real_run(void **state)
{
    (void)state;
    write_model("", "{ x <= 2 && y' == 0 }", "a -> a { guard x == 2; assign x = 0; }");
    expect(1, "violated violated", "m.xta -q 'A<> P.b' -q 'E[] P.b'");
}

/* The counter has two thousand million values, and the cycle is among the first. */
static void a_short_cycle_is_found_in_a_vast_graph(void **state)
{
    (void)state;
    write_model(
        "int[0,2000000000] n;", "{ x <= 1 }",
        "a -> a { guard n < 2000000000; assign n++; }, -> a { guard n == 5000; assign n = 4998; }");
    const struct run *run = expect(1, "violated", "m.xta -q 'A<> P.b'");
    assert_in_range(count_member(first_result(run), "stored"), 5000, 100000);
}

static void limits_stop_a_graph_without_a_cycle(void **state)
{
    (void)state;
    write_model("int[0,2000000000] n;", "{ x <= 1 }", "a -> a { assign n++; }");
    const struct run *run = expect(3, "unknown", "m.xta -q 'A<> P.b' --time-limit 0.2");
    assert_contains(text_member(first_result(run), "reason"), "time limit of 0.2 s");
}

static void buchi_needs_one_cycle_through_all_labels(void **state)
{
    (void)state;
    scratch_write("m.tck", "system:s\nevent:e\nprocess:P\n"
                           "location:P:a{initial: : labels:first}\n"
                           "location:P:b{labels:second}\nlocation:P:c{labels:third}\n"
                           "location:P:d{labels:never}\n"
                           "edge:P:a:a:e\nedge:P:a:b:e\nedge:P:b:c:e\nedge:P:c:b:e\n");
    expect(
        1, "satisfied satisfied violated violated",
        "m.tck --buchi first --buchi second,third --buchi first,second --buchi never --trace some");
}

/* The verdict is the region oracle's. A tick makes guards of the receivers
 * needless on that cycle, and its trace must still heed them. */
static void a_cycle_with_ticks_has_a_trace(void **state)
{
    (void)state;
    scratch_write(
        "ticks.xta",
        "clock x0;\n"
        "int[0,2] n0 = 2;\n"
        "broadcast chan c0;\n"
        "process P2() {\n"
        "state l0, l1 {(x0 <= 5)};\n"
        "init l0;\n"
        "trans\n"
        "l0 -> l1 { sync c0!; assign n0 = ((n0 + 1) % 3); },\n"
        "l1 -> l0 { guard (x0 < 1); sync c0?; assign n0 = ((1 + n0) % 3); };\n"
        "}\n"
        "process P1() {\n"
        "state l0 {(4 > x0)}, l1 {((x0 <= 1) && (x0 <= 5))}, l2 {(x0 <= 4)}, l3 {(x0 <= 5)};\n"
        "init l0;\n"
        "trans\n"
        "l0 -> l1 { guard ((n0 + n0) > 1); sync c0!; assign n0 = 2, n0 = n0, x0 = 0; },\n"
        "l1 -> l2 { guard ((n0 <= 0) && (x0 >= 2)); sync c0?; assign x0 = 0, x0 = 0; },\n"
        "l2 -> l3 { guard (x0 >= 3); sync c0?; assign n0 = ((n0 + 2) % 3); },\n"
        "l3 -> l0 { guard ((x0 == 1) && (n0 <= 2)); sync c0?; },\n"
        "l1 -> l1 { sync c0?; assign n0 = ((n0 + 1) % 3), x0 = 0; },\n"
        "l1 -> l1 { guard (n0 >= 0); sync c0!; assign n0 = (0 + 0), n0 = n0; },\n"
        "l1 -> l1 { guard ((x0 >= 5) && (n0 < 1)); assign n0 += 2; };\n"
        "}\n"
        "process P0() {\n"
        "state l0, l1 {((x0 <= 2) && (5 >= x0))}, l2 {(x0 <= 3)};\n"
        "init l0;\n"
        "trans\n"
        "l0 -> l1 { guard (3 > x0); sync c0?; assign n0 = ((2 + n0) % 3); },\n"
        "l1 -> l2 { guard ((x0 > 1) && (x0 >= 4)); sync c0!; assign n0 = ((n0 + 1) % 3), x0 = 0; "
        "},\n"
        "l2 -> l0 { sync c0?; assign n0 = n0; },\n"
        "l2 -> l2 { sync c0!; assign n0 = n0, n0 = ((n0 + 1) % 3); },\n"
        "l2 -> l0 { guard (((x0 > 2) && ((x0 > 4) && (n0 != 2))) && (x0 >= 2)); sync c0!; assign "
        "n0 = n0; };\n"
        "}\n"
        "system P0, P1, P2;\n");
    run_expecting(1, "foliot check ticks.xta --non-zeno --order dfs --threads 1 -q 'A<> n0 == 0 && "
                     "P0.l0' --trace-file t.json");
    run_expecting(0, "foliot simulate ticks.xta --replay t.json");
}

/* Invariants force the token round the ring. Equal zones would number about 2^30. */
static void a_response_is_proved_where_equal_zones_are_exponentially_many(void **state)
{
    (void)state;
    const struct run *run = run_expecting(
        0, "examples/../bench/generate -o . fddi 30 > /dev/null && "
           "foliot check fddi-30.tck --json -q 'Station1.idle0 --> not Station1.idle0'");
    assert_string_equal(verdicts(run), "satisfied");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cycle_with_ticks_has_a_trace),
        cmocka_unit_test(a_run_may_idle_where_no_invariant_forbids_it),
        cmocka_unit_test(a_time_lock_ends_a_run_but_creeping_does_not),
        cmocka_unit_test(coarse_zones_do_not_invent_a_time_lock),
        cmocka_unit_test(covering_does_not_close_a_cycle),
        cmocka_unit_test(zeno_runs_count_unless_they_are_excluded),
        cmocka_unit_test(a_divergent_cycle_is_found_beside_a_zeno_one),
        cmocka_unit_test(a_deadline_runs_from_the_oldest_open_request),
        cmocka_unit_test(a_run_that_never_answers_misses_every_deadline),
        cmocka_unit_test(lateness_counts_only_on_a_maximal_run),
        cmocka_unit_test(errors_of_the_model_and_of_the_query_are_reported),
        cmocka_unit_test(a_meta_variable_may_outlive_its_step),
        cmocka_unit_test(a_stopwatch_verdict_needs_a_real_run),
        cmocka_unit_test(a_short_cycle_is_found_in_a_vast_graph),
        cmocka_unit_test(limits_stop_a_graph_without_a_cycle),
        cmocka_unit_test(buchi_needs_one_cycle_through_all_labels),
        cmocka_unit_test(a_response_is_proved_where_equal_zones_are_exponentially_many),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
