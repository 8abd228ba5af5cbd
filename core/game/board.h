/* board.h: an automaton made ready for the game. It is immutable, and shared by all threads.
 *
 * Guards and effects that are alike get one number, so that work on them can be cached. */
#pragma once

#include "core/game/automaton.h"
#include "core/game/catalogue.h"

struct board_edge {
    uint32_t letter, target;
    uint32_t guard; /* a condition, with the invariants of both ends folded in */
    uint32_t hints; /* a condition of tests that are worth telling apart as the edge is taken */
    uint32_t effect, mark;
};

struct board_location {
    const struct board_edge *silent, *visible, *end; /* the visible ones by letter */
    uint32_t invariant;                              /* a condition */
    bool is_accepting;
};

/* What an edge does to the clocks, and which of them matter afterwards. */
struct effect {
    const int32_t *maxima; /* by clock: NO_LIMIT if it is not read before it is next set */
    const struct clock_assignment *assignments;
    size_t assignment_count;
};

struct board {
    const struct automaton *automaton;
    struct pool *pool;
    struct board_location *locations;
    struct board_edge *starts; /* they do nothing but lead to the initial locations */
    size_t start_count, edge_count;
    struct catalogue conditions, effects;
    bool *is_in_diagonal; /* by clock */
    bool has_silent_edges, has_marks;
    int32_t largest_constant, common_divisor;
};

/* Edges to locations that are not built are left out. So are, if only the language counts, those
 * after which no accepting location can follow. */
struct board *board_new(const struct automaton *automaton, bool is_for_language);
void board_free(struct board *board);

static inline struct conjunction board_condition(const struct board *board, uint32_t condition)
{
    return (struct conjunction){catalogue_item(&board->conditions, condition),
                                catalogue_size(&board->conditions, condition) /
                                    sizeof(struct clock_test)};
}

struct effect board_effect(const struct board *board, uint32_t effect);
