#include "core/semantics/notebook.h"

enum { LONGEST_ITEM = sizeof(struct clock_limits) }; /* in the lists of a clock_step */

/* The lists are too short for a call to memcpy to pay. */
static inline const void *copy_to(char **next, const void *items, size_t count, size_t item_bytes)
{
    char *copy = *next;
    for (size_t i = 0; i < count; i++) {
        memcpy(copy + i * item_bytes, (const char *)items + i * item_bytes, item_bytes);
        __asm__("");
    }
    *next += count * item_bytes;
    return copy;
}

static bool note_step(struct expander *expander)
{
    struct notebook *self = expander->context;
    const struct clock_step *from = &expander->step;
    size_t target_bytes = expander->system->words * sizeof(uint64_t);
    size_t most_items = (size_t)from->guard_count + from->assignment_count + from->change_count +
                        from->ceiling_count + from->stopped_count;
    size_t words = words_for(sizeof(struct noted_step) + target_bytes + most_items * LONGEST_ITEM);
    if (self->used + words > self->capacity) {
        return false;
    }
    struct noted_step *step = (struct noted_step *)(self->words + self->used);
    step->clocks = *from;
    step->level = (uint16_t)step_level(expander);
    step->keeps_zone = step_keeps_zone(expander);
    for (size_t i = 0; i < expander->system->words; i++) {
        step->flips[i] = expander->source[i] ^ expander->target[i];
    }
    char *next = (char *)step->flips + target_bytes;
    step->clocks.guards = copy_to(&next, from->guards, from->guard_count, sizeof *from->guards);
    step->clocks.assignments =
        copy_to(&next, from->assignments, from->assignment_count, sizeof *from->assignments);
    step->clocks.changes = copy_to(&next, from->changes, from->change_count, sizeof *from->changes);
    step->clocks.ceilings =
        copy_to(&next, from->ceilings, from->ceiling_count, sizeof *from->ceilings);
    step->clocks.stopped =
        copy_to(&next, from->stopped, from->stopped_count, sizeof *from->stopped);
    step->words_to_next = (uint32_t)words_for((size_t)(next - (char *)step));
    self->used += step->words_to_next;
    self->open->step_count++;
    return true;
}

const struct record *notebook_record(struct notebook *notebook, struct expander *expander,
                                     size_t first, size_t count)
{
    struct record *record = notebook->open = (struct record *)(notebook->words + notebook->used);
    *record = (struct record){0};
    size_t first_step = notebook->used += words_for(sizeof *record);
    expander->context = notebook;
    if (!expander_each_step(expander, first, count, note_step)) {
        *record = (struct record){.needs_zone = true};
        notebook->used = first_step;
    }
    return record;
}
