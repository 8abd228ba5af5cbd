/* operation.h: the pure operations on values, which runs, ranges and formulas share.
 * A value is 1 to 64 bits, zero-extended; a float is its IEEE 754 bits. Where C leaves a result
 * undefined, a check comes first, so any result will do here. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
enum opcode {
    OP_ADD, OP_SUB, OP_MUL, OP_UDIV, OP_SDIV, OP_UREM, OP_SREM,
    OP_SHL, OP_LSHR, OP_ASHR, OP_AND, OP_OR, OP_XOR,
    OP_EQ, OP_NE, OP_ULT, OP_ULE, OP_SLT, OP_SLE, OP_FCOMPARE,
    OP_SADD_WRAPS, OP_SSUB_WRAPS, OP_SMUL_WRAPS, OP_UADD_WRAPS, OP_UMUL_WRAPS,
    OP_ZEXT, OP_SEXT, OP_EXTRACT, OP_CONCAT,
    OP_FADD, OP_FSUB, OP_FMUL, OP_FDIV, OP_FNEG, OP_FABS, OP_FRESIZE, OP_FROM_SIGNED,
    OP_FROM_UNSIGNED, OP_TO_SIGNED, OP_TO_UNSIGNED,
    /* Those that `operation_apply` does not know: see program.h and term.h. */
    OP_SELECT, OP_OFFSET, OP_ADDRESS, OP_POINTER, OP_MATH, OP_LOCAL, OP_ALLOCATE, OP_FREE, OP_SIZE,
    OP_LOAD, OP_STORE, OP_COPY, OP_FILL, OP_CALL, OP_CHECK, OP_GOAL, OP_YIELD,
    OP_SETJMP, OP_LONGJMP, OP_UNSUPPORTED,
    OP_CONSTANT, OP_VARIABLE,
};
/* clang-format on */

enum float_order { ORDER_EQUAL = 1, ORDER_GREATER = 2, ORDER_LESS = 4, ORDER_NONE = 8 };

struct operation {
    uint8_t code;        /* enum opcode */
    uint8_t width, from; /* bits of the result, and of the first operand */
    /* OP_FCOMPARE: the orders that make it true. OP_EXTRACT: the lowest bit. OP_ADD, OP_SUB and
     * OP_MUL: whether signed overflow is undefined. */
    uint8_t detail;
};

static inline uint64_t bits_mask(unsigned width)
{
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

static inline uint64_t bits_sign(unsigned width)
{
    return bits_mask(width) ^ (bits_mask(width) >> 1);
}

static inline int64_t bits_signed(uint64_t value, unsigned width)
{
    return (int64_t)((value ^ bits_sign(width)) - bits_sign(width));
}

static inline bool opcode_is_pure(unsigned code)
{
    return code < OP_SELECT;
}

static inline bool opcode_compares(unsigned code)
{
    return code >= OP_EQ && code <= OP_FCOMPARE;
}

static inline bool opcode_gives_float(unsigned code)
{
    return code >= OP_FADD && code <= OP_FROM_UNSIGNED;
}

double bits_to_real(uint64_t value, unsigned width);
uint64_t bits_from_real(double real, unsigned width);

/* The part of `operation_apply` that is an instruction or two of the processor, for the machine. */
static inline uint64_t operation_apply_simple(enum opcode code, struct operation operation,
                                              uint64_t a, uint64_t b)
{
    unsigned from = operation.from;
    uint64_t mask = bits_mask(operation.width);
    switch (code) {
    case OP_ADD:
        return (a + b) & mask;
    case OP_SUB:
        return (a - b) & mask;
    case OP_MUL:
        return (a * b) & mask;
    case OP_SHL:
        return (b < from ? a << b : 0) & mask;
    case OP_LSHR:
        return b < from ? a >> b : 0;
    case OP_AND:
        return a & b;
    case OP_OR:
        return a | b;
    case OP_XOR:
        return a ^ b;
    case OP_EQ:
        return a == b;
    case OP_NE:
        return a != b;
    case OP_ULT:
        return a < b;
    case OP_ULE:
        return a <= b;
    case OP_SLT:
        return bits_signed(a, from) < bits_signed(b, from);
    case OP_SLE:
        return bits_signed(a, from) <= bits_signed(b, from);
    case OP_ZEXT:
        return a;
    case OP_SEXT:
        return (uint64_t)bits_signed(a, from) & mask;
    default:
        return (a >> operation.detail) & mask;
    }
}

/* An operation with one operand ignores `b`. OP_CONCAT puts `a` above `b`. */
uint64_t operation_apply(struct operation operation, uint64_t a, uint64_t b);
