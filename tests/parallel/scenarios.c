#include "tests/parallel/scenarios.h"

#include "parallel/machine.h"
#include "parallel/message.h"
#include "tests/parallel/torus.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MIB = 1 << 20, ENDLESS = 1 << 30 };

static struct search_settings spread;

static bool is_last_rank(void)
{
    return !spread.transport || spread.transport->rank == spread.transport->size - 1;
}

static uint64_t over_all_ranks(enum reduction how, uint64_t value)
{
    if (spread.transport) {
        spread.transport->reduce(spread.transport, how, &value, 1);
    }
    return value;
}

static void assert_same_on_all_ranks(uint64_t value)
{
    assert_int_equal(over_all_ranks(REDUCE_MAX, value), ~over_all_ranks(REDUCE_MAX, ~value));
}

static struct search *run(struct torus *torus, const struct search_settings *settings,
                          enum search_end end)
{
    struct space space = torus_space(torus);
    struct search *search = search_run(&space, settings);
    const struct search_result *result = search_result(search);
    assert_int_equal(result->end, end);
    assert_int_equal(torus->open_workers, 0);
    assert_int_equal(result->statistics.keys, over_all_ranks(REDUCE_SUM, torus->new_keys));
    assert_int_equal(result->statistics.explored, over_all_ranks(REDUCE_SUM, torus->expansions));
    assert_same_on_all_ranks(result->statistics.stored);
    assert_same_on_all_ranks(result->fault);
    for (size_t goal = 0; goal < torus->goal_count; goal++) {
        assert_same_on_all_ranks(result->goals[goal].state);
        assert_same_on_all_ranks(result->goals[goal].statistics.explored);
    }
    return search;
}

static struct search_statistics measure(struct torus *torus, const struct search_settings *settings,
                                        enum search_end end)
{
    struct search *search = run(torus, settings, end);
    struct search_statistics statistics = search_result(search)->statistics;
    search_free(search);
    return statistics;
}

static struct search_statistics exhaust(struct torus *torus, const struct search_settings *settings)
{
    struct search_statistics statistics = measure(torus, settings, SEARCH_EXHAUSTED);
    assert_int_equal(statistics.keys, torus_keys(torus));
    assert_int_equal(statistics.stored, torus_uncovered(torus));
    assert_int_equal(statistics.waiting, 0);
    return statistics;
}

static void assert_path_leads_to(struct search *search, struct torus *torus, state_id state,
                                 uint64_t coordinate)
{
    struct search_path path = search_path_to(search, state);
    assert_true(torus_allows(torus, &path));
    assert_true(torus_is_at(torus, path.states[path.length - 1]->words, coordinate));
    search_path_free(&path);
}

static void each_key_is_expanded_once(void **state)
{
    (void)state;
    struct torus torus = {.side = 50, .axes = 3, .lanes = 1};
    struct search_statistics statistics = exhaust(&torus, &spread);
    assert_int_equal(statistics.explored, 50 * 50 * 50);
    assert_int_equal(statistics.transitions, 3 * 50 * 50 * 50);
}

/* A ring never has more than one state waiting; the cube's widest layer has 3 * 50^2 / 4. */
static void starting_on_one_rank_loses_nothing(void **state)
{
    (void)state;
    struct search_settings settings = spread;
    settings.starts_on_one_rank = true;
    exhaust(&(struct torus){.side = 5000, .axes = 1}, &settings);
    struct torus cube = {.side = 50, .axes = 3};
    struct space space = torus_space(&cube);
    struct search *search = search_run(&space, &settings);
    assert_int_equal(search_result(search)->end, SEARCH_EXHAUSTED);
    assert_int_equal(search_result(search)->statistics.keys, torus_keys(&cube));
    search_free(search);
}

static void tiny_searches_follow_each_other(void **state)
{
    (void)state;
    for (uint64_t side = 1; side <= 20; side++) {
        exhaust(&(struct torus){.side = side, .axes = 1}, &spread);
    }
}

static void every_order_keeps_the_same_states(void **state)
{
    (void)state;
    struct search_settings settings = spread;
    for (settings.order = ORDER_LEVELS; settings.order <= ORDER_RANDOM; settings.order++) {
        exhaust(&(struct torus){.side = 16, .axes = 2, .lanes = 4, .tokens = 4}, &settings);
    }
}

static void few_keys_hold_thousands_of_signatures(void **state)
{
    (void)state;
    exhaust(&(struct torus){.side = 2, .axes = 1, .lanes = 8, .tokens = 7}, &spread);
    /* The summaries tell these apart badly. */
    exhaust(
        &(struct torus){.side = 2, .axes = 1, .lanes = 2, .tokens = 120, .signature_padding = 99},
        &spread);
}

static void a_chain_of_covers_leaves_its_last(void **state)
{
    (void)state;
    exhaust(&(struct torus){.side = 12, .axes = 2, .lanes = 1, .tokens = 100}, &spread);
    exhaust(&(struct torus){.side = 3, .axes = 2, .lanes = 1, .tokens = 100, .key_padding = 20},
            &spread);
}

/* The lengths straddle those that a node's head and a record's header can hold. */
static void long_keys_and_signatures_are_kept_whole(void **state)
{
    (void)state;
    static const size_t paddings[] = {30, LONG_SIGNATURE - 3, LONG_SIGNATURE - 2, LONG_RECORD - 3,
                                      LONG_RECORD - 2};
    for (size_t i = 0; i < sizeof paddings / sizeof *paddings; i++) {
        struct torus torus = {.side = 4, .axes = 2, .lanes = 2, .tokens = 2, .key_padding = 48};
        torus.signature_padding = paddings[i];
        torus.goal_count = 2;
        torus.goals[0] = 2;
        torus.goals[1] = ENDLESS;
        struct search *search = run(&torus, &spread, SEARCH_EXHAUSTED);
        assert_int_equal(search_result(search)->statistics.stored, torus_uncovered(&torus));
        assert_path_leads_to(search, &torus, search_result(search)->goals[0].state, 2);
        search_free(search);
    }
}

static void one_state_may_have_very_many_successors(void **state)
{
    (void)state;
    exhaust(&(struct torus){.side = 300000, .axes = 1, .is_star = true}, &spread);
}

static void reaching_all_goals_ends_an_endless_search(void **state)
{
    (void)state;
    struct torus torus = {.side = ENDLESS, .axes = 1, .lanes = 2, .tokens = 2};
    for (; torus.goal_count < TORUS_GOALS; torus.goal_count++) {
        torus.goals[torus.goal_count] = torus.goal_count / 2;
    }
    struct search_settings settings = spread;
    settings.order = ORDER_BFS;
    struct search *search = run(&torus, &settings, SEARCH_GOALS_REACHED);
    for (size_t goal = 0; goal < TORUS_GOALS; goal++) {
        assert_path_leads_to(search, &torus, search_result(search)->goals[goal].state, goal / 2);
    }
    search_free(search);
}

static void paths_outlive_covering(void **state)
{
    (void)state;
    struct torus torus = {.side = 10, .axes = 2, .lanes = 3, .tokens = 6, .goal_count = 11};
    for (size_t goal = 0; goal <= 10; goal++) {
        torus.goals[goal] = goal;
    }
    struct search *search = run(&torus, &spread, SEARCH_EXHAUSTED);
    const struct search_result *result = search_result(search);
    for (size_t goal = 0; goal < 10; goal++) {
        assert_path_leads_to(search, &torus, result->goals[goal].state, goal);
    }
    assert_int_equal(result->goals[10].state, NO_STATE);
    assert_int_equal(result->goals[10].statistics.stored, torus_uncovered(&torus));
    search_free(search);
}

static void a_fault_names_its_state_and_keeps_earlier_goals(void **state)
{
    (void)state;
    struct torus torus = {
        .side = ENDLESS, .axes = 1, .fault = 40, .goal_count = 2, .goals = {39, 41}};
    struct search *search = run(&torus, &spread, SEARCH_FAULT);
    const struct search_result *result = search_result(search);
    assert_path_leads_to(search, &torus, result->fault, 40);
    assert_path_leads_to(search, &torus, result->goals[0].state, 39);
    assert_int_equal(result->goals[1].state, NO_STATE);
    search_free(search);
}

static void a_fault_in_the_initial_states_names_none(void **state)
{
    (void)state;
    struct torus torus = {.side = 5, .axes = 1, .fails_at_once = true};
    struct search *search = run(&torus, &spread, SEARCH_FAULT);
    assert_int_equal(search_result(search)->fault, NO_STATE);
    search_free(search);
}

static void the_time_limit_stops_slow_and_unending_expansions(void **state)
{
    (void)state;
    struct search_settings settings = spread;
    settings.time_limit = is_last_rank() ? 0.02 : 0;
    struct torus slow = {.side = ENDLESS, .axes = 3, .nanoseconds = 3000000};
    assert_true(measure(&slow, &settings, SEARCH_TIME_LIMIT).seconds >= 0.02);
    struct torus wide = {.side = UINT64_MAX, .axes = 1, .is_star = true};
    measure(&wide, &settings, SEARCH_TIME_LIMIT);
}

static void an_interrupt_on_one_rank_stops_all(void **state)
{
    (void)state;
    atomic_int interrupt = 0;
    struct search_settings settings = spread;
    settings.interrupt = is_last_rank() ? &interrupt : NULL;
    struct torus torus = {.side = ENDLESS, .axes = 3, .interrupt = &interrupt};
    assert_true(measure(&torus, &settings, SEARCH_INTERRUPTED).explored >= 1000);
}

static void the_memory_limit_of_one_rank_stops_all(void **state)
{
    (void)state;
    for (uint64_t room = 0; room <= 12; room += 1 + room) {
        struct search_settings settings = spread;
        settings.memory_limit = is_last_rank() ? machine_resident_bytes() + room * MIB : 0;
        struct torus torus = {.side = ENDLESS, .axes = 3, .lanes = 3, .tokens = 2};
        torus.signature_padding = 1000;
        struct search_statistics statistics = measure(&torus, &settings, SEARCH_MEMORY_LIMIT);
        assert_true(spread.transport || statistics.bytes <= (room + 1) * MIB);
    }
}

struct watcher {
    atomic_int interrupt;
    uint64_t explored;
    bool went_back;
};

static void watch(void *context, const struct search_statistics *statistics)
{
    struct watcher *watcher = context;
    watcher->went_back |= statistics->explored < watcher->explored;
    watcher->explored = statistics->explored;
    atomic_store(&watcher->interrupt, statistics->explored > 5000);
}

static void progress_is_reported_on_the_first_rank(void **state)
{
    (void)state;
    struct watcher watcher = {0};
    struct search_settings settings = spread;
    settings.interrupt = &watcher.interrupt;
    settings.progress = watch;
    settings.progress_context = &watcher;
    settings.progress_interval = 1e-3;
    measure(&(struct torus){.side = ENDLESS, .axes = 3}, &settings, SEARCH_INTERRUPTED);
    assert_false(watcher.went_back);
    assert_int_equal(watcher.explored > 5000, !spread.transport || spread.transport->rank == 0);
}

static void a_team_that_joins_late_finds_the_same(void **state)
{
    (void)state;
    struct search_settings settings = spread;
    settings.eager_team = false;
    exhaust(&(struct torus){.side = 40, .axes = 2, .lanes = 4, .tokens = 5}, &settings);
}

int run_scenarios(struct transport *transport, unsigned threads)
{
    spread = (struct search_settings){
        .transport = transport, .threads = threads, .eager_team = true, .seed = 1};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_key_is_expanded_once),
        cmocka_unit_test(starting_on_one_rank_loses_nothing),
        cmocka_unit_test(tiny_searches_follow_each_other),
        cmocka_unit_test(every_order_keeps_the_same_states),
        cmocka_unit_test(few_keys_hold_thousands_of_signatures),
        cmocka_unit_test(a_chain_of_covers_leaves_its_last),
        cmocka_unit_test(long_keys_and_signatures_are_kept_whole),
        cmocka_unit_test(one_state_may_have_very_many_successors),
        cmocka_unit_test(reaching_all_goals_ends_an_endless_search),
        cmocka_unit_test(paths_outlive_covering),
        cmocka_unit_test(a_fault_names_its_state_and_keeps_earlier_goals),
        cmocka_unit_test(a_fault_in_the_initial_states_names_none),
        cmocka_unit_test(the_time_limit_stops_slow_and_unending_expansions),
        cmocka_unit_test(an_interrupt_on_one_rank_stops_all),
        cmocka_unit_test(the_memory_limit_of_one_rank_stops_all),
        cmocka_unit_test(progress_is_reported_on_the_first_rank),
        cmocka_unit_test(a_team_that_joins_late_finds_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
