#include "core/write/arrays.h"

#include "core/write/values.h"

#include <string.h>

/* Splits "a[1].b[2]" into "a[].b[]" and the indices. */
static char *split_name(const char *name, GArray *indices)
{
    GString *pattern = g_string_new(NULL);
    while (*name) {
        g_string_append_c(pattern, *name);
        if (*name++ == '[') {
            char *end = NULL;
            int32_t index = (int32_t)strtol(name, &end, 10);
            g_array_append_val(indices, index);
            name = end;
        }
    }
    return g_string_free(pattern, FALSE);
}

/* The cell of a clock or a channel shares its very name with it. */
static enum variable_kind note_handle(struct draft *draft, uint32_t number)
{
    const struct network *network = draft->network;
    const struct cell *cell = &network->cells[number];
    size_t value = (size_t)cell->initial;
    if (value < network->clock_count && network->clocks[value].name == cell->name) {
        draft->clock_cells[value] = number;
        return VARIABLE_CLOCK;
    }
    if (value < network->channel_count && network->channels[value].name == cell->name) {
        *POOL_APPEND(draft->pool, draft->channel_cells, draft->channel_cell_count) = number;
        return VARIABLE_CHANNEL;
    }
    return VARIABLE_DATA;
}

/* Takes the cell in if it is the array's next element. */
static bool extend(struct array *array, uint32_t cell, const int32_t *indices)
{
    int64_t position = 0;
    int64_t expected = array->first_cell;
    struct array_shape *growing = NULL;
    for (size_t d = 0; d < array->dimension_count; d++) {
        struct array_shape *shape = &array->dimensions[d];
        int64_t offset = (int64_t)indices[d] - shape->first;
        if (offset < 0 || offset > shape->length) {
            return false;
        }
        growing = offset == shape->length ? shape : growing;
        position = position * shape->length + offset;
        expected += offset * (shape->stride ? shape->stride : (int64_t)cell - array->first_cell);
    }
    if (position != array->count || expected != cell) {
        return false;
    }
    if (growing && growing->length++ == 1) {
        growing->stride = (int32_t)(cell - array->first_cell);
    }
    array->count++;
    return true;
}

static struct array *array_new(struct draft *draft, uint32_t cell, const char *pattern,
                               const GArray *indices)
{
    g_autoptr(GString) path = g_string_new(pattern);
    g_string_replace(path, "[]", "", 0);
    struct array *array = POOL_NEW(draft->pool, struct array, 1);
    *array = (struct array){
        .name.path = pool_strndup(draft->pool, path->str, path->len),
        .first_cell = cell,
        .count = 1,
        .dimensions = POOL_NEW(draft->pool, struct array_shape, indices->len),
        .dimension_count = indices->len,
        .known = {1, 0},
    };
    for (size_t d = 0; d < indices->len; d++) {
        array->dimensions[d] = (struct array_shape){g_array_index(indices, int32_t, d), 1, 0};
    }
    g_ptr_array_add(draft->arrays, array);
    if (indices->len) {
        g_hash_table_insert(draft->open_arrays, pool_strdup(draft->pool, pattern), array);
    }
    return array;
}

const GPtrArray *arrays_all(struct draft *draft)
{
    for (uint32_t cell = draft->array_of->len; cell < draft->network->cell_count; cell++) {
        g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(int32_t));
        g_autofree char *pattern = split_name(draft->network->cells[cell].name, indices);
        struct array *array = g_hash_table_lookup(draft->open_arrays, pattern);
        if (!array || !extend(array, cell, (const int32_t *)indices->data)) {
            array = array_new(draft, cell, pattern, indices);
        }
        array->kind = note_handle(draft, cell);
        array->known =
            interval_hull(array->known, array->kind == VARIABLE_DATA
                                            ? g_array_index(draft->known, struct interval, cell)
                                            : INTERVAL_ANY);
        g_ptr_array_add(draft->array_of, array);
    }
    return draft->arrays;
}

struct array *array_of(struct draft *draft, uint32_t cell)
{
    arrays_all(draft);
    return draft->array_of->pdata[cell];
}

uint32_t array_cell(const struct array *array, uint32_t position)
{
    uint32_t cell = array->first_cell;
    for (size_t d = array->dimension_count; d-- > 0;) {
        struct array_shape shape = array->dimensions[d];
        cell += position % (uint32_t)shape.length * (uint32_t)shape.stride;
        position /= (uint32_t)shape.length;
    }
    return cell;
}

uint32_t address_cell(const struct expr *address)
{
    switch (address->kind) {
    case EXPR_ELEMENT:
        return address_cell(address->operands[0]);
    case EXPR_FIELD:
        return address_cell(address->operands[0]) + (uint32_t)address->value;
    default:
        return (uint32_t)address->value;
    }
}

/* Puts in the indices that are computed, and gives the dimension after the last of them. */
static size_t fill_indices(struct draft *draft, const struct expr *address, struct place place)
{
    if (address->count == 0) {
        return 0;
    }
    size_t d = fill_indices(draft, address->operands[0], place);
    if (address->kind != EXPR_ELEMENT) {
        return d;
    }
    for (; d < place.array->dimension_count; d++) {
        struct array_shape shape = place.array->dimensions[d];
        if (shape.first == address->array.first && shape.length == address->array.length &&
            (shape.length == 1 || shape.stride == address->array.stride)) {
            place.indices[d] = address->operands[1];
            return d + 1;
        }
    }
    refuse(draft, address->where, "this index runs over cells that are not one array");
    return d;
}

struct place place_of(struct draft *draft, const struct expr *address)
{
    uint32_t cell = address_cell(address);
    struct array *array = array_of(draft, cell);
    struct place place = {array,
                          POOL_NEW(draft->pool, const struct expr *, array->dimension_count)};
    int32_t offset = (int32_t)(cell - array->first_cell);
    for (size_t d = 0; d < array->dimension_count; d++) {
        struct array_shape shape = array->dimensions[d];
        int32_t index = shape.stride ? offset / shape.stride : 0;
        place.indices[d] = number(draft, shape.first + index);
        offset -= index * shape.stride;
    }
    fill_indices(draft, address, place);
    return place;
}

const struct expr *handle_address(struct draft *draft, const struct expr *operand,
                                  enum variable_kind kind)
{
    if (operand->kind != EXPR_CONSTANT) {
        return operand->operands[0];
    }
    arrays_all(draft);
    const uint32_t *cells = kind == VARIABLE_CLOCK ? draft->clock_cells : draft->channel_cells;
    return expr_cell(draft->network, cells[operand->value]);
}

const struct expr *place_position(struct draft *draft, struct place place, bool is_checked)
{
    const struct expr *position = number(draft, 0);
    for (size_t d = 0; d < place.array->dimension_count; d++) {
        struct array_shape shape = place.array->dimensions[d];
        const struct expr *index = place.indices[d];
        const struct expr *offset = operate(draft, OP_SUBTRACT, index, number(draft, shape.first));
        const struct expr *is_inside = lies_within(draft, index, shape_indices(shape));
        if ((is_checked || d > 0) && !expr_is(is_inside, 1)) {
            offset = branch(draft, is_inside, offset, draft_fault(draft));
        }
        position = operate(draft, OP_MULTIPLY, position, number(draft, shape.length));
        position = operate(draft, OP_ADD, position, offset);
    }
    return position;
}

struct interval place_positions(struct draft *draft, struct place place)
{
    struct interval positions = interval_meet(values_of(draft, place_position(draft, place, false)),
                                              (struct interval){0, place.array->count - 1});
    return interval_is_empty(positions) ? interval_point(0) : positions;
}

static const struct expr *bisect(struct draft *draft, const struct array *array,
                                 const struct expr *position, struct interval range)
{
    if (range.low == range.high) {
        return expr_cell(draft->network, array_cell(array, (uint32_t)range.low));
    }
    int64_t middle = (range.low + range.high + 1) / 2;
    return branch(draft, operate(draft, OP_LESS, position, number(draft, middle)),
                  bisect(draft, array, position, (struct interval){range.low, middle - 1}),
                  bisect(draft, array, position, (struct interval){middle, range.high}));
}

const struct expr *address_as_choice(struct draft *draft, const struct expr *address)
{
    struct place place = place_of(draft, address);
    const struct expr *choice = bisect(draft, place.array, place_position(draft, place, false),
                                       place_positions(draft, place));
    const struct expr *checked = place_position(draft, place, true);
    if (!may_fail(draft, checked)) {
        return choice;
    }
    return branch(draft, operate(draft, OP_LESS, checked, number(draft, 0)),
                  expr_cell(draft->network, place.array->first_cell), choice);
}
