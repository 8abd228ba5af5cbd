/* scene.h: one discrete state at a time, with all that can happen in its domain. For one thread.
 *
 * A discrete state is the system's `words`: the key and the tag. Its domain is a zone within its
 * invariant that holds its reachable points, and that no legal delay leaves. What is worked out for
 * the other points may be wrong, but no reachable point leads to them. */
#pragma once

#include "core/ctl/formula.h"
#include "core/ctl/outline.h"
#include "core/ctl/outline_space.h"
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
    /* The finished search of outlines, which gives the domains. If it is NULL they are the whole
     * invariants, and exits are right only for the future of the zone `focus`. */
    const struct outlines *outlines;
    const struct zone *focus;
    const struct formula *formula; /* if the space has its watches; else NULL */

    uint64_t *words;
    struct outline_shape shape; /* after scene_survey, with all ceilings */
    void *outline;              /* the hull of the stored ones */
    size_t outline_count;
    bool is_looked_up;

    /* After scene_survey. */
    bool is_surveyed, may_delay;
    struct zone *domain, *spare;
    const struct clock_limits **limits; /* those of the shape */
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
struct scene *scene_new(const struct system *system, enum simd simd, struct zone_space *space,
                        const struct outlines *outlines);
void scene_free(struct scene *scene);

void scene_enter(struct scene *scene, const uint64_t *key, const void *tag);

/* These do their work once for each state that is entered. The last two need a reached one, and one
 * on the frontier counts as not reached. */
bool scene_is_reached(struct scene *scene);
void scene_survey(struct scene *scene);
void scene_list_exits(struct scene *scene);

/* Of the listed exits that lead back to the state; or NO_EXIT. */
uint32_t scene_first_loop(const struct scene *scene);

/* Writes a successor for each exit that has been listed, in their order. */
void scene_repeat_exits(struct scene *scene, struct batch *out);

static inline const uint64_t *scene_target(const struct scene *scene, uint32_t destination)
{
    return scene->targets + destination * scene->system->words;
}

/* These give false if nothing is left of the zone. */
bool scene_guard(struct scene *scene, const struct exit *exit, struct zone *zone);
bool scene_after_exit(struct scene *scene, const struct exit *exit, struct zone *zone);
bool scene_before_exit(struct scene *scene, const struct exit *exit, struct zone *zone);
