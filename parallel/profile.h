/* profile.h: where the time and the bytes of this rank's searches went. Start from a zeroed one. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

enum profile_count {
    /* Nanoseconds, summed over threads and searches. */
    PROFILE_IDLE, /* waiting for work, for room or for other ranks */
    PROFILE_GENERATING,
    PROFILE_STORING, /* with the test of goals */
    PROFILE_EXCHANGING,
    /* Summed over searches. */
    PROFILE_EXPLORED,
    PROFILE_TRANSITIONS,
    PROFILE_MESSAGES,
    PROFILE_SENT_BYTES,
    /* Of the search that took the most bytes. */
    PROFILE_STORED,
    PROFILE_TABLE_BYTES,
    PROFILE_STATE_BYTES, /* all the rest: states, edges, waiting lists and buffers */
    PROFILE_COUNTS,
};

struct profile {
    _Atomic uint64_t counts[PROFILE_COUNTS];
};

static inline void profile_add(struct profile *profile, enum profile_count count, uint64_t amount)
{
    if (profile) {
        atomic_fetch_add_explicit(&profile->counts[count], amount, memory_order_relaxed);
    }
}
