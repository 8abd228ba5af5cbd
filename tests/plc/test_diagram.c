#include "tests/plc/support.h"

#define TEST(name) static void name(void **state G_GNUC_UNUSED)
#define FROM(id) "<connectionPointIn><connection refLocalId='" #id "'/></connectionPointIn>"
#define FROM_PIN(id, pin)                                                                          \
    "<connectionPointIn><connection refLocalId='" #id "' formalParameter='" pin                    \
    "'/></connectionPointIn>"
#define READ(id, text)                                                                             \
    "<inVariable localId='" #id "'><expression>" text "</expression></inVariable>"
#define WRITE(id, wire, text)                                                                      \
    "<outVariable localId='" #id "'>" wire "<expression>" text "</expression></outVariable>"
#define PIN(name, wire) "<variable formalParameter='" name "'>" wire "</variable>"
#define BLOCK(id, type, pins)                                                                      \
    "<block localId='" #id "' typeName='" type "'><inputVariables>" pins                           \
    "</inputVariables><outputVariables>" PIN("OUT", "") "</outputVariables></block>"
#define ACTION(name, code) "<action name='" name "'><body><ST>" code "</ST></body></action>"
#define HIDDEN(guid, name) "<attribute guid='" guid "'>" name "</attribute>"

/* Of a program with the BOOLs a, b and c, and the INTs n and m. */
static void expect_of(const char *parts, const char *query, enum verdict verdict, const char *words)
{
    g_autoptr(GString) text =
        g_string_new("<project xmlns='http://www.plcopen.org/xml/tc6_0201'>"
                     "<pou name='p' pouType='program'><interface><localVars>");
    for (const char *name = "abcnm"; *name; name++) {
        g_string_append_printf(text, "<variable name='%c'><type><%s/></type></variable>", *name,
                               *name < 'm' ? "BOOL" : "INT");
    }
    g_string_append_printf(text, "</localVars></interface>%s</pou></project>", parts);
    expect_reason((struct trial){text->str, .query = query}, verdict, words);
}

TEST(a_wire_that_loops_back_gives_the_last_output)
{
    const char *parts = "<body><FBD>" READ(1, "INT#1") READ(2, "a") READ(3, "0")
        BLOCK(4, "ADD", PIN("IN1", FROM(5)) PIN("IN2", FROM(1)))
            BLOCK(5, "SEL", PIN("G", FROM(2)) PIN("IN0", FROM(4)) PIN("IN1", FROM(3)))
                WRITE(6, FROM(5), "n") "</FBD></body>";
    expect_of(parts, "A[] a imply n = 0", VERDICT_SATISFIED, "");
    expect_of(parts, "E<> n = 7 and prev(n) = 6", VERDICT_SATISFIED, "");
}

TEST(a_jump_skips_to_its_label_and_a_named_wire_carries_its_value)
{
    const char *parts = "<body><FBD>" READ(1, "a") "<connector localId='2' name='w'>" FROM(
        1) "</connector>"
           "<continuation localId='3' name='W'/><jump localId='4' label='on'>" FROM(
               3) "</jump>" READ(5, "NOT b")
               WRITE(6, FROM(5), "b") "<label localId='7' label='on'/>" WRITE(8, FROM(3),
                                                                              "c") "</FBD></body>";
    expect_of(parts, "A[] (b = prev(b)) = a and c = a", VERDICT_SATISFIED, "");
}

TEST(a_disabled_function_leaves_its_variable_alone)
{
    const char *parts = "<body><FBD>" READ(1, "a") READ(2, "m") READ(3, "10")
        BLOCK(4, "DIV", PIN("EN", FROM(1)) PIN("IN1", FROM(3)) PIN("IN2", FROM(2)))
            WRITE(5, FROM_PIN(4, "OUT"), "n") "</FBD></body>";
    expect_of(parts, "A[] a or n = prev(n)", VERDICT_ERROR, "division by zero");
    parts = "<body><FBD>" READ(1, "m &lt;&gt; 0") READ(2, "m") READ(3, "10")
        BLOCK(4, "DIV", PIN("EN", FROM(1)) PIN("IN1", FROM(3)) PIN("IN2", FROM(2)))
            WRITE(5, FROM_PIN(4, "OUT"), "n") "</FBD></body>";
    expect_of(parts, "A[] m = 0 imply n = prev(n)", VERDICT_SATISFIED, "");
}

TEST(codesys_runs_the_actions_that_its_steps_hide)
{
    /* clang-format off */
    const char *parts =
        "<actions>"
        ACTION("enter", "n := 1;") ACTION("stay", "m := n; n := 2;") ACTION("leave", "n := 3;")
        "</actions><body><SFC>"
        "<step localId='1' name='one' initialStep='true'>"
        "<addData><data name='http://www.3s-software.com/x'><attributes>"
        HIDDEN("a6b08bd8", "enter") HIDDEN("700a583f", "stay") HIDDEN("a2621e18", "leave")
        "</attributes></data></addData></step>"
        READ(2, "a")
        "<transition localId='3'>" FROM(1) "<condition>" FROM(2) "</condition></transition>"
        "<transition localId='4'>" FROM(1) "<condition>" FROM(2) "</condition></transition>"
        "<step localId='5' name='left'>" FROM(3) "</step>"
        "<step localId='6' name='right'>" FROM(4) "</step>"
        "</SFC></body>";
    /* clang-format on */
    expect_of(parts, "A[] (rose(one.X) imply m = 1) and (left.X imply n = 3) and not right.X",
              VERDICT_SATISFIED, "");
    expect_of(parts, "A[] rose(left.X) = prev(one.X and a)", VERDICT_SATISFIED, "");
}

TEST(the_pins_of_a_function_go_by_their_names)
{
    const char *parts = "<body><FBD>" READ(1, "1") READ(2, "10")
        BLOCK(3, "SUB", PIN("IN2", FROM(1)) PIN("IN1", FROM(2)))
            WRITE(4, FROM(3), "n") "</FBD></body>";
    expect_of(parts, "A[] n = 9", VERDICT_SATISFIED, "");
}

TEST(no_element_is_passed_over)
{
    expect_of("<body><LD><vendorElement localId='1'/></LD></body>", "A[] not a",
              VERDICT_UNSUPPORTED, "<vendorElement>");
    expect_of("<body><ST/><addData><data><CFC/></data></addData></body>", "A[] not a",
              VERDICT_UNSUPPORTED, "CFC");
    expect_of("<body><FBD>" WRITE(1, FROM(9), "a") "</FBD></body>", "A[] not a", VERDICT_ERROR,
              "no element has the localId 9");
    expect_of("<body><LD><contact localId='1'><variable>b</variable></contact>" WRITE(
                  2, FROM(1), "a") "</LD></body>",
              "A[] not a", VERDICT_ERROR, "nothing is wired");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wire_that_loops_back_gives_the_last_output),
        cmocka_unit_test(a_jump_skips_to_its_label_and_a_named_wire_carries_its_value),
        cmocka_unit_test(a_disabled_function_leaves_its_variable_alone),
        cmocka_unit_test(codesys_runs_the_actions_that_its_steps_hide),
        cmocka_unit_test(the_pins_of_a_function_go_by_their_names),
        cmocka_unit_test(no_element_is_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
