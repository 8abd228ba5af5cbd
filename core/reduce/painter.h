/* painter.h: the inside of portrait.h.
 *
 * The system is walked twice. The first walk makes no terms: it unites the sorts between which
 * values flow, and those that meet arithmetic with SORT_PLAIN. */
#pragma once

#include "core/eval/footprint.h"
#include "core/reduce/portrait.h"

/* How a tree's value is used. After these come the sorts of the cells. */
enum { USE_NONE, USE_TRUTH, SORT_CLOCK, SORT_CHANNEL, SORT_PLAIN, FIRST_CELL_SORT };

/* The labels of terms. Those below are the kinds of tree nodes. */
enum shape {
    SHAPE_POINT = 64,
    SHAPE_NUMBER,
    SHAPE_NOTHING,
    SHAPE_ENTRY,
    SHAPE_TABLE,
    SHAPE_LOOKUP,
    SHAPE_STAGE,
    SHAPE_FUNCTION,
    SHAPE_RANGE,
    SHAPE_CELL,
    SHAPE_LOCATION,
    SHAPE_EDGE,
    SHAPE_PARTY,
    SHAPE_VECTOR,
    SHAPE_CHANNEL,
    SHAPE_LIMITS,
    SHAPE_FIXED,
    SHAPE_SYSTEM,
};

enum { PAINTER_MOST_EFFORT = 4 << 20 };

struct painter {
    const struct system *system;
    struct network scratch;
    struct terms *terms; /* NULL in the first walk */
    uint32_t *sorts;     /* union-find */
    GHashTable *points;  /* by what they stand for */
    GArray *meanings;    /* by point */
    GPtrArray *values;   /* by sort: NULL, or an array of the values that have points */
    uint32_t *cells;     /* their points, or NO_TERM */
    uint32_t *functions; /* their terms, or NO_TERM */
    uint32_t result;     /* the cell that a return stores to */
    struct footprint *footprint;
    uint32_t *read_stages, *write_stages; /* by resource */
    uint32_t last_stage;
    size_t effort;
    bool gives_up;
};

static inline uint64_t label_of(unsigned shape, uint32_t detail)
{
    return (uint64_t)shape << 32 | detail;
}

static inline uint32_t paint_tuple(struct painter *self, uint64_t label, const uint32_t *parts,
                                   size_t count)
{
    self->effort += 1 + count;
    return self->terms ? terms_tuple(self->terms, label, parts, count) : 0;
}

#define PAINT(self, shape, detail, ...)                                                            \
    paint_tuple((self), label_of((shape), (detail)), (const uint32_t[]){__VA_ARGS__},              \
                sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* Frees the parts. */
uint32_t paint_bag(struct painter *self, uint64_t label, GArray *parts);

/* The point for a thing that `meaning` and `owner` tell from all others. */
uint32_t paint_point(struct painter *self, struct meaning meaning, uint32_t owner);
uint32_t paint_process(struct painter *self, uint32_t process);
uint32_t paint_cell(struct painter *self, uint32_t cell);
uint32_t paint_value(struct painter *self, uint32_t sort, int32_t value);
/* `tree` may be NULL. */
uint32_t paint_tree(struct painter *self, const struct expr *tree, uint32_t use);

uint32_t sort_of_cell(struct painter *self, uint32_t cell);

/* Things that run in a row get stages, counted from 1, such that their order within a stage does
 * not matter. The painter's footprint must be that of the next one. */
struct row {
    uint32_t start, floor;
};

struct row row_begin(struct painter *self);
uint32_t row_next_stage(struct painter *self, struct row *row, bool is_barrier);

bool painter_gives_up(struct painter *self);
