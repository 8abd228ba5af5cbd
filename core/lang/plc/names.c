/* The one table of all that a lowering finds by name. */
#include "core/lang/plc/lower.h"

struct name_key {
    const void *owner;
    uint64_t number;
    const char *name;
};

static guint hash_name(const void *item)
{
    const struct name_key *key = item;
    guint hash = g_direct_hash(key->owner) + (guint)(key->number * 0x9E3779B97F4A7C15U >> 32);
    for (const char *at = key->name; *at; at++) {
        hash = 33 * hash + (guint)g_ascii_toupper(*at);
    }
    return hash;
}

static gboolean is_same_key(const void *first, const void *second)
{
    const struct name_key *a = first;
    const struct name_key *b = second;
    return a->owner == b->owner && a->number == b->number && same_name(a->name, b->name);
}

GHashTable *plc_names_new(void)
{
    return g_hash_table_new(hash_name, is_same_key);
}

void *plc_find(const struct lowering *self, const void *owner, uint64_t number, const char *name)
{
    return g_hash_table_lookup(self->names, &(struct name_key){owner, number, name});
}

bool plc_enrol(struct lowering *self, const void *owner, uint64_t number, const char *name,
               const void *value)
{
    struct name_key key = {owner, number, name};
    return !g_hash_table_contains(self->names, &key) &&
           g_hash_table_insert(self->names, pool_copy(self->pool, &key, sizeof key), (void *)value);
}
