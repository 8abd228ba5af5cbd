/* growth.h: proofs that a clock grows beyond every limit, as CTL formulas over runs whose time
 * diverges. A clock that stays above all that is ever assigned to it is not being set. */
#pragma once

#include "core/model/network.h"

struct growth;

/* The trees are specialised, and `terms` give integers or the numbers of clocks. */
struct growth *growth_new(struct network *network, const struct expr *predicate,
                          const struct expr *const *terms, size_t term_count);
void growth_free(struct growth *growth);

bool growth_has_stopwatches(const struct growth *growth);
/* Of those that the model is sure to compare a clock with, or may assign to one. */
int64_t growth_largest_constant(const struct growth *growth);

/* Below, `term` is one of those that give a clock. */

/* Whether it may get its value from a clock. */
bool growth_is_copied(const struct growth *growth, const struct expr *term);

/* Holds only if it has no upper bound where the predicate holds; and always then, unless it is
 * copied. */
const struct expr *growth_unbounded(const struct growth *growth, const struct expr *term);

#define FROM_ANY_VALUE INT32_MAX

/* Holds if on one run it takes every value above `from`, and at each instant the predicate holds or
 * can come to hold without delay. */
const struct expr *growth_sweeps(const struct growth *growth, const struct expr *term,
                                 int32_t from);
