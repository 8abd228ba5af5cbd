/* mutator.h: seeded random changes of an input, which draw on the program's constants. */
#pragma once

#include "core/cover/suite.h"

struct mutator;

struct mutator *mutator_new(struct suite *suite);
void mutator_free(struct mutator *mutator);
/* A number below the limit, from the same sequence. */
uint32_t mutator_choose(struct mutator *mutator, size_t limit);
/* `hint` is the comparison that stands in the way of some goal, or NULL. */
void mutator_change(struct mutator *mutator, struct input *input, const struct approach *hint);
