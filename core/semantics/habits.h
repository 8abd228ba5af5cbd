/* habits.h: remembers the steps of each trigger by the few bits that they depend on, so that states
 * which agree on those need no guard or update of it to be run again. For one thread. */
#pragma once

#include "core/semantics/expander.h"

struct habits *habits_new(struct expander *expander);
void habits_free(struct habits *habits);

/* Writes exactly the successors that expander_fire would, for a source whose words and zone are in
 * place. */
void habits_fire(struct habits *habits);
