/* expr.h: the one tree form of guards, updates, functions and query formulas.
 *
 * Every value is a 32-bit integer; zero is false. Data lives in the network's numbered cells, and
 * an address is a cell's number. A clock or a channel is a number too, held by a constant cell, so
 * arrays, structs and references treat all leaves alike. Operands are evaluated left to right.
 * Trees are immutable and may share nodes. The constructors fold constants, but leave whatever
 * would fail (such as 1 / 0) for run time, since it may never be reached. */
#pragma once

#include "core/model/arithmetic.h"
#include "core/model/diag.h"

struct network;

enum expr_kind {
    /* Values. */
    EXPR_CONSTANT,    /* value */
    EXPR_LOAD,        /* (address) */
    EXPR_BINARY,      /* (left, right), op */
    EXPR_NOT,         /* (operand) */
    EXPR_AND,         /* (operand...), stops at the first false one; gives 0 or 1 */
    EXPR_OR,          /* (operand...), stops at the first true one; gives 0 or 1 */
    EXPR_CONDITIONAL, /* (condition, then, otherwise): values, addresses or statements */
    EXPR_SAME,        /* (address, address): do `cells` cells hold equal values? */
    EXPR_CALL,        /* (argument...), function: one value or address for each parameter */
    EXPR_AT,          /* is at.process in at.location? */
    EXPR_UNSUPPORTED, /* reason: evaluating this makes the query unsupported */
    /* Addresses. */
    EXPR_CELL,      /* value */
    EXPR_ELEMENT,   /* (address, index), array: the index is checked */
    EXPR_FIELD,     /* (address), value: that many cells further */
    EXPR_REFERENCE, /* value: the address that this CELL_REFERENCE parameter holds */
    /* Effects. Every write is checked against the range of its cell. */
    EXPR_STORE,    /* (address, value): gives the value */
    EXPR_UPDATE,   /* (address, value), update: `a op= v`; gives the old or the new value */
    EXPR_COPY,     /* (target address, source address), cells */
    EXPR_SEQUENCE, /* (operand...): gives the last one's value or address */
    EXPR_WHILE,    /* (condition, body) */
    EXPR_DO_WHILE, /* (condition, body) */
    EXPR_FOR_EACH, /* (body), value: that CELL_LOCAL runs through its range, upwards */
    EXPR_INLINED,  /* (body), function: a call in place, which the body's EXPR_RETURN ends */
    EXPR_RETURN,   /* () or (value) */
    EXPR_ASSERT,   /* (condition), reason: a run-time error if it is false */
    /* Clocks. Clock 0 is always zero. */
    EXPR_CLOCK_TEST, /* (clock, clock, bound), op: first - second compared with the bound */
    EXPR_CLOCK_SET,  /* (clock, source clock, value): clock = source + value */
    EXPR_CLOCK_RATE, /* (clock, rate): only in invariants */
    EXPR_CLOCK_READ, /* (clock): only as a whole term of a sup, inf or bounds query */
    /* Only in queries. */
    EXPR_DEADLOCK,
    EXPR_TEMPORAL, /* (p) or (p, q), temporal */
};

enum temporal {
    TEMPORAL_EF, /* also E<> */
    TEMPORAL_AG, /* also A[] */
    TEMPORAL_EG, /* also E[] */
    TEMPORAL_AF, /* also A<> */
    TEMPORAL_EX,
    TEMPORAL_AX,
    TEMPORAL_EU,
    TEMPORAL_AU,
};

/* Indices run from `first` to `first + length - 1`, and an element takes `stride` cells. */
struct array_shape {
    int32_t first, length, stride;
};

/* What a tree contains anywhere in it. Called functions are not looked into. */
enum expr_trait {
    TRAIT_EFFECT = 1, /* a write, a return, an assertion or a call */
    TRAIT_CLOCK_TEST = 2,
    TRAIT_CLOCK_RATE = 4,
    TRAIT_DEADLOCK = 8,
    TRAIT_TEMPORAL = 16,
};

struct expr {
    uint8_t kind;   /* enum expr_kind */
    uint8_t traits; /* enum expr_trait */
    uint16_t depth; /* of the tree, saturating; readers refuse more than EXPR_MAX_DEPTH */
    uint32_t count;
    union {
        int32_t value;
        uint32_t cells, function;
        enum operation op;
        enum temporal temporal;
        struct array_shape array;
        struct {
            enum operation op;
            bool gives_old;
        } update;
        struct {
            uint32_t process, location;
        } at;
        const char *reason;
    };
    struct span where;
    const struct expr *operands[];
};

enum { EXPR_MAX_DEPTH = 2000 };

/* Makes a node like `model` (its kind, its member of the union and `where`) over the operands, and
 * folds it. The functions below are short forms of this one. */
const struct expr *expr_make(struct network *network, const struct expr *model,
                             const struct expr *const *operands, size_t count);

/* `expr` itself if these are its operands already. */
const struct expr *expr_with_operands(struct network *network, const struct expr *expr,
                                      const struct expr *const *operands);

/* EXPR_NEW(network, (.kind = EXPR_COPY, .cells = 3, .where = where), target, source) */
#define EXPR_NEW(network, members, ...)                                                            \
    expr_make((network), &(struct expr){EXPR_MEMBERS members},                                     \
              (const struct expr *[]){__VA_ARGS__},                                                \
              sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *))
#define EXPR_MEMBERS(...) __VA_ARGS__

const struct expr *expr_constant(struct network *network, int32_t value);
const struct expr *expr_cell(struct network *network, uint32_t cell);
const struct expr *expr_load(struct network *network, const struct expr *address,
                             struct span where);
const struct expr *expr_binary(struct network *network, enum operation op, const struct expr *left,
                               const struct expr *right, struct span where);
/* Pushes the negation into comparisons, and through `and` and `or` over clock tests. */
const struct expr *expr_not(struct network *network, const struct expr *operand);
const struct expr *expr_and(struct network *network, const struct expr *left,
                            const struct expr *right);
const struct expr *expr_or(struct network *network, const struct expr *left,
                           const struct expr *right);
/* An EXPR_AND, EXPR_OR or EXPR_SEQUENCE of any length, in linear time. */
const struct expr *expr_list(struct network *network, enum expr_kind kind,
                             const struct expr *const *operands, size_t count);
const struct expr *expr_at(struct network *network, uint32_t process, uint32_t location);
/* Compares a clock with a constant. */
const struct expr *expr_clock_bound(struct network *network, uint32_t clock, enum operation op,
                                    int32_t constant);
const struct expr *expr_temporal(struct network *network, enum temporal kind,
                                 const struct expr *operand);

/* Appends the operands of nested lists of this kind, or else the tree itself. */
void expr_flatten(const struct expr *tree, enum expr_kind kind, GPtrArray *parts);

/* Whether they are the same but for their positions. */
bool expr_equal(const struct expr *first, const struct expr *second);

/* Whether it can only give 0 or 1. */
bool expr_is_truth_value(const struct expr *expr);

static inline bool expr_is(const struct expr *expr, int32_t value)
{
    return expr->kind == EXPR_CONSTANT && expr->value == value;
}
