/* atoms.h: stacks of clock atoms, and the complement of a union of boxes. */
#pragma once

#include "core/semantics/expander.h"

void atoms_grow(struct atom_stack *stack);

static inline void atoms_push(struct atom_stack *stack, struct clock_atom atom)
{
    if (__builtin_expect(stack->count == stack->capacity, false)) {
        atoms_grow(stack);
    }
    stack->items[stack->count++] = atom;
}

struct boxes boxes_new(void);
void boxes_free(struct boxes *boxes);
/* Adds the box of the atoms from `first` to the top of `stack`. */
void boxes_add(struct boxes *boxes, const struct atom_stack *stack, uint32_t first);
void boxes_truncate(struct boxes *boxes, size_t count);
/* Pushes the atoms of one box. */
void boxes_push(const struct boxes *boxes, size_t box, struct atom_stack *stack);

/* Calls `then` with the expander's atoms extended to each of some disjoint, non-empty pieces that
 * together are what lies outside the boxes from `first` up to `end`. */
bool each_piece_outside(struct expander *expander, const struct boxes *boxes, size_t first,
                        size_t end, action_handler then);

/* Whether there is such a piece outside the first `count` boxes. */
bool leaves_something(struct expander *expander, const struct boxes *boxes, size_t count);
