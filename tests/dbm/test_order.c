#include "dbm/order.h"
#include "tests/dbm/support.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LANES = 200, ROUNDS = 20, BYTES = 4 * MOST_LANES + SIGNATURE_SLACK + 8 };

/* Strings of one length at any alignment, with noise after them. */
struct sample {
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
static void vary(const struct sample *sample, char *copy, size_t changes)
{
    memcpy(copy, sample->first, sample->bytes);
    int64_t most = lane_largest(sample->lane_bytes);
    for (; changes > 0; changes--) {
        size_t at = random_chance(20) ? sample->lanes - 1 : random_below(sample->lanes);
        int64_t near = lane_get(copy, sample->lane_bytes, at) + random_between(-1, 1);
        lane_set(copy, sample->lane_bytes, at,
                 random_chance(50) ? near : random_between(-most - 1, most));
    }
}

static void for_random_samples(void (*check)(const struct sample *))
{
    static char space[3][BYTES];
    for (size_t lane_bytes = 1; lane_bytes <= 4; lane_bytes *= 2) {
        for (size_t lanes = 1; lanes <= MOST_LANES; lanes++) {
            fill_with_noise((char *)space, sizeof space);
            for (int round = 0; round < ROUNDS; round++) {
                struct sample sample = {lane_bytes,
                                        lanes,
                                        lanes * lane_bytes,
                                        space[0] + random_below(8),
                                        space[1] + random_below(8),
                                        space[2] + random_below(8)};
                vary(&sample, sample.second, random_below(4));
                vary(&sample, sample.pivot, random_below(30));
                check(&sample);
            }
        }
    }
}

static bool is_covered(const struct sample *sample, const char *small, const char *large)
{
    for (size_t i = 0; i < sample->lanes; i++) {
        if (lane_get(small, sample->lane_bytes, i) > lane_get(large, sample->lane_bytes, i)) {
            return false;
        }
    }
    return true;
}

static void check_comparison(const struct sample *sample)
{
    unsigned expected = (is_covered(sample, sample->first, sample->second) ? RELATION_COVERED : 0) |
                        (is_covered(sample, sample->second, sample->first) ? RELATION_COVERS : 0);
    EACH_SIMD (simd) {
        const struct signature_order *order = signature_order(simd, sample->lane_bytes);
        assert_int_equal(order->compare(sample->first, sample->second, sample->bytes), expected);
    }
}

static void comparison_is_lane_by_lane(void **state)
{
    (void)state;
    for_random_samples(check_comparison);
}

static void check_summary(const struct sample *sample)
{
    uint32_t expected = PIVOT_SUMMARY;
    for (size_t i = 0; i < sample->lanes; i++) {
        int64_t value = lane_get(sample->first, sample->lane_bytes, i);
        int64_t pivot = lane_get(sample->pivot, sample->lane_bytes, i);
        expected |= (uint32_t)(value > pivot) << i % SUMMARY_GROUPS;
        expected &= ~((uint32_t)(value < pivot) << (SUMMARY_GROUPS + i % SUMMARY_GROUPS));
    }
    EACH_SIMD (simd) {
        const struct signature_order *order = signature_order(simd, sample->lane_bytes);
        assert_int_equal(order->summarize(sample->first, sample->pivot, sample->bytes), expected);
        if (is_covered(sample, sample->first, sample->second)) {
            uint32_t coverer = order->summarize(sample->second, sample->pivot, sample->bytes);
            assert_int_equal(expected & ~coverer, 0);
        }
    }
}

static void summaries_are_monotone_and_the_same_everywhere(void **state)
{
    (void)state;
    for_random_samples(check_summary);
}

static void check_sift(size_t count)
{
    const uint32_t all = (1U << SUMMARY_BITS) - 1;
    uint32_t summary = (uint32_t)random_bits() & all;
    if (random_chance(10)) {
        summary = random_chance(50) ? all : 0;
    }
    uint64_t *items = allocate(count, sizeof *items);
    uint32_t *expected = allocate(count, sizeof *expected);
    uint32_t *positions = allocate(count, sizeof *positions);
    size_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = summary;
        for (size_t flips = random_below(5); flips > 0; flips--) {
            other ^= 1U << random_below(SUMMARY_BITS);
        }
        items[i] = random_bits() << SUMMARY_BITS | other;
        if ((other & summary) == other || (other & summary) == summary) {
            expected[found++] = i;
        }
    }
    EACH_SIMD (simd) {
        const struct signature_order *order = signature_order(simd, 1U << random_below(3));
        assert_int_equal(order->sift(items, count, summary, positions), found);
        assert_memory_equal(positions, expected, found * sizeof *positions);
    }
    free(items);
    free(expected);
    free(positions);
}

static void sifting_finds_the_subsets_and_supersets(void **state)
{
    (void)state;
    for (size_t round = 0; round < 5000; round++) {
        check_sift(round % 70);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        seeded_test(comparison_is_lane_by_lane),
        seeded_test(summaries_are_monotone_and_the_same_everywhere),
        seeded_test(sifting_finds_the_subsets_and_supersets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
