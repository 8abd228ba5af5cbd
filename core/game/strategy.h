/* strategy.h: the automaton of a strategy, as a table. Location 0 is the initial one, and the
 * others are numbered breadth first. */
#pragma once

#include "core/game/algebra.h"
#include "core/game/arena.h"

/* An edge. A location's rows rise by letter and then by box, as a cutter makes them. */
struct row {
    uint32_t letter, target;
    uint32_t feats; /* an item of `feat_lists`, plus 1; or 0 */
    clock_set resets;
    struct units box[];
};

/* All that a location is, apart from its edges. */
struct nature {
    uint32_t is_accepting;
    /* One for each new clock. Then, for each acceptance, its mark, whether it is sure, how many
     * tests it has, and the two clocks and the bound of each. */
    int32_t ceilings[];
};

struct blemish {
    uint32_t location;
    enum flaw flaw;
    uint32_t culprit; /* as in struct referee */
};

struct strategy {
    uint32_t clock_count;
    GArray *rows;
    GArray *starts;  /* uint32_t, by location and one more: into the rows */
    GArray *natures; /* uint32_t, by location: items of `nature_list` */
    struct catalogue nature_list, feat_lists;
    GArray *blemishes; /* by rising location */
    uint64_t work;
    bool is_partial; /* a sketch that has left states out */
};

struct strategy *strategy_new(uint32_t clock_count);
void strategy_free(struct strategy *strategy);

/* Answers each move by the first answer that avoids the losses, or else by the one of the highest
 * rank. NULL if the budget or the pace ends first. Not collective. */
struct strategy *strategy_follow(const struct game *game, const struct losses *losses,
                                 bool keeps_acceptances, uint64_t budget, struct pace *pace);

/* For a directed game: the same with acceptances, but for only the simplest states, until it has
 * this many rows or the budget ends. Inputs that lead to another state are dropped, and outputs
 * lead to a location that allows every output and delay. So conformance is still preserved. The
 * locations are in no order. */
struct strategy *strategy_sketch(const struct game *game, const struct losses *losses,
                                 size_t most_rows, uint64_t budget, struct pace *pace);

/* Merges the locations that behave alike and the boxes that do, and drops resets that nothing
 * reads. For a language it also drops the locations that cannot accept. Blemishes are not kept.
 * NULL if the pace ends first. */
struct strategy *strategy_minimised(const struct strategy *strategy, bool is_for_language,
                                    struct pace *pace);

/* It has the letters of the game's model. */
struct automaton *strategy_automaton(const struct strategy *strategy, const struct game *game);
/* Appends the tests of a box to an array. */
void strategy_box_tests(const struct strategy *strategy, const struct units *box, GArray *tests);

static inline uint32_t strategy_size(const struct strategy *strategy)
{
    return strategy->natures->len;
}

static inline size_t strategy_row_bytes(const struct strategy *strategy)
{
    return sizeof(struct row) + strategy->clock_count * sizeof(struct units);
}

static inline struct row *strategy_row(const struct strategy *strategy, size_t index)
{
    return (struct row *)(strategy->rows->data + index * strategy_row_bytes(strategy));
}

/* The rows of a location go up to the first of the next. */
static inline uint32_t strategy_first_row(const struct strategy *strategy, uint32_t location)
{
    return g_array_index(strategy->starts, uint32_t, location);
}

static inline const struct nature *strategy_nature(const struct strategy *strategy,
                                                   uint32_t location)
{
    return catalogue_item(&strategy->nature_list,
                          g_array_index(strategy->natures, uint32_t, location));
}

/* In bytes. */
static inline size_t strategy_nature_size(const struct strategy *strategy, uint32_t location)
{
    return catalogue_size(&strategy->nature_list,
                          g_array_index(strategy->natures, uint32_t, location));
}

/* Ends a location whose rows have been appended. */
void strategy_end_location(struct strategy *strategy, const void *nature, size_t nature_size);

/* The sources of each location's rows. */
struct predecessors {
    uint32_t *starts, *sources;
};

struct predecessors strategy_predecessors(const struct strategy *strategy);
void predecessors_release(struct predecessors *predecessors);

#define OUT_OF_REACH UINT32_MAX

/* Turns 0 for some locations and OUT_OF_REACH for the others into the fewest edges to the first. */
void strategy_measure(const struct strategy *strategy, uint32_t *distances);
