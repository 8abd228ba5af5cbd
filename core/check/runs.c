/* The first attempt uses the smallest graph: distinct L and U, and no ticks. What it meets decides
 * whether another is needed, with finer zones, with ticks, or with a lesson learnt. A graph that is
 * reduced by symmetry comes before those, and counts only if it rules every run out. */
#include "core/check/runs.h"

#include "core/check/run_space.h"
#include "core/reach/answer.h"
#include "core/reach/attempts.h"
#include "core/reach/choice.h"
#include "parallel/checkpoint.h"

/* The graph is searched for a cycle whenever it has grown fourfold, which adds at most a third to
 * the cost of the last such search. */
enum { FIRST_EXPANSIONS = 1024, GROWTH = 4 };

struct seeker {
    struct network network; /* with the tick clock, if there is one */
    const struct run_question *question;
    struct attempts *attempts;
    enum time_locks time_locks;
    struct ticks ticks;
    struct run_space runs;
    bool is_reduced;
    const struct seeker *unreduced; /* what a reduced one starts again as */
};

static struct evidence with_verdict(enum verdict verdict)
{
    return (struct evidence){.answer.verdict = verdict};
}

static bool needs_trace(const struct seeker *self)
{
    return self->question->wants_trace || self->runs.timed.system->has_stopwatches;
}

static void decide_time_locks(struct seeker *self)
{
    self->time_locks = TIME_LOCKS_DECIDED;
    self->attempts->must_repeat = true;
}

/* Satisfied says only that the reduced graph has not ruled out a run or an error. */
static struct evidence evidence_of_reduced_stop(struct seeker *self, const struct search_path *path,
                                                struct run_stop stop)
{
    struct evidence evidence = with_verdict(VERDICT_SATISFIED);
    if (!stop.failed && stop.end == END_NONE) {
        g_autofree uint64_t *state = g_new(uint64_t, self->runs.timed.system->words);
        evidence.fault = timed_space_failure(&self->runs.timed, path, state).fault;
    } else if (stop.end == END_IN_DOUBT) {
        decide_time_locks(self);
    }
    return evidence;
}

static struct evidence evidence_of_path(struct seeker *self, const struct search_path *path,
                                        struct run_stop stop)
{
    const struct timed_space *timed = &self->runs.timed;
    struct plan *plan = run_space_plan(&self->runs, path);
    struct evidence evidence = with_verdict(VERDICT_SATISFIED);
    plan_wait(plan);
    if (stop.failed) {
        evidence = evidence_of_goal(timed, path, plan, stop.failed,
                                    &(struct reach_question){.where = self->question->where});
    } else if (stop.end == END_NONE) {
        evidence = evidence_of_fault(timed, path, plan);
    } else if (stop.end == END_IN_DOUBT) {
        decide_time_locks(self);
    } else if (needs_trace(self)) {
        evidence_attach_trace(&evidence, timed->system, plan,
                              stop.end == END_IDLE ? ENDING_IDLE : ENDING_TIME_LOCK, NULL);
    }
    plan_free(plan);
    return evidence;
}

static struct evidence evidence_of_stop(struct seeker *self, struct graph *graph, state_id state)
{
    struct search_path path = search_path_to(graph_search(graph), state);
    if (state != NO_STATE && path.length == 0) {
        return (struct evidence){.answer = answer_of_limit(SEARCH_MEMORY_LIMIT, NULL)};
    }
    struct run_stop stop = run_space_stop(&self->runs, &path);
    struct evidence evidence =
        (self->is_reduced ? evidence_of_reduced_stop : evidence_of_path)(self, &path, stop);
    search_path_free(&path);
    return evidence;
}

/* A way to make a lasso into a trace. */
struct tracing {
    size_t laps; /* the trace's loop goes round the lasso's this many times, or a multiple */
    bool plans_ticks, is_tentative;
};

static struct evidence trace_lasso(struct seeker *self, const struct lasso *lasso,
                                   struct tracing tracing)
{
    self->runs.plans_ticks = tracing.plans_ticks;
    struct evidence evidence = with_verdict(VERDICT_SATISFIED);
    struct plan *plan = run_space_plan(&self->runs, &lasso->stem);
    uint32_t watch = (uint32_t)self->network.clock_count;
    plan_begin_loop(plan);
    plan_restart_watch(plan, watch);
    for (size_t lap = 0; lap < tracing.laps; lap++) {
        run_space_plan_loop(&self->runs, plan, &lasso->loop);
    }
    if (self->attempts->settings.non_zeno) {
        plan_require(plan, (struct clock_test){0, watch, dbm_weak(-1)});
    }
    if (tracing.is_tentative) {
        plan_make_tentative(plan);
    }
    evidence_attach_trace(&evidence, self->runs.timed.system, plan, ENDING_LOOP, NULL);
    plan_free(plan);
    return evidence;
}

static void add_ticks(struct seeker *self)
{
    self->ticks.clock = (uint32_t)self->network.clock_count;
    self->ticks.period = self->runs.timed.system->time_unit;
    network_add_clock(&self->network, "the time since a tick");
    self->attempts->must_repeat = true;
}

static struct evidence evidence_of_lasso(struct seeker *self, const struct lasso *lasso)
{
    /* Two laps hold two ticks, and so a whole period. */
    static const struct tracing with_ticks[] = {
        {2, false, true}, {2, true, true}, {2, false, false}, {2, true, false}};
    bool non_zeno = self->attempts->settings.non_zeno;
    bool may_be_zeno = non_zeno && !self->ticks.clock;
    if (self->is_reduced && may_be_zeno) {
        add_ticks(self);
    }
    if (self->is_reduced || (!may_be_zeno && !needs_trace(self))) {
        return with_verdict(VERDICT_SATISFIED);
    }
    struct evidence evidence = trace_lasso(self, lasso, (struct tracing){1, false, non_zeno});
    for (size_t i = 0; self->ticks.clock && !evidence.answer.trace && i < G_N_ELEMENTS(with_ticks);
         i++) {
        answer_clear(&evidence.answer);
        evidence = trace_lasso(self, lasso, with_ticks[i]);
    }
    if (!evidence.answer.trace && may_be_zeno) {
        add_ticks(self);
    }
    return evidence;
}

static struct evidence search_graph(struct seeker *self, struct graph *graph)
{
    struct acceptance acceptance =
        run_space_acceptance(&self->runs, self->attempts->settings.non_zeno);
    struct lasso lasso = {0};
    enum search_end end = SEARCH_EXHAUSTED;
    enum rivalry rivalry = RIVAL_FAILED;
    for (uint64_t explored = 0;
         !end && !lasso.loop.length && !graph_is_whole(graph) && rivalry != RIVAL_RULED_OUT;) {
        /* A resumed run then comes back to the rival at once. */
        uint64_t expansions =
            rivalry == RIVAL_HALTED ? 0 : MAX((GROWTH - 1) * explored, FIRST_EXPANSIONS);
        const struct search_result *result = graph_grow(graph, expansions);
        if (result->end == SEARCH_FAULT) {
            return evidence_of_stop(self, graph, result->fault);
        }
        explored = result->statistics.explored;
        end = result->end ? result->end : cycles_find(graph, &acceptance, &lasso);
        if (!end && !lasso.loop.length && self->question->rival) {
            rivalry = rival_try(self->question->rival, graph, self->runs.timed.system->key_words,
                                &self->attempts->settings);
        }
    }
    if (end != SEARCH_EXHAUSTED) {
        return (struct evidence){.answer = answer_of_limit(end, &self->attempts->settings.search)};
    }
    struct evidence evidence =
        lasso.loop.length ? evidence_of_lasso(self, &lasso) : with_verdict(VERDICT_VIOLATED);
    lasso_free(&lasso);
    return evidence;
}

static void observe_test(struct seeker *self, GPtrArray *formulas, struct clock_test test)
{
    if (test.second) {
        g_ptr_array_add(formulas, (void *)expr_clock_bound(
                                      &self->network, test.second,
                                      dbm_is_weak(test.bound) ? OP_GREATER_EQUAL : OP_GREATER,
                                      (int32_t)-dbm_constant(test.bound)));
    }
}

/* They point into `formulas`. */
static struct observations observations_of(struct seeker *self, GPtrArray *formulas)
{
    const struct run_question *question = self->question;
    const struct expr *predicates[] = {question->entry, question->stay};
    for (size_t i = 0; i < G_N_ELEMENTS(predicates); i++) {
        if (predicates[i]) {
            g_ptr_array_add(formulas, (void *)predicates[i]);
        }
    }
    for (size_t i = 0; i < question->recurring_count; i++) {
        g_ptr_array_add(formulas, (void *)question->recurring[i]);
    }
    observe_test(self, formulas, question->entry_test);
    observe_test(self, formulas, ticks_test(self->ticks));
    return (struct observations){.goals = (const struct expr *const *)formulas->pdata,
                                 .goal_count = formulas->len,
                                 .needs_equivalence = self->time_locks == TIME_LOCKS_DECIDED,
                                 .lessons = &self->attempts->lessons};
}

/* The system's has the predicates, though not which is which. */
static uint64_t identity_of(const struct seeker *self, const struct reductions *reduction)
{
    const struct run_question *question = self->question;
    struct clock_test test = question->entry_test;
    return IDENTITY_OF('R', reduction_identity(reduction), question->entry != NULL,
                       question->stay != NULL, question->recurring_count, test.first, test.second,
                       (uint64_t)test.bound, self->time_locks, self->ticks.clock,
                       (uint64_t)self->ticks.period);
}

/* If it would not pay, or the checkpoint was saved without it, the seeker goes on unreduced. */
static struct reductions choose_reduction(struct seeker *self, const struct system *system,
                                          const struct observations *observations)
{
    const struct check_settings *settings = &self->attempts->settings;
    const struct checkpoint *checkpoint = settings->search.checkpoint;
    struct reductions none = {.system = system};
    struct reductions reduction = none;
    if (self->is_reduced &&
        !(checkpoint && checkpoint_holds(checkpoint, identity_of(self, &none)))) {
        reduction = choose_for_graph(system, observations, settings);
    }
    self->is_reduced = reduction.symmetry != NULL;
    return reduction;
}

static struct evidence search_system(struct seeker *self, struct system *system,
                                     const struct observations *observations)
{
    struct search_settings settings = self->attempts->settings.search;
    run_space_init(&self->runs, system, self->question, self->time_locks, self->ticks,
                   self->attempts->settings.simd);
    struct reductions *reduction = &self->runs.timed.reduction;
    *reduction = choose_reduction(self, system, observations);
    settings.identity = identity_of(self, reduction);
    struct graph_space space = run_space_graph(&self->runs);
    struct graph *graph = graph_new(&space, &settings);
    struct evidence evidence = search_graph(self, graph);
    evidence.answer.statistics = graph_statistics(graph);
    graph_free(graph);
    if (self->is_reduced) {
        evidence.answer.techniques = effective_techniques(reduction, settings.transport);
        reduction_clear(reduction);
    }
    return evidence;
}

static struct answer attempt(void *context, struct attempts *attempts)
{
    struct seeker *self = context;
    self->attempts = attempts;
    g_autoptr(GPtrArray) formulas = g_ptr_array_new();
    struct observations observations = observations_of(self, formulas);
    struct system *system = system_new(&self->network, &observations);
    struct evidence evidence = {0};
    if (system->unsupported) {
        evidence.answer = answer_with_reason(VERDICT_UNSUPPORTED, "%s", system->unsupported);
    } else {
        evidence = search_system(self, system, &observations);
    }
    attempts_learn(attempts, lesson_of(&evidence.fault));
    if (self->is_reduced && !attempts->must_repeat &&
        evidence.answer.verdict == VERDICT_SATISFIED) {
        *self = *self->unreduced;
        attempts->must_repeat = true;
    }
    system_free(system);
    return evidence.answer;
}

struct answer runs_seek(const struct network *network, const struct run_question *question,
                        const struct check_settings *settings, struct search_statistics spent)
{
    const struct seeker unreduced = {*network, question,
                                     .time_locks = settings->non_zeno ? TIME_LOCKS_IGNORED
                                                                      : TIME_LOCKS_SUSPECTED};
    struct seeker self = unreduced;
    self.is_reduced = true;
    self.unreduced = &unreduced;
    struct answer answer = attempts_run(network, settings, spent, attempt, &self);
    if (answer.verdict == VERDICT_SATISFIED && !question->wants_trace) {
        g_clear_pointer(&answer.trace, trace_free);
    }
    if (answer.trace) {
        answer.trace->network = network;
    }
    if (answer.trace && settings->trace >= TRACE_SHORTEST) {
        answer.trace->remark = "there may be a better trace: none is sought among maximal runs";
    }
    return answer;
}
