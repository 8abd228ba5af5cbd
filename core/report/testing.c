#include "core/report/testing.h"

#include "core/model/json_text.h"
#include "core/report/figures.h"
#include "core/report/junit.h"
#include "core/report/report.h"

#include <inttypes.h>
#include <string.h>

enum { VERDICTS = TEST_INCONC + 1, SHOWN_LOG_LINES = 10, SHOWN_TRACE_BYTES = 200 };

static void append_goals(GString *out, struct names goals, const char *label)
{
    for (size_t i = 0; i < goals.count; i++) {
        g_string_append_printf(out, "%s: %s\n", label, goals.items[i]);
    }
}

char *report_suite_text(const struct suite *suite, const char *folder, double seconds)
{
    GString *out = g_string_new(NULL);
    size_t inexact = 0;
    for (size_t n = 0; n < suite->test_count; n++) {
        const struct suite_test *test = &suite->tests[n];
        g_string_append_printf(out, "%s: %s", test->file, test->goal);
        if (test->covers.count) {
            g_string_append_printf(out, ", and %zu more on the way", test->covers.count);
        }
        g_string_append(out, test->is_approximate ? " (approximate)\n"
                             : test->is_exact     ? "\n"
                                                  : " (not exact)\n");
        inexact += !test->is_exact;
    }
    append_goals(out, suite->unreachable, "unreachable");
    append_goals(out, suite->missed, "no test, since the determinization is not exact");
    if (inexact || suite->missed.count) {
        g_string_append(out, "A test that is not exact fails no correct implementation, but may "
                             "miss a fault. Try more\n"
                             "--clocks or a higher --max-constant, or 'testrun --online'.\n");
    }
    if (suite->test_count) {
        g_string_append_printf(out, "wrote %zu test%s to %s, %.2f s\n", suite->test_count,
                               plural(suite->test_count), folder, seconds);
    } else {
        g_string_append(out, "there is no test, and nothing was written\n");
    }
    return g_string_free(out, FALSE);
}

char *report_suite_json(const struct suite *suite, const char *folder, double seconds)
{
    json_t *document = suite_json(suite, "");
    json_object_set_new(document, "folder", suite->test_count ? text_json(folder) : json_null());
    json_object_set_new(document, "seconds", seconds_json(seconds));
    return document_text(document);
}

char *report_no_suite_json(const char *reason)
{
    return document_text(json_pack("{ss so}", "verdict", verdict_name(VERDICT_UNKNOWN), "reason",
                                   text_json(reason)));
}

static const char *verdict_word(enum test_verdict verdict)
{
    static const char *const words[] = {
        [TEST_PASS] = "pass", [TEST_FAIL] = "fail", [TEST_INCONC] = "inconc"};
    return words[verdict];
}

/* Only a failure needs all of its trace. */
static char *shown_trace(const struct test_result *result)
{
    size_t length = result->trace ? strlen(result->trace) : 0;
    const char *end = result->verdict != TEST_FAIL && length > SHOWN_TRACE_BYTES
                          ? strchr(result->trace + length - SHOWN_TRACE_BYTES, ' ')
                          : NULL;
    return end ? g_strconcat("...", end, NULL) : g_strdup(result->trace);
}

static void append_details(GString *out, const struct test_report *test, const char *indent)
{
    g_autofree char *trace = shown_trace(&test->result);
    const char *const lines[][2] = {
        {"allowed", test->result.allowed}, {"trace", trace}, {"goal", test->goal}};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        if (lines[i][1] && *lines[i][1]) {
            g_string_append_printf(out, "%s%s: %s\n", indent, lines[i][0], lines[i][1]);
        }
    }
}

/* Its last lines, with nothing that a terminal would obey. */
static void append_log(GString *out, const char *log)
{
    g_autofree char *text = g_strchomp(g_strdup(log ? log : ""));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    size_t count = g_strv_length(lines);
    for (size_t i = count - MIN(count, SHOWN_LOG_LINES); i < count; i++) {
        for (char *at = lines[i]; *at; at++) {
            *at = (char)(g_ascii_iscntrl(*at) ? ' ' : *at);
        }
        g_string_append_printf(out, "        stderr: %s\n", lines[i]);
    }
}

char *report_test_text(const struct test_report *test)
{
    const struct test_result *result = &test->result;
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "%-7s %s", verdict_word(result->verdict), test->name);
    if (result->verdict == TEST_PASS) {
        g_string_append_printf(out, " (%" PRIu64 " step%s)\n", result->steps,
                               plural(result->steps));
    } else {
        g_string_append_printf(out, ": %s\n", result->reason);
    }
    if (result->verdict == TEST_FAIL || result->trouble) {
        append_details(out, test, "        ");
        append_log(out, result->log);
    }
    return g_string_free(out, FALSE);
}

static const struct test_report *test_at(const struct run_report *run, size_t index)
{
    return &g_array_index(run->tests, struct test_report, index);
}

char *report_tests_summary(const struct run_report *run)
{
    size_t counts[VERDICTS] = {0};
    for (size_t i = 0; i < run->tests->len; i++) {
        counts[test_at(run, i)->result.verdict]++;
    }
    return g_strdup_printf("%zu passed, %zu failed, %zu inconclusive; seed %" PRIu64 "\n",
                           counts[TEST_PASS], counts[TEST_FAIL], counts[TEST_INCONC], run->seed);
}

static json_t *test_json(const struct test_report *test)
{
    const struct test_result *result = &test->result;
    return json_pack("{so ss so so so* so* so* sI sI sI so}", "name", text_json(test->name),
                     "verdict", verdict_word(result->verdict), "trace", text_json(result->trace),
                     "reason", text_json(result->reason), "allowed",
                     optional_text_json(result->allowed), "goal", optional_text_json(test->goal),
                     "stderr", result->log && *result->log ? text_json(result->log) : NULL, "steps",
                     (json_int_t)result->steps, "starts", (json_int_t)result->starts, "passes",
                     (json_int_t)result->passes, "seconds", seconds_json(result->seconds));
}

char *report_tests_json(const struct run_report *run)
{
    json_t *tests = json_array();
    const char *error = NULL;
    for (size_t i = 0; i < run->tests->len; i++) {
        json_array_append_new(tests, test_json(test_at(run, i)));
        error = test_at(run, i)->result.trouble ? test_at(run, i)->result.reason : error;
    }
    g_autofree char *digits = g_strdup_printf("%" PRIu64, run->seed);
    /* Jansson has no integer that large. */
    json_t *seed =
        run->seed > INT64_MAX ? json_string(digits) : json_integer((json_int_t)run->seed);
    return document_text(
        json_pack("{so so so*}", "tests", tests, "seed", seed, "error", optional_text_json(error)));
}

char *report_tests_junit(const struct run_report *run)
{
    static const enum junit_kind kinds[] = {
        [TEST_PASS] = JUNIT_PASSED, [TEST_FAIL] = JUNIT_FAILURE, [TEST_INCONC] = JUNIT_SKIPPED};
    struct junit junit = junit_begin();
    for (size_t i = 0; i < run->tests->len; i++) {
        const struct test_report *test = test_at(run, i);
        g_autoptr(GString) details = g_string_new(NULL);
        append_details(details, test, "");
        g_string_append_printf(details, "seed: %" PRIu64 "\n", run->seed);
        junit_add(&junit, (struct junit_case){run->source, test->name,
                                              test->result.trouble ? JUNIT_ERROR
                                                                   : kinds[test->result.verdict],
                                              test->result.reason, details->str, test->result.log,
                                              test->result.seconds});
    }
    return junit_finish(&junit, run->source);
}
