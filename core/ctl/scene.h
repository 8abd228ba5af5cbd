/* scene.h: one discrete state at a time, with all that can happen anywhere within its invariant.
 * For one thread. A discrete state is the system's `words`: the key and the tag. */
#pragma once

#include "core/semantics/expander.h"
#include "core/semantics/zones.h"

#define NO_EXIT UINT32_MAX

/* An action, on a convex piece of where it is possible. */
struct exit {
    uint32_t first_atom, atom_count; /* its guard, priorities and target invariant */
    uint32_t first_assignment, assignment_count;
    uint32_t next; /* to the same destination, or NO_EXIT */
};

/* A discrete state that exits lead to. They are numbered alike on every thread and rank. */
struct destination {
    uint32_t first_exit;
    bool is_certain; /* every point can wait for one and the same exit */
};

struct scene {
    struct batch batch; /* with room for one successor */
    const struct system *system;
    struct expander *expander;
    struct zone_space *space;
    uint64_t *words;

    /* After scene_survey. */
    bool is_surveyed, may_delay;
    struct zone *invariant;
    struct clock_limits *limits; /* by clock, with all ceilings */
    const struct clock_limits **limit_pointers;
    uint32_t ceiling_count;

    /* After scene_list_exits. */
    bool has_exits;
    struct exit *exits;
    struct destination *destinations;
    uint64_t *targets; /* the words of each destination */
    uint32_t exit_count, destination_count, capacity;
    uint32_t *slots; /* a hash table of destinations, twice the capacity */
    struct atom_stack atoms;
    GArray *assignments;
    void *signature;
};

/* Takes the space, which may have more clocks than the system. */
struct scene *scene_new(const struct system *system, enum simd simd, struct zone_space *space);
void scene_free(struct scene *scene);

void scene_enter(struct scene *scene, const uint64_t *key, const void *tag);

/* These do their work once for each state that is entered. */
void scene_survey(struct scene *scene);
void scene_list_exits(struct scene *scene);

/* Writes the successors of the whole invariant: one for each exit, in their order. */
void scene_expand(struct scene *scene, struct batch *out);

/* The number of a destination that exists. */
uint32_t scene_find_destination(const struct scene *scene, const uint64_t *words);

static inline const uint64_t *scene_target(const struct scene *scene, uint32_t destination)
{
    return scene->targets + destination * scene->system->words;
}

/* These give false if nothing is left of the zone. */
bool scene_guard(struct scene *scene, const struct exit *exit, struct zone *zone);
bool scene_after_exit(struct scene *scene, const struct exit *exit, struct zone *zone);
bool scene_before_exit(struct scene *scene, const struct exit *exit, struct zone *zone);
