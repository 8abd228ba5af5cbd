/* engine.h: answers one formula by backward fixpoints over the reachable discrete states. */
#pragma once

#include "core/ctl/growth_claim.h"
#include "core/reach/verdict.h"

/* Trees are specialised. With a deadline, `formula` is the trigger of a bounded response. */
struct ctl_question {
    const struct expr *formula;
    const struct expr *response, *deadline; /* or NULL */
    const struct growth_claim *growth;      /* in place of all those; or NULL */
    struct span where;
    bool needs_one_start; /* it is enough if it holds in one initial state, not in all */
};

struct answer engine_answer(const struct network *network, const struct ctl_question *question,
                            const struct check_settings *settings);
