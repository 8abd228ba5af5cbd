/* declarations.h: libclang's types and signatures as foliot's own. */
#pragma once

#include "core/cover/parser.h"

struct type_reader {
    struct pool *pool;
    GHashTable *known; /* by spelling */
    GHashTable *casts; /* CXType, by the name of a pointer to an incomplete type: what the code
                          casts it to */
    GArray *callbacks; /* CXType: the function types that some pointer read so far leads to */
};

struct type_reader type_reader_new(struct pool *pool);
void type_reader_clear(struct type_reader *reader);

const char *type_identity(CXType type);
/* Also of an array, if its elements are. */
bool type_is_constant(CXType type);
/* Whether it, a member or an element is. */
bool type_holds_volatile(CXType type);
/* What a pointer or an array leads to, by the user's own name for it if possible. */
CXType type_inner(CXType type);
const struct type *type_read(struct type_reader *reader, CXType declared);
/* Learns what pointers to incomplete types lead to from the casts under the cursor. The first for a
 * name counts. */
void type_reader_note_casts(struct type_reader *reader, CXCursor cursor);
/* The type of a parameter or a member, with such a pointer as what it is cast to. */
const struct type *type_as_used(struct type_reader *reader, const struct type *type,
                                const char *name);
/* `declaration` gives the names of the parameters; it may be the null cursor. */
struct signature signature_read(struct type_reader *reader, CXType type, CXCursor declaration);
