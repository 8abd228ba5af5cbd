#include "core/eval/addresses.h"

#include "core/eval/numbers.h"

bool address_list_cells(const struct expr *address, uint32_t offset, GArray *cells)
{
    const struct expr *const *operands = address->operands;
    bool is_known = true;
    switch (address->kind) {
    case EXPR_CELL:
        numbers_add(cells, (uint32_t)address->value + offset);
        return true;
    case EXPR_FIELD:
        return address_list_cells(operands[0], offset + (uint32_t)address->value, cells);
    case EXPR_ELEMENT:
        for (int32_t i = 0; i < address->array.length; i++) {
            is_known &= address_list_cells(operands[0],
                                           offset + (uint32_t)(i * address->array.stride), cells);
        }
        return is_known;
    case EXPR_CONDITIONAL:
        is_known = address_list_cells(operands[1], offset, cells);
        return address_list_cells(operands[2], offset, cells) && is_known;
    case EXPR_SEQUENCE:
        return address_list_cells(operands[address->count - 1], offset, cells);
    default:
        return false;
    }
}

bool address_find_span(const struct expr *address, struct cell_span *span)
{
    uint32_t offset = 0;
    uint32_t reach = 0;
    for (; address->kind == EXPR_FIELD || address->kind == EXPR_ELEMENT;
         address = address->operands[0]) {
        if (address->kind == EXPR_FIELD) {
            offset += (uint32_t)address->value;
        } else {
            reach += (uint32_t)((address->array.length - 1) * address->array.stride);
        }
    }
    if (address->kind == EXPR_CELL) {
        uint32_t first = (uint32_t)address->value + offset;
        *span = (struct cell_span){first, first + reach};
    }
    return address->kind == EXPR_CELL;
}
