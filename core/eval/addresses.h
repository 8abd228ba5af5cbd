/* addresses.h: the cells that an address may name, whatever the state. */
#pragma once

#include "core/model/network.h"

/* Appends each cell that lies `offset` after such a one. False if the address may also come from a
 * reference. */
bool address_list_cells(const struct expr *address, uint32_t offset, GArray *cells);

/* The first and the last of them. Not all between the two need be among them. */
struct cell_span {
    uint32_t first, last;
};

/* False unless the address is a cell followed by fields and indices. */
bool address_find_span(const struct expr *address, struct cell_span *span);

/* Analyses cannot afford to go through more cells than this for each access of a large model. */
enum { MOST_CELLS_IN_DETAIL = 4096 };
