#include "core/model/arithmetic.h"

static const struct {
    const char *symbol;
    enum operation negated, mirrored;
} operations[] = {
    [OP_ADD] = {.symbol = "+"},
    [OP_SUBTRACT] = {.symbol = "-"},
    [OP_MULTIPLY] = {.symbol = "*"},
    [OP_DIVIDE] = {.symbol = "/"},
    [OP_REMAINDER] = {.symbol = "%"},
    [OP_POWER] = {.symbol = "**"},
    [OP_MINIMUM] = {.symbol = "<?"},
    [OP_MAXIMUM] = {.symbol = ">?"},
    [OP_SHIFT_LEFT] = {.symbol = "<<"},
    [OP_SHIFT_RIGHT] = {.symbol = ">>"},
    [OP_BIT_AND] = {.symbol = "&"},
    [OP_BIT_OR] = {.symbol = "|"},
    [OP_BIT_XOR] = {.symbol = "^"},
    [OP_LESS] = {"<", OP_GREATER_EQUAL, OP_GREATER},
    [OP_LESS_EQUAL] = {"<=", OP_GREATER, OP_GREATER_EQUAL},
    [OP_EQUAL] = {"==", OP_NOT_EQUAL, OP_EQUAL},
    [OP_NOT_EQUAL] = {"!=", OP_EQUAL, OP_NOT_EQUAL},
    [OP_GREATER_EQUAL] = {">=", OP_LESS, OP_LESS_EQUAL},
    [OP_GREATER] = {">", OP_LESS_EQUAL, OP_LESS},
};

enum operation comparison_negated(enum operation op)
{
    return operations[op].negated;
}

enum operation comparison_mirrored(enum operation op)
{
    return operations[op].mirrored;
}

const char *operation_symbol(enum operation op)
{
    return operations[op].symbol;
}

bool arithmetic_power(int32_t base, int32_t exponent, int32_t *result)
{
    *result = 1;
    for (; exponent > 0; exponent >>= 1) {
        if ((exponent & 1) && __builtin_mul_overflow(*result, base, result)) {
            return false;
        }
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) {
            return false;
        }
    }
    return exponent == 0;
}
