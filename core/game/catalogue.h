/* catalogue.h: numbers byte strings from 0, in the order in which they first come. For one thread,
 * or for many that only read. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NOT_LISTED UINT32_MAX

/* Zeroed, it is empty. */
struct catalogue {
    char *bytes;
    size_t *ends;    /* by item; the next starts at a multiple of 8 */
    uint64_t *slots; /* half of a hash | the item's number, plus 1 */
    size_t byte_capacity, slot_count;
    uint32_t count;
};

uint32_t catalogue_add(struct catalogue *catalogue, const void *bytes, size_t size);
uint32_t catalogue_find(const struct catalogue *catalogue, const void *bytes, size_t size);
void catalogue_add_all(struct catalogue *catalogue, const struct catalogue *other);
/* Keeps the buffers. */
void catalogue_empty(struct catalogue *catalogue);
/* Leaves it empty, and fit to be used again. */
void catalogue_release(struct catalogue *catalogue);

static inline size_t catalogue_start(const struct catalogue *catalogue, uint32_t item)
{
    return item ? (catalogue->ends[item - 1] + 7) & ~(size_t)7 : 0;
}

/* Valid until something is added. */
static inline const void *catalogue_item(const struct catalogue *catalogue, uint32_t item)
{
    return catalogue->bytes + catalogue_start(catalogue, item);
}

static inline size_t catalogue_size(const struct catalogue *catalogue, uint32_t item)
{
    return catalogue->ends[item] - catalogue_start(catalogue, item);
}
