#include "core/campaign/rows.h"

#include "core/report/csv.h"
#include "core/report/junit.h"
#include "core/report/page.h"

#include <stdlib.h>

/* The files of core/campaign/page, which the build embeds. */
extern const char campaign_style[], campaign_body[], campaign_script[];

static const char *text_of(const json_t *object, const char *member)
{
    const char *text = json_string_value(json_object_get(object, member));
    return text ? text : "";
}

static int count_of(const json_t *document, const char *member)
{
    return (int)json_integer_value(json_object_get(document, member));
}

static bool flag_of(const json_t *row, const char *member)
{
    return json_is_true(json_object_get(row, member));
}

/* Text as it is, nothing for null, and anything else as JSON. */
static void append_value(GString *out, const json_t *value)
{
    if (json_is_string(value)) {
        g_string_append(out, json_string_value(value));
    } else if (value && !json_is_null(value)) {
        char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
        g_string_append(out, text);
        free(text);
    }
}

/* All that tells a row from the others of its model. */
static char *question_of(const json_t *row)
{
    GString *out = g_string_new(text_of(row, *text_of(row, "query") ? "query" : "command"));
    json_t *define = json_object_get(row, "define");
    for (void *at = json_object_iter(define); at; at = json_object_iter_next(define, at)) {
        g_string_append_printf(out, "  %s=", json_object_iter_key(at));
        append_value(out, json_object_iter_value(at));
    }
    if (*text_of(row, "options")) {
        g_string_append_printf(out, "  %s", text_of(row, "options"));
    }
    return g_string_free(out, FALSE);
}

static char *answer_of(const json_t *row)
{
    static const char *const details[][2] = {{"reason", ": "},
                                             {"value", ": "},
                                             {"discrete_states", ", states: "},
                                             {"exact", ", exact: "}};
    GString *out = g_string_new(text_of(row, "verdict"));
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
        if (json_object_get(row, details[i][0])) {
            append_value(g_string_append(out, details[i][1]), json_object_get(row, details[i][0]));
        }
    }
    if (flag_of(row, "finished") && !flag_of(row, "passed")) {
        g_string_append_printf(out, " (expected %s)", text_of(row, "expect"));
    }
    return g_string_free(out, FALSE);
}

char *rows_text(const json_t *document)
{
    GString *out = g_string_new(NULL);
    const json_t *rows = json_object_get(document, "results");
    /* The failures come last, where a terminal leaves them in sight. */
    for (int passes = 1; passes >= 0; passes--) {
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *row = json_array_get(rows, i);
            if (flag_of(row, "finished") && flag_of(row, "passed") == passes) {
                g_autofree char *question = question_of(row);
                g_autofree char *answer = answer_of(row);
                g_string_append_printf(out, "%-6s  %s  %s  %s\n", passes ? "ok" : "FAILED",
                                       text_of(row, "model"), question, answer);
            }
        }
    }
    g_string_append_printf(out, "%d passed, %d failed, %d unfinished; %d ran, %d reused\n",
                           count_of(document, "passed"), count_of(document, "failed"),
                           count_of(document, "unfinished"), count_of(document, "ran"),
                           count_of(document, "reused"));
    return g_string_free(out, FALSE);
}

static void append_field(GString *out, const json_t *value, const char *separator)
{
    g_string_append(out, separator);
    const char *text = json_string_value(value);
    if (text && *text) {
        csv_append_text(out, text, true);
    } else {
        append_value(out, value);
    }
}

char *rows_csv(const json_t *document)
{
    static const char *const columns[] = {"model",           "command", "query",    "options",
                                          "verdict",         "expect",  "passed",   "reason",
                                          "value",           "exact",   "seconds",  "peak_bytes",
                                          "discrete_states", "stored",  "explored", NULL};
    const json_t *rows = json_object_get(document, "results");
    json_auto_t *constants = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_object_update(constants, json_object_get(json_array_get(rows, i), "define"));
    }
    g_autofree char *header = g_strjoinv(",", (char **)columns);
    GString *out = g_string_new(header);
    for (void *at = json_object_iter(constants); at; at = json_object_iter_next(constants, at)) {
        json_auto_t *name = json_sprintf("define.%s", json_object_iter_key(at));
        append_field(out, name, ",");
    }
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        for (size_t k = 0; columns[k]; k++) {
            append_field(out, json_object_get(row, columns[k]), k ? "," : "\r\n");
        }
        const json_t *define = json_object_get(row, "define");
        for (void *at = json_object_iter(constants); at;
             at = json_object_iter_next(constants, at)) {
            append_field(out, json_object_get(define, json_object_iter_key(at)), ",");
        }
    }
    return g_string_free(g_string_append(out, "\r\n"), FALSE);
}

static enum junit_kind junit_kind_of(const json_t *row)
{
    enum verdict verdict = VERDICT_ERROR;
    verdict_named(text_of(row, "verdict"), &verdict);
    if (!flag_of(row, "finished")) {
        return JUNIT_SKIPPED;
    }
    if (flag_of(row, "passed")) {
        return JUNIT_PASSED;
    }
    return verdict <= VERDICT_VIOLATED ? JUNIT_FAILURE : JUNIT_ERROR;
}

char *rows_junit(const json_t *document)
{
    const json_t *rows = json_object_get(document, "results");
    struct junit junit = junit_begin();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_autofree char *question = question_of(row);
        g_autofree char *answer = answer_of(row);
        junit_add(&junit, (struct junit_case){
                              .group = text_of(row, "model"),
                              .name = question,
                              .kind = junit_kind_of(row),
                              .message = answer,
                              .details = text_of(row, "command_line"),
                              .seconds = json_number_value(json_object_get(row, "seconds"))});
    }
    return junit_finish(&junit, text_of(document, "campaign"));
}

char *rows_html(json_t *document)
{
    return page_finish(page_begin(text_of(document, "campaign"), campaign_style, campaign_body),
                       json_incref(document), campaign_script);
}
