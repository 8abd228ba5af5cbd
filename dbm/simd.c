#include "dbm/simd.h"

const char *simd_name(enum simd simd)
{
    static const char *const names[SIMD_COUNT] = {"portable", "avx2", "avx512"};
    return names[simd];
}

bool simd_available(enum simd simd)
{
#ifdef __x86_64__
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    if (simd == SIMD_AVX2) {
        return has_avx2;
    }
    if (simd == SIMD_AVX512) {
#ifdef EMULATE_AVX512
        return has_avx2;
#else
        return has_avx2 && __builtin_cpu_supports("avx512f") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#endif
    }
#endif
    return simd == SIMD_PORTABLE;
}

enum simd simd_best(void)
{
    enum simd best = SIMD_COUNT - 1;
    while (!simd_available(best)) {
        best--;
    }
    return best;
}
