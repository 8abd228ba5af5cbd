/* The order in which one thread expands a binary tree, where node n has children 2n and 2n + 1. */
#include "parallel/search.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { DEPTH = 12, NODES = (1 << DEPTH) - 1 };

struct tree {
    uint32_t (*level)(uint64_t node);
    size_t count;
    uint64_t expanded[NODES];
};

static bool emit(const struct tree *tree, uint64_t node, struct batch *out)
{
    struct successor *state = batch_slot(out);
    state->signature_bytes = 0;
    state->level = tree->level(node);
    state->words[0] = node;
    return batch_commit(out, 1);
}

static bool initial(void *worker, struct batch *out)
{
    return emit(worker, 1, out);
}

static bool expand(void *worker, const uint64_t *key, const void *signature, struct batch *out)
{
    (void)signature;
    struct tree *tree = worker;
    tree->expanded[tree->count++] = *key;
    return 2 * *key > NODES || (emit(tree, 2 * *key, out) && emit(tree, 2 * *key + 1, out));
}

static void *open_worker(void *shared)
{
    return shared;
}

static void close_worker(void *worker)
{
    (void)worker;
}

static uint32_t depth_of(uint64_t node)
{
    return 63 - (uint32_t)__builtin_clzll(node);
}

static uint32_t parity_of(uint64_t node)
{
    return node % 2 ? LEVEL_GREATEST : 5;
}

/* Long enough for the deepest nodes to go round the ring of levels. */
static uint32_t distance_of(uint64_t node)
{
    return node % 2 ? 70 : 30;
}

static uint32_t total_distance(uint64_t node)
{
    return node ? distance_of(node) + total_distance(node / 2) : 0;
}

static struct tree walk(enum search_order order, uint64_t seed, uint32_t (*level)(uint64_t node))
{
    struct tree tree = {.level = level};
    struct space space = {.key_words = 1,
                          .order = signature_order(SIMD_PORTABLE, 1),
                          .shared = &tree,
                          .open = open_worker,
                          .close = close_worker,
                          .initial = initial,
                          .expand = expand};
    search_free(
        search_run(&space, &(struct search_settings){.threads = 1, .order = order, .seed = seed}));
    assert_int_equal(tree.count, NODES);
    return tree;
}

static void assert_in_numerical_order(const struct tree *tree)
{
    for (size_t i = 0; i < NODES; i++) {
        assert_int_equal(tree->expanded[i], i + 1);
    }
}

static void breadth_first_ignores_levels(void **state)
{
    (void)state;
    struct tree tree = walk(ORDER_BFS, 0, parity_of);
    assert_in_numerical_order(&tree);
}

static void depth_first_takes_the_newest(void **state)
{
    (void)state;
    struct tree tree = walk(ORDER_DFS, 0, parity_of);
    uint64_t stack[DEPTH + 1] = {1};
    size_t height = 1;
    for (size_t i = 0; i < NODES; i++) {
        uint64_t node = stack[--height];
        assert_int_equal(tree.expanded[i], node);
        if (2 * node <= NODES) {
            stack[height++] = 2 * node;
            stack[height++] = 2 * node + 1;
        }
    }
}

static void the_greatest_states_come_first(void **state)
{
    (void)state;
    struct tree tree = walk(ORDER_LEVELS, 0, parity_of);
    /* Of a node's children only the odd one is greatest. */
    for (size_t i = 0; i < DEPTH; i++) {
        assert_int_equal(tree.expanded[i], (UINT64_C(2) << i) - 1);
    }
    assert_int_equal(tree.expanded[DEPTH], 2);
}

static void states_come_in_order_of_distance(void **state)
{
    (void)state;
    struct tree tree = walk(ORDER_LEVELS, 0, distance_of);
    for (size_t i = 1; i < NODES; i++) {
        assert_true(total_distance(tree.expanded[i - 1]) <= total_distance(tree.expanded[i]));
    }
}

static void the_seed_decides_the_random_order(void **state)
{
    (void)state;
    struct tree first = walk(ORDER_RANDOM, 1, depth_of);
    struct tree again = walk(ORDER_RANDOM, 1, depth_of);
    struct tree other = walk(ORDER_RANDOM, 2, depth_of);
    assert_memory_equal(first.expanded, again.expanded, sizeof first.expanded);
    assert_memory_not_equal(first.expanded, other.expanded, sizeof first.expanded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(breadth_first_ignores_levels),
        cmocka_unit_test(depth_first_takes_the_newest),
        cmocka_unit_test(the_greatest_states_come_first),
        cmocka_unit_test(states_come_in_order_of_distance),
        cmocka_unit_test(the_seed_decides_the_random_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
