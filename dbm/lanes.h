/* lanes.h: single lanes of a string of signed lanes of 1, 2, 4 or 8 bytes, at any alignment. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int16_t loose_int16 __attribute__((aligned(1), may_alias));
typedef int32_t loose_int32 __attribute__((aligned(1), may_alias));
typedef int64_t loose_int64 __attribute__((aligned(1), may_alias));

static inline int64_t lanes_largest(size_t lane_bytes)
{
    return INT64_MAX >> (64 - 8 * lane_bytes);
}

static inline int64_t lanes_get(const void *lanes, size_t lane_bytes, size_t index)
{
    switch (lane_bytes) {
    case 1:
        return ((const int8_t *)lanes)[index];
    case 2:
        return ((const loose_int16 *)lanes)[index];
    case 4:
        return ((const loose_int32 *)lanes)[index];
    default:
        return ((const loose_int64 *)lanes)[index];
    }
}

static inline void lanes_set(void *lanes, size_t lane_bytes, size_t index, int64_t value)
{
    switch (lane_bytes) {
    case 1:
        ((int8_t *)lanes)[index] = (int8_t)value;
        break;
    case 2:
        ((loose_int16 *)lanes)[index] = (int16_t)value;
        break;
    case 4:
        ((loose_int32 *)lanes)[index] = (int32_t)value;
        break;
    default:
        ((loose_int64 *)lanes)[index] = value;
    }
}
