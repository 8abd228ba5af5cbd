/* actions.h: what a toy can do in one concrete state. */
#pragma once

#include "tests/oracle/interpreter.h"

struct action {
    struct point target;
    struct lineage lineage;
};

/* Replaces the contents of `actions` by the possible ones of the highest priority. Returns false
 * if a location or an urgent channel stops time. */
bool toy_actions(struct interpreter *interpreter, const struct point *source, GArray *actions);

bool toy_invariants_hold(struct interpreter *interpreter, const struct point *point);
