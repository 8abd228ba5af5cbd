/* arrays.h: the cells of a draft, gathered by their names into arrays of one type.
 *
 * Each field of a struct is an array of its own: `queue[2].length` is element 2 of
 * `queue.length`. A scalar is an array without dimensions. */
#pragma once

#include "core/write/draft.h"

struct array {
    struct symbol_name name;
    enum variable_kind kind;
    uint32_t first_cell, count;
    struct array_shape *dimensions; /* strides count cells */
    size_t dimension_count;
    struct interval known;
    const char **element_names; /* if it is written as scalars */
};

/* An array, and an index for each of its dimensions. */
struct place {
    struct array *array;
    const struct expr **indices;
};

/* Every array so far, in the order of their cells. */
const GPtrArray *arrays_all(struct draft *draft);
struct array *array_of(struct draft *draft, uint32_t cell);
/* Positions count from 0, in the order of rows. */
uint32_t array_cell(const struct array *array, uint32_t position);

static inline const struct cell *array_type(const struct draft *draft, const struct array *array)
{
    return &draft->network->cells[array->first_cell];
}

/* For an address of cells, elements and fields: the cell that it gives with the least indices. */
uint32_t address_cell(const struct expr *address);
struct place place_of(struct draft *draft, const struct expr *address);
/* The address that a clock or channel operand reads. */
const struct expr *handle_address(struct draft *draft, const struct expr *operand,
                                  enum variable_kind kind);
/* With `is_checked`, a bad index makes it fail; otherwise, it may only make it a bad position. */
const struct expr *place_position(struct draft *draft, struct place place, bool is_checked);
/* The positions that it can have. */
struct interval place_positions(struct draft *draft, struct place place);
/* A choice between single cells that comes to the same address. */
const struct expr *address_as_choice(struct draft *draft, const struct expr *address);
