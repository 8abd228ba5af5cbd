/* stubborn.h: where time cannot pass, only the actions of some processes need be tried (Larsen,
 * Mikučionis, Muñiz and Srba, 2020). For one thread. */
#pragma once

#include "core/reduce/coupling.h"
#include "core/semantics/expander.h"

struct pruner;

struct pruner *pruner_new(const struct coupling *coupling, struct expander *expander);
void pruner_free(struct pruner *pruner);

/* True if it has loaded the state into the expander with fewer candidates, which suffice. It tries
 * less often while that rarely works. */
bool pruner_prune(struct pruner *pruner, const uint64_t *key, const void *signature);
