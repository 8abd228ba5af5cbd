/* Sorts the queries into explorations. */
#include "core/check/check.h"

#include "core/check/extrema.h"
#include "core/check/growth.h"
#include "core/check/liveness.h"
#include "core/check/recall.h"
#include "core/check/start.h"
#include "core/ctl/ctl.h"
#include "core/eval/specialize.h"
#include "core/reach/answer.h"
#include "core/reach/reach.h"

#include <string.h>

struct task {
    struct reach_question question;
    bool is_open, is_negated, is_answered;
    /* For a query that is no reachability question. */
    struct answer (*answer_alone)(struct network *network, const struct query *query,
                                  const struct check_settings *settings);
    /* What the goal makes the zones keep apart. Goals that agree on it share an exploration. */
    GString *demands;
};

static void note_clocks(const struct expr *formula, GString *demands)
{
    if (formula->kind != EXPR_CLOCK_TEST) {
        for (size_t i = 0; i < formula->count && (formula->traits & TRAIT_CLOCK_TEST); i++) {
            note_clocks(formula->operands[i], demands);
        }
        return;
    }
    for (size_t i = 0; i < 2; i++) {
        /* The zero clock stands for one that is chosen at run time. */
        const struct expr *clock = formula->operands[i];
        if (!expr_is(clock, 0)) {
            demands->str[clock->kind == EXPR_CONSTANT ? clock->value : 0] = 'x';
        }
    }
}

static GString *demands_of(const struct network *network, const struct reach_question *question)
{
    const struct expr *goal = question->goal;
    g_autofree char *blank = g_strnfill(network->clock_count, '.');
    GString *demands = g_string_new(blank);
    g_autoptr(GPtrArray) trees = g_ptr_array_new();
    reach_list_observations(question, trees);
    for (size_t i = 0; i < trees->len; i++) {
        note_clocks(trees->pdata[i], demands);
    }
    return g_string_append_c(demands, goal->traits & TRAIT_DEADLOCK ? 'x' : '.');
}

static bool is_reachability(const struct query *query)
{
    const struct expr *formula = query->formula;
    return query->kind == QUERY_FORMULA && formula->kind == EXPR_TEMPORAL &&
           (formula->temporal == TEMPORAL_EF || formula->temporal == TEMPORAL_AG) &&
           !(formula->operands[0]->traits & TRAIT_TEMPORAL);
}

static struct task task_of(struct network *network, const struct query *query, enum trace_wish wish,
                           struct growth **growth)
{
    struct task task = {.question.where = query->where};
    struct answer *answer = &task.question.answer;
    if (query->kind == QUERY_ERROR || query->kind == QUERY_UNSUPPORTED) {
        *answer = answer_with_reason(
            query->kind == QUERY_ERROR ? VERDICT_ERROR : VERDICT_UNSUPPORTED, "%s", query->reason);
    } else if (liveness_covers(query)) {
        task.answer_alone = liveness_check;
    } else if (query_asks_extrema(query)) {
        task.is_open = true;
        task.question = extrema_begin(network, query, growth);
        task.demands = demands_of(network, &task.question);
    } else if (!is_reachability(query)) {
        task.answer_alone = ctl_answer;
    } else {
        const struct expr *goal = specialize_expr(network, query->formula->operands[0]);
        task.is_open = true;
        task.is_negated = query->formula->temporal == TEMPORAL_AG;
        task.question.goal = task.is_negated ? expr_not(network, goal) : goal;
        task.question.wants_trace =
            wish != TRACE_DEFAULT || task.is_negated || (goal->traits & TRAIT_DEADLOCK);
        task.demands = demands_of(network, &task.question);
    }
    return task;
}

static void explore_for(const struct network *network, struct task *tasks, size_t count,
                        const struct check_settings *settings)
{
    g_autoptr(GPtrArray) questions = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        if (tasks[i].is_open && g_string_equal(tasks[i].demands, tasks[0].demands)) {
            tasks[i].is_open = false;
            g_ptr_array_add(questions, &tasks[i].question);
        }
    }
    /* A goal without clocks costs any exploration nothing, as long as it does not prolong it. */
    for (size_t i = 0; i < count; i++) {
        tasks[i].question.is_optional = tasks[i].is_open && !tasks[i].question.gauge &&
                                        !tasks[0].question.horizon &&
                                        !strchr(tasks[i].demands->str, 'x');
        if (tasks[i].question.is_optional) {
            g_ptr_array_add(questions, &tasks[i].question);
        }
    }
    struct answer end =
        reach(network, (struct reach_question *const *)questions->pdata, questions->len, settings);
    answer_clear(&end);
    for (size_t i = 0; i < count; i++) {
        if (tasks[i].question.is_optional) {
            enum verdict verdict = tasks[i].question.answer.verdict;
            tasks[i].is_open = verdict != VERDICT_SATISFIED && verdict != VERDICT_VIOLATED;
            tasks[i].question.is_optional = false;
        }
    }
}

struct checking {
    struct network *network;
    const struct query *queries;
    size_t count;
    const struct check_settings *settings;
    const struct answer_listener *listener;
    struct answer *answers;
    struct task *tasks;
};

static void give_answer(struct checking *self, struct numbered_answer numbered)
{
    struct task *task = &self->tasks[numbered.query];
    if (task->is_answered) {
        answer_clear(&numbered.answer);
        return;
    }
    if (task->question.gauge) {
        extrema_abandon(&task->question);
    }
    answer_clear(&task->question.answer);
    task->is_open = false;
    task->is_answered = true;
    self->answers[numbered.query] = numbered.answer;
    if (self->listener) {
        self->listener->answered(self->listener->context, numbered.query,
                                 &self->answers[numbered.query]);
    }
}

static struct answer conclude(struct checking *self, size_t number)
{
    struct task *task = &self->tasks[number];
    const struct query *query = &self->queries[number];
    if (task->question.gauge) {
        extrema_finish(&task->question, query, self->settings);
    }
    struct answer answer = task->answer_alone
                               ? task->answer_alone(self->network, query, self->settings)
                               : task->question.answer;
    task->question.answer = (struct answer){0};
    answer = task->is_negated ? answer_negated(answer) : answer;
    refuse_empty_start(self->network, self->settings->simd, &answer);
    return answer;
}

/* Answers this query, and those that share its exploration. */
static void take_step(struct checking *self, size_t first)
{
    struct task *tasks = self->tasks;
    g_autoptr(GArray) given = g_array_new(FALSE, FALSE, sizeof(struct numbered_answer));
    if (recall_step(self->network, self->settings, first, given)) {
        for (size_t i = 0; i < given->len; i++) {
            give_answer(self, g_array_index(given, struct numbered_answer, i));
        }
        return;
    }
    size_t end = tasks[first].is_open ? self->count : first + 1;
    if (tasks[first].is_open) {
        explore_for(self->network, &tasks[first], self->count - first, self->settings);
    }
    for (size_t i = first; i < end; i++) {
        if (i == first || (tasks[i].demands && !tasks[i].is_open && !tasks[i].is_answered)) {
            struct numbered_answer numbered = {i, conclude(self, i)};
            g_array_append_val(given, numbered);
            give_answer(self, numbered);
        }
    }
    remember_step(self->settings, given);
}

void check_queries(struct network *network, const struct query *queries, size_t count,
                   const struct check_settings *settings, const struct answer_listener *listener,
                   struct answer *answers)
{
    specialize_network(network);
    struct task *tasks = POOL_NEW(network->pool, struct task, count);
    struct growth *growth = NULL;
    for (size_t i = 0; i < count; i++) {
        tasks[i] = task_of(network, &queries[i], settings->trace, &growth);
    }
    g_clear_pointer(&growth, growth_release);
    struct checking self = {network, queries, count, settings, listener, answers, tasks};
    for (size_t i = 0; i < count; i++) {
        if (!tasks[i].is_answered) {
            take_step(&self, i);
        }
        if (tasks[i].demands) {
            g_string_free(tasks[i].demands, TRUE);
        }
    }
}

struct answer check_explore(struct network *network, const struct check_settings *settings)
{
    specialize_network(network);
    g_autoptr(GArray) given = g_array_new(FALSE, FALSE, sizeof(struct numbered_answer));
    if (!recall_step(network, settings, 0, given)) {
        struct numbered_answer numbered = {0, reach(network, NULL, 0, settings)};
        refuse_empty_start(network, settings->simd, &numbered.answer);
        remember_step(settings, g_array_append_val(given, numbered));
    }
    return g_array_index(given, struct numbered_answer, 0).answer;
}
