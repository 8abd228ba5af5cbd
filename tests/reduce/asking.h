/* asking.h: asks a query with all reductions allowed. Each call checks the verdict, and that a
 * witness comes with a trace that replays. */
#pragma once

#include "tests/trace/support.h"

/* The technique must be used. Gives the number of stored states. */
uint64_t stored_with(enum technique technique, const char *model, const char *query,
                     enum verdict verdict);
void assert_unused(enum technique technique, const char *model, const char *query,
                   enum verdict verdict);
/* Walks alone must find a witness. */
void assert_walked_to(const char *model, const char *query);
