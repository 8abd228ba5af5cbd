/* names.h: each spelling is stored once, so names are compared by address. */
#pragma once

#include "core/model/pool.h"

#include <stdbool.h>

struct name {
    const char *text;
    size_t length;
    bool is_declared;       /* somewhere in the model, so that it is no longer a keyword */
    struct symbol *binding; /* what it means in the present scope, or NULL */
};

struct names {
    struct pool *pool;
    GHashTable *table;
};

void names_init(struct names *names, struct pool *pool);
void names_clear(struct names *names);
struct name *names_intern(struct names *names, const char *text, size_t length);
struct name *names_get(struct names *names, const char *text);
