/* pool.h: memory that lives as long as a model and is freed all at once. */
#pragma once

#include <glib.h>
#include <stddef.h>

struct pool;

struct pool *pool_new(void);
void pool_free(struct pool *pool);

/* Zeroed, and aligned for any scalar. */
void *pool_alloc(struct pool *pool, size_t bytes) __attribute__((returns_nonnull));
void *pool_copy(struct pool *pool, const void *data, size_t bytes);
/* NULL stays NULL. */
char *pool_strdup(struct pool *pool, const char *text);
char *pool_strndup(struct pool *pool, const char *text, size_t length);
char *pool_printf(struct pool *pool, const char *format, ...) G_GNUC_PRINTF(2, 3);
size_t pool_bytes(const struct pool *pool);

#define POOL_NEW(pool, type, count) ((type *)pool_alloc((pool), sizeof(type) * (size_t)(count)))

/* Zeroed items outside any pool, for a g_autofree variable. The static analyser takes those of
 * g_new0 for leaks, since it does not follow the clean-up. */
#define SCRATCH_NEW(type, count) ((type *)scratch_alloc(sizeof(type), (count)))
void *scratch_alloc(size_t item_bytes, size_t count) __attribute__((returns_nonnull));

/* Adds a zeroed item to an array that starts as (NULL, 0) and only ever grows by this macro, and
 * gives its address. The array may move. */
#define POOL_APPEND(pool, items, count)                                                            \
    ((items) = pool_make_room((pool), (items), (count), sizeof(__typeof__(*(items)))),             \
     &(items)[(count)++])
void *pool_make_room(struct pool *pool, void *items, size_t count, size_t item_bytes)
    __attribute__((returns_nonnull));
/* Such an array that has `count` zeroed items already. */
void *pool_list(struct pool *pool, size_t count, size_t item_bytes);
