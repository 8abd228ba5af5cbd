/* Each round keeps the vertices that can reach one set, and then drops those that are left without
 * a successor. A vertex's value counts its successors that are still kept, so after a round it is
 * kept exactly if that is not 0. */
#include "parallel/cycles.h"

#include "parallel/checkpoint.h"
#include "parallel/lasso.h"
#include "parallel/set_test.h"

#define IS_KEPT (UINT64_C(1) << 63)
#define REACHES_SET (UINT64_C(1) << 62)

struct round {
    struct set_test test;
    bool is_first;
    uint64_t reached; /* by this round's first run; 0 until that has ended */
    uint64_t kept;    /* by the round before */
    size_t settled;   /* the last sets, which every kept vertex is known to reach */
};

static enum change seed_reach(void *context, struct vertex *vertex, state_id name)
{
    (void)name;
    const struct set_tester *tester = context;
    const struct round *round = (const struct round *)tester->test;
    if (!round->is_first && !vertex->value.word) {
        return CHANGE_NONE;
    }
    bool is_in_set = set_tester_accepts(tester, vertex);
    vertex->value.word = IS_KEPT | (is_in_set ? REACHES_SET : 0);
    return is_in_set ? CHANGE_MADE : CHANGE_NONE;
}

static enum change fold_reach(void *context, struct vertex *vertex, const struct news *news)
{
    (void)context;
    (void)news;
    uint64_t before = vertex->value.word;
    vertex->value.word = before ? (before + 1) | REACHES_SET : 0;
    return before && !(before & REACHES_SET) ? CHANGE_MADE : CHANGE_NONE;
}

static enum change seed_trim(void *context, struct vertex *vertex, state_id name)
{
    (void)context;
    (void)name;
    bool was_counted = vertex->value.word & REACHES_SET;
    vertex->value.word &= ~(IS_KEPT | REACHES_SET);
    return was_counted && !vertex->value.word ? CHANGE_MADE : CHANGE_NONE;
}

static enum change fold_trim(void *context, struct vertex *vertex, const struct news *news)
{
    (void)context;
    (void)news;
    return vertex->value.word && --vertex->value.word == 0 ? CHANGE_MADE : CHANGE_NONE;
}

static void pack_round(void *context, struct parcel *out)
{
    const struct round *round = context;
    const uint64_t words[] = {round->test.set, round->is_first, round->reached, round->kept,
                              round->settled};
    parcel_add(out, words, sizeof words);
}

static void unpack_round(void *context, struct parcel *in)
{
    struct round *round = context;
    round->test.set = parcel_get(in);
    round->is_first = parcel_get(in);
    round->reached = parcel_get(in);
    round->kept = parcel_get(in);
    round->settled = parcel_get(in);
}

static void pack_count(void *context, const struct vertex *vertex, struct parcel *out)
{
    (void)context;
    parcel_put(out, vertex->value.word);
}

static void unpack_count(void *context, struct vertex *vertex, struct parcel *in)
{
    (void)context;
    vertex->value.word = parcel_get(in);
}

enum search_end cycles_find(struct graph *graph, const struct acceptance *acceptance,
                            struct lasso *lasso)
{
    size_t set_count = acceptance->set_count;
    struct round round = {{acceptance, 0}, .is_first = true};
    struct series series = {
        IDENTITY_OF('C', set_count), &round, pack_round, unpack_round, pack_count,
        .unpack = unpack_count};
    struct attractor reach = set_test_attractor(&round.test, seed_reach, fold_reach);
    struct attractor trim = {.seed = seed_trim, .fold = fold_trim};
    reach.series = trim.series = &series;
    *lasso = (struct lasso){0};
    enum search_end end = series_resume(&series, graph);
    if (end != SEARCH_EXHAUSTED) {
        return end;
    }
    do {
        if (!round.reached) {
            struct attraction reached = attractor_run(graph, &reach);
            if (reached.end != SEARCH_EXHAUSTED || reached.spread == 0) {
                return reached.end;
            }
            round.reached = reached.spread;
        }
        struct attraction dropped = attractor_run(graph, &trim);
        if (dropped.end != SEARCH_EXHAUSTED || dropped.spread == round.reached) {
            return dropped.end;
        }
        round =
            (struct round){{acceptance, round.test.set + 1 < set_count ? round.test.set + 1 : 0},
                           .kept = round.reached - dropped.spread,
                           .settled = dropped.spread                ? 0
                                      : round.reached == round.kept ? round.settled + 1
                                                                    : 1};
    } while (round.settled < set_count);
    return lasso_among_kept(graph, acceptance, lasso);
}

void lasso_free(struct lasso *lasso)
{
    search_path_free(&lasso->stem);
    search_path_free(&lasso->loop);
}
