#include "tests/plc/support.h"

#include "core/report/report.h"
#include "core/scan/convert.h"

#include <glib/gstdio.h>
#include <string.h>

static char *write_file(const char *pattern, const char *text)
{
    char *path = NULL;
    int file = g_file_open_tmp(pattern, &path, NULL);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
    return path;
}

static GPtrArray *list_of(const char *text)
{
    GPtrArray *list = g_ptr_array_new();
    if (text) {
        g_ptr_array_add(list, (char *)text);
    }
    return list;
}

static struct result answer_query(struct model *model, struct query *query,
                                  const struct trial *trial, struct diag *diag)
{
    struct check_settings settings = {.search.threads = MAX(trial->threads, 1),
                                      .search.eager_team = trial->threads > 1,
                                      .simd = simd_best(),
                                      .trace = trial->trace,
                                      .forgone = trial->is_unreduced ? ALL_TECHNIQUES : 0};
    struct answer answer = {.verdict = VERDICT_ERROR};
    json_auto_t *details = NULL;
    if (!trial->is_converted) {
        plc_verify(model->plc, query, 1, &settings, NULL, &answer, &details);
    } else if (plc_convert(model->plc, model->network, query, 1, diag)) {
        check_queries(model->network, query, 1, &settings, NULL, &answer);
    }
    struct result result = {
        answer.verdict,
        json_integer_value(json_object_get(json_object_get(details, "scan_table"), "scans")), ""};
    g_strlcpy(result.reason, answer.reason ? answer.reason : "", sizeof result.reason);
    answer_clear(&answer);
    return result;
}

struct result ask(struct trial trial)
{
    g_autofree char *own =
        trial.text ? write_file(*trial.text == '<' ? "XXXXXX.xml" : "XXXXXX.st", trial.text) : NULL;
    g_autofree char *plant = trial.plant ? write_file("XXXXXX.xta", trial.plant) : NULL;
    g_autoptr(GPtrArray) assumptions = list_of(trial.assumption);
    g_autoptr(GPtrArray) inputs = list_of(trial.input);
    struct plc_settings settings = {trial.pou,  trial.cycle || trial.path ? trial.cycle : "10ms",
                                    plant,      assumptions,
                                    inputs,     trial.dialect,
                                    trial.order};
    struct diag diag = {0};
    struct result result = {.verdict = VERDICT_ERROR};
    struct model *model = model_read_any(own ? own : trial.path, NULL, 0, &diag);
    if (model) {
        struct query query = model_parse_query(model, model_query_text(model, "-q", trial.query));
        if (plc_compile(model->plc, &settings, &trial.definition, trial.definition.name != NULL,
                        &query, 1, &diag)) {
            result = answer_query(model, &query, &trial, &diag);
        }
    }
    if (diag.first_error) {
        g_strlcpy(result.reason, diag.first_error, sizeof result.reason);
    }
    diag_clear(&diag);
    model_free(model);
    assert_int_equal((own ? g_remove(own) : 0) + (plant ? g_remove(plant) : 0), 0);
    return result;
}

void expect_reason(struct trial trial, enum verdict verdict, const char *words)
{
    struct result result = ask(trial);
    if (result.verdict != verdict || !strstr(result.reason, words)) {
        fail_msg("%s\n%s\nexpected %s %s, but got %s %s", trial.text ? trial.text : trial.path,
                 trial.query, verdict_name(verdict), words, verdict_name(result.verdict),
                 result.reason);
    }
}

void expect_verdict(struct trial trial, enum verdict verdict)
{
    expect_reason(trial, verdict, "");
}
