#include "tests/parallel/series_scenarios.h"

#include "parallel/attractor.h"
#include "parallel/checkpoint.h"
#include "parallel/cycles.h"
#include "parallel/transport.h"
#include "tests/parallel/tangle.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

enum { SIZE = 20000, STOPS = 4, BULKY_POINT = 1, BULKY_WORDS = 200000 };

static struct search_settings spread;
static char folder[sizeof "/tmp/foliot-series-XXXXXX"];

/* The callbacks of the present sitting, and after how many it is interrupted. */
static _Atomic uint64_t calls;
static uint64_t most_calls;
static atomic_int interrupt;

static uint64_t sum_over_ranks(uint64_t value)
{
    if (spread.transport) {
        spread.transport->reduce(spread.transport, REDUCE_SUM, &value, 1);
    }
    return value;
}

static void count_call(void)
{
    if (++calls == most_calls) {
        interrupt = 1;
    }
}

static void fail_on_complaint(void *context, const char *cause)
{
    (void)context;
    fail_msg("%s", cause);
}

/* Works on a new graph until that ends well, and gives the calls of all sittings. The first few are
 * each interrupted after a share of `expected_calls`, unless that is 0. */
static uint64_t sit_until_done(struct tangle *tangle, uint64_t expected_calls,
                               enum search_end (*work)(struct graph *graph, void *context),
                               void *context)
{
    unsigned ranks = spread.transport ? spread.transport->size : 1;
    uint64_t total = 0;
    unsigned sittings = 0;
    for (enum search_end end = SEARCH_INTERRUPTED; end != SEARCH_EXHAUSTED; sittings++) {
        struct search_settings settings = spread;
        settings.threads = sittings % 2 ? 1 : spread.threads;
        settings.identity = 1;
        settings.checkpoint = checkpoint_open(&(struct checkpoint_settings){
            folder, .transport = spread.transport, .complain = fail_on_complaint});
        calls = 0;
        interrupt = 0;
        most_calls = sittings < STOPS ? expected_calls / ranks / (STOPS + 2) : 0;
        struct graph_space space = tangle_space(tangle);
        struct graph *graph = graph_new(&space, &settings);
        assert_int_equal(graph_grow(graph, GRAPH_WHOLE)->end, SEARCH_EXHAUSTED);
        end = work(graph, context);
        assert_true(end == SEARCH_EXHAUSTED || end == SEARCH_INTERRUPTED);
        graph_free(graph);
        checkpoint_close(settings.checkpoint, end == SEARCH_EXHAUSTED);
        total += sum_over_ranks(calls);
    }
    assert_true(sittings > 1 || !expected_calls);
    return total;
}

static enum change seed_nothing_heard(void *context, struct vertex *vertex, state_id name)
{
    (void)context;
    (void)name;
    count_call();
    vertex->value.word = 0;
    return CHANGE_MADE;
}

static enum change add_label(void *context, struct vertex *vertex, const struct news *news)
{
    (void)context;
    count_call();
    vertex->value.word += 1 + news->label;
    return CHANGE_NONE;
}

static void pack_nothing(void *context, struct parcel *parcel)
{
    (void)context;
    (void)parcel;
}

static size_t copies_of(const struct vertex *vertex)
{
    return tangle_point(vertex->words) == BULKY_POINT ? BULKY_WORDS : 1;
}

static void pack_copies(void *context, const struct vertex *vertex, struct parcel *out)
{
    (void)context;
    for (size_t i = copies_of(vertex); i-- > 0;) {
        parcel_put(out, vertex->value.word + i);
    }
}

static void unpack_copies(void *context, struct vertex *vertex, struct parcel *in)
{
    (void)context;
    assert_int_equal(parcel_left(in), copies_of(vertex));
    for (size_t i = copies_of(vertex); i-- > 0;) {
        uint64_t word = parcel_get(in) - i;
        assert_true(i + 1 == copies_of(vertex) || word == vertex->value.word);
        vertex->value.word = word;
    }
}

static void assert_heard_each_edge(void *tangle, struct vertex *vertex, state_id name)
{
    (void)name;
    size_t successors[TANGLE_MOST_EDGES];
    uint64_t sum = 0;
    for (size_t i = tangle_successors(tangle, tangle_point(vertex->words), successors); i-- > 0;) {
        sum += 1 + i % TANGLE_LABELS * TANGLE_LABEL_STEP;
    }
    assert_int_equal(vertex->value.word, sum);
}

static enum search_end add_up_labels(struct graph *graph, void *tangle)
{
    struct series series = {.pack_head = pack_nothing,
                            .unpack_head = pack_nothing,
                            .pack = pack_copies,
                            .unpack = unpack_copies};
    assert_int_equal(series_resume(&series, graph), SEARCH_EXHAUSTED);
    struct attraction attraction = attractor_run(
        graph,
        &(struct attractor){.seed = seed_nothing_heard, .fold = add_label, .series = &series});
    if (attraction.end == SEARCH_EXHAUSTED) {
        assert_int_equal(attraction.spread, graph_statistics(graph).stored);
        graph_each_vertex(graph, assert_heard_each_edge, tangle);
    }
    return attraction.end;
}

static void a_resumed_run_seeds_each_vertex_and_tells_each_edge_once(void **state)
{
    (void)state;
    struct tangle tangle = {1, SIZE, GRAPH_WITH_LABELS, .back_edges = 3};
    bool *is_vertex = tangle_reachable(&tangle);
    uint64_t expected = 0;
    for (size_t point = 0; point < SIZE; point++) {
        size_t successors[TANGLE_MOST_EDGES];
        expected += is_vertex[point] ? 1 + tangle_successors(&tangle, point, successors) : 0;
    }
    assert_true(is_vertex[BULKY_POINT]);
    free(is_vertex);
    assert_int_equal(sit_until_done(&tangle, expected, add_up_labels, &tangle), expected);
}

static bool is_sound_at_first(void *context)
{
    (void)context;
    return !interrupt;
}

static enum search_end fail_once_and_start_again(struct graph *graph, void *tangle)
{
    if (!most_calls) {
        return add_up_labels(graph, tangle);
    }
    struct series series = {
        .pack_head = pack_nothing, .pack = pack_copies, .is_sound = is_sound_at_first};
    assert_int_equal(attractor_run(graph, &(struct attractor){.seed = seed_nothing_heard,
                                                              .fold = add_label,
                                                              .series = &series})
                         .end,
                     SEARCH_FAULT);
    assert_int_equal(series_resume(&series, graph), SEARCH_EXHAUSTED);
    assert_false(series.is_suspended);
    return SEARCH_INTERRUPTED;
}

static void void_values_are_never_saved(void **state)
{
    (void)state;
    struct tangle tangle = {1, SIZE, GRAPH_WITH_LABELS, .back_edges = 3};
    sit_until_done(&tangle, SIZE / 20, fail_once_and_start_again, &tangle);
}

static bool is_in_set(void *tangle, const struct vertex *vertex, size_t set)
{
    count_call();
    return tangle_random(tangle, tangle_point(vertex->words), set) % 2;
}

static enum search_end expect_no_cycle(struct graph *graph, void *tangle)
{
    struct space space = tangle_space(tangle).space;
    struct lasso lasso;
    enum search_end end = cycles_find(
        graph, &(struct acceptance){2, space.shared, space.open, space.close, is_in_set}, &lasso);
    assert_int_equal(lasso.loop.length, 0);
    return end;
}

static void a_resumed_search_for_cycles_repeats_nothing(void **state)
{
    (void)state;
    struct tangle acyclic = {2, SIZE, GRAPH_OF_STATES, .back_edges = 0};
    uint64_t whole = sit_until_done(&acyclic, 0, expect_no_cycle, &acyclic);
    assert_int_equal(sit_until_done(&acyclic, whole, expect_no_cycle, &acyclic), whole);
}

static bool is_first_rank(void)
{
    return !spread.transport || spread.transport->rank == 0;
}

int run_series_scenarios(struct transport *transport, unsigned threads)
{
    spread = (struct search_settings){
        .transport = transport, .threads = threads, .eager_team = true, .interrupt = &interrupt};
    memcpy(folder, "/tmp/foliot-series-XXXXXX", sizeof folder);
    if (is_first_rank() && !mkdtemp(folder)) {
        abort();
    }
    if (transport) {
        transport->broadcast(transport, 0, folder, sizeof folder);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_resumed_run_seeds_each_vertex_and_tells_each_edge_once),
        cmocka_unit_test(void_values_are_never_saved),
        cmocka_unit_test(a_resumed_search_for_cycles_repeats_nothing),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    char manifest[sizeof folder + sizeof "/manifest"];
    snprintf(manifest, sizeof manifest, "%s/manifest", folder);
    return failures + (is_first_rank() && (unlink(manifest) != 0 || rmdir(folder) != 0));
}
