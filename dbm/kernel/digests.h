/* digests.h: summaries and samples of signatures, as part of the text of order.c. */
#pragma once

#include "dbm/kernel/compare.h"

#define SUMMARY_MASK ((1U << SUMMARY_BITS) - 1)
#define GROUP_MASK ((1U << SUMMARY_GROUPS) - 1)

enum { WORDS = VECTOR_BYTES / sizeof(uint64_t), SAMPLE_LANES = SAMPLE_BYTES / LANE_BYTES };

/* From a comparison's result to a bit for each group. The lanes of a vector are dealt round the
 * groups; those of wider lanes fall between the ones before. */
INLINE uint32_t fold(vec mask)
{
    enum { STRIDE = SUMMARY_GROUPS + (LANE_BYTES > 1) };
    uint64_t bits = vec_byte_mask(mask) & LANE_STARTS;
    uint64_t folded = 0;
#pragma GCC unroll 5
    for (int shift = 0; shift < VECTOR_BYTES; shift += STRIDE) {
        folded |= bits >> shift;
    }
    return folded & GROUP_MASK;
}

static uint32_t summarize(const void *signature, const void *pivot, size_t bytes)
{
    vec above = vec_splat(0);
    vec below = vec_splat(0);
    for (size_t at = 0; at < bytes; at += VECTOR_BYTES) {
        vec a = vec_load_beyond((const char *)signature + at);
        vec b = vec_load_beyond((const char *)pivot + at);
        vec valid = first_lanes(bytes - at);
        above |= (vec)(a > b) & valid;
        below |= (vec)(a < b) & valid;
    }
    return (fold(above) | fold(below) << SUMMARY_GROUPS) ^ PIVOT_SUMMARY;
}

static uint64_t sift(const uint64_t *items, size_t count, uint32_t summary)
{
    enum { STRIDE = SIGNATURE_SLACK / sizeof *items };
    uint64_t related = 0;
    for (size_t at = 0; at < count; at += STRIDE) {
        uint64_t bits = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < STRIDE; i += WORDS) {
            word_vec words = (word_vec)vec_load_beyond(items + at + i);
            word_vec extra = words & (uint64_t)(SUMMARY_MASK & ~summary);
            word_vec lacking = ~words & (uint64_t)summary;
            bits |= vec_word_mask((vec)((extra == 0) | (lacking == 0))) << i;
        }
        related |= bits << at;
    }
    return related & first_bits(count);
}

static void slice(const uint64_t *items, struct slices *slices)
{
    typedef uint8_t byte_vec __attribute__((vector_size(VECTOR_BYTES)));
    *slices = (struct slices){.all = SUMMARY_MASK};
    for (size_t i = 0; i < SIFTED_ITEMS; i++) {
        slices->some |= items[i] & SUMMARY_MASK;
        slices->all &= (uint32_t)items[i];
    }
    for (size_t low = 0; low < SUMMARY_BITS; low += 8) {
        union {
            uint8_t bytes[SIFTED_ITEMS];
            byte_vec vectors[SIFTED_ITEMS / VECTOR_BYTES];
        } part;
        for (size_t i = 0; i < SIFTED_ITEMS; i++) {
            part.bytes[i] = (uint8_t)((items[i] & SUMMARY_MASK) >> low);
        }
        for (size_t bit = 0; bit < 8; bit++) {
            for (size_t i = 0; i < SIFTED_ITEMS / VECTOR_BYTES; i++) {
                vec is_set = (vec)((part.vectors[i] & (uint8_t)(1U << bit)) != 0);
                slices->by_bit[low + bit] |= vec_byte_mask(is_set) << i * VECTOR_BYTES;
            }
        }
    }
}

/* States that come in together are alike, so most pages can be ruled out whole. */
INLINE uint64_t promising_pages(const struct slices *slices, uint64_t chosen, uint32_t summary)
{
    uint64_t pages = 0;
    for (; chosen; chosen &= chosen - 1) {
        const struct slices *page = &slices[__builtin_ctzll(chosen)];
        pages |= chosen & -chosen & -(uint64_t)(!(summary & ~page->some) | !(page->all & ~summary));
    }
    return pages;
}

static uint64_t sift_slices(const struct slices *slices, uint64_t chosen, uint32_t summary,
                            uint64_t *related)
{
    enum { VECTORS = (SUMMARY_BITS + WORDS - 1) / WORDS };
    uint64_t pages = promising_pages(slices, chosen, summary);
    if (!pages) {
        return 0;
    }
    word_vec first_bit;
    for (size_t i = 0; i < WORDS; i++) {
        first_bit[i] = 1U << i;
    }
    word_vec sought[VECTORS];
#pragma GCC unroll 14
    for (size_t i = 0; i < VECTORS; i++) {
        sought[i] = (word_vec)((first_bit << i * WORDS & (uint64_t)summary) != 0);
    }
    for (uint64_t rest = pages; rest; rest &= rest - 1) {
        size_t page = (size_t)__builtin_ctzll(rest);
        word_vec extra = {0};
        word_vec lacking = {0};
#pragma GCC unroll 14
        for (size_t i = 0; i < VECTORS; i++) {
            word_vec words = (word_vec) * (const unaligned_vec *)&slices[page].by_bit[i * WORDS];
            extra |= words & ~sought[i];
            lacking |= ~words & sought[i];
        }
        related[page] = ~(vec_word_union(extra) & vec_word_union(lacking));
        pages ^= (uint64_t)!related[page] << page;
    }
    return pages;
}

INLINE lane lane_at(const void *signature, size_t index)
{
    return ((const unaligned_lane *)signature)[index];
}

static void choose_lanes(const void *first, const void *second, size_t bytes, size_t pair,
                         struct sampling *sampling)
{
    size_t lanes = bytes / LANE_BYTES;
    for (size_t side = 0; side < 2; side++) {
        /* Each search starts elsewhere, by the golden ratio, so that the lanes differ. */
        size_t at = (uint32_t)((2 * pair + side + 1) * 0x9e3779b9U) * lanes >> 32;
        const void *larger = side ? first : second;
        const void *smaller = side ? second : first;
        for (size_t left = lanes; left && lane_at(larger, at) <= lane_at(smaller, at); left--) {
            at = at + 1 < lanes ? at + 1 : 0;
        }
        sampling->lanes[2 * pair + side] = (uint32_t)at;
    }
}

static void take_sample(const void *signature, const struct sampling *sampling,
                        struct lane_sample *sample)
{
#pragma GCC unroll 16
    for (size_t i = 0; i < SAMPLE_LANES; i++) {
        ((unaligned_lane *)sample)[i] = lane_at(signature, sampling->lanes[i]);
    }
}

typedef lane short_vec __attribute__((vector_size(SAMPLE_BYTES), aligned(1), may_alias));

INLINE short_vec sample_lanes(const struct lane_sample *sample)
{
    return *(const short_vec *)sample;
}

/* Whether no lane is above that of `greatest`, or none below that of `least`. */
INLINE uint64_t is_related(short_vec sought, short_vec least, short_vec greatest)
{
    return (uint64_t)block_is_zero((block)(least > sought)) |
           (uint64_t)block_is_zero((block)(greatest < sought));
}

static void bound_samples(const struct lane_sample *samples, struct sample_bounds *bounds)
{
    short_vec least = sample_lanes(samples);
    short_vec greatest = least;
    for (size_t i = 1; i < SIFTED_ITEMS; i++) {
        short_vec other = sample_lanes(samples + i);
        least ^= (least ^ other) & (short_vec)(other < least);
        greatest ^= (greatest ^ other) & (short_vec)(other > greatest);
    }
    *(short_vec *)&bounds->least = least;
    *(short_vec *)&bounds->greatest = greatest;
}

static uint64_t sift_bounds(const struct sample_bounds *bounds, size_t count,
                            const struct lane_sample *sample)
{
    short_vec sought = sample_lanes(sample);
    uint64_t pages = 0;
    for (size_t page = count; page-- > 0;) {
        pages = 2 * pages + is_related(sought, sample_lanes(&bounds[page].least),
                                       sample_lanes(&bounds[page].greatest));
    }
    return pages;
}

static uint64_t sift_samples(const struct lane_sample *samples, uint64_t chosen,
                             const struct lane_sample *sample)
{
    short_vec sought = sample_lanes(sample);
    uint64_t related = 0;
    for (; chosen; chosen &= chosen - 1) {
        short_vec other = sample_lanes(&samples[__builtin_ctzll(chosen)]);
        related |= chosen & -chosen & -is_related(sought, other, other);
    }
    return related;
}
