#include "core/campaign/rows.h"

#include "core/lang/command_line.h"
#include "core/model/json_text.h"
#include "core/report/report.h"

#include <string.h>

static json_t *value_json(const char *text)
{
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    if (json_is_integer(value) || json_is_boolean(value)) {
        return value;
    }
    json_decref(value);
    return text_json(text);
}

json_t *row_heading(const struct job *job)
{
    json_t *define = json_object();
    for (size_t i = 0; i < job->definition_count; i++) {
        json_object_set_new(define, job->definitions[i].name,
                            value_json(job->definitions[i].value));
    }
    g_autofree char *options = g_strjoinv(" ", (char **)job->options);
    g_autofree char *query = !job->query || g_str_equal(job->query_option, "query")
                                 ? g_strdup(job->query)
                                 : g_strdup_printf("--%s %s", job->query_option, job->query);
    return json_pack("{ss so so so? so}", "command", job->command, "model", text_json(job->model),
                     "define", define, "query", optional_text_json(query), "options",
                     text_json(options));
}

enum verdict row_verdict(const struct job *job)
{
    enum verdict verdict = VERDICT_UNKNOWN;
    if (job->outcome.result) {
        verdict_named(json_string_value(json_object_get(job->outcome.result, "verdict")), &verdict);
    }
    return verdict;
}

bool row_passes(const struct job *job)
{
    return job->outcome.result && row_verdict(job) == job->expect;
}

void row_drop_traces(json_t *row)
{
    json_object_del(row, "trace");
    json_object_del(row, "scan_table");
}

static json_t *command_line_json(const struct job *job)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    job_list_question(job, arguments);
    g_autofree char *output = job_output(job);
    if (output) {
        g_ptr_array_add(arguments, g_strconcat("--output=", strrchr(output, '/') + 1, NULL));
    }
    g_autoptr(GString) line = g_string_new("foliot");
    for (size_t i = 0; i < arguments->len; i++) {
        g_autofree char *quoted = command_line_quote(arguments->pdata[i]);
        g_string_append_printf(line, " %s", quoted);
    }
    return text_json(line->str);
}

static json_t *row_of(const struct job *job)
{
    json_t *row = row_heading(job);
    if (job->outcome.result) {
        json_object_update_missing(row, job->outcome.result);
    } else {
        json_object_update_new(
            row, outcome_new(STANDING_UNFINISHED, VERDICT_UNKNOWN, "not finished").result);
    }
    g_autofree char *output = job_output(job);
    if (output && row_verdict(job) == VERDICT_SATISFIED) {
        json_object_set_new(row, "output", json_string(output));
    }
    json_object_update_new(row, json_pack("{ss sb sb sb}", "expect", verdict_name(job->expect),
                                          "passed", row_passes(job), "finished",
                                          job->outcome.result != NULL, "reused", job->is_reused));
    if (row_passes(job)) {
        row_drop_traces(row);
    } else {
        json_object_set_new(row, "command_line", command_line_json(job));
    }
    return row;
}

/* Timings vary, so only a large change counts. */
static bool differs_much(const json_t *row, const json_t *before, const char *member, double noise)
{
    const json_t *figures[] = {json_object_get(row, member), json_object_get(before, member)};
    double first = json_number_value(figures[0]);
    double second = json_number_value(figures[1]);
    return figures[0] && figures[1] && MAX(first, second) > 2 * MIN(first, second) + noise;
}

/* The first member that has changed, or NULL. */
static const char *change_between(const json_t *row, const json_t *before)
{
    static const char *const answers[] = {"verdict", "value", "discrete_states", "exact"};
    static const double NOISE_SECONDS = 0.5;
    enum { NOISE_BYTES = 16 << 20 };
    for (size_t i = 0; i < G_N_ELEMENTS(answers); i++) {
        const json_t *now = json_object_get(row, answers[i]);
        const json_t *then = json_object_get(before, answers[i]);
        if (now != then && !json_equal(now, then)) {
            return answers[i];
        }
    }
    if (differs_much(row, before, "seconds", NOISE_SECONDS)) {
        return "seconds";
    }
    return differs_much(row, before, "peak_bytes", NOISE_BYTES) ? "peak_bytes" : NULL;
}

static void note_change(json_t *row, const json_t *before)
{
    const char *change = before ? change_between(row, before) : "new";
    if (change) {
        json_object_set_new(row, "change", json_string(change));
        json_object_set(row, "earlier", json_object_get(before, change));
    }
}

static json_t *compare_rows(const struct plan *plan, json_t *rows, json_t *earlier)
{
    json_auto_t *left = json_copy(earlier);
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->jobs[i].outcome.result) {
            note_change(json_array_get(rows, i), json_object_get(earlier, plan->jobs[i].name));
        }
        json_object_del(left, plan->jobs[i].name);
    }
    json_t *removed = json_array();
    for (void *at = json_object_iter(left); at; at = json_object_iter_next(left, at)) {
        json_array_append(removed, json_object_iter_value(at));
    }
    return removed;
}

json_t *rows_document(const char *title, const struct plan *plan, json_t *earlier)
{
    json_t *rows = json_array();
    int finished = 0;
    int reused = 0;
    int passed = 0;
    for (const struct job *job = plan->jobs; job < plan->jobs + plan->count; job++) {
        json_array_append_new(rows, row_of(job));
        finished += job->outcome.result != NULL;
        reused += job->is_reused;
        passed += row_passes(job);
    }
    return json_pack("{so si si si si si so so*}", "campaign", text_json(title), "ran",
                     finished - reused, "reused", reused, "unfinished", (int)plan->count - finished,
                     "passed", passed, "failed", finished - passed, "results", rows, "removed",
                     earlier ? compare_rows(plan, rows, earlier) : NULL);
}
