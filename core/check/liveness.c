#include "core/check/liveness.h"

#include "core/check/runs.h"
#include "core/ctl/ctl.h"
#include "core/eval/specialize.h"
#include "core/reach/answer.h"
#include "core/reach/reach.h"
#include "core/trace/formula.h"
#include "core/trace/replay.h"

/* Of the predicates, for the kinds of query that have them at their top. */
static unsigned predicate_traits(const struct query *query)
{
    if (query->kind == QUERY_LEADS_TO) {
        return query->formula->traits | query->response->traits;
    }
    return query->formula->operands[0]->traits;
}

bool liveness_covers(const struct query *query)
{
    const struct expr *formula = query->formula;
    bool is_path = query->kind == QUERY_FORMULA && formula->kind == EXPR_TEMPORAL &&
                   (formula->temporal == TEMPORAL_EG || formula->temporal == TEMPORAL_AF);
    if (!is_path && query->kind != QUERY_LEADS_TO) {
        return query->kind == QUERY_BUCHI;
    }
    unsigned beyond = TRAIT_DEADLOCK | TRAIT_TEMPORAL | (query->deadline ? TRAIT_CLOCK_TEST : 0);
    return !(predicate_traits(query) & beyond);
}

/* A label that a covering search cannot reach saves the whole graph. */
static struct answer check_buchi(const struct network *network, const struct query *query,
                                 struct run_question question,
                                 const struct check_settings *settings)
{
    size_t count = query->term_count;
    g_autofree struct reach_question *labels = g_new(struct reach_question, count);
    g_autofree struct reach_question **list = g_new(struct reach_question *, count);
    for (size_t i = 0; i < count; i++) {
        labels[i] = (struct reach_question){.goal = query->terms[i], .where = query->where};
        list[i] = &labels[i];
    }
    struct check_settings plain = *settings;
    plain.trace = TRACE_DEFAULT;
    struct answer answer = reach(network, list, count, &plain);
    bool is_missed = false;
    for (size_t i = 0; i < count; i++) {
        is_missed |= labels[i].answer.verdict == VERDICT_VIOLATED;
        answer_clear(&labels[i].answer);
    }
    if (is_missed) {
        answer.verdict = VERDICT_VIOLATED;
        return answer;
    }
    struct search_statistics spent = answer.statistics;
    answer_clear(&answer);
    question.recurring = query->terms;
    question.recurring_count = count;
    return runs_seek(network, &question, settings, spent);
}

/* A copy of a network that times how long a request has been open, and changes nothing else. */
struct observer {
    struct network network;
    const struct expr *is_open; /* in a state */
    uint32_t clock;
};

static const struct expr *set_clock(struct network *network, uint32_t clock, int32_t value)
{
    return EXPR_NEW(network, (.kind = EXPR_CLOCK_SET), expr_constant(network, (int32_t)clock),
                    expr_constant(network, 0), expr_constant(network, value));
}

static const struct expr *followed_by(struct network *network, const struct expr *first,
                                      const struct expr *second)
{
    return first && second ? EXPR_NEW(network, (.kind = EXPR_SEQUENCE), first, second)
           : first         ? first
                           : second;
}

/* The flag says that a request was open before the last step. While none is, the clock is past the
 * deadline, where it tells no zones apart. */
static struct observer observer_of(const struct network *network, const struct run_question *open,
                                   int32_t deadline)
{
    struct observer observer = {*network, .clock = (uint32_t)network->clock_count};
    struct network *copy = &observer.network;
    network_add_clock(copy, "the age of a request");
    const struct expr *flag = expr_cell(
        copy, network_add_cell(copy, (struct cell){"a request is open", 0, 1, .kind = CELL_STATE}));
    const struct expr *was_open = expr_load(copy, flag, open->where);
    observer.is_open = expr_and(copy, expr_or(copy, was_open, open->entry), open->stay);
    const struct expr *go_on = EXPR_NEW(copy, (.kind = EXPR_CONDITIONAL), was_open,
                                        expr_constant(copy, 0), set_clock(copy, observer.clock, 0));
    const struct expr *rest =
        followed_by(copy, EXPR_NEW(copy, (.kind = EXPR_STORE), flag, expr_constant(copy, 0)),
                    set_clock(copy, observer.clock, deadline + 1));
    const struct expr *is_one = EXPR_NEW(copy, (.kind = EXPR_CONDITIONAL), observer.is_open,
                                         expr_constant(copy, 1), expr_constant(copy, 0));
    copy->before_update =
        followed_by(copy, EXPR_NEW(copy, (.kind = EXPR_STORE), flag, is_one), copy->before_update);
    copy->after_update =
        followed_by(copy, copy->after_update,
                    EXPR_NEW(copy, (.kind = EXPR_CONDITIONAL), observer.is_open, go_on, rest));
    return observer;
}

static bool has_strict_test(const struct expr *tree)
{
    bool has = tree->kind == EXPR_CLOCK_TEST && (tree->op == OP_LESS || tree->op == OP_GREATER);
    for (size_t i = 0; !has && i < tree->count && (tree->traits & TRAIT_CLOCK_TEST); i++) {
        has = has_strict_test(tree->operands[i]);
    }
    return has;
}

/* Whether every run is sure to be the start of a maximal one. */
static bool runs_extend(const struct network *network, const struct check_settings *settings)
{
    bool extend = !settings->non_zeno;
    for (size_t p = 0; p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        for (size_t i = 0; extend && i < process->location_count; i++) {
            extend = !has_strict_test(process->locations[i].invariant);
        }
    }
    return extend;
}

/* The number of steps before the first request that is late, or else before the last. */
static size_t find_late_request(const struct observer *observer, const struct trace *trace,
                                int32_t deadline)
{
    struct interpreter *interpreter = interpreter_new(&observer->network);
    size_t begin = 0;
    interpreter_start(interpreter, trace->start);
    for (size_t i = 0; i < trace->step_count; i++) {
        interpreter_delay(interpreter, trace->steps[i].delay);
        if (formula_evaluate(interpreter, observer->is_open) != EVALUATION_TRUE) {
            begin = i + 1;
        } else if (mpq_cmp_si(interpreter->clocks[observer->clock], deadline, 1) > 0) {
            break;
        }
        interpreter_take(interpreter, trace->steps[i].action);
    }
    interpreter_free(interpreter);
    return begin;
}

/* Satisfied means that some maximal run leaves a request open past the deadline. */
static struct answer seek_late_run(const struct network *network, const struct run_question *open,
                                   int32_t deadline, const struct check_settings *settings)
{
    struct observer observer = observer_of(network, open, deadline);
    struct network *watched = &observer.network;
    struct reach_question late = {
        .goal = expr_and(watched, observer.is_open,
                         expr_clock_bound(watched, observer.clock, OP_GREATER, deadline)),
        .where = open->where,
        .wants_trace = true};
    struct answer end = reach(watched, (struct reach_question *[]){&late}, 1, settings);
    answer_clear(&end);
    struct answer answer = late.answer;
    if (answer.verdict == VERDICT_SATISFIED && !runs_extend(network, settings)) {
        struct run_question going_on = {.entry = observer.is_open,
                                        .entry_test = {0, observer.clock, dbm_strict(-deadline)},
                                        .where = open->where,
                                        .wants_trace = true};
        answer = runs_seek(watched, &going_on, settings, late.answer.statistics);
        answer_clear(&late.answer);
    }
    if (answer.trace && answer.verdict == VERDICT_SATISFIED) {
        trace_remark_deadline(answer.trace, find_late_request(&observer, answer.trace, deadline));
    }
    if (answer.trace) {
        answer.trace->network = network;
        /* An error may be that of a predicate, which the model alone does not make. */
        g_autofree char *why =
            answer.verdict == VERDICT_ERROR ? trace_replay(answer.trace, NULL) : NULL;
        answer.trace->ending = why ? ENDING_STATE : answer.trace->ending;
    }
    return answer;
}

/* Satisfied means that some maximal run does not answer a request in time. */
static struct answer seek_missed_deadline(const struct network *network,
                                          const struct run_question *open, int32_t deadline,
                                          const struct check_settings *settings)
{
    if (deadline >= DBM_MAX_CONSTANT) {
        return answer_with_reason(VERDICT_UNSUPPORTED,
                                  "a deadline must be below %d; use a coarser time unit",
                                  DBM_MAX_CONSTANT);
    }
    struct answer answer = seek_late_run(network, open, deadline, settings);
    /* What is left is a run that stays open in bounded time. */
    if (answer.verdict == VERDICT_VIOLATED && !settings->non_zeno) {
        return runs_seek(network, open, settings, answer.statistics);
    }
    return answer;
}

/* A predicate of the discrete state that implies this one at all clock values. */
static const struct expr *strengthened(struct network *network, const struct expr *predicate)
{
    if (!predicate || !(predicate->traits & (TRAIT_CLOCK_TEST | TRAIT_DEADLOCK))) {
        return predicate;
    }
    if (predicate->kind != EXPR_AND && predicate->kind != EXPR_OR) {
        return expr_constant(network, false);
    }
    const struct expr **parts = POOL_NEW(network->pool, const struct expr *, predicate->count);
    for (size_t i = 0; i < predicate->count; i++) {
        parts[i] = strengthened(network, predicate->operands[i]);
    }
    return expr_with_operands(network, predicate, parts);
}

/* Where predicates read clocks, the search for runs can rule them out, and can find those that do
 * not depend on the clocks. What it leaves open takes the whole graph and the fixpoints of CTL. */
static struct answer check_with_clocks(struct network *network, const struct query *query,
                                       struct run_question question, bool is_negated,
                                       const struct check_settings *settings)
{
    struct check_settings rough = *settings;
    struct run_question weak = question;
    rough.non_zeno = weak.wants_trace = false;
    struct answer answer = runs_seek(network, &weak, &rough, (struct search_statistics){0});
    bool is_settled = answer.verdict == VERDICT_VIOLATED;
    question.entry = strengthened(network, question.entry);
    question.stay = strengthened(network, question.stay);
    if (!is_settled && !expr_is(question.stay, false) &&
        !(question.entry && expr_is(question.entry, false))) {
        struct search_statistics spent = answer.statistics;
        answer_clear(&answer);
        answer = runs_seek(network, &question, settings, spent);
        is_settled = answer.verdict == VERDICT_SATISFIED;
    }
    if (is_settled) {
        return is_negated ? answer_negated(answer) : answer;
    }
    struct search_statistics spent = answer.statistics;
    struct check_settings remaining = *settings;
    search_settings_spend(&remaining.search, spent.seconds);
    answer_clear(&answer);
    answer = ctl_answer(network, query, &remaining);
    answer.statistics = statistics_after(answer.statistics, spent);
    name_whole_time_limit(&answer, &settings->search);
    return answer;
}

struct answer liveness_check(struct network *network, const struct query *query,
                             const struct check_settings *settings)
{
    const struct search_statistics nothing = {0};
    struct run_question question = {.entry_test = ALWAYS_TRUE_TEST,
                                    .where = query->where,
                                    .wants_trace = settings->trace != TRACE_DEFAULT};
    if (query->kind == QUERY_BUCHI) {
        return check_buchi(network, query, question, settings);
    }
    bool is_response = query->kind == QUERY_LEADS_TO;
    bool is_negated = is_response || query->formula->temporal == TEMPORAL_AF;
    question.entry = is_response ? specialize_expr(network, query->formula) : NULL;
    question.stay =
        specialize_expr(network, is_response ? query->response : query->formula->operands[0]);
    question.stay = is_negated ? expr_not(network, question.stay) : question.stay;
    question.wants_trace |= is_negated;
    question.rival = &(struct rival){
        network, query, .without_run = is_negated ? VERDICT_SATISFIED : VERDICT_VIOLATED};
    if (predicate_traits(query) & TRAIT_CLOCK_TEST) {
        return check_with_clocks(network, query, question, is_negated, settings);
    }
    struct answer answer =
        query->deadline ? seek_missed_deadline(network, &question, query->deadline->value, settings)
                        : runs_seek(network, &question, settings, nothing);
    return is_negated ? answer_negated(answer) : answer;
}
