#include "core/scan/decide.h"

#include "core/reach/answer.h"
#include "core/scan/inquiry.h"
#include "parallel/machine.h"

#define SHORT_SEARCH_SECONDS 0.25

static int64_t length_of(const struct sighting *sighting, struct length_limit limit)
{
    return limit.kind == LIMIT_SCANS ? sighting->replay.scans : sighting->replay.time;
}

/* The first run is often the best, so one just below it is asked for first. */
static void shorten(struct inquiry *inquiry, struct sighting *best)
{
    struct length_limit limit = {.kind = inquiry->settings.trace == TRACE_SHORTEST ? LIMIT_SCANS
                                                                                   : LIMIT_TIME};
    int64_t least = limit.kind == LIMIT_SCANS;
    for (limit.most = length_of(best, limit) - 1; least < length_of(best, limit);
         limit.most = (least + length_of(best, limit) - 1) / 2) {
        struct sighting sighting = inquiry_seek(inquiry, limit);
        if (sighting.answer.verdict == VERDICT_VIOLATED) {
            least = limit.most + 1;
        } else if (sighting.replay.showing == SHOWS_GOAL) {
            sighting_clear(best);
            *best = sighting;
        } else {
            json_object_set_new(best->replay.table, "remark",
                                json_string("there may be a shorter trace"));
            sighting_clear(&sighting);
            return;
        }
    }
}

static bool has_unsought_checks(const struct cone *cone)
{
    const struct terms *terms = &cone->circuit->terms;
    bool has_some = false;
    for (uint32_t i = 0; i < terms->count; i++) {
        has_some |= terms->items[i].kind == TERM_CHECKED && !cone->has_term[i];
    }
    return has_some;
}

struct scan_answer scan_decide(struct scan_task task, const struct check_settings *settings)
{
    bool seeks_witness =
        task.question->kind == QUESTION_POSSIBLY || task.question->kind == QUESTION_MAY_STAY;
    struct inquiry inquiry;
    inquiry_begin(&inquiry, task.program, task.question, settings);
    inquiry.needs_table = !seeks_witness || settings->trace != TRACE_DEFAULT;
    struct sighting sighting = inquiry_seek(&inquiry, (struct length_limit){0});
    if (settings->trace >= TRACE_SHORTEST && sighting.replay.showing == SHOWS_GOAL) {
        shorten(&inquiry, &sighting);
    }
    if (!inquiry.needs_table && sighting.answer.verdict == VERDICT_SATISFIED) {
        g_clear_pointer(&sighting.replay.table, json_decref);
    }
    sighting.answer.statistics = inquiry.statistics;
    sighting.answer.statistics.seconds = machine_seconds() - inquiry.start;
    struct scan_answer answer = {seeks_witness ? sighting.answer : answer_negated(sighting.answer),
                                 sighting.replay.table, has_unsought_checks(inquiry.cone)};
    inquiry_end(&inquiry);
    return answer;
}

void scan_answer_clear(struct scan_answer *answer)
{
    answer_clear(&answer->answer);
    g_clear_pointer(&answer->table, json_decref);
}

static uint64_t digest_of(struct scan_task task, const struct check_settings *settings)
{
    struct inquiry inquiry;
    inquiry_begin(&inquiry, task.program, task.question, settings);
    /* Turns that were not unrolled are in no digest. */
    uint64_t digest = inquiry.circuit->overrun == TERM_FALSE ? inquiry_digest(&inquiry) : 0;
    inquiry_end(&inquiry);
    return digest;
}

bool scan_tasks_agree(struct scan_task first, struct scan_task second,
                      const struct check_settings *settings)
{
    uint64_t digest = digest_of(first, settings);
    return digest != 0 && digest == digest_of(second, settings);
}

bool scan_assumes_too_much(const struct scan_program *program,
                           const struct check_settings *settings)
{
    struct scan_question any_run = {QUESTION_MAY_STAY, program->common_end, program->common_end,
                                    program->is_assumed, .second = program->is_assumed};
    struct check_settings brief = {settings->search, .simd = settings->simd};
    brief.search.checkpoint = NULL;
    brief.search.time_limit = SHORT_SEARCH_SECONDS;
    struct scan_answer answer = scan_decide((struct scan_task){program, &any_run}, &brief);
    bool is_too_much = answer.answer.verdict == VERDICT_VIOLATED;
    scan_answer_clear(&answer);
    return is_too_much;
}
