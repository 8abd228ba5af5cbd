/* simd.h: the instruction sets that the kernels are built for. */
#pragma once

#include <stdbool.h>

enum simd { SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX512, SIMD_COUNT };

const char *simd_name(enum simd simd);
/* Whether this program has that build and this processor can run it. */
bool simd_available(enum simd simd);
enum simd simd_best(void);
