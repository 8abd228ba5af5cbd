/* compile.h: what program.c needs of the compiler. */
#pragma once

#include "core/eval/program.h"

struct compiler *compiler_new(struct program *program);
void compiler_free(struct compiler *compiler);

uint32_t program_new_register(struct program *program, int32_t first_value);
