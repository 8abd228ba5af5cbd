#include "core/scan/decide.h"

#include "core/reach/answer.h"
#include "core/scan/inquiry.h"
#include "parallel/machine.h"

#define SHORT_SEARCH_SECONDS 0.25

static int64_t length_of(const struct sighting *sighting, struct length_limit limit)
{
    return limit.kind == LIMIT_SCANS ? sighting->replay.scans : sighting->replay.time;
}

/* No run is shorter than `limit.most` at first; gives the same bound at the end. The first run is
 * often the best, so one just below it is asked for first. */
static int64_t shorten(struct inquiry *inquiry, struct sighting *best, struct length_limit limit)
{
    int64_t least = limit.most;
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
            break;
        }
    }
    return least;
}

/* A run whose delays are all the longest often has the fewest scans, and is quick to find. */
static void try_slowest_cycle(const struct inquiry *inquiry, struct sighting *best, int64_t least)
{
    struct scan_program slowest = *inquiry->program;
    slowest.cycle.low = slowest.cycle.high;
    struct inquiry own;
    inquiry_begin(&own, &slowest, inquiry->question, &inquiry->settings);
    own.start = inquiry->start;
    own.needs_table = true;
    struct sighting sighting =
        inquiry_seek(&own, (struct length_limit){LIMIT_SCANS, best->replay.scans - 1});
    if (sighting.replay.showing == SHOWS_GOAL) {
        shorten(&own, &sighting, (struct length_limit){LIMIT_SCANS, least});
        sighting_clear(best);
        *best = sighting;
    } else {
        sighting_clear(&sighting);
    }
    inquiry_end(&own);
}

/* Where the cycle varies, a limit on scans makes every scan a state, so bounds are sought first. */
static void find_best_run(struct inquiry *inquiry, struct sighting *best)
{
    struct range cycle = inquiry->program->cycle;
    bool counts_scans = inquiry->settings.trace == TRACE_SHORTEST;
    int64_t least = 1;
    if (!counts_scans || !range_is_point(cycle)) {
        least += (shorten(inquiry, best, (struct length_limit){LIMIT_TIME, 0}) + cycle.high - 1) /
                 cycle.high;
    }
    if (counts_scans && !range_is_point(cycle) && least < best->replay.scans) {
        try_slowest_cycle(inquiry, best, least);
    }
    if (counts_scans) {
        shorten(inquiry, best, (struct length_limit){LIMIT_SCANS, least});
    }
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
        find_best_run(&inquiry, &sighting);
    }
    if (!inquiry.needs_table && sighting.answer.verdict == VERDICT_SATISFIED) {
        g_clear_pointer(&sighting.replay.table, json_decref);
    }
    sighting.answer.statistics = inquiry.statistics;
    sighting.answer.statistics.seconds = machine_seconds() - inquiry.start;
    struct scan_answer answer = {seeks_witness ? sighting.answer : answer_negated(sighting.answer),
                                 sighting.replay.table, cone_omits_checks(inquiry.cone)};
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
