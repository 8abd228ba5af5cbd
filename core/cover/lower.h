/* lower.h: from LLVM's code to a program. */
#pragma once

#include "core/cover/program.h"
#include "core/cover/toolchain.h"
#include "core/cover/unit.h"

#include <llvm-c/Target.h>

/* Compiles the unit with its stubs and its driver. The copies of its files must be in the scratch
 * folder; `keeps_callees` says that they have no stubbed bodies. NULL after reporting to `diag`. */
struct program *lower_unit(struct build *build, struct unit *unit, bool keeps_callees,
                           struct diag *diag);

/* The rest is between the files named lower*.c. */
struct lowering {
    struct program *program;
    const struct unit *unit;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    GHashTable *numbers;      /* of objects, by value */
    GPtrArray *bodies;        /* by function number */
    GHashTable *called_types; /* of the calls through pointers */
    bool calls_math;
};

/* 0 unless the type fits a register. */
unsigned lower_width(const struct lowering *lowering, LLVMTypeRef type);
/* 0 unless the function or the global has been met. */
uint32_t lower_known_object(const struct lowering *lowering, LLVMValueRef value);
/* False if it has no value that a register can hold. */
bool lower_constant(struct lowering *lowering, LLVMValueRef constant, uint64_t *value);
/* The function itself or its model, queued for lowering; NULL if it has neither. */
struct function *lower_callee(struct lowering *lowering, LLVMValueRef value);
/* The constant part of the offset of a getelementptr. `strides`, by operand, gets the others'. */
uint64_t lower_offset(const struct lowering *lowering, LLVMValueRef element, uint64_t *strides);
void lower_code(struct lowering *lowering, struct function *function, LLVMValueRef body);
