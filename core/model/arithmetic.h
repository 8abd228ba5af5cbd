/* arithmetic.h: what the integer operators mean, for constant folding and evaluation alike. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum operation {
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_POWER,
    OP_MINIMUM,
    OP_MAXIMUM,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_LESS, /* the comparisons come last */
    OP_LESS_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_GREATER_EQUAL,
    OP_GREATER,
};

static inline bool operation_compares(enum operation op)
{
    return op >= OP_LESS;
}

/* The comparison that holds exactly where `op` does not. */
enum operation comparison_negated(enum operation op);
/* The comparison that says the same with its operands swapped. */
enum operation comparison_mirrored(enum operation op);
const char *operation_symbol(enum operation op);

bool arithmetic_power(int32_t base, int32_t exponent, int32_t *result);

/* Returns false where 32-bit arithmetic has no answer: overflow, division by zero, a negative
 * exponent, or a shift count outside 0..31. Shifts move bits, as in C, and never overflow. */
static inline __attribute__((always_inline)) bool arithmetic_apply(enum operation op, int32_t a,
                                                                   int32_t b, int32_t *result)
{
    switch (op) {
    case OP_ADD:
        return !__builtin_add_overflow(a, b, result);
    case OP_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case OP_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case OP_DIVIDE:
        if (b == 0 || (a == INT32_MIN && b == -1)) {
            return false;
        }
        *result = a / b;
        break;
    case OP_REMAINDER:
        *result = b == 0 || b == -1 ? 0 : a % b;
        return b != 0;
    case OP_POWER:
        return arithmetic_power(a, b, result);
    case OP_MINIMUM:
        *result = a < b ? a : b;
        break;
    case OP_MAXIMUM:
        *result = a > b ? a : b;
        break;
    case OP_SHIFT_LEFT:
        *result = (int32_t)((uint32_t)a << (b & 31));
        return (uint32_t)b < 32;
    case OP_SHIFT_RIGHT:
        *result = a >> (b & 31);
        return (uint32_t)b < 32;
    case OP_BIT_AND:
        *result = a & b;
        break;
    case OP_BIT_OR:
        *result = a | b;
        break;
    case OP_BIT_XOR:
        *result = a ^ b;
        break;
    case OP_LESS:
        *result = a < b;
        break;
    case OP_LESS_EQUAL:
        *result = a <= b;
        break;
    case OP_EQUAL:
        *result = a == b;
        break;
    case OP_NOT_EQUAL:
        *result = a != b;
        break;
    case OP_GREATER_EQUAL:
        *result = a >= b;
        break;
    case OP_GREATER:
        *result = a > b;
        break;
    default:
        __builtin_unreachable();
    }
    return true;
}
