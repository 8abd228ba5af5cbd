/* hash.h: hashing and comparing keys, which have at least one word. A hash is the same on every
 * rank. */
#pragma once

#include <stdbool.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Up to here a multiplication for each word takes half the instructions of XXH3. */
enum { SHORT_KEY_WORDS = 3 };

/* The fractions of pi, the golden ratio and e. */
#define HASH_PI 0x243f6a8885a308d3U
#define HASH_GOLDEN 0x9e3779b97f4a7c15U
#define HASH_E 0xb7e151628aed2a6bU

static inline uint64_t fold_product(uint64_t first, uint64_t second)
{
    __uint128_t product = (__uint128_t)first * second;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_key(const uint64_t *key, size_t key_words)
{
    if (key_words > SHORT_KEY_WORDS) {
        return XXH3_64bits(key, 8 * key_words);
    }
    uint64_t hash = fold_product(key[0] ^ HASH_PI, HASH_GOLDEN);
    for (size_t i = 1; i < key_words; i++) {
        hash = fold_product(hash ^ key[i], HASH_GOLDEN);
    }
    return fold_product(hash, HASH_E);
}

static inline bool same_key(const uint64_t *first, const uint64_t *second, size_t key_words)
{
    uint64_t differences = first[0] ^ second[0];
    for (size_t i = 1; i < key_words; i++) {
        differences |= first[i] ^ second[i];
    }
    return differences == 0;
}
