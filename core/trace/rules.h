/* rules.h: which edges form an action at the interpreter's present instant, and when time may pass.
 * A guard that is at fault neither joins, blocks nor hurries another edge. */
#pragma once

#include "core/trace/interpreter.h"

enum { NO_CHANNEL = -1 };

bool rules_is_enabled(struct interpreter *interpreter, struct party party);
/* The channel of an edge whose guard holds. NO_CHANNEL if it has none, or cannot name it. */
int64_t rules_channel(struct interpreter *interpreter, struct party party);

/* Whether an edge can stand for a party of a sync vector. */
bool rules_fills(const struct network *network, struct party party, struct sync_party wanted);
/* Such an edge that leaves the present location, whatever its guard; or NO_EDGE. */
uint32_t rules_edge_for(const struct interpreter *interpreter, struct sync_party wanted);

/* No action of the network has a higher priority than this, in the measure of rules_judge. */
int64_t rules_highest_rank(const struct network *network);

/* Applies every rule to any list of edges. With no obstacle, the action's target is ready. */
struct obstacle rules_judge(struct interpreter *interpreter, struct action action);

/* Hands over each combination of edges whose guards hold or are at fault, until the handler gives
 * false. All legal actions are among them. */
typedef bool (*candidate_handler)(void *context, struct action action);
bool rules_each_candidate(struct interpreter *interpreter, candidate_handler handler,
                          void *context);

/* What forbids any delay, apart from invariants. */
struct obstacle rules_find_urgency(struct interpreter *interpreter);

/* Whether a run-time error is at hand: in a guard, in what an action does, or in a guard that says
 * whether time may pass after that action. */
bool rules_meet_fault(struct interpreter *interpreter);
