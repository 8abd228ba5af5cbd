/* bsearch and qsort */
#include "core/cover/runtime/models/model.h"

MODEL(const void *, bsearch,
      (const void *key, const char *items, size_t count, size_t size,
       int (*order)(const void *, const void *)))
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        int side = order(key, items + middle * size);
        if (side == 0) {
            return items + middle * size;
        }
        low = side > 0 ? middle + 1 : low;
        high = side < 0 ? middle : high;
    }
    return NULL;
}

MODEL(void, qsort,
      (char *items, size_t count, size_t size, int (*order)(const void *, const void *)))
{
    /* The real one may compare any two; in proofs, a volatile value is any value. */
    volatile size_t any = 0;
    while (any) {
        order(items + any, items + any);
    }
    for (size_t i = 1; i < count; i++) {
        for (char *at = items + i * size; at > items && order(at - size, at) > 0; at -= size) {
            for (char *byte = at; byte < at + size; byte++) {
                char held = *byte;
                *byte = *(byte - size);
                *(byte - size) = held;
            }
        }
    }
}
