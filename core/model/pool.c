#include "core/model/pool.h"

#include <obstack.h>
#include <stdarg.h>
#include <string.h>

enum { CHUNK_BYTES = 32 * 1024, LARGE_BYTES = 1 << 20 };

struct pool {
    struct obstack stack;
    GSList *large; /* pieces whose pages cost nothing until they are used */
    size_t bytes;
};

struct pool *pool_new(void)
{
    struct pool *pool = g_new0(struct pool, 1);
    obstack_specify_allocation(&pool->stack, CHUNK_BYTES, sizeof(double), g_malloc, g_free);
    return pool;
}

void pool_free(struct pool *pool)
{
    if (pool) {
        obstack_free(&pool->stack, NULL);
        g_slist_free_full(pool->large, g_free);
        g_free(pool);
    }
}

/* glibc's obstack_alloc aligns an address by adding it to a null pointer. */
__attribute__((no_sanitize("pointer-overflow"))) void *pool_alloc(struct pool *pool, size_t bytes)
{
    pool->bytes += bytes;
    if (bytes >= LARGE_BYTES) {
        pool->large = g_slist_prepend(pool->large, g_malloc0(bytes));
        return pool->large->data;
    }
    return memset(obstack_alloc(&pool->stack, (int)bytes), 0, bytes);
}

void *pool_copy(struct pool *pool, const void *data, size_t bytes)
{
    return bytes ? memcpy(pool_alloc(pool, bytes), data, bytes) : NULL;
}

char *pool_strndup(struct pool *pool, const char *text, size_t length)
{
    return memcpy(pool_alloc(pool, length + 1), text, length);
}

char *pool_strdup(struct pool *pool, const char *text)
{
    return text ? pool_strndup(pool, text, strlen(text)) : NULL;
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return pool_strndup(pool, text, strlen(text));
}

size_t pool_bytes(const struct pool *pool)
{
    return pool->bytes;
}

void *pool_list(struct pool *pool, size_t count, size_t item_bytes)
{
    return count ? pool_alloc(pool, ((size_t)1 << g_bit_storage(count - 1)) * item_bytes) : NULL;
}

void *pool_make_room(struct pool *pool, void *items, size_t count, size_t item_bytes)
{
    /* The capacity is implied: it is the next power of two. */
    if (count & (count - 1)) {
        memset((char *)items + count * item_bytes, 0, item_bytes); /* the count may have shrunk */
        return items;
    }
    void *larger = pool_alloc(pool, MAX(2 * count, 1) * item_bytes);
    return count ? memcpy(larger, items, count * item_bytes) : larger;
}

void *scratch_alloc(size_t item_bytes, size_t count)
{
    return g_malloc0_n(MAX(count, 1), item_bytes);
}
