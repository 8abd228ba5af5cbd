/* order.h: the covering order on signatures, which is all that a store needs to know of them.
 *
 * A signature is a string of signed lanes of one width. Those of one key have one length, and one
 * is covered by another when it is no larger in any lane. The kernels read whole vectors, so
 * SIGNATURE_SLACK bytes after a signature or a list must be mapped; their values are ignored. */
#pragma once

#include "dbm/simd.h"

#include <stddef.h>
#include <stdint.h>

enum {
    SIGNATURE_SLACK = 64,
    SUMMARY_GROUPS = 14,
    SUMMARY_BITS = 2 * SUMMARY_GROUPS,
    SIFTED_ITEMS = 64,
    SAMPLE_BYTES = 16,
    PIVOT_SUMMARY = ((1 << SUMMARY_GROUPS) - 1) << SUMMARY_GROUPS, /* its summary of itself */
};

enum relation {
    RELATION_NONE = 0,
    RELATION_COVERED = 1, /* the first by the second */
    RELATION_COVERS = 2,
    RELATION_EQUAL = RELATION_COVERED | RELATION_COVERS,
};

/* The summaries of SIFTED_ITEMS items, turned round: a word for each bit, with a bit for each item.
 */
struct slices {
    uint32_t some, all; /* the bits that some item has, and that all have */
    uint64_t by_bit[32];
};

/* A sample is a few lanes of a signature, which a sampling names. */
struct lane_sample {
    uint64_t words[SAMPLE_BYTES / 8];
};

/* The least and the greatest value of each lane in SIFTED_ITEMS samples. */
struct sample_bounds {
    struct lane_sample least, greatest;
};

struct sampling {
    uint32_t lanes[SAMPLE_BYTES];
};

/* Summaries and samples are digests: if two signatures are related, so are their digests. The
 * functions that sift give a bit for each item whose digest is related to the one sought. */
struct signature_order {
    enum relation (*compare)(const void *first, const void *second, size_t bytes);

    /* Lanes are dealt round SUMMARY_GROUPS groups. The low bits say in which groups some lane
     * exceeds `pivot`, and the high ones in which none is below it. For one pivot, a covered
     * signature's bits are a subset of its coverer's. They differ between instruction sets. */
    uint32_t (*summarize)(const void *signature, const void *pivot, size_t bytes);
    /* For up to SIFTED_ITEMS items, each with a summary in its low SUMMARY_BITS bits. */
    uint64_t (*sift)(const uint64_t *items, size_t count, uint32_t summary);
    void (*slice)(const uint64_t *items, struct slices *slices);
    /* For those of up to 64 pages that have a bit in `chosen`. Gives a bit for each with a related
     * item, and writes those results. */
    uint64_t (*sift_slices)(const struct slices *slices, uint64_t chosen, uint32_t summary,
                            uint64_t *related);

    /* A sampling is this many pairs of lanes, each chosen to show that two signatures are not
     * related. */
    size_t sampled_pairs;
    void (*choose_lanes)(const void *first, const void *second, size_t bytes, size_t pair,
                         struct sampling *sampling);
    void (*take_sample)(const void *signature, const struct sampling *sampling,
                        struct lane_sample *sample);
    void (*bound_samples)(const struct lane_sample *samples, struct sample_bounds *bounds);
    /* For up to 64 pages. Gives a bit for each that may have a related sample. */
    uint64_t (*sift_bounds)(const struct sample_bounds *bounds, size_t count,
                            const struct lane_sample *sample);
    /* Only among the samples that have a bit in `chosen`. */
    uint64_t (*sift_samples)(const struct lane_sample *samples, uint64_t chosen,
                             const struct lane_sample *sample);

    /* Writes a shorter form of a signature that ends in columns of `column_bytes`, and returns its
     * size, or 0 if that would be above `most`. Any whole number of lanes is safe as a column's
     * length. This and `unpack` write up to SIGNATURE_SLACK bytes more. */
    size_t (*pack)(const void *signature, size_t bytes, size_t column_bytes, size_t most,
                   void *out);
    /* Returns the signature's size. */
    size_t (*unpack)(const void *packed, void *out);
    enum relation (*compare_packed)(const void *first, const void *second_packed);

    /* XXH3 with this instruction set's vectors. Every build gives the same value. */
    uint64_t (*hash)(const void *bytes, size_t size);
};

/* `lane_bytes` is 1, 2 or 4. */
const struct signature_order *signature_order(enum simd simd, size_t lane_bytes);

/* The instruction set that compares signatures of up to this size fastest. The longest vectors
 * nearly always straddle two cache lines, and so pay only on long ones. */
static inline enum simd order_simd(enum simd simd, size_t signature_bytes)
{
    return simd == SIMD_AVX512 && signature_bytes < 1024 ? SIMD_AVX2 : simd;
}
