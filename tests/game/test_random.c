/* The game's results on random automata, against the exact runs of specimen.h. */
#include "tests/game/specimen.h"
#include "tests/game/subject.h"

enum { WALKS = 15, LETTERS_A_WALK = 6, INPUT = 0, REGION_BUDGET = 10 * 1000 * 1000 };

static const char *const inputs[] = {"a", NULL};
static const char *const outputs[] = {"b", NULL};

struct trial {
    GRand *random;
    struct specimen specimen;
    char *text;
    struct game_subject subject;
    bool is_directed;
};

static void begin(struct trial *trial, unsigned seed, enum family family, bool is_directed)
{
    trial->random = g_rand_new_with_seed(seed);
    trial->specimen = specimen_draw(trial->random, family);
    trial->text = specimen_text(&trial->specimen);
    trial->is_directed = is_directed;
    trial->subject =
        subject_read(trial->text, is_directed ? (struct roles){.inputs = inputs, .outputs = outputs}
                                              : (struct roles){0});
}

static void end(struct trial *trial)
{
    subject_free(&trial->subject);
    g_free(trial->text);
    g_rand_free(trial->random);
}

/* The one run of a deterministic automaton, in ticks. */
struct lone_run {
    const struct automaton *automaton;
    const struct flat_location *location; /* NULL once it has ended */
    int64_t clocks[MAX_NEW_CLOCKS + 1];
};

static bool satisfies(const struct lone_run *run, struct conjunction conjunction)
{
    bool holds = true;
    for (size_t i = 0; i < conjunction.count; i++) {
        struct clock_test test = conjunction.tests[i];
        holds &= run->clocks[test.first] - run->clocks[test.second] <
                 TICKS * dbm_constant(test.bound) + dbm_is_weak(test.bound);
    }
    return holds;
}

static struct lone_run after_delay(struct lone_run run, int ticks)
{
    for (size_t i = 1; i < run.automaton->clock_count; i++) {
        run.clocks[i] += ticks;
    }
    run.location = run.location && satisfies(&run, run.location->invariant) ? run.location : NULL;
    return run;
}

static struct lone_run after_letter(struct lone_run run, uint32_t letter)
{
    struct lone_run next = run;
    next.location = NULL;
    for (size_t i = 0; run.location && i < run.location->edge_count; i++) {
        const struct flat_edge *edge = &run.location->edges[i];
        if (edge->letter == letter && satisfies(&run, edge->guard)) {
            next.location = run.automaton->locations[edge->target];
            for (size_t k = 0; k < edge->assignment_count; k++) {
                next.clocks[edge->assignments[k].clock] = 0;
            }
        }
    }
    return after_delay(next, 0);
}

static bool are_disjoint(struct conjunction one, struct conjunction other)
{
    for (size_t i = 0; i < one.count * other.count; i++) {
        struct clock_test a = one.tests[i / other.count];
        struct clock_test b = other.tests[i % other.count];
        if (a.first == b.second && a.second == b.first && dbm_add(a.bound, b.bound) < DBM_ZERO) {
            return true;
        }
    }
    return false;
}

static void assert_deterministic(const struct determinized *result)
{
    const struct automaton *automaton = result->automaton;
    assert_int_equal(automaton->initial_count, 1);
    assert_true(automaton->clock_count <= result->clock_count + 1);
    for (size_t i = 0; i < automaton->location_count; i++) {
        const struct flat_edge *first = automaton->locations[i]->edges;
        for (const struct flat_edge *edge = first;
             edge < first + automaton->locations[i]->edge_count; edge++) {
            assert_false(automaton_is_silent(automaton, edge->letter));
            for (size_t k = 0; k < edge->guard.count; k++) {
                assert_false(clock_test_is_diagonal(edge->guard.tests[k]));
                assert_true(ABS(dbm_constant(edge->guard.tests[k].bound)) <= result->max_constant);
            }
            for (const struct flat_edge *other = first; other < edge; other++) {
                assert_true(other->letter != edge->letter ||
                            are_disjoint(other->guard, edge->guard));
            }
        }
    }
}

struct walk {
    struct trial *trial;
    const struct determinized *result;
    GString *word;
    runs *model;
    struct lone_run run;
};

/* `wider` must allow what `narrower` does, and no more if the result is exact. */
static void compare(const struct walk *walk, bool narrower, bool wider, const char *what)
{
    if ((narrower && !wider) || (walk->result->is_exact && narrower != wider)) {
        fail_msg("%s differs after '%s', with %u clocks and constant %d, for\n%s", what,
                 walk->word->str, walk->result->clock_count, walk->result->max_constant,
                 walk->trial->text);
    }
}

static bool goes_on(const struct walk *walk, runs *model, struct lone_run run)
{
    return walk->trial->is_directed ? runs_exist(model) && run.location
                                    : runs_exist(model) || run.location;
}

static void move(struct walk *walk, runs *model, struct lone_run run)
{
    g_hash_table_unref(walk->model);
    walk->model = model;
    walk->run = run;
}

/* Compares each letter, and takes one that goes on. False if there is none. */
static bool try_letters(struct walk *walk, runs *waited, struct lone_run run)
{
    bool has_moved = false;
    size_t length = walk->word->len;
    int first = g_rand_int_range(walk->trial->random, 0, SPECIMEN_LETTERS);
    int taken = first;
    for (int i = 0; i < SPECIMEN_LETTERS; i++) {
        int letter = (first + i) % SPECIMEN_LETTERS;
        g_autoptr(GHashTable) model = runs_after_letter(&walk->trial->specimen, waited, letter);
        struct lone_run next = after_letter(run, (uint32_t)letter);
        g_string_append_printf(g_string_truncate(walk->word, length), "%c ", 'a' + letter);
        if (walk->trial->is_directed && letter == INPUT) {
            compare(walk, next.location, runs_exist(model), "an input");
        } else if (walk->trial->is_directed) {
            compare(walk, runs_exist(model), next.location, "an output");
        }
        if (goes_on(walk, model, next)) {
            compare(walk, runs_accept(&walk->trial->specimen, model),
                    next.location && next.location->is_accepting, "acceptance");
            move(walk, g_steal_pointer(&model), next);
            has_moved = true;
            taken = letter;
        }
    }
    g_string_append_printf(g_string_truncate(walk->word, length), "%c ", 'a' + taken);
    return has_moved;
}

static int draw_delay(const struct trial *trial)
{
    int most = g_rand_boolean(trial->random) ? TICKS : (trial->specimen.max_constant + 2) * TICKS;
    int ticks = g_rand_int_range(trial->random, 0, most + 1);
    return g_rand_int_range(trial->random, 0, 3) ? ticks : ticks / TICKS * TICKS;
}

static void take_step(struct walk *walk)
{
    int ticks = draw_delay(walk->trial);
    size_t length = walk->word->len;
    g_autoptr(GHashTable) waited = runs_after_delay(&walk->trial->specimen, walk->model, ticks);
    struct lone_run run = after_delay(walk->run, ticks);
    g_string_append_printf(walk->word, "%d/%d ", ticks, TICKS);
    if (walk->trial->is_directed) {
        compare(walk, runs_exist(waited), run.location, "a delay");
    }
    if (!goes_on(walk, waited, run) || !try_letters(walk, waited, run)) {
        g_string_truncate(walk->word, length);
    }
}

static void assert_keeps_words(struct trial *trial, const struct determinized *result)
{
    for (int i = 0; i < WALKS; i++) {
        g_autoptr(GString) word = g_string_new(NULL);
        struct walk walk = {trial,
                            result,
                            word,
                            runs_start(&trial->specimen),
                            {result->automaton, result->automaton->locations[0], {0}}};
        compare(&walk, runs_accept(&trial->specimen, walk.model), walk.run.location->is_accepting,
                "acceptance");
        for (int k = 0; k < 2 * LETTERS_A_WALK && runs_exist(walk.model); k++) {
            take_step(&walk);
        }
        g_hash_table_unref(walk.model);
    }
}

static bool is_exact(struct trial *trial, enum method method, int32_t clocks, int32_t constant)
{
    struct determinized result = subject_determinize(
        &trial->subject,
        (struct determinize_settings){clocks, constant, .method = method,
                                      .is_directed = trial->is_directed, .explains = true});
    assert_true(result.is_complete);
    assert_deterministic(&result);
    assert_keeps_words(trial, &result);
    if (result.excess.word && !trial->is_directed) {
        assert_true(accepts_word(result.automaton, result.excess.word));
        assert_false(accepts_word(trial->subject.automaton, result.excess.word));
    }
    bool is_won = result.is_exact;
    assert_int_equal(result.excess.play == NULL, is_won);
    determinized_clear(&result);
    return is_won;
}

/* With two clocks and larger constants, a few games take minutes. */
static int32_t draw_clocks(const struct trial *trial)
{
    return trial->specimen.max_constant == 1 ? g_rand_int_range(trial->random, 1, 3) : 1;
}

static int32_t draw_constant(const struct trial *trial)
{
    return trial->specimen.max_constant + g_rand_int_range(trial->random, 0, 5) / 2 - 1;
}

static void try_random_resources(bool is_directed)
{
    unsigned count = model_count(40);
    unsigned wins = 0;
    for (unsigned seed = 0; seed < count; seed++) {
        struct trial trial;
        begin(&trial, seed, FAMILY_ANY, is_directed);
        wins += is_exact(&trial, METHOD_GAME, draw_clocks(&trial), draw_constant(&trial));
        end(&trial);
    }
    assert_in_range(wins, 1, count - 1);
}

static void results_contain_the_language_and_equal_it_when_exact(void **state)
{
    (void)state;
    try_random_resources(false);
}

static void directed_results_allow_more_outputs_and_fewer_inputs(void **state)
{
    (void)state;
    try_random_resources(true);
}

static void the_game_wins_wherever_a_fixed_strategy_does(void **state)
{
    (void)state;
    unsigned bettered = 0;
    for (unsigned seed = 0; seed < model_count(20); seed++) {
        struct trial trial;
        begin(&trial, seed, seed % 2 ? FAMILY_PLAIN : FAMILY_ANY, false);
        int32_t clocks = draw_clocks(&trial);
        int32_t constant = trial.specimen.max_constant;
        bool by_game = is_exact(&trial, METHOD_GAME, clocks, constant);
        bool by_skeleton = is_exact(&trial, METHOD_SKELETON, clocks, constant);
        bool by_unfolding = is_exact(&trial, METHOD_UNFOLD, clocks, constant);
        assert_true(by_game >= by_skeleton && by_game >= by_unfolding);
        bettered += by_game && !by_skeleton && !by_unfolding;
        end(&trial);
    }
    assert_true(bettered > 0);
}

static void assert_family_is_exact(enum family family)
{
    for (unsigned seed = 0; seed < model_count(25); seed++) {
        struct trial trial;
        begin(&trial, seed, family, false);
        int32_t constant = trial.specimen.max_constant;
        int32_t clocks = family == FAMILY_INTEGER_RESET ? 1
                         : family == FAMILY_NON_ZENO    ? constant + 1
                                                        : trial.specimen.clock_count;
        if (!is_exact(&trial, METHOD_GAME, clocks, constant)) {
            fail_msg("not exact with %d clocks:\n%s", clocks, trial.text);
        }
        end(&trial);
    }
}

static void the_known_classes_are_exact(void **state)
{
    (void)state;
    assert_family_is_exact(FAMILY_DETERMINISTIC);
    assert_family_is_exact(FAMILY_EVENT_RECORDING);
    assert_family_is_exact(FAMILY_INTEGER_RESET);
    assert_family_is_exact(FAMILY_NON_ZENO);
}

/* Where the whole arena is small, the ranks over all answers must say the same. */
static bool is_won_on_all_regions(struct trial *trial)
{
    struct pace *pace = &trial->subject.pace;
    struct board *board = board_new(trial->subject.automaton, !trial->is_directed);
    struct game game = {
        board,    1, trial->specimen.max_constant, trial->is_directed, .detail = DETAIL_ALL,
        .step = 1};
    struct losses losses = {0};
    bool is_won = arena_solve(&game, REGION_BUDGET, pace, &losses) == DECISION_WON;
    losses_release(&losses);
    if (trial->specimen.max_constant == 1 && trial->subject.automaton->clock_count == 2 &&
        !board->has_silent_edges) {
        arena_rank(&game, ENDLESS_WORK - 1, pace, &losses);
        struct strategy *strategy = strategy_follow(&game, &losses, false, ENDLESS_WORK, pace);
        assert_int_equal(strategy->blemishes->len == 0, is_won);
        strategy_free(strategy);
        losses_release(&losses);
    }
    board_free(board);
    return is_won;
}

static void short_cuts_lose_no_game_that_regions_win(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < model_count(40); seed++) {
        struct trial trial;
        begin(&trial, seed, FAMILY_ANY, seed % 3 == 0);
        bool is_won = is_exact(&trial, METHOD_GAME, 1, trial.specimen.max_constant);
        if (is_won_on_all_regions(&trial) && !is_won) {
            fail_msg("only regions win for\n%s", trial.text);
        }
        end(&trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_contain_the_language_and_equal_it_when_exact),
        cmocka_unit_test(directed_results_allow_more_outputs_and_fewer_inputs),
        cmocka_unit_test(the_game_wins_wherever_a_fixed_strategy_does),
        cmocka_unit_test(the_known_classes_are_exact),
        cmocka_unit_test(short_cuts_lose_no_game_that_regions_win),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
