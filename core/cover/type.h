/* type.h: C types, as far as tests need them to build inputs and to name their parts. */
#pragma once

#include "core/model/pool.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum type_kind {
    TYPE_OPAQUE, /* void, or something that tests leave at zero */
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_UNION,
    TYPE_FUNCTION,
};

struct member {
    const char *name; /* "" for an anonymous one */
    const struct type *type;
    size_t bit_offset, bit_width; /* the width is 0 unless it is a bit-field */
    bool is_constant;
};

struct type {
    enum type_kind kind;
    const char *spelling; /* without const; NULL if it has no name */
    const char *identity; /* interned; equal for types that differ only by typedef or qualifier */
    size_t size, alignment;
    bool is_signed, is_character, has_pointers;
    bool is_incomplete; /* void, or a struct that is only declared */
    bool needs_cast;    /* a pointer whose target is not the declared one, but what tests set up */
    /* For a struct that ends in a flexible array: the same with room for some elements. Tests set
     * up that one, whose own `with_room` is itself. */
    const struct type *with_room;
    const struct type *target; /* of a pointer; or the element of an array */
    struct member *members;    /* for an enum, its constants, with the value as the offset */
    size_t member_count;
};

/* A scalar inside a value. */
struct leaf {
    const struct type *type;
    size_t bit_offset, width;
    bool is_constant, is_in_union;
};

uint64_t leaf_read(const struct leaf *leaf, const uint8_t *bytes);
void leaf_write(const struct leaf *leaf, uint8_t *bytes, uint64_t value);

/* Finds a scalar that overlaps the byte at `offset` of an array of `type`. Where several do,
 * `choice` picks one. With `wants_pointer`, only a pointer will do. */
bool type_leaf_at(const struct type *type, size_t offset, bool wants_pointer, uint32_t choice,
                  struct leaf *leaf);

struct leaf_walk {
    /* The path is a designator, such as ".rule[2].id". */
    void (*visit)(struct leaf_walk *walk, const struct leaf *leaf, const char *path);
    /* Whether a union should be seen through its member that has this pointer. May be NULL. */
    bool (*is_pointer_set)(struct leaf_walk *walk, const struct leaf *leaf);
    void *context;
    const uint8_t *mask; /* if set, elements of arrays whose bytes are 0 in it are left out */
    bool wants_pointers; /* so arrays without any are left out */
};

/* Visits the scalars of a value that starts at byte `offset`; of a union, those of one member. */
void type_walk(const struct type *type, size_t offset, const char *path, struct leaf_walk *walk);

/* Adds a member to a struct, where the compiler would put it. */
void type_add_member(struct pool *pool, struct type *type, const char *name,
                     const struct type *member);
const struct type *type_array(struct pool *pool, const struct type *element, size_t count);
/* Spells by `__typeof__` each type without a name that this one leads to. `value` is an expression
 * of the type, or NULL. */
void type_name_parts(struct pool *pool, const struct type *type, const char *value,
                     GHashTable *seen);
/* Such as "int *name". */
const char *type_declare(struct pool *pool, const char *spelling, const char *name);

extern const struct type type_byte, type_word, type_long, type_flag;
