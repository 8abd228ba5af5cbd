/* system.h: a network compiled for exploration. It is immutable, and shared by all threads. */
#pragma once

#include "core/model/grouping.h"
#include "core/semantics/limits.h"
#include "parallel/space.h"

#include <string.h>

#define NO_PROCESS UINT32_MAX

/* A test of one small field that needs no branch: bit v of `allowed` is for the value v. */
struct gate {
    uint64_t allowed;
    uint32_t word;
    uint8_t shift, mask;
};

#define OPEN_GATE ((struct gate){.allowed = 1})
enum { GATE_VALUES = 64 };

static inline bool gate_passes(const struct gate *gate, const uint64_t *state)
{
    return gate->allowed >> (state[gate->word] >> gate->shift & gate->mask) & 1;
}

/* An edge. What is constant about it is data, and only the rest is code. */
struct move {
    struct gate gate; /* the start of the guard */
    /* The target location, and an update that only stores constants beside it. */
    uint64_t kept_bits, set_bits;
    uint32_t word;
    entry_point guard, update;
    entry_point channel_code;
    uint32_t channel; /* if it has no code */
    uint32_t process, edge;
    const struct clock_atom *atoms;
    /* These two can be read at index 0 even if they are empty. */
    const struct clock_assignment *resets;
    const struct clock_limits *changes; /* of clocks that only this process tests */
    uint32_t *shared_changes;           /* the other clocks whose limits may change */
    uint32_t atom_count, reset_count, change_count, shared_change_count;
    uint32_t early_atoms; /* those written before the guard's code, and so guarding it */
    uint32_t distance;    /* see find_distances */
    int32_t pause_change;
    bool leaves_committed, sends;
    bool only_writes_bits; /* it has no update code, resets or changes */
    bool is_gate_only;     /* its guard is its gate, and its channel is constant */
};

/* The moves of one process that receive on one channel, or have one event. */
struct port {
    struct field location;
    uint32_t process;
    bool is_weak;           /* in a sync vector */
    const uint32_t *starts; /* by location, into `moves` */
    const struct move **moves;
};

/* A channel's receivers in the order of processes, or the parties of a sync vector. */
struct port_list {
    struct port *ports;
    size_t count;
};

/* While some process is committed, a trigger needs a bit of `wakes` that the state has too. */
#define WAKES_ALWAYS ((uint64_t)1 << 63)
#define WAKES_UNCOMMITTED ((uint64_t)1 << 62)

/* Where the search for actions starts: an internal or sending move, or a sync vector. */
struct trigger {
    struct gate gates[2]; /* necessary, and including the move's own */
    uint64_t wakes;
    const struct move *move;
    const struct port_list *vector; /* if there is no move */
};

/* A location. */
struct site {
    uint32_t first_trigger, trigger_count;
    uint64_t listens;      /* 0 unless committed: the triggers elsewhere that it may join */
    int32_t pauses;        /* 1 if time cannot pass here */
    entry_point invariant; /* what the ceilings do not say */
    uint32_t urgent_send_count;
    const struct move **urgent_sends;
};

struct runner {
    struct field location;
    struct site *sites;
    struct move *moves; /* by edge */
};

/* One process's say in the limits of a clock or a pair of clocks. */
struct limit_source {
    struct field location;
    uint32_t process; /* NO_PROCESS for limits that hold everywhere */
    const struct clock_limits *by_location;
};

struct subject {
    struct limit_source first; /* always there */
    struct limit_source *others;
    size_t other_count;
    const struct varying_bound *bounds;
    size_t bound_count;
    bool is_composite; /* it has others, or bounds */
};

struct system {
    const struct network *network;
    struct pool *pool;
    struct program *program; /* clients may add code until they make the first expander */
    const char *unsupported; /* if not NULL, nothing below is valid */

    uint64_t identity; /* see identity.h */
    size_t key_words, words;
    struct runner *runners;
    struct trigger *triggers;
    size_t trigger_count;
    struct port_list *receivers; /* by channel */
    GHashTable *event_ports;
    struct subject *subjects;
    struct varying_bound *bounds; /* of all subjects */
    size_t bound_count;
    struct diagonals diagonals;
    entry_point before_update, after_update;
    uint32_t *watchers;       /* processes with code in some invariant */
    uint64_t *watched_bits;   /* their locations, and what that code reads */
    uint32_t *urgent_senders; /* processes that may send on an urgent channel */
    size_t watcher_count, urgent_sender_count;

    int64_t largest_constant;
    int32_t time_unit; /* the shortest span above 0 that the model measures, or 1 */
    size_t lane_bytes;
    size_t most_resets, most_changes; /* in one step */
    bool has_priorities, has_stopwatches, has_copies;
    bool resets_only_to_zero;
    bool overstates_deadlock; /* see struct observations */
    /* Whether locations alone decide how far time can pass. */
    bool has_fixed_delays;
};

/* The network should be specialised first; see core/eval/specialize.h. */
struct system *system_new(const struct network *network, const struct observations *observations);
void system_free(struct system *system);

/* A signature is the tag words, then their complements, which makes covering compare them for
 * equality, and then the zone's part. */
static inline size_t system_tag_bytes(const struct system *system)
{
    return 2 * sizeof(uint64_t) * (system->words - system->key_words);
}

/* NULL if the process has no edge with this event. */
const struct port *system_event_port(const struct system *system, uint32_t process, uint32_t event);

size_t system_max_signature_bytes(const struct system *system);
size_t system_signature_bytes(const struct system *system, const uint64_t *key);
/* For a column_hint whose context is the system. */
size_t system_column_bytes(const void *system, const uint64_t *key);
/* The bytes in which an expander can write any one successor. */
size_t system_successor_room(const struct system *system);

/* Puts a stored state's key and tag together, as code expects them. */
static inline void system_state_words(const struct system *system, const uint64_t *key,
                                      const void *signature, uint64_t *state)
{
    size_t word = system->key_words;
    copy_words(state, key, word);
    for (const char *tag = signature; word < system->words; word++, tag += sizeof *state) {
        memcpy(&state[word], tag, sizeof *state);
    }
}

static inline const struct site *runner_site(const struct runner *runner, const uint64_t *state)
{
    return &runner->sites[field_bits(&runner->location, state)];
}

static inline const struct clock_limits *source_limits(const struct limit_source *source,
                                                       const uint64_t *state)
{
    return &source->by_location[field_bits(&source->location, state)];
}

/* With varying bounds, this says only which limits there are, and the ceiling. */
static inline struct clock_limits subject_limits(const struct subject *subject,
                                                 const uint64_t *state)
{
    struct clock_limits limits = *source_limits(&subject->first, state);
    for (size_t i = 0; i < subject->other_count; i++) {
        limits = limits_joined(limits, *source_limits(&subject->others[i], state));
    }
    return limits;
}
