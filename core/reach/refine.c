#include "core/reach/refine.h"

#include "core/reach/answer.h"

/* Violated if the search finds neither a witness nor an error. */
static struct evidence search_again(struct inquiry *self, const struct narrowing *narrowing)
{
    struct evidence found = {0};
    struct evidence end =
        evidence_gather(&self->timed, narrowing, &self->question, &self->settings, &found);
    if (!self->question) {
        found = evidence_without_witness(&end);
    }
    spend_time(&self->settings, &end.answer);
    answer_clear(&end.answer);
    return found;
}

/* Takes all of `better` but its statistics. */
static void adopt(struct answer *answer, struct answer *better)
{
    better->statistics = answer->statistics;
    better->techniques |= answer->techniques;
    answer_clear(answer);
    *answer = *better;
    *better = (struct answer){0};
}

void refine_to_real(struct inquiry *inquiry, struct evidence *evidence)
{
    static const enum search_order orders[] = {ORDER_BFS,    ORDER_DFS,    ORDER_LEVELS,
                                               ORDER_RANDOM, ORDER_RANDOM, ORDER_RANDOM};
    enum { WITNESSES_PER_ORDER = 8, EFFORT_FACTOR = 8, LEAST_EFFORT = 500 * 1000 };
    g_autoptr(GPtrArray) rejected = g_ptr_array_new_with_free_func(g_free);
    uint64_t effort = EFFORT_FACTOR * evidence->answer.statistics.explored + LEAST_EFFORT;
    spend_time(&inquiry->settings, &evidence->answer);
    for (size_t i = 0; evidence->is_spurious && i < G_N_ELEMENTS(orders); i++) {
        inquiry->settings.order = orders[i];
        inquiry->settings.seed++;
        g_ptr_array_set_size(rejected, 0);
        uint64_t left = effort;
        for (size_t tries = 0; left && tries < WITNESSES_PER_ORDER && tries == rejected->len;
             tries++) {
            struct evidence found = search_again(
                inquiry, &(struct narrowing){NO_STEP_LIMIT, inquiry->horizon, rejected, left});
            left -= MIN(left, found.answer.statistics.explored);
            if (found.answer.trace) {
                adopt(&evidence->answer, &found.answer);
                evidence->is_spurious = false;
            }
            answer_clear(&found.answer);
        }
    }
}

static void remark_doubt(struct trace *trace, const char *better, const struct answer *stop)
{
    trace->remark = pool_printf(trace->pool, "there may be a %s trace: %s", better,
                                stop->reason ? stop->reason : "one to a witness was found");
}

/* The limit starts low, since states grow with it, and breadth-first order usually makes the first
 * witness within it the shortest. Threads and ranks blur that order, so the proof is a search with
 * a lower limit that finds none. */
void refine_to_shortest(struct inquiry *inquiry, struct evidence *evidence)
{
    enum { FIRST_LIMIT = 1000 };
    struct answer *answer = &evidence->answer;
    size_t fewest = 0; /* no trace has fewer steps */
    spend_time(&inquiry->settings, answer);
    inquiry->settings.order = ORDER_BFS;
    while (fewest < answer->trace->step_count && !answer->trace->remark) {
        size_t limit = MIN(answer->trace->step_count - 1, MAX(2 * fewest, FIRST_LIMIT));
        struct evidence found = search_again(inquiry, &(struct narrowing){.max_steps = limit});
        if (found.answer.verdict == answer->verdict && found.answer.trace) {
            adopt(answer, &found.answer);
        } else if (found.answer.verdict == VERDICT_VIOLATED) {
            fewest = limit + 1;
        } else {
            evidence->fault = found.fault;
            remark_doubt(answer->trace, "shorter", &found.answer);
        }
        answer_clear(&found.answer);
    }
    if (!answer->trace->remark) {
        answer->trace->remark = "no trace has fewer steps";
    }
}

/* The tightest bound on time that the trace keeps. */
static dbm_bound bound_kept_by(const struct trace *trace)
{
    mpq_t duration;
    mpq_init(duration);
    trace_duration(trace, duration);
    bool is_whole = mpz_cmp_ui(mpq_denref(duration), 1) == 0;
    mpz_cdiv_q(mpq_numref(duration), mpq_numref(duration), mpq_denref(duration));
    dbm_bound bound = dbm_strict(mpz_get_si(mpq_numref(duration))) + is_whole;
    mpq_clear(duration);
    return bound;
}

/* Asks the question again, with the last clock of `watched` within the bound. */
static struct answer reach_within(struct network *watched, const struct reach_question *question,
                                  dbm_bound bound, const struct check_settings *settings)
{
    const struct expr *horizon = expr_clock_bound(watched, (uint32_t)watched->clock_count - 1,
                                                  dbm_is_weak(bound) ? OP_LESS_EQUAL : OP_LESS,
                                                  (int32_t)dbm_constant(bound));
    struct reach_question hurried = {.goal = expr_and(watched, question->goal, horizon),
                                     .where = question->where,
                                     .horizon = horizon,
                                     .wants_trace = true};
    struct answer end = reach(watched, (struct reach_question *[]){&hurried}, 1, settings);
    answer_clear(&end);
    return hurried.answer;
}

static void remark_speed(struct trace *trace, dbm_bound best)
{
    trace->remark = dbm_is_weak(best)
                        ? "no trace takes less time"
                        : pool_printf(trace->pool,
                                      "every trace takes longer than %" G_GINT64_FORMAT
                                      ", and this one less than a time unit longer",
                                      dbm_constant(best) - 1);
}

/* A clock that is never reset measures the time. The least time is a whole number, attained or not,
 * so it is found by bisection. Every other try asks only for anything better, which ends it early.
 */
void refine_to_fastest(const struct network *network, struct reach_question *question,
                       const struct check_settings *settings)
{
    struct answer *answer = &question->answer;
    struct network watched = *network;
    struct clock *clocks = POOL_NEW(watched.pool, struct clock, ++watched.clock_count);
    watched.clocks = memcpy(clocks, network->clocks, network->clock_count * sizeof *clocks);
    clocks[network->clock_count].name = "the time";
    struct check_settings hurried = *settings;
    hurried.trace = TRACE_SOME;
    spend_time(&hurried.search, answer);
    dbm_bound missed = dbm_strict(0);
    dbm_bound best = bound_kept_by(answer->trace);
    for (bool halves = false; missed + 1 < best && !answer->trace->remark; halves = !halves) {
        dbm_bound bound = MIN(halves ? (missed + best) / 2 : best - 1, dbm_weak(DBM_MAX_CONSTANT));
        if (bound == missed) {
            answer->trace->remark = "there may be a faster trace: its time is too large to measure";
            return;
        }
        struct answer found = reach_within(&watched, question, bound, &hurried);
        spend_time(&hurried.search, &found);
        if (found.verdict == VERDICT_SATISFIED) {
            found.trace->network = network;
            adopt(answer, &found);
            best = bound_kept_by(answer->trace);
        } else if (found.verdict == VERDICT_VIOLATED) {
            missed = bound;
        } else {
            remark_doubt(answer->trace, "faster", &found);
        }
        answer_clear(&found);
    }
    if (!answer->trace->remark) {
        remark_speed(answer->trace, best);
    }
}
