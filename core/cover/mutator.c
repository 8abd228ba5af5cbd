#include "core/cover/mutator.h"

#include <float.h>
#include <math.h>
#include <string.h>

struct mutator {
    struct suite *suite;
    GRand *random;
    GArray *integers, *reals; /* the program's constants */
    GPtrArray *strings;       /* struct object */
};

/* A scalar of an input. */
struct spot {
    const struct place *place;
    struct leaf leaf;
};

static void add_constants(struct mutator *mutator, const struct function *function)
{
    EACH_ITEM (block, function->blocks, function->block_count) {
        EACH_ITEM (edge, block->edges, block->edge_count) {
            g_array_append_vals(mutator->integers, &edge->value, edge->value > 1);
        }
        EACH_ITEM (instruction, block->instructions, block->instruction_count) {
            struct operation operation = instruction->operation;
            reg operand =
                function->registers[instruction->a].is_constant ? instruction->a : instruction->b;
            double real = bits_to_real(function->constants[operand], operation.from);
            int64_t whole = bits_signed(function->constants[operand], operation.from);
            if (function->registers[operand].is_constant &&
                (opcode_compares(operation.code) || operation.code == OP_AND)) {
                g_array_append_vals(operation.code == OP_FCOMPARE ? mutator->reals
                                                                  : mutator->integers,
                                    operation.code == OP_FCOMPARE ? (void *)&real : &whole, 1);
            }
        }
    }
}

struct mutator *mutator_new(struct suite *suite)
{
    enum { LONGEST_WORD = 64 };
    static const int64_t integers[] = {0, 1, 2, 3, -1};
    static const double reals[] = {0, 1, -1, 0.5, 1e10, 1e-10, FLT_MAX, INFINITY, NAN};
    struct mutator *mutator = g_new(struct mutator, 1);
    *mutator =
        (struct mutator){suite, g_rand_new_with_seed(1), g_array_new(FALSE, FALSE, sizeof(int64_t)),
                         g_array_new(FALSE, FALSE, sizeof(double)), .strings = g_ptr_array_new()};
    g_array_append_vals(mutator->integers, integers, G_N_ELEMENTS(integers));
    g_array_append_vals(mutator->reals, reals, G_N_ELEMENTS(reals));
    EACH_ITEM (function, suite->program->functions, suite->program->function_count) {
        add_constants(mutator, *function);
    }
    EACH_ITEM (object, suite->program->objects, suite->program->object_count) {
        if (object->is_constant && object->size > 1 && object->size <= LONGEST_WORD &&
            strlen((char *)object->bytes) == object->size - 1) {
            g_ptr_array_add(mutator->strings, object);
        }
    }
    return mutator;
}

void mutator_free(struct mutator *mutator)
{
    g_rand_free(mutator->random);
    g_array_unref(mutator->integers);
    g_array_unref(mutator->reals);
    g_ptr_array_unref(mutator->strings);
    g_free(mutator);
}

static uint32_t below(struct mutator *mutator, size_t limit)
{
    return g_rand_int(mutator->random) % limit;
}

static uint64_t random_bits(struct mutator *mutator)
{
    uint64_t high = g_rand_int(mutator->random);
    return high << 32 | g_rand_int(mutator->random);
}

/* Late cells are more often what decides a run. */
static bool pick_spot(struct mutator *mutator, const struct input *input, struct spot *spot)
{
    enum { RECENT = 4 };
    guint count = input->cells->len;
    if (count == 0) {
        return false;
    }
    guint back = below(mutator, below(mutator, 3) ? count : MIN(count, RECENT));
    const struct cell *cell = &g_array_index(input->cells, struct cell, count - 1 - back);
    size_t offset = cell->offset + (cell->is_pointer || below(mutator, 2) ? 0 : below(mutator, 4));
    spot->place = cell->place;
    return offset < place_limit(cell->place) &&
           type_leaf_at(cell->place->type, offset, cell->is_pointer,
                        g_rand_int(mutator->random) >> 1, &spot->leaf);
}

static uint8_t *bytes_for(struct mutator *mutator, struct input *input, const struct spot *spot)
{
    return input_bytes_for(input, &mutator->suite->places, spot->place, &spot->leaf);
}

static void add_alias(struct mutator *mutator, const struct spot *spot, uint64_t address,
                      GArray *choices)
{
    enum { FARTHEST_STEP = 12 };
    const struct place *place = places_find(&mutator->suite->places, address_object(address));
    if (place && place_suits(place, spot->leaf.type)) {
        int64_t steps = place->kind == PLACE_POINTEE && below(mutator, 3)
                            ? (int64_t)below(mutator, FARTHEST_STEP) - 2
                            : 0;
        int64_t offset = MAX(address_offset(address) + steps * (int64_t)place->type->size, 0);
        uint64_t alias = address_of(place->number) + (uint64_t)offset;
        g_array_append_val(choices, alias);
    }
}

static uint64_t vary_pointer(struct mutator *mutator, struct input *input, const struct spot *spot,
                             uint64_t old)
{
    g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    struct spot other;
    if (address_offset(old) > 0 && below(mutator, 4)) {
        add_alias(mutator, spot, old, choices);
    } else if (below(mutator, 2) && pick_spot(mutator, input, &other) &&
               other.leaf.type->kind == TYPE_POINTER) {
        add_alias(mutator, spot, leaf_read(&other.leaf, bytes_for(mutator, input, &other)),
                  choices);
    } else if (below(mutator, 4) == 0) {
        add_alias(mutator, spot,
                  address_of(g_array_index(input->contents, struct contents,
                                           below(mutator, input->contents->len))
                                 .place->number),
                  choices);
    }
    if (choices->len == 0) {
        places_choices(&mutator->suite->places, spot->place, &spot->leaf, choices);
    }
    return g_array_index(choices, uint64_t, below(mutator, choices->len));
}

static uint64_t vary_real(struct mutator *mutator, uint64_t old, unsigned width,
                          const struct approach *hint)
{
    double real = bits_to_real(old, width);
    double known = g_array_index(mutator->reals, double, below(mutator, mutator->reals->len));
    double gap = hint && hint->is_float ? bits_to_real(hint->left, hint->width) -
                                              bits_to_real(hint->right, hint->width)
                                        : known;
    uint64_t step = UINT64_C(1) << below(mutator, width - 6);
    switch (below(mutator, 8)) {
    case 0:
    case 1:
        return bits_from_real(known, width) + below(mutator, 3) - (known != 0);
    case 2:
        return bits_from_real(below(mutator, 2) ? real + gap : real - gap, width);
    case 3:
        return old ^ bits_sign(width);
    case 4:
        return bits_from_real(
            ldexp(g_rand_double_range(mutator->random, -1, 1), (int)below(mutator, 24) - 8), width);
    case 5:
        return below(mutator, 4) ? bits_from_real((double)below(mutator, 13) - 4, width)
                                 : random_bits(mutator);
    default:
        return below(mutator, 2) ? old + step : old - step;
    }
}

static uint64_t vary_integer(struct mutator *mutator, uint64_t old, const struct leaf *leaf,
                             const struct approach *hint)
{
    unsigned width = (unsigned)leaf->width;
    uint64_t known =
        g_array_index(mutator->integers, uint64_t, below(mutator, mutator->integers->len));

    uint64_t gap = hint && !hint->is_float ? hint->left - hint->right : known;
    uint64_t step = UINT64_C(1) << below(mutator, below(mutator, 2) ? width : MIN(width, 4));
    uint64_t nudge = below(mutator, 2) ? 0 : (uint64_t)below(mutator, 3) - 1;
    if (leaf->type->member_count > 0 && below(mutator, 2)) {
        return leaf->type->members[below(mutator, leaf->type->member_count)].bit_offset;
    }
    switch (below(mutator, 11)) {
    case 0:
    case 1:
        return known + nudge;
    case 2:
        return old + gap + nudge;
    case 3:
        return old - gap + nudge;
    case 4:
        return old ^ step;
    case 5:
        return below(mutator, 2) ? old + step : old - step;
    case 6:
        return below(mutator, leaf->type->is_character ? 128 : 17);
    case 9:
        return (uint64_t)pow(10, below(mutator, 10)) *
                   (below(mutator, 2) ? 1 : below(mutator, 10)) +
               nudge;
    case 7:
        return random_bits(mutator) & bits_mask(1 + below(mutator, width));
    case 8:
        return below(mutator, 2) ? random_bits(mutator)
                                 : bits_sign(width) * below(mutator, 2) - below(mutator, 2);
    default:
        return hint && below(mutator, 2) ? (below(mutator, 2) ? hint->left : hint->right) + nudge
                                         : 0;
    }
}

/* What the run compared with this value, or else with any. */
static uint64_t counterpart(struct mutator *mutator, const struct input *input, uint64_t value,
                            size_t width)
{
    size_t count = 2 * MIN(input->comparison_count, REMEMBERED_COMPARISONS);
    uint64_t chosen = input->compared[below(mutator, count / 2)][below(mutator, 2)];
    for (size_t i = 0, matches = 0; i < count; i++) {
        if ((input->compared[i / 2][i % 2] & bits_mask((unsigned)width)) == value &&
            below(mutator, ++matches) == 0) {
            chosen = input->compared[i / 2][1 - i % 2];
        }
    }
    return chosen + (below(mutator, 2) ? 0 : (uint64_t)below(mutator, 3) - 1);
}

/* Inserts, removes or repeats elements, or puts in one of the program's strings. */
static void vary_array(struct mutator *mutator, struct input *input, const struct spot *spot)
{
    size_t size = spot->place->type->size;
    size_t start = spot->leaf.bit_offset / 8 / size * size;
    GByteArray *bytes = input_bytes(input, &mutator->suite->places, spot->place, start + size);
    size_t length = bytes->len;
    const struct object *word =
        spot->leaf.width == 8 && mutator->strings->len > 0 && below(mutator, 2)
            ? mutator->strings->pdata[below(mutator, mutator->strings->len)]
            : NULL;
    size_t added = word ? word->size : size << below(mutator, below(mutator, 2) ? 2 : 8);
    if (length + added > place_limit(spot->place) && !word) {
        return;
    }
    if (word) {
        start = spot->leaf.bit_offset / 8;
        start -= below(mutator, 2) ? 0 : below(mutator, MIN(start, word->size) + 1);
        added = MIN(added - below(mutator, 2), place_limit(spot->place) - start);
        if (!spot->place->type->has_pointers || start == spot->leaf.bit_offset / 8) {
            for (size_t i = 0; i < added; i++) {
                struct spot next = {.place = spot->place};
                if (type_leaf_at(spot->place->type, start + i, false, 0, &next.leaf) &&
                    next.leaf.type->kind == TYPE_INTEGER) {
                    bytes_for(mutator, input, &next)[start + i] = word->bytes[i];
                }
            }
        }
    } else if (below(mutator, 4) == 0 && length > size) {
        g_byte_array_remove_range(bytes, (guint)start, (guint)size);
    } else {
        size_t period = size * (1 + below(mutator, MIN((length - start) / size, 3)));
        g_byte_array_set_size(bytes, (guint)(length + added));
        memmove(bytes->data + start + added, bytes->data + start, length - start);
        for (size_t i = period; i < added; i++) {
            bytes->data[start + i] = bytes->data[start + i - period];
        }
        input->call_count += spot->place->kind == PLACE_ARGUMENTS ? added / size : 0;
        input->call_count = MIN(input->call_count, MOST_CALLS);
    }
}

static void change_one(struct mutator *mutator, struct input *input, const struct approach *hint)
{
    bool has_state = mutator->suite->program->has_state;
    struct spot spot;
    if (has_state && below(mutator, 8) == 0) {
        unsigned count = below(mutator, 2) ? input->call_count + 1
                                           : 1 + below(mutator, 2 * (size_t)input->call_count);
        input->call_count = MIN(count, MOST_CALLS);
    }
    if (!pick_spot(mutator, input, &spot)) {
        return;
    }
    const struct leaf *leaf = &spot.leaf;
    if (below(mutator, 6) == 0 && (has_state || spot.place->kind != PLACE_ARGUMENTS)) {
        vary_array(mutator, input, &spot);
        return;
    }
    uint64_t value = leaf_read(leaf, bytes_for(mutator, input, &spot));
    struct spot other;
    if (leaf->type->kind == TYPE_POINTER) {
        value = vary_pointer(mutator, input, &spot, value);
    } else if (leaf->type->kind == TYPE_BOOL) {
        value = !value;
    } else if (below(mutator, 8) == 0 && pick_spot(mutator, input, &other) &&
               other.leaf.type->kind == leaf->type->kind) {
        value = leaf_read(&other.leaf, bytes_for(mutator, input, &other));
    } else if (below(mutator, 6) == 0 && input->comparison_count > 0) {
        value = counterpart(mutator, input, value, leaf->width);
    } else if (leaf->type->kind == TYPE_FLOAT) {
        value = vary_real(mutator, value, (unsigned)leaf->width, hint);
    } else {
        value = vary_integer(mutator, value, leaf, hint);
    }
    leaf_write(leaf, bytes_for(mutator, input, &spot), value);
}

/* Removes a stretch of an array, against the drift towards long inputs. */
static void cut_short(struct mutator *mutator, struct input *input)
{
    struct spot spot;
    if (pick_spot(mutator, input, &spot) && spot.place->parent) {
        size_t size = spot.place->type->size;
        GByteArray *bytes = input_bytes(input, &mutator->suite->places, spot.place, size);
        size_t count = bytes->len / size;
        size_t first = below(mutator, count);
        if (count > 1) {
            g_byte_array_remove_range(bytes, (guint)(first * size),
                                      (guint)(size * below(mutator, count - first)));
        }
    }
}

/* Small whole numbers all at once: equations tend to have such solutions, and no slope leads there.
 */
static void make_round(struct mutator *mutator, struct input *input)
{
    enum { CHANGES = 10, LARGEST = 8 };
    struct spot spot;
    for (unsigned i = 0; i < CHANGES && pick_spot(mutator, input, &spot); i++) {
        int value = (int)below(mutator, LARGEST + 3) - 2;
        const struct leaf *leaf = &spot.leaf;
        if (leaf->type->kind == TYPE_FLOAT || leaf->type->kind == TYPE_INTEGER) {
            leaf_write(leaf, bytes_for(mutator, input, &spot),
                       leaf->type->kind == TYPE_FLOAT ? bits_from_real(value, (unsigned)leaf->width)
                                                      : (uint64_t)value);
        }
    }
}

uint32_t mutator_choose(struct mutator *mutator, size_t limit)
{
    return below(mutator, limit);
}

void mutator_change(struct mutator *mutator, struct input *input, const struct approach *hint)
{
    for (unsigned count = 1U << below(mutator, 1 + below(mutator, 4)); count > 0; count--) {
        change_one(mutator, input, hint);
    }
    if (below(mutator, 8) == 0) {
        cut_short(mutator, input);
    } else if (below(mutator, 12) == 0) {
        make_round(mutator, input);
    }
}
