/* explain.h: says in the model's own names why something cannot happen. */
#pragma once

#include "core/trace/interpreter.h"

/* Appends a clause without a line end. */
void explain_obstacle(struct interpreter *interpreter, struct obstacle obstacle, GString *out);

/* Appends lines: how long time can pass; then each process, and below it for each edge that leaves
 * its location, that it can be taken, or the last obstacle that waiting cannot remove. */
void explain_state(struct interpreter *interpreter, GString *out);

/* The name of the channel or event of an action whose guards hold, or NULL. */
const char *explain_label(struct interpreter *interpreter, struct action action);

/* Appends a cell's value as the model would write it. */
void explain_value(const struct cell *cell, int32_t value, GString *out);
