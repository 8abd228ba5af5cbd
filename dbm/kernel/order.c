#include "dbm/order.h"

#include "dbm/kernel/vector.h"

#define SUMMARY_MASK ((1U << SUMMARY_BITS) - 1)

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

/* Bit i of `bits` goes to bit (i + first) mod SUMMARY_BITS. */
INLINE uint32_t fold(uint64_t bits, size_t first)
{
    uint64_t turned = ((bits | bits >> SUMMARY_BITS | bits >> 2 * SUMMARY_BITS) & SUMMARY_MASK)
                      << (first % SUMMARY_BITS);
    return (turned | turned >> SUMMARY_BITS) & SUMMARY_MASK;
}

static uint32_t summarize(const void *signature, const void *pivot, size_t bytes)
{
    uint32_t summary = 0;
    for (size_t at = 0; at < bytes; at += VECTOR_BYTES) {
        vec a = vec_load_beyond((const char *)signature + at);
        vec b = vec_load_beyond((const char *)pivot + at);
        uint64_t above = vec_byte_mask((vec)(a > b)) & first_bytes(bytes - at);
        summary |= fold(lane_mask(above), at / LANE_BYTES);
    }
    return summary;
}

static size_t sift(const uint64_t *items, size_t count, uint32_t summary, uint32_t *positions)
{
    typedef uint64_t item_vec __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));
    typedef uint32_t half_vec __attribute__((vector_size(VECTOR_BYTES)));
    enum { ITEMS = VECTOR_BYTES / sizeof *items };
    const uint64_t item_starts = 0x0101010101010101U;
    uint32_t others = ~summary & SUMMARY_MASK;
    size_t found = 0;
    size_t at = 0;
    for (; at + ITEMS <= count; at += ITEMS) {
        half_vec halves = (half_vec) * (const item_vec *)(items + at);
        vec related = (vec)((halves & others) == 0) | (vec)((~halves & summary) == 0);
        for (uint64_t bits = vec_byte_mask(related) & item_starts; bits; bits &= bits - 1) {
            positions[found++] = (uint32_t)(at + (size_t)__builtin_ctzll(bits) / sizeof *items);
        }
    }
    for (; at < count; at++) {
        positions[found] = (uint32_t)at;
        found += !(items[at] & others) | !(~items[at] & summary);
    }
    return found;
}

const struct signature_order KERNEL(order) = {compare, summarize, sift};
