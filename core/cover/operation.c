#include "core/cover/operation.h"

#include <math.h>

union single {
    uint32_t bits;
    float real;
};

union twice {
    uint64_t bits;
    double real;
};

double bits_to_real(uint64_t value, unsigned width)
{
    return width == 32 ? (union single){.bits = (uint32_t)value}.real
                       : (union twice){.bits = value}.real;
}

uint64_t bits_from_real(double real, unsigned width)
{
    return width == 32 ? (union single){.real = (float)real}.bits
                       : (union twice){.real = real}.bits;
}

static enum float_order order_of(double x, double y)
{
    if (isunordered(x, y)) {
        return ORDER_NONE;
    }
    return x < y ? ORDER_LESS : x > y ? ORDER_GREATER : ORDER_EQUAL;
}

/* A double has enough digits that rounding twice gives the right float for + - * and /. */
static uint64_t apply_float(struct operation operation, uint64_t a, uint64_t b)
{
    unsigned width = operation.width;
    double x = bits_to_real(a, operation.from);
    double y = bits_to_real(b, operation.from);
    int64_t whole = bits_signed(a, operation.from);
    switch (operation.code) {
    case OP_FCOMPARE:
        return (operation.detail & order_of(x, y)) != 0;
    case OP_FADD:
        return bits_from_real(x + y, width);
    case OP_FSUB:
        return bits_from_real(x - y, width);
    case OP_FMUL:
        return bits_from_real(x * y, width);
    case OP_FDIV:
        return bits_from_real(x / y, width);
    case OP_FNEG:
        return a ^ bits_sign(width);
    case OP_FABS:
        return a & ~bits_sign(width);
    case OP_FROM_SIGNED:
        return bits_from_real(width == 32 ? (float)whole : (double)whole, width);
    case OP_FROM_UNSIGNED:
        return bits_from_real(width == 32 ? (float)a : (double)a, width);
    case OP_TO_SIGNED:
        return x >= -0x1p63 && x < 0x1p63 ? (uint64_t)(int64_t)x : 0;
    case OP_TO_UNSIGNED:
        return x > -1 && x < 0x1p64 ? (uint64_t)x : 0;
    default:
        return bits_from_real(x, width);
    }
}

static bool wraps_signed(__int128 exact, unsigned width)
{
    return exact != bits_signed((uint64_t)exact & bits_mask(width), width);
}

static uint64_t apply_unmasked(struct operation operation, uint64_t a, uint64_t b)
{
    unsigned from = operation.from;
    int64_t x = bits_signed(a, from);
    int64_t y = bits_signed(b, from);
    switch (operation.code) {
    case OP_UDIV:
        return b ? a / b : 0;
    case OP_SDIV:
        return y == 0 || y == -1 ? a * b : (uint64_t)(x / y);
    case OP_UREM:
        return b ? a % b : 0;
    case OP_SREM:
        return y == 0 || y == -1 ? 0 : (uint64_t)(x % y);
    case OP_ASHR:
        return (uint64_t)(x >> (b < from ? b : 63));
    case OP_SADD_WRAPS:
        return wraps_signed((__int128)x + y, from);
    case OP_SSUB_WRAPS:
        return wraps_signed((__int128)x - y, from);
    case OP_SMUL_WRAPS:
        return wraps_signed((__int128)x * y, from);
    case OP_UADD_WRAPS:
        return b > bits_mask(from) - a;
    case OP_UMUL_WRAPS:
        return (unsigned __int128)a * b > bits_mask(from);
    case OP_CONCAT:
        return a << (operation.width - from) | b;
    default:
        return operation.code == OP_FCOMPARE || operation.code >= OP_FADD
                   ? apply_float(operation, a, b)
                   : operation_apply_simple(operation.code, operation, a, b);
    }
}

uint64_t operation_apply(struct operation operation, uint64_t a, uint64_t b)
{
    return apply_unmasked(operation, a, b) & bits_mask(operation.width);
}
