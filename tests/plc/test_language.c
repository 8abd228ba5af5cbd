#include "tests/plc/support.h"

#define PROGRAM(variables, code) "PROGRAM p VAR " variables " END_VAR " code " END_PROGRAM"
#define TEST(name) static void name(void **state G_GNUC_UNUSED)

static void holds(const char *text, const char *query)
{
    expect_verdict((struct trial){text, .query = query}, VERDICT_SATISFIED);
}

static void fails(const char *text, const char *query)
{
    expect_verdict((struct trial){text, .query = query}, VERDICT_VIOLATED);
}

static void is_refused(const char *text, const char *query, enum verdict verdict, const char *words)
{
    expect_reason((struct trial){text, .query = query}, verdict, words);
}

TEST(integers_are_computed_wide_and_wrap_when_stored)
{
    holds(PROGRAM("a : SINT := 100; b, c : SINT; d : DINT; u : UDINT; l : ULINT;",
                  "b := a + a; c := (a + a) / 4; d := ADD(a, a); u := 0; u := u - 1; l := 0; l := "
                  "l - 1;"),
          "A[] b = -56 and c = 50 and d = -56 and u = 4294967295 and l > 1 and -7 / 2 = -3 and -7 "
          "MOD 2 = -1");
    holds(PROGRAM("b : BYTE := 16#81; w : WORD;", "w := 0; w.3 := TRUE;"),
          "A[] ROL(b, 1) = 3 and SHR(b, 7) = 1 and SHL(b, 1) = 2 and (NOT b) = 2#0111_1110 and w = "
          "8 and b.7");
    holds(
        PROGRAM("", ""),
        "A[] LIMIT(MX := 5, IN := 9, MN := 1) = 5 and MUX(2, 7, 8, 9) = 9 and SEL(TRUE, 1, 2) = 2 "
        "and ABS(INT#-4) = 4 and T#1h_30m = TIME#5400S and T# 250ms = T#0.25s and 2 * T#1s = 2s");
}

TEST(an_inverted_literal_has_the_width_of_what_it_meets)
{
    holds(PROGRAM("b : BYTE := 16#F0; w : WORD := 16#FFF0; v : WORD; i : INT := -16; e : BOOL;",
                  "v := (w OR NOT 16#00FF) / 256; e := EQ(NOT 16#000F, w);"),
          "A[] e and v = 255 and w = (NOT 16#000F) and b = (NOT 16#0F) and i = (NOT 15) and w = "
          "((NOT 3) AND (NOT 12)) and w <> -16");
}

TEST(literals_are_not_cut_to_a_narrower_type)
{
    holds(PROGRAM("g AT %IX0.0 : BOOL; s : SINT := 1; m, n, k : INT; l : LWORD;",
                  "m := MAX(SEL(g, 0, 1000), s); n := SEL(g, s, SEL(g, 0, 1000)); k := MUX(2 * "
                  "BOOL_TO_INT(g), s, 0, 1000); l := SHR(16#1_0000_0000, 4);"),
          "A[] m = 1 + 999 * BOOL_TO_INT(g) and n = m and k = m and l = 16#1000_0000");
}

TEST(a_var_in_out_takes_only_its_own_type)
{
#define BUMP(type)                                                                                 \
    "FUNCTION_BLOCK bump VAR_IN_OUT n : INT; END_VAR n := 7; END_FUNCTION_BLOCK " PROGRAM(         \
        "f : bump; v : " type ";", "f(n := v);")
    holds(BUMP("INT"), "A[] v = 7");
    is_refused(BUMP("SINT"), "A[] v = 7", VERDICT_ERROR,
               "VAR_IN_OUT of type INT, but this is SINT");
    is_refused(BUMP("REAL"), "A[] v = 7", VERDICT_ERROR, "but this is REAL");
}

TEST(reals_and_conversions_follow_the_dialect)
{
    const char *text =
        PROGRAM("raw AT %IW0 : INT; high : BOOL;", "high := INT_TO_REAL(raw) * 0.5 > 100.0;");
    holds(text, "A[] high = (raw > 200)");
    holds(text, "A[] REAL_TO_INT(2.5) = 2 and TIME_TO_DINT(T#2500ms) = 2 and TRUNC(-1.7) = -1");
    expect_verdict(
        (struct trial){text, .query = "A[] REAL_TO_INT(2.5) = 3 and TIME_TO_DINT(T#2500ms) = 2500",
                       .dialect = DIALECT_CODESYS},
        VERDICT_SATISFIED);
}

TEST(loops_arrays_and_structures_run)
{
    holds("TYPE pair : STRUCT a : INT := 2; b : ARRAY[1..2, 0..1] OF INT := [1, 2(5), 7]; "
          "END_STRUCT; END_TYPE " PROGRAM(
              "s, t : pair; i, j, sum : INT;",
              "t := s; sum := 0; FOR i := 2 TO 1 BY -1 DO FOR j := 0 TO 1 DO sum := sum + t.b[i, "
              "j]; END_FOR; END_FOR;"
              "REPEAT sum := sum + t.a; IF sum > 21 THEN EXIT; END_IF; UNTIL FALSE END_REPEAT;"),
          "A[] sum = 22");
    const char *count =
        PROGRAM("n AT %IB0 : USINT; i, sum : INT;",
                "sum := 0; i := 0; WHILE i < n DO i := i + 1; sum := sum + 2; END_WHILE;");
    holds(count, "A[] sum = 2 * n");
    holds(count, "E<> sum = 510");
    holds(PROGRAM("go : ARRAY[0..1] OF BOOL; t : ARRAY[0..1] OF TON; i : INT;",
                  "FOR i := 0 TO 1 DO t[i](IN := go[i], PT := T#1s * (i + 1)); END_FOR;"),
          "A[] t[1].Q = held(go[1], 2s)");
}

TEST(blocks_keep_their_state_and_functions_do_not)
{
    const char *text = "FUNCTION next : INT VAR_INPUT x : INT; END_VAR VAR k : INT := 1; END_VAR k "
                       ":= k + 1; next := x + k; END_FUNCTION "
                       "FUNCTION_BLOCK tally VAR_INPUT up : BOOL R_EDGE; step : INT; END_VAR "
                       "VAR_IN_OUT n : INT; END_VAR "
                       "IF up AND n < 6 THEN n := n + step; END_IF; END_FUNCTION_BLOCK " PROGRAM(
                           "b : BOOL; t : tally := (step := 3); m, r : INT;",
                           "t(up := b, n := m); r := next(next(m));");
    holds(text, "A[] r = m + 4 and (m > prev(m) imply rose(b)) and m MOD 3 = 0");
    holds(text, "E<> m = 6");
}

TEST(run_time_errors_have_a_trace_if_they_matter)
{
    const char *divides =
        PROGRAM("d AT %IW0 : INT; q : INT; a, b : BOOL;", "q := 100 / d; b := a;");
    is_refused(divides, "A[] q <= 100", VERDICT_ERROR, "division by zero, in scan 1");
    holds(divides, "A[] a = b");
    fails(divides, "A[] b");
    expect_verdict((struct trial){divides, .query = "A[] q <= 100", .assumption = "d <> 0"},
                   VERDICT_SATISFIED);
    expect_verdict((struct trial){divides, .query = "A[] a = b", .is_unreduced = true},
                   VERDICT_ERROR);
    is_refused(PROGRAM("v : ARRAY[0..2] OF INT; i : INT;", "v[i] := 1; i := i + 1;"),
               "A[] v[0] = 1", VERDICT_ERROR, "outside 0..2, in scan 4");
    const char *hangs = PROGRAM("a, b : BOOL;", "WHILE a DO b := NOT b; END_WHILE;");
    is_refused(hangs, "A[] TRUE", VERDICT_ERROR, "1000000 turns");
    expect_verdict((struct trial){hangs, .query = "A[] not b", .assumption = "not a"},
                   VERDICT_SATISFIED);
}

TEST(what_is_not_understood_spoils_only_what_it_can_reach)
{
    const char *text =
        PROGRAM("level AT %ID0 : REAL; s : STRING; k : BLINK; a, b, c, d, e : BOOL;",
                "b := level > 1.0; c := s = 'x'; k(ENABLE := a); d := k.OUT; e := a;");
    is_refused(text, "A[] not b", VERDICT_UNSUPPORTED, "REAL");
    is_refused(text, "A[] not c", VERDICT_UNSUPPORTED, "STRING");
    is_refused(text, "A[] not d", VERDICT_UNSUPPORTED, "BLINK");
    holds(text, "A[] e = a");
    is_refused(PROGRAM("a : BOOL; k : Vendor;", "a := TRUE; k(x := a);"), "A[] a",
               VERDICT_UNSUPPORTED, "not in the file");
    is_refused(PROGRAM("a : BOOL;", "a := TRUE; {{ clear(); }}"), "A[] a", VERDICT_UNSUPPORTED,
               "inline C");
    is_refused(PROGRAM("a : BOOL; q : POINTER TO BOOL;", "a := TRUE; q^ := FALSE;"), "A[] a",
               VERDICT_UNSUPPORTED, "pointers");
    is_refused("FUNCTION f : BOOL VAR_INPUT x : BOOL; END_VAR f := f(x); END_FUNCTION " PROGRAM(
                   "a : BOOL;", "a := f(a);"),
               "A[] a", VERDICT_UNSUPPORTED, "recursion");
}

TEST(inputs_follow_their_four_rules)
{
    const char *text = "TYPE mode : (off := 0, on := 5); END_TYPE " PROGRAM(
        "free, r : INT; fixed : INT := 7; out AT %QX0.0 : BOOL; same AT %Q0.0 : BOOL; m : mode; b "
        ": BOOL;",
        "r := fixed; b := out OR free > 0 OR m = on;");
    holds(text, "E<> free = -32768");
    holds(text, "A[] r = 7 and not same and (m = on or m = off)");
    expect_verdict((struct trial){text, .query = "A[] r >= 1 and r <= 3", .input = "fixed=1..3"},
                   VERDICT_SATISFIED);
    expect_verdict((struct trial){text, .query = "E<> r = 3 and same", .input = "fixed=1..3,out"},
                   VERDICT_SATISFIED);
    expect_verdict((struct trial){text, .query = "A[] b", .definition = {"free", "1"}},
                   VERDICT_SATISFIED);
    expect_reason((struct trial){text, .query = "A[] b", .definition = {"r", "1"}}, VERDICT_ERROR,
                  "writes 'r'");
    holds(PROGRAM("x AT %ID0 : DINT; y AT %ID1 : DINT; b : BOOL;", "b := x > y;"),
          "E<> b and prev(not b)");
}

TEST(wide_values_are_compared_only_if_that_matters)
{
    holds(PROGRAM("x AT %ID0 : DINT; most : DINT; n : INT;",
                  "IF x > most THEN most := x; n := 3; ELSIF n > 0 THEN n := n - 1; END_IF;"),
          "A[] n >= 0 and n <= 3");
}

TEST(the_dialects_count_and_fall_differently)
{
    const char *text =
        PROGRAM("a : BOOL; c : CTU; f : F_TRIG;", "c(CU := a, PV := 2); f(CLK := FALSE);");
    holds(text, "A[] c.CV <= 2");
    holds(text, "E<> f.Q");
    expect_verdict((struct trial){text, .query = "E<> c.CV = 5", .dialect = DIALECT_CODESYS},
                   VERDICT_SATISFIED);
    expect_verdict((struct trial){text, .query = "E<> f.Q", .dialect = DIALECT_CODESYS},
                   VERDICT_VIOLATED);
}

TEST(qualifiers_keep_their_times)
{
    const char *text = PROGRAM(
        "go, l, sd, ds, sl, pulse : BOOL;",
        "INITIAL_STEP s0: END_STEP TRANSITION FROM s0 TO s1 := go; END_TRANSITION "
        "STEP s1: l(L, T#20ms); sd(SD, T#80ms); ds(DS, T#80ms); sl(SL, T#70ms); pulse(P); END_STEP "
        "TRANSITION FROM s1 TO s2 := s1.T >= T#50ms; END_TRANSITION STEP s2: END_STEP");
    holds(text, "A[] pulse = rose(s1.X) and l = recent(pulse, 10ms) and sl = recent(pulse, 60ms)");
    holds(text, "A[] not ds and sd = held(not s0.X, 80ms) and (s2.X imply s1.T = 50ms)");
    expect_verdict(
        (struct trial){text, .query = "A[] rose(s1.X) imply prev(go)", .dialect = DIALECT_CODESYS},
        VERDICT_SATISFIED);
}

TEST(any_pou_can_run_alone)
{
    const char *text =
        "FUNCTION f : INT VAR_INPUT x : BOOL; END_VAR VAR k : INT; END_VAR k := k + 1; f := k; "
        "END_FUNCTION "
        "FUNCTION_BLOCK b VAR_IN_OUT n : SINT; END_VAR n := MAX(n, 3); END_FUNCTION_BLOCK";
    expect_verdict((struct trial){text, .query = "A[] f = 1", .pou = "f"}, VERDICT_SATISFIED);
    expect_verdict((struct trial){text, .query = "A[] n >= 3", .pou = "b"}, VERDICT_SATISFIED);
    expect_verdict((struct trial){text, .query = "A[] n = 3", .pou = "b"}, VERDICT_VIOLATED);
}

TEST(programs_share_globals_and_run_by_priority)
{
    const char *text =
        "PROGRAM w VAR_EXTERNAL g : BOOL; END_VAR VAR x : BOOL; END_VAR g := x; END_PROGRAM "
        "PROGRAM r VAR_EXTERNAL g : BOOL; END_VAR VAR x : BOOL; END_VAR x := g; END_PROGRAM "
        "CONFIGURATION c RESOURCE q ON plc TASK late(INTERVAL := T#10ms, PRIORITY := 2); "
        "TASK early(INTERVAL := T#10ms, PRIORITY := 1); PROGRAM one WITH late : w; "
        "PROGRAM two WITH early : r; END_RESOURCE END_CONFIGURATION";
    holds(text, "A[] r.x = prev(w.x) and g = one.x");
    is_refused(text, "A[] x", VERDICT_ERROR, "several variables are named 'x'");
}

TEST(a_list_keeps_its_accumulator_across_jumps)
{
    holds(PROGRAM("a : BOOL; n, m : INT;",
                  "\nLD 0\nagain: ADD 3\nST n\nLT 10\nJMPCN done\nLD n\nJMP again\n"
                  "done: LD a\nJMPC big\nLD 1\nJMP out\nbig: LD n\nMUL( 2\nADD 1\n)\nout: MIN "
                  "30\nST m\n"),
          "A[] n = 12 and m = SEL(a, 1, 30)");
}

TEST(a_microsecond_tick_is_taken_when_needed)
{
    const char *text = PROGRAM("a : BOOL; t : TON;", "t(IN := a, PT := T#1500us);");
    expect_verdict((struct trial){text, .query = "A[] t.Q = held(a, 1500us)", "500us"},
                   VERDICT_SATISFIED);
    expect_verdict((struct trial){text, .query = "E<> t.ET = 1500us", "1ms"}, VERDICT_SATISFIED);
}

TEST(a_plant_drives_the_inputs)
{
    struct trial trial = {PROGRAM("full, fill : BOOL;", "fill := NOT full;"), .cycle = "100ms",
                          .plant = "bool full, fill, spilt; broadcast chan scan;"
                                   "process Tank() { clock x; state idle, rising { x <= 950 }, "
                                   "high { x <= 1200 }, done; init idle;"
                                   "trans idle -> rising { guard fill; sync scan?; assign x = 0; },"
                                   "rising -> high { guard x == 950; assign full = true; },"
                                   "high -> done { guard !fill; sync scan?; }, high -> done { "
                                   "guard x == 1200; assign spilt = true; }; }"
                                   "system Tank;"};
    trial.query = "A[] not spilt";
    expect_verdict(trial, VERDICT_SATISFIED);
    trial.query = "A[] not Tank.done";
    assert_int_equal(ask(trial).scans, 12);
    trial.cycle = "100ms..300ms";
    trial.query = "A[] not spilt";
    expect_verdict(trial, VERDICT_VIOLATED);
}

static char *two_rungs(const char *namespaces)
{
    return g_strdup_printf(
        "<project %s><pou name='p' pouType='program'><interface><localVars>"
        "<variable name='a'><type><BOOL/></type></variable><variable "
        "name='b'><type><BOOL/></type></variable>"
        "<variable name='c'><type><BOOL/></type></variable></localVars></interface><body><FBD>"
        "<inVariable localId='1'><expression>a</expression></inVariable><inVariable "
        "localId='2'><expression>b</expression></inVariable>"
        "<outVariable localId='3'><position x='0' y='90'/><connectionPointIn><connection "
        "refLocalId='1'/></connectionPointIn><expression>b</expression></outVariable>"
        "<outVariable localId='4'><position x='0' y='10'/><connectionPointIn><connection "
        "refLocalId='2'/></connectionPointIn><expression>c</expression></outVariable>"
        "</FBD></body></pou></project>",
        namespaces);
}

TEST(a_guessed_order_that_matters_gives_no_verdict)
{
    g_autofree char *newer = two_rungs("xmlns='http://www.plcopen.org/xml/tc6_0201' xmlns:ns1='n'");
    g_autofree char *older = two_rungs("xmlns:ns1='n' xmlns='http://www.plcopen.org/xml/tc6_0201'");
    is_refused(newer, "A[] c = a", VERDICT_UNKNOWN, "--rung-order");
    holds(newer, "A[] b = a");
    expect_verdict((struct trial){newer, .query = "A[] c = a", .order = RUNGS_BY_DOCUMENT},
                   VERDICT_SATISFIED);
    holds(older, "A[] c = prev(a)");
}

TEST(a_query_cannot_invert_a_number_by_mistake)
{
    const char *text = PROGRAM("n : INT; w : WORD; a, b : BOOL;",
                               "n := 6; b := NOT w = 65535; w := 0; a := TRUE;");
    is_refused(text, "A[] not n = 3", VERDICT_ERROR, "not (a = b)");
    is_refused(text, "E<> a && !n + 1 < 0", VERDICT_ERROR, "not (a = b)");
    expect_reason((struct trial){text, .query = "A[] FALSE", .assumption = "not n > 7"},
                  VERDICT_ERROR, "not (a = b)");
    holds(text, "A[] not (n = 3) and (not n) = -7 and -7 = not n and not a = FALSE and b");
}

TEST(a_missing_block_may_write_a_global_that_is_only_external)
{
    const char *text = PROGRAM("k : Vendor; a, b : BOOL; END_VAR VAR_EXTERNAL g, h : BOOL;",
                               "k(); a := g; g := FALSE; h := FALSE; b := h;");
    is_refused(text, "A[] not a", VERDICT_UNSUPPORTED, "not in the file");
    holds(text, "A[] not b");
}

TEST(a_rotation_needs_a_width)
{
    const char *text = PROGRAM("a, b : BYTE;", "a := ROL(16#81, 1); b := ROL(BYTE#16#81, 1);");
    is_refused(text, "A[] a = 3", VERDICT_UNSUPPORTED, "width");
    holds(text, "A[] b = 3");
}

TEST(a_plant_hears_the_scans_or_is_refused)
{
    struct trial trial = {PROGRAM("a : BOOL;", ""), .query = "A[] not Ear.heard"};
    trial.plant = "chan scan; process Ear() { state deaf, heard; init deaf; trans deaf -> heard { "
                  "sync scan?; }; } system Ear;";
    expect_reason(trial, VERDICT_ERROR, "broadcast chan scan");
    trial.plant =
        "broadcast chan SCAN; process Ear() { state deaf, heard; init deaf; trans deaf -> "
        "heard { sync SCAN?; }; } system Ear;";
    expect_verdict(trial, VERDICT_VIOLATED);
}

#define COUNT_TO(end) "n := 0; WHILE n < " end " DO n := n + 1; END_WHILE;"

TEST(a_long_loop_is_no_error_with_a_plant)
{
    struct trial trial = {PROGRAM("a AT %IB0 : USINT; n : INT;", COUNT_TO("a")),
                          .query = "A[] n = a",
                          .plant = "process P() { state s; init s; } system P;"};
    expect_verdict(trial, VERDICT_SATISFIED);
    /* The end is 0 or 100, but its range does not show that. */
    trial.text = PROGRAM("a AT %IX0.0 : BOOL; n, m : INT;",
                         COUNT_TO("m") "IF a THEN m := 100 - m; ELSE m := m + m - m; END_IF;");
    trial.query = "A[] n <= 100";
    expect_reason(trial, VERDICT_UNSUPPORTED, "64 turns");
    trial.text = PROGRAM("a AT %IX0.0 : BOOL; n : INT;", "WHILE a DO n := 1 - n; END_WHILE;");
    expect_reason(trial, VERDICT_ERROR, "1000000 turns");
}

TEST(no_action_hides_another)
{
    is_refused(PROGRAM("a, b : BOOL;", "INITIAL_STEP s: x(N); END_STEP ACTION x: a := TRUE; "
                                       "END_ACTION ACTION X: b := TRUE; END_ACTION"),
               "A[] not b", VERDICT_ERROR, "'X' is declared twice");
}

TEST(an_initial_value_that_is_not_constant_spoils_only_its_variable)
{
    static const char *const values[] = {"k",     "SIZEOF(k)",    "1 / 0",       "%IW3",
                                         "k + 1", "MUX(k, 1, 2)", "elsewhere(1)"};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_autofree char *text = g_strdup_printf(
            "VAR_GLOBAL sensor : BOOL; END_VAR TYPE s : STRUCT a : INT := 1 / 0; b : INT := 4; "
            "END_STRUCT END_TYPE " PROGRAM("k : INT := 3; a : INT := %s; c : INT := 5; d : INT := "
                                           "6; r : s; y : INT; z : BOOL;",
                                           "y := d; z := sensor;"),
            values[i]);
        holds(text, "A[] c = 5 and y = 6 and r.b = 4");
        holds(text, "E<> z");
        is_refused(text, "A[] a = 0", VERDICT_UNSUPPORTED, "not a plain constant");
    }
}

TEST(an_external_constant_that_is_not_in_the_file_is_unknown)
{
    const char *text =
        "PROGRAM p VAR_EXTERNAL CONSTANT most : INT; row : ARRAY[1..2] OF INT; END_VAR "
        "VAR y, z : BOOL; END_VAR y := most > 3; z := row[1] > 3; END_PROGRAM";
    is_refused(text, "A[] not y", VERDICT_UNSUPPORTED, "needs -D most=VALUE");
    is_refused(text, "A[] not z", VERDICT_UNSUPPORTED, "needs -D row=VALUE");
    expect_verdict((struct trial){text, .query = "A[] y", .definition = {"most", "4"}},
                   VERDICT_SATISFIED);
}

TEST(the_low_end_of_a_subrange_is_no_initial_value)
{
    const char *text =
        "TYPE percent : INT(0..100); END_TYPE PROGRAM p VAR CONSTANT least : INT := -2; END_VAR "
        "VAR level : percent; limit : INT(1..99) := 90; n : INT(least..5); full : BOOL; END_VAR "
        "full := level > limit; n := n; END_PROGRAM";
    holds(text, "E<> full");
    holds(text, "A[] level <= 100 and limit = 90 and n = -2");
}

/* Without a memory, the last would take 2^60 steps. */
TEST(each_constant_is_worked_out_once)
{
    g_autoptr(GString) text = g_string_new("PROGRAM p VAR CONSTANT c0 : LINT := 1; ");
    for (int i = 0; i < 60; i++) {
        g_string_append_printf(text, "c%d : LINT := c%d + c%d; ", i + 1, i, i);
    }
    holds(g_string_append(text, "END_VAR END_PROGRAM")->str, "A[] c60 = 16#1000_0000_0000_0000");
}

TEST(bad_input_is_refused_with_its_place)
{
    is_refused("PROGRAM p VAR lamp : BOOL; END_VAR\nlmap := TRUE; END_PROGRAM", "A[] TRUE",
               VERDICT_ERROR, ":2:1: 'lmap' is not declared; did you mean 'lamp'?");
    is_refused(PROGRAM("a : BOOL; n : INT;", "a := n;"), "A[] a", VERDICT_ERROR,
               "expected BOOL, but this is INT");
    is_refused(PROGRAM("a : BOOL;", ""), "A[] held(a, 5)", VERDICT_ERROR, "TIME");
    is_refused(PROGRAM("v : ARRAY[0..2000000] OF INT;", ""), "A[] TRUE", VERDICT_ERROR,
               "too large");
    g_autofree char *opening = g_strnfill(5000, '(');
    g_autofree char *deep = g_strconcat("A[] ", opening, NULL);
    is_refused(PROGRAM("", ""), deep, VERDICT_ERROR, "nested more than 1000");
    holds(PROGRAM("A, E : BOOL;", "E := A;"), "A <> E --> FALSE");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_computed_wide_and_wrap_when_stored),
        cmocka_unit_test(an_inverted_literal_has_the_width_of_what_it_meets),
        cmocka_unit_test(literals_are_not_cut_to_a_narrower_type),
        cmocka_unit_test(a_var_in_out_takes_only_its_own_type),
        cmocka_unit_test(reals_and_conversions_follow_the_dialect),
        cmocka_unit_test(loops_arrays_and_structures_run),
        cmocka_unit_test(blocks_keep_their_state_and_functions_do_not),
        cmocka_unit_test(run_time_errors_have_a_trace_if_they_matter),
        cmocka_unit_test(what_is_not_understood_spoils_only_what_it_can_reach),
        cmocka_unit_test(inputs_follow_their_four_rules),
        cmocka_unit_test(wide_values_are_compared_only_if_that_matters),
        cmocka_unit_test(the_dialects_count_and_fall_differently),
        cmocka_unit_test(qualifiers_keep_their_times),
        cmocka_unit_test(any_pou_can_run_alone),
        cmocka_unit_test(programs_share_globals_and_run_by_priority),
        cmocka_unit_test(a_list_keeps_its_accumulator_across_jumps),
        cmocka_unit_test(a_microsecond_tick_is_taken_when_needed),
        cmocka_unit_test(a_plant_drives_the_inputs),
        cmocka_unit_test(a_guessed_order_that_matters_gives_no_verdict),
        cmocka_unit_test(a_query_cannot_invert_a_number_by_mistake),
        cmocka_unit_test(a_missing_block_may_write_a_global_that_is_only_external),
        cmocka_unit_test(a_rotation_needs_a_width),
        cmocka_unit_test(a_long_loop_is_no_error_with_a_plant),
        cmocka_unit_test(a_plant_hears_the_scans_or_is_refused),
        cmocka_unit_test(no_action_hides_another),
        cmocka_unit_test(an_initial_value_that_is_not_constant_spoils_only_its_variable),
        cmocka_unit_test(an_external_constant_that_is_not_in_the_file_is_unknown),
        cmocka_unit_test(the_low_end_of_a_subrange_is_no_initial_value),
        cmocka_unit_test(each_constant_is_worked_out_once),
        cmocka_unit_test(bad_input_is_refused_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
