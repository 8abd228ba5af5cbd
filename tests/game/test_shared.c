/* Runs by itself and under mpirun: an arena that threads and ranks share has the winner, and the
 * winning strategy, that one thread finds. */
#include "cluster/cluster.h"
#include "core/game/spread.h"
#include "tests/game/specimen.h"
#include "tests/game/subject.h"

enum { BUDGET = 2 * 1000 * 1000 };

static struct cluster *cluster;

/* NULL unless the game is won. */
static struct strategy *solve(const struct game *game, uint64_t budget, enum decision *decision)
{
    struct pace pace = pace_start(&(struct search_settings){
        .transport = cluster_transport(cluster), .threads = 2, .eager_team = true});
    struct losses losses = {0};
    *decision = arena_solve(game, budget, &pace, &losses);
    struct strategy *strategy = *decision == DECISION_WON
                                    ? strategy_follow(game, &losses, false, ENDLESS_WORK, &pace)
                                    : NULL;
    losses_release(&losses);
    return strategy;
}

static void assert_same_outcome(const struct game *game, unsigned *tally)
{
    enum decision alone = DECISION_OPEN;
    enum decision shared = DECISION_OPEN;
    struct strategy *expected = solve(game, BUDGET, &alone);
    struct strategy *found = alone == DECISION_OPEN ? NULL : solve(game, ENDLESS_WORK, &shared);
    assert_int_equal(shared, alone);
    if (found && expected) {
        assert_int_equal(found->blemishes->len, 0);
        assert_int_equal(found->rows->len, expected->rows->len);
        assert_memory_equal(found->rows->data, expected->rows->data,
                            found->rows->len * strategy_row_bytes(found));
    }
    tally[alone]++;
    strategy_free(expected);
    strategy_free(found);
}

static void sharing_changes_no_winner_and_no_strategy(void **state)
{
    (void)state;
    unsigned tally[DECISION_OPEN + 1] = {0};
    for (unsigned seed = 0; seed < model_count(40); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct specimen specimen = specimen_draw(random, FAMILY_PLAIN);
        g_autofree char *text = specimen_text(&specimen);
        struct game_subject subject = subject_read(text, (struct roles){0});
        automaton_build_reachable(subject.automaton, simd_best(), &subject.pace, NULL);
        struct board *board = board_new(subject.automaton, true);
        assert_same_outcome(&(struct game){board, 1, specimen.max_constant, .simd = simd_best(),
                                           .detail = DETAIL_ALL, .step = 1},
                            tally);
        board_free(board);
        subject_free(&subject);
    }
    assert_true(tally[DECISION_WON] > 0 && tally[DECISION_LOST] > 0);
}

int main(void)
{
    const char *why_not = NULL;
    cluster = cluster_join(&why_not);
    if (!cluster) {
        return EXIT_FAILURE;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(sharing_changes_no_winner_and_no_strategy)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cluster_leave(cluster);
    return failures;
}
