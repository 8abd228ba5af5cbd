#include "dbm/order.h"
#include "tests/dbm/support.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_LANES = 200, ROUNDS = 20, BYTES = 4 * MOST_LANES + SIGNATURE_SLACK + 8 };

/* Strings of one length at any alignment, with noise after them. */
struct trial {
    size_t lane_bytes, lanes, bytes;
    char *first, *second, *pivot;
};

static void fill_with_noise(char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bytes[i] = (char)random_bits();
    }
}

/* Copies the first string, and changes a few lanes: by one, or to anything. */
static void vary(const struct trial *trial, char *copy, size_t changes)
{
    memcpy(copy, trial->first, trial->bytes);
    int64_t most = lane_largest(trial->lane_bytes);
    for (; changes > 0; changes--) {
        size_t at = random_chance(20) ? trial->lanes - 1 : random_below(trial->lanes);
        int64_t near = lane_get(copy, trial->lane_bytes, at) + random_between(-1, 1);
        lane_set(copy, trial->lane_bytes, at,
                 random_chance(50) ? near : random_between(-most - 1, most));
    }
}

static void for_random_trials(void (*check)(const struct trial *))
{
    static char space[3][BYTES];
    for (size_t lane_bytes = 1; lane_bytes <= 4; lane_bytes *= 2) {
        for (size_t lanes = 1; lanes <= MOST_LANES; lanes++) {
            fill_with_noise((char *)space, sizeof space);
            for (int round = 0; round < ROUNDS; round++) {
                struct trial trial = {lane_bytes,
                                      lanes,
                                      lanes * lane_bytes,
                                      space[0] + random_below(8),
                                      space[1] + random_below(8),
                                      space[2] + random_below(8)};
                vary(&trial, trial.second, random_below(4));
                vary(&trial, trial.pivot, random_below(30));
                check(&trial);
            }
        }
    }
}

static bool is_covered(const struct trial *trial, const char *small, const char *large)
{
    for (size_t i = 0; i < trial->lanes; i++) {
        if (lane_get(small, trial->lane_bytes, i) > lane_get(large, trial->lane_bytes, i)) {
            return false;
        }
    }
    return true;
}

static void check_comparison(const struct trial *trial)
{
    unsigned expected = (is_covered(trial, trial->first, trial->second) ? RELATION_COVERED : 0) |
                        (is_covered(trial, trial->second, trial->first) ? RELATION_COVERS : 0);
    EACH_SIMD (simd) {
        const struct signature_order *order = signature_order(simd, trial->lane_bytes);
        assert_int_equal(order->compare(trial->first, trial->second, trial->bytes), expected);
    }
}

static void comparison_is_lane_by_lane(void **state)
{
    (void)state;
    for_random_trials(check_comparison);
}

static bool are_related(const struct trial *trial, const char *first, const char *second)
{
    return is_covered(trial, first, second) || is_covered(trial, second, first);
}

static void check_summary(const struct trial *trial)
{
    EACH_SIMD (simd) {
        const struct signature_order *order = signature_order(simd, trial->lane_bytes);
        uint32_t first = order->summarize(trial->first, trial->pivot, trial->bytes);
        uint32_t second = order->summarize(trial->second, trial->pivot, trial->bytes);
        assert_int_equal(order->summarize(trial->pivot, trial->pivot, trial->bytes), PIVOT_SUMMARY);
        assert_true(!is_covered(trial, trial->first, trial->second) || (first & ~second) == 0);
        assert_true(!is_covered(trial, trial->second, trial->first) || (second & ~first) == 0);
        /* So few lanes have a group each. */
        if (trial->bytes <= SUMMARY_GROUPS) {
            assert_int_equal(first == PIVOT_SUMMARY,
                             memcmp(trial->first, trial->pivot, trial->bytes) == 0);
        }
    }
}

static void summaries_are_monotone(void **state)
{
    (void)state;
    for_random_trials(check_summary);
}

/* Fills a page with items near the summary, and returns which are its subsets or supersets. */
static uint64_t fill_page(uint64_t *items, uint32_t summary)
{
    uint64_t related = 0;
    uint32_t centre = summary ^ (random_chance(50) ? 0 : 3U << random_below(SUMMARY_BITS - 1));
    uint32_t varying = random_chance(50) ? UINT32_MAX : (uint32_t)random_bits();
    for (size_t i = 0; i < SIFTED_ITEMS; i++) {
        uint32_t other = centre;
        for (size_t flips = random_below(5); flips > 0; flips--) {
            other ^= 1U << random_below(SUMMARY_BITS) & varying;
        }
        items[i] = random_bits() << SUMMARY_BITS | other;
        related |= (uint64_t)((other & summary) == other || (other & summary) == summary) << i;
    }
    return related;
}

static void check_sift(size_t count)
{
    enum { PAGES = 2 };
    const uint32_t all = (1U << SUMMARY_BITS) - 1;
    uint32_t summary = (uint32_t)random_bits() & all;
    if (random_chance(10)) {
        summary = random_chance(50) ? all : 0;
    }
    uint64_t items[PAGES][SIFTED_ITEMS];
    uint64_t expected[PAGES] = {fill_page(items[0], summary), fill_page(items[1], summary)};
    EACH_SIMD (simd) {
        const struct signature_order *order = signature_order(simd, 1U << random_below(3));
        assert_int_equal(order->sift(items[0], count, summary),
                         count < 64 ? expected[0] % (UINT64_C(1) << count) : expected[0]);
        struct slices slices[PAGES];
        uint64_t related[PAGES] = {0};
        order->slice(items[0], &slices[0]);
        order->slice(items[1], &slices[1]);
        assert_int_equal(order->sift_slices(slices, 2, summary, related), expected[1] ? 2 : 0);
        assert_int_equal(order->sift_slices(slices, 1 | 2, summary, related),
                         (expected[0] != 0) + 2 * (expected[1] != 0));
        assert_memory_equal(related, expected, sizeof expected);
    }
}

static void sifting_finds_the_subsets_and_supersets(void **state)
{
    (void)state;
    for (size_t round = 0; round < 3000; round++) {
        check_sift(round % (SIFTED_ITEMS + 1));
    }
}

static void check_samples(const struct trial *trial)
{
    EACH_SIMD (simd) {
        const struct signature_order *order = signature_order(simd, trial->lane_bytes);
        struct sampling sampling;
        for (size_t pair = 0; pair < order->sampled_pairs; pair++) {
            order->choose_lanes(trial->first, trial->pivot, trial->bytes, pair, &sampling);
        }
        struct lane_sample samples[3];
        order->take_sample(trial->first, &sampling, &samples[0]);
        order->take_sample(trial->second, &sampling, &samples[1]);
        order->take_sample(trial->pivot, &sampling, &samples[2]);
        uint64_t related = order->sift_samples(samples, 2 | 4, &samples[0]);
        assert_false(related & 1);
        assert_true((related & 2) || !are_related(trial, trial->first, trial->second));
        assert_int_equal((related & 4) != 0, are_related(trial, trial->first, trial->pivot));
    }
}

static void samples_keep_relations_and_tell_their_examples_apart(void **state)
{
    (void)state;
    for_random_trials(check_samples);
}

/* Each lane of a page's samples is 2, but in one of them it may be 1 or 3. */
static void check_bounds(size_t lane_bytes)
{
    struct lane_sample samples[SIFTED_ITEMS];
    struct lane_sample sought;
    bool is_below_greatest = true;
    bool is_above_least = true;
    for (size_t lane = 0; lane < SAMPLE_BYTES / lane_bytes; lane++) {
        for (size_t i = 0; i < SIFTED_ITEMS; i++) {
            lane_set((char *)&samples[i], lane_bytes, lane, 2);
        }
        int64_t outlier = random_between(1, 3);
        lane_set((char *)&samples[random_below(SIFTED_ITEMS)], lane_bytes, lane, outlier);
        int64_t value = random_chance(70) ? 2 : random_between(-1, 4);
        lane_set((char *)&sought, lane_bytes, lane, value);
        is_below_greatest &= value <= 2 || value <= outlier;
        is_above_least &= value >= 2 || value >= outlier;
    }
    EACH_SIMD (simd) {
        const struct signature_order *order = signature_order(simd, lane_bytes);
        struct sample_bounds bounds[2];
        order->bound_samples(samples, &bounds[0]);
        bounds[1] = (struct sample_bounds){sought, sought};
        assert_int_equal(order->sift_bounds(bounds, 2, &sought),
                         2 + (is_below_greatest || is_above_least));
    }
}

static void bounds_rule_out_the_pages_that_lie_apart(void **state)
{
    (void)state;
    for (size_t round = 0; round < 3000; round++) {
        check_bounds(1U << round % 3);
    }
}

enum { PATTERNS = 3, COLUMNS = 12, LONGEST_COLUMN = 70, MATRIX_BYTES = 4 * 13 * LONGEST_COLUMN };

/* After a few lanes of anything, each column is one of the first ones plus an even number. */
static struct trial random_matrix(size_t lane_bytes, size_t rows)
{
    static char space[2][MATRIX_BYTES + SIGNATURE_SLACK];
    size_t lead = random_below(rows);
    size_t lanes = lead + COLUMNS * rows;
    struct trial trial = {lane_bytes, lanes, lanes * lane_bytes, space[0], space[1], NULL};
    fill_with_noise(trial.first, trial.bytes + SIGNATURE_SLACK);
    for (size_t column = PATTERNS; column < COLUMNS; column++) {
        size_t from = lead + random_below(PATTERNS) * rows;
        int64_t offset = 2 * random_between(-lane_largest(lane_bytes), lane_largest(lane_bytes));
        for (size_t row = 0; row < rows; row++) {
            lane_set(trial.first, lane_bytes, lead + column * rows + row,
                     lane_get(trial.first, lane_bytes, from + row) + offset);
        }
    }
    vary(&trial, trial.second, random_below(3));
    return trial;
}

static void check_packing(size_t lane_bytes, size_t rows)
{
    static char packed[2 * MATRIX_BYTES + SIGNATURE_SLACK];
    static char unpacked[MATRIX_BYTES + SIGNATURE_SLACK];
    struct trial trial = random_matrix(lane_bytes, rows);
    size_t column_bytes = rows * lane_bytes;
    /* A header, the lead and the patterns, and an offset and a number for each column. */
    size_t enough = 8 + (1 + PATTERNS) * column_bytes + COLUMNS * (lane_bytes + 1);
    EACH_SIMD (simd) {
        const struct signature_order *order = signature_order(simd, lane_bytes);
        size_t size = order->pack(trial.first, trial.bytes, column_bytes, enough, packed);
        assert_in_range(size, 1, enough);
        assert_int_equal(order->unpack(packed, unpacked), trial.bytes);
        assert_memory_equal(unpacked, trial.first, trial.bytes);
        assert_int_equal(order->compare_packed(trial.second, packed),
                         order->compare(trial.second, trial.first, trial.bytes));
        assert_int_equal(order->pack(trial.first, trial.bytes, column_bytes, size - 1, packed), 0);

        /* With the wrong length for a column it only takes more room. */
        assert_true(order->pack(trial.first, trial.bytes, column_bytes + lane_bytes,
                                sizeof packed - SIGNATURE_SLACK, packed));
        assert_int_equal(order->unpack(packed, unpacked), trial.bytes);
        assert_memory_equal(unpacked, trial.first, trial.bytes);
    }
}

static void packing_keeps_each_pattern_once_and_loses_nothing(void **state)
{
    (void)state;
    for (size_t lane_bytes = 1; lane_bytes <= 4; lane_bytes *= 2) {
        for (size_t round = 0; round < 10 * (size_t)LONGEST_COLUMN; round++) {
            check_packing(lane_bytes, 1 + round % LONGEST_COLUMN);
        }
    }
}

/* Ranks and threads with different instruction sets must agree. */
static void every_build_hashes_alike(void **state)
{
    (void)state;
    static char bytes[5000];
    fill_with_noise(bytes, sizeof bytes);
    for (size_t size = 0; size + 8 < sizeof bytes; size += 1 + random_below(100)) {
        const char *start = bytes + random_below(8);
        EACH_SIMD (simd) {
            for (size_t lane_bytes = 1; lane_bytes <= 4; lane_bytes *= 2) {
                assert_int_equal(signature_order(simd, lane_bytes)->hash(start, size),
                                 XXH3_64bits(start, size));
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        seeded_test(comparison_is_lane_by_lane),
        seeded_test(summaries_are_monotone),
        seeded_test(sifting_finds_the_subsets_and_supersets),
        seeded_test(samples_keep_relations_and_tell_their_examples_apart),
        seeded_test(bounds_rule_out_the_pages_that_lie_apart),
        seeded_test(packing_keeps_each_pattern_once_and_loses_nothing),
        seeded_test(every_build_hashes_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
