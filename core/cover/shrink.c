#include "core/cover/shrink.h"

#include "core/cover/clock.h"
#include "core/cover/scene.h"

#include <math.h>
#include <string.h>

enum { STEPS_FOR_A_TEST = 3000000, FEWEST_USEFUL_RUNS = 8 };

struct shrinking {
    struct suite *suite;
    struct test *test;
    const bool *needed; /* by goal */
    const struct range *real_results;
    uint64_t steps;
    double deadline;
    const struct finding *finding; /* the end that the run must have, or NULL */
};

/* Greedy set cover. `takers` gets, by goal, how many of the tests that remain take it. */
static void keep_best(struct suite *suite, unsigned *takers)
{
    size_t goal_count = suite->program->goal_count;
    guint count = suite->tests->len;
    struct test *tests = (struct test *)(void *)suite->tests->data;
    g_autofree size_t *gains = ZEROED(size_t, count);
    for (guint i = 0; i < count; i++) {
        for (size_t goal = 0; goal < goal_count; goal++) {
            gains[i] += tests[i].takes[goal];
        }
    }
    guint kept = 0;
    for (; kept < count; kept++) {
        guint best = kept;
        for (guint i = kept; i < count; i++) {
            best = gains[i] > gains[best] ? i : best;
        }
        if (kept > 0 && gains[best] == 0) {
            break;
        }
        struct test chosen = tests[best];
        tests[best] = tests[kept];
        gains[best] = gains[kept];
        tests[kept] = chosen;
        for (size_t goal = 0; goal < goal_count; goal++) {
            bool is_new = chosen.takes[goal] && takers[goal]++ == 0;
            for (guint i = kept + 1; is_new && i < count; i++) {
                gains[i] -= tests[i].takes[goal];
            }
        }
    }
    g_array_set_size(suite->tests, kept);
}

/* Drops the tests that later choices have made redundant. */
static void drop_redundant(struct suite *suite, unsigned *takers)
{
    size_t goal_count = suite->program->goal_count;
    for (guint i = suite->tests->len; i-- > 0 && suite->tests->len > 1;) {
        const bool *takes = g_array_index(suite->tests, struct test, i).takes;
        bool is_needed = false;
        for (size_t goal = 0; goal < goal_count; goal++) {
            is_needed |= takes[goal] && takers[goal] == 1;
        }
        for (size_t goal = 0; goal < goal_count && !is_needed; goal++) {
            takers[goal] -= takes[goal];
        }
        if (!is_needed) {
            g_array_remove_index(suite->tests, i);
        }
    }
}

static bool has_time(const struct shrinking *shrinking)
{
    return shrinking->steps + shrinking->test->steps * FEWEST_USEFUL_RUNS < STEPS_FOR_A_TEST &&
           !clock_is_past(shrinking->deadline);
}

/* Takes the candidate over, and makes it the test if it does the test's job. */
static bool adopt(struct shrinking *shrinking, struct input *candidate)
{
    struct test *test = shrinking->test;
    size_t goal_count = shrinking->suite->program->goal_count;
    const struct run *run =
        machine_run(shrinking->suite->machine, candidate, 2 * test->steps + 1000);
    const struct finding *finding = shrinking->finding;
    bool is_good =
        finding ? run->fault == finding->fault && run->position.line == finding->position.line
                : !run->fault;
    shrinking->steps += run->steps + 100;
    for (size_t goal = 0; goal < goal_count; goal++) {
        is_good &= !shrinking->needed[goal] || run->goals[goal].hits > 0;
    }
    for (size_t goal = 0; goal < goal_count && is_good; goal++) {
        test->takes[goal] = run->goals[goal].hits > 0;
    }
    input_free(is_good ? test->input : candidate);
    test->input = is_good ? candidate : test->input;
    return is_good;
}

static uint64_t value_of(struct shrinking *shrinking, const struct place *place,
                         const struct leaf *leaf)
{
    return leaf_read(
        leaf, input_bytes_for(shrinking->test->input, &shrinking->suite->places, place, leaf));
}

static bool try_value(struct shrinking *shrinking, const struct place *place,
                      const struct leaf *leaf, uint64_t value)
{
    if (!has_time(shrinking)) {
        return false;
    }
    struct input *candidate = input_copy(shrinking->test->input);
    leaf_write(leaf, input_bytes_for(candidate, &shrinking->suite->places, place, leaf), value);
    return adopt(shrinking, candidate);
}

static void shrink_real(struct shrinking *shrinking, const struct place *place,
                        const struct leaf *leaf, uint64_t bits)
{
    unsigned width = (unsigned)leaf->width;
    double real = bits_to_real(bits, width);
    const double simpler[] = {1, -1, isnan(real) ? NAN : round(real), round(real * 1024) / 1024};
    EACH_ITEM (value, simpler, G_N_ELEMENTS(simpler)) {
        if (bits_from_real(*value, width) == bits ||
            try_value(shrinking, place, leaf, bits_from_real(*value, width))) {
            return;
        }
    }
}

static void shrink_integer(struct shrinking *shrinking, const struct place *place,
                           const struct leaf *leaf, uint64_t bits)
{
    unsigned width = (unsigned)leaf->width;
    bool is_negative = leaf->type->is_signed && bits_signed(bits, width) < 0;
    uint64_t size = is_negative ? -bits & bits_mask(width) : bits;
    if (leaf->type->is_character
            ? g_ascii_isalnum(bits) || try_value(shrinking, place, leaf, 'a') ||
                  g_ascii_isprint(bits)
            : size == 1 || try_value(shrinking, place, leaf, 1)) {
        return;
    }
    for (uint64_t too_small = 0; size - too_small > 1 && has_time(shrinking);) {
        uint64_t middle = too_small + MIN((size - too_small) / 2, too_small * 15 + 2);
        *(try_value(shrinking, place, leaf, is_negative ? -middle : middle) ? &size : &too_small) =
            middle;
    }
}

/* The range of the real callee, if this is the result of a stub for one. */
static const struct range *real_range(const struct shrinking *shrinking, const struct place *place,
                                      const struct leaf *leaf, const char **callee)
{
    const struct unit *unit = shrinking->suite->unit;
    for (size_t i = 0; i < unit->stub_count; i++) {
        if (place->type == &unit->stubs[i]->step && leaf->bit_offset / 8 % place->type->size == 0 &&
            leaf->type == unit->stubs[i]->signature.result && leaf->type->kind != TYPE_POINTER &&
            shrinking->real_results[i].width == leaf->width) {
            *callee = unit->stubs[i]->name;
            return &shrinking->real_results[i];
        }
    }
    return NULL;
}

static void shrink_cell(struct shrinking *shrinking, struct cell cell)
{
    struct leaf leaf;
    if (!type_leaf_at(cell.place->type, cell.offset, cell.is_pointer, 0, &leaf)) {
        return;
    }
    uint64_t bits = value_of(shrinking, cell.place, &leaf);
    if (leaf.type->kind == TYPE_POINTER) {
        g_autoptr(GArray) choices = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        places_choices(&shrinking->suite->places, cell.place, &leaf, choices);
        uint64_t usual = g_array_index(choices, uint64_t, 0);
        if (bits != usual && !try_value(shrinking, cell.place, &leaf, usual) &&
            address_offset(bits) > 0) {
            try_value(shrinking, cell.place, &leaf, address_of(address_object(bits)));
        }
    } else if (bits != 0 && !try_value(shrinking, cell.place, &leaf, 0)) {
        (leaf.type->kind == TYPE_FLOAT ? shrink_real : shrink_integer)(shrinking, cell.place, &leaf,
                                                                       bits);
    }
}

static void make_realistic(struct shrinking *shrinking, struct cell cell)
{
    struct leaf leaf;
    const char *callee = NULL;
    const struct range *range = type_leaf_at(cell.place->type, cell.offset, false, 0, &leaf)
                                    ? real_range(shrinking, cell.place, &leaf, &callee)
                                    : NULL;
    if (!range || range_holds(range, value_of(shrinking, cell.place, &leaf))) {
        return;
    }
    const uint64_t ends[] = {range->low,
                             range->high,
                             (uint64_t)range->least,
                             (uint64_t)range->most,
                             bits_from_real(range->below, range->width),
                             bits_from_real(range->above, range->width)};
    shrinking->steps = 0;
    EACH_ITEM (end, ends, G_N_ELEMENTS(ends)) {
        if (range_holds(range, *end & bits_mask(range->width)) &&
            try_value(shrinking, cell.place, &leaf, *end)) {
            return;
        }
    }
    shrinking->test->unrealistic_stub = callee;
}

static void shrink_test(struct shrinking *shrinking)
{
    struct test *test = shrinking->test;
    for (unsigned fewer = test->input->call_count / 2; fewer > 0 && has_time(shrinking);) {
        struct input *candidate = input_copy(test->input);
        candidate->call_count -= fewer;
        fewer = adopt(shrinking, candidate) ? MIN(fewer, test->input->call_count - 1) : fewer / 2;
    }
    for (guint i = 0; i < test->input->cells->len; i++) {
        shrink_cell(shrinking, g_array_index(test->input->cells, struct cell, i));
    }
    for (guint i = 0; i < test->input->cells->len; i++) {
        make_realistic(shrinking, g_array_index(test->input->cells, struct cell, i));
    }
}

void shrink_suite(struct suite *suite, const struct range *real_results, double deadline)
{
    size_t goal_count = suite->program->goal_count;
    g_autofree bool *needed = ZEROED(bool, goal_count + 1);
    g_autofree unsigned *takers = ZEROED(unsigned, goal_count);
    keep_best(suite, takers);
    drop_redundant(suite, takers);
    EACH_IN (struct test, test, suite->tests) {
        for (size_t goal = 0; goal < goal_count; goal++) {
            takers[goal] -= test->takes[goal];
            needed[goal] = test->takes[goal] && takers[goal] == 0;
        }
        shrink_test(&(struct shrinking){suite, test, needed, real_results, 0, deadline, NULL});
        for (size_t goal = 0; goal < goal_count; goal++) {
            takers[goal] += test->takes[goal];
        }
    }
    memset(needed, 0, goal_count);
    EACH_IN (struct finding, finding, suite->findings) {
        g_autofree bool *takes = ZEROED(bool, goal_count + 1);
        struct test test = {finding->input, takes, .steps = STEPS_FOR_A_TEST / 64};
        if (finding->fault != FAULT_ENDLESS) {
            shrink_test(&(struct shrinking){suite, &test, needed, real_results,
                                            STEPS_FOR_A_TEST * 3 / 4, deadline, finding});
        }
        finding->input = test.input;
        finding->statements = scene_text(suite, finding->input, false, &finding->needs);
    }
}
