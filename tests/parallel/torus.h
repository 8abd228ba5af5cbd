/* torus.h: a state space whose size is known in closed form.
 *
 * A key is a point of a torus, and steps along any axis. A signature holds tokens in a few lanes:
 * it starts empty, may gain a token up to a total, and may move one to the next lane. So every
 * point is reached, and its uncovered signatures are all the ways to place the full total. */
#pragma once

#include "parallel/search.h"

enum { TORUS_GOALS = 70 };

struct torus {
    uint64_t side;
    size_t axes;  /* a word of the key each */
    size_t lanes; /* a byte each */
    unsigned tokens;
    size_t key_padding;       /* constant words after the axes */
    size_t signature_padding; /* constant bytes after the lanes, at even points only */
    bool is_star;             /* the origin also steps to every point of the first axis */
    long nanoseconds;         /* that each expansion sleeps */

    /* Goal g is the point with every coordinate goals[g], with any signature. */
    size_t goal_count;
    uint64_t goals[TORUS_GOALS];
    uint64_t fault; /* unless 0, the point with every coordinate this cannot be expanded */
    bool fails_at_once;
    atomic_int *interrupt; /* if not NULL, is raised by the thousandth expansion */

    /* Counted in this process. */
    atomic_uint_fast64_t new_keys, expansions, open_workers;
};

struct space torus_space(struct torus *torus);
uint64_t torus_keys(const struct torus *torus);
uint64_t torus_uncovered(const struct torus *torus);

bool torus_is_at(const struct torus *torus, const uint64_t *key, uint64_t coordinate);
/* Whether the path starts at the initial state and takes only steps of the space. */
bool torus_allows(struct torus *torus, const struct search_path *path);
