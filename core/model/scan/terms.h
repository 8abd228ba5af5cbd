/* terms.h: a table of terms, in which equal terms have one number. The constructors fold constants.
 * An operand's number is below its user's, so one pass in either direction visits a whole graph. */
#pragma once

#include "core/model/scan/value.h"

#include <stddef.h>

/* The constants 0 and 1 have these numbers. */
enum { TERM_FALSE, TERM_TRUE };

struct terms {
    struct term *items;
    uint32_t count;

    uint8_t *choices; /* by term: how many TERM_IF lead from it to ages, plus one; or 0 */
    uint32_t *slots;
    size_t capacity;
};

void terms_init(struct terms *terms);
void terms_clear(struct terms *terms);

uint32_t term_make(struct terms *terms, struct term term);

uint32_t term_constant(struct terms *terms, int64_t value);
uint32_t term_cell(struct terms *terms, uint32_t cell, enum form form);
/* A cell whose comparisons are kept next to it, so that it can be a clock. */
uint32_t term_age(struct terms *terms, uint32_t cell);
uint32_t term_binary(struct terms *terms, enum term_kind kind, enum form form, uint32_t first,
                     uint32_t second);
uint32_t term_convert(struct terms *terms, enum form from, enum form to, uint32_t operand);
uint32_t term_not(struct terms *terms, uint32_t operand);
uint32_t term_and(struct terms *terms, uint32_t first, uint32_t second);
uint32_t term_or(struct terms *terms, uint32_t first, uint32_t second);
uint32_t term_if(struct terms *terms, enum form form, uint32_t condition, uint32_t then,
                 uint32_t otherwise);

static inline bool term_is_constant(const struct terms *terms, uint32_t term)
{
    return terms->items[term].kind == TERM_CONSTANT;
}
