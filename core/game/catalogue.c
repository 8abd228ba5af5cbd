#include "core/game/catalogue.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_SLOTS = 16 };

static bool holds(const struct catalogue *self, uint32_t item, const void *bytes, size_t size)
{
    return catalogue_size(self, item) == size &&
           (size == 0 || memcmp(catalogue_item(self, item), bytes, size) == 0);
}

/* The slot of these bytes, or the empty one where they belong. */
static uint64_t *slot_of(const struct catalogue *self, uint32_t hash, const void *bytes,
                         size_t size)
{
    for (size_t index = hash;; index++) {
        uint64_t *slot = &self->slots[index & (self->slot_count - 1)];
        if (!*slot || (*slot >> 32 == hash && holds(self, (uint32_t)*slot - 1, bytes, size))) {
            return slot;
        }
    }
}

static void double_slots(struct catalogue *self)
{
    size_t count = MAX(2 * self->slot_count, FIRST_SLOTS);
    uint64_t *slots = g_new0(uint64_t, count);
    for (size_t i = 0; i < self->slot_count; i++) {
        size_t index = self->slots[i] >> 32;
        while (self->slots[i] && slots[index & (count - 1)]) {
            index++;
        }
        slots[index & (count - 1)] |= self->slots[i];
    }
    g_free(self->slots);
    self->slots = slots;
    self->slot_count = count;
    self->ends = g_renew(size_t, self->ends, count / 2);
}

uint32_t catalogue_add(struct catalogue *catalogue, const void *bytes, size_t size)
{
    if (catalogue->count == catalogue->slot_count / 2) {
        double_slots(catalogue);
    }
    uint32_t hash = (uint32_t)XXH3_64bits(bytes, size);
    uint64_t *slot = slot_of(catalogue, hash, bytes, size);
    if (*slot) {
        return (uint32_t)*slot - 1;
    }
    size_t start = catalogue_start(catalogue, catalogue->count);
    if (start + size >= catalogue->byte_capacity) {
        catalogue->byte_capacity = 2 * (start + size) + 8;
        catalogue->bytes = g_realloc(catalogue->bytes, catalogue->byte_capacity);
    }
    if (size) {
        memcpy(catalogue->bytes + start, bytes, size);
    }
    catalogue->ends[catalogue->count] = start + size;
    *slot = (uint64_t)hash << 32 | ++catalogue->count;
    return catalogue->count - 1;
}

uint32_t catalogue_find(const struct catalogue *catalogue, const void *bytes, size_t size)
{
    if (catalogue->count == 0) {
        return NOT_LISTED;
    }
    return (uint32_t)*slot_of(catalogue, (uint32_t)XXH3_64bits(bytes, size), bytes, size) - 1;
}

void catalogue_add_all(struct catalogue *catalogue, const struct catalogue *other)
{
    for (uint32_t i = 0; i < other->count; i++) {
        catalogue_add(catalogue, catalogue_item(other, i), catalogue_size(other, i));
    }
}

void catalogue_empty(struct catalogue *catalogue)
{
    /* Wiping a table that has been far larger would cost more than growing it again. */
    if (catalogue->slot_count > 8 * (size_t)catalogue->count + FIRST_SLOTS) {
        g_clear_pointer(&catalogue->slots, g_free);
        catalogue->slot_count = 0;
    } else if (catalogue->count) {
        memset(catalogue->slots, 0, catalogue->slot_count * sizeof *catalogue->slots);
    }
    catalogue->count = 0;
}

void catalogue_release(struct catalogue *catalogue)
{
    g_free(catalogue->bytes);
    g_free(catalogue->ends);
    g_free(catalogue->slots);
    *catalogue = (struct catalogue){0};
}
