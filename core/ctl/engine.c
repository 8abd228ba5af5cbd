#include "core/ctl/engine.h"

#include "core/ctl/effort.h"
#include "core/ctl/key_space.h"
#include "core/ctl/outline_space.h"
#include "core/ctl/witness.h"
#include "core/reach/answer.h"
#include "core/reach/attempts.h"
#include "core/reach/reach.h"
#include "parallel/machine.h"

struct engine {
    const struct network *network;
    const struct ctl_question *question;
    struct attempts *attempts;
    size_t lane_bytes;
    struct effort effort; /* all zero at first */
    uint64_t bookmark;    /* the key of that effort in a checkpoint */
    bool claim;           /* the value that is tried for */

    /* A run-time error that was met: the model's, or that of this part of the formula. */
    bool has_error;
    const struct expr *faulty_leaf;
};

static struct answer try_harder(struct engine *self, const struct solver *solver)
{
    effort_raise(&self->effort, solver->findings.outlines, solver->troubles[TROUBLE_RAGGED]);
    effort_bookmark(&self->effort, self->attempts->settings.search.checkpoint, self->bookmark);
    self->attempts->must_repeat = true;
    return (struct answer){0};
}

static bool is_late(const struct solver *solver)
{
    const struct findings *findings = &solver->findings;
    return search_settings_halt(findings->limits, machine_seconds() - findings->start) ==
           SEARCH_TIME_LIMIT;
}

static struct answer answer_of_trouble(struct engine *self, const struct solver *solver)
{
    const uint64_t *troubles = solver->troubles;
    if (attempts_learn(self->attempts, troubles[TROUBLE_LESSON])) {
        return (struct answer){0};
    }
    if (troubles[TROUBLE_RAGGED]) {
        return try_harder(self, solver);
    }
    if (troubles[TROUBLE_ZONES] == ZONE_FAULT_OVERFLOW) {
        self->attempts->must_repeat = solver->findings.lane_bytes < ZONE_WIDEST_LANE;
        self->lane_bytes = 2 * solver->findings.lane_bytes;
        return answer_with_reason(VERDICT_UNKNOWN, "the bounds of the clocks grew too large");
    }
    if (troubles[TROUBLE_ZONES] == ZONE_FAULT_CANCELLED) {
        return answer_of_limit(is_late(solver) ? SEARCH_TIME_LIMIT : SEARCH_INTERRUPTED,
                               &self->attempts->settings.search);
    }
    if (troubles[TROUBLE_LEAF]) {
        self->has_error = true;
        self->faulty_leaf = solver->findings.formula->leaves[troubles[TROUBLE_LEAF] - 1];
    }
    return answer_of_limit(troubles[TROUBLE_ZONES] ? SEARCH_MEMORY_LIMIT : solver->end,
                           &self->attempts->settings.search);
}

static void explain(const struct engine *self, struct solver *solver, const struct term *term,
                    size_t start, struct answer *answer)
{
    enum trace_wish wish = self->attempts->settings.trace;
    bool holds = answer->verdict == VERDICT_SATISFIED;
    if (holds && wish == TRACE_DEFAULT) {
        return;
    }
    solver->findings.patience = INT64_MAX;
    struct witness witness = witness_find(solver, term, holds, start);
    answer->trace = witness.trace;
    if (witness.is_missing) {
        answer->diagnostics =
            g_strdup_printf("warning: the verdict is certain, but no trace was made%s\n",
                            is_late(solver) ? " within the time limit" : "");
    }
    if (answer->trace && !answer->trace->remark && wish >= TRACE_SHORTEST) {
        answer->trace->remark = "there may be a better trace: none is sought for such a query";
    }
}

static struct answer decide(struct engine *self, struct solver *solver, const struct term *term,
                            const struct key_space *keys)
{
    const GArray *starts = keys->starts;
    bool needs_one = self->claim == self->question->needs_one_start;
    size_t start = 0;
    while (start < starts->len &&
           solver_proves_at_start(solver, term, self->claim, key_space_start(keys, start)) !=
               needs_one) {
        start++;
    }
    if (solver_has_failed(solver)) {
        return answer_of_trouble(self, solver);
    }
    bool is_proved = (start < starts->len) == needs_one;
    if (!is_proved && !keys->outlines->is_whole) {
        return try_harder(self, solver);
    }
    struct answer answer = {.verdict =
                                is_proved == self->claim ? VERDICT_SATISFIED : VERDICT_VIOLATED};
    if (starts->len) {
        explain(self, solver, term, start < starts->len ? start : 0, &answer);
    }
    return answer;
}

static struct answer solve(struct engine *self, struct formula *formula, const struct term *term,
                           const struct outlines *outlines)
{
    const struct check_settings *settings = &self->attempts->settings;
    struct search_settings limits = settings->search;
    search_settings_spend(&limits, search_result(outlines->search)->statistics.seconds);
    limits.progress = NULL;
    limits.identity = search_identity_of_states(outlines->search);
    double start = machine_seconds();
    struct key_space keys;
    key_space_init(&keys, formula->system, settings->simd, outlines);
    struct graph *graph = graph_new(&keys.graph_space, &limits);
    enum search_end end = graph_grow(graph, GRAPH_WHOLE)->end;
    struct answer answer;
    if (end == SEARCH_EXHAUSTED) {
        size_t lane_bytes = zone_lane_bytes(formula->clock_count, formula->largest_constant + 1);
        struct findings blank = {formula,
                                 outlines,
                                 settings->simd,
                                 .lane_bytes = MAX(lane_bytes, self->lane_bytes),
                                 .patience = effort_patience(&self->effort, outlines),
                                 .limits = &limits,
                                 .start = start};
        struct solver *solver = solver_new(&blank, graph, limits.transport, keys.starts->len == 1);
        answer = decide(self, solver, term, &keys);
        solver_free(solver);
    } else {
        answer = answer_of_limit(end, &settings->search);
    }
    graph_free(graph);
    key_space_clear(&keys);
    return answer;
}

static const struct term *term_of(const struct ctl_question *question, struct formula *formula)
{
    if (question->growth) {
        return formula_add_growth(formula, question->growth);
    }
    return question->deadline ? formula_add_deadline(formula, question->formula, question->response,
                                                     question->deadline->value)
                              : formula_add(formula, question->formula);
}

/* Whether runs from the initial state, and not the lack of any, can give the term this value. */
static bool may_prove_early(const struct term *term, bool holds)
{
    if (term_is_fixpoint(term)) {
        return holds;
    }
    bool needs_one = term->kind == (holds ? TERM_OR : TERM_AND);
    for (size_t i = 0; i < term->count; i++) {
        if (may_prove_early(term->operands[i], holds != (term->kind == TERM_NOT)) == needs_one) {
            return needs_one;
        }
    }
    return !needs_one;
}

static struct answer answer_on_system(struct engine *self, struct system *system)
{
    struct formula formula;
    formula_init(&formula, system, self->attempts->settings.non_zeno);
    const struct term *term = term_of(self->question, &formula);
    const struct check_settings *settings = &self->attempts->settings;
    self->claim = !may_prove_early(term, false);
    if (!self->effort.budget) {
        self->effort = effort_first();
        self->bookmark = IDENTITY_OF('E', system->identity, formula_identity(&formula));
        if (effort_resume(&self->effort, settings->search.checkpoint, self->bookmark)) {
            self->attempts->must_repeat = true;
            return (struct answer){0};
        }
    }
    struct outlines *outlines =
        outlines_explore(system, settings->simd, &settings->search, self->effort.budget);
    const struct search_result *result = search_result(outlines->search);
    struct answer answer = {0};
    if (result->end == SEARCH_EXHAUSTED) {
        answer = solve(self, &formula, term, outlines);
    } else if (result->end == SEARCH_FAULT) {
        struct fault fault = outlines_fault(outlines);
        self->has_error = !attempts_learn(self->attempts, lesson_of(&fault));
    } else {
        answer = answer_of_limit(result->end, &self->attempts->settings.search);
    }
    answer.statistics = result->statistics;
    outlines_free(outlines);
    return answer;
}

/* A plain search meets the error too, and reports it with its trace. It evaluates the faulty part
 * of the formula for a goal that nothing reaches. */
static struct answer find_error(const struct engine *self, const struct system *system)
{
    const struct expr *leaf = self->faulty_leaf;
    if (!leaf) {
        return reach(self->network, NULL, 0, &self->attempts->settings);
    }
    struct network scratch = *self->network;
    scratch.pool = system->pool;
    struct reach_question question = {.goal = expr_and(&scratch, leaf, expr_not(&scratch, leaf)),
                                      .where = self->question->where};
    struct answer end =
        reach(self->network, (struct reach_question *[]){&question}, 1, &self->attempts->settings);
    answer_clear(&end);
    return question.answer;
}

static struct answer attempt(void *context, struct attempts *attempts)
{
    struct engine *self = context;
    double start = machine_seconds();
    self->attempts = attempts;
    const struct ctl_question *question = self->question;
    g_autoptr(GPtrArray) atoms = g_ptr_array_new();
    for (size_t i = 0; question->growth && i < question->growth->reading_count; i++) {
        formula_collect_atoms(question->growth->readings[i].when, atoms);
    }
    if (question->formula) {
        formula_collect_atoms(question->formula, atoms);
    }
    if (question->deadline) {
        formula_collect_atoms(question->response, atoms);
    }
    struct observations observations = {.goals = (const struct expr *const *)atoms->pdata,
                                        .goal_count = atoms->len,
                                        .needs_equivalence = self->effort.is_fine,
                                        .lessons = &attempts->lessons};
    struct system *system = system_new(self->network, &observations);
    const char *obstacle = system->unsupported;
    if (!obstacle && system->has_stopwatches) {
        obstacle = "zones only over-approximate stopwatches, which cannot decide this formula";
    }
    struct answer answer = obstacle ? answer_with_reason(VERDICT_UNSUPPORTED, "%s", obstacle)
                                    : answer_on_system(self, system);
    if (self->has_error) {
        answer_clear(&answer);
        answer = find_error(self, system);
        g_assert(answer.verdict > VERDICT_VIOLATED);
    }
    system_free(system);
    answer.statistics.seconds = machine_seconds() - start;
    return answer;
}

struct answer engine_answer(const struct network *network, const struct ctl_question *question,
                            const struct check_settings *settings)
{
    struct engine self = {network, .question = question};
    return attempts_run(network, settings, (struct search_statistics){0}, attempt, &self);
}
