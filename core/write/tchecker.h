/* tchecker.h: a network in TChecker's text format. */
#pragma once

#include "core/write/printer.h"

/* Rewrites the draft on the way, and leaves its names in `printer`. Gives a string to release with
 * g_free, or NULL after a refusal. */
char *tchecker_text_of(struct printer *printer);

/* tchecker_code.c: flat code with basic operators. */
void tchecker_print_condition(struct printer *self, const struct expr *condition);
void tchecker_print_statement(struct printer *self, const struct expr *statement);
