/* evidence.h: one search, and the answers that its paths give, with their replayed traces. Where no
 * trace bears a path out, the verdict is VERDICT_UNKNOWN. */
#pragma once

#include "core/reach/narrowed_space.h"
#include "core/reach/reach.h"
#include "core/trace/plan.h"

struct evidence {
    struct answer answer;
    bool is_spurious;    /* the path exists only because zones over-approximate stopwatches */
    bool is_overstated;  /* the path may exist only because the system overstates deadlock */
    unsigned must_forgo; /* techniques without which the search must start again */
    struct fault fault;  /* behind an error or an unsupported verdict */
};

static inline bool may_overstate(const struct system *system, const struct reach_question *question)
{
    return system->overstates_deadlock && (question->goal->traits & TRAIT_DEADLOCK);
}

/* Fills `found` for the questions, one for each goal of the space: satisfied if it is reachable.
 * Gives how the search itself ended: satisfied unless it was cut short. `narrowing` may be NULL;
 * spurious witnesses are added to those that it rejects. */
struct evidence evidence_gather(const struct timed_space *timed, const struct narrowing *narrowing,
                                struct reach_question *const *questions,
                                const struct search_settings *settings, struct evidence *found);

/* Whether the checkpoint has such a search. */
bool evidence_was_saved(const struct reductions *reduction, const struct narrowing *narrowing,
                        const struct search_settings *settings);

/* For a question whose search ended as `end` says, before a witness was found. */
struct evidence evidence_without_witness(const struct evidence *end);

/* Takes the trace, which has been replayed. */
struct evidence evidence_of_walk(struct trace *trace);

/* For other searches. `plan` follows the path, and lets time pass at its end. */

/* The expansion of the path's last state failed; with an empty path, that of the initial ones. */
struct evidence evidence_of_fault(const struct timed_space *timed, const struct search_path *path,
                                  struct plan *plan);
/* The path's last state reaches the goal, or its formula fails there. */
struct evidence evidence_of_goal(const struct timed_space *timed, const struct search_path *path,
                                 struct plan *plan, const struct goal *goal,
                                 const struct reach_question *question);
/* Gives the answer the plan's trace, or withdraws it if there is none. `goal` may be NULL. */
void evidence_attach_trace(struct evidence *evidence, const struct system *system,
                           struct plan *plan, enum trace_ending ending, const struct expr *goal);
