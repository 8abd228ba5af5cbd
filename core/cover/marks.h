/* marks.h: calls that are added to LLVM's code before it is put into SSA form. */
#pragma once

#include "core/cover/program.h"

#include <llvm-c/Core.h>

/* (goal, outcome): the goal is taken if the outcome is true, and otherwise the next one. */
#define GOAL_MARK "foliot_goal"
/* (goal, true) */
#define CASE_MARK "foliot_case"
/* (fault, condition): the run has the fault unless the condition holds. */
#define CHECK_MARK "foliot_check"

#define EACH_BASIC_BLOCK(block, function)                                                          \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                        \
         (block) = LLVMGetNextBasicBlock(block))
#define EACH_INSTRUCTION(instruction, block)                                                       \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;                   \
         (instruction) = LLVMGetNextInstruction(instruction))
#define EACH_USE(use, value)                                                                       \
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; (use) = LLVMGetNextUse(use))

/* Numbers the function's goals from `first` on, and returns them as `struct goal`. */
GArray *marks_add_goals(LLVMValueRef function, uint32_t first);
/* SSA form forgets which variables were never set, so each read of one gets a check. */
void marks_add_checks(LLVMValueRef function);
/* Keeps each scalar static that one function alone uses in a local while that function runs, so
 * that ranges follow it from branch to branch. */
void marks_localise_statics(LLVMModuleRef module);

const char *value_name(LLVMValueRef value);
bool value_is_for_sanitizer(LLVMValueRef instruction);
struct position value_position(LLVMValueRef instruction);
LLVMValueRef value_function(LLVMValueRef instruction);
/* The opcode of an instruction or a constant expression; otherwise 0. */
LLVMOpcode value_opcode(LLVMValueRef value);
LLVMValueRef value_without_casts(LLVMValueRef value);
