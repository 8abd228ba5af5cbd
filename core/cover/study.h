/* study.h: finds the dominators, loops, call targets, effects and weights of a new program. */
#pragma once

#include "core/cover/program.h"

void study_program(struct program *program);
