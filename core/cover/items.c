#include "core/cover/items.h"

void *items_zeroed(size_t count, size_t size)
{
    return g_malloc0_n(MAX(count, 1), size);
}

/* g_intern_string leaks its table whenever that grows. */
const char *interned(const char *text)
{
    enum { CHUNK_BYTES = 1 << 16 };
    static GStringChunk *texts;
    texts = texts ? texts : g_string_chunk_new(CHUNK_BYTES);
    return g_string_chunk_insert_const(texts, text);
}

const char *interned_without(const char *pattern, const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, G_REGEX_RAW, 0);
    g_autofree char *joined = g_strjoinv("", parts);
    return interned(joined);
}
