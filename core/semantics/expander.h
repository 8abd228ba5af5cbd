/* expander.h: the symbolic successors of a state, for one thread.
 *
 * An action is put together on two stacks, of moves and of clock atoms, and then handed to a
 * handler. Functions that walk through actions return false to stop: on a fault, which is then in
 * `failure`, or because the handler has seen enough. */
#pragma once

#include "core/semantics/system.h"
#include "parallel/space.h"

/* A run-time error, and where it arose. */
struct failure {
    struct fault fault;
    const struct move *move; /* or NULL */
    uint32_t process;        /* whose invariant failed, if there is no move; else NO_PROCESS */
};

struct atom_stack {
    struct clock_atom *items;
    uint32_t count, capacity;
};

/* Conjunctions of atoms: box i is atoms[ends[i - 1]..ends[i]). */
struct boxes {
    struct atom_stack atoms;
    GArray *ends;
};

struct expander;
typedef bool (*action_handler)(struct expander *expander);

struct expander {
    const struct system *system;
    struct stepper *stepper, *own_stepper;
    struct machine machine;
    struct failure failure;
    struct atom_stack failure_atoms; /* where in the source it arises */
    bool is_lenient;                 /* an action that fails counts as impossible instead */

    /* The source state. */
    uint64_t *source;
    const void *zone; /* its signature without the tag; NULL before the initial state */
    size_t zone_bytes;
    const struct clock_limits **limits; /* by clock */
    struct clock_limits *shared_limits;
    /* If only some points of the zone matter: whether one of those satisfies the atoms. Or NULL. */
    action_handler sieve;
    const int32_t *opposites; /* the stepper's, or those that admit every atom */
    int32_t *no_opposites;
    int32_t pauses;
    bool is_committed;
    uint64_t awake;       /* see struct trigger */
    uint32_t *candidates; /* triggers */
    size_t candidate_count;

    /* The action. */
    action_handler handler;
    void *context; /* for the handler */
    const struct move **parties;
    uint32_t party_count;
    const struct channel *channel; /* or NULL */
    struct atom_stack atoms;
    struct boxes absences; /* the guards that broadcast receivers must fail to stay out */

    /* Its effect, after expander_apply. */
    uint64_t *target;
    int32_t target_pauses;
    uint32_t distance;
    struct clock_step step;
    struct clock_limits *changes;
    struct atom_stack ceilings;
    uint32_t *stopped;

    struct batch *out;
    action_handler note_step; /* takes the place of `out` in expander_each_step; else NULL */
    bool needs_zone;
    bool has_lowered_limits; /* some varying bound was below its top, and no other made up for it */
    uint32_t actions_tried;
    uint32_t last_objector; /* the process whose invariant last ruled a state out */
    struct invariant_cache *invariants;
    struct ranking *ranking; /* for priorities */
};

struct expander *expander_new(const struct system *system, enum simd simd);
void expander_free(struct expander *expander);

/* Puts a stepper that the caller keeps in place of the expander's own. */
void expander_borrow_stepper(struct expander *expander, struct stepper *stepper);

/* As in struct space. */
bool expander_initial(struct expander *expander, struct batch *out);
bool expander_expand(struct expander *expander, const uint64_t *key, const void *signature,
                     struct batch *out);

/* Expands a state of a path, or with NULL gives the initial ones. */
bool expander_continue(struct expander *expander, const struct successor *from, struct batch *out);

/* Makes a stored state the source. */
void expander_load(struct expander *expander, const uint64_t *key, const void *signature);

/* The same for a borrowed stepper that holds the clocks itself, and is asked for every step. */
void expander_load_words(struct expander *expander, const uint64_t *state);

/* Raises the limits by the subject's varying bounds. */
struct clock_limits expander_vary(struct expander *expander, const struct subject *subject,
                                  struct clock_limits limits, uint64_t *state);

/* Those of any state. It may use the machine. */
static inline struct clock_limits expander_limits(struct expander *expander, size_t clock,
                                                  uint64_t *state)
{
    const struct subject *subject = &expander->system->subjects[clock];
    struct clock_limits limits = subject_limits(subject, state);
    return subject->bound_count ? expander_vary(expander, subject, limits, state) : limits;
}

/* Drops the source's candidates whose gates fail, and gives how many are left. */
size_t expander_sift(struct expander *expander);
/* Writes the successors through the source's candidates. False on a fault. */
bool expander_fire(struct expander *expander, struct batch *out);

/* Hands over each action whose guards may hold somewhere in the source, whatever its priority. */
bool expander_each_action(struct expander *expander, action_handler handler);
/* Those of `count` sifted candidates from `first` on. */
bool expander_each_action_of(struct expander *expander, size_t first, size_t count,
                             action_handler handler);

enum outcome { OUTCOME_TAKEN, OUTCOME_IMPOSSIBLE, OUTCOME_FAULT };

/* Notes the machine's fault as the failure, and the atoms with it. Gives OUTCOME_FAULT. */
enum outcome expander_fail(struct expander *expander, const struct move *move, uint32_t process);

/* Runs the action's updates and checks the target's invariants as far as they need no zone. May
 * push atoms, which the caller pops. */
enum outcome expander_apply(struct expander *expander);

/* After expander_apply: pushes the atoms of the target's ceilings, as tests of the source, so that
 * the stack says exactly where in the source the action can be taken. False if nowhere. */
bool expander_require_ceilings(struct expander *expander);

/* Pushes the atom that says `test` of the source, if one is needed. False if it cannot hold. */
bool expander_require(struct expander *expander, struct clock_test test);

/* Whether some point of the source satisfies the whole stack of atoms. */
bool expander_admits(struct expander *expander);

/* Whether time may pass in a discrete state where `pauses` locations forbid it. */
enum outcome expander_may_delay(struct expander *expander, uint64_t *state, int32_t pauses);
