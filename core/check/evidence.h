/* evidence.h: one search, and the answers that its paths give, with their replayed traces. Where no
 * trace bears a path out, the verdict is VERDICT_UNKNOWN. */
#pragma once

#include "core/check/narrowed_space.h"
#include "core/check/reach.h"

struct evidence {
    struct answer answer;
    bool is_spurious;   /* the path exists only because zones over-approximate stopwatches */
    struct fault fault; /* behind an error or an unsupported verdict */
};

/* Fills `found` for the questions, one for each goal of the space: satisfied if it is reachable.
 * Gives how the search itself ended: satisfied unless it was cut short. `narrowing` may be NULL;
 * spurious witnesses are added to those that it rejects. */
struct evidence evidence_gather(const struct timed_space *timed, const struct narrowing *narrowing,
                                struct reach_question *const *questions,
                                const struct search_settings *settings, struct evidence *found);

/* For a question whose search ended as `end` says, before a witness was found. */
struct evidence evidence_without_witness(const struct evidence *end);
