/* expansion.h: clang leaves arithmetic on the addresses of globals, such as `&_ebss - &_sbss`, to
 * the linker as constant expressions. Only as instructions can they be marked and lowered. */
#pragma once

#include "core/cover/values.h"

void expand_constants(LLVMValueRef function);
