/* liveness.h: --buchi, and E[], A<> and --> over predicates that do not read `deadlock`.
 * docs/liveness.md gives the meanings. */
#pragma once

#include "core/check/check.h"

bool liveness_covers(const struct query *query);

/* The network must have been specialised. With a transport it is collective. */
struct answer liveness_check(struct network *network, const struct query *query,
                             const struct check_settings *settings);
