/* library.h: the functions of the C library that are modelled or run, and so get no stub. */
#pragma once

#include "core/cover/program.h"

#include <llvm-c/Core.h>

#define MODEL_PREFIX "foliot_model_"

bool library_provides(const char *name);
/* It has a model too, but gets a stub in front that can make it fail. */
bool library_allocates(const char *name);
/* The function of libm with this name, if it takes and gives only floats or only doubles; the
 * second argument may be an int. */
void *library_math(const char *name);
/* How a call of this function ends a run, or FAULT_NONE. */
enum fault library_ending(const char *name);

/* Links runtime/models into a module. */
void library_link_models(LLVMModuleRef module);
