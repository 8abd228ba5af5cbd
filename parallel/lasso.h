/* lasso.h: the witness for cycles.h. */
#pragma once

#include "parallel/cycles.h"

/* The kept vertices are those whose value is not 0. There must be one, and each must have a kept
 * successor and a way to each set through kept vertices. */
enum search_end lasso_among_kept(struct graph *graph, const struct acceptance *acceptance,
                                 struct lasso *lasso);
