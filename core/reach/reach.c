#include "core/reach/reach.h"

#include "core/reach/answer.h"
#include "core/reach/attempts.h"
#include "core/reach/choice.h"
#include "core/reach/gauge.h"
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
    bool must_split;  /* each question gets an exploration of its own */
    struct attempts *attempts;
};

/* True if the exploration must start again. */
static bool heed_setback(struct exploration *self, const struct evidence *evidence)
{
    if (evidence->is_overstated) {
        self->may_overstate_deadlock = false;
        self->attempts->must_repeat = true;
    }
    if (evidence->must_forgo) {
        self->forgone |= evidence->must_forgo;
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

static void settle_questions(struct exploration *self, const struct timed_space *timed,
                             const struct goal *horizon, struct evidence *found)
{
    const struct check_settings *settings = &self->attempts->settings;
    unsigned techniques = effective_techniques(&timed->reduction, settings->search.transport);
    /* The searches for a better trace need the distances between states. */
    struct reductions reduction = timed->reduction;
    reduction.coupling = NULL;
    reduction.timelines = NULL;
    reduction.measure = NO_CODE;
    for (size_t i = 0; i < self->count; i++) {
        struct inquiry inquiry = {
            .question = self->questions[i], .horizon = horizon, .settings = settings->search};
        timed_space_init(&inquiry.timed, timed->system, &timed->goals[i], 1, settings->simd);
        timed_space_reduce(&inquiry.timed, reduction);
        refine(self, &inquiry, settings->trace, &found[i]);
        found[i].answer.techniques |= techniques;
        found[i].answer.statistics =
            statistics_after(found[i].answer.statistics, self->attempts->earlier);
        self->questions[i]->answer = found[i].answer;
    }
}

static struct answer search_space(struct exploration *self, struct timed_space *timed,
                                  const struct narrowing *narrowing)
{
    const struct check_settings *settings = &self->attempts->settings;
    struct evidence *found = POOL_NEW(timed->system->pool, struct evidence, self->count + 1);
    for (size_t i = 0; i < self->count; i++) {
        timed->space.optional_goals += self->questions[i]->is_optional;
    }
    choose_time(timed, settings);
    struct evidence end =
        settings->only_walks && timed->walks
            ? only_walk(timed->walks, &settings->search, found)
            : evidence_gather(timed, narrowing, self->questions, &settings->search, found);
    settle_questions(self, timed, narrowing ? narrowing->horizon : NULL, found);
    if (self->count == 0) {
        refine(self, &(struct inquiry){*timed, .settings = settings->search}, settings->trace,
               &end);
    }
    return end.answer;
}

static struct answer search_system(struct exploration *self, struct system *system,
                                   const struct observations *observations, unsigned allowed)
{
    const struct check_settings *settings = &self->attempts->settings;
    g_autofree const struct goal **goals = g_new(const struct goal *, self->count + 1);
    for (size_t i = 0; i < self->count; i++) {
        const struct reach_question *question = self->questions[i];
        goals[i] = question->gauge ? gauge_goal(question->gauge, system)
                                   : goal_new(system, question->goal);
    }
    struct narrowing hurried = {.max_steps = NO_STEP_LIMIT,
                                .horizon = self->horizon ? goal_new(system, self->horizon) : NULL};
    const struct narrowing *narrowing = self->horizon ? &hurried : NULL;
    if (evidence_was_saved(&(struct reductions){.system = system}, narrowing, &settings->search)) {
        allowed &= TECHNIQUE_RANDOM_WALKS;
    }
    struct timed_space timed;
    timed_space_init(&timed, system, goals, self->count, settings->simd);
    timed_space_reduce(&timed, reduction_new(system, observations, allowed));
    if (allowed & TECHNIQUE_RANDOM_WALKS) {
        timed_space_walk(&timed, walks_new(system, goals, self->questions, self->count, settings));
    }
    self->must_split = (allowed & TECHNIQUE_SYMMETRY) &&
                       choose_to_split(&timed.reduction, self->questions, self->count);
    struct answer end =
        self->must_split ? (struct answer){0} : search_space(self, &timed, narrowing);
    walks_free(timed.walks);
    reduction_clear(&timed.reduction);
    return end;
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
    const struct check_settings *settings = &attempts->settings;
    unsigned allowed =
        choose_techniques(self->questions, self->count, self->horizon, settings) & ~self->forgone;
    struct system *system = choose_system(self->network, observations, allowed, &settings->search);
    struct answer end;
    if (system->unsupported) {
        end = answer_with_reason(VERDICT_UNSUPPORTED, "%s", system->unsupported);
        for (size_t i = 0; i < self->count; i++) {
            self->questions[i]->answer = answer_with_reason(end.verdict, "%s", end.reason);
        }
    } else {
        end = search_system(self, system, &observations, allowed);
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

/* Gives the end of the last search, or of the first that was cut short, with the cost of all. */
static struct answer reach_each(const struct network *network,
                                struct reach_question *const *questions, size_t count,
                                const struct check_settings *settings)
{
    struct answer end = {.verdict = VERDICT_SATISFIED};
    for (size_t i = 0; i < count; i++) {
        if (questions[i]->is_optional) {
            questions[i]->answer = answer_with_reason(VERDICT_UNKNOWN, "it was not sought");
            continue;
        }
        struct answer next = reach(network, &questions[i], 1, settings);
        struct search_statistics statistics = statistics_after(next.statistics, end.statistics);
        bool is_whole = end.verdict == VERDICT_SATISFIED;
        answer_clear(is_whole ? &end : &next);
        end = is_whole ? next : end;
        end.statistics = statistics;
    }
    return end;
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
    if (self.must_split) {
        return reach_each(network, questions, count, settings);
    }
    for (size_t i = 0; i < count; i++) {
        name_whole_time_limit(&questions[i]->answer, &settings->search);
        finish_trace(network, questions[i], settings);
    }
    return end;
}
