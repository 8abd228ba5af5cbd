/* draft.h: a copy of a network that is rewritten, pass by pass, until a language can say it.
 *
 * After a refusal every pass still gives some tree, and the result is thrown away. */
#pragma once

#include "core/eval/interval.h"
#include "core/model/network.h"
#include "core/model/query.h"

enum dialect { DIALECT_UPPAAL, DIALECT_TCHECKER };

/* Stands for a process where something belongs to none. */
#define GLOBAL UINT32_MAX

/* What a variable or a function is called, and where it is declared. */
struct symbol_name {
    const char *path; /* in the network, without subscripts */
    const char *text; /* as written */
    uint32_t owner;
    bool is_used;
};

struct routine {
    struct symbol_name name;
    const struct expr *body; /* flat; NULL until something calls it */
};

struct draft {
    struct network *network; /* shares its pool with the original */
    struct pool *pool;
    enum dialect dialect;
    struct diag *diag;
    bool has_failed;
    struct span where; /* of the edge, location or query at hand */
    size_t steps;

    struct query *queries;
    size_t query_count;

    GArray *known;       /* struct interval, by cell */
    GPtrArray *array_of; /* by cell; see arrays.h */
    GPtrArray *arrays;
    GHashTable *open_arrays;
    GHashTable *renamed; /* reserved words that have had their warning */
    uint32_t *clock_cells, *channel_cells;
    size_t channel_cell_count;
    GPtrArray *routines;      /* by function */
    const struct expr *fault; /* see draft_fault */
};

struct draft *draft_new(const struct network *network, const struct query *queries,
                        size_t query_count, enum dialect dialect, struct diag *diag);
void draft_free(struct draft *draft);

/* Reports the first refusal: `format` names what the language cannot express. Gives 0. */
const struct expr *refuse(struct draft *draft, struct span where, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Counts a step of work. False once the draft has failed or has grown too large. */
bool draft_step(struct draft *draft);

/* `known` holds every value that is read from the cell. */
uint32_t draft_add_cell(struct draft *draft, struct cell cell, struct interval known);
/* The address of a new local. */
const struct expr *draft_add_local(struct draft *draft, const char *name, struct interval known);
struct routine *draft_routine(struct draft *draft, uint32_t function);
/* A value whose evaluation is a run-time error. */
const struct expr *draft_fault(struct draft *draft);

typedef const struct expr *rewriter(struct draft *draft, const struct expr *expr);
/* Replaces every formula, deadline aside, and term of the queries. */
void draft_rewrite_queries(struct draft *draft, rewriter *rewrite);
/* The node over its rewritten operands, by `rebuild`. */
const struct expr *rewrite_operands(struct draft *draft, const struct expr *expr,
                                    rewriter *rewrite);

/* Short forms of the constructors. A statement that does nothing is a constant. */
const struct expr *number(struct draft *draft, int64_t value);
const struct expr *operate(struct draft *draft, enum operation op, const struct expr *left,
                           const struct expr *right);
const struct expr *branch(struct draft *draft, const struct expr *condition,
                          const struct expr *then, const struct expr *otherwise);
const struct expr *in_turn(struct draft *draft, const struct expr *first,
                           const struct expr *second);
const struct expr *all_of(struct draft *draft, enum expr_kind kind, const GPtrArray *operands);
const struct expr *read_from(struct draft *draft, const struct expr *address);
const struct expr *write_to(struct draft *draft, const struct expr *address,
                            const struct expr *value);
/* Like expr_make, but a choice between addresses or clocks moves outside the node. */
const struct expr *rebuild(struct draft *draft, const struct expr *model,
                           const struct expr *const *operands, size_t count);

static inline bool is_nothing(const struct expr *statement)
{
    return statement->kind == EXPR_CONSTANT;
}

static inline bool is_timed(const struct expr *expr)
{
    return expr->traits & (TRAIT_CLOCK_TEST | TRAIT_CLOCK_RATE);
}
