#include "core/reach/reach.h"

#include "core/reach/answer.h"
#include "core/reach/attempts.h"
#include "core/reach/gauge.h"
#include "core/reach/refine.h"

struct exploration {
    const struct network *network;
    struct reach_question *const *questions;
    size_t count;
    const struct expr *horizon;
    bool may_overstate_deadlock;
    struct attempts *attempts;
};

/* True if the exploration must start again. */
static bool heed_setback(struct exploration *self, const struct evidence *evidence)
{
    if (evidence->is_overstated) {
        self->may_overstate_deadlock = false;
        self->attempts->must_repeat = true;
    }
    return attempts_learn(self->attempts, lesson_of(&evidence->fault));
}

static void refine(struct exploration *self, struct inquiry *inquiry, enum trace_wish wish,
                   struct evidence *evidence)
{
    /* Only exact zones can show that no shorter trace exists. */
    evidence->is_overstated |= wish == TRACE_SHORTEST && evidence->answer.trace &&
                               inquiry->question &&
                               may_overstate(inquiry->timed.system, inquiry->question);
    if (!heed_setback(self, evidence) && evidence->is_spurious) {
        refine_to_real(inquiry, evidence);
    }
    if (!self->attempts->must_repeat && wish == TRACE_SHORTEST && evidence->answer.trace) {
        refine_to_shortest(inquiry, evidence);
        heed_setback(self, evidence);
    }
}

static unsigned allowed_techniques(const struct exploration *self, const struct system *system,
                                   const struct narrowing *narrowing)
{
    const struct check_settings *settings = &self->attempts->settings;
    if (self->count == 0 || evidence_was_saved_unreduced(system, narrowing, &settings->search)) {
        return 0;
    }
    return ALL_TECHNIQUES & ~settings->forgone;
}

static struct answer search_system(struct exploration *self, struct system *system,
                                   const struct observations *observations,
                                   const struct check_settings *settings)
{
    g_autofree const struct goal **goals = g_new(const struct goal *, self->count + 1);
    g_autofree struct evidence *found = g_new(struct evidence, self->count + 1);
    for (size_t i = 0; i < self->count; i++) {
        const struct reach_question *question = self->questions[i];
        goals[i] = question->gauge ? gauge_goal(question->gauge, system)
                                   : goal_new(system, question->goal);
    }
    const struct goal *horizon = self->horizon ? goal_new(system, self->horizon) : NULL;
    struct narrowing narrowing = {.max_steps = NO_STEP_LIMIT, .horizon = horizon};
    struct timed_space timed;
    timed_space_init(&timed, system, goals, self->count, settings->simd);
    struct reductions reduction = reduction_new(
        system, observations, allowed_techniques(self, system, horizon ? &narrowing : NULL));
    timed_space_reduce(&timed, reduction);
    for (size_t i = 0; i < self->count; i++) {
        timed.space.optional_goals += self->questions[i]->is_optional;
    }
    struct evidence end = evidence_gather(&timed, horizon ? &narrowing : NULL, self->questions,
                                          &settings->search, found);
    for (size_t i = 0; i < self->count; i++) {
        struct inquiry inquiry = {
            .question = self->questions[i], .horizon = horizon, .settings = settings->search};
        timed_space_init(&inquiry.timed, system, &goals[i], 1, settings->simd);
        timed_space_reduce(&inquiry.timed, reduction);
        refine(self, &inquiry, settings->trace, &found[i]);
        found[i].answer.techniques |= reduction_techniques(&reduction);
        found[i].answer.statistics =
            statistics_after(found[i].answer.statistics, self->attempts->earlier);
        self->questions[i]->answer = found[i].answer;
    }
    if (self->count == 0) {
        refine(self, &(struct inquiry){timed, .settings = settings->search}, settings->trace, &end);
    }
    reduction_clear(&reduction);
    return end.answer;
}

void reach_list_observations(const struct reach_question *question, GPtrArray *trees)
{
    g_ptr_array_add(trees, (void *)question->goal);
    if (question->gauge) {
        gauge_list_observations(question->gauge, trees);
    }
}

static struct answer explore_once(void *context, struct attempts *attempts)
{
    struct exploration *self = context;
    self->attempts = attempts;
    g_autoptr(GPtrArray) trees = g_ptr_array_new();
    struct observations observations = {.may_overstate_deadlock = self->may_overstate_deadlock,
                                        .lessons = &attempts->lessons};
    for (size_t i = 0; i < self->count; i++) {
        reach_list_observations(self->questions[i], trees);
        observations.needs_equivalence |= (self->questions[i]->goal->traits & TRAIT_DEADLOCK) != 0;
        answer_clear(&self->questions[i]->answer);
    }
    if (self->horizon) {
        g_ptr_array_add(trees, (void *)self->horizon);
    }
    observations.goals = (const struct expr *const *)trees->pdata;
    observations.goal_count = trees->len;
    struct system *system = system_new(self->network, &observations);
    struct answer end;
    if (system->unsupported) {
        end = answer_with_reason(VERDICT_UNSUPPORTED, "%s", system->unsupported);
        for (size_t i = 0; i < self->count; i++) {
            self->questions[i]->answer = answer_with_reason(end.verdict, "%s", end.reason);
        }
    } else {
        end = search_system(self, system, &observations, &attempts->settings);
    }
    if (self->count == 0 && system->has_stopwatches && end.verdict == VERDICT_SATISFIED) {
        end.verdict = VERDICT_UNKNOWN;
        end.reason =
            g_strdup("zones over-approximate stopwatches, so the states cannot be counted exactly");
    }
    system_free(system);
    return end;
}

static void finish_trace(const struct network *network, struct reach_question *question,
                         const struct check_settings *settings)
{
    struct answer *answer = &question->answer;
    bool is_witness = answer->verdict == VERDICT_SATISFIED;
    if (is_witness && !question->wants_trace) {
        g_clear_pointer(&answer->trace, trace_free);
    } else if (is_witness && settings->trace == TRACE_FASTEST) {
        refine_to_fastest(network, question, settings);
    } else if (answer->trace && settings->trace == TRACE_FASTEST) {
        answer->trace->remark = "there may be a faster trace: none is sought for a run-time error";
    }
}

struct answer reach(const struct network *network, struct reach_question *const *questions,
                    size_t count, const struct check_settings *settings)
{
    const struct expr *horizon = count ? questions[0]->horizon : NULL;
    struct exploration self = {network, questions, count, .horizon = horizon};
    self.may_overstate_deadlock = !self.horizon;
    for (size_t i = 0; i < count; i++) {
        self.may_overstate_deadlock &= !questions[i]->gauge;
    }
    struct answer end =
        attempts_run(network, settings, (struct search_statistics){0}, explore_once, &self);
    for (size_t i = 0; i < count; i++) {
        name_whole_time_limit(&questions[i]->answer, &settings->search);
        finish_trace(network, questions[i], settings);
    }
    return end;
}
