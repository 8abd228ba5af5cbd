/* backlog.h: one thread's candidates whose shard of the table another thread is copying. Helping
 * with the copy would repeat that thread's work, and every thread meets the shard within
 * microseconds. So they are put aside while there is room, and the thread goes on. */
#pragma once

#include "parallel/table.h"

struct candidate;

/* All zeros is empty. */
struct backlog {
    struct candidate *candidates; /* NULL until needed */
    uint64_t *words;
    size_t count, used_words;
    /* The shard that the last one waits for, and what it was then. */
    size_t shard_number;
    uint64_t shard;
};

/* Copies a candidate of this many words, for which `probe` was made. False if there is no room. */
bool backlog_add(struct backlog *backlog, struct arena *arena, const struct candidate *candidate,
                 size_t words, const struct probe *probe);

static inline bool backlog_is_due(const struct backlog *backlog, const struct table *table)
{
    return backlog->count && atomic_load_explicit(&table->shards[backlog->shard_number],
                                                  memory_order_relaxed) != backlog->shard;
}
