#include "core/semantics/atoms.h"

#include "core/eval/numbers.h"

void atoms_grow(struct atom_stack *stack)
{
    stack->capacity = 2 * stack->capacity + 16;
    stack->items = g_renew(struct clock_atom, stack->items, stack->capacity);
}

struct boxes boxes_new(void)
{
    return (struct boxes){.ends = numbers_new()};
}

void boxes_free(struct boxes *boxes)
{
    g_free(boxes->atoms.items);
    g_array_unref(boxes->ends);
}

static uint32_t start_of(const struct boxes *boxes, size_t box)
{
    return box ? number_at(boxes->ends, box - 1) : 0;
}

void boxes_add(struct boxes *boxes, const struct atom_stack *stack, uint32_t first)
{
    for (uint32_t i = first; i < stack->count; i++) {
        atoms_push(&boxes->atoms, stack->items[i]);
    }
    g_array_append_val(boxes->ends, boxes->atoms.count);
}

void boxes_truncate(struct boxes *boxes, size_t count)
{
    if (count < boxes->ends->len) {
        boxes->atoms.count = start_of(boxes, count);
        g_array_set_size(boxes->ends, (guint)count);
    }
}

void boxes_push(const struct boxes *boxes, size_t box, struct atom_stack *stack)
{
    for (uint32_t i = start_of(boxes, box); i < start_of(boxes, box + 1); i++) {
        atoms_push(stack, boxes->atoms.items[i]);
    }
}

static bool meets_box(struct expander *expander, const struct boxes *boxes, size_t box)
{
    uint32_t height = expander->atoms.count;
    boxes_push(boxes, box, &expander->atoms);
    bool meets = expander_admits(expander);
    expander->atoms.count = height;
    return meets;
}

bool each_piece_outside(struct expander *expander, const struct boxes *boxes, size_t first,
                        size_t end, action_handler then)
{
    while (first < end && !meets_box(expander, boxes, first)) {
        first++;
    }
    if (first == end) {
        return then(expander);
    }
    struct atom_stack *stack = &expander->atoms;
    uint32_t height = stack->count;
    bool goes_on = true;
    /* Piece i fails atom i and satisfies the ones before it. */
    for (uint32_t i = start_of(boxes, first); goes_on && i < start_of(boxes, first + 1); i++) {
        struct clock_atom atom = boxes->atoms.items[i];
        atoms_push(stack, atom_negated(atom));
        goes_on =
            !expander_admits(expander) || each_piece_outside(expander, boxes, first + 1, end, then);
        stack->items[stack->count - 1] = atom;
    }
    stack->count = height;
    return goes_on;
}

static bool found_piece(struct expander *expander)
{
    (void)expander;
    return false;
}

bool leaves_something(struct expander *expander, const struct boxes *boxes, size_t count)
{
    return !each_piece_outside(expander, boxes, 0, count, found_piece);
}
