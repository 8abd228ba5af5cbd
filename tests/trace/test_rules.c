/* The rules of the concrete semantics, one at a time, and what is said when they forbid a step. */
#include "tests/trace/support.h"

static void guards_and_invariants_bound_the_delays(void **state)
{
    (void)state;
    struct bench bench = bench_open("clock x; process P() { state a {x < 5}, b {x <= 3}, c; init a;"
                                    "trans a -> b { guard x > 1; }, a -> c { guard x == 4; }; }"
                                    "system P;");
    assert_outlook(&bench, "[0, 5) | (1, 3]: P: a -> b | 4: P: a -> c");
    bench_wait(&bench, "4.5");
    assert_outlook(&bench, "[0, 1/2)");
    assert_explanation_has(&bench,
                           "time can pass by less than 1/2: the invariant of P.a needs x < 5");
    assert_explanation_has(&bench, "-> b: afterwards the invariant of P.b needs x <= 3 (x = 9/2)");
    assert_explanation_has(&bench, "-> c: the guard needs x == 4 (x = 9/2)");
    bench_close(&bench);
}

static void the_invariants_of_processes_that_stay_count_too(void **state)
{
    (void)state;
    struct bench bench = bench_open("int n; process P() { state a, b, c; init a;"
                                    "trans a -> b { assign n = 1; }, a -> c { assign n = 2; }; }"
                                    "process Q() { state q {n < 2}; init q; } system P, Q;");
    assert_outlook(&bench, "[0, inf) | [0, inf): P: a -> b");
    assert_explanation_has(&bench, "the invariant of Q.q needs n < 2 (n = 2)");
    assert_explanation_has(&bench, "Q in q, which no edge leaves");
    bench_close(&bench);
}

static void the_failing_conjunct_is_named_with_what_it_reads(void **state)
{
    (void)state;
    struct bench bench = bench_open(
        "int a[3] = {4, 5, 6}, i = 1; bool on = true; bool low() { return i < 1; }"
        "process P() { state s, t, u, v; init s; trans s -> t { guard on && a[i] > 2 * (i + 2); },"
        "s -> u { guard !(i == 1); }, s -> v { guard on imply low(); }; } system P;");
    assert_explanation_has(&bench, "needs a[i] > 2 * (i + 2) (a[1] = 5, i = 1)");
    assert_explanation_has(&bench, "needs i != 1 (i = 1)");
    assert_explanation_has(&bench, "needs !on || low() (on = true, i = 1)");
    bench_close(&bench);
}

static void a_binary_pair_needs_two_processes_and_the_sender_updates_first(void **state)
{
    (void)state;
    struct bench bench =
        bench_open("chan c; int n = 1;"
                   "process R() { state a, b; init a; trans a -> b { guard n == 1; sync c?; assign "
                   "n *= 3; }; }"
                   "process S() { state a, b, d; init a; trans a -> b { sync c!; assign n += 1; },"
                   "a -> d { sync c?; }, b -> a { sync c!; }; } system R, S;");
    assert_outlook(&bench, "[0, inf) | [0, inf): S: a -> b, R: a -> b");
    assert_explanation_has(&bench, "-> d: no other process can send on c");
    bench_take(&bench, 1, "0");
    assert_state_has(&bench, "n = 6");
    assert_explanation_has(&bench, "-> a: no other process can receive on c");
    bench_close(&bench);
}

static void a_broadcast_takes_exactly_the_enabled_receivers(void **state)
{
    (void)state;
    struct bench bench = bench_open(
        "broadcast chan c; clock x; process S() { state a, b; init a; trans a -> b { sync c!; }; }"
        "process R() { state a, b, d {x <= 4}; init a;"
        "trans a -> b { guard x >= 1 && x < 2; sync c?; }, a -> d { guard x > 3; sync c?; }; }"
        "system S, R;");
    assert_outlook(&bench, "[0, inf) | [0, 1): S: a -> b | [1, 2): S: a -> b, R: a -> b"
                           " | [2, 3]: S: a -> b | (3, 4]: S: a -> b, R: a -> d");
    bench_close(&bench);
}

static void receivers_and_hooks_update_in_order(void **state)
{
    (void)state;
    struct bench bench = bench_open(
        "broadcast chan c; int n; before_update { n = 1 } after_update { n = 10 * n + 5 }"
        "process S() { state a; init a; trans a -> a { sync c!; assign n = 10 * n + 2; }; }"
        "process R(const int k) { state a; init a; trans a -> a { sync c?; assign n = 10 * n + k; "
        "};}"
        "A = R(4); B = R(3); system B, S, A;");
    bench_take(&bench, 1, "0");
    assert_state_has(&bench, "n = 12345");
    bench_close(&bench);
}

static void a_committed_process_must_take_part(void **state)
{
    (void)state;
    struct bench bench = bench_open(
        "chan c; process P() { state a, b; commit a; init a; trans a -> b { sync c?; }; }"
        "process Q() { state a, b, d; init a; trans a -> b { sync c!; }, a -> d { }; } system P, "
        "Q;");
    assert_outlook(&bench, "0 | 0: Q: a -> b, P: a -> b");
    assert_explanation_has(&bench, "-> d: P is in the committed location a");
    bench_close(&bench);
}

static void an_urgent_location_only_stops_time(void **state)
{
    (void)state;
    struct bench bench =
        bench_open("process P() { state a; urgent a; init a; }"
                   "process Q() { state a, b; init a; trans a -> b { }; } system P, Q;");
    assert_outlook(&bench, "0 | 0: Q: a -> b");
    assert_explanation_has(&bench, "time cannot pass: P is in the urgent location a");
    bench_close(&bench);
}

static void an_urgent_channel_stops_time_by_its_guards_alone(void **state)
{
    (void)state;
    struct bench bench =
        bench_open("urgent chan c; int n; process P() { state a, b {n == 0}; init a; trans a -> b "
                   "{ sync c!; };}"
                   "process Q() { state a; init a; trans a -> a { guard n == 1; sync c?; },"
                   "a -> a { guard n == 0; assign n = 1; }; } system P, Q;");
    assert_outlook(&bench, "[0, inf) | [0, inf): Q: a -> a");
    bench_take(&bench, 1, "2");
    assert_outlook(&bench, "0");
    assert_explanation_has(&bench, "P: a -> b can send on an urgent channel");
    bench_close(&bench);

    bench = bench_open("urgent broadcast chan c;"
                       "process P() { state a, b; init a; trans a -> b { sync c!; }; } system P;");
    assert_outlook(&bench, "0 | 0: P: a -> b");
    bench_close(&bench);
}

static void a_higher_action_blocks_only_while_it_can_be_taken(void **state)
{
    (void)state;
    struct bench bench = bench_open(
        "clock x; process L() { state a, b; init a; trans a -> b { }; }"
        "process H() { state a, b {x < 3}; init a; trans a -> b { guard x > 1; }; } system L < H;");
    assert_outlook(&bench,
                   "[0, inf) | [0, 1]: L: a -> b | (1, 3): H: a -> b | [3, inf): L: a -> b");
    bench_close(&bench);
}

static void channels_outrank_processes(void **state)
{
    (void)state;
    struct bench bench =
        bench_open("broadcast chan c; chan priority default < c;"
                   "process L() { state a, b; init a; trans a -> b { sync c!; }; }"
                   "process H() { state a, b; init a; trans a -> b { }; } system L < H;");
    assert_outlook(&bench, "[0, inf) | [0, inf): L: a -> b");
    assert_explanation_has(&bench, "L: a -> b has priority");
    bench_close(&bench);
}

static void a_weak_party_joins_if_its_location_has_the_event(void **state)
{
    (void)state;
    struct bench bench =
        bench_open("system:s\nevent:e\nprocess:P\nlocation:P:a{initial:}\nedge:P:a:a:e\n"
                   "process:Q\nlocation:Q:a{initial:}\nlocation:Q:b\nedge:Q:a:b:e\n"
                   "sync:P@e:Q@e?\n");
    assert_outlook(&bench, "[0, inf) | [0, inf): P: a -> a, Q: a -> b");
    bench_take(&bench, 1, "2");
    assert_outlook(&bench, "[0, inf) | [0, inf): P: a -> a");
    bench_close(&bench);
}

static void a_missing_party_is_named(void **state)
{
    (void)state;
    struct bench bench =
        bench_open("system:s\nevent:e\nprocess:P\nlocation:P:a{initial:}\nedge:P:a:a:e\n"
                   "process:Q\nlocation:Q:a{initial:}\nlocation:Q:b\nedge:Q:b:b:e\nsync:P@e:Q@e\n");
    assert_outlook(&bench, "[0, inf)");
    assert_explanation_has(&bench, "-> a: Q is not ready for e");
    bench_close(&bench);
}

static void copies_and_differences_are_exact(void **state)
{
    (void)state;
    struct bench bench = bench_open(
        "system:s\nevent:e\nclock:1:x\nclock:1:y\nprocess:P\nlocation:P:a{initial:}\n"
        "location:P:b\nlocation:P:c\nlocation:P:d\nedge:P:a:b:e{do: y = x + 2; x = 0}\n"
        "edge:P:b:c:e{provided: y - x > 2 && y < 4}\nedge:P:b:d:e{provided: y - x <= 2}\n");
    bench_take(&bench, 1, "1/3");
    assert_state_has(&bench, "x = 0, y = 7/3");
    assert_outlook(&bench, "[0, inf) | [0, 5/3): P: b -> c");
    bench_close(&bench);
}

static void a_stopped_clock_keeps_its_value(void **state)
{
    (void)state;
    struct bench bench = bench_open("clock x, y; process P() { state a, b {x' == 0}, c; init a;"
                                    "trans a -> b { }, b -> c { guard x >= 2; },"
                                    "b -> a { guard y - x >= 2; }; } system P;");
    bench_take(&bench, 1, "1");
    assert_outlook(&bench, "[0, inf) | [2, inf): P: b -> a");
    bench_take(&bench, 1, "3");
    assert_state_has(&bench, "x = 1, y = 4");
    bench_close(&bench);
}

static void meta_variables_outlive_their_step(void **state)
{
    (void)state;
    struct bench bench = bench_open("meta int m; process P() { state a, b, c; init a;"
                                    "trans a -> b { assign m = 7; }, b -> c { guard m == 7; }; }"
                                    "system P;");
    bench_take(&bench, 1, "0");
    assert_outlook(&bench, "[0, inf) | [0, inf): P: b -> c");
    bench_close(&bench);
}

static void the_start_is_an_initial_location_whose_invariant_holds(void **state)
{
    (void)state;
    struct bench bench =
        bench_open("system:s\nint:1:0:1:0:n\nprocess:P\nlocation:P:a\n"
                   "location:P:b{initial: : invariant: n == 1}\nlocation:P:c{initial:}\n");
    assert_state_has(&bench, "P.c");
    bench_close(&bench);
}

static void code_is_at_fault_only_where_its_clock_guard_holds(void **state)
{
    (void)state;
    struct bench bench = bench_open(
        "clock x; int[0,1] n; int a[1]; process P() { state s, t, u; init s;"
        "trans s -> t { guard x < 1; assign n = 2; }, s -> u { guard x > 2 && a[n + 1] == 0; }; }"
        "system P;");
    assert_outlook(&bench, "[0, inf) | [0, 1): P: s -> t fails | (2, inf): P: s -> u fails");
    bench_close(&bench);
}

static void going_back_undoes_a_wait_and_then_steps(void **state)
{
    (void)state;
    struct bench bench = bench_open("clock x; int n; process P() { state a; init a;"
                                    "trans a -> a { assign n++; }; } system P;");
    bench_take(&bench, 1, "1");
    bench_take(&bench, 1, "2");
    bench_wait(&bench, "4");
    simulator_go_back(bench.simulator, 2);
    assert_state_has(&bench, "at time 1: P.a\n  variables: n = 1\n  clocks: x = 1\n");
    bench_close(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guards_and_invariants_bound_the_delays),
        cmocka_unit_test(the_invariants_of_processes_that_stay_count_too),
        cmocka_unit_test(the_failing_conjunct_is_named_with_what_it_reads),
        cmocka_unit_test(a_binary_pair_needs_two_processes_and_the_sender_updates_first),
        cmocka_unit_test(a_broadcast_takes_exactly_the_enabled_receivers),
        cmocka_unit_test(receivers_and_hooks_update_in_order),
        cmocka_unit_test(a_committed_process_must_take_part),
        cmocka_unit_test(an_urgent_location_only_stops_time),
        cmocka_unit_test(an_urgent_channel_stops_time_by_its_guards_alone),
        cmocka_unit_test(a_higher_action_blocks_only_while_it_can_be_taken),
        cmocka_unit_test(channels_outrank_processes),
        cmocka_unit_test(a_weak_party_joins_if_its_location_has_the_event),
        cmocka_unit_test(a_missing_party_is_named),
        cmocka_unit_test(copies_and_differences_are_exact),
        cmocka_unit_test(a_stopped_clock_keeps_its_value),
        cmocka_unit_test(meta_variables_outlive_their_step),
        cmocka_unit_test(the_start_is_an_initial_location_whose_invariant_holds),
        cmocka_unit_test(code_is_at_fault_only_where_its_clock_guard_holds),
        cmocka_unit_test(going_back_undoes_a_wait_and_then_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
