/* marks.h: calls that are added to LLVM's code before it is put into SSA form. */
#pragma once

#include "core/cover/values.h"

/* (goal, outcome): the goal is taken if the outcome is true, and otherwise the next one. */
#define GOAL_MARK "foliot_goal"
/* (goal, true) */
#define CASE_MARK "foliot_case"
/* (fault, condition): the run has the fault unless the condition holds. */
#define CHECK_MARK "foliot_check"

/* Numbers the function's goals from `first` on, and returns them as `struct goal`. */
GArray *marks_add_goals(LLVMValueRef function, uint32_t first);
/* SSA form forgets which variables were never set, so each read of one gets a check. */
void marks_add_checks(LLVMValueRef function);
