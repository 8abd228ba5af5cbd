#include "core/scan/verify.h"

#include "core/model/json_text.h"
#include "core/reach/answer.h"
#include "core/scan/convert.h"
#include "core/scan/decide.h"
#include "parallel/checkpoint.h"

#define NOTE_FORM "{si si s[I I I f] so so so}"

enum { NOTE_VERSION = 1 };

static bool is_definite(const struct scan_answer *answer)
{
    return answer->answer.verdict <= VERDICT_VIOLATED;
}

static json_t *details_of(struct scan_answer *answer)
{
    json_t *details = json_pack("{so*}", "scan_table", g_steal_pointer(&answer->table));
    if (answer->is_partial && is_definite(answer)) {
        json_object_set_new(
            details, "note",
            json_string("run-time errors in code that cannot affect this query were not sought"));
    }
    return details;
}

/* Takes both answers. */
static json_t *reconcile(const struct plc *plc, struct scan_answer *answers, struct answer *result)
{
    json_t *details = NULL;
    struct search_statistics statistics =
        statistics_after(answers[0].answer.statistics, answers[1].answer.statistics);
    if (answers[0].answer.verdict == answers[1].answer.verdict) {
        details = details_of(&answers[0]);
        *result = answers[0].answer;
        answers[0].answer = (struct answer){0};
    } else {
        json_t *orders = json_array();
        const char *reasons[2];
        for (size_t i = 0; i < 2; i++) {
            const struct answer *answer = &answers[i].answer;
            json_t *entry =
                json_pack("{ss ss}", "rung_order", rung_order_name(plc->readings[i].order),
                          "verdict", verdict_name(answer->verdict));
            json_object_update_new(entry, details_of(&answers[i]));
            json_array_append_new(orders, entry);
            reasons[i] = answer->reason ? pool_printf(plc->pool, " (%s)", answer->reason) : "";
        }
        details = json_pack("{so}", "orders", orders);
        *result = answer_with_reason(VERDICT_UNKNOWN,
                                     "the order of the rungs is only guessed, and it matters: %s%s "
                                     "in document order, which the "
                                     "header suggests, but %s%s by position; settle it with "
                                     "--rung-order document or --rung-order position",
                                     verdict_name(answers[0].answer.verdict), reasons[0],
                                     verdict_name(answers[1].answer.verdict), reasons[1]);
    }
    result->statistics = statistics;
    scan_answer_clear(&answers[0]);
    scan_answer_clear(&answers[1]);
    return details;
}

static json_t *check_query(const struct plc *plc, size_t query,
                           const struct check_settings *settings, struct answer *result)
{
    struct scan_task tasks[2] = {0};
    for (size_t i = 0; i < plc->reading_count; i++) {
        tasks[i] = (struct scan_task){plc->readings[i].program, &plc->readings[i].questions[query]};
    }
    struct scan_answer answers[2] = {scan_decide(tasks[0], settings)};
    if (plc->reading_count == 1 || answers[0].answer.verdict == VERDICT_UNKNOWN ||
        scan_tasks_agree(tasks[0], tasks[1], settings)) {
        *result = answers[0].answer;
        return details_of(&answers[0]);
    }
    struct check_settings rest = *settings;
    spend_time(&rest.search, &answers[0].answer);
    answers[1] = scan_decide(tasks[1], &rest);
    if (answers[1].answer.verdict == VERDICT_UNKNOWN) {
        scan_answer_clear(&answers[0]);
        *result = answers[1].answer;
        result->statistics.seconds += settings->search.time_limit - rest.search.time_limit;
        name_whole_time_limit(result, &settings->search);
        return details_of(&answers[1]);
    }
    return reconcile(plc, answers, result);
}

static char *text_of(const json_t *text)
{
    return json_string_length(text) ? g_strdup(json_string_value(text)) : NULL;
}

static json_t *recall(const char *text, struct answer *answer)
{
    json_auto_t *note = text ? json_loads(text, 0, NULL) : NULL;
    int numbers[2] = {0};
    json_int_t counts[3] = {0};
    double seconds = 0;
    json_t *parts[3] = {0};
    if (!note ||
        json_unpack(note, NOTE_FORM, "version", &numbers[0], "verdict", &numbers[1], "statistics",
                    &counts[0], &counts[1], &counts[2], &seconds, "reason", &parts[0],
                    "diagnostics", &parts[1], "details", &parts[2]) != 0 ||
        numbers[0] != NOTE_VERSION) {
        return NULL;
    }
    *answer =
        (struct answer){numbers[1], .reason = text_of(parts[0]), .diagnostics = text_of(parts[1]),
                        .statistics = {.stored = counts[0],
                                       .explored = counts[1],
                                       .transitions = counts[2],
                                       .seconds = seconds}};
    return json_incref(parts[2]);
}

static void remember(struct checkpoint *checkpoint, uint64_t key, const struct answer *answer,
                     json_t *details)
{
    const struct search_statistics *counts = &answer->statistics;
    json_auto_t *note = json_pack(
        NOTE_FORM, "version", NOTE_VERSION, "verdict", answer->verdict, "statistics",
        (json_int_t)counts->stored, (json_int_t)counts->explored, (json_int_t)counts->transitions,
        counts->seconds, "reason", text_json(answer->reason), "diagnostics",
        text_json(answer->diagnostics), "details", json_incref(details));
    char *text = json_dumps(note, JSON_COMPACT);
    checkpoint_finish_step(checkpoint, key, text);
    free(text);
}

static json_t *answer_query(const struct plc *plc, const struct query *queries, size_t query,
                            const struct check_settings *settings, struct answer *answer)
{
    if (queries[query].kind == QUERY_ERROR) {
        *answer = answer_with_reason(VERDICT_ERROR, "%s", queries[query].reason);
        return json_object();
    }
    struct checkpoint *checkpoint = settings->search.checkpoint;
    uint64_t key = IDENTITY_OF(settings->trace);
    json_t *details =
        checkpoint ? recall(checkpoint_begin_step(checkpoint, query, key), answer) : NULL;
    if (!details) {
        details = check_query(plc, query, settings, answer);
        if (checkpoint && answer->verdict != VERDICT_UNKNOWN) {
            remember(checkpoint, key, answer, details);
        }
    }
    return details;
}

static void check_with_plant(struct plc *plc, const struct query *queries, size_t count,
                             const struct check_settings *settings, struct answer *answers,
                             json_t **details)
{
    g_autofree struct scan_answer *found = SCRATCH_NEW(struct scan_answer, 2 * count);
    struct check_settings own = *settings;
    for (size_t i = 0; i < plc->reading_count; i++) {
        scan_decide_with_plant(plc_monitor_request(&plc->readings[i], queries, count, true),
                               plc->readings[i].plant->network, &own, found + i * count);
        own.search.checkpoint = NULL; /* its steps are the first reading's */
    }
    for (size_t i = 0; i < count; i++) {
        answers[i] = found[i].answer;
        details[i] =
            plc->reading_count == 1
                ? details_of(&found[i])
                : reconcile(plc, (struct scan_answer[]){found[i], found[count + i]}, &answers[i]);
    }
}

void plc_verify(struct plc *plc, const struct query *queries, size_t count,
                const struct check_settings *settings, const struct answer_listener *listener,
                struct answer *answers, json_t **details)
{
    if (plc->settings.plant) {
        check_with_plant(plc, queries, count, settings, answers, details);
    }
    for (size_t i = 0; i < count; i++) {
        if (!plc->settings.plant) {
            details[i] = answer_query(plc, queries, i, settings, &answers[i]);
        }
        if (listener) {
            listener->answered(listener->context, i, &answers[i]);
        }
    }
}

void plc_warn_of_assumptions(const struct plc *plc, const struct check_settings *settings,
                             struct diag *diag)
{
    if (plc->settings.assumptions && !plc->settings.plant &&
        scan_assumes_too_much(plc->readings[0].program, settings)) {
        diag_warning(diag, (struct span){0},
                     "the assumptions cut every run short, so the verdicts say little");
    }
}
