#include "core/check/reach.h"

#include "core/check/answer.h"
#include "core/check/timed_space.h"

struct exploration {
    const struct network *network;
    struct reach_question *const *questions;
    size_t count;
    bool *kept_meta;
    bool must_repeat;
    struct timed_space timed;
    struct search *search;
};

/* A meta variable that turns out to outlive its step is kept in the states from then on. */
static void keep_meta(struct exploration *self, uint32_t cell)
{
    for (size_t i = 0; i < self->network->variable_count; i++) {
        const struct variable *variable = &self->network->variables[i];
        for (size_t k = 0;
             cell - variable->first_cell < variable->cell_count && k < variable->cell_count; k++) {
            self->kept_meta[variable->first_cell + k] = true;
        }
    }
    self->kept_meta[cell] = self->must_repeat = true;
}

static struct answer maybe_spurious(struct answer answer)
{
    struct answer doubt = answer_with_reason(
        VERDICT_UNKNOWN, "zones over-approximate stopwatches, so this may not really happen: %s",
        answer.reason ? answer.reason : "a state that decides the query was reached");
    answer_clear(&answer);
    return doubt;
}

static struct answer failed(struct exploration *self, const struct failure *failure,
                            const uint64_t *state, struct span where)
{
    if (failure->fault.kind == FAULT_STALE_META) {
        keep_meta(self, (uint32_t)failure->fault.values[0]);
    }
    struct answer answer = answer_of_failure(self->timed.system, failure, state, where);
    bool is_doubtful = self->timed.system->has_stopwatches && answer.verdict == VERDICT_ERROR;
    return is_doubtful ? maybe_spurious(answer) : answer;
}

static struct answer answer_of_end(struct exploration *self, const struct search_settings *settings)
{
    const struct search_result *result = search_result(self->search);
    if (result->end == SEARCH_EXHAUSTED || result->end == SEARCH_GOALS_REACHED) {
        return (struct answer){.verdict = VERDICT_SATISFIED};
    }
    if (result->end != SEARCH_FAULT) {
        return answer_of_limit(result->end, settings);
    }
    struct search_path path = {0};
    if (result->fault != NO_STATE) {
        path = search_path_to(self->search, result->fault);
    }
    g_autofree uint64_t *state = g_new(uint64_t, self->timed.system->words);
    struct failure failure = timed_space_failure(&self->timed, &path, state);
    search_path_free(&path);
    return failed(self, &failure, state, (struct span){0});
}

static struct answer answer_of_witness(struct exploration *self, size_t number, state_id witness)
{
    const struct system *system = self->timed.system;
    struct search_path path = search_path_to(self->search, witness);
    const uint64_t *key = path.states[path.length - 1]->words;
    struct tester *tester = tester_new(system, self->timed.simd);
    struct answer answer = {.verdict = VERDICT_SATISFIED};
    tester_load(tester, key, key + system->key_words);
    if (tester_test(tester, self->timed.goals[number]) == OUTCOME_FAULT) {
        answer = failed(self, tester_failure(tester), key, self->questions[number]->where);
    } else if (system->has_stopwatches) {
        answer = maybe_spurious(answer);
    }
    tester_free(tester);
    search_path_free(&path);
    return answer;
}

static struct answer answer_without_witness(const struct answer *end)
{
    if (end->verdict == VERDICT_SATISFIED) {
        return (struct answer){.verdict = VERDICT_VIOLATED};
    }
    return (struct answer){.verdict = end->verdict,
                           .reason = g_strdup(end->reason),
                           .diagnostics = g_strdup(end->diagnostics)};
}

static struct answer search_system(struct exploration *self, struct system *system,
                                   const struct check_settings *settings)
{
    g_autofree const struct goal **goals = g_new(const struct goal *, self->count + 1);
    for (size_t i = 0; i < self->count; i++) {
        goals[i] = goal_new(system, self->questions[i]->goal);
    }
    timed_space_init(&self->timed, system, goals, self->count, settings->simd);
    self->search = search_run(&self->timed.space, &settings->search);
    const struct search_result *result = search_result(self->search);
    struct answer end = answer_of_end(self, &settings->search);
    end.statistics = result->statistics;
    for (size_t i = 0; i < self->count; i++) {
        state_id witness = result->goals[i].state;
        struct answer *answer = &self->questions[i]->answer;
        *answer = witness != NO_STATE ? answer_of_witness(self, i, witness)
                                      : answer_without_witness(&end);
        answer->statistics = result->goals[i].statistics;
    }
    search_free(self->search);
    return end;
}

static struct answer explore_once(struct exploration *self, const struct check_settings *settings)
{
    g_autofree const struct expr **formulas = g_new(const struct expr *, self->count + 1);
    struct observations observations = {formulas, self->count, false, self->kept_meta};
    for (size_t i = 0; i < self->count; i++) {
        formulas[i] = self->questions[i]->goal;
        observations.needs_equivalence |= (formulas[i]->traits & TRAIT_DEADLOCK) != 0;
        answer_clear(&self->questions[i]->answer);
    }
    struct system *system = system_new(self->network, &observations);
    struct answer end;
    if (system->unsupported) {
        end = answer_with_reason(VERDICT_UNSUPPORTED, "%s", system->unsupported);
        for (size_t i = 0; i < self->count; i++) {
            self->questions[i]->answer = answer_without_witness(&end);
        }
    } else {
        end = search_system(self, system, settings);
    }
    if (self->count == 0 && system->has_stopwatches && end.verdict == VERDICT_SATISFIED) {
        end.verdict = VERDICT_UNKNOWN;
        end.reason =
            g_strdup("zones over-approximate stopwatches, so the count is only an upper bound");
    }
    system_free(system);
    return end;
}

struct answer reach(const struct network *network, struct reach_question *const *questions,
                    size_t count, const struct check_settings *settings)
{
    g_autofree bool *kept_meta = g_new0(bool, network->cell_count + 1);
    struct exploration self = {network, questions, count, .kept_meta = kept_meta};
    struct answer end = {0};
    do {
        answer_clear(&end);
        self.must_repeat = false;
        end = explore_once(&self, settings);
    } while (self.must_repeat);
    return end;
}
