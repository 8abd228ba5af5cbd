#include "parallel/table.h"

#include <string.h>

/* The word before a shard's slots estimates how many are taken. A large shard counts only a sample
 * of its keys, of about this size, so that threads seldom meet on the counter. */
enum { SAMPLE_SIZE = 1024, FIRST_CAPACITY = 16 };

/* The arrays that a shard outgrows add up to its size, which is about what new states can reuse. */
static size_t next_capacity(size_t capacity, size_t shard)
{
    if (!capacity) {
        /* Staggered, so that shards grow at different times and the mean load stays even. */
        return FIRST_CAPACITY + shard % FIRST_CAPACITY;
    }
    size_t next = 2 * capacity;
    return next < TAG_MASK ? next : TAG_MASK;
}

static void freeze(_Atomic uint64_t *slots, size_t capacity)
{
    for (size_t i = 0; i < capacity; i++) {
        atomic_fetch_or_explicit(&slots[i], SLOT_FROZEN, memory_order_relaxed);
    }
}

/* Returns the number of keys. */
static size_t copy_slots(uint64_t *to, size_t to_capacity, _Atomic uint64_t *from, size_t capacity)
{
    memset(to, 0, to_capacity * sizeof *to);
    size_t count = 0;
    for (size_t i = 0; i < capacity; i++) {
        uint64_t slot = atomic_load_explicit(&from[i], memory_order_acquire);
        if (slot > SLOT_FROZEN) {
            size_t index = home_slot(slot, to_capacity);
            while (to[index]) {
                index = index + 1 < to_capacity ? index + 1 : 0;
            }
            to[index] = slot & ~(uint64_t)SLOT_FROZEN;
            count++;
        }
    }
    return count;
}

/* Once its slots are frozen the shard cannot change, so every thread that needs it replaced can
 * make the same copy, and none waits for another. False if there is no memory. */
static __attribute__((noinline)) bool grow(struct table *table, struct heap *heap,
                                           const struct probe *probe, size_t number)
{
    _Atomic uint64_t *shard = &table->shards[number];
    if (atomic_load_explicit(shard, memory_order_relaxed) != probe->shard) {
        return true;
    }
    size_t old_capacity = shard_capacity(probe->shard);
    size_t capacity = next_capacity(old_capacity, number);
    uint64_t *array = capacity > old_capacity ? arena_allocate(&heap->arena, 1 + capacity) : NULL;
    if (!array) {
        return false;
    }
    if (!heap_is_alone(heap)) {
        freeze(probe->slots, old_capacity);
    }
    array[0] = copy_slots(array + 1, capacity, probe->slots, old_capacity);
    uint64_t grown = (uint64_t)(array + 1 - table->base) << SLOT_SHIFT | capacity;
    if (!heap_publish(heap, shard, probe->shard, grown)) {
        arena_release(&heap->arena, array, 1 + capacity);
    } else if (old_capacity) {
        epoch_retire(heap, (void *)(probe->slots - 1), 1 + old_capacity);
    }
    return true;
}

/* True for the one key that takes the shard past three quarters full. */
static bool count_key(const struct heap *heap, const struct probe *probe, uint64_t hash)
{
    size_t capacity = shard_capacity(probe->shard);
    uint64_t weight = UINT64_C(1) << (63 - __builtin_clzll(capacity / SAMPLE_SIZE | 1));
    if (hash & (weight - 1)) {
        return false;
    }
    uint64_t before = heap_add(heap, probe->slots - 1, weight);
    uint64_t most = capacity - capacity / 4;
    return before < most && before + weight >= most;
}

enum claim table_claim(struct table *table, struct heap *heap, const struct probe *probe,
                       uint64_t hash, uint64_t expected, uint64_t reference)
{
    if (probe->index < shard_capacity(probe->shard)) {
        _Atomic uint64_t *slot = &probe->slots[probe->index];
        uint64_t tag = hash & TAG_MASK;
        if (heap_publish(heap, slot, expected ? expected << SLOT_SHIFT | tag : 0,
                         reference << SLOT_SHIFT | tag)) {
            if (!expected && count_key(heap, probe, hash)) {
                /* Without memory the shard just fills up, and that claim fails. */
                grow(table, heap, probe, shard_number(hash));
            }
            return CLAIM_WON;
        }
        if (!(atomic_load_explicit(slot, memory_order_relaxed) & SLOT_FROZEN)) {
            return CLAIM_LOST;
        }
    }
    return grow(table, heap, probe, shard_number(hash)) ? CLAIM_LOST : CLAIM_NO_MEMORY;
}

uint64_t table_bytes(const struct table *table)
{
    uint64_t slots = 0;
    for (size_t i = 0; i < 1 << SHARD_BITS; i++) {
        slots += shard_capacity(atomic_load_explicit(&table->shards[i], memory_order_relaxed));
    }
    return slots * sizeof(uint64_t);
}
