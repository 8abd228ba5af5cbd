/* Settles first the parts of a formula that need no fixpoint, and leaves the rest to the engine. */
#include "core/ctl/ctl.h"

#include "core/ctl/engine.h"
#include "core/eval/specialize.h"
#include "core/reach/answer.h"
#include "core/reach/reach.h"
#include "core/semantics/clock_use.h"
#include "core/trace/formula.h"
#include "parallel/machine.h"

struct splitter {
    struct network *network;
    struct span where;
    struct check_settings settings; /* with the time that is left */
    struct interpreter *start;
    struct search_statistics statistics; /* of the last search */
    struct answer doubt;                 /* why a part is open; satisfied if none is */
};

/* What is left of a formula. If that is a constant, a trace may show why. */
struct residue {
    const struct expr *formula;
    struct trace *trace;
};

/* If the formula only says that some state can be reached, or that none can: which; else NULL. */
static const struct expr *goal_of(struct network *network, const struct expr *formula,
                                  bool *is_denied)
{
    *is_denied = formula->kind == EXPR_NOT;
    formula = *is_denied ? formula->operands[0] : formula;
    if (formula->kind != EXPR_TEMPORAL ||
        (formula->temporal != TEMPORAL_EF && formula->temporal != TEMPORAL_AG) ||
        (formula->operands[0]->traits & TRAIT_TEMPORAL)) {
        return NULL;
    }
    *is_denied ^= formula->temporal == TEMPORAL_AG;
    return formula->temporal == TEMPORAL_AG ? expr_not(network, formula->operands[0])
                                            : formula->operands[0];
}

/* `formula` says that the goal is reachable, or denies it. */
static struct residue search_for(struct splitter *self, const struct expr *formula,
                                 const struct expr *goal, bool is_denied)
{
    struct network *network = self->network;
    struct reach_question question = {.goal = goal, .where = self->where, .wants_trace = true};
    struct answer *answer = &question.answer;
    struct residue residue = {formula, NULL};
    if (self->doubt.verdict == VERDICT_ERROR) {
        return residue;
    }
    struct answer end = reach(network, (struct reach_question *[]){&question}, 1, &self->settings);
    spend_time(&self->settings.search, &end);
    answer_clear(&end);
    self->statistics = answer->statistics;
    if (answer->verdict > VERDICT_VIOLATED) {
        answer_clear(&self->doubt);
        self->doubt = *answer;
        return residue;
    }
    residue.formula = expr_constant(network, (answer->verdict == VERDICT_SATISFIED) != is_denied);
    residue.trace = g_steal_pointer(&answer->trace);
    answer_clear(answer);
    return residue;
}

static struct residue reduce(struct splitter *self, const struct expr *formula);

/* One search serves all the parts that a reachable state would make decisive. */
static void join_searches(struct network *network, enum expr_kind kind, GPtrArray *parts)
{
    g_autoptr(GPtrArray) goals = g_ptr_array_new();
    guint kept = 0;
    for (size_t i = 0; i < parts->len; i++) {
        bool is_denied = false;
        const struct expr *goal = goal_of(network, parts->pdata[i], &is_denied);
        if (goal && is_denied == (kind == EXPR_AND)) {
            g_ptr_array_add(goals, (void *)goal);
        } else {
            parts->pdata[kept++] = parts->pdata[i];
        }
    }
    g_ptr_array_set_size(parts, (gint)kept);
    if (goals->len) {
        const struct expr *any = expr_temporal(
            network, TEMPORAL_EF,
            expr_list(network, EXPR_OR, (const struct expr *const *)goals->pdata, goals->len));
        g_ptr_array_add(parts, (void *)(kind == EXPR_AND ? expr_not(network, any) : any));
    }
}

static struct residue reduce_list(struct splitter *self, const struct expr *list)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    expr_flatten(list, list->kind, parts);
    join_searches(self->network, list->kind, parts);
    struct trace *trace = NULL;
    for (size_t i = 0; i < parts->len; i++) {
        struct residue part = reduce(self, parts->pdata[i]);
        if (expr_is(part.formula, list->kind == EXPR_OR)) {
            trace_free(trace);
            return part;
        }
        parts->pdata[i] = (void *)part.formula;
        trace_free(trace ? part.trace : NULL);
        trace = trace ? trace : part.trace;
    }
    return (struct residue){
        expr_list(self->network, list->kind, (const struct expr *const *)parts->pdata, parts->len),
        trace};
}

static struct residue reduce(struct splitter *self, const struct expr *formula)
{
    bool is_denied = false;
    const struct expr *goal = goal_of(self->network, formula, &is_denied);
    if (goal) {
        return search_for(self, formula, goal, is_denied);
    }
    if (!(formula->traits & TRAIT_TEMPORAL)) {
        enum evaluation value = formula_evaluate(self->start, formula);
        return (struct residue){
            value == EVALUATION_FAULT ? formula : expr_constant(self->network, value), NULL};
    }
    if (formula->kind == EXPR_NOT) {
        struct residue residue = reduce(self, formula->operands[0]);
        return (struct residue){expr_not(self->network, residue.formula), residue.trace};
    }
    bool is_list = formula->kind == EXPR_AND || formula->kind == EXPR_OR;
    return is_list ? reduce_list(self, formula) : (struct residue){formula, NULL};
}

static bool has_one_start(const struct process *process)
{
    size_t count = 0;
    for (size_t i = 0; i < process->location_count; i++) {
        count += process->locations[i].is_initial;
    }
    return count == 1;
}

/* An interpreter in the initial state, or NULL unless there is exactly one. */
static struct interpreter *only_start(const struct network *network)
{
    for (size_t p = 0; p < network->process_count; p++) {
        if (!has_one_start(&network->processes[p])) {
            return NULL;
        }
    }
    struct trace *empty = trace_new(network);
    struct interpreter *interpreter = interpreter_new(network);
    if (interpreter_start(interpreter, empty->start).kind != OBSTACLE_NONE) {
        g_clear_pointer(&interpreter, interpreter_free);
    }
    trace_free(empty);
    return interpreter;
}

static struct answer answer_in_parts(struct splitter *self, struct ctl_question *question)
{
    struct residue residue = reduce(self, question->formula);
    if (residue.formula->kind == EXPR_CONSTANT && self->doubt.verdict != VERDICT_ERROR) {
        bool holds = residue.formula->value;
        if (holds && self->settings.trace == TRACE_DEFAULT) {
            g_clear_pointer(&residue.trace, trace_free);
        }
        answer_clear(&self->doubt);
        return (struct answer){holds ? VERDICT_SATISFIED : VERDICT_VIOLATED,
                               .statistics = self->statistics, .trace = residue.trace};
    }
    trace_free(residue.trace);
    question->formula = residue.formula;
    return self->doubt.verdict == VERDICT_SATISFIED
               ? engine_answer(self->network, question, &self->settings)
               : self->doubt;
}

/* Each part without a temporal operator is evaluated on its own. */
static const struct expr *specialized(struct network *network, const struct expr *formula)
{
    if (!(formula->traits & TRAIT_TEMPORAL)) {
        return specialize_expr(network, formula);
    }
    g_autofree const struct expr **operands = g_new(const struct expr *, formula->count);
    for (size_t i = 0; i < formula->count; i++) {
        operands[i] = specialized(network, formula->operands[i]);
    }
    return expr_with_operands(network, formula, operands);
}

static bool is_existential(const struct expr *formula)
{
    return formula->kind == EXPR_TEMPORAL &&
           (formula->temporal == TEMPORAL_EF || formula->temporal == TEMPORAL_EG ||
            formula->temporal == TEMPORAL_EX || formula->temporal == TEMPORAL_EU);
}

static struct ctl_question question_of(struct network *network, const struct query *query)
{
    struct ctl_question question = {specialized(network, query->formula), .where = query->where};
    if (query->kind == QUERY_FORMULA) {
        question.needs_one_start = is_existential(query->formula);
    } else if (query->deadline) {
        question.response = specialized(network, query->response);
        question.deadline = query->deadline;
    } else {
        const struct expr *answered =
            expr_temporal(network, TEMPORAL_AF, specialized(network, query->response));
        question.formula = expr_temporal(
            network, TEMPORAL_AG, expr_or(network, expr_not(network, question.formula), answered));
    }
    return question;
}

struct answer ctl_answer(struct network *network, const struct query *query,
                         const struct check_settings *settings)
{
    double start = machine_seconds();
    struct ctl_question question = question_of(network, query);
    if (question.deadline && question.deadline->value > DBM_MAX_CONSTANT) {
        return answer_with_reason(VERDICT_UNSUPPORTED, "a deadline can be at most %d",
                                  DBM_MAX_CONSTANT);
    }
    bool may_split = query->kind == QUERY_FORMULA && !network->unsupported;
    struct splitter self = {network, query->where, *settings,
                            .start = may_split ? only_start(network) : NULL};
    struct answer answer = self.start ? answer_in_parts(&self, &question)
                                      : engine_answer(network, &question, settings);
    g_clear_pointer(&self.start, interpreter_free);
    answer.statistics.seconds = machine_seconds() - start;
    name_whole_time_limit(&answer, &settings->search);
    return answer;
}
