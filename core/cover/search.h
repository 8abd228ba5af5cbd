/* search.h: cheap concrete runs: boundary values, mutation, and hill climbing on the distance to
 * each open goal. It is seeded, and its work is counted in steps, so it is repeatable. */
#pragma once

#include "core/cover/suite.h"

struct search;

struct search *search_new(struct suite *suite);
void search_free(struct search *search);
/* Stops once it has spent `patience` steps on nothing new. */
void search_run(struct search *search, uint64_t patience, double deadline);
