#include "core/lang/uppaal/names.h"

#include <string.h>

static guint hash_name(const void *key)
{
    const struct name *name = key;
    guint hash = 0;
    for (size_t i = 0; i < name->length; i++) {
        hash = hash * 131 + (unsigned char)name->text[i];
    }
    return hash;
}

static gboolean same_name(const void *left, const void *right)
{
    const struct name *a = left;
    const struct name *b = right;
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

void names_init(struct names *names, struct pool *pool)
{
    *names = (struct names){pool, g_hash_table_new(hash_name, same_name)};
}

void names_clear(struct names *names)
{
    g_hash_table_destroy(names->table);
}

struct name *names_intern(struct names *names, const char *text, size_t length)
{
    struct name *name =
        g_hash_table_lookup(names->table, &(struct name){.text = text, .length = length});
    if (!name) {
        name = POOL_NEW(names->pool, struct name, 1);
        name->text = pool_strndup(names->pool, text, length);
        name->length = length;
        g_hash_table_add(names->table, name);
    }
    return name;
}

struct name *names_get(struct names *names, const char *text)
{
    return names_intern(names, text, strlen(text));
}
