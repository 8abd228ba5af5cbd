/* value.h: what the operators of a scan program mean, on values and on ranges of values.
 *
 * Every value is an int64_t. One of FORM_U64 is its bit pattern. A real is a key that keeps the
 * order of the reals, with one zero and with NaN on top. Every operator is total: whatever may be a
 * run-time error is checked apart. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum form {
    FORM_BOOL,
    FORM_I8,
    FORM_U8,
    FORM_I16,
    FORM_U16,
    FORM_I32,
    FORM_U32,
    FORM_I64,
    FORM_U64,
    FORM_REAL,
    FORM_LREAL,
};

enum term_kind {
    TERM_CONSTANT, /* value */
    TERM_CELL,     /* value: its number */
    TERM_UNKNOWN,  /* value: the instruction that is not understood */
    TERM_ELEMENT,  /* (position), value: a selection. Only in programs */
    TERM_CHECKED,  /* (value, failure), value: the instruction that checks. Only in circuits */
    TERM_IF,       /* (condition, then, otherwise) */
    TERM_NOT,      /* from here on, `value_apply` gives the meaning */
    TERM_CONVERT,  /* (operand), value: its form. Integers wrap, and reals are truncated */
    TERM_MATH,     /* (operand), value: an enum math */
    TERM_AND,
    TERM_OR,
    TERM_LESS, /* the form of a comparison is that of its operands */
    TERM_EQUAL,
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
    TERM_REMAINDER,
    TERM_POWER,
    TERM_MINIMUM,
    TERM_MAXIMUM,
    TERM_BIT_AND,
    TERM_BIT_OR,
    TERM_BIT_XOR,
    TERM_SHIFT_LEFT,
    TERM_SHIFT_RIGHT,
};

enum math {
    MATH_ROUND_AWAY,
    MATH_ROUND_EVEN,
    MATH_SQRT,
    MATH_LN,
    MATH_LOG,
    MATH_EXP,
    MATH_SIN,
    MATH_COS,
    MATH_TAN,
    MATH_ASIN,
    MATH_ACOS,
    MATH_ATAN,
};

/* Operands are the numbers of earlier terms. Unused ones are 0. */
struct term {
    uint8_t kind; /* enum term_kind */
    uint8_t form; /* enum form */
    uint32_t operands[3];
    int64_t value;
};

struct range {
    int64_t low, high;
};

static inline unsigned term_arity(const struct term *term)
{
    if (term->kind <= TERM_UNKNOWN) {
        return 0;
    }
    if (term->kind == TERM_IF) {
        return 3;
    }
    return term->kind == TERM_CHECKED || term->kind >= TERM_AND ? 2 : 1;
}

static inline bool form_is_real(enum form form)
{
    return form >= FORM_REAL;
}

static inline bool form_is_signed(enum form form)
{
    return form % 2 == 1;
}

static inline bool range_is_point(struct range range)
{
    return range.low == range.high;
}

static inline bool range_holds(struct range range, int64_t value)
{
    return range.low <= value && value <= range.high;
}

unsigned form_bits(enum form form);
struct range form_range(enum form form);
struct range range_join(struct range first, struct range second);

int64_t real_key(enum form form, double real);
double real_of_key(int64_t key);

int64_t value_apply(const struct term *term, int64_t first, int64_t second);
/* Holds every value of a term from TERM_IF on, given the ranges of all earlier terms. It is exact
 * on points. */
struct range range_apply(const struct term *term, const struct range *ranges);
