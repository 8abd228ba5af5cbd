/* arena.h: a game as a graph of the engine, built by its search and solved by its attractor.
 *
 * With a budget of work, each rank does it all by itself on one thread, so that where the budget
 * ends is the same in every run. Without, threads and ranks share it. Either way the calls are
 * collective, and stop the pace on every rank or on none. */
#pragma once

#include "core/game/game.h"
#include "core/reach/pace.h"

#define ENDLESS_WORK UINT64_MAX

/* States from which Spoiler can force a bad one. Zeroed, it is empty. */
struct losses {
    struct catalogue states;
    uint32_t *ranks; /* by state, from arena_rank: in how many moves at most */
};

void losses_release(struct losses *losses);

enum decision { DECISION_WON, DECISION_LOST, DECISION_OPEN };

/* Adds to `losses`, unless a game without a budget is lost. After a win, Determinizator wins by the
 * first answer that avoids them. */
enum decision arena_solve(const struct game *game, uint64_t budget, struct pace *pace,
                          struct losses *losses);

/* Fills `losses` and their ranks from all answers, past bad states too. If the budget ends first it
 * leaves them empty, since an answer that was not explored would pass for one that wins. */
void arena_rank(const struct game *game, uint64_t budget, struct pace *pace, struct losses *losses);
