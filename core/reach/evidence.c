#include "core/reach/evidence.h"

#include "core/reach/answer.h"
#include "core/reach/gathering.h"
#include "core/reach/local_space.h"
#include "core/reach/walks.h"
#include "core/reduce/local_zones.h"
#include "core/trace/replay.h"
#include "parallel/checkpoint.h"

static struct plan *plan_path(const struct timed_space *timed, const struct search_path *path)
{
    struct plan *plan = plan_new(timed->system, timed->simd);
    for (size_t i = 0; i < path->length; i++) {
        plan_step(plan, i ? path->states[i - 1] : NULL, path->states[i]);
        plan_wait(plan);
    }
    return plan;
}

/* Takes `why`, which says why there is no trace. */
static void withdraw(struct evidence *evidence, const struct system *system, char *why)
{
    struct answer claim = evidence->answer;
    const char *what = claim.reason ? claim.reason : "a state that decides the query was reached";
    evidence->is_spurious = system->has_stopwatches;
    evidence->answer =
        system->has_stopwatches
            ? answer_with_reason(VERDICT_UNKNOWN,
                                 "zones over-approximate stopwatches, and no real run was found "
                                 "that bears this out: %s",
                                 what)
            : answer_with_reason(VERDICT_UNKNOWN,
                                 "internal error: %s, but its trace does not replay: %s", what,
                                 why);
    answer_clear(&claim);
    g_free(why);
}

void evidence_attach_trace(struct evidence *evidence, const struct system *system,
                           struct plan *plan, enum trace_ending ending, const struct expr *goal)
{
    char *why = NULL;
    evidence->answer.trace = plan_solve(plan, system->network, ending, goal, &why);
    if (why) {
        withdraw(evidence, system, why);
    }
}

static struct evidence evidence_of_failure(const struct system *system,
                                           const struct failure *failure, const uint64_t *state,
                                           struct span where)
{
    return (struct evidence){answer_of_failure(system, failure, state, where),
                             .fault = failure->fault};
}

struct evidence evidence_of_bare_fault(const struct timed_space *timed,
                                       const struct search_path *path, uint64_t *state)
{
    struct failure failure = timed_space_failure(timed, path, state);
    return evidence_of_failure(timed->system, &failure, state, (struct span){0});
}

static bool is_models_error(const struct evidence *evidence)
{
    return evidence->answer.verdict == VERDICT_ERROR && !lesson_of(&evidence->fault);
}

static void trace_to_way(struct evidence *evidence, const struct timed_space *timed,
                         struct plan *plan, struct way way, enum trace_ending ending,
                         const struct expr *goal)
{
    plan_require_atoms(plan, way.atoms);
    if (way.needs_live) {
        plan_require_action(plan);
    }
    evidence_attach_trace(evidence, timed->system, plan,
                          way.needs_deadlocked ? ENDING_DEADLOCK : ending, goal);
}

struct evidence evidence_of_goal(const struct timed_space *timed, const struct search_path *path,
                                 struct plan *plan, const struct goal *goal,
                                 const struct reach_question *question)
{
    const struct system *system = timed->system;
    const uint64_t *key = path->states[path->length - 1]->words;
    struct tester *tester = tester_new(system, timed->simd);
    struct evidence evidence = {.answer.verdict = VERDICT_SATISFIED};
    tester_load(tester, key, key + system->key_words);
    if (tester_test(tester, goal) == OUTCOME_FAULT) {
        const struct failure *failure = tester_failure(tester);
        bool is_querys = !failure->move && failure->process == NO_PROCESS;
        evidence = evidence_of_failure(system, failure, key, question->where);
        if (is_models_error(&evidence)) {
            trace_to_way(&evidence, timed, plan, tester_way(tester, OUTCOME_FAULT),
                         is_querys ? ENDING_STATE : ENDING_ERROR, NULL);
        }
    } else if (question->wants_trace || system->has_stopwatches) {
        trace_to_way(&evidence, timed, plan, tester_way(tester, OUTCOME_TAKEN), ENDING_STATE,
                     question->goal);
    }
    tester_free(tester);
    return evidence;
}

static void attach_start(struct evidence *evidence, const struct system *system,
                         const uint64_t *state)
{
    struct trace *trace = trace_new(system->network);
    evidence->answer.trace = trace;
    trace->ending = ENDING_ERROR;
    for (size_t p = 0; p < system->network->process_count; p++) {
        trace->start[p] = field_bits(&system->runners[p].location, state);
    }
    char *why = trace_replay(trace, NULL);
    if (why) {
        withdraw(evidence, system, why);
    }
}

struct evidence evidence_of_fault(const struct timed_space *timed, const struct search_path *path,
                                  struct plan *plan)
{
    const struct system *system = timed->system;
    g_autofree uint64_t *state = g_new(uint64_t, system->words);
    struct evidence evidence = evidence_of_bare_fault(timed, path, state);
    if (is_models_error(&evidence) && path->length == 0) {
        attach_start(&evidence, system, state);
    } else if (is_models_error(&evidence)) {
        plan_require_failure(plan);
        evidence_attach_trace(&evidence, system, plan, ENDING_ERROR, NULL);
    }
    return evidence;
}

struct evidence evidence_without_witness(const struct evidence *end)
{
    const struct answer *answer = &end->answer;
    struct evidence evidence = *end;
    evidence.answer = (struct answer){
        .verdict = answer->verdict == VERDICT_SATISFIED ? VERDICT_VIOLATED : answer->verdict,
        .reason = g_strdup(answer->reason),
        .diagnostics = g_strdup(answer->diagnostics),
        .trace = answer->trace ? trace_copy(answer->trace) : NULL,
    };
    return evidence;
}

struct evidence evidence_of_walk(struct trace *trace)
{
    return (struct evidence){
        .answer = {VERDICT_SATISFIED, .techniques = TECHNIQUE_RANDOM_WALKS, .trace = trace}};
}

/* A path of the space, without what a narrowing adds to its states. */
static struct search_path path_to(struct gathering *self, state_id state)
{
    struct search_path path = {0};
    if (state != NO_STATE) {
        path = search_path_to(self->search, state);
        narrowed_space_widen(&self->narrowed, &path);
    }
    return path;
}

static bool is_reduced(const struct timed_space *timed)
{
    return reduction_techniques(&timed->reduction) != 0;
}

/* For a path whose first states lead to a fault, unless a reduction has gone wrong. */
static struct evidence evidence_of_lifting(const struct timed_space *timed, struct search_path path,
                                           struct lifting lifting)
{
    if (!lifting.ends_in_fault) {
        return (struct evidence){
            .answer = answer_with_reason(VERDICT_UNKNOWN,
                                         "internal error: a path of the reduced search is none of "
                                         "the model's; try --reduce none")};
    }
    path.length = lifting.length;
    struct plan *plan = plan_path(timed, &path);
    struct evidence evidence = evidence_of_fault(timed, &path, plan);
    plan_free(plan);
    return evidence;
}

static const struct evidence unsettled_in_local_time = {.answer.verdict = VERDICT_UNKNOWN,
                                                        .must_forgo = TECHNIQUE_LOCAL_TIME};

static struct evidence evidence_of_faulty_state(struct gathering *self, state_id state)
{
    const struct timed_space *timed = self->timed;
    if (timed->reduction.timelines) {
        return unsettled_in_local_time;
    }
    struct search_path path = path_to(self, state);
    struct lifting lifting = is_reduced(timed)
                                 ? reduction_lift(&timed->reduction, timed->simd, &path)
                                 : (struct lifting){path.length, true};
    /* The first urgent action that is possible spares the guards of the others, until the next
     * step. In a permuted state it may be another, so the error may lie beyond the path. */
    bool may_lie_beyond =
        !lifting.ends_in_fault && timed->reduction.symmetry && timed->system->urgent_sender_count;
    struct evidence evidence =
        may_lie_beyond
            ? (struct evidence){answer_with_reason(VERDICT_UNKNOWN, "a run-time error was met"),
                                .must_forgo = TECHNIQUE_SYMMETRY}
            : evidence_of_lifting(timed, path, lifting);
    search_path_free(&path);
    return evidence;
}

struct evidence evidence_of_end(struct gathering *self, const struct search_settings *settings)
{
    const struct search_result *result = search_result(self->search);
    struct evidence evidence = {.answer.verdict = VERDICT_SATISFIED};
    if (result->end == SEARCH_FAULT) {
        evidence = evidence_of_faulty_state(self, result->fault);
    } else if (result->end == SEARCH_GOALS_REACHED && self->timed->space.optional_goals) {
        evidence.answer = answer_with_reason(VERDICT_UNKNOWN, "the search ended early");
    } else if (result->end != SEARCH_EXHAUSTED && result->end != SEARCH_GOALS_REACHED) {
        evidence.answer = answer_of_limit(result->end, settings);
    }
    evidence.answer.statistics = result->statistics;
    return evidence;
}

/* The path to a suspected deadlock often leads to a real one, which saves the finer search. */
static struct evidence evidence_of_suspicion(const struct timed_space *timed,
                                             const struct search_path *path, struct plan *plan,
                                             const struct goal *goal,
                                             const struct reach_question *question)
{
    struct reach_question proof = *question;
    proof.wants_trace = true;
    plan_make_tentative(plan);
    struct evidence evidence = evidence_of_goal(timed, path, plan, goal, &proof);
    if (evidence.answer.verdict == VERDICT_SATISFIED) {
        return evidence;
    }
    answer_clear(&evidence.answer);
    return (struct evidence){.answer.verdict = VERDICT_UNKNOWN, .is_overstated = true};
}

/* The system's signature starts `offset` bytes into that of the state. */
static enum outcome test_last_state(const struct timed_space *timed, const struct search_path *path,
                                    size_t offset, const struct goal *goal)
{
    const uint64_t *key = path->states[path->length - 1]->words;
    struct tester *tester = tester_new(timed->system, timed->simd);
    tester_load(tester, key, (const char *)(key + timed->system->key_words) + offset);
    enum outcome outcome = tester_test(tester, goal);
    tester_free(tester);
    return outcome;
}

static bool misses_goal(const struct timed_space *timed, const struct search_path *path,
                        const struct goal *goal)
{
    return test_last_state(timed, path, 0, goal) == OUTCOME_IMPOSSIBLE;
}

bool is_proof_without_path(struct gathering *self, size_t goal, state_id witness)
{
    const struct timed_space *timed = self->timed;
    const struct reach_question *question = self->questions[goal];
    if (question->wants_trace || timed->system->has_stopwatches ||
        may_overstate(timed->system, question)) {
        return false;
    }
    struct search_path path = search_path_along(self->search, &witness, 1);
    narrowed_space_widen(&self->narrowed, &path);
    size_t offset = timed->reduction.timelines ? LOCAL_HEADER_BYTES : 0;
    bool is_proof =
        path.length && test_last_state(timed, &path, offset, timed->goals[goal]) == OUTCOME_TAKEN;
    search_path_free(&path);
    return is_proof;
}

/* A test for `deadlock` ends at the first action that is possible or faulty, and in a permuted
 * state that may be another. */
static struct evidence evidence_of_path(const struct timed_space *timed, struct search_path *path,
                                        const struct goal *goal,
                                        const struct reach_question *question)
{
    bool is_suspicion = may_overstate(timed->system, question);
    if (timed->reduction.timelines) {
        if (!local_space_lift(timed, goal, path) || misses_goal(timed, path, goal)) {
            return unsettled_in_local_time;
        }
    } else if (is_reduced(timed)) {
        struct lifting lifting = reduction_lift(&timed->reduction, timed->simd, path);
        if (lifting.length < path->length || (!is_suspicion && misses_goal(timed, path, goal))) {
            return evidence_of_lifting(timed, *path, lifting);
        }
    }
    struct plan *plan = plan_path(timed, path);
    struct evidence evidence = (is_suspicion ? evidence_of_suspicion
                                             : evidence_of_goal)(timed, path, plan, goal, question);
    plan_free(plan);
    return evidence;
}

static struct evidence evidence_of_witness(struct gathering *self, state_id witness, size_t number,
                                           const struct reach_question *question)
{
    /* A reduced search's first paths are followed all the same, as a check on the reduction. */
    enum { MOST_CHECKS = 32 };
    bool is_checked = is_reduced(self->timed) && self->followed_paths++ < MOST_CHECKS;
    if (!is_checked && is_proof_without_path(self, number, witness)) {
        return (struct evidence){.answer.verdict = VERDICT_SATISFIED};
    }
    struct search_path path = path_to(self, witness);
    const struct successor *last = path.states[path.length - 1];
    g_autofree struct successor *stored =
        g_memdup2(last, successor_bytes(last, self->timed->space.key_words));
    struct evidence evidence =
        evidence_of_path(self->timed, &path, self->timed->goals[number], question);
    GPtrArray *rejected = self->narrowed.narrowing.rejected;
    if (evidence.is_spurious && rejected) {
        g_ptr_array_add(rejected, g_steal_pointer(&stored));
    }
    search_path_free(&path);
    return evidence;
}

/* A search with a limit on its effort is short, and does not always expand a state. */
static uint64_t identity_of(const struct reductions *reduction, const struct narrowing *narrowing)
{
    if (!narrowing) {
        return reduction_identity(reduction);
    }
    return narrowing->max_expansions
               ? 0
               : IDENTITY_OF('L', reduction_identity(reduction), narrowing->max_steps,
                             narrowing->horizon != NULL);
}

bool evidence_was_saved(const struct reductions *reduction, const struct narrowing *narrowing,
                        const struct search_settings *settings)
{
    return settings->checkpoint &&
           checkpoint_holds(settings->checkpoint, identity_of(reduction, narrowing));
}

struct evidence evidence_of_search(struct gathering *self, const struct search_settings *settings,
                                   const bool *is_settled, struct evidence *found)
{
    const struct timed_space *timed = self->timed;
    const struct search_goal *goals = search_result(self->search)->goals;
    struct evidence end = evidence_of_end(self, settings);
    for (size_t i = 0; i < timed->space.goal_count; i++) {
        if (is_settled && is_settled[i]) {
            continue;
        }
        struct trace *walked = timed->walks ? walks_witness(timed->walks, i) : NULL;
        found[i] = walked ? evidence_of_walk(walked)
                   : goals[i].state != NO_STATE
                       ? evidence_of_witness(self, goals[i].state, i, self->questions[i])
                       : evidence_without_witness(&end);
        found[i].answer.statistics = goals[i].statistics;
    }
    return end;
}

struct evidence evidence_gather(const struct timed_space *timed, const struct narrowing *narrowing,
                                struct reach_question *const *questions,
                                const struct search_settings *settings, struct evidence *found)
{
    struct gathering self = {timed, .questions = questions};
    struct search_settings frugal = *settings;
    frugal.starts_on_one_rank = !settings->eager_team;
    frugal.identity = identity_of(&timed->reduction, narrowing);
    struct local_space local;
    const struct space *space = &timed->space;
    if (narrowing) {
        narrowed_space_init(&self.narrowed, timed, *narrowing);
        space = &self.narrowed.space;
    } else if (timed->reduction.timelines) {
        local_space_init(&local, timed);
        space = &local.space;
    } else if (timed->reduction.measure != NO_CODE) {
        return evidence_of_sweep(&self, frugal, found);
    }
    self.search = search_run(space, &frugal);
    struct evidence end = evidence_of_search(&self, settings, NULL, found);
    search_free(self.search);
    return end;
}
