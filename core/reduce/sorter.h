/* sorter.h: maps states to representatives of their orbits, for one thread. Equivalent states
 * usually get the same one, and nothing depends on that. */
#pragma once

#include "core/reduce/symmetry.h"

struct sorter;

struct sorter *sorter_new(const struct symmetry *symmetry);
void sorter_free(struct sorter *sorter);

/* A state is its words, which a tag is part of, and its signature without the tag. */

/* Sorts the members of each family. Only the fields within `live` count, unless that is NULL. True
 * if any member moved. */
bool sorter_sort(struct sorter *sorter, uint64_t *state, void *zone, const uint64_t *live);
void sorter_apply(struct sorter *sorter, const struct permutation *permutation, uint64_t *state,
                  void *zone);

/* Follows `images`, which is by term, with the permutation of the last sort. */
void sorter_compose(const struct sorter *sorter, uint32_t *images);
