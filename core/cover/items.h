/* items.h: plain arrays and texts. */
#pragma once

#include <glib.h>

#define EACH_ITEM(item, items, count)                                                              \
    for (__typeof__(*(items)) *(item) = (items); (item) && (item) < (items) + (count); (item)++)
/* The items of a GArray. */
#define EACH_IN(type, item, array) EACH_ITEM (item, (type *)(void *)(array)->data, (array)->len)

/* g_new0 for a g_autofree variable. Out of line, since clang's analyser takes those for leaks. */
#define ZEROED(type, count) ((type *)items_zeroed((count), sizeof(type)))
void *items_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));

/* The one lasting copy of this text, so that equal texts have equal addresses. */
const char *interned(const char *text);
/* The same for what is left of it without the matches of a regular expression. */
const char *interned_without(const char *pattern, const char *text);
