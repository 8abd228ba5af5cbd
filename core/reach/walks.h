/* walks.h: random walks that look for the goals of a search, beside it or in its place. A walk has
 * a number, from which any rank can repeat it, and it counts only if its trace replays. */
#pragma once

#include "core/reach/goal_index.h"
#include "core/reach/reach.h"

/* Shared by the threads of a rank. */
struct walks {
    const struct system *system;
    const struct goal *const *goals;
    struct reach_question *const *questions;
    size_t count;
    const struct goal_index *index;
    bool seeks_deadlock;
    enum simd simd;
    uint64_t seed;
    struct transport *transport;
    _Atomic uint64_t *finders; /* by goal: the number of a walk that reaches it, or 0 */
    _Atomic uint64_t steps;
    atomic_uint hikers;
    GAsyncQueue *resting; /* hikers */
};

struct walks *walks_new(const struct system *system, const struct goal *const *goals,
                        struct reach_question *const *questions, size_t count,
                        const struct check_settings *settings);
void walks_free(struct walks *walks);

/* Takes walks on one thread. */
struct hiker;

struct hiker *hiker_new(struct walks *walks);
/* Keeps a hiker, which may be NULL, for a later search to go on with. */
void hiker_rest(struct hiker *hiker);
/* NULL if none rests. */
struct hiker *hiker_resume(struct walks *walks);
uint64_t hiker_steps(const struct hiker *hiker);
/* Goes on for that many steps. The rest is as for `test` in struct space. */
size_t hiker_go(struct hiker *hiker, size_t steps, const uint64_t *open, uint32_t *reached);

/* These are collective. */

/* The replayed trace of a walk that has reached the goal on some rank, or NULL. */
struct trace *walks_witness(struct walks *walks, size_t goal);
/* Walks until all goals are reached, on all threads and ranks, for about `most_steps` in all. Gives
 * the unknown answer for the goals that have no witness then. */
struct answer walks_run(struct walks *walks, uint64_t most_steps,
                        const struct search_settings *settings);
