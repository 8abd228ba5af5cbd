#include "core/report/junit.h"

#include "core/picture/markup.h"

struct junit junit_begin(void)
{
    return (struct junit){.cases = g_string_new(NULL)};
}

void junit_add(struct junit *junit, struct junit_case result)
{
    static const char *const tags[] = {
        [JUNIT_FAILURE] = "failure", [JUNIT_ERROR] = "error", [JUNIT_SKIPPED] = "skipped"};
    GString *out = junit->cases;
    markup_append(g_string_append(out, "    <testcase classname=\""), result.group);
    markup_append(g_string_append(out, "\" name=\""), result.name);
    g_string_append_printf(out, "\" time=\"%.3f\">", result.seconds);
    if (result.kind != JUNIT_PASSED) {
        g_string_append_printf(out, "<%s message=\"", tags[result.kind]);
        markup_append(out, result.message);
        markup_append(g_string_append(out, "\">"), result.details);
        g_string_append_printf(out, "</%s>", tags[result.kind]);
    }
    if (result.standard_error && *result.standard_error) {
        markup_append(g_string_append(out, "<system-err>"), result.standard_error);
        g_string_append(out, "</system-err>");
    }
    g_string_append(out, "</testcase>\n");
    junit->counts[result.kind]++;
    junit->total++;
    junit->seconds += result.seconds;
}

char *junit_finish(struct junit *junit, const char *name)
{
    GString *out = g_string_new(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"");
    markup_append(out, name);
    g_string_append_printf(out,
                           "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" "
                           "time=\"%.3f\">\n%s  </testsuite>\n</testsuites>\n",
                           junit->total, junit->counts[JUNIT_FAILURE], junit->counts[JUNIT_ERROR],
                           junit->counts[JUNIT_SKIPPED], junit->seconds, junit->cases->str);
    g_string_free(g_steal_pointer(&junit->cases), TRUE);
    return g_string_free(out, FALSE);
}
