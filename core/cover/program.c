#include "core/cover/program.h"

#include <math.h>

const char *fault_text(enum fault fault)
{
    static const char *const texts[] = {
        [FAULT_NONE] = "no fault",
        [FAULT_OVERFLOW] = "signed overflow",
        [FAULT_DIVISION] = "division by zero or overflow in a division",
        [FAULT_SHIFT] = "shift out of range",
        [FAULT_CONVERSION] = "float out of the range of an integer",
        [FAULT_BOUNDS] = "access out of bounds",
        [FAULT_NULL] = "use of a null pointer",
        [FAULT_NULL_ARGUMENT] = "null pointer where one is declared nonnull",
        [FAULT_POINTER] = "use of an invalid pointer",
        [FAULT_OVERLAP] = "memcpy between overlapping ranges",
        [FAULT_UNINITIALISED] = "read of an uninitialised value",
        [FAULT_NO_RESULT] = "end of a function without a result",
        [FAULT_UNDEFINED] = "undefined behaviour",
        [FAULT_ASSERTION] = "failed assertion or abort",
        [FAULT_EXIT] = "call that does not return",
        [FAULT_ENDLESS] = "endless or very long loop or recursion",
        [FAULT_ASSUMPTION] = "an input that breaks an assumption",
        [FAULT_INPUT_SHAPE] = "an input of a size or shape that tests cannot build",
        [FAULT_UNSUPPORTED] = "unsupported construct",
    };
    return texts[fault];
}

uint64_t instruction_math(const struct instruction *instruction, uint64_t a, uint64_t b)
{
    unsigned width = instruction->operation.width;
    double x = bits_to_real(a, width);
    double y = bits_to_real(b, width);
    void *math = instruction->math;
    if (instruction->scales) {
        /* A float scales exactly as a double, and is rounded once. */
        return bits_from_real(ldexp(x, (int)bits_signed(b, 32)), width);
    }
    if (width == 32) {
        return bits_from_real(instruction->b ? ((float (*)(float, float))math)((float)x, (float)y)
                                             : ((float (*)(float))math)((float)x),
                              width);
    }
    return bits_from_real(instruction->b ? ((double (*)(double, double))math)(x, y)
                                         : ((double (*)(double))math)(x),
                          width);
}

bool object_is_fixed(const struct object *object)
{
    return !object->may_change && !object->variable && !object->starts_unknown &&
           !object->is_foreign && !object->is_internal && !object->function;
}

struct function *program_function_at(const struct program *program, uint64_t address)
{
    uint32_t object = address_object(address);
    return object < program->object_count && address == address_of(object)
               ? program->objects[object].function
               : NULL;
}

bool loop_contains(const struct loop *loop, const struct block *block)
{
    const struct loop *around = block->loop;
    while (around && around != loop) {
        around = around->parent;
    }
    return around == loop;
}

reg function_base(const struct function *function, reg pointer)
{
    const struct instruction *definition = function->registers[pointer].definition;
    return definition && definition->operation.code == OP_OFFSET
               ? function_base(function, definition->a)
               : pointer;
}
