/* Times the determinization game's arena, and the attractor alone. It also runs under mpirun.
 *
 *   bench_game arena [THREADS [LENGTH]]        5 * 2^LENGTH states; by default 10,485,760
 *   bench_game attractor [THREADS [VERTICES]]  by default 10,000,000 */
#include "cluster/cluster.h"
#include "core/game/arena.h"
#include "parallel/attractor.h"
#include "parallel/hash.h"
#include "parallel/machine.h"

#include <stdio.h>
#include <stdlib.h>

enum { PHASES = 5, LETTER_A = 0, LETTER_B = 1, EDGES_A_VERTEX = 4, RUNS = 3 };

static const struct clock_test after_pause[] = {{1, 0, 5}, {0, 1, -1}}; /* x <= 2, x >= 1 */
static const struct clock_assignment reset = {1, 0, 0};

static void add_edge(struct automaton *automaton, struct flat_location *source, uint32_t target,
                     uint32_t letter, bool needs_pause)
{
    *POOL_APPEND(automaton->pool, source->edges, source->edge_count) = (struct flat_edge){
        target, letter, {after_pause, 1 + needs_pause}, &reset, .assignment_count = 1};
}

/* The letter `length` from the end is an a after a pause, and letters are at most 2 apart. The
 * automaton also counts b's, modulo PHASES. */
static struct automaton *suffix_automaton(uint32_t length)
{
    struct automaton *automaton = automaton_new();
    struct pool *pool = automaton->pool;
    *POOL_APPEND(pool, automaton->clocks, automaton->clock_count) = "x";
    POOL_APPEND(pool, automaton->letters, automaton->letter_count)->name = "a";
    POOL_APPEND(pool, automaton->letters, automaton->letter_count)->name = "b";
    *POOL_APPEND(pool, automaton->initial, automaton->initial_count) = 0;
    for (uint32_t i = 0; i < (length + 1) * PHASES; i++) {
        uint32_t number = automaton_add_location(automaton);
        struct flat_location *location = automaton->locations[number];
        uint32_t place = i / PHASES;
        uint32_t next = place ? (place + 1) * PHASES : 0;
        location->is_built = true;
        location->is_accepting = place == length;
        if (place < length) {
            add_edge(automaton, location, next + i % PHASES, LETTER_A, false);
            add_edge(automaton, location, next + (i + 1) % PHASES, LETTER_B, false);
        }
        if (place == 0) {
            add_edge(automaton, location, PHASES + i, LETTER_A, true);
        }
    }
    return automaton;
}

static bool time_arena(const struct search_settings *settings, uint32_t length, bool prints)
{
    struct automaton *automaton = suffix_automaton(length);
    struct board *board = board_new(automaton, true);
    struct game game = {board, 1, 2, .simd = simd_best(), .detail = DETAIL_DIFFERENCES};
    struct pace pace = pace_start(settings);
    struct losses losses = {0};
    bool is_won = arena_solve(&game, ENDLESS_WORK, &pace, &losses) == DECISION_WON;
    struct search_statistics done = pace.done;
    if (prints) {
        printf("%s: %.0f states, %.0f edges, %.2f s, %.0f bytes a state\n",
               is_won ? "won" : "not won", (double)done.stored, (double)done.transitions,
               done.seconds, (double)done.bytes / (double)done.stored);
    }
    losses_release(&losses);
    board_free(board);
    automaton_free(automaton);
    return is_won;
}

/* A random arena. An edge to the next vertex makes all reachable. */

static uint64_t random_for(uint64_t vertex, uint64_t purpose)
{
    return hash_key((const uint64_t[]){vertex, purpose}, 2);
}

static bool emit(struct batch *out, uint64_t vertex)
{
    *batch_slot(out) = (struct successor){0, 1};
    batch_slot(out)->words[0] = vertex;
    return batch_commit(out, 1);
}

static bool start(void *size G_GNUC_UNUSED, struct batch *out)
{
    emit(out, 0);
    return true;
}

static bool expand(void *size, const uint64_t *key, const void *signature G_GNUC_UNUSED,
                   struct batch *out)
{
    uint64_t vertex = *key;
    for (uint64_t i = 0; i < EDGES_A_VERTEX; i++) {
        emit(out, (i ? random_for(vertex, i) : vertex + 1) % *(const uint64_t *)size);
    }
    return true;
}

static void *share(void *size)
{
    return size;
}

static void keep(void *size G_GNUC_UNUSED)
{
}

/* Counts the edges that the attractor follows, for one thread. */
struct counter {
    _Alignas(128) uint64_t count;
    _Atomic uint64_t *total;
};

static void *open_counter(void *total)
{
    struct counter *counter = g_aligned_alloc0(1, sizeof *counter, _Alignof(struct counter));
    counter->total = total;
    return counter;
}

static void close_counter(void *worker)
{
    struct counter *counter = worker;
    *counter->total += counter->count;
    g_aligned_free(counter);
}

/* One vertex in 16 is bad. Half of the others are Determinizator's, and lost only with all their
 * successors. */
static enum change seed(void *counter G_GNUC_UNUSED, struct vertex *vertex,
                        state_id name G_GNUC_UNUSED)
{
    uint64_t random = random_for(vertex->words[0], 0);
    vertex->value.word = random % 16 == 0 ? 0 : random & 16 ? EDGES_A_VERTEX : 1;
    return vertex->value.word ? CHANGE_NONE : CHANGE_MADE;
}

static enum change fold(void *counter, struct vertex *vertex, const struct news *news G_GNUC_UNUSED)
{
    ((struct counter *)counter)->count++;
    return vertex->value.word && --vertex->value.word == 0 ? CHANGE_MADE : CHANGE_NONE;
}

static bool time_attractor(struct cluster *cluster, const struct search_settings *settings,
                           uint64_t size)
{
    struct graph_space space = {{.key_words = 1,
                                 .order = signature_order(simd_best(), 1),
                                 .shared = &size,
                                 .open = share,
                                 .close = keep,
                                 .initial = start,
                                 .expand = expand},
                                GRAPH_OF_STATES};
    struct graph *graph = graph_new(&space, settings);
    bool is_well = graph_grow(graph, GRAPH_WHOLE)->end == SEARCH_EXHAUSTED;
    for (int run = 0; is_well && run < RUNS; run++) {
        _Atomic uint64_t edges = 0;
        struct attractor attractor = {(void *)&edges, open_counter, close_counter, seed,
                                      .fold = fold};
        double begin = machine_seconds();
        struct attraction attraction = attractor_run(graph, &attractor);
        double seconds = machine_seconds() - begin;
        is_well = attraction.end == SEARCH_EXHAUSTED;
        edges = cluster_sum(cluster, edges);
        if (cluster_rank(cluster) == 0) {
            printf(
                "%.0f of %.0f vertices attracted over %.0f edges, %.2f s, %.1f million edges/s\n",
                (double)attraction.spread, (double)graph_statistics(graph).stored, (double)edges,
                seconds, 1e-6 * (double)edges / seconds);
        }
    }
    graph_free(graph);
    return is_well;
}

static uint64_t argument(int argc, char **argv, int index, uint64_t otherwise)
{
    uint64_t value = index < argc ? g_ascii_strtoull(argv[index], NULL, 10) : 0;
    return value ? value : otherwise;
}

int main(int argc, char **argv)
{
    bool is_arena = argc > 1 && g_str_equal(argv[1], "arena");
    if (!is_arena && !(argc > 1 && g_str_equal(argv[1], "attractor"))) {
        fputs("usage: bench_game arena|attractor [THREADS [SIZE]]\n", stderr);
        return EXIT_FAILURE;
    }
    const char *why_not = NULL;
    struct cluster *cluster = cluster_join(&why_not);
    if (!cluster) {
        fprintf(stderr, "bench_game: %s\n", why_not);
        return EXIT_FAILURE;
    }
    struct search_settings settings = {.transport = cluster_transport(cluster),
                                       .threads = (unsigned)argument(argc, argv, 2, 1),
                                       .order = ORDER_BFS,
                                       .memory_limit = cluster_default_memory(cluster)};
    bool is_well = is_arena ? time_arena(&settings, (uint32_t)argument(argc, argv, 3, 21),
                                         cluster_rank(cluster) == 0)
                            : time_attractor(cluster, &settings, argument(argc, argv, 3, 10000000));
    fflush(stdout);
    cluster_leave(cluster);
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
