/* timed_space.h: a system and some goals as a space for the search. */
#pragma once

#include "core/reach/goal_index.h"
#include "core/reduce/reduction.h"

struct timed_space {
    struct space space;
    const struct system *system;
    const struct goal *const *goals; /* one whose formula fails to evaluate counts as reached */
    const struct goal_index *index;
    enum simd simd;
    struct reductions reduction;
    struct walks *walks; /* or NULL */
};

void timed_space_init(struct timed_space *timed, const struct system *system,
                      const struct goal *const *goals, size_t goal_count, enum simd simd);

/* Its paths must then be lifted. The space does not own the reduction. */
void timed_space_reduce(struct timed_space *timed, struct reductions reduction);

/* Gives random walks a share of a long search. A state may then stand in for a walk as the witness
 * of a goal. */
void timed_space_walk(struct timed_space *timed, struct walks *walks);

/* Why expanding the last state of the path fails; with an empty path, why the initial one does.
 * Fills `state` with the words of the state in which it did. */
struct failure timed_space_failure(const struct timed_space *timed, const struct search_path *path,
                                   uint64_t *state);
