/* gathering.h: the inside of evidence_gather. */
#pragma once

#include "core/reach/evidence.h"

struct gathering {
    const struct timed_space *timed;
    struct reach_question *const *questions;
    struct narrowed_space narrowed; /* all zero if there is no narrowing */
    struct search *search;
    size_t followed_paths;
};

/* The fault after the path's last state, without a trace. `state` gets the words of that state. */
struct evidence evidence_of_bare_fault(const struct timed_space *timed,
                                       const struct search_path *path, uint64_t *state);

/* Whether the witness settles a goal that needs no trace. Collective. */
bool is_proof_without_path(struct gathering *self, size_t goal, state_id witness);

/* How the search ended. If that was in a fault, its paths must start in initial states. */
struct evidence evidence_of_end(struct gathering *self, const struct search_settings *settings);

/* The same, and fills `found` for the goals that `is_settled`, which may be NULL, does not mark. */
struct evidence evidence_of_search(struct gathering *self, const struct search_settings *settings,
                                   const bool *is_settled, struct evidence *found);

/* As evidence_gather, for a space with a progress measure. */
struct evidence evidence_of_sweep(struct gathering *self, struct search_settings settings,
                                  struct evidence *found);
