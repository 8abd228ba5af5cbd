/* escape.h: who can get at an object or a function. All of the files count, also the code that the
 * entry never reaches. */
#pragma once

#include "core/cover/unit.h"
#include "core/cover/values.h"

/* Whether it is only loaded and stored as a whole, and is not volatile. */
bool escape_is_only_accessed(LLVMValueRef address);
/* Whether the address goes nowhere but into accesses. */
bool escape_is_private(LLVMValueRef address);
bool escape_is_address_taken(LLVMValueRef function);
/* Whether other files can make it run, other than through the entry: a driver or a scheduler calls
 * back by name, or by a pointer that it was given. In code for threads the entry counts too. */
bool escape_runs_from_outside(const struct unit *unit, LLVMValueRef function);
bool escape_is_written_from_outside(const struct unit *unit, LLVMValueRef address);
