/* range_code.h: runs one piece of code on intervals, for the fixpoint of ranges.c. Only conditions
 * are followed along the code: under `i < 4`, `i++` gives at most 4. */
#pragma once

#include "core/eval/ranges.h"

enum { MAX_FACTS = 8 };

#define NO_CELL UINT32_MAX
/* Writers are processes, counted from 1, or one of these. */
#define NO_PROCESS 0
#define ANY_PROCESS UINT32_MAX

/* What the conditions around the current point say. A write strikes out its cell's facts. */
struct facts {
    bool contradict;
    unsigned count;
    struct {
        uint32_t cell;
        struct interval values;
    } items[MAX_FACTS];
};

struct ranges {
    const struct network *network;
    struct interval *cells;
    struct interval *written; /* where writes go: `cells`, a narrowed copy, or nowhere */
    uint8_t *growths;
    uint32_t *writers;     /* of each cell */
    uint32_t writer;       /* whose code this is */
    GHashTable *referents; /* for each reference parameter, the set of cells that it may name */
    GHashTable *flooded;   /* by first cell: the length of a run with all values in `written` */
    bool *is_called;
    bool changed;
    size_t work;
    struct facts facts;
    uint32_t function; /* whose result a `return` sets */
};

enum intent { TO_READ, TO_WRITE, TO_PASS /* by reference */ };

struct interval range_declared(const struct cell *cell);
/* The accesses to a large array then no longer go through its cells. */
bool range_is_rough(const struct ranges *self);
/* The cells that an address may name. */
GArray *range_targets(struct ranges *self, const struct expr *address, enum intent intent);
/* Evaluates a condition, and notes what follows if it has this outcome. */
void range_assume(struct ranges *self, const struct expr *condition, bool outcome);
struct interval range_evaluate_body(struct ranges *self, uint32_t function,
                                    const struct expr *body);
struct interval range_evaluate(struct ranges *self, const struct expr *expr);
