#include "parallel/region.h"

#include "dbm/order.h"
#include "parallel/machine.h"

#include <sys/mman.h>

/* The start is committed in small steps and small pages: most searches end there. */
enum { HUGE_PAGE = 2 << 20, SMALL_START = 2 * HUGE_PAGE, SMALL_STEP = 256 << 10 };

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

bool region_open(struct region *region, uint64_t memory_limit, uint64_t address_bytes)
{
    *region = (struct region){.memory_limit = memory_limit,
                              .bytes_at_start = machine_resident_bytes(),
                              .used = CACHE_LINE / 8};
    uint64_t bytes = 8 * REFERENCE_MASK;
    bytes = memory_limit < bytes ? memory_limit + 2 * (size_t)HUGE_PAGE : bytes;
    bytes = address_bytes < bytes ? address_bytes : bytes;
    for (; bytes / HUGE_PAGE >= 2; bytes /= 2) {
        size_t size = bytes / HUGE_PAGE * HUGE_PAGE;
        char *mapping = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapping != MAP_FAILED) {
            region->mapping = mapping;
            region->mapping_bytes = size;
            region->base = (uint64_t *)(mapping + -(uintptr_t)mapping % HUGE_PAGE);
            size_t capacity = (size - HUGE_PAGE) / 8;
            region->capacity = capacity < REFERENCE_MASK ? capacity : REFERENCE_MASK;
            return true;
        }
    }
    return false;
}

/* Committed pages count in full, touched or not, beside the rest of the process. */
static bool within_limit(const struct region *region, size_t committed_bytes, size_t wanted_bytes)
{
    uint64_t others = region->bytes_at_start;
    if (committed_bytes) {
        uint64_t resident = machine_resident_bytes();
        others = resident > others + committed_bytes ? resident - committed_bytes : others;
    }
    return others + wanted_bytes <= region->memory_limit;
}

/* Threads may commit the same pages at once, to no harm. */
static bool commit(struct region *region, size_t words)
{
    size_t committed = atomic_load_explicit(&region->committed, memory_order_acquire);
    while (committed < words) {
        size_t from = 8 * committed;
        size_t to = round_up(8 * words, 8 * words < SMALL_START ? SMALL_STEP : HUGE_PAGE);
        char *base = (char *)region->base;
        if (to / 8 > region->capacity || !within_limit(region, from, to) ||
            mprotect(base + from, to - from, PROT_READ | PROT_WRITE) != 0) {
            return false;
        }
        if (from <= SMALL_START && to > SMALL_START) {
            madvise(base + SMALL_START, 8 * region->capacity - SMALL_START, MADV_HUGEPAGE);
        } else if (from > 0 && to <= SMALL_START) {
            madvise(base + from, to - from, MADV_POPULATE_WRITE); /* cheaper than a fault a page */
        }
        if (atomic_compare_exchange_strong_explicit(&region->committed, &committed, to / 8,
                                                    memory_order_acq_rel, memory_order_acquire)) {
            break;
        }
    }
    return true;
}

uint64_t *region_take(struct region *region, size_t words)
{
    words = round_up(words, CACHE_LINE / 8);
    size_t start = region_used(region);
    do {
        if (!commit(region, start + words + SIGNATURE_SLACK / 8)) {
            return NULL;
        }
    } while (!atomic_compare_exchange_weak_explicit(&region->used, &start, start + words,
                                                    memory_order_relaxed, memory_order_relaxed));
    return region->base + start;
}

void region_trim(struct region *region)
{
    if (region->mapping) {
        region->capacity = atomic_load_explicit(&region->committed, memory_order_relaxed);
        char *end = (char *)(region->base + region->capacity);
        size_t kept = (size_t)(end - (char *)region->mapping);
        munmap(end, region->mapping_bytes - kept);
        region->mapping_bytes = kept;
    }
}

void region_close(struct region *region)
{
    if (region->mapping_bytes) {
        munmap(region->mapping, region->mapping_bytes);
    }
}
