/* target.h: the objects that an address in a formula may lead into, and the part of memory.h that
 * deals with addresses alone. */
#pragma once

#include "core/cover/origin.h"

/* One of the objects that an address may be in. */
struct target {
    const struct term *condition;
    struct location location;
    const struct target *next;
};

struct local {
    const struct term *size;
    bool is_private;
};

struct memory {
    struct terms *terms;
    struct origins origins;
    GArray *writes, *locals;
    GHashTable *targets, *numbers; /* by address */
    GHashTable *pointers;          /* by number */
    const struct term *needs;
};

const struct target *targets_of(struct memory *memory, const struct term *address);
bool target_may_overlap(const struct memory *memory, struct location a, struct location b);
/* Adds to the needs that an access of this size fits, if it is to this target. */
void target_need_inside(struct memory *memory, const struct target *target,
                        const struct term *size);
