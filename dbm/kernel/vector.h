/* vector.h: the vectors that the kernel text is written in. All that differs between instruction
 * sets is here. The build defines VECTOR_BYTES, LANE_BYTES and BUILD_NAME. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PASTE_TOKENS(a, b) a##b
#define PASTE(a, b) PASTE_TOKENS(a, b)
#define KERNEL(name) PASTE(name##_, BUILD_NAME)
#define INLINE static inline __attribute__((always_inline))

#if LANE_BYTES == 1
#define LANE_BITS 8
#elif LANE_BYTES == 2
#define LANE_BITS 16
#elif LANE_BYTES == 4
#define LANE_BITS 32
#else
#define LANE_BITS 64
#endif

typedef PASTE(PASTE(int, LANE_BITS), _t) lane __attribute__((may_alias));
typedef PASTE(PASTE(uint, LANE_BITS), _t) unsigned_lane;
#define LANE_MAX PASTE(PASTE(INT, LANE_BITS), _MAX)
#define LANE_MIN PASTE(PASTE(INT, LANE_BITS), _MIN)
enum { LANES = VECTOR_BYTES / LANE_BYTES };

typedef lane vec __attribute__((vector_size(VECTOR_BYTES)));
typedef unsigned_lane unsigned_vec __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t word_vec __attribute__((vector_size(VECTOR_BYTES)));
typedef vec unaligned_vec __attribute__((aligned(1), may_alias));

/* Bytes are shuffled within blocks of 16, which every instruction set can do. */
enum { BLOCK_BYTES = 16, BLOCKS = VECTOR_BYTES / BLOCK_BYTES };
typedef uint8_t block __attribute__((vector_size(BLOCK_BYTES)));
typedef block unaligned_block __attribute__((aligned(1), may_alias));

#ifndef VECTOR_PORTABLE
#ifdef EMULATE_AVX512
#include <simde/x86/avx512.h>
#define NATIVE(name) PASTE(simde_mm512_, name)
typedef simde__m512i native_vec;
#else
#include <immintrin.h>
#if VECTOR_BYTES == 16
#define NATIVE(name) PASTE(_mm_, name)
typedef __m128i native_vec;
#elif VECTOR_BYTES == 32
#define NATIVE(name) PASTE(_mm256_, name)
typedef __m256i native_vec;
#else
#define NATIVE(name) PASTE(_mm512_, name)
typedef __m512i native_vec;
#endif
#endif
#define LANEWISE(name, a, b) ((vec)NATIVE(PASTE(name, LANE_BITS))((native_vec)(a), (native_vec)(b)))
#endif

INLINE vec vec_splat(lane value)
{
    return (vec){0} + value;
}

/* Lane i holds i. */
INLINE vec vec_iota(void)
{
    static const lane numbers[64] = {
        0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
        22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43,
        44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};
    return *(const unaligned_vec *)numbers;
}

/* Lanes of `mask` are all ones or all zeros, as comparisons give them. */
INLINE vec vec_select(vec mask, vec chosen, vec otherwise)
{
    return (mask & chosen) | (~mask & otherwise);
}

/* Wraps, so that lanes which hold nothing may hold anything. */
INLINE vec vec_add(vec a, vec b)
{
    return (vec)((unsigned_vec)a + (unsigned_vec)b);
}

/* AVX2 has no minimum of 64-bit lanes. */
#if defined(VECTOR_PORTABLE) || (LANE_BYTES == 8 && VECTOR_BYTES < 64)

INLINE vec vec_min(vec a, vec b)
{
    return vec_select((vec)(a < b), a, b);
}

INLINE vec vec_max(vec a, vec b)
{
    return vec_select((vec)(a > b), a, b);
}

INLINE vec vec_min_unsigned(vec a, vec b)
{
    return vec_select((vec)((unsigned_vec)a < (unsigned_vec)b), a, b);
}

#else

INLINE vec vec_min(vec a, vec b)
{
    return LANEWISE(min_epi, a, b);
}

INLINE vec vec_max(vec a, vec b)
{
    return LANEWISE(max_epi, a, b);
}

INLINE vec vec_min_unsigned(vec a, vec b)
{
    return LANEWISE(min_epu, a, b);
}

#endif

#ifdef VECTOR_PORTABLE

INLINE uint64_t vec_byte_mask(vec mask)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "keys and lanes are little-endian");
    /* Each byte keeps a bit of its own, and the product sums them in the top byte. */
    word_vec bits = ((word_vec)mask & 0x8040201008040201U) * 0x0101010101010101U >> 56;
    return bits[0] | bits[1] << 8;
}

INLINE uint64_t vec_word_mask(vec mask)
{
    return (((word_vec)mask)[0] & 1) | (((word_vec)mask)[1] & 2);
}

INLINE bool block_is_zero(block value)
{
    return !(((word_vec)value)[0] | ((word_vec)value)[1]);
}

INLINE vec vec_shuffle_blocks(vec value, vec indices)
{
    block result;
    for (int i = 0; i < BLOCK_BYTES; i++) {
        result[i] = ((block)value)[((block)indices)[i] % BLOCK_BYTES];
    }
    return (vec)result;
}

#else

/* A bit for each byte of a comparison's result. */
INLINE uint64_t vec_byte_mask(vec mask)
{
#if VECTOR_BYTES == 64
    return NATIVE(movepi8_mask)((native_vec)mask);
#else
    return (uint32_t)NATIVE(movemask_epi8)((native_vec)mask);
#endif
}

/* Likewise, a bit for each 64-bit word. */
INLINE uint64_t vec_word_mask(vec mask)
{
#if VECTOR_BYTES == 64
    return NATIVE(test_epi64_mask)((native_vec)mask, (native_vec)mask);
#else
    typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
    return (uint32_t)NATIVE(movemask_pd)((doubles)mask);
#endif
}

INLINE bool block_is_zero(block value)
{
    return _mm_testz_si128((__m128i)value, (__m128i)value);
}

/* Each byte of `indices`, below 16, picks a byte of the same block of `value`. */
INLINE vec vec_shuffle_blocks(vec value, vec indices)
{
    return (vec)NATIVE(shuffle_epi8)((native_vec)value, (native_vec)indices);
}

#endif

/* The bits of a byte mask that stand for the first byte of a lane. */
#define LANE_STARTS (UINT64_MAX / ((1U << LANE_BYTES) - 1))

/* These go through registers: a vector loaded from smaller stores would wait for them. */
#if VECTOR_BYTES == 16

INLINE vec vec_from_blocks(const block *blocks)
{
    return (vec)blocks[0];
}

#elif VECTOR_BYTES == 32

INLINE vec vec_from_blocks(const block *blocks)
{
    return (vec)_mm256_set_m128i((__m128i)blocks[1], (__m128i)blocks[0]);
}

#else

INLINE vec vec_from_blocks(const block *blocks)
{
    native_vec whole = NATIVE(castsi128_si512)((__m128i)blocks[0]);
    whole = NATIVE(inserti32x4)(whole, (__m128i)blocks[1], 1);
    whole = NATIVE(inserti32x4)(whole, (__m128i)blocks[2], 2);
    return (vec)NATIVE(inserti32x4)(whole, (__m128i)blocks[3], 3);
}

#endif

INLINE block vec_block(vec value, int index)
{
    union {
        vec whole;
        block blocks[BLOCKS];
    } parts = {value};
    return parts.blocks[index];
}

/* The bits that are set in some word. */
INLINE uint64_t vec_word_union(word_vec words)
{
    typedef uint64_t word_pair __attribute__((vector_size(BLOCK_BYTES)));
    word_pair pair = {0};
#pragma GCC unroll 4
    for (int i = 0; i < BLOCKS; i++) {
        pair |= (word_pair){words[2 * i], words[2 * i + 1]};
    }
    return pair[0] | pair[1];
}

/* For loads that run past their data into bytes whose values are then ignored. */
#define OVERREADING static inline __attribute__((no_sanitize("address", "thread")))

OVERREADING vec vec_load_beyond(const void *data)
{
    return *(const unaligned_vec *)data;
}

OVERREADING block block_load_beyond(const void *data)
{
    return *(const unaligned_block *)data;
}
