/* Each round keeps the vertices that can reach one set, and then drops those that are left without
 * a successor. A vertex's value counts its successors that are still kept, so after a round it is
 * kept exactly if that is not 0. */
#include "parallel/cycles.h"

#include "parallel/lasso.h"
#include "parallel/set_test.h"

#define IS_KEPT (UINT64_C(1) << 63)
#define REACHES_SET (UINT64_C(1) << 62)

struct round {
    struct set_test test;
    bool is_first;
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

enum search_end cycles_find(struct graph *graph, const struct acceptance *acceptance,
                            struct lasso *lasso)
{
    struct round round = {{acceptance, 0}, .is_first = true};
    struct attractor reach = set_test_attractor(&round.test, seed_reach, fold_reach);
    struct attractor trim = {.seed = seed_trim, .fold = fold_trim};
    size_t set_count = acceptance->set_count;
    size_t settled = 0; /* the last sets, which every kept vertex is known to reach */
    uint64_t kept = 0;
    *lasso = (struct lasso){0};
    do {
        struct attraction reached = attractor_run(graph, &reach);
        if (reached.end != SEARCH_EXHAUSTED || reached.spread == 0) {
            return reached.end;
        }
        struct attraction dropped = attractor_run(graph, &trim);
        if (dropped.end != SEARCH_EXHAUSTED || dropped.spread == reached.spread) {
            return dropped.end;
        }
        settled = dropped.spread ? 0 : reached.spread == kept ? settled + 1 : 1;
        kept = reached.spread - dropped.spread;
        round.is_first = false;
        round.test.set = round.test.set + 1 < set_count ? round.test.set + 1 : 0;
    } while (settled < set_count);
    return lasso_among_kept(graph, acceptance, lasso);
}

void lasso_free(struct lasso *lasso)
{
    search_path_free(&lasso->stem);
    search_path_free(&lasso->loop);
}
