#include "tests/parallel/graph_scenarios.h"

#include "parallel/attractor.h"
#include "parallel/cycles.h"
#include "parallel/transport.h"
#include "tests/parallel/tangle.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { SEEDS = 6, LARGE = 20000 };
enum { IS_TARGET, IS_OPPONENT, COLOURS, FIRST_SET };

static struct search_settings spread;

static uint64_t sum_over_ranks(uint64_t value)
{
    if (spread.transport) {
        spread.transport->reduce(spread.transport, REDUCE_SUM, &value, 1);
    }
    return value;
}

/* A tangle, its whole graph, and the value that a naive fixpoint gives each point. */
struct trial {
    struct tangle tangle;
    struct graph *graph;
    bool *is_vertex;
    uint64_t *expected;
    uint64_t visited;
    struct vertex **targets;
    size_t target_count;
};

/* It grows in steps, so that pausing is tested too. */
static void begin(struct trial *trial, struct tangle tangle)
{
    *trial = (struct trial){tangle, .is_vertex = tangle_reachable(&tangle),
                            .expected = calloc(tangle.size, sizeof(uint64_t))};
    memset(trial->is_vertex, false, tangle.first_marked);
    struct graph_space space = tangle_space(&trial->tangle);
    trial->graph = graph_new(&space, &spread);
    for (uint64_t step = 10; !graph_is_whole(trial->graph); step *= 16) {
        assert_int_equal(graph_grow(trial->graph, step)->end, SEARCH_EXHAUSTED);
    }
}

static void end(struct trial *trial)
{
    graph_free(trial->graph);
    free(trial->is_vertex);
    free(trial->expected);
}

static struct tangle tangle_for(uint64_t seed, enum graph_kind kind)
{
    size_t size = seed ? 1 + seed * seed * seed * 9 : LARGE;
    return (struct tangle){seed, size, kind, .back_edges = 1 + seed % 3,
                           .first_marked = kind == GRAPH_OF_MARKED_STATES ? size / 3 : 0};
}

static void compare_vertex(void *context, struct vertex *vertex, state_id name)
{
    (void)name;
    struct trial *trial = context;
    size_t point = tangle_point(vertex->words);
    assert_true(trial->is_vertex[point]);
    assert_int_equal(vertex->value.word, trial->expected[point]);
    if (trial->tangle.kind != GRAPH_OF_MARKED_STATES) {
        assert_int_equal(vertex_is_root(vertex), point == 0);
    }
    trial->visited++;
}

static void run_and_compare(struct trial *trial, struct attractor attractor)
{
    attractor.shared = &trial->tangle;
    assert_int_equal(attractor_run(trial->graph, &attractor).end, SEARCH_EXHAUSTED);
    trial->visited = 0;
    graph_each_vertex(trial->graph, compare_vertex, trial);
    uint64_t vertices = 0;
    for (size_t point = 0; point < trial->tangle.size; point++) {
        vertices += trial->is_vertex[point];
    }
    assert_int_equal(sum_over_ranks(trial->visited), vertices);
}

/* A game: the value is how many more successors must be won before the point is. */

static uint64_t wins_needed(const struct tangle *tangle, size_t point)
{
    size_t successors[TANGLE_MOST_EDGES];
    size_t count = tangle_successors(tangle, point, successors);
    if (tangle_random(tangle, point, IS_TARGET) % 8 == 0) {
        return 0;
    }
    return count && tangle_random(tangle, point, IS_OPPONENT) % 2 ? count : 1;
}

static enum change seed_counter(void *tangle, struct vertex *vertex, state_id name)
{
    (void)name;
    vertex->value.word = wins_needed(tangle, tangle_point(vertex->words));
    return vertex->value.word ? CHANGE_NONE : CHANGE_MADE;
}

static enum change count_down(void *tangle, struct vertex *vertex, const struct news *news)
{
    (void)tangle;
    (void)news;
    return vertex->value.word && --vertex->value.word == 0 ? CHANGE_MADE : CHANGE_NONE;
}

static void solve_naively(struct trial *trial)
{
    memset(trial->expected, 1, trial->tangle.size * sizeof *trial->expected);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t point = trial->tangle.size; point-- > 0;) {
            size_t successors[TANGLE_MOST_EDGES];
            uint64_t needed = wins_needed(&trial->tangle, point);
            for (size_t i = tangle_successors(&trial->tangle, point, successors); i-- > 0;) {
                needed -= needed && trial->expected[successors[i]] == 0;
            }
            has_changed |= needed != trial->expected[point];
            trial->expected[point] = needed;
        }
    }
}

static void counters_solve_games_again_and_again(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        for (int kind = GRAPH_OF_STATES; kind <= GRAPH_OF_MARKED_STATES; kind++) {
            struct trial trial;
            begin(&trial, tangle_for(seed, (enum graph_kind)kind));
            solve_naively(&trial);
            for (int again = 0; again < 2; again++) {
                run_and_compare(&trial,
                                (struct attractor){.seed = seed_counter, .fold = count_down});
            }
            end(&trial);
        }
    }
}

static void list_target(void *context, struct vertex *vertex, state_id name)
{
    struct trial *trial = context;
    seed_counter(&trial->tangle, vertex, name);
    if (vertex->value.word == 0) {
        trial->targets[trial->target_count++] = vertex;
    }
}

static void a_run_from_the_targets_alone_solves_the_same_games(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial;
        begin(&trial, tangle_for(seed, GRAPH_WITH_LABELS));
        solve_naively(&trial);
        trial.targets = calloc(trial.tangle.size, sizeof(struct vertex *));
        graph_each_vertex(trial.graph, list_target, &trial);
        struct attractor attractor = {&trial.tangle, .seed = seed_counter, .fold = count_down};
        assert_int_equal(
            attractor_run_from(trial.graph, &attractor, trial.targets, trial.target_count).end,
            SEARCH_EXHAUSTED);
        graph_each_vertex(trial.graph, compare_vertex, &trial);
        free(trial.targets);
        end(&trial);
    }
}

/* Sets: a point has the colours of its successors, turned by the edge's label. The low half of the
 * value is the set, and the high half its part that has not been told yet. */

static uint32_t own_colours(const struct tangle *tangle, size_t point)
{
    uint64_t random = tangle_random(tangle, point, COLOURS);
    return (uint32_t)(random % 16 == 0) << (random >> 8) % 32;
}

static enum change add_colours(struct vertex *vertex, uint64_t colours)
{
    colours &= ~vertex->value.word;
    vertex->value.word |= colours << 32 | colours;
    return colours ? CHANGE_MADE : CHANGE_NONE;
}

static enum change seed_colours(void *tangle, struct vertex *vertex, state_id name)
{
    (void)name;
    return add_colours(vertex, own_colours(tangle, tangle_point(vertex->words)));
}

enum { COLOURS_AT_ONCE = 3 };

static size_t take_colours(void *tangle, struct vertex *vertex, void *bytes, bool *has_more)
{
    (void)tangle;
    size_t size = 0;
    for (; vertex->value.word >> 32 && size < COLOURS_AT_ONCE; size++) {
        uint8_t colour = (uint8_t)__builtin_ctzll(vertex->value.word >> 32);
        ((uint8_t *)bytes)[size] = colour;
        vertex->value.word ^= UINT64_C(1) << (32 + colour);
    }
    *has_more = vertex->value.word >> 32;
    return size;
}

static enum change fold_colours(void *tangle, struct vertex *vertex, const struct news *news)
{
    (void)tangle;
    uint32_t colours = 0;
    for (size_t i = 0; i < news->size; i++) {
        colours |= UINT32_C(1) << ((const uint8_t *)news->bytes)[i];
    }
    return add_colours(vertex, colours << news->label / TANGLE_LABEL_STEP);
}

static void colour_naively(struct trial *trial)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t point = trial->tangle.size; point-- > 0;) {
            size_t successors[TANGLE_MOST_EDGES];
            uint32_t colours = own_colours(&trial->tangle, point);
            for (size_t i = tangle_successors(&trial->tangle, point, successors); i-- > 0;) {
                colours |= (uint32_t)trial->expected[successors[i]] << i % TANGLE_LABELS;
            }
            has_changed |= colours != trial->expected[point];
            trial->expected[point] = colours;
        }
    }
}

static void values_spread_along_labelled_edges(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial;
        begin(&trial, tangle_for(seed, GRAPH_WITH_LABELS));
        colour_naively(&trial);
        run_and_compare(&trial, (struct attractor){.seed = seed_colours,
                                                   .take = take_colours,
                                                   .max_news_bytes = COLOURS_AT_ONCE,
                                                   .fold = fold_colours});
        end(&trial);
    }
}

static enum change seed_all(void *tangle, struct vertex *vertex, state_id name)
{
    (void)tangle;
    (void)name;
    vertex->value.word = 0;
    return CHANGE_MADE;
}

static enum change count_up(void *tangle, struct vertex *vertex, const struct news *news)
{
    (void)tangle;
    (void)news;
    vertex->value.word++;
    return CHANGE_NONE;
}

static void each_labelled_edge_is_told_once(void **state)
{
    (void)state;
    struct trial trial;
    begin(&trial, tangle_for(3, GRAPH_WITH_LABELS));
    for (size_t point = 0; point < trial.tangle.size; point++) {
        size_t successors[TANGLE_MOST_EDGES];
        for (size_t i = tangle_successors(&trial.tangle, point, successors); i-- > 0;) {
            trial.expected[point]++;
        }
    }
    run_and_compare(&trial, (struct attractor){.seed = seed_all, .fold = count_up});
    end(&trial);
}

static enum change fail_at_root(void *tangle, struct vertex *vertex, const struct news *news)
{
    (void)tangle;
    (void)news;
    return vertex_is_root(vertex) ? CHANGE_FAILED : CHANGE_NONE;
}

static void a_failure_names_its_vertex(void **state)
{
    (void)state;
    struct trial trial;
    begin(&trial, tangle_for(3, GRAPH_OF_STATES));
    struct attraction result =
        attractor_run(trial.graph, &(struct attractor){.seed = seed_all, .fold = fail_at_root});
    assert_int_equal(result.end, SEARCH_FAULT);
    struct search_path path = search_path_to(graph_search(trial.graph), result.fault);
    assert_int_equal(path.length, 1);
    assert_int_equal(tangle_point(path.states[0]->words), 0);
    search_path_free(&path);
    end(&trial);
}

static enum change never_settle(void *interrupt, struct vertex *vertex, const struct news *news)
{
    (void)news;
    if (++vertex->value.word == 100) {
        atomic_store((atomic_int *)interrupt, 1);
    }
    return CHANGE_MADE;
}

static void an_interrupt_stops_an_endless_run(void **state)
{
    (void)state;
    struct trial trial;
    atomic_int interrupt = 0;
    spread.interrupt = &interrupt;
    begin(&trial, tangle_for(3, GRAPH_OF_STATES));
    spread.interrupt = NULL;
    struct attractor endless = {.shared = &interrupt, .seed = seed_all, .fold = never_settle};
    assert_int_equal(attractor_run(trial.graph, &endless).end, SEARCH_INTERRUPTED);
    end(&trial);
}

static bool point_is_in_set(const struct tangle *tangle, size_t point, size_t set)
{
    return tangle_random(tangle, point, FIRST_SET + set) % 6 == 0;
}

static bool is_in_set(void *tangle, const struct vertex *vertex, size_t set)
{
    return point_is_in_set(tangle, tangle_point(vertex->words), set);
}

/* For each point, the points that one or more edges lead to. */
static void close_edges(const struct tangle *tangle, uint64_t *beyond)
{
    for (size_t pass = 0; pass < tangle->size; pass++) {
        for (size_t point = 0; point < tangle->size; point++) {
            size_t successors[TANGLE_MOST_EDGES];
            for (size_t i = tangle_successors(tangle, point, successors); i-- > 0;) {
                beyond[point] |= beyond[successors[i]] | UINT64_C(1) << successors[i];
            }
        }
    }
}

static bool has_accepting_cycle(struct trial *trial, size_t set_count)
{
    const struct tangle *tangle = &trial->tangle;
    const uint64_t *beyond = trial->expected;
    close_edges(tangle, trial->expected);
    bool has = false;
    for (size_t point = 0; point < tangle->size; point++) {
        size_t sets_met = 0;
        for (size_t other = 0; other < tangle->size; other++) {
            bool share_cycle = beyond[point] >> other & beyond[other] >> point & 1;
            for (size_t set = 0; share_cycle && set < set_count; set++) {
                sets_met |= (size_t)point_is_in_set(tangle, other, set) << set;
            }
        }
        has |= trial->is_vertex[point] && (beyond[point] >> point & 1) &&
               sets_met + 1 == (size_t)1 << set_count;
    }
    return has;
}

/* Returns its last point. */
static size_t assert_path_follows(const struct tangle *tangle, size_t from,
                                  struct successor *const *states, size_t count)
{
    for (size_t step = 0; step < count; step++) {
        size_t successors[TANGLE_MOST_EDGES];
        size_t to = tangle_point(states[step]->words);
        bool is_edge = false;
        for (size_t i = tangle_successors(tangle, from, successors); i-- > 0;) {
            is_edge |= successors[i] == to;
        }
        assert_true(is_edge);
        from = to;
    }
    return from;
}

static void assert_lasso_accepts(const struct tangle *tangle, const struct lasso *lasso,
                                 size_t set_count)
{
    assert_int_equal(tangle_point(lasso->stem.states[0]->words), 0);
    size_t knot = assert_path_follows(tangle, 0, lasso->stem.states + 1, lasso->stem.length - 1);
    assert_int_equal(assert_path_follows(tangle, knot, lasso->loop.states, lasso->loop.length),
                     knot);
    for (size_t set = 0; set < set_count; set++) {
        bool is_met = false;
        for (size_t i = 0; i < lasso->loop.length; i++) {
            is_met |= point_is_in_set(tangle, tangle_point(lasso->loop.states[i]->words), set);
        }
        assert_true(is_met);
    }
}

static void accepting_cycles_are_found_exactly_where_they_exist(void **state)
{
    (void)state;
    size_t found = 0;
    size_t seeds = spread.transport || spread.threads > 2 ? 16 : 200;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        struct trial trial;
        begin(&trial, (struct tangle){seed, 64, GRAPH_OF_STATES, .back_edges = 2 + seed % 13});
        struct space space = tangle_space(&trial.tangle).space;
        struct acceptance acceptance = {seed % 4, space.shared, space.open, space.close, is_in_set};
        struct lasso lasso;
        assert_int_equal(cycles_find(trial.graph, &acceptance, &lasso), SEARCH_EXHAUSTED);
        assert_int_equal(lasso.loop.length > 0, has_accepting_cycle(&trial, acceptance.set_count));
        if (lasso.loop.length) {
            assert_lasso_accepts(&trial.tangle, &lasso, acceptance.set_count);
            found++;
        }
        lasso_free(&lasso);
        end(&trial);
    }
    assert_in_range(found, 1, seeds - 1);
}

int run_graph_scenarios(struct transport *transport, unsigned threads)
{
    spread =
        (struct search_settings){.transport = transport, .threads = threads, .eager_team = true};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_solve_games_again_and_again),
        cmocka_unit_test(a_run_from_the_targets_alone_solves_the_same_games),
        cmocka_unit_test(values_spread_along_labelled_edges),
        cmocka_unit_test(each_labelled_edge_is_told_once),
        cmocka_unit_test(accepting_cycles_are_found_exactly_where_they_exist),
        cmocka_unit_test(a_failure_names_its_vertex),
        cmocka_unit_test(an_interrupt_stops_an_endless_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
