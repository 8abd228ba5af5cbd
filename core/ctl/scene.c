#include "core/ctl/scene.h"

#include "core/semantics/atoms.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_CAPACITY = 16 };

static uint32_t *slot_of(const struct scene *self, const uint64_t *words)
{
    size_t bytes = self->system->words * sizeof *words;
    size_t mask = 2 * (size_t)self->capacity - 1;
    for (size_t i = XXH3_64bits(words, bytes);; i++) {
        uint32_t *slot = &self->slots[i & mask];
        if (*slot == NO_EXIT || memcmp(scene_target(self, *slot), words, bytes) == 0) {
            return slot;
        }
    }
}

static void index_destinations(struct scene *self)
{
    memset(self->slots, 0xff, 2 * sizeof *self->slots * self->capacity);
    for (uint32_t i = 0; i < self->destination_count; i++) {
        *slot_of(self, scene_target(self, i)) = i;
    }
}

static void set_capacity(struct scene *self, uint32_t capacity)
{
    self->capacity = capacity;
    self->exits = g_renew(struct exit, self->exits, capacity);
    self->destinations = g_renew(struct destination, self->destinations, capacity);
    self->targets = g_renew(uint64_t, self->targets, capacity * self->system->words);
    self->slots = g_renew(uint32_t, self->slots, 2 * (size_t)capacity);
    index_destinations(self);
}

static struct destination *destination_of(struct scene *self, const uint64_t *words)
{
    uint32_t *slot = slot_of(self, words);
    if (*slot == NO_EXIT) {
        size_t length = self->system->words;
        *slot = self->destination_count++;
        memcpy(self->targets + *slot * length, words, length * sizeof *words);
        self->destinations[*slot] = (struct destination){NO_EXIT, false};
    }
    return &self->destinations[*slot];
}

/* Whether every point can wait until the atom holds, and it then goes on holding. */
static bool is_inevitable(const struct scene *self, struct clock_atom atom)
{
    int32_t ceiling = self->limits[atom_clock(atom)].ceiling;
    if (atom_is_upper(atom)) {
        return ceiling <= atom.bound;
    }
    return self->may_delay && self->ceiling_count == (ceiling != NO_CEILING);
}

static bool note_exit(struct batch *batch)
{
    struct scene *self = (struct scene *)batch;
    struct expander *expander = self->expander;
    const struct machine *machine = &expander->machine;
    uint32_t height = expander->atoms.count;
    batch->next = batch->limit;
    if (self->exit_count == self->capacity) {
        set_capacity(self, 2 * self->capacity);
    }
    bool is_possible = expander_require_ceilings(expander);
    g_assert(is_possible);
    struct destination *destination = destination_of(self, expander->target);
    self->exits[self->exit_count] =
        (struct exit){self->atoms.count, expander->atoms.count, self->assignments->len,
                      machine->assignment_count, destination->first_exit};
    destination->first_exit = self->exit_count++;
    bool is_certain = true;
    for (size_t i = 0; i < expander->atoms.count; i++) {
        atoms_push(&self->atoms, expander->atoms.items[i]);
        is_certain &= is_inevitable(self, expander->atoms.items[i]);
    }
    destination->is_certain |= is_certain;
    g_array_append_vals(self->assignments, machine->assignments, machine->assignment_count);
    expander->atoms.count = height;
    return true;
}

struct scene *scene_new(const struct system *system, enum simd simd, struct zone_space *space)
{
    char *room = g_malloc(system_successor_room(system));
    struct scene *self = g_new(struct scene, 1);
    *self = (struct scene){
        .batch = {room, room, note_exit},
        .system = system,
        .expander = expander_new(system, simd),
        .space = space,
        .words = g_new(uint64_t, system->words),
        .invariant = zone_new(space),
        .limits = g_new(struct clock_limits, space->dimension),
        .limit_pointers = g_new(const struct clock_limits *, space->dimension),
        .assignments = g_array_new(FALSE, FALSE, sizeof(struct clock_assignment)),
        .signature = g_malloc0(system_max_signature_bytes(system) + SIGNATURE_SLACK),
    };
    g_assert(self->invariant);
    /* The search has met every error that a run can. */
    self->expander->is_lenient = true;
    for (uint32_t i = 0; i < space->dimension; i++) {
        self->limits[i] = (struct clock_limits){i, NO_LIMIT, NO_LIMIT, NO_CEILING};
        self->limit_pointers[i] = &self->limits[i];
    }
    set_capacity(self, FIRST_CAPACITY);
    return self;
}

void scene_free(struct scene *scene)
{
    expander_free(scene->expander);
    free(scene->invariant);
    zone_space_free(scene->space);
    g_array_unref(scene->assignments);
    g_free(scene->batch.limit);
    g_free(scene->words);
    g_free(scene->limits);
    g_free(scene->limit_pointers);
    g_free(scene->exits);
    g_free(scene->destinations);
    g_free(scene->targets);
    g_free(scene->slots);
    g_free(scene->atoms.items);
    g_free(scene->signature);
    g_free(scene);
}

void scene_enter(struct scene *scene, const uint64_t *key, const void *tag)
{
    system_state_words(scene->system, key, tag, scene->words);
    scene->is_surveyed = scene->has_exits = false;
}

/* What else an invariant says holds on entry, and time does not change it. */
static void lower_computed_ceilings(struct scene *self)
{
    const struct system *system = self->system;
    struct machine *machine = &self->expander->machine;
    machine->step++;
    for (size_t i = 0; i < system->watcher_count; i++) {
        const struct site *site = runner_site(&system->runners[system->watchers[i]], self->words);
        if (site->invariant == NO_CODE) {
            continue;
        }
        machine_run(machine, site->invariant, self->words);
        for (size_t k = 0; k < machine->test_count; k++) {
            struct clock_test test = machine->tests[k];
            if (test.second == 0 && test.bound < self->limits[test.first].ceiling) {
                self->limits[test.first].ceiling = (int32_t)test.bound;
            }
        }
    }
}

void scene_survey(struct scene *scene)
{
    if (scene->is_surveyed) {
        return;
    }
    const struct system *system = scene->system;
    size_t clock_count = system->network->clock_count;
    for (size_t clock = 1; clock < clock_count; clock++) {
        scene->limits[clock] = subject_limits(&system->subjects[clock], scene->words);
    }
    lower_computed_ceilings(scene);
    zone_unbounded(scene->space, scene->invariant);
    scene->ceiling_count = 0;
    for (size_t clock = 1; clock < clock_count; clock++) {
        if (scene->limits[clock].ceiling != NO_CEILING) {
            scene->ceiling_count++;
            zone_constrain(scene->space, scene->invariant, clock, 0, scene->limits[clock].ceiling);
        }
    }
    int32_t pauses = 0;
    for (size_t p = 0; p < system->network->process_count; p++) {
        pauses += runner_site(&system->runners[p], scene->words)->pauses;
    }
    scene->may_delay = expander_may_delay(scene->expander, scene->words, pauses) == OUTCOME_TAKEN;
    scene->is_surveyed = true;
}

void scene_expand(struct scene *scene, struct batch *out)
{
    const struct system *system = scene->system;
    size_t tag_bytes = system_tag_bytes(system);
    scene_survey(scene);
    memcpy(scene->signature, scene->words + system->key_words, tag_bytes / 2);
    signature_from_zone(scene->space, scene->invariant, scene->limit_pointers, system->lane_bytes,
                        (char *)scene->signature + tag_bytes);
    expander_expand(scene->expander, scene->words, scene->signature, out);
}

void scene_list_exits(struct scene *scene)
{
    if (!scene->has_exits) {
        scene->exit_count = scene->destination_count = scene->atoms.count = 0;
        g_array_set_size(scene->assignments, 0);
        index_destinations(scene);
        scene_expand(scene, &scene->batch);
        scene->has_exits = true;
    }
}

uint32_t scene_find_destination(const struct scene *scene, const uint64_t *words)
{
    uint32_t number = *slot_of(scene, words);
    g_assert(number != NO_EXIT);
    return number;
}

static const struct clock_assignment *assignments_of(const struct scene *self,
                                                     const struct exit *exit)
{
    return exit->assignment_count
               ? &g_array_index(self->assignments, struct clock_assignment, exit->first_assignment)
               : NULL;
}

bool scene_guard(struct scene *scene, const struct exit *exit, struct zone *zone)
{
    return exit->atom_count == 0 ||
           zone_constrain_by_atoms(scene->space, zone, &scene->atoms.items[exit->first_atom],
                                   exit->atom_count);
}

bool scene_after_exit(struct scene *scene, const struct exit *exit, struct zone *zone)
{
    return scene_guard(scene, exit, zone) &&
           zone_assign(scene->space, zone, assignments_of(scene, exit), exit->assignment_count);
}

bool scene_before_exit(struct scene *scene, const struct exit *exit, struct zone *zone)
{
    return zone_unassign(scene->space, zone, assignments_of(scene, exit), exit->assignment_count) &&
           scene_guard(scene, exit, zone) && zone_intersect(scene->space, zone, scene->invariant);
}
