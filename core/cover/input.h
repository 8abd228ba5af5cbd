/* input.h: the inputs of a test. A place is an object that a test may set up; an input gives
 * contents to some places. What a pointer leads to is an array that grows as far as a run needs,
 * so lengths are never chosen. Places are made on demand and numbered like objects. */
#pragma once

#include "core/cover/program.h"
#include "core/cover/unit.h"

enum {
    LARGEST_POINTEE = 1 << 16,
    MOST_CALLS = 2048,
    REMEMBERED_COMPARISONS = 32,
    REGISTER_PAGE = 4096
};

enum place_kind { PLACE_ARGUMENTS, PLACE_GLOBAL, PLACE_POINTEE, PLACE_SCRIPT, PLACE_REGISTERS };

struct place {
    enum place_kind kind;
    uint32_t number;
    const struct type *type;    /* of an element */
    const struct place *parent; /* where the pointer to it is */
    uint64_t offset;            /* of that pointer; for registers, their address */
};

struct places {
    const struct program *program;
    GPtrArray *by_number; /* NULL for an object that is no input */
    GHashTable *made;
    const struct place *arguments; /* an element for each call */
};

struct contents {
    const struct place *place;
    GByteArray *bytes;
};

struct cell {
    const struct place *place;
    uint32_t offset;
    bool is_pointer;
};

struct input {
    GArray *contents;
    unsigned call_count;
    /* Of its last run: */
    GArray *cells; /* those read, in that order */
    uint64_t compared[REMEMBERED_COMPARISONS][2];
    size_t comparison_count; /* may be larger than the array, which then has the latest */
};

struct places places_new(const struct program *program, const struct unit *unit);
void places_clear(struct places *places);
const struct place *places_find(const struct places *places, uint32_t number);
/* The page that holds a fixed address. */
const struct place *places_registers(struct places *places, uint64_t address);
/* Adds what this pointer may hold, aliases apart, to an array of uint64_t; its default first. */
void places_choices(struct places *places, const struct place *place, const struct leaf *pointer,
                    GArray *choices);
/* Whether a pointer of this type may be an alias of the place. */
bool place_suits(const struct place *place, const struct type *pointer);
size_t place_limit(const struct place *place);

struct input *input_new(void);
struct input *input_copy(const struct input *input);
void input_free(struct input *input);
/* The contents of a place, grown by whole default elements to `size` bytes or more. */
GByteArray *input_bytes(struct input *input, struct places *places, const struct place *place,
                        size_t size);
/* The same, grown as far as to hold the leaf. */
uint8_t *input_bytes_for(struct input *input, struct places *places, const struct place *place,
                         const struct leaf *leaf);
