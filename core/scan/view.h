/* view.h: a cone as one search sees it. Only some cells are kept in its states. The others take any
 * value at each scan, as inputs do, and so do the seams that it cuts. So a view has all the runs of
 * the program and perhaps more.
 *
 * A seam goes by its number plus the number of cells. */
#pragma once

#include "core/scan/cone.h"

/* What is sought, in terms of a circuit. */
struct aim {
    uint32_t goal;   /* an observation to reach, or TERM_FALSE */
    uint32_t stay;   /* runs are cut where this fails */
    bool is_endless; /* an infinite run is sought, and not the goal */
    uint32_t marker; /* a cell that stays true on that run, or NO_CELL */
};

/* A node that stands for a cell. */
struct leaf {
    uint32_t node, cell;
    struct range range;
};

struct slot {
    uint32_t node; /* that reads it, or 0 */
    uint32_t cell, offset, bits;
    int64_t least;
};

/* An age, counted in units. */
struct view_clock {
    uint32_t node, cell;
    uint32_t running; /* a slot */
    int64_t horizon;  /* all values from here up act alike */
    bool is_budget;   /* less is always better */
};

#define NO_CLOCK UINT32_MAX

struct view {
    const struct cone *cone;
    struct pool *pool;
    /* Terms, numbered afresh. The value of a TERM_CELL is its clock, or NO_CLOCK. */
    struct term *nodes;
    uint32_t *cells;  /* by node, for a TERM_CELL */
    uint32_t *depths; /* by node */
    struct leaf *free_leaves;
    struct slot *slots;
    struct view_clock *clocks;
    size_t node_count, free_count, slot_count, clock_count, key_words;

    /* The nodes that a successor needs: one that allows it, the next value of each slot, and for
     * each clock whether it restarts. */
    uint32_t *step_roots;
    size_t step_root_count;
    uint32_t find, failure; /* the first holds at the goal and at a failure */
    bool is_endless;
    uint32_t marker; /* a slot, or NO_CELL */

    /* With a fixed cycle the unit is the cycle, and otherwise the tick. */
    int64_t unit;
    struct range delay;
};

static inline size_t view_choice_count(const struct scan_program *program)
{
    return 2 * program->cell_count + CONE_MAX_COMPARISONS;
}

/* `is_kept` is by cell and seam. A kept age needs its AGE_IS_RUNNING kept. */
struct view *view_new(const struct cone *cone, const struct aim *aim, const bool *is_kept);
void view_free(struct view *view);

int64_t slot_read(const struct slot *slot, const uint64_t *key);
/* The slot's bits must be 0. */
void slot_write(const struct slot *slot, uint64_t *key, int64_t value);

static inline bool view_is_input(const struct view *view, uint32_t cell)
{
    return scan_is_input(view->cone->circuit->program, cell);
}
