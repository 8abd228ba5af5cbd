/* handover.h: what the code lets other code do that the types of its stubs do not show. */
#pragma once

#include "core/cover/unit.h"

#include <llvm-c/Core.h>

/* Widens what proofs expect of the stubs, and notes whether the code is meant for threads. */
void handover_note(struct unit *unit, LLVMModuleRef module);
