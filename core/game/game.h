/* game.h: the rules of one game. docs/determinization.md has the terms.
 *
 * Every choice of rules is sound: each strategy gives an automaton with all the model's words, and
 * one that meets no flaw adds none. They differ in what Determinizator can win, and at what cost.
 */
#pragma once

#include "core/game/board.h"
#include "core/game/skeleton.h"

/* What a relation remembers of the model's clocks. */
enum detail {
    DETAIL_NONE,
    DETAIL_PINS,        /* a fixed distance from one new clock */
    DETAIL_DIFFERENCES, /* all bounds on differences */
    DETAIL_ALL,         /* lower bounds too */
};

enum method { METHOD_GAME, METHOD_SKELETON, METHOD_UNFOLD };

/* Whatever differs between the games of one run must be in game_identity. */
struct game {
    const struct board *board;
    uint32_t clock_count; /* new ones */
    int32_t max_constant;
    bool is_directed; /* whether it preserves conformance, rather than the language */
    enum method method;
    const struct skeleton *skeleton; /* for METHOD_SKELETON */
    enum simd simd;

    enum detail detail;
    bool is_frugal; /* see game_is_frugal */
    /* Spoiler's choices are also cut at each multiple of this, unless it is 0. With 1 and
     * DETAIL_ALL they are regions. */
    int32_t step;
    const struct catalogue *stepped; /* if not NULL, the only states in which they are */
    /* Spoiler may pick only a few of the regions. A loss is then a loss, but a win is nothing. */
    bool is_sampled;
};

/* Whether a sure configuration gives way to a wider one, though it might stay sure for longer. */
static inline bool game_is_frugal(const struct game *game)
{
    return game->is_frugal || game->detail < DETAIL_DIFFERENCES;
}

/* Why a state is bad. */
enum flaw {
    FLAW_NONE,
    FLAW_ACCEPTANCE, /* the model may accept, but not surely */
    FLAW_TRACE,      /* no run surely leads here */
    FLAW_DELAY,      /* time may pass, but not surely */
    FLAW_INPUT,      /* an input may be possible, but not surely */
};
