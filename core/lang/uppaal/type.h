/* type.h: the types of UPPAAL's language, with every size worked out.
 *
 * Each integer, clock and channel in a value takes one cell. Doubles take none, because zones
 * cannot depend on them; hybrid clocks and strings count as doubles. */
#pragma once

#include "core/lang/uppaal/syntax.h"

enum type_kind {
    TYPE_VOID,
    TYPE_INTEGER,
    TYPE_BOOLEAN,
    TYPE_SCALAR,
    TYPE_DOUBLE,
    TYPE_CLOCK,
    TYPE_CHANNEL,
    TYPE_ARRAY,
    TYPE_STRUCT,
    /* Only expressions have these. */
    TYPE_CLOCK_TERM, /* x - y + e */
    TYPE_RATE,       /* x' */
    TYPE_CONSTRAINT, /* a condition that the discrete state alone does not decide */
};

struct field {
    const struct name *name;
    const struct type *type;
    uint32_t first_cell, first_double;
};

struct type {
    enum type_kind kind;
    struct qualifiers qualifiers; /* an array has those of its elements */
    bool is_bounded;              /* it has a range of its own, which plain `int` has not */
    bool holds_handles;           /* clocks or channels, at any depth */
    int32_t min, max;             /* of an array: its indices */
    const void *scalar_set;       /* what tells one set from another; also of an array's indices */
    const struct type *element;
    const struct field *fields;
    size_t field_count;
    uint32_t cells, doubles, depth;
};

extern const struct type type_void, type_integer, type_boolean, type_double, type_clock,
    type_channel, type_clock_term, type_rate, type_constraint;

static inline bool type_is_integral(const struct type *type)
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOLEAN;
}

/* Is a value of it one plain number? */
static inline bool type_is_discrete(const struct type *type)
{
    return type_is_integral(type) || type->kind == TYPE_SCALAR;
}

static inline bool type_is_aggregate(const struct type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT;
}

/* How many values or indices it has. */
static inline int64_t type_length(const struct type *type)
{
    return MAX((int64_t)type->max - type->min + 1, 0);
}

/* Are they laid out alike? The ranges of integers may differ, since each write is checked. */
bool types_match(const struct type *a, const struct type *b);
const struct type *type_leaf(const struct type *type);
/* For a message: "an integer", "an array of 3 clocks". */
const char *type_describe(const struct type *type, struct pool *pool);
