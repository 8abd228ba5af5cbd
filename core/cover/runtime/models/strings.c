/* string.h and strings.h */
#include "core/cover/runtime/models/model.h"

#include <string.h>

MODEL(size_t, strnlen, (const char *text, size_t limit))
{
    size_t length = 0;
    while (length < limit && text[length]) {
        length++;
    }
    return length;
}

MODEL(size_t, strlen, (const char *text))
{
    return foliot_model_strnlen(text, PTRDIFF_MAX);
}

static int compare(const unsigned char *a, const unsigned char *b, size_t limit, bool ends_at_nul,
                   bool folds_case)
{
    for (size_t i = 0; i < limit; i++) {
        int x = folds_case ? foliot_model_tolower(a[i]) : a[i];
        int y = folds_case ? foliot_model_tolower(b[i]) : b[i];
        if (x != y) {
            return x - y;
        }
        if (ends_at_nul && (x == 0 || y == 0)) {
            break;
        }
    }
    return 0;
}

MODEL(int, memcmp, (const void *a, const void *b, size_t length))
{
    /* All of both must exist, wherever they first differ. */
    if (length > 0) {
        (void)((const volatile char *)a + length), (void)((const volatile char *)b + length);
    }
    return compare(a, b, length, false, false);
}

MODEL(int, strncmp, (const void *a, const void *b, size_t limit))
{
    return compare(a, b, limit, true, false);
}

MODEL(int, strcmp, (const void *a, const void *b))
{
    return compare(a, b, SIZE_MAX, true, false);
}

MODEL(int, strcoll, (const void *a, const void *b))
{
    return foliot_model_strcmp(a, b);
}

MODEL(int, strncasecmp, (const void *a, const void *b, size_t limit))
{
    return compare(a, b, limit, true, true);
}

MODEL(int, strcasecmp, (const void *a, const void *b))
{
    return compare(a, b, SIZE_MAX, true, true);
}

MODEL(const void *, memchr, (const unsigned char *bytes, int wanted, size_t length))
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == (unsigned char)wanted) {
            return bytes + i;
        }
    }
    return NULL;
}

MODEL(const void *, memrchr, (const unsigned char *bytes, int wanted, size_t length))
{
    while (length-- > 0) {
        if (bytes[length] == (unsigned char)wanted) {
            return bytes + length;
        }
    }
    return NULL;
}

MODEL(const void *, memmem, (const char *bytes, size_t length, const void *part, size_t size))
{
    for (size_t i = 0; size <= length && i <= length - size; i++) {
        if (compare((const void *)(bytes + i), part, size, false, false) == 0) {
            return bytes + i;
        }
    }
    return NULL;
}

MODEL(char *, mempcpy, (char *to, const void *from, size_t size))
{
    return (char *)memcpy(to, from, size) + size;
}

MODEL(char *, memccpy, (char *to, const char *from, int last, size_t size))
{
    const char *end = foliot_model_memchr((const void *)from, last, size);
    char *after = foliot_model_mempcpy(to, from, end ? (size_t)(end - from) + 1 : size);
    return end ? after : NULL;
}

MODEL(const char *, strchr, (const char *text, int wanted))
{
    for (; *text != (char)wanted; text++) {
        if (!*text) {
            return NULL;
        }
    }
    return text;
}

MODEL(const char *, strrchr, (const char *text, int wanted))
{
    const char *last = NULL;
    do {
        last = *text == (char)wanted ? text : last;
    } while (*text++);
    return last;
}

MODEL(const char *, strchrnul, (const char *text, int wanted))
{
    while (*text && *text != (char)wanted) {
        text++;
    }
    return text;
}

static const char *find_part(const char *text, const char *part, bool folds_case)
{
    size_t length = foliot_model_strlen(part);
    for (; compare((const void *)text, (const void *)part, length, true, folds_case) != 0; text++) {
        if (!*text) {
            return NULL;
        }
    }
    return text;
}

MODEL(const char *, strstr, (const char *text, const char *part))
{
    return find_part(text, part, false);
}

MODEL(const char *, strcasestr, (const char *text, const char *part))
{
    return find_part(text, part, true);
}

static size_t span(const char *text, const char *set, bool is_inside)
{
    size_t length = 0;
    while (text[length] && (foliot_model_strchr(set, text[length]) != NULL) == is_inside) {
        length++;
    }
    return length;
}

MODEL(size_t, strspn, (const char *text, const char *set))
{
    return span(text, set, true);
}

MODEL(size_t, strcspn, (const char *text, const char *set))
{
    return span(text, set, false);
}

MODEL(const char *, strpbrk, (const char *text, const char *set))
{
    text += span(text, set, false);
    return *text ? text : NULL;
}

MODEL(char *, strtok_r, (char *text, const char *separators, char **rest))
{
    text = text ? text : *rest;
    if (!text) {
        __builtin_trap();
    }
    text += span(text, separators, true);
    *rest = text + span(text, separators, false);
    if (**rest) {
        *(*rest)++ = '\0';
    }
    return *text ? text : NULL;
}

MODEL(char *, strtok, (char *text, const char *separators))
{
    static char *rest;
    return foliot_model_strtok_r(text, separators, &rest);
}

MODEL(char *, strsep, (char **rest, const char *separators))
{
    char *text = *rest;
    if (text) {
        char *end = text + span(text, separators, false);
        *rest = *end ? end + 1 : NULL;
        if (*end) {
            *end = '\0';
        }
    }
    return text;
}

MODEL(char *, stpcpy, (char *to, const char *from))
{
    return foliot_model_mempcpy(to, from, foliot_model_strlen(from) + 1) - 1;
}

MODEL(char *, strcpy, (char *to, const char *from))
{
    return memcpy(to, from, foliot_model_strlen(from) + 1);
}

MODEL(char *, strncpy, (char *to, const char *from, size_t size))
{
    size_t length = foliot_model_strnlen(from, size);
    memset(to + length, 0, size - length);
    return memcpy(to, from, length);
}

MODEL(char *, strncat, (char *to, const char *from, size_t limit))
{
    char *end = to + foliot_model_strlen(to);
    size_t length = foliot_model_strnlen(from, limit);
    memcpy(end, from, length);
    end[length] = '\0';
    return to;
}

MODEL(char *, strcat, (char *to, const char *from))
{
    return foliot_model_strncat(to, from, SIZE_MAX);
}
