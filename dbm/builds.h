/* builds.h: the compiled copies of the kernel text in kernel/, and the choice among them. */
#pragma once

#include "dbm/simd.h"

#include <stddef.h>

/* BUILD_TABLE(struct T, name) declares the objects `name_avx2_1` and so on that the kernel text
 * defines as KERNEL(name), and a table `name_builds` to be indexed by build_index. */
#ifdef __x86_64__
#define EACH_VECTOR(apply, ...)                                                                    \
    apply(portable, __VA_ARGS__) apply(avx2_half, __VA_ARGS__) apply(avx2, __VA_ARGS__)            \
        apply(avx512, __VA_ARGS__)
#else
#define EACH_VECTOR(apply, ...) apply(portable, __VA_ARGS__)
#endif
#define BUILD_DECLARE(vector, type, name)                                                          \
    extern const type name##_##vector##_1, name##_##vector##_2, name##_##vector##_4;
#define BUILD_ROW(vector, name) &name##_##vector##_1, &name##_##vector##_2, &name##_##vector##_4,
#define BUILD_TABLE(type, name)                                                                    \
    EACH_VECTOR(BUILD_DECLARE, type, name)                                                         \
    static const type *const name##_builds[] = {EACH_VECTOR(BUILD_ROW, name)}

/* The build for lanes of 1, 2 or 4 bytes. It has the shortest vectors of `simd` that hold a line
 * of `line_bytes`, since few clocks gain nothing from long ones. */
static inline size_t build_index(enum simd simd, size_t lane_bytes, size_t line_bytes)
{
    enum { PORTABLE, AVX2_HALF, AVX2, AVX512, WIDTHS = 3 };
    size_t vector = PORTABLE;
    if (simd != SIMD_PORTABLE) {
        vector = line_bytes <= 16 ? AVX2_HALF : AVX2;
    }
    if (simd == SIMD_AVX512 && line_bytes > 32) {
        vector = AVX512;
    }
    return vector * WIDTHS + lane_bytes / 2;
}
