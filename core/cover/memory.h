/* memory.h: memory in formulas, as a log of guarded writes over the initial contents.
 * For a proof, an input pointer is any address, so it may alias anything at any offset. For a test
 * it is "shaped": NULL, or one of the places that a test can set up. */
#pragma once

#include "core/cover/analysis.h"
#include "core/cover/guard.h"
#include "core/cover/input.h"

struct memory_settings {
    struct places *places;
    const struct analysis *analysis; /* may be NULL */
    bool is_shaped, has_aliases;
    struct input *guide; /* if set, it gives the pointers, and the variables their samples */
    bool is_blurred;     /* all but fixed objects may hold anything at any time */
    uint64_t work_limit; /* past it, a read may give anything */
};

struct memory;

struct memory *memory_new(struct terms *terms, struct memory_settings settings);
void memory_free(struct memory *memory);

/* What the accesses since the last call of this need in order to be defined. */
const struct term *memory_take_needs(struct memory *memory);
bool memory_is_spent(const struct memory *memory);
/* Whether shapes or initial contents have left out some runs. */
bool memory_is_narrowed(const struct memory *memory);

const struct term *memory_allocate(struct memory *memory, const struct term *size, bool is_private);
const struct term *memory_load(struct memory *memory, const struct guard *guard,
                               const struct term *address, const struct instruction *load);
void memory_store(struct memory *memory, const struct guard *guard, const struct term *address,
                  const struct term *value, const struct instruction *store);
/* `source` is an address, or a byte to repeat. */
void memory_copy(struct memory *memory, const struct guard *guard, const struct term *address,
                 const struct term *source, const struct term *size);
/* The object at `address` gets unknown contents; if that is NULL, all that a pointer can reach. */
void memory_forget(struct memory *memory, const struct guard *guard, const struct term *address,
                   uint64_t origin);
/* The same for all but the objects whose address the code keeps to itself. */
void memory_forget_escaped(struct memory *memory, const struct guard *guard, uint64_t origin);
/* A pointer as a number, which for a known object could be any. */
const struct term *memory_number(struct memory *memory, const struct term *address);
/* The reverse. It may lead into any object whose address has been let out. */
const struct term *memory_pointer(struct memory *memory, const struct term *number);
/* Compares or subtracts pointers. Where the linker's layout decides, it goes by their numbers. */
const struct term *memory_relate(struct memory *memory, struct operation operation,
                                 const struct term *a, const struct term *b);

/* Adds the terms whose values `memory_decode` takes, in that order. */
void memory_add_probes(const struct memory *memory, GPtrArray *probes);
void memory_decode(const struct memory *memory, const uint64_t *values, struct input *input);
