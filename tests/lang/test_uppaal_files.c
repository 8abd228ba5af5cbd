/* XML, encodings, and telling the languages apart. */
#include "tests/lang/reading.h"

#include <string.h>

#define HEAD                                                                                       \
    "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n"                                                 \
    "<!DOCTYPE nta PUBLIC '-//Uppaal Team//DTD Flat System 1.1//EN' 'flat-1_2.dtd'>\n"

/* The guard's text starts in column 21 of line 8. */
static char *model_with_guard(const char *guard)
{
    return g_strconcat(
        HEAD "<nta><declaration>// caf\u00e9\n"
             "int n; clock x;</declaration><template><name> Train </name>\n"
             "<location id='id0'><name>Safe</name><committed/></location>\n"
             "<location id='id1'><label kind='comments'>any ( text</label><urgent/></location>\n"
             "<init ref='id1'/><transition><source ref='id0'/><target ref='id1'/>\n"
             "<label kind='guard'>",
        guard,
        "</label><label kind='assignment'>// nothing</label><nail x='1' y='2'/></transition>\n"
        "</template><instantiation>T = Train();</instantiation><system>system T;</system>\n"
        "<queries><option key='a'/><query><formula/></query>"
        "<query><formula>/* no query */</formula></query>\n"
        "<query><formula>E&lt;&gt; // why\n T._id1</formula><result outcome='success'/></query>"
        "</queries></nta>",
        NULL);
}

static void xml_gives_locations_edges_and_queries(void **state)
{
    (void)state;
    g_autofree char *text = model_with_guard("<![CDATA[x < 3 &&]]> n &#62; 0");
    struct model *model = read_model(text);
    const struct process *process = &model->network->processes[0];
    assert_string_equal(process->locations[1].name, "_id1");
    assert_int_equal(process->locations[0].kind, LOCATION_COMMITTED);
    assert_int_equal(process->locations[1].kind, LOCATION_URGENT);
    assert_true(process->locations[1].is_initial);
    assert_int_equal(process->edges[0].guard->count, 2);
    assert_int_equal(model->embedded_query_count, 1);
    struct query query = model_parse_query(model, model->embedded_queries[0]);
    assert_int_equal(query.kind, QUERY_FORMULA);
    assert_string_equal(query.text, "E<> T._id1");
    assert_int_equal(span_position(query.where).line, 11);
    model_free(model);
}

static void assert_guard_refused(const char *guard, const char *message)
{
    g_autofree char *text = model_with_guard(guard);
    assert_refused(text, message);
}

static void errors_in_labels_have_their_place_in_the_file(void **state)
{
    (void)state;
    assert_guard_refused("m", ":8:21: error: unknown name 'm'\n"
                              "  in template Train, edge Safe -> _id1, guard\n");
    assert_guard_refused("x &lt; 3 &amp;&amp; m", ":8:41: error: unknown name");
    assert_guard_refused("n &gt; 0 &amp;&amp;\n  m", ":9:3: error: unknown name");
    assert_guard_refused("n and&#10;m", ":8:31: error: unknown name");
    assert_guard_refused("<![CDATA[n < m]]>", ":8:34: error: unknown name");
    assert_guard_refused("/*\u00e9*/<!-- -->m", ":8:34: error: unknown name");
    assert_guard_refused("n &lt;", ":8:27: error: expected an expression, but the text ends");
}

static void encodings_and_line_ends_change_nothing(void **state)
{
    (void)state;
    g_autofree char *plain = model_with_guard("n &gt; 0 &amp;&amp;\n  m");
    g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
    g_autofree char *windows = g_strjoinv("\r\n", lines);
    g_autofree char *marked = g_strconcat("\uFEFF", windows, NULL);
    const char *forms[][2] = {{windows, "UTF-8"},
                              {windows, "ISO-8859-1"},
                              {marked, "UTF-8"},
                              {marked, "UTF-16LE"},
                              {marked, "UTF-16BE"}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        size_t length = 0;
        g_autofree char *bytes =
            g_convert(forms[i][0], -1, forms[i][1], "UTF-8", NULL, &length, NULL);
        struct diag diag = {0};
        assert_null(read_bytes(".xml", bytes, length, NULL, &diag));
        assert_contains(diag.first_error, ":9:3: unknown name 'm'");
        diag_clear(&diag);
    }
}

static void entities_are_never_expanded(void **state)
{
    (void)state;
    assert_guard_refused("&secret;", ":8:21: error: XML entities are not read");
    assert_refused("<!DOCTYPE nta [<!ENTITY e SYSTEM 'other.txt'>]><nta>&e;</nta>",
                   "XML entities are not read");
    assert_refused("<!DOCTYPE nta [<!ENTITY e 'text'>]><nta/>", "XML entities are not read");
}

#define TEMPLATE(content)                                                                          \
    "<nta><template><name>P</name>" content "</template><system>system P;</system></nta>"
#define LOCATION "<location id='a'/><init ref='a'/>"

static void malformed_xml_names_the_cause(void **state)
{
    (void)state;
    assert_guard_refused("x < 3", ":8:24: error: the XML is malformed");
    assert_guard_refused("x < 3", "write '<' as '&lt;'");
    assert_refused("<nta><template>", "the file ends too early");
    assert_refused("\n<html/>", ":2:1: error: this is not an UPPAAL model");
    assert_refused(TEMPLATE("<location id='a'/>"), "template P has no initial location");
    assert_refused(TEMPLATE("<location/>"), "this <location> does not say which location");
    assert_refused(TEMPLATE(LOCATION "<location id='a'/>"), "there is already a location 'a'");
    assert_refused(TEMPLATE(LOCATION "<transition><source ref='a'/></transition>"),
                   "has no <target>");
    assert_refused(TEMPLATE("<location id='a'><name>n</name></location>"
                            "<location id='b'><name>n</name></location>"),
                   "already has a location named 'n'");
    assert_guard_refused("true</label><label kind='guard'>true", "already has a label of kind");
    assert_guard_refused("</label><label kind='gaurd'>true", "cannot have a label of kind 'gaurd'");
}

static bool reads_as(const char *suffix, const char *text, const char *message)
{
    struct diag diag = {0};
    struct model *model = read_bytes(suffix, text, strlen(text), NULL, &diag);
    if (message) {
        assert_contains(diag.first_error, message);
    }
    model_free(model);
    diag_clear(&diag);
    return model != NULL;
}

static void the_extension_or_else_the_content_gives_the_language(void **state)
{
    (void)state;
    const char *tchecker = "# a comment\nsystem:s\nprocess:P\nlocation:P:a{initial:}\n";
    assert_true(reads_as(".XML", "\n\n" HEAD TEMPLATE(LOCATION), NULL));
    assert_true(reads_as(".Ta", IDLE, NULL));
    assert_true(reads_as(".TXT", tchecker, NULL));
    assert_true(reads_as(".model", tchecker, NULL));
    assert_true(reads_as(".model", strchr(tchecker, '\n'), NULL));
    assert_false(reads_as(".xta", tchecker, "expected a declaration"));
    assert_false(reads_as(".st", "PROGRAM p END_PROGRAM", "not a PLC program"));
    assert_false(reads_as(".xml", "<project xmlns='http://www.plcopen.org/xml/tc6_0201'/>",
                          "not a PLC program"));
}

static void xml_is_read_in_the_encoding_that_it_declares(void **state)
{
    (void)state;
    static const char *const forms[][3] = {{"ISO-8859-1", "caf\xE9", "café"},
                                           {"windows-1252", "c\x9Cur", "cœur"},
                                           {"KOI8-R", "\xC4\xC1", "да"},
                                           {"ISO-8859-1", "café", "café"}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *text = g_strdup_printf(
            "<?xml version='1.0' encoding=\"%s\"?><nta><template><name>P</name><location id='a'>"
            "<name>%s</name></location><init ref='a'/></template><system>system P;</system></nta>",
            forms[i][0], forms[i][1]);
        struct model *model = read_model(text);
        assert_string_equal(model->network->processes[0].locations[0].name, forms[i][2]);
        model_free(model);
    }
}

static void an_unknown_encoding_gets_one_warning_at_its_first_character(void **state)
{
    (void)state;
    static const char text[] = "int n;\r\n// caf\xE9 cr\xE8me\r\n" IDLE;
    struct diag diag = {0};
    struct model *model = read_bytes(".xta", text, strlen(text), NULL, &diag);
    assert_non_null(model);
    assert_int_equal(diag.warnings, 1);
    assert_contains(diag.text->str, ":2:7: warning: the file is not in UTF-8");
    model_free(model);
    diag_clear(&diag);
}

static void positions_are_right_far_into_a_file(void **state)
{
    (void)state;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 999; i++) {
        g_string_append(text, "// é\n");
    }
    g_string_append(text, "/*");
    for (int i = 0; i < 2000; i++) {
        g_string_append(text, "€");
    }
    assert_refused(g_string_append(text, "*/?")->str, ":1000:2005: error");
}

static void no_element_is_skipped_in_silence(void **state)
{
    (void)state;
    static const char text[] =
        "<nta><template><name>P</name><location id='a'><commited/></location>"
        "<init ref='a'/><edge/></template><system>system P;</system><querys/></nta>";
    struct diag diag = {0};
    model_free(read_bytes(".xml", text, strlen(text), NULL, &diag));
    assert_int_equal(diag.errors, 0);
    assert_int_equal(diag.warnings, 3);
    assert_contains(diag.text->str, ":1:47: warning: <commited> has no meaning in a <location>, "
                                    "and is ignored; did you mean 'committed'?");
    diag_clear(&diag);
    assert_refused(
        "<nta><template><name>P</name><location id='a'/><location id='b'/><init ref='a'/>"
        "<init ref='b'/></template><system>system P;</system></nta>",
        "this <template> has a second <init>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(xml_gives_locations_edges_and_queries),
        cmocka_unit_test(errors_in_labels_have_their_place_in_the_file),
        cmocka_unit_test(encodings_and_line_ends_change_nothing),
        cmocka_unit_test(entities_are_never_expanded),
        cmocka_unit_test(malformed_xml_names_the_cause),
        cmocka_unit_test(the_extension_or_else_the_content_gives_the_language),
        cmocka_unit_test(xml_is_read_in_the_encoding_that_it_declares),
        cmocka_unit_test(an_unknown_encoding_gets_one_warning_at_its_first_character),
        cmocka_unit_test(positions_are_right_far_into_a_file),
        cmocka_unit_test(no_element_is_skipped_in_silence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
