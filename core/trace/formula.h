/* formula.h: state formulas at the interpreter's state. */
#pragma once

#include "core/trace/interpreter.h"

/* A faulty operand of `and` or `or` does not matter if another one decides. */
enum evaluation formula_evaluate(struct interpreter *interpreter, const struct expr *formula);
