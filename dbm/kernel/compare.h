/* compare.h: comparing strings of lanes, as part of the text of order.c. */
#pragma once

#include "dbm/kernel/vector.h"
#include "dbm/order.h"

typedef lane unaligned_lane __attribute__((aligned(1)));

INLINE uint64_t first_bits(size_t count)
{
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

/* All ones in the lanes of the first `bytes` bytes. */
INLINE vec first_lanes(size_t bytes)
{
    return (vec)(vec_iota() < vec_splat((lane)(bytes < VECTOR_BYTES ? bytes / LANE_BYTES : LANES)));
}

/* Not 0 once some lane of the first string was above, or below, that of the second. */
struct differences {
    uint64_t above, below;
};

INLINE bool are_unrelated(struct differences found)
{
    return found.above && found.below;
}

INLINE enum relation relation_from(struct differences found)
{
    return (found.above ? 0 : RELATION_COVERED) | (found.below ? 0 : RELATION_COVERS);
}

/* `offset` is added to every lane of `second`. */
INLINE void note_differences(struct differences *found, const char *first, const char *second,
                             size_t bytes, vec offset)
{
    size_t at = 0;
    for (; at + VECTOR_BYTES < bytes; at += VECTOR_BYTES) {
        vec a = *(const unaligned_vec *)(first + at);
        vec b = vec_add(*(const unaligned_vec *)(second + at), offset);
        found->above |= vec_byte_mask((vec)(a > b));
        found->below |= vec_byte_mask((vec)(a < b));
        if (are_unrelated(*found)) {
            return;
        }
    }
    vec a = vec_load_beyond(first + at);
    vec b = vec_add(vec_load_beyond(second + at), offset);
    uint64_t valid = first_bits(bytes - at);
    found->above |= vec_byte_mask((vec)(a > b)) & valid;
    found->below |= vec_byte_mask((vec)(a < b)) & valid;
}
