/* Whether a state has a point where the predicate holds and a clock lies in some window is a plain
 * reachability question, which covering preserves if the clock's limits reach that far. A sup asks
 * only about lower bounds and an inf only about upper ones, so each needs one limit alone. */
#include "core/reach/gauge.h"

#include "core/semantics/clock_use.h"

static const struct expr *limit_test(const struct gauge *gauge, const struct dial *dial)
{
    struct network *network = gauge->network;
    enum operation op = gauge->kind == QUERY_SUP   ? OP_GREATER
                        : gauge->kind == QUERY_INF ? OP_LESS_EQUAL
                                                   : OP_EQUAL;
    return EXPR_NEW(network, (.kind = EXPR_CLOCK_TEST, .op = op), dial->tree,
                    expr_constant(network, 0), expr_constant(network, dial->limit));
}

void gauge_list_observations(const struct gauge *gauge, GPtrArray *trees)
{
    /* Case by case, a limit applies only on the way to the location that the case names. */
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    expr_flatten(gauge->predicate, EXPR_OR, cases);
    for (size_t i = 0; i < gauge->dial_count; i++) {
        const struct dial *dial = &gauge->dials[i];
        g_ptr_array_add(trees, (void *)dial->tree);
        for (size_t k = 0; dial->limit && !dial->is_settled && k < cases->len; k++) {
            g_ptr_array_add(
                trees, (void *)expr_and(gauge->network, cases->pdata[k], limit_test(gauge, dial)));
        }
    }
}

/* One thread's readings of a dial. */
struct tally {
    struct spectrum seen; /* for bounds */
    struct interval hull; /* empty at first */
};

struct notes {
    struct gauge *gauge;
    struct tally tallies[];
};

static void *open_notes(struct reader *reader)
{
    struct gauge *gauge = (struct gauge *)reader;
    struct notes *notes = g_malloc(sizeof *notes + gauge->dial_count * sizeof *notes->tallies);
    notes->gauge = gauge;
    for (size_t i = 0; i < gauge->dial_count; i++) {
        notes->tallies[i] = (struct tally){spectrum_new(), {INT64_MAX, INT64_MIN}};
    }
    return notes;
}

static void close_notes(void *context)
{
    struct notes *notes = context;
    struct gauge *gauge = notes->gauge;
    g_mutex_lock(&gauge->lock);
    for (size_t i = 0; i < gauge->dial_count; i++) {
        struct tally *tally = &notes->tallies[i];
        if (gauge->kind != QUERY_BOUNDS && !interval_is_empty(tally->hull)) {
            spectrum_add(&tally->seen, tally->hull);
        }
        spectrum_unite(&gauge->dials[i].seen, &tally->seen);
        spectrum_free(&tally->seen);
    }
    g_mutex_unlock(&gauge->lock);
    g_free(notes);
}

static void note(struct tally *tally, enum query_kind kind, struct interval values)
{
    if (kind == QUERY_BOUNDS) {
        spectrum_add(&tally->seen, values);
    }
    tally->hull.low = MIN(tally->hull.low, values.low);
    tally->hull.high = MAX(tally->hull.high, values.high);
}

/* The reading of one clock in one state. */
struct scan {
    struct tester *tester;
    const struct goal *goal;
    enum query_kind kind;
    uint32_t clock;
    int64_t overflow;
    struct tally *tally;
};

static struct clock_test at_least(const struct scan *scan, int64_t halves)
{
    return (struct clock_test){0, scan->clock, 1 - halves};
}

static struct clock_test at_most(const struct scan *scan, int64_t halves)
{
    return (struct clock_test){scan->clock, 0, halves + 1};
}

static int64_t greatest_of_way(const struct scan *scan, struct interval window)
{
    while (window.low < window.high) {
        int64_t middle = (window.low + window.high + 1) / 2;
        if (tester_way_admits(scan->tester, at_least(scan, middle))) {
            window.low = middle;
        } else {
            window.high = middle - 1;
        }
    }
    return window.low;
}

static int64_t least_of_way(const struct scan *scan, struct interval window)
{
    while (window.low < window.high) {
        int64_t middle = (window.low + window.high) / 2;
        if (tester_way_admits(scan->tester, at_most(scan, middle))) {
            window.high = middle;
        } else {
            window.low = middle + 1;
        }
    }
    return window.low;
}

/* A way through the predicate is convex, so it gives one interval. Others may lie beside it. */
static enum outcome scan_window(const struct scan *scan, struct interval window)
{
    while (!interval_is_empty(window)) {
        struct clock_test tests[] = {at_least(scan, window.low), at_most(scan, window.high)};
        enum outcome outcome =
            tester_test_where(scan->tester, scan->goal, tests, 1 + (window.high < scan->overflow));
        if (outcome != OUTCOME_TAKEN) {
            return outcome;
        }
        struct interval found = {scan->kind == QUERY_SUP ? window.low : least_of_way(scan, window),
                                 scan->kind == QUERY_INF ? window.high
                                                         : greatest_of_way(scan, window)};
        note(scan->tally, scan->kind, found);
        if (scan_window(scan, (struct interval){window.low, found.low - 1}) == OUTCOME_FAULT) {
            return OUTCOME_FAULT;
        }
        window.low = found.high + 1;
    }
    return OUTCOME_IMPOSSIBLE;
}

static bool reads_clocks(const struct expr *predicate)
{
    return predicate->traits & (TRAIT_CLOCK_TEST | TRAIT_DEADLOCK);
}

/* The values that could still change the answer. A predicate that reads clocks may fail at some
 * points only, and whether it does must not depend on the states that came before. */
static struct interval window_of(const struct gauge *gauge, const struct scan *scan)
{
    struct interval window = {0, scan->overflow};
    struct interval hull = scan->tally->hull;
    if (!interval_is_empty(hull) && !reads_clocks(gauge->predicate)) {
        window.low = gauge->kind == QUERY_SUP ? hull.high + 1 : window.low;
        window.high = gauge->kind == QUERY_INF ? hull.low - 1 : window.high;
    }
    return window;
}

/* A state that can idle is the commonest proof of growth, and by far the cheapest. */
static void note_idling(const struct gauge *gauge, const struct scan *scan)
{
    struct clock_test within_limit = at_most(scan, scan->overflow - 1);
    if (gauge->kind != QUERY_INF && scan->tally->hull.high == scan->overflow &&
        !reads_clocks(gauge->predicate) && tester_may_idle(scan->tester) &&
        (gauge->kind == QUERY_SUP ||
         tester_test_where(scan->tester, scan->goal, &within_limit, 1) == OUTCOME_TAKEN)) {
        note(scan->tally, gauge->kind, interval_point(scan->overflow + 1));
    }
}

static enum outcome read_dials(void *context, struct tester *tester, const struct goal *goal)
{
    struct notes *notes = context;
    const struct gauge *gauge = notes->gauge;
    for (size_t i = 0; i < gauge->dial_count; i++) {
        const struct dial *dial = &gauge->dials[i];
        int64_t value = 0;
        if (dial->is_settled) {
            continue;
        }
        if (tester_evaluate(tester, dial->code, &value) == OUTCOME_FAULT) {
            return OUTCOME_FAULT;
        }
        struct scan scan = {
            tester, goal, gauge->kind, (uint32_t)value, dial_overflow(dial), &notes->tallies[i]};
        if (!dial->limit) {
            note(scan.tally, gauge->kind, interval_point(value));
        } else if (scan_window(&scan, window_of(gauge, &scan)) == OUTCOME_FAULT) {
            return OUTCOME_FAULT;
        } else {
            note_idling(gauge, &scan);
        }
    }
    return OUTCOME_IMPOSSIBLE;
}

const struct goal *gauge_goal(struct gauge *gauge, struct system *system)
{
    gauge->reader = (struct reader){open_notes, read_dials, close_notes, .reads_clocks = false};
    for (size_t i = 0; i < gauge->dial_count; i++) {
        gauge->dials[i].code = program_add(system->program, gauge->dials[i].tree);
        gauge->reader.reads_clocks |= gauge->dials[i].limit != 0;
    }
    return goal_with_reader(system, gauge->predicate, &gauge->reader);
}
