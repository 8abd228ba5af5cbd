/* values.h: questions about LLVM's values that its C API does not answer in one call. */
#pragma once

#include "core/cover/program.h"

#include <llvm-c/Core.h>

#define EACH_FUNCTION(function, module)                                                            \
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;                           \
         (function) = LLVMGetNextFunction(function))
#define EACH_GLOBAL(global, module)                                                                \
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;                                 \
         (global) = LLVMGetNextGlobal(global))
#define EACH_BASIC_BLOCK(block, function)                                                          \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                        \
         (block) = LLVMGetNextBasicBlock(block))
#define EACH_INSTRUCTION(instruction, block)                                                       \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;                   \
         (instruction) = LLVMGetNextInstruction(instruction))
#define EACH_USE(use, value)                                                                       \
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; (use) = LLVMGetNextUse(use))

const char *value_name(LLVMValueRef value);
bool value_is_for_sanitizer(LLVMValueRef instruction);
struct position value_position(LLVMValueRef instruction);
LLVMValueRef value_function(LLVMValueRef instruction);
/* The opcode of an instruction or a constant expression; otherwise 0. */
LLVMOpcode value_opcode(LLVMValueRef value);
LLVMValueRef value_without_casts(LLVMValueRef value);
/* An alias counts as one. */
bool value_is_cast(LLVMValueRef value);
/* NULL unless it has exactly one use. */
LLVMValueRef value_only_user(LLVMValueRef value);
LLVMContextRef value_context(LLVMValueRef value);
bool value_is_function_pointer(LLVMValueRef value);
bool value_is_function_static(LLVMValueRef global);
/* Whether it only says where the scope of a local begins or ends. */
bool value_marks_lifetime(LLVMValueRef value);
