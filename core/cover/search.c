#include "core/cover/search.h"

#include "core/cover/child.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const char layer[] = "concrete";

struct search {
    struct suite *suite;
    GRand *random;
    GArray *integers, *reals; /* the program's constants */
    GPtrArray *strings;       /* struct object */

    uint32_t next_goal;
    uint64_t usual_steps; /* of recent runs that ended well */
    uint64_t long_steps;  /* of the runs that were given all there are */
};

/* A scalar of an input. */
struct spot {
    const struct place *place;
    struct leaf leaf;
};

static void add_constants(struct search *search, const struct function *function)
{
    EACH_ITEM (block, function->blocks, function->block_count) {
        EACH_ITEM (edge, block->edges, block->edge_count) {
            g_array_append_vals(search->integers, &edge->value, edge->value > 1);
        }
        EACH_ITEM (instruction, block->instructions, block->instruction_count) {
            struct operation operation = instruction->operation;
            reg operand =
                function->registers[instruction->a].is_constant ? instruction->a : instruction->b;
            double real = bits_to_real(function->constants[operand], operation.from);
            int64_t whole = bits_signed(function->constants[operand], operation.from);
            if (function->registers[operand].is_constant &&
                (opcode_compares(operation.code) || operation.code == OP_AND)) {
                g_array_append_vals(operation.code == OP_FCOMPARE ? search->reals
                                                                  : search->integers,
                                    operation.code == OP_FCOMPARE ? (void *)&real : &whole, 1);
            }
        }
    }
}

struct search *search_new(struct suite *suite)
{
    enum { LONGEST_WORD = 64 };
    static const int64_t integers[] = {0, 1, 2, 3, -1};
    static const double reals[] = {0, 1, -1, 0.5, 1e10, 1e-10, FLT_MAX, INFINITY, NAN};
    struct search *search = g_new(struct search, 1);
    *search =
        (struct search){suite, g_rand_new_with_seed(1), g_array_new(FALSE, FALSE, sizeof(int64_t)),
                        g_array_new(FALSE, FALSE, sizeof(double)), .strings = g_ptr_array_new()};
    g_array_append_vals(search->integers, integers, G_N_ELEMENTS(integers));
    g_array_append_vals(search->reals, reals, G_N_ELEMENTS(reals));
    EACH_ITEM (function, suite->program->functions, suite->program->function_count) {
        add_constants(search, *function);
    }
    EACH_ITEM (object, suite->program->objects, suite->program->object_count) {
        if (object->is_constant && object->size > 1 && object->size <= LONGEST_WORD &&
            strlen((char *)object->bytes) == object->size - 1) {
            g_ptr_array_add(search->strings, object);
        }
    }
    return search;
}

void search_free(struct search *search)
{
    g_rand_free(search->random);
    g_array_unref(search->integers);
    g_array_unref(search->reals);
    g_ptr_array_unref(search->strings);
    g_free(search);
}

static uint32_t below(struct search *search, size_t limit)
{
    return g_rand_int(search->random) % limit;
}

static uint64_t random_bits(struct search *search)
{
    uint64_t high = g_rand_int(search->random);
    return high << 32 | g_rand_int(search->random);
}

/* Late cells are more often what decides a run. */
static bool pick_spot(struct search *search, const struct input *input, struct spot *spot)
{
    enum { RECENT = 4 };
    guint count = input->cells->len;
    if (count == 0) {
        return false;
    }
    guint back = below(search, below(search, 3) ? count : MIN(count, RECENT));
    const struct cell *cell = &g_array_index(input->cells, struct cell, count - 1 - back);
    size_t offset = cell->offset + (cell->is_pointer || below(search, 2) ? 0 : below(search, 4));
    spot->place = cell->place;
    return offset < place_limit(cell->place) &&
           type_leaf_at(cell->place->type, offset, cell->is_pointer,
                        g_rand_int(search->random) >> 1, &spot->leaf);
}

static uint8_t *bytes_for(struct search *search, struct input *input, const struct spot *spot)
{
    return input_bytes(input, &search->suite->places, spot->place,
                       (spot->leaf.bit_offset + spot->leaf.width + 7) / 8)
        ->data;
}

static void add_alias(struct search *search, const struct spot *spot, uint64_t address,
                      GArray *choices)
{
    enum { FARTHEST_STEP = 12 };
    const struct place *place = places_find(&search->suite->places, address_object(address));
    if (place && place_suits(place, spot->leaf.type)) {
        int64_t steps = place->kind == PLACE_POINTEE && below(search, 3)
                            ? (int64_t)below(search, FARTHEST_STEP) - 2
                            : 0;
        int64_t offset = MAX(address_offset(address) + steps * (int64_t)place->type->size, 0);
        uint64_t alias = address_of(place->number) + (uint64_t)offset;
        g_array_append_val(choices, alias);
    }
}

static uint64_t vary_pointer(struct search *search, struct input *input, const struct spot *spot,
                             uint64_t old)
{
    g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    struct spot other;
    if (address_offset(old) > 0 && below(search, 4)) {
        add_alias(search, spot, old, choices);
    } else if (below(search, 2) && pick_spot(search, input, &other) &&
               other.leaf.type->kind == TYPE_POINTER) {
        add_alias(search, spot, leaf_read(&other.leaf, bytes_for(search, input, &other)), choices);
    } else if (below(search, 4) == 0) {
        add_alias(search, spot,
                  address_of(g_array_index(input->contents, struct contents,
                                           below(search, input->contents->len))
                                 .place->number),
                  choices);
    }
    if (choices->len == 0) {
        places_choices(&search->suite->places, spot->place, &spot->leaf, choices);
    }
    return g_array_index(choices, uint64_t, below(search, choices->len));
}

static uint64_t vary_real(struct search *search, uint64_t old, unsigned width,
                          const struct approach *hint)
{
    double real = bits_to_real(old, width);
    double known = g_array_index(search->reals, double, below(search, search->reals->len));
    double gap = hint && hint->is_float ? bits_to_real(hint->left, hint->width) -
                                              bits_to_real(hint->right, hint->width)
                                        : known;
    uint64_t step = UINT64_C(1) << below(search, width - 6);
    switch (below(search, 8)) {
    case 0:
    case 1:
        return bits_from_real(known, width) + below(search, 3) - (known != 0);
    case 2:
        return bits_from_real(below(search, 2) ? real + gap : real - gap, width);
    case 3:
        return old ^ bits_sign(width);
    case 4:
        return bits_from_real(
            ldexp(g_rand_double_range(search->random, -1, 1), (int)below(search, 24) - 8), width);
    case 5:
        return below(search, 4) ? bits_from_real((double)below(search, 13) - 4, width)
                                : random_bits(search);
    default:
        return below(search, 2) ? old + step : old - step;
    }
}

static uint64_t vary_integer(struct search *search, uint64_t old, const struct leaf *leaf,
                             const struct approach *hint)
{
    unsigned width = (unsigned)leaf->width;
    uint64_t known =
        g_array_index(search->integers, uint64_t, below(search, search->integers->len));

    uint64_t gap = hint && !hint->is_float ? hint->left - hint->right : known;
    uint64_t step = UINT64_C(1) << below(search, below(search, 2) ? width : MIN(width, 4));
    uint64_t nudge = below(search, 2) ? 0 : (uint64_t)below(search, 3) - 1;
    if (leaf->type->member_count > 0 && below(search, 2)) {
        return leaf->type->members[below(search, leaf->type->member_count)].bit_offset;
    }
    switch (below(search, 11)) {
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
        return below(search, 2) ? old + step : old - step;
    case 6:
        return below(search, leaf->type->is_character ? 128 : 17);
    case 9:
        return (uint64_t)pow(10, below(search, 10)) * (below(search, 2) ? 1 : below(search, 10)) +
               nudge;
    case 7:
        return random_bits(search) & bits_mask(1 + below(search, width));
    case 8:
        return below(search, 2) ? random_bits(search)
                                : bits_sign(width) * below(search, 2) - below(search, 2);
    default:
        return hint && below(search, 2) ? (below(search, 2) ? hint->left : hint->right) + nudge : 0;
    }
}

/* What the run compared with this value, or else with any. */
static uint64_t counterpart(struct search *search, const struct input *input, uint64_t value,
                            size_t width)
{
    size_t count = 2 * MIN(input->comparison_count, REMEMBERED_COMPARISONS);
    uint64_t chosen = input->compared[below(search, count / 2)][below(search, 2)];
    for (size_t i = 0, matches = 0; i < count; i++) {
        if ((input->compared[i / 2][i % 2] & bits_mask((unsigned)width)) == value &&
            below(search, ++matches) == 0) {
            chosen = input->compared[i / 2][1 - i % 2];
        }
    }
    return chosen + (below(search, 2) ? 0 : (uint64_t)below(search, 3) - 1);
}

/* Inserts, removes or repeats elements, or puts in one of the program's strings. */
static void vary_array(struct search *search, struct input *input, const struct spot *spot)
{
    size_t size = spot->place->type->size;
    size_t start = spot->leaf.bit_offset / 8 / size * size;
    GByteArray *bytes = input_bytes(input, &search->suite->places, spot->place, start + size);
    size_t length = bytes->len;
    const struct object *word =
        spot->leaf.width == 8 && search->strings->len > 0 && below(search, 2)
            ? search->strings->pdata[below(search, search->strings->len)]
            : NULL;
    size_t added = word ? word->size : size << below(search, below(search, 2) ? 2 : 8);
    if (length + added > place_limit(spot->place) && !word) {
        return;
    }
    if (word) {
        start = spot->leaf.bit_offset / 8;
        start -= below(search, 2) ? 0 : below(search, MIN(start, word->size) + 1);
        added = MIN(added - below(search, 2), place_limit(spot->place) - start);
        if (!spot->place->type->has_pointers || start == spot->leaf.bit_offset / 8) {
            for (size_t i = 0; i < added; i++) {
                struct spot next = {.place = spot->place};
                if (type_leaf_at(spot->place->type, start + i, false, 0, &next.leaf) &&
                    next.leaf.type->kind == TYPE_INTEGER) {
                    bytes_for(search, input, &next)[start + i] = word->bytes[i];
                }
            }
        }
    } else if (below(search, 4) == 0 && length > size) {
        g_byte_array_remove_range(bytes, (guint)start, (guint)size);
    } else {
        size_t period = size * (1 + below(search, MIN((length - start) / size, 3)));
        g_byte_array_set_size(bytes, (guint)(length + added));
        memmove(bytes->data + start + added, bytes->data + start, length - start);
        for (size_t i = period; i < added; i++) {
            bytes->data[start + i] = bytes->data[start + i - period];
        }
        input->call_count += spot->place->kind == PLACE_ARGUMENTS ? added / size : 0;
        input->call_count = MIN(input->call_count, MOST_CALLS);
    }
}

static void mutate(struct search *search, struct input *input, const struct approach *hint)
{
    bool has_state = search->suite->program->has_state;
    struct spot spot;
    if (has_state && below(search, 8) == 0) {
        unsigned count = below(search, 2) ? input->call_count + 1
                                          : 1 + below(search, 2 * (size_t)input->call_count);
        input->call_count = MIN(count, MOST_CALLS);
    }
    if (!pick_spot(search, input, &spot)) {
        return;
    }
    const struct leaf *leaf = &spot.leaf;
    if (below(search, 6) == 0 && (has_state || spot.place->kind != PLACE_ARGUMENTS)) {
        vary_array(search, input, &spot);
        return;
    }
    uint64_t value = leaf_read(leaf, bytes_for(search, input, &spot));
    struct spot other;
    if (leaf->type->kind == TYPE_POINTER) {
        value = vary_pointer(search, input, &spot, value);
    } else if (leaf->type->kind == TYPE_BOOL) {
        value = !value;
    } else if (below(search, 8) == 0 && pick_spot(search, input, &other) &&
               other.leaf.type->kind == leaf->type->kind) {
        value = leaf_read(&other.leaf, bytes_for(search, input, &other));
    } else if (below(search, 6) == 0 && input->comparison_count > 0) {
        value = counterpart(search, input, value, leaf->width);
    } else if (leaf->type->kind == TYPE_FLOAT) {
        value = vary_real(search, value, (unsigned)leaf->width, hint);
    } else {
        value = vary_integer(search, value, leaf, hint);
    }
    leaf_write(leaf, bytes_for(search, input, &spot), value);
}

static struct verdict *next_focus(struct search *search)
{
    struct suite *suite = search->suite;
    for (size_t i = 0; i < suite->program->goal_count; i++) {
        struct verdict *verdict =
            &suite->verdicts[search->next_goal++ % suite->program->goal_count];
        if (verdict->status == GOAL_OPEN && verdict->nearest) {
            return verdict;
        }
    }
    return NULL;
}

/* A run gets a few times the usual steps; now and then, from a budget of its own, all there are. */
static const struct run *try_input(struct search *search, struct input *input, uint64_t expected)
{
    enum { FEWEST_STEPS = 20000 };
    struct suite *suite = search->suite;
    const struct run *run =
        suite_try(suite, input, layer,
                  MIN(MAX(FEWEST_STEPS, 3 * MAX(search->usual_steps, expected)), LONGEST_RUN));
    if (run->fault == FAULT_ENDLESS && search->long_steps <= suite->steps / 8) {
        uint64_t steps = suite->steps;
        run = suite_try(suite, input, layer, LONGEST_RUN);
        search->long_steps += run->steps;
        suite->steps = steps;
    }
    if (!run->fault) {
        search->usual_steps =
            search->usual_steps ? (search->usual_steps * 7 + run->steps) / 8 : run->steps;
    }
    return run;
}

/* Removes a stretch of an array, against the drift towards long inputs. */
static void cut_short(struct search *search, struct input *input)
{
    struct spot spot;
    if (pick_spot(search, input, &spot) && spot.place->parent) {
        size_t size = spot.place->type->size;
        GByteArray *bytes = input_bytes(input, &search->suite->places, spot.place, size);
        size_t count = bytes->len / size;
        size_t first = below(search, count);
        if (count > 1) {
            g_byte_array_remove_range(bytes, (guint)(first * size),
                                      (guint)(size * below(search, count - first)));
        }
    }
}

/* Small whole numbers all at once: equations tend to have such solutions, and no slope leads there.
 */
static void make_round(struct search *search, struct input *input)
{
    enum { CHANGES = 10, LARGEST = 8 };
    struct spot spot;
    for (unsigned i = 0; i < CHANGES && pick_spot(search, input, &spot); i++) {
        int value = (int)below(search, LARGEST + 3) - 2;
        const struct leaf *leaf = &spot.leaf;
        if (leaf->type->kind == TYPE_FLOAT || leaf->type->kind == TYPE_INTEGER) {
            leaf_write(leaf, bytes_for(search, input, &spot),
                       leaf->type->kind == TYPE_FLOAT ? bits_from_real(value, (unsigned)leaf->width)
                                                      : (uint64_t)value);
        }
    }
}

static void try_mutant(struct search *search)
{
    struct suite *suite = search->suite;
    struct verdict *focus = below(search, 4) ? next_focus(search) : NULL;
    struct approach hint = focus ? focus->approach : (struct approach){0};
    struct input *input = input_copy(
        focus ? focus->nearest : suite->variety->pdata[below(search, suite->variety->len)]);
    for (unsigned count = 1U << below(search, 1 + below(search, 4)); count > 0; count--) {
        mutate(search, input, focus ? &hint : NULL);
    }
    if (below(search, 8) == 0) {
        cut_short(search, input);
    } else if (below(search, 12) == 0) {
        make_round(search, input);
    }
    const struct run *run =
        try_input(search, input, focus ? MIN(focus->nearest_steps, suite->longest_run) : 0);
    /* Drifting over a plateau finds the edges that single steps do not. */
    if (focus && focus->status == GOAL_OPEN && run->fault != FAULT_ENDLESS &&
        below(search, 4) == 0) {
        const struct approach *now = &run->goals[focus - suite->verdicts];
        if ((now->hits ? 0 : now->distance) == focus->approach.distance &&
            run->steps <= focus->nearest_steps + focus->nearest_steps / 4) {
            input_free(focus->nearest);
            focus->nearest = g_steal_pointer(&input);
        }
    }
    input_free(input);
}

void search_run(struct search *search, uint64_t patience, double deadline)
{
    enum { MOST_PATIENCES = 6, FEW_RUNS = 16 };
    struct suite *suite = search->suite;
    if (suite->variety->len == 0) {
        struct input *input = input_new();
        try_input(search, input, 0);
        input_free(input);
    }
    /* Where only a handful of runs fit, the solver is the better buy. */
    patience /= search->usual_steps * FEW_RUNS > patience ? 4 : 1;
    uint64_t start = suite->steps;
    uint64_t last_news = start;
    while (
        suite->steps - last_news < patience && suite->steps - start < MOST_PATIENCES * patience &&
        (suite_count(suite, GOAL_OPEN) > 0 || suite->tests->len == 0) && !clock_is_past(deadline)) {
        guint count = suite->tests->len;
        try_mutant(search);
        last_news = suite->tests->len > count ? suite->steps : last_news;
    }
}
