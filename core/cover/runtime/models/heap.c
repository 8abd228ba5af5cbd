/* The allocators, in terms of a malloc that never fails; their stubs add the failures. */
#include "core/cover/runtime/models/model.h"

#include <string.h>

void *foliot_malloc(size_t size);
void foliot_free(void *block);
size_t foliot_object_size(const void *object);
void foliot_reject(void);

MODEL(char *, strdup, (const char *text))
{
    size_t size = foliot_model_strlen(text) + 1;
    return memcpy(foliot_malloc(size), text, size);
}

MODEL(char *, strndup, (const char *text, size_t limit))
{
    size_t length = foliot_model_strnlen(text, limit);
    char *copy = foliot_malloc(length + 1);
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

MODEL(void *, aligned_alloc, (size_t alignment, size_t size))
{
    if (alignment == 0 || size % alignment != 0) {
        foliot_reject();
    }
    return foliot_malloc(size);
}

MODEL(void *, calloc, (size_t count, size_t size))
{
    size_t bytes = 0;
    bytes = __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
    void *block = foliot_malloc(bytes);
    return memset(block, 0, bytes);
}

MODEL(void *, realloc, (void *old, size_t size))
{
    void *new = old != NULL &&size == 0 ? NULL : foliot_malloc(size);
    if (old && new) {
        size_t old_size = foliot_object_size(old);
        memcpy(new, old, old_size < size ? old_size : size);
    }
    foliot_free(old);
    return new;
}
