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
    PIVOT_SUMMARY = ((1 << SUMMARY_GROUPS) - 1) << SUMMARY_GROUPS, /* its summary of itself */
};

enum relation {
    RELATION_NONE = 0,
    RELATION_COVERED = 1, /* the first by the second */
    RELATION_COVERS = 2,
    RELATION_EQUAL = RELATION_COVERED | RELATION_COVERS,
};

struct signature_order {
    enum relation (*compare)(const void *first, const void *second, size_t bytes);

    /* Lane i is in group i mod SUMMARY_GROUPS. The low bits say in which groups some lane exceeds
     * `pivot`, and the high ones in which none is below it. For one pivot, a covered signature's
     * bits are a subset of its coverer's. */
    uint32_t (*summarize)(const void *signature, const void *pivot, size_t bytes);

    /* Each item holds a summary in its low SUMMARY_BITS bits. Writes the positions, rising, of the
     * items whose summary is a subset or a superset of `summary`, and returns their number. It
     * reads no item past `count`. */
    size_t (*sift)(const uint64_t *items, size_t count, uint32_t summary, uint32_t *positions);
};

/* `lane_bytes` is 1, 2 or 4. All instruction sets give the same results. */
const struct signature_order *signature_order(enum simd simd, size_t lane_bytes);
