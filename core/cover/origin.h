/* origin.h: what memory holds where no known write has been: at the start, or after a loop or a
 * call that is only summarised. */
#pragma once

#include "core/cover/memory.h"

struct location {
    uint32_t object;         /* 0 if it is not known */
    const struct term *root; /* the address of the object, or an unknown pointer into it */
    const struct term *offset;
};

struct origin;

struct origins {
    struct terms *terms;
    struct memory_settings settings;
    struct origin *initial;
    GArray *inputs;           /* the parts of places that have been read */
    GPtrArray *pointees;      /* the places that a pointer may lead to so far */
    const struct term *facts; /* about what has been read */
    bool is_narrowed;
    uint64_t work;
};

struct origins origins_new(struct terms *terms, struct memory_settings settings);
void origins_clear(struct origins *origins);
/* `label` goes into its variables. */
struct origin *origin_new(struct origins *origins, uint64_t label);
const struct term *origin_read(struct origins *origins, struct origin *origin, struct location at,
                               unsigned size, bool is_pointer);
void origins_add_probes(const struct origins *origins, GPtrArray *probes);
void origins_decode(const struct origins *origins, const uint64_t *values, struct input *input);
