/* region.h: the memory of one search: a reserved range of addresses, committed as it fills.
 *
 * Sizes are in 8-byte words. A reference is a word's offset in the region; the first cache line
 * always holds zeros. SIGNATURE_SLACK bytes after anything handed out are readable. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { REFERENCE_BITS = 36, CACHE_LINE = 64 };
#define REFERENCE_MASK ((UINT64_C(1) << REFERENCE_BITS) - 1)

/* A region checks the memory limit as it grows. What others allocate is looked at this often. */
#define MEMORY_CHECK_SECONDS 0.02

struct region {
    uint64_t *base;
    size_t capacity;
    uint64_t memory_limit;   /* bytes, for the whole process */
    uint64_t bytes_at_start; /* resident before the region was used */
    void *mapping;
    size_t mapping_bytes;
    atomic_size_t used;
    atomic_size_t committed;
};

static inline size_t words_for(size_t bytes)
{
    return (bytes + 7) / 8;
}

/* Reserves at most `address_bytes`. Even on failure the region must be closed. */
bool region_open(struct region *region, uint64_t memory_limit, uint64_t address_bytes);
/* Thread-safe. Zeros that start a cache line, or NULL if the process would pass its limit. */
uint64_t *region_take(struct region *region, size_t words);
/* Gives back the addresses that were never used. Nothing can be taken afterwards. */
void region_trim(struct region *region);
void region_close(struct region *region);

static inline size_t region_used(const struct region *region)
{
    return atomic_load_explicit(&region->used, memory_order_relaxed);
}
