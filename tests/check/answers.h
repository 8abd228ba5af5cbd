/* answers.h: from the text of a model and a query to the answer. */
#pragma once

#include "core/check/check.h"
#include "tests/lang/reading.h"

/* `words` is the answer's value if it is satisfied, and else a part of its reason; or NULL. */
void assert_answer(const char *text, const char *formula, enum verdict verdict, const char *words);
