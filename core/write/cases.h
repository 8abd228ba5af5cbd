/* cases.h: a flat condition on clocks as a choice between conjunctions. */
#pragma once

#include "core/write/draft.h"

/* A new array of conjunctions of clock tests and clock-free conditions. One of them holds exactly
 * where `condition` does. A condition without clocks is its own only case. */
GPtrArray *cases_of(struct draft *draft, const struct expr *condition);
/* Whether it is such a conjunction already. */
bool is_single_case(const struct expr *condition);

/* Appends a copy of the edge for each case of `guard`. */
void add_edge_cases(struct draft *draft, struct process *process, struct edge edge,
                    const struct expr *guard);
typedef void edge_adder(struct draft *draft, struct process *process, struct edge edge);
/* Hands on a copy of the edge for each branch of a `?:` between channels. */
void split_channel_choice(struct draft *draft, struct process *process, struct edge edge,
                          edge_adder *add);
/* Leaves the process without edges, and gives it as it was. */
struct process take_edges(struct process *process);
