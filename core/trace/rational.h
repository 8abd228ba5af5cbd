/* rational.h: exact times, in arrays and as text. */
#pragma once

#include <glib.h>
#include <gmp.h>
#include <stdbool.h>

/* Arrays of numbers that start at 0. */
mpq_t *rationals_new(size_t count);
void rationals_free(mpq_t *numbers, size_t count);

/* Reducing a fraction takes more than linear time. */
#define RATIONAL_MAX_LENGTH 100000
#define RATIONAL_LIMIT_TEXT " may have at most " G_STRINGIFY(RATIONAL_MAX_LENGTH) " characters"

/* Appends "3" or "7/2". */
void rational_append(GString *out, const mpq_t number);
/* Reads a number that is not negative: "3", "7/2" or "3.5". */
bool rational_parse(mpq_t number, const char *text);
