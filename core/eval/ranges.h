/* ranges.h: an interval for each cell that holds all values it can ever take. A plain `int` that
 * counts to 5 then costs 3 bits of a key, and 5 is its size as a clock bound. */
#pragma once

#include "core/eval/interval.h"
#include "core/model/network.h"

struct ranges;

/* `formulas` are further trees that will be evaluated on the network's states. */
struct ranges *ranges_new(const struct network *network, const struct expr *const *formulas,
                          size_t formula_count);
void ranges_free(struct ranges *ranges);

struct interval ranges_of_cell(const struct ranges *ranges, uint32_t cell);
/* For any part of the trees that were analysed. */
struct interval ranges_of(struct ranges *ranges, const struct expr *expr);
/* The numbers that a clock or channel operand may give, as a new array of uint32_t. */
GArray *ranges_handles(struct ranges *ranges, const struct expr *operand);
