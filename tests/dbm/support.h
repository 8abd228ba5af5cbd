/* support.h: cmocka, seeded random numbers, and the instruction sets to test. */
#pragma once

#include "dbm/simd.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The sets that a processor can run are the first ones. */
#define EACH_SIMD(simd) for (enum simd simd = 0; simd <= simd_best(); simd++) /* NOLINT */

/* A cmocka setup that restarts the numbers from FOLIOT_TEST_SEED, or from 1. */
int random_restart(void **state);
#define seeded_test(test) cmocka_unit_test_setup(test, random_restart)

uint64_t random_bits(void);
/* Both ends are included. */
int64_t random_between(int64_t least, int64_t most);
size_t random_below(size_t count);
bool random_chance(unsigned percent);

/* Zeroed memory, or a failed test. Release it with free. */
void *allocate(size_t count, size_t size);

/* Lane `index` of a string of little-endian signed lanes. */
int64_t lane_get(const void *lanes, size_t lane_bytes, size_t index);
void lane_set(void *lanes, size_t lane_bytes, size_t index, int64_t value);
int64_t lane_largest(size_t lane_bytes);

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}
