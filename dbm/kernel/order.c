#include "dbm/order.h"

#include "dbm/kernel/vector.h"

#define SUMMARY_MASK ((1U << SUMMARY_BITS) - 1)
#define GROUP_MASK ((1U << SUMMARY_GROUPS) - 1)

/* The byte mask of the first `bytes` bytes. */
INLINE uint64_t first_bytes(size_t bytes)
{
    return bytes >= 64 ? UINT64_MAX : ((uint64_t)1 << bytes) - 1;
}

static enum relation compare(const void *first, const void *second, size_t bytes)
{
    uint64_t above = 0;
    uint64_t below = 0;
    size_t at = 0;
    for (; at + VECTOR_BYTES < bytes; at += VECTOR_BYTES) {
        vec a = *(const unaligned_vec *)((const char *)first + at);
        vec b = *(const unaligned_vec *)((const char *)second + at);
        above |= vec_byte_mask((vec)(a > b));
        below |= vec_byte_mask((vec)(a < b));
        if (above && below) {
            return RELATION_NONE;
        }
    }
    vec a = vec_load_beyond((const char *)first + at);
    vec b = vec_load_beyond((const char *)second + at);
    uint64_t valid = first_bytes(bytes - at);
    above |= vec_byte_mask((vec)(a > b)) & valid;
    below |= vec_byte_mask((vec)(a < b)) & valid;
    return (above ? 0 : RELATION_COVERED) | (below ? 0 : RELATION_COVERS);
}

/* A bit for each lane, from a bit for each byte. */
INLINE uint64_t lane_mask(uint64_t bits)
{
    for (int width = LANE_BYTES; width > 1; width /= 2) {
        bits &= 0x5555555555555555U;
        bits = (bits | bits >> 1) & 0x3333333333333333U;
        bits = (bits | bits >> 2) & 0x0F0F0F0F0F0F0F0FU;
        bits = (bits | bits >> 4) & 0x00FF00FF00FF00FFU;
        bits = (bits | bits >> 8) & 0x0000FFFF0000FFFFU;
        bits = (bits | bits >> 16) & 0x00000000FFFFFFFFU;
    }
    return bits;
}

/* Bit i of `bits` goes to bit (i + first) mod SUMMARY_GROUPS. */
INLINE uint32_t fold(uint64_t bits, size_t first)
{
    uint64_t folded = 0;
    for (int lane_number = 0; lane_number < LANES; lane_number += SUMMARY_GROUPS) {
        folded |= bits >> lane_number;
    }
    uint64_t turned = (folded & GROUP_MASK) << (first % SUMMARY_GROUPS);
    return (turned | turned >> SUMMARY_GROUPS) & GROUP_MASK;
}

static uint32_t summarize(const void *signature, const void *pivot, size_t bytes)
{
    uint32_t above = 0;
    uint32_t below = 0;
    for (size_t at = 0; at < bytes; at += VECTOR_BYTES) {
        vec a = vec_load_beyond((const char *)signature + at);
        vec b = vec_load_beyond((const char *)pivot + at);
        uint64_t valid = first_bytes(bytes - at);
        above |= fold(lane_mask(vec_byte_mask((vec)(a > b)) & valid), at / LANE_BYTES);
        below |= fold(lane_mask(vec_byte_mask((vec)(a < b)) & valid), at / LANE_BYTES);
    }
    return (above | below << SUMMARY_GROUPS) ^ PIVOT_SUMMARY;
}

enum { ITEMS = VECTOR_BYTES / sizeof(uint64_t) };

/* Eight bits for each of ITEMS items, of which the lowest says whether it may be related. */
INLINE uint64_t related_items(const uint64_t *items, uint32_t summary)
{
    typedef uint32_t half_vec __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));
    half_vec halves = *(const half_vec *)items;
    half_vec differing = (halves ^ summary) & SUMMARY_MASK;
    half_vec lacking = differing & summary;
    vec related = (vec)(lacking == 0) | (vec)(lacking == differing);
    return vec_byte_mask(related) & 0x0101010101010101U;
}

static size_t sift(const uint64_t *items, size_t count, uint32_t summary, uint32_t *positions)
{
    enum { STRIDE = 64 / sizeof *items };
    size_t found = 0;
    size_t at = 0;
    for (; at + STRIDE <= count; at += STRIDE) {
        uint64_t bits = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < STRIDE; i += ITEMS) {
            bits |= related_items(items + at + i, summary) << 8 * i;
        }
        /* Mostly none or one is related, and neither case should take a branch. */
        do {
            positions[found] = (uint32_t)(at + (size_t)__builtin_ctzll(bits | 1ULL << 63) / 8);
            found += bits != 0;
            bits &= bits - 1;
        } while (bits);
    }
    for (; at < count; at++) {
        positions[found] = (uint32_t)at;
        found += !(items[at] & ~summary & SUMMARY_MASK) | !(~items[at] & summary);
    }
    return found;
}

const struct signature_order KERNEL(order) = {compare, summarize, sift};
