/* space.h: a state space as the search sees it.
 *
 * A state is a key, compared for equality, and a signature, ordered by covering. Both are plain
 * bytes that mean the same on every rank. */
#pragma once

#include "dbm/order.h"

#include <stdbool.h>

/* A successor's `level` steers the default order. It is a distance from its source, plus at most
 * one of the two flags. States are expanded by their distance from the start, but the greatest of
 * their keys first: nothing can cover those, so no work on them is wasted. */
enum {
    LEVEL_MAX_DISTANCE = 255,
    LEVEL_GREATEST_IF_SOURCE_IS = 256,
    LEVEL_GREATEST = 512,
    SPACE_LEVELS = 1024,
};

/* One generated state: `key_words` words of key, then the signature, padded to a whole word. */
struct successor {
    uint32_t signature_bytes;
    uint32_t level;
    uint64_t words[];
};

/* At least one. States are a few words long, which a call to memcpy would take longer over. */
static inline void copy_words(uint64_t *restrict to, const uint64_t *restrict from, size_t count)
{
    to[0] = from[0];
    for (size_t i = 1; i < count; i++) {
        to[i] = from[i];
        __asm__(""); /* or the compiler makes it one */
    }
}

/* Where a space writes states, back to back. */
struct batch {
    char *next;
    /* A successor of the largest size, and SIGNATURE_SLACK more, may start anywhere up to here. */
    char *limit;
    /* Takes what was written and makes room. False if the search wants no more states. */
    bool (*drain)(struct batch *batch);
    /* For a space that works long without writing; may be NULL. False as for `drain`. */
    bool (*goes_on)(struct batch *batch);
};

static inline struct successor *batch_slot(struct batch *batch)
{
    return (struct successor *)batch->next;
}

static inline size_t successor_bytes(const struct successor *successor, size_t key_words)
{
    return sizeof *successor + 8 * key_words + ((successor->signature_bytes + 7) & ~(size_t)7);
}

/* Keeps the state written at batch_slot. On false the space should stop generating. */
static inline bool batch_commit(struct batch *batch, size_t key_words)
{
    batch->next += successor_bytes(batch_slot(batch), key_words);
    return batch->next <= batch->limit || batch->drain(batch);
}

/* The `drain` of a batch with room for one state that nobody wants. */
static inline bool batch_discard(struct batch *batch)
{
    batch->next = batch->limit;
    return true;
}

/* For a callback that works long and has no batch to ask. Once this is false, the search that runs
 * on this thread has been cut short and the callback's result does not matter. */
bool space_work_goes_on(void);

/* The length of the columns that a key's signatures end in. It only helps to store them in less. */
struct column_hint {
    size_t (*column_bytes)(const void *context, const uint64_t *key); /* or NULL */
    const void *context;
};

struct space {
    size_t key_words; /* at least 1 */
    size_t max_signature_bytes;
    const struct signature_order *order;
    struct column_hint columns;

    /* Each thread gets its own worker, made on that thread. */
    void *shared;
    void *(*open)(void *shared);
    void (*close)(void *worker);

    /* These return false on a fault in the model, which ends the search. They are deterministic,
     * so the client learns the cause by expanding the reported state again. */
    bool (*initial)(void *worker, struct batch *out);
    bool (*expand)(void *worker, const uint64_t *key, const void *signature, struct batch *out);

    /* Called for each state that is stored, perhaps from within `drain`; may be NULL. `open` has a
     * bit for each goal not yet reached. Writes the numbers of those that this state reaches to
     * `reached`, and returns how many. */
    size_t goal_count;
    size_t optional_goals; /* the search does not go on for the sake of this many last goals */
    size_t (*test)(void *worker, const uint64_t *key, const void *signature, bool is_new_key,
                   const uint64_t *open, uint32_t *reached);
};
