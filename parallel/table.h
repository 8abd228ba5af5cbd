/* table.h: a lock-free set of references to keys, in shards that grow by themselves.
 *
 * Of a key's hash, the low TAG_BITS choose its slot and are kept there beside the reference, so
 * growing reads no key. The next SHARD_BITS choose the shard, and the rest the rank. */
#pragma once

#include "parallel/epoch.h"

enum {
    /* A slot is reference | SLOT_FROZEN | tag. It is empty if the reference is 0. */
    SLOT_SHIFT = 64 - REFERENCE_BITS,
    TAG_BITS = SLOT_SHIFT - 1,
    TAG_MASK = (1 << TAG_BITS) - 1,
    SLOT_FROZEN = 1 << TAG_BITS, /* it will not change, since its shard is being replaced */
    SHARD_BITS = 8,
    TABLE_HASH_BITS = TAG_BITS + SHARD_BITS,
};

/* All zeros but for `base` is an empty table. */
struct table {
    uint64_t *base;
    /* The reference of the slots, and below SLOT_SHIFT their number. */
    _Atomic uint64_t shards[1 << SHARD_BITS];
};

/* A place in the run of slots where a hash may be. */
struct probe {
    uint64_t shard;
    _Atomic uint64_t *slots;
    size_t index;
    bool wrapped;
};

static inline size_t shard_number(uint64_t hash)
{
    return (hash >> TAG_BITS) % (1 << SHARD_BITS);
}

static inline size_t shard_capacity(uint64_t shard)
{
    return shard & TAG_MASK;
}

static inline size_t home_slot(uint64_t hash, size_t capacity)
{
    return (hash & TAG_MASK) * capacity >> TAG_BITS;
}

static inline struct probe table_probe(const struct table *table, uint64_t hash)
{
    uint64_t shard = atomic_load_explicit(&table->shards[shard_number(hash)], memory_order_acquire);
    return (struct probe){.shard = shard,
                          .slots = (_Atomic uint64_t *)table->base + (shard >> SLOT_SHIFT),
                          .index = home_slot(hash, shard_capacity(shard))};
}

static inline void table_prefetch(const struct table *table, uint64_t hash)
{
    struct probe probe = table_probe(table, hash);
    __builtin_prefetch(&probe.slots[probe.index]);
    __builtin_prefetch(&probe.slots[probe.index] + CACHE_LINE / 8); /* a run is often that long */
}

/* The reference in one of the first slots of the run that has this hash's tag, or 0. It takes no
 * branch, since none could be predicted. */
static inline uint64_t table_guess(const struct table *table, uint64_t hash)
{
    enum { SLOTS = 4 };
    struct probe probe = table_probe(table, hash);
    size_t last_start = shard_capacity(probe.shard) - SLOTS; /* an empty shard is the first zeros */
    _Atomic uint64_t *slots = probe.slots + (probe.index < last_start ? probe.index : last_start);
    uint64_t guess = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < SLOTS; i++) {
        uint64_t slot = atomic_load_explicit(&slots[i], memory_order_acquire);
        guess = __builtin_expect_with_probability(((slot ^ hash) & TAG_MASK) == 0, 1, 0.5) ? slot
                                                                                           : guess;
    }
    return guess >> SLOT_SHIFT;
}

/* False after the whole of a full shard. */
static inline bool probe_step(struct probe *probe)
{
    if (++probe->index < shard_capacity(probe->shard)) {
        return true;
    }
    if (probe->wrapped) {
        return false;
    }
    probe->wrapped = true;
    probe->index = 0;
    return true;
}

/* Moves to the next slot with this hash's tag and returns its reference. At the end of the run it
 * returns 0. */
static inline uint64_t probe_match(struct probe *probe, uint64_t hash)
{
    do {
        uint64_t slot = atomic_load_explicit(&probe->slots[probe->index], memory_order_acquire);
        if (((slot ^ hash) & TAG_MASK) == 0 || slot <= SLOT_FROZEN) {
            return slot >> SLOT_SHIFT;
        }
    } while (probe_step(probe));
    return 0;
}

/* Whether the probe's slot has been frozen, since its shard is being copied. */
static inline bool probe_is_frozen(const struct probe *probe)
{
    return probe->index < shard_capacity(probe->shard) &&
           (atomic_load_explicit(&probe->slots[probe->index], memory_order_relaxed) & SLOT_FROZEN);
}

enum claim {
    CLAIM_WON,
    CLAIM_LOST,     /* to another thread; try again */
    CLAIM_NEEDLESS, /* only in the store: the state is covered, or put aside */
    CLAIM_NO_MEMORY,
};

/* Publishes `reference` in the slot where probe_match found `expected`, which may be 0. After a
 * loss, probe again from the start. */
enum claim table_claim(struct table *table, struct heap *heap, const struct probe *probe,
                       uint64_t hash, uint64_t expected, uint64_t reference);

uint64_t table_bytes(const struct table *table);
