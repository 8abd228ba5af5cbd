#include "core/reach/reach.h"

#include "core/reach/answer.h"
#include "core/reach/attempts.h"
#include "core/reach/gauge.h"
#include "core/reach/local_space.h"
#include "core/reach/ranks.h"
#include "core/reach/refine.h"
#include "core/reach/walks.h"

enum { STEPS_FOR_A_REAL_RUN = 1 << 20, STEPS_WITHOUT_LIMIT = 1 << 25 };

struct exploration {
    const struct network *network;
    struct reach_question *const *questions;
    size_t count;
    const struct expr *horizon;
    bool may_overstate_deadlock;
    unsigned forgone; /* techniques that an earlier attempt could not finish with */
    struct attempts *attempts;
};

/* True if the exploration must start again. */
static bool heed_setback(struct exploration *self, const struct evidence *evidence)
{
    if (evidence->is_overstated) {
        self->may_overstate_deadlock = false;
        self->attempts->must_repeat = true;
    }
    if (evidence->needs_global_time) {
        self->forgone |= TECHNIQUE_LOCAL_TIME;
        self->attempts->must_repeat = true;
    }
    return attempts_learn(self->attempts, lesson_of(&evidence->fault));
}

/* Gives the walk's trace to the evidence in place of its answer, if there is one. */
static void adopt_walk(struct evidence *evidence, struct walks *walks, size_t goal)
{
    struct trace *trace = walks_witness(walks, goal);
    if (trace) {
        struct search_statistics statistics = evidence->answer.statistics;
        answer_clear(&evidence->answer);
        *evidence = evidence_of_walk(trace);
        evidence->answer.statistics = statistics;
    }
}

/* Walks are exact where zones over-approximate stopwatches. */
static void walk_to_real(struct exploration *self, struct inquiry *inquiry,
                         struct evidence *evidence)
{
    const struct check_settings *settings = &self->attempts->settings;
    if (!evidence->is_spurious || !inquiry->question || inquiry->question->gauge || self->horizon ||
        (settings->forgone & TECHNIQUE_RANDOM_WALKS)) {
        return;
    }
    struct walks *walks =
        walks_new(inquiry->timed.system, inquiry->timed.goals, &inquiry->question, 1, settings);
    struct search_settings rest = inquiry->settings;
    spend_time(&rest, &evidence->answer);
    struct answer end = walks_run(walks, STEPS_FOR_A_REAL_RUN, &rest);
    evidence->answer.statistics.seconds += end.statistics.seconds;
    adopt_walk(evidence, walks, 0);
    answer_clear(&end);
    walks_free(walks);
}

static void refine(struct exploration *self, struct inquiry *inquiry, enum trace_wish wish,
                   struct evidence *evidence)
{
    /* Only exact zones can show that no shorter trace exists. */
    evidence->is_overstated |= wish == TRACE_SHORTEST && evidence->answer.trace &&
                               inquiry->question &&
                               may_overstate(inquiry->timed.system, inquiry->question);
    if (!heed_setback(self, evidence) && evidence->is_spurious) {
        walk_to_real(self, inquiry, evidence);
        refine_to_real(inquiry, evidence);
    }
    if (!self->attempts->must_repeat && wish == TRACE_SHORTEST && evidence->answer.trace) {
        refine_to_shortest(inquiry, evidence);
        heed_setback(self, evidence);
    }
}

static bool has_gauge(const struct exploration *self)
{
    bool has = false;
    for (size_t i = 0; i < self->count; i++) {
        has |= self->questions[i]->gauge != NULL;
    }
    return has;
}

static unsigned allowed_techniques(const struct exploration *self, const struct system *system,
                                   const struct narrowing *narrowing)
{
    const struct check_settings *settings = &self->attempts->settings;
    if (self->count == 0 || evidence_was_saved_unreduced(system, narrowing, &settings->search)) {
        return 0;
    }
    unsigned unfit = narrowing || has_gauge(self)
                         ? TECHNIQUE_STUBBORN_SETS | TECHNIQUE_RANDOM_WALKS | TECHNIQUE_LOCAL_TIME
                         : 0;
    return ALL_TECHNIQUES & ~(settings->forgone | self->forgone | unfit);
}

static unsigned techniques_of_all_ranks(const struct reductions *reduction,
                                        struct transport *transport)
{
    unsigned techniques = 0;
    for (unsigned left = reduction_techniques(reduction); left; left &= left - 1) {
        uint64_t used = atomic_load(reduction->effective) & left & -left;
        techniques |= (unsigned)over_ranks(transport, REDUCE_MAX, used);
    }
    return techniques;
}

static void choose_time(struct timed_space *timed, const struct check_settings *settings)
{
    struct reductions *reduction = &timed->reduction;
    bool is_alone =
        (~settings->forgone & ALL_TECHNIQUES & ~TECHNIQUE_DEAD_VARIABLES) == TECHNIQUE_LOCAL_TIME;
    if (reduction->timelines && (is_alone || local_time_pays(timed, &settings->search))) {
        reduction->coupling = NULL;
        atomic_store(reduction->effective,
                     TECHNIQUE_LOCAL_TIME | (reduction->lifetimes ? TECHNIQUE_DEAD_VARIABLES : 0));
    } else {
        reduction->timelines = NULL;
    }
}

static struct evidence only_walk(struct walks *walks, const struct search_settings *settings,
                                 struct evidence *found)
{
    struct evidence end = {
        .answer = walks_run(walks, settings->time_limit > 0 ? UINT64_MAX : STEPS_WITHOUT_LIMIT,
                            settings)};
    for (size_t i = 0; i < walks->count; i++) {
        found[i] = evidence_without_witness(&end);
        found[i].answer.statistics = end.answer.statistics;
        found[i].answer.techniques = TECHNIQUE_RANDOM_WALKS;
        adopt_walk(&found[i], walks, i);
    }
    return end;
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
    struct narrowing hurried = {.max_steps = NO_STEP_LIMIT, .horizon = horizon};
    const struct narrowing *narrowing = horizon ? &hurried : NULL;
    struct timed_space timed;
    timed_space_init(&timed, system, goals, self->count, settings->simd);
    for (size_t i = 0; i < self->count; i++) {
        timed.space.optional_goals += self->questions[i]->is_optional;
    }
    bool only_walks = settings->only_walks && self->count && !horizon && !has_gauge(self);
    unsigned allowed =
        only_walks ? TECHNIQUE_RANDOM_WALKS : allowed_techniques(self, system, narrowing);
    struct reductions reduction = reduction_new(system, observations, allowed);
    timed_space_reduce(&timed, reduction);
    choose_time(&timed, settings);
    if (allowed & TECHNIQUE_RANDOM_WALKS) {
        timed_space_walk(&timed, walks_new(system, goals, self->questions, self->count, settings));
    }
    struct evidence end =
        only_walks ? only_walk(timed.walks, &settings->search, found)
                   : evidence_gather(&timed, narrowing, self->questions, &settings->search, found);
    unsigned techniques = techniques_of_all_ranks(&timed.reduction, settings->search.transport);
    reduction.coupling = NULL;
    reduction.timelines = NULL;
    for (size_t i = 0; i < self->count; i++) {
        struct inquiry inquiry = {
            .question = self->questions[i], .horizon = horizon, .settings = settings->search};
        timed_space_init(&inquiry.timed, system, &goals[i], 1, settings->simd);
        timed_space_reduce(&inquiry.timed, reduction);
        refine(self, &inquiry, settings->trace, &found[i]);
        found[i].answer.techniques |= techniques;
        found[i].answer.statistics =
            statistics_after(found[i].answer.statistics, self->attempts->earlier);
        self->questions[i]->answer = found[i].answer;
    }
    if (self->count == 0) {
        refine(self, &(struct inquiry){timed, .settings = settings->search}, settings->trace, &end);
    }
    walks_free(timed.walks);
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
