#include "core/check/recall.h"

#include "core/trace/trace_file.h"
#include "parallel/checkpoint.h"

#include <stdlib.h>
#include <string.h>

#define ANSWER_FORM "[I i [I I I I f] o o o o]"
/* These follow the form. Older notes lack them, and read as having used none. */
enum { TECHNIQUES_INDEX = 7 };

/* An answer is only as good as the trace that was asked for with it. */
static uint64_t key_of(const struct check_settings *settings)
{
    return IDENTITY_OF(settings->trace);
}

static json_t *text_to_note(const char *text)
{
    g_autofree char *escaped = text ? g_strescape(text, NULL) : NULL;
    return escaped ? json_string(escaped) : json_null();
}

static char *text_of_note(const json_t *text)
{
    return json_is_string(text) ? g_strcompress(json_string_value(text)) : NULL;
}

static json_t *answer_to_note(const struct numbered_answer *numbered)
{
    const struct answer *answer = &numbered->answer;
    const struct search_statistics *counts = &answer->statistics;
    json_t *note = json_pack(
        ANSWER_FORM, (json_int_t)numbered->query, answer->verdict, (json_int_t)counts->keys,
        (json_int_t)counts->stored, (json_int_t)counts->explored, (json_int_t)counts->transitions,
        counts->seconds, text_to_note(answer->reason), text_to_note(answer->diagnostics),
        text_to_note(answer->value), answer->trace ? trace_to_json(answer->trace) : json_null());
    json_array_append_new(note, json_integer(answer->techniques));
    return note;
}

static struct trace *trace_of_note(const struct network *network, json_t *entry)
{
    json_auto_t *file = json_pack("{s[O]}", "traces", entry);
    struct saved_trace saved = trace_file_get(file, 0, network);
    const char *remark = json_string_value(json_object_get(entry, "remark"));
    if (remark) {
        saved.trace->remark = pool_strdup(saved.trace->pool, remark);
    }
    g_free(saved.mismatch);
    return saved.trace;
}

static struct numbered_answer answer_of_note(const struct network *network, json_t *note)
{
    json_int_t query = 0;
    int verdict = 0;
    json_int_t counts[4] = {0};
    double seconds = 0;
    json_t *parts[4] = {0};
    json_unpack(note, ANSWER_FORM, &query, &verdict, &counts[0], &counts[1], &counts[2], &counts[3],
                &seconds, &parts[0], &parts[1], &parts[2], &parts[3]);
    return (struct numbered_answer){
        (size_t)query,
        {.verdict = verdict,
         .reason = text_of_note(parts[0]),
         .diagnostics = text_of_note(parts[1]),
         .value = text_of_note(parts[2]),
         .statistics = {.keys = counts[0],
                        .stored = counts[1],
                        .explored = counts[2],
                        .transitions = counts[3],
                        .seconds = seconds},
         .techniques = (unsigned)json_integer_value(json_array_get(note, TECHNIQUES_INDEX)),
         .trace = json_is_object(parts[3]) ? trace_of_note(network, parts[3]) : NULL}};
}

bool recall_step(const struct network *network, const struct check_settings *settings, size_t step,
                 GArray *answers)
{
    struct checkpoint *checkpoint = settings->search.checkpoint;
    const char *text =
        checkpoint ? checkpoint_begin_step(checkpoint, step, key_of(settings)) : NULL;
    json_auto_t *notes = text ? json_loads(text, 0, NULL) : NULL;
    for (size_t i = 0; i < json_array_size(notes); i++) {
        struct numbered_answer numbered = answer_of_note(network, json_array_get(notes, i));
        g_array_append_val(answers, numbered);
    }
    return notes != NULL;
}

/* A verdict with a warning lacks its trace, perhaps only for want of time. */
static bool is_complete(const struct answer *answer)
{
    return answer->verdict <= VERDICT_VIOLATED ? !answer->diagnostics
                                               : answer->verdict != VERDICT_UNKNOWN;
}

void remember_step(const struct check_settings *settings, const GArray *answers)
{
    bool is_final = settings->search.checkpoint != NULL;
    for (size_t i = 0; i < answers->len; i++) {
        is_final &= is_complete(&g_array_index(answers, struct numbered_answer, i).answer);
    }
    if (!is_final) {
        return;
    }
    json_auto_t *notes = json_array();
    for (size_t i = 0; i < answers->len; i++) {
        json_array_append_new(notes,
                              answer_to_note(&g_array_index(answers, struct numbered_answer, i)));
    }
    char *text = json_dumps(notes, JSON_COMPACT);
    checkpoint_finish_step(settings->search.checkpoint, key_of(settings), text);
    free(text);
}
