/* The store on one thread, against a plain list of all that was offered to it. */
#include "parallel/store.h"
#include "tests/dbm/support.h"

#include <stdlib.h>
#include <string.h>

enum { MEMORY = 256 << 20, BUDGET = 60 };

struct workload {
    unsigned ranks;
    size_t key_words, keys, offers;
    size_t lane_bytes, rows, columns;
    size_t variety; /* lanes that vary; the rest are 0 */
};

struct bench {
    struct workload load;
    size_t bytes, state_words;
    struct region region;
    struct heap heap;
    struct store store;
    struct storer storer;
    uint64_t *room;
    uint64_t *kept; /* the words of the states that were stored */
    struct candidate *stored;
    bool *is_covered;
    size_t count;
};

static size_t column_bytes(const void *context, const uint64_t *key)
{
    (void)key;
    const struct workload *load = context;
    return load->rows * load->lane_bytes;
}

static void open_bench(struct bench *bench, struct workload load, enum simd simd)
{
    *bench = (struct bench){.load = load, .bytes = load.rows * load.columns * load.lane_bytes};
    bench->state_words = load.key_words + words_for(bench->bytes);
    struct space space = {.key_words = load.key_words,
                          .max_signature_bytes = bench->bytes,
                          .order = signature_order(simd, load.lane_bytes),
                          .columns = {column_bytes, &bench->load}};
    assert_true(region_open(&bench->region, UINT64_MAX, MEMORY));
    bench->heap.arena.region = &bench->region;
    store_init(&bench->store, &space, bench->region.base, load.ranks);
    assert_true(storer_open(&bench->storer, &bench->store, &bench->heap, &space));
    bench->room = allocate(8 * bench->state_words + SIGNATURE_SLACK, 1);
    bench->kept = allocate(8 * bench->state_words * load.offers + SIGNATURE_SLACK, 1);
    bench->stored = allocate(load.offers, sizeof *bench->stored);
    bench->is_covered = allocate(load.offers, sizeof *bench->is_covered);
}

static void close_bench(struct bench *bench)
{
    region_close(&bench->region);
    free(bench->room);
    free(bench->kept);
    free(bench->stored);
    free(bench->is_covered);
}

/* The lanes nearly always add up to BUDGET, so that most signatures are unrelated. */
static void make_state(const struct bench *bench, uint64_t *words)
{
    const struct workload *load = &bench->load;
    memset(words, 0, 8 * bench->state_words);
    size_t key = random_below(load->keys);
    words[0] = key % 7;
    words[load->key_words - 1] += key * 7;
    size_t lanes = load->rows * load->columns;
    int64_t left = BUDGET - (int64_t)random_below(3);
    for (size_t i = 0; i < load->variety; i++) {
        int64_t value = i + 1 < load->variety ? random_between(0, left) : left;
        lane_set(words + load->key_words, load->lane_bytes, i * (lanes / load->variety), value);
        left -= value;
    }
}

static bool is_below(const struct bench *bench, const uint64_t *small, const uint64_t *large)
{
    const struct workload *load = &bench->load;
    bool holds = same_key(small, large, load->key_words);
    size_t stride = load->rows * load->columns / load->variety;
    for (size_t i = 0; holds && i < load->variety; i++) {
        holds = lane_get(small + load->key_words, load->lane_bytes, i * stride) <=
                lane_get(large + load->key_words, load->lane_bytes, i * stride);
    }
    return holds;
}

static void offer(struct bench *bench)
{
    uint64_t *words = bench->kept + bench->count * bench->state_words;
    make_state(bench, words);
    bool is_new = true;
    for (size_t i = 0; is_new && i < bench->count; i++) {
        is_new = !is_below(bench, words, bench->stored[i].words);
    }
    struct candidate candidate = {
        .words = words,
        .hash = hash_key(words, bench->load.key_words),
        .parent = random_bits() % ((uint64_t)bench->load.ranks << REFERENCE_BITS),
        .signature_bytes = (uint32_t)bench->bytes,
    };
    assert_int_equal(store_insert(&bench->storer, &candidate, 1), is_new);
    if (is_new) {
        for (size_t i = 0; i < bench->count; i++) {
            bench->is_covered[i] |= is_below(bench, bench->stored[i].words, words);
        }
        bench->stored[bench->count++] = candidate;
    }
}

static void check_contents(const struct bench *bench)
{
    size_t key_words = bench->load.key_words;
    uint64_t uncovered = 0;
    for (size_t i = 0; i < bench->count; i++) {
        const struct candidate *stored = &bench->stored[i];
        struct state_view view = store_view(&bench->store, stored->state, bench->room);
        assert_memory_equal(view.key, stored->words, 8 * key_words);
        assert_int_equal(view.signature.size, bench->bytes);
        assert_memory_equal(view.signature.bytes, stored->words + key_words, bench->bytes);
        assert_int_equal(store_parent(&bench->store, stored->state), stored->parent);
        assert_int_equal(store_is_covered(&bench->store, stored->state), bench->is_covered[i]);
        uncovered += !bench->is_covered[i];
    }
    assert_int_equal(bench->storer.stored, uncovered);
}

static void run(struct workload load, enum simd simd)
{
    struct bench bench;
    open_bench(&bench, load, simd);
    for (size_t i = 0; i < load.offers; i++) {
        offer(&bench);
    }
    check_contents(&bench);
    close_bench(&bench);
}

static void run_on_each_simd(struct workload load)
{
    EACH_SIMD (simd) {
        run(load, simd);
    }
}

/* The more ranks, the less room a node has for the number of its signature. */
static void shared_signatures_leave_room_for_any_parent(void **state)
{
    (void)state;
    static const unsigned ranks[] = {1, 3, 64, 1 << RANK_BITS};
    for (size_t i = 0; i < COUNT(ranks); i++) {
        run((struct workload){ranks[i], 1, 700, 1500, 1, 3, 3, 3}, simd_best());
    }
}

static void long_lists_are_exact(void **state)
{
    (void)state;
    for (size_t lane_bytes = 1; lane_bytes <= 4; lane_bytes *= 2) {
        run_on_each_simd((struct workload){1, 1, 1, 900, lane_bytes, 6, 6, 5});
    }
}

static void packed_signatures_and_shared_keys_are_exact(void **state)
{
    (void)state;
    run_on_each_simd((struct workload){2, 5, 3, 600, 2, 20, 20, 4});
    run_on_each_simd((struct workload){2, 37, 200, 600, 4, 9, 30, 2});
}

/* Nothing repeats here, so sharing is given up after a while. */
static void keys_and_signatures_that_never_repeat_are_exact(void **state)
{
    (void)state;
    run((struct workload){1, 1, 40, 2500, 2, 10, 12, 10}, simd_best());
    run((struct workload){1, 4, 1 << 30, 9000, 1, 1, 1, 1}, simd_best());
}

/* The slots are frozen here as a thread that copies their shard would. */
static void a_new_key_is_put_aside_while_its_shard_is_copied(void **state)
{
    (void)state;
    struct bench bench;
    open_bench(&bench, (struct workload){1, 1, 1, 1, 1, 1, 1, 1}, simd_best());
    const struct table *table = &bench.store.table;
    uint64_t words[2 + SIGNATURE_SLACK / 8] = {1};
    struct candidate candidate = {words, .hash = 0, .signature_bytes = 1};
    assert_int_equal(store_insert(&bench.storer, &candidate, 1), 1);
    struct probe probe = table_probe(table, 0);
    for (size_t i = 0; i < shard_capacity(probe.shard); i++) {
        probe.slots[i] |= SLOT_FROZEN;
    }

    struct backlog backlog = {0};
    bench.storer.backlog = &backlog;
    assert_int_equal(store_insert(&bench.storer, &candidate, 1), 0);
    assert_int_equal(backlog.count, 0);
    words[0] = 2;
    assert_int_equal(store_insert(&bench.storer, &candidate, 1), 0);
    words[0] = 3;
    assert_int_equal(backlog.count, 1);
    assert_false(backlog_is_due(&backlog, table));

    for (size_t i = 0; i < shard_capacity(probe.shard); i++) {
        probe.slots[i] &= ~(uint64_t)SLOT_FROZEN;
    }
    bench.storer.backlog = NULL;
    assert_int_equal(store_insert(&bench.storer, backlog.candidates, 1), 1);
    assert_int_equal(store_view(&bench.store, backlog.candidates->state, bench.room).key[0], 2);
    close_bench(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        seeded_test(shared_signatures_leave_room_for_any_parent),
        seeded_test(long_lists_are_exact),
        seeded_test(packed_signatures_and_shared_keys_are_exact),
        seeded_test(keys_and_signatures_that_never_repeat_are_exact),
        seeded_test(a_new_key_is_put_aside_while_its_shard_is_copied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
