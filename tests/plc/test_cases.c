/* The verdicts and lengths in the tables come from a separate exhaustive search. */
#include "tests/plc/support.h"

#include <string.h>

static void check_row(char **fields, bool has_assumption)
{
    static const char shortest[] = "shortest trace ends at scan ";
    g_autofree char *path = g_strconcat("tests/plc/cases/", fields[0], NULL);
    char **rest = fields + 2 + has_assumption;
    struct trial trial = {.path = path,
                          rest[0],
                          g_str_equal(fields[1], "-") ? NULL : fields[1],
                          has_assumption ? fields[2] : NULL};
    expect_verdict(trial, g_str_equal(rest[1], "satisfied") ? VERDICT_SATISFIED : VERDICT_VIOLATED);
    const char *length = strstr(rest[2], shortest);
    if (length) {
        trial.trace = TRACE_SHORTEST;
        assert_int_equal(ask(trial).scans, g_ascii_strtoll(length + strlen(shortest), NULL, 10));
    }
}

static void check_table(const char *path, bool has_assumption)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines + 1; *line && **line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        check_row(fields, has_assumption);
    }
}

static void known_programs_have_their_verdicts_and_shortest_traces(void **state G_GNUC_UNUSED)
{
    check_table("tests/plc/cases/expected.tsv", false);
    check_table("tests/plc/cases/expected-assume.tsv", true);
}

static void a_day_at_ten_milliseconds_is_replayed_to_its_last_scan(void **state G_GNUC_UNUSED)
{
    struct result result =
        ask((struct trial){.path = "tests/plc/cases/day_timer.xml", "A[] not Due", "10ms"});
    assert_int_equal(result.verdict, VERDICT_VIOLATED);
    assert_int_equal(result.scans, 24 * 3600 * 100 + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_programs_have_their_verdicts_and_shortest_traces),
        cmocka_unit_test(a_day_at_ten_milliseconds_is_replayed_to_its_last_scan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
