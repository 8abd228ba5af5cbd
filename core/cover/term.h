/* term.h: formulas over the operations of operation.h. Equal terms are one object, each carries
 * the range of its values, and what the ranges decide is folded as it is built. A truth value is a
 * term of one bit. */
#pragma once

#include "core/cover/items.h"
#include "core/cover/range.h"
#include "core/model/pool.h"

struct term {
    struct operation operation;
    uint32_t number; /* larger than those of its operands */
    const struct term *a, *b, *c;
    uint64_t value; /* of a constant. Of a variable: a label of where it comes from */
    uint64_t
        sample; /* its value on the input that guides the encoding; variables are 0 without one */
    bool is_outside; /* a pointer that was there before the entry was called */
    struct range range;
};

struct terms {
    struct pool *pool;
    GHashTable *known;
    GPtrArray *all; /* by number */
    const struct term *yes, *no;
};

struct terms terms_new(void);
void terms_clear(struct terms *terms);

static inline unsigned term_width(const struct term *term)
{
    return term->operation.width;
}

static inline bool term_is_constant(const struct term *term)
{
    return term->operation.code == OP_CONSTANT;
}

const struct term *term_constant(struct terms *terms, uint64_t value, unsigned width);
struct term *term_variable(struct terms *terms, unsigned width, uint64_t origin);
/* For an operation with one operand, pass it twice. */
const struct term *term_apply(struct terms *terms, struct operation operation, const struct term *a,
                              const struct term *b);
/* For operands of one width. OP_OFFSET is an addition that remembers which is the pointer. */
const struct term *term_binary(struct terms *terms, enum opcode code, const struct term *a,
                               const struct term *b);
const struct term *term_with(struct terms *terms, enum opcode code, const struct term *a,
                             uint64_t b);
const struct term *term_select(struct terms *terms, const struct term *condition,
                               const struct term *a, const struct term *b);
const struct term *term_not(struct terms *terms, const struct term *a);
const struct term *term_extract(struct terms *terms, const struct term *a, unsigned lowest,
                                unsigned width);
const struct term *term_concat(struct terms *terms, const struct term *high,
                               const struct term *low);
/* Truncates, or extends with zeros. */
const struct term *term_resize(struct terms *terms, const struct term *a, unsigned width);
const struct term *term_within(struct terms *terms, const struct term *a,
                               const struct range *range);

/* The value of a term that is no variable, given those of its operands. */
uint64_t term_evaluate(const struct term *term, uint64_t a, uint64_t b, uint64_t c);
/* By number: whether `root` depends on the term. */
bool *terms_cone(const struct terms *terms, const struct term *root);
