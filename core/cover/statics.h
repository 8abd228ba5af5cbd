/* statics.h: keeps each scalar static that one function alone uses in a local while that function
 * runs, so that ranges follow it from branch to branch. */
#pragma once

#include "core/cover/unit.h"

#include <llvm-c/Core.h>

void statics_localise(const struct unit *unit, LLVMModuleRef module);
