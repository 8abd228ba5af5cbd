#include "core/check/extrema.h"

#include "core/check/growth.h"
#include "core/ctl/engine.h"
#include "core/eval/specialize.h"
#include "core/reach/answer.h"
#include "core/reach/gauge.h"

/* With stopwatches nothing proves that it will end, so a limit is then raised only so often. */
enum { LIMIT_FACTOR = 4, BLIND_RAISES = 3 };

/* What is known about a clock whose values go beyond its limit. */
struct prospect {
    bool will_settle; /* if the limit is raised often enough */
    unsigned blind_raises;
};

struct measurement {
    struct gauge gauge;
    struct growth *growth;
    struct prospect *prospects; /* by term */

    const struct query *query;
    struct check_settings settings; /* with the time that is left */
    struct search_statistics statistics;
    unsigned techniques;
    struct answer doubt; /* why there is no value; satisfied if there may be one */
};

/* Surveying the network for each of many queries would take longer than answering them. */
static struct growth *growth_for(struct network *network, const struct expr *const *trees,
                                 size_t count, struct growth **common)
{
    for (size_t i = 0; i < count; i++) {
        if (trees[i]->traits & TRAIT_EFFECT) {
            return growth_new(network, trees, count);
        }
    }
    *common = *common ? *common : growth_new(network, NULL, 0);
    return growth_share(*common);
}

struct reach_question extrema_begin(struct network *network, const struct query *query,
                                    struct growth **common)
{
    size_t count = query->term_count;
    const struct expr **trees = g_new(const struct expr *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const struct expr *term = query->terms[i];
        trees[i] =
            specialize_expr(network, term->kind == EXPR_CLOCK_READ ? term->operands[0] : term);
    }
    struct measurement *self = g_new0(struct measurement, 1);
    self->gauge = (struct gauge){.kind = query->kind,
                                 .network = network,
                                 .predicate = specialize_expr(network, query->formula),
                                 .dials = g_new0(struct dial, count),
                                 .dial_count = count};
    g_mutex_init(&self->gauge.lock);
    trees[count] = self->gauge.predicate;
    self->growth = growth_for(network, trees, count + 1, common);
    self->prospects = g_new0(struct prospect, count);
    int64_t largest = growth_largest_constant(self->growth, self->gauge.predicate);
    int32_t limit = (int32_t)MIN(2 * largest + 1, DBM_MAX_CONSTANT);
    for (size_t i = 0; i < count; i++) {
        self->gauge.dials[i] = (struct dial){
            trees[i], query->terms[i]->kind == EXPR_CLOCK_READ ? limit : 0, .seen = spectrum_new()};
    }
    g_free((void *)trees);
    return (struct reach_question){
        .goal = self->gauge.predicate, .where = query->where, .gauge = &self->gauge};
}

static void measurement_free(struct measurement *self)
{
    for (size_t i = 0; i < self->gauge.dial_count; i++) {
        spectrum_free(&self->gauge.dials[i].seen);
    }
    g_mutex_clear(&self->gauge.lock);
    growth_release(self->growth);
    g_free(self->gauge.dials);
    g_free(self->prospects);
    g_free(self);
}

static bool is_in_doubt(const struct measurement *self)
{
    return self->doubt.verdict != VERDICT_SATISFIED;
}

/* Takes the answer of one search or proof. */
static bool is_satisfied(struct measurement *self, struct answer answer)
{
    enum verdict verdict = answer.verdict;
    spend_time(&self->settings.search, &answer);
    self->statistics = statistics_after(answer.statistics, self->statistics);
    self->techniques |= answer.techniques;
    if (verdict > VERDICT_VIOLATED) {
        self->doubt = answer;
    } else {
        answer_clear(&answer);
    }
    return verdict == VERDICT_SATISFIED;
}

static bool proves(struct measurement *self, const struct growth_claim *claim)
{
    struct check_settings settings = self->settings;
    settings.non_zeno = true;
    settings.trace = TRACE_DEFAULT;
    struct ctl_question question = {
        .growth = claim, .where = self->query->where, .needs_one_start = true};
    return !is_in_doubt(self) &&
           is_satisfied(self, engine_answer(self->gauge.network, &question, &settings));
}

static bool proves_sweep(struct measurement *self, struct growth_claim claim, int32_t from)
{
    claim.kind = GROWTH_IN_A_SWEEP;
    claim.from = from;
    return proves(self, &claim);
}

/* If this fails, the clock has a bound: a large enough value has lived long or been added to often,
 * and so has passed a cycle of regions that does either. */
static bool proves_unbounded(struct measurement *self, struct growth_claim claim)
{
    if (proves(self, &claim)) {
        return true;
    }
    claim.kind = GROWTH_BY_COPIES;
    return growth_may_accumulate(self->growth, &claim) && proves(self, &claim);
}

static void describe_term(const struct measurement *self, size_t term, GString *out)
{
    const struct dial *dial = &self->gauge.dials[term];
    if (dial->limit) {
        spectrum_describe_clock(&dial->seen, self->gauge.kind, dial_overflow(dial), out);
    } else {
        spectrum_describe_integer(&dial->seen, self->gauge.kind, out);
    }
}

static void give_up(struct measurement *self, size_t term, const char *why)
{
    if (!is_in_doubt(self)) {
        self->doubt =
            answer_with_reason(VERDICT_UNKNOWN, "%s exceeds %d, %s", self->query->term_texts[term],
                               self->gauge.dials[term].limit, why);
    }
}

/* Whether the overflow of a clock stands for endless values: for a sup, ever larger ones, and for
 * bounds, all of them. Otherwise it finds out whether a higher limit is sure to help. */
static bool proves_endless(struct measurement *self, size_t term)
{
    const struct dial *dial = &self->gauge.dials[term];
    struct prospect *prospect = &self->prospects[term];
    bool wants_all = self->gauge.kind == QUERY_BOUNDS;
    struct growth_claim claim = growth_claim_of(self->growth, self->gauge.predicate, dial->tree);
    if (wants_all && proves_sweep(self, claim, dial->limit)) {
        return true;
    }
    prospect->will_settle = prospect->will_settle ||
                            (wants_all && proves_sweep(self, claim, FROM_ANY_VALUE)) ||
                            !proves_unbounded(self, claim);
    if (wants_all && !prospect->will_settle) {
        give_up(self, term, "and has no upper bound: there may be infinitely many intervals");
    }
    return !wants_all && !prospect->will_settle;
}

static bool overflows(const struct measurement *self, const struct dial *dial)
{
    struct interval hull = spectrum_hull(&dial->seen);
    return dial->limit &&
           (self->gauge.kind == QUERY_INF ? hull.low : hull.high) == dial_overflow(dial);
}

/* Settles a term, raises its limit, or gives up. */
static void judge_term(struct measurement *self, size_t term)
{
    struct dial *dial = &self->gauge.dials[term];
    struct prospect *prospect = &self->prospects[term];
    bool is_rough = growth_has_stopwatches(self->growth);
    if (!overflows(self, dial)) {
        dial->is_settled = true;
    } else if (self->gauge.kind == QUERY_INF) {
        dial->is_settled = false;
    } else if (is_rough) {
        /* What is described then is still a safe bound. */
        dial->is_settled =
            prospect->blind_raises++ == BLIND_RAISES || dial->limit == DBM_MAX_CONSTANT;
    } else {
        dial->is_settled = proves_endless(self, term);
    }
    if (dial->is_settled) {
        return;
    }
    if (dial->limit == DBM_MAX_CONSTANT) {
        give_up(self, term, "the largest constant that a clock can be compared with");
    }
    dial->limit = (int32_t)MIN((int64_t)LIMIT_FACTOR * dial->limit, DBM_MAX_CONSTANT);
    g_array_set_size(dial->seen.intervals, 0);
}

/* After a whole exploration. True if another is needed. */
static bool judge_terms(struct measurement *self)
{
    bool is_open = false;
    for (size_t i = 0; i < self->gauge.dial_count && !is_in_doubt(self); i++) {
        struct dial *dial = &self->gauge.dials[i];
        if (dial->is_settled) {
            continue;
        }
        spectrum_complete(&dial->seen, self->settings.search.transport);
        if (dial->seen.intervals->len == 0) {
            self->doubt = answer_with_reason(VERDICT_VIOLATED, "no state satisfies the predicate");
        } else {
            judge_term(self, i);
        }
        is_open |= !dial->is_settled;
    }
    return is_open && !is_in_doubt(self);
}

static struct answer answer_of_dials(const struct measurement *self)
{
    g_autoptr(GString) value = g_string_new(NULL);
    for (size_t i = 0; i < self->gauge.dial_count; i++) {
        describe_term(self, i, g_string_append(value, i ? ", " : ""));
    }
    if (growth_has_stopwatches(self->growth)) {
        return answer_with_reason(VERDICT_UNKNOWN,
                                  "zones over-approximate stopwatches, so this is only a safe "
                                  "bound: %s",
                                  value->str);
    }
    return (struct answer){VERDICT_SATISFIED, .value = g_strdup(value->str)};
}

void extrema_abandon(struct reach_question *question)
{
    measurement_free((struct measurement *)question->gauge);
    question->gauge = NULL;
}

void extrema_finish(struct reach_question *question, const struct query *query,
                    const struct check_settings *settings)
{
    struct measurement *self = (struct measurement *)question->gauge;
    self->query = query;
    self->settings = *settings;
    is_satisfied(self, question->answer);
    while (judge_terms(self)) {
        question->answer = (struct answer){0};
        struct answer end = reach(self->gauge.network, &question, 1, &self->settings);
        answer_clear(&end);
        is_satisfied(self, question->answer);
    }
    question->answer = is_in_doubt(self) ? self->doubt : answer_of_dials(self);
    question->answer.statistics = self->statistics;
    question->answer.techniques = self->techniques;
    question->gauge = NULL;
    name_whole_time_limit(&question->answer, &settings->search);
    measurement_free(self);
}
