/* reads.h: the bits of a packed state that a tree's value may depend on. */
#pragma once

#include "core/eval/program.h"

/* Sets them in `bits`, which has the program's words. */
void reads_mark(const struct program *program, const struct expr *tree, uint64_t *bits);

static inline void reads_mark_field(const struct field *field, uint64_t *bits)
{
    if (field->kind == FIELD_PACKED) {
        bits[field->index] |= (uint64_t)field->mask << field->shift;
    }
}
