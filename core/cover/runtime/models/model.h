/* model.h: models of the pure part of the C library in the "C" locale, and of some of LLVM's
 * intrinsics. They are analysed with the user's code. Native runs use the real functions.
 * A model calls no function by its name in the library, which the user's code may define too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MODEL(result, name, parameters)                                                            \
    result foliot_model_##name parameters;                                                         \
    result foliot_model_##name parameters

int foliot_model_isspace(int c);
int foliot_model_tolower(int c);
size_t foliot_model_strlen(const char *text);
size_t foliot_model_strnlen(const char *text, size_t limit);
const char *foliot_model_strchr(const char *text, int wanted);
const void *foliot_model_memchr(const unsigned char *bytes, int wanted, size_t length);

static inline bool within(int c, int first, int last)
{
    return (unsigned)c - (unsigned)first <= (unsigned)(last - first);
}
