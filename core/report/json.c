#include "core/report/report.h"

#include "core/model/json_text.h"
#include "core/report/figures.h"
#include "core/report/language.h"
#include "core/trace/trace_file.h"

#include <stdlib.h>

/* Leaves the member out if `text` is NULL. A path or an argument may hold any bytes. */
static void set_text(json_t *object, const char *key, const char *text)
{
    if (text) {
        json_object_set_new(object, key, text_json(text));
    }
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void set_verdict(json_t *object, enum verdict verdict, const char *reason)
{
    set_text(object, "verdict", verdict_name(verdict));
    set_text(object, "reason", reason);
}

static void set_seconds(json_t *object, double seconds)
{
    json_object_set_new(object, "seconds", seconds_json(seconds));
}

static void set_statistics(json_t *object, const struct search_statistics *statistics)
{
    set_count(object, "explored", statistics->explored);
    set_count(object, "stored", statistics->stored);
    set_count(object, "transitions", statistics->transitions);
    set_seconds(object, statistics->seconds);
}

static void set_reductions(json_t *object, unsigned techniques)
{
    json_t *names = json_array();
    for (; techniques; techniques &= techniques - 1) {
        json_array_append_new(names, json_string(technique_name(techniques)));
    }
    json_object_set_new(object, "reductions", names);
}

static void set_trace(json_t *object, const struct trace *trace)
{
    if (trace) {
        json_object_set_new(object, "trace", trace_to_json(trace));
    }
}

static void set_run(json_t *object, const struct run_facts *run)
{
    set_count(object, "threads", run->threads);
    set_count(object, "ranks", run->ranks);
    set_text(object, "simd", simd_name(run->simd));
    set_count(object, "peak_bytes", run->peak_bytes);
    if (run->program) {
        json_object_set_new(object, "program", json_deep_copy(run->program));
    }
    if (run->has_checkpoint) {
        json_object_set_new(object, "resumed", json_boolean(run->has_resumed));
    }
    if (run->usage.is_known) {
        json_object_set_new(object, "stats", report_usage_json(run));
    }
}

static json_t *document_new(const char *model)
{
    json_t *document = json_object();
    set_text(document, "model", model);
    return document;
}

/* Adds "results", with an entry that names each query, and gives that array. */
static json_t *add_results(json_t *document, const struct query_list *list)
{
    json_t *results = json_array();
    for (size_t i = 0; i < list->count; i++) {
        json_t *result = json_object();
        set_count(result, "index", list->numbers[i]);
        set_text(result, "query", list->queries[i].text);
        json_array_append_new(results, result);
    }
    json_object_set_new(document, "results", results);
    return results;
}

char *report_check_json(const struct run_facts *run, const struct query_list *list,
                        const struct answer *answers)
{
    json_t *document = document_new(run->model);
    json_t *results = add_results(document, list);
    for (size_t i = 0; i < list->count; i++) {
        json_t *result = json_array_get(results, i);
        set_verdict(result, answers[i].verdict, answers[i].reason);
        set_text(result, "value", answers[i].value);
        set_statistics(result, &answers[i].statistics);
        set_reductions(result, answers[i].techniques);
        set_trace(result, answers[i].trace);
        if (list->details) {
            json_object_update(result, list->details[i]);
        }
    }
    set_run(document, run);
    return document_text(document);
}

char *report_exploration_json(const struct run_facts *run, const struct answer *answer)
{
    json_t *document = document_new(run->model);
    if (answer->verdict == VERDICT_SATISFIED) {
        set_count(document, "discrete_states", answer->statistics.keys);
    } else {
        set_verdict(document, answer->verdict, answer->reason);
    }
    set_statistics(document, &answer->statistics);
    set_trace(document, answer->trace);
    set_run(document, run);
    return document_text(document);
}

char *report_lint_json(const char *model, const struct network *network, const json_t *program,
                       const struct query_list *list)
{
    struct network_size size = network_size(network);
    json_t *document = document_new(model);
    if (program) {
        json_object_set_new(document, "program", json_deep_copy(program));
    } else {
        set_count(document, "processes", size.processes);
        set_count(document, "locations", size.locations);
        set_count(document, "edges", size.edges);
        set_count(document, "clocks", size.clocks);
        set_count(document, "variables", size.variables);
    }
    json_t *results = add_results(document, list);
    for (size_t i = 0; i < list->count; i++) {
        const struct query *query = &list->queries[i];
        if (lint_verdict(query) != VERDICT_SATISFIED) {
            set_verdict(json_array_get(results, i), lint_verdict(query), query->reason);
        }
    }
    return document_text(document);
}

char *report_replay_json(const char *model, const struct replay_result *results, size_t count)
{
    json_t *document = document_new(model);
    json_t *entries = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *entry = json_pack("{sb}", "legal", !results[i].fault);
        set_text(entry, "query", results[i].query);
        set_text(entry, "reason", results[i].fault);
        json_array_append_new(entries, entry);
    }
    json_object_set_new(document, "traces", entries);
    return document_text(document);
}

char *report_run_json(const char *model, const struct trace *trace, const char *error)
{
    json_t *document = document_new(model);
    if (error) {
        set_verdict(document, VERDICT_ERROR, error);
    }
    set_trace(document, trace);
    return document_text(document);
}

char *report_files_json(const char *model, const GPtrArray *paths)
{
    json_t *document = document_new(model);
    set_text(document, "output", paths->pdata[0]);
    set_text(document, "queries", paths->len > 1 ? paths->pdata[1] : NULL);
    return document_text(document);
}

char *report_failure_json(const char *model, enum verdict verdict, const char *reason)
{
    json_t *document = document_new(model);
    set_verdict(document, verdict, reason);
    add_results(document, &(struct query_list){0});
    return document_text(document);
}

static void set_excess(json_t *document, const struct excess *excess)
{
    json_t *play = json_array();
    for (size_t i = 0; i < excess->play->len; i++) {
        const struct turn *turn = &g_array_index(excess->play, struct turn, i);
        json_t *entry = json_object();
        set_text(entry, "action", turn->action);
        set_text(entry, "guard", turn->guard);
        set_text(entry, "resets", turn->resets);
        json_array_append_new(play, entry);
    }
    json_object_set_new(document, "play", play);
    set_text(document, "flaw", excess->flaw);
    set_text(document, "added_word", excess->word);
}

char *report_determinized_json(const struct run_facts *run, const struct determinize_report *report)
{
    const struct determinized *result = report->result;
    json_t *document = document_new(run->model);
    if (pace_has_stopped(report->pace)) {
        g_autofree char *reason = pace_stop_text(report->pace);
        set_verdict(document, VERDICT_UNKNOWN, reason);
    } else {
        json_object_set_new(document, "exact", json_boolean(result->is_exact));
        json_object_set_new(document, "complete", json_boolean(result->is_complete));
        set_count(document, "clocks", result->clock_count);
        set_count(document, "max_constant", (uint64_t)result->max_constant);
        set_count(document, "locations", report->size.locations);
        set_count(document, "edges", report->size.edges);
        if (result->excess.play) {
            set_excess(document, &result->excess);
        }
    }
    set_count(document, "arena_states", report->pace->done.stored);
    set_count(document, "arena_bytes", report->pace->done.bytes);
    set_seconds(document, pace_seconds(report->pace));
    set_run(document, run);
    return document_text(document);
}

char *report_memberships_json(const char *model, const GArray *answers, const char *reason)
{
    json_t *document = document_new(model);
    json_t *results = json_array();
    for (size_t i = 0; i < answers->len; i++) {
        json_array_append_new(
            results, json_string(membership_name(g_array_index(answers, enum membership, i))));
    }
    json_object_set_new(document, "results", results);
    set_text(document, "reason", reason);
    return document_text(document);
}
