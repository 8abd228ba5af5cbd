/* flatten.h: takes code apart into statements and expressions without effects.
 *
 * Flat statements are STORE, CLOCK_SET, CONDITIONAL, WHILE, SEQUENCE and ASSERT. Flat addresses
 * have no references and no choices. For UPPAAL, a function whose parameters and result are plain
 * numbers stays a function, so CALL and RETURN remain; every other call is inlined. */
#pragma once

#include "core/write/draft.h"

const struct expr *flatten_update(struct draft *draft, const struct expr *update);
/* For what writes only locals. A part that needs statements becomes a new function for UPPAAL, and
 * is unfolded for TChecker. */
const struct expr *flatten_formula(struct draft *draft, const struct expr *formula);
/* Its guard, channel and update. */
void flatten_edge(struct draft *draft, struct edge *edge);
/* The call of a new function with this flat body. Without `result`, it gives no value. */
const struct expr *call_new_function(struct draft *draft, const char *name, const struct expr *body,
                                     const struct expr *result);
