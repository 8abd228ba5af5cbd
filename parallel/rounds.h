/* rounds.h: how ranks agree. All through a search they join one non-blocking reduction after
 * another, of their counts, levels, goals and reasons to stop. Every rank sees the same results in
 * the same order, and so draws the same conclusions. One thread at a time may call. */
#pragma once

#include "parallel/engine.h"

struct traffic {
    uint64_t sent, received; /* messages */
};

struct round_sums {
    struct traffic traffic;
    uint64_t busy, starving, running; /* ranks */
    uint64_t keys, stored, waiting, explored, transitions, bytes;
};

struct round_maxima {
    uint64_t stop, recess;
    state_id fault;
    uint64_t nearness; /* RING_LEVELS less the way from `level` to the next with states; or 0 */
    uint64_t nanoseconds;
    state_id witnesses[];
};

struct rounds {
    struct search *search;
    bool is_under_way;
    struct round_sums sums;
    struct round_maxima *maxima;

    /* From the rounds that have finished. */
    bool was_quiet; /* no rank was busy and no message in flight */
    uint64_t quiet_messages;
    bool is_exhausted;
    bool is_over; /* every rank has stopped, and every message has arrived */
    struct search_statistics statistics;

    /* These may be read at any time. */
    atomic_uint level;
    atomic_uint appeals; /* rises when unfinished messages should go out */
};

/* False if there is no memory. */
bool rounds_open(struct rounds *rounds, struct search *search, struct arena *arena);

/* The one level that all ranks are expanding, or NO_LEVEL if the order has none. */
static inline unsigned rounds_level(const struct rounds *rounds)
{
    return atomic_load_explicit(&rounds->level, memory_order_relaxed);
}

enum rank_mood { RANK_WORKING, RANK_STARVING, RANK_STOPPED };

/* `traffic.received` must count only messages whose receiver was already active. */
void rounds_join(struct rounds *rounds, struct traffic traffic, enum rank_mood mood);
/* Acts on the round under way if it has finished, and says whether it had. */
bool rounds_advance(struct rounds *rounds);
/* Once it is over, writes the result that all ranks share. */
void rounds_conclude(const struct rounds *rounds, struct search_result *result);
/* Once it is over, lets the same search go on. */
void rounds_restart(struct rounds *rounds);
