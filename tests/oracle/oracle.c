#include "tests/oracle/oracle.h"

#include "tests/oracle/extremes.h"

/* How many times more regions a question may take than the toy itself. */
enum { QUESTION_ALLOWANCE = 4 };

static struct ceilings with_ceiling(struct ceilings ceilings, int clock, int ceiling)
{
    ceilings.of[clock][0] = ceilings.of[0][clock] = ceiling;
    return ceilings;
}

struct oracle *oracle_new(const struct toy *toy, int least_ceiling, int limit)
{
    struct ceilings ceilings;
    memset(&ceilings, -1, sizeof ceilings);
    for (int x = 1; x <= toy->clock_count; x++) {
        ceilings = with_ceiling(ceilings, x, least_ceiling);
    }
    struct oracle *oracle = g_new0(struct oracle, 1);
    oracle->starts = regions_initial_points(toy);
    oracle->limit = QUESTION_ALLOWANCE * limit;
    oracle->regions = regions_build(toy, oracle->starts, &ceilings, limit);
    if (!oracle->regions || oracle->regions->initial_count == 0) {
        oracle_free(oracle);
        return NULL;
    }
    ceilings = with_ceiling(oracle->regions->ceilings, TICK_CLOCK, 1);
    oracle->ticking = regions_build(toy, oracle->starts, &ceilings, oracle->limit);
    return oracle;
}

void oracle_free(struct oracle *oracle)
{
    if (oracle) {
        regions_free(oracle->regions);
        regions_free(oracle->ticking);
        g_array_unref(oracle->starts);
        g_free(oracle);
    }
}

static struct ruling ruling_of(const char *text)
{
    struct ruling ruling = {0};
    g_strlcpy(ruling.text, text, sizeof ruling.text);
    return ruling;
}

static struct ruling verdict(bool is_satisfied)
{
    return ruling_of(is_satisfied ? "satisfied" : "violated");
}

static bool holds_initially(struct inquiry *inquiry, const struct term *formula)
{
    g_autofree bool *set = inquiry_satisfying(inquiry, formula);
    int count = inquiry->regions->initial_count;
    enum op op = formula->op;
    if (op == OP_EX || op == OP_EF || op == OP_EG || op == OP_EU) {
        return sets_meet(set, NULL, count);
    }
    return memchr(set, false, count) == NULL;
}

static bool reaches_labels(const struct inquiry *inquiry, unsigned labels)
{
    for (int r = 0; r < inquiry->count; r++) {
        if ((regions_at(inquiry->regions, r)->labels & labels) == labels) {
            return true;
        }
    }
    return false;
}

static bool has_buchi_run(const struct inquiry *inquiry, unsigned labels)
{
    unsigned required = MARK_ACTION | MARK_LABELS * labels | (inquiry->non_zeno ? MARK_TICK : 0);
    g_autofree bool *accepting = inquiry_recurring(inquiry, NULL, 0, required);
    return sets_meet(accepting, NULL, inquiry->count);
}

/* The regions with a maximal run on which `response` never holds, or only after the deadline. */
static bool *missing_response(struct inquiry *inquiry, const struct term *response)
{
    const struct regions *regions = inquiry->regions;
    bool has_deadline = regions->ceilings.of[DEADLINE_CLOCK][0] >= 0;
    g_autofree bool *unanswered = inquiry_satisfying(inquiry, response);
    for (int r = 0; r < inquiry->count; r++) {
        const struct point *point = &regions_at(regions, r)->point;
        unanswered[r] = !unanswered[r] || (has_deadline && is_above_ceiling(&regions->ceilings,
                                                                            point, DEADLINE_CLOCK));
    }
    return inquiry_lasting(inquiry, unanswered);
}

/* Starts DEADLINE_CLOCK in each of the `triggers`, in a graph of its own. */
static struct ruling rule_within(const struct oracle *oracle, const struct inquiry *inquiry,
                                 const bool *triggers, const struct question *question)
{
    const struct regions *regions = inquiry->regions;
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(struct point));
    for (int r = 0; r < inquiry->count; r++) {
        if (triggers[r]) {
            struct point start = regions_at(regions, r)->point;
            start.clocks[TICK_CLOCK] = start.clocks[DEADLINE_CLOCK] = 0;
            g_array_append_val(starts, start);
        }
    }
    struct ceilings ceilings = with_ceiling(regions->ceilings, DEADLINE_CLOCK, question->deadline);
    struct regions *timed = regions_build(regions->toy, starts, &ceilings, oracle->limit);
    if (!timed) {
        return ruling_of("");
    }
    struct inquiry timed_inquiry;
    inquiry_begin(&timed_inquiry, timed, inquiry->non_zeno);
    g_autofree bool *late = missing_response(&timed_inquiry, question->response);
    bool is_missed = sets_meet(late, NULL, timed->initial_count);
    regions_free(timed);
    return verdict(!is_missed);
}

static struct ruling rule_leads_to(const struct oracle *oracle, struct inquiry *inquiry,
                                   const struct question *question)
{
    g_autofree bool *triggers = inquiry_satisfying(inquiry, question->formula);
    g_autofree bool *missing = missing_response(inquiry, question->response);
    bool responds = !sets_meet(triggers, missing, inquiry->count);
    if (responds && question->kind == ASK_WITHIN && !inquiry->interpreter.ceilings_rose) {
        return rule_within(oracle, inquiry, triggers, question);
    }
    return verdict(responds);
}

static struct ruling rule_extremes(struct inquiry *inquiry, const struct question *question)
{
    g_autofree bool *where = inquiry_satisfying(inquiry, question->formula);
    if (!sets_meet(where, NULL, inquiry->count)) {
        return verdict(false);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < question->term_count; i++) {
        g_string_append(text, i ? ", " : "");
        extremes_describe(inquiry, question->kind, question->terms[i], where, text);
    }
    return ruling_of(text->len < RULING_BYTES ? text->str : "");
}

static struct ruling rule(const struct oracle *oracle, struct inquiry *inquiry,
                          const struct question *question)
{
    switch (question->kind) {
    case ASK_LABELS:
        return verdict(reaches_labels(inquiry, question->labels));
    case ASK_BUCHI:
        return verdict(has_buchi_run(inquiry, question->labels));
    case ASK_LEADS_TO:
    case ASK_WITHIN:
        return rule_leads_to(oracle, inquiry, question);
    case ASK_SUP:
    case ASK_INF:
    case ASK_BOUNDS:
        return rule_extremes(inquiry, question);
    default:
        return verdict(holds_initially(inquiry, question->formula));
    }
}

static struct ruling rule_on(const struct oracle *oracle, const struct regions *regions,
                             const struct question *question)
{
    if (!regions) {
        return ruling_of("");
    }
    struct inquiry inquiry;
    inquiry_begin(&inquiry, regions, question->non_zeno);
    struct ruling ruling = rule(oracle, &inquiry, question);
    if (inquiry.interpreter.ceilings_rose) {
        struct regions *finer = regions_build(regions->toy, oracle->starts,
                                              &inquiry.interpreter.ceilings, oracle->limit);
        ruling = rule_on(oracle, finer, question);
        regions_free(finer);
    }
    return ruling;
}

struct ruling oracle_rule(const struct oracle *oracle, const struct question *question)
{
    bool needs_ticks = question->non_zeno;
    for (int i = 0; i < question->term_count; i++) {
        needs_ticks |= question->kind != ASK_INF && toy_is_clock(question->terms[i]);
    }
    return rule_on(oracle, needs_ticks ? oracle->ticking : oracle->regions, question);
}
