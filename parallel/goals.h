/* goals.h: which goals have been reached, as far as this rank knows. Any thread may call. */
#pragma once

#include "parallel/search.h"

struct goals {
    size_t count, required; /* the required ones come first */
    atomic_size_t reached_count, open_required;
    _Atomic state_id *witnesses; /* the first state known here to reach each goal */
    _Atomic uint32_t *arrivals;  /* one more than each reached goal, in order; then 0 */
};

/* True if `state` is the first for that goal. */
static inline bool goals_reach(struct goals *goals, size_t goal, state_id state)
{
    state_id none = NO_STATE;
    if (!atomic_compare_exchange_strong_explicit(&goals->witnesses[goal], &none, state,
                                                 memory_order_relaxed, memory_order_relaxed)) {
        return false;
    }
    size_t place = atomic_fetch_add_explicit(&goals->reached_count, 1, memory_order_relaxed);
    atomic_store_explicit(&goals->arrivals[place], (uint32_t)goal + 1, memory_order_relaxed);
    atomic_fetch_sub_explicit(&goals->open_required, goal < goals->required, memory_order_release);
    return true;
}

static inline state_id goals_witness(const struct goals *goals, size_t goal)
{
    return atomic_load_explicit(&goals->witnesses[goal], memory_order_relaxed);
}

/* Clears the bits of the goals that were reached after the first `*known`, and counts them. */
static inline void goals_strike_reached(const struct goals *goals, uint64_t *open, size_t *known)
{
    for (uint32_t next;
         (next = atomic_load_explicit(&goals->arrivals[*known], memory_order_relaxed)); ++*known) {
        open[(next - 1) / 64] &= ~(UINT64_C(1) << (next - 1) % 64);
    }
}

static inline bool goals_all_reached(const struct goals *goals)
{
    return goals->required && !atomic_load_explicit(&goals->open_required, memory_order_acquire);
}
