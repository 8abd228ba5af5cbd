/* pack.h: moves the chosen lanes of a vector to and from consecutive bytes. A plan is made once
 * for a choice of lanes, and then serves every line of a matrix. */
#pragma once

#include "dbm/kernel/vector.h"
#include "dbm/shuffles.h"

struct pack_plan {
    vec indices;
    uint8_t offsets[BLOCKS]; /* of each block's bytes */
    uint8_t bytes;
    bool is_whole; /* every lane is chosen; set only where it is worth a branch */
};

#define EACH_BLOCK(i) _Pragma("GCC unroll 4") for (int i = 0; i < BLOCKS; i++) /* NOLINT */

typedef uint64_t block_halves __attribute__((vector_size(BLOCK_BYTES)));

INLINE block gathering_indices(unsigned mask)
{
    unsigned low = mask & 0xFF;
    uint64_t high = shuffle_gather[mask >> 8] + 0x0808080808080808U;
    /* In halves, since a shift may be by all 64 bits. */
    unsigned half = 4 * (unsigned)__builtin_popcount(low);
    return (block)(block_halves){shuffle_gather[low] | high << half << half,
                                 high >> (32 - half) >> (32 - half)};
}

INLINE block spreading_indices(unsigned mask)
{
    unsigned low = mask & 0xFF;
    uint64_t skipped = 0x0101010101010101U * (uint64_t)__builtin_popcount(low);
    return (block)(block_halves){shuffle_spread[low], shuffle_spread[mask >> 8] + skipped};
}

/* `mask` has a bit for each chosen byte. */
INLINE struct pack_plan pack_plan(uint64_t mask, bool unpacks)
{
    struct pack_plan plan = {.bytes = 0};
    block indices[BLOCKS];
    EACH_BLOCK (i) {
        unsigned part = (mask >> (i * BLOCK_BYTES)) & 0xFFFF;
        indices[i] = unpacks ? spreading_indices(part) : gathering_indices(part);
        plan.offsets[i] = plan.bytes;
        plan.bytes += __builtin_popcount(part);
    }
    plan.indices = vec_from_blocks(indices);
    return plan;
}

/* Writes up to BLOCK_BYTES past the packed lanes. */
INLINE char *pack(const struct pack_plan *plan, vec value, char *out)
{
    if (plan->is_whole) {
        *(unaligned_vec *)out = value;
        return out + VECTOR_BYTES;
    }
    vec packed = vec_shuffle_blocks(value, plan->indices);
    EACH_BLOCK (i) {
        *(unaligned_block *)(out + plan->offsets[i]) = vec_block(packed, i);
    }
    return out + plan->bytes;
}

/* The lanes that were not chosen hold anything. */
INLINE vec unpack(const struct pack_plan *plan, const char *in)
{
    if (plan->is_whole) {
        return *(const unaligned_vec *)in;
    }
    block blocks[BLOCKS];
    EACH_BLOCK (i) {
        blocks[i] = block_load_beyond(in + plan->offsets[i]);
    }
    return vec_shuffle_blocks(vec_from_blocks(blocks), plan->indices);
}
