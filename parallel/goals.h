/* goals.h: which goals have been reached, as far as this rank knows. Any thread may call. */
#pragma once

#include "parallel/search.h"

struct goals {
    size_t count, required; /* the required ones come first */
    atomic_size_t open_count, open_required;
    _Atomic state_id *witnesses; /* the first state known here to reach each goal */
};

/* True if `state` is the first for that goal. */
static inline bool goals_reach(struct goals *goals, size_t goal, state_id state)
{
    state_id none = NO_STATE;
    if (!atomic_compare_exchange_strong_explicit(&goals->witnesses[goal], &none, state,
                                                 memory_order_relaxed, memory_order_relaxed)) {
        return false;
    }
    atomic_fetch_sub_explicit(&goals->open_count, 1, memory_order_release);
    atomic_fetch_sub_explicit(&goals->open_required, goal < goals->required, memory_order_release);
    return true;
}

static inline state_id goals_witness(const struct goals *goals, size_t goal)
{
    return atomic_load_explicit(&goals->witnesses[goal], memory_order_relaxed);
}

static inline size_t goals_open(const struct goals *goals)
{
    return atomic_load_explicit(&goals->open_count, memory_order_acquire);
}

static inline bool goals_all_reached(const struct goals *goals)
{
    return goals->required && !atomic_load_explicit(&goals->open_required, memory_order_acquire);
}
