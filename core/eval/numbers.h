/* numbers.h: lists and classes of the numbers of cells, locations and their like, and divisors. */
#pragma once

#include <glib.h>
#include <stdint.h>

static inline GArray *numbers_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

static inline uint32_t number_at(const GArray *numbers, size_t index)
{
    return g_array_index(numbers, uint32_t, index);
}

static inline void numbers_add(GArray *numbers, uint32_t number)
{
    g_array_append_val(numbers, number);
}

static inline uint32_t numbers_pop(GArray *numbers)
{
    uint32_t last = number_at(numbers, numbers->len - 1);
    g_array_set_size(numbers, numbers->len - 1);
    return last;
}

/* Union-find, in which the least number of a class stands for it. */
static inline uint32_t class_of(uint32_t *leaders, uint32_t number)
{
    while (leaders[number] != number) {
        number = leaders[number] = leaders[leaders[number]];
    }
    return number;
}

static inline void classes_unite(uint32_t *leaders, uint32_t first, uint32_t second)
{
    first = class_of(leaders, first);
    second = class_of(leaders, second);
    leaders[MAX(first, second)] = MIN(first, second);
}

/* The greatest; 0 if both are 0. */
static inline uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}
