/* The functions of math.h and stdlib.h on numbers that are not run natively. */
#include "core/cover/runtime/models/model.h"

#include <limits.h>
#include <math.h>

#define ABSOLUTE(type, name)                                                                       \
    MODEL(type, name, (type value))                                                                \
    {                                                                                              \
        return value < 0 ? -value : value;                                                         \
    }

ABSOLUTE(int, abs)
ABSOLUTE(long, labs)
ABSOLUTE(long long, llabs)

/* Out of range, x86-64 gives the least integer. */
#define ROUNDER(name, type, rounded)                                                               \
    MODEL(long, name, (type value))                                                                \
    {                                                                                              \
        double whole = rounded(value);                                                             \
        return whole >= -0x1p63 && whole < 0x1p63 ? (long)whole : LONG_MIN;                        \
    }

ROUNDER(lround, double, round)
ROUNDER(lroundf, float, roundf)
ROUNDER(llround, double, round)
ROUNDER(llroundf, float, roundf)
ROUNDER(lrint, double, rint)
ROUNDER(lrintf, float, rintf)
ROUNDER(llrint, double, rint)
ROUNDER(llrintf, float, rintf)

union real {
    double value;
    uint64_t bits;
};

enum { FRACTION_BITS = 52, EXPONENT_MASK = 0x7FF, EXPONENT_BIAS = 1023 };

MODEL(double, frexp, (double value, int *exponent))
{
    int scale = fabs(value) < 0x1p-1022 ? 64 : 0;
    union real real = {scale ? value * 0x1p64 : value};
    uint64_t field = real.bits >> FRACTION_BITS & EXPONENT_MASK;
    if (field == 0 || field == EXPONENT_MASK) {
        *exponent = 0;
        return value;
    }
    *exponent = (int)field - (EXPONENT_BIAS - 1) - scale;
    real.bits ^= (field ^ (EXPONENT_BIAS - 1)) << FRACTION_BITS;
    return real.value;
}

MODEL(float, frexpf, (float value, int *exponent))
{
    return (float)foliot_model_frexp(value, exponent);
}

MODEL(double, modf, (double value, double *whole))
{
    *whole = trunc(value);
    return copysign(isinf(value) ? 0 : value - *whole, value);
}

MODEL(float, modff, (float value, float *whole))
{
    *whole = truncf(value);
    return copysignf(isinf(value) ? 0 : value - *whole, value);
}
