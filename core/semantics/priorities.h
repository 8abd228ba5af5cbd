/* priorities.h: lets an action fire only where no action of higher priority can. */
#pragma once

#include "core/semantics/expander.h"

struct ranking *ranking_new(void);
void ranking_free(struct ranking *ranking);

/* Like expander_each_action, but with the atoms cut down to each piece that is not blocked. */
bool each_unblocked_action(struct expander *expander, action_handler handler);
