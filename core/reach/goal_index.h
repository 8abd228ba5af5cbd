/* goal_index.h: the goals that a state could reach, found by the location or the value that each
 * needs. A query for every location then costs a state no more than a few do. */
#pragma once

#include "core/reach/goal.h"

/* It lives as long as the system. */
const struct goal_index *goal_index_new(const struct system *system,
                                        const struct goal *const *goals, size_t count);

/* Writes the numbers of some goals that have a bit in `open`, each once, and gives how many. The
 * other open ones are false in this state, and do not fail. */
size_t goal_index_list(const struct goal_index *index, const uint64_t *key, const uint64_t *open,
                       uint32_t *numbers);
