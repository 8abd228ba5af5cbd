/* condition.h: guards and invariants as text. */
#pragma once

#include "core/trace/interpreter.h"

/* Appends the first conjunct that is false, and what it reads: "P.x >= n + 1 (P.x = 1/2, n = 2)".
 */
void condition_describe_failure(struct interpreter *interpreter, const struct expr *condition,
                                enum side side, GString *out);
