/* meanings.h: whether the definitions of each file stay what they are when the files become one
 * unit, where the macros and include guards of one file are in force in the next. */
#pragma once

#include "core/cover/parser.h"

struct meaning {
    const char *name, *text; /* interned */
};

struct meanings {
    struct meaning *all;
    size_t count;
};

/* Adds those of what the parser has read, apart from the interned names in `skipped`. */
void meanings_add(struct meanings *meanings, const struct parser *parser, GHashTable *skipped);
/* The name of one that is not the same in what the parser has read now, or NULL. */
const char *meanings_find_changed(const struct meanings *meanings, const struct parser *parser);
