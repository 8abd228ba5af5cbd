/* Users' text stays text in every output, and an XML file reads nothing but itself. */
#include "tests/cli/program.h"

#include <expat.h>
#include <string.h>

/* It would end a script, a comment, a CDATA section or a string of each format. */
#define BAIT "</script><bait a=\"'\\\">]]>-->&bait; */ } $end,=1 \\"
#define QUOTED_BAIT "'<bait a=\"\\\">&bait;'"

static char *read_file(const char *name)
{
    g_autofree char *path = g_build_filename(scratch_folder(), name, NULL);
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void refuse_bait(void *context G_GNUC_UNUSED, const char *tag,
                        const char **attributes G_GNUC_UNUSED)
{
    assert_string_not_equal(tag, "bait");
}

static void assert_is_xml_without_bait(const char *name)
{
    g_autofree char *text = read_file(name);
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetStartElementHandler(parser, refuse_bait);
    assert_int_equal(XML_Parse(parser, text, (int)strlen(text), XML_TRUE), XML_STATUS_OK);
    XML_ParserFree(parser);
}

static void assert_page_shows_bait_as_text(const char *name)
{
    g_autofree char *text = read_file(name);
    assert_contains(text, "bait");
    assert_null(strstr(text, "<bait"));
}

/* With the escaped bait for each '@'. */
static void write_baited(const char *name, const char *form)
{
    g_autofree char *bait = g_markup_escape_text(BAIT "\nsystem \x7F", -1);
    g_autofree char *line = g_markup_escape_text(BAIT, -1);
    g_autoptr(GString) text = g_string_new(form);
    g_string_replace(text, "//@", "//`", 0);
    g_string_replace(text, "@", bait, 0);
    g_string_replace(text, "`", line, 0);
    scratch_write(name, text->str);
}

static void comments_and_file_names_of_a_model_stay_text(void **state)
{
    (void)state;
    write_baited("in.xml",
                 "<nta><declaration>clock x; chan c; int v; //@\n</declaration><template>"
                 "<name>P</name><location id='a@'><name>a</name><label kind='comments'>@</label>"
                 "<label kind='invariant'>x &lt;= 2 //@</label></location><location id='b'/>"
                 "<init ref='a@'/><transition><source ref='a@'/><target ref='b'/>"
                 "<label kind='guard'>x &gt; 1 //@</label><label kind='comments'>@</label>"
                 "<label kind='assignment'>v = 1 //@</label></transition></template>"
                 "<system>system P;</system><queries><query><formula>A[] v == 0 //@</formula>"
                 "<comment>@</comment></query><query><formula>E&lt;&gt; @</formula></query>"
                 "</queries></nta>");
    run_expecting(0, "cp in.xml " QUOTED_BAIT ".xml");
    static const char *const networks[] = {"out.xml", "out.xta", "out.tck"};
    for (size_t i = 0; i < G_N_ELEMENTS(networks); i++) {
        run_expecting(0, "foliot convert " QUOTED_BAIT ".xml -o %s", networks[i]);
        const struct run *run = run_expecting(0, "foliot explore %s --json", networks[i]);
        assert_int_equal(count_member(run->json, "discrete_states"), 2);
    }
    assert_is_xml_without_bait("out.xml");
    run_expecting(0, "foliot convert " QUOTED_BAIT ".xml -o out.svg");
    assert_is_xml_without_bait("out.svg");
    run_expecting(0, "foliot convert " QUOTED_BAIT ".xml -o out.dot && "
                     "(! command -v dot || [ $(dot -Tplain out.dot | grep -c '^edge') = 1 ])");
    assert_string_equal(verdicts(run_expecting(2, "foliot check " QUOTED_BAIT ".xml --json "
                                                  "--report out.html --trace-file out.json")),
                        "violated error");
    assert_page_shows_bait_as_text("out.html");
    run_expecting(0, "foliot simulate in.xml --replay out.json");
}

static void names_of_a_plc_program_stay_text(void **state)
{
    (void)state;
    write_baited("in.xml",
                 "<project xmlns='http://www.plcopen.org/xml/tc6_0201'><types><pous>"
                 "<pou name='p@' pouType='program'><interface><localVars>"
                 "<variable name='@' address='%IX0.0'><type><BOOL/></type></variable>"
                 "<variable name='y'><type><BOOL/></type></variable></localVars></interface>"
                 "<body><ST><xhtml>y := %IX0.0; //@\n</xhtml></ST></body></pou></pous></types>"
                 "</project>");
    const char *check = "foliot check in.xml --cycle 1s -q 'A[] not y'";
    assert_non_null(
        run_expecting(1, "%s --json --report out.html --trace-file out.vcd", check)->json);
    assert_page_shows_bait_as_text("out.html");
    /* A dump's declaration is six words, whatever the name. */
    assert_string_equal(run_expecting(0, "awk '/^\\$var/ { print NF }' out.vcd")->out, "6\n6\n");
    run_expecting(1, "%s --trace-file out.csv", check);
    g_autofree char *table = read_file("out.csv");
    assert_contains(table, ",\"</script><bait a=\"\"'\\\"\">");
    run_expecting(
        0, "foliot convert in.xml --cycle 1s -o out.xml && foliot lint --no-queries out.xml");
    run_expecting(0, "foliot convert in.xml --cycle 1s -o out.svg");
    assert_is_xml_without_bait("out.xml");
    assert_is_xml_without_bait("out.svg");
}

/* Opening the pipe, which has no writer, would block until the timeout's status of 124. */
static void xml_reaches_no_other_file(void **state)
{
    (void)state;
    static const char *const roots[] = {"nta",
                                        "project xmlns='http://www.plcopen.org/xml/tc6_0201'"};
    static const char *const tries[][2] = {
        {"<!DOCTYPE a SYSTEM 'other'>", ""},
        {"<!DOCTYPE a SYSTEM 'other'>", "&e;"},
        {"<!DOCTYPE a [<!ENTITY e SYSTEM 'other'>]>", "&e;"},
        {"<!DOCTYPE a [<!ENTITY % e SYSTEM 'other'> %e;]>", ""},
        {"<?xml-stylesheet href='other'?>", ""},
        {"", "<include xmlns='http://www.w3.org/2001/XInclude' href='other' parse='text'/>"},
        {"", "<declaration>import \"other\" { int f(); };</declaration>"},
    };
    run_expecting(0, "mkfifo other");
    for (size_t i = 0; i < G_N_ELEMENTS(roots) * G_N_ELEMENTS(tries); i++) {
        const char *root = roots[i % 2];
        g_autofree char *text = g_strdup_printf("%s<%s>%s</%.*s>", tries[i / 2][0], root,
                                                tries[i / 2][1], (int)strcspn(root, " "), root);
        scratch_write("in.xml", text);
        assert_contains(run_expecting(2, "timeout 60 foliot lint in.xml")->err, "in.xml");
    }
}

static void every_reader_takes_files_as_windows_saves_them(void **state)
{
    (void)state;
    static const char *const filters[] = {
        "sed 's/$/\\r/; 1s/^/\\xEF\\xBB\\xBF/'",
        "sed 's/$/\\r/; 1s/utf-8/UTF-16/I' | iconv -f UTF-8 -t UTF-16"};
    static const struct {
        const char *file, *name, *command;
        int status;
    } uses[] = {
        {"examples/train-gate.xml", "A.XML", "check", 0},
        {"examples/fischer.xta", "A.XTA", "check -q 'E<> P(1).cs'", 0},
        {"examples/fischer.q", "A.Q", "check examples/fischer.xta", 0},
        {"examples/press.tck", "A.TCK", "check -l hand_inside,moving", 1},
        {"examples/plc/water.xml", "A.XML", "check --cycle 1s -q 'A[] not (L1_pump and L2_pump)'",
         0},
        {"examples/../tests/plc/cases/star_delta.st", "A.ST", "check -q 'A[] not motor.delta'", 1},
        {"examples/../tests/plc/cases/wrap.il", "A.IL", "check --cycle 1s -q 'A[] FALSE'", 1},
        {"trace.json", "A.JSON", "simulate examples/fischer.xta --replay", 0},
        {"examples/modem.words", "A.WORDS", "accepts examples/modem.tck", 0},
        {"jobs.yaml", "A.YAML", "campaign -o 'r\u00e9sultats 1'", 0},
    };
    scratch_write("jobs.yaml",
                  "jobs:\n  - model: ../\u00e9t\u00e9 2/A.XTA\n    queries: ['E<> P(1).cs']\n");
    run_expecting(0, "mkdir '\u00e9t\u00e9 2' && foliot simulate examples/fischer.xta --steps 5 "
                     "--trace-file trace.json");
    for (size_t i = 0; i < G_N_ELEMENTS(filters) * G_N_ELEMENTS(uses); i++) {
        size_t use = i / G_N_ELEMENTS(filters);
        run_expecting(
            uses[use].status, "f='\u00e9t\u00e9 2/%s'; (%s) < %s > \"$f\" && foliot %s \"$f\"",
            uses[use].name, filters[i % G_N_ELEMENTS(filters)], uses[use].file, uses[use].command);
    }
    run_expecting(0, "foliot convert examples/fischer.xta -o OUT.XML && grep -q '<nta>' OUT.XML");
}

/* Both labels lose their accents, but no location has both "caf\xE9" and "end". */
static void labels_in_an_old_encoding_are_not_confused(void **state)
{
    (void)state;
    scratch_write("old.tck",
                  "system:s\nevent:e\nprocess:P\nlocation:P:a{initial: : labels: caf\xE9}\n"
                  "location:P:b{labels: caf\xE8,end}\nedge:P:a:b:e{}\n");
    assert_contains(run_expecting(2, "foliot check old.tck -l caf\xE9,end")->err,
                    "told from others");
    run_expecting(0, "foliot check old.tck -l end");
    run_expecting(
        1, "iconv -f ISO-8859-1 -t UTF-8 old.tck | foliot check /dev/stdin -l caf\u00e9,end");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_and_file_names_of_a_model_stay_text),
        cmocka_unit_test(names_of_a_plc_program_stay_text),
        cmocka_unit_test(xml_reaches_no_other_file),
        cmocka_unit_test(every_reader_takes_files_as_windows_saves_them),
        cmocka_unit_test(labels_in_an_old_encoding_are_not_confused),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
