#include "core/ctl/scene.h"

#include "core/semantics/atoms.h"
#include "parallel/hash.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

static uint32_t *slot_of(const struct scene *self, const uint64_t *words)
{
    size_t mask = 2 * (size_t)self->capacity - 1;
    for (size_t i = hash_key(words, self->system->words);; i++) {
        uint32_t *slot = &self->slots[i & mask];
        if (*slot == NO_EXIT || same_key(scene_target(self, *slot), words, self->system->words)) {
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
    const struct zone_space *space = self->space;
    uint32_t clock = atom_clock(atom);
    if (atom_is_upper(atom)) {
        return zone_get(space, self->domain, clock, 0) <= atom.bound;
    }
    if (!self->may_delay) {
        return zone_get(space, self->domain, 0, clock) <= atom.bound;
    }
    for (size_t i = 1; i < self->shape.column_count; i++) {
        uint32_t other = self->shape.columns[i];
        int32_t ceiling = self->limits[other]->ceiling;
        if (ceiling != NO_CEILING && other != clock &&
            zone_get(space, self->domain, other, clock) > dbm_add(ceiling, atom.bound)) {
            return false;
        }
    }
    return true;
}

/* NULL if the stored state has another tag. */
static const void *outline_of(const struct scene *self, const void *stored)
{
    size_t tag_bytes = system_tag_bytes(self->system);
    bool is_ours = memcmp(stored, self->words + self->system->key_words, tag_bytes / 2) == 0;
    return is_ours ? (const char *)stored + tag_bytes : NULL;
}

struct sifting {
    struct scene *scene;
    bool is_met;
};

static void sift_outline(void *context, const void *stored)
{
    struct sifting *sifting = context;
    struct scene *self = sifting->scene;
    const void *outline = sifting->is_met ? NULL : outline_of(self, stored);
    if (outline) {
        const struct atom_stack *atoms = &self->expander->atoms;
        sifting->is_met = outline_may_meet(&self->shape, outline, atoms->items, atoms->count);
    }
}

/* A hull admits guards that no stored zone does, and their complements can be huge. */
static bool sieve(struct expander *expander)
{
    struct sifting sifting = {expander->context, expander->atoms.count < 2};
    if (!sifting.is_met) {
        search_each_signature(sifting.scene->outlines->search, sifting.scene->words, sift_outline,
                              &sifting);
    }
    return sifting.is_met;
}

static void note_assignments(struct scene *self, struct exit *exit)
{
    const struct machine *machine = &self->expander->machine;
    exit->first_assignment = self->assignments->len;
    g_array_append_vals(self->assignments, machine->assignments, machine->assignment_count);
    for (size_t i = 0; self->formula && i < machine->assignment_count; i++) {
        formula_add_shadows(self->formula, machine->assignments[i], self->assignments);
    }
    exit->assignment_count = self->assignments->len - exit->first_assignment;
}

static bool note_exit(struct batch *batch)
{
    struct scene *self = (struct scene *)batch;
    struct expander *expander = self->expander;
    uint32_t height = expander->atoms.count;
    batch->next = batch->limit;
    if (self->exit_count == self->capacity) {
        set_capacity(self, 2 * self->capacity);
    }
    if (!expander_require_ceilings(expander) || (expander->sieve && !expander->sieve(expander))) {
        expander->atoms.count = height;
        return true;
    }
    struct destination *destination = destination_of(self, expander->target);
    self->exits[self->exit_count] =
        (struct exit){self->atoms.count, expander->atoms.count, .next = destination->first_exit};
    note_assignments(self, &self->exits[self->exit_count]);
    destination->first_exit = self->exit_count++;
    bool is_certain = true;
    for (size_t i = 0; i < expander->atoms.count; i++) {
        atoms_push(&self->atoms, expander->atoms.items[i]);
        is_certain &= is_inevitable(self, expander->atoms.items[i]);
    }
    destination->is_certain |= is_certain;
    expander->atoms.count = height;
    return true;
}

struct scene *scene_new(const struct system *system, enum simd simd, struct zone_space *space,
                        const struct outlines *outlines)
{
    char *room = g_malloc(system_successor_room(system));
    struct scene *self = g_new(struct scene, 1);
    *self = (struct scene){
        .batch = {room, room, .drain = note_exit},
        .system = system,
        .expander = expander_new(system, simd),
        .space = space,
        .words = g_new(uint64_t, system->words),
        .outlines = outlines,
        .shape = outline_shape_new(system, space->dimension),
        .outline = g_malloc(system_max_signature_bytes(system)),
        .domain = zone_new(space),
        .spare = zone_new(space),
        .limits = g_new(const struct clock_limits *, space->dimension),
        .assignments = g_array_new(FALSE, FALSE, sizeof(struct clock_assignment)),
        .signature = g_malloc0(system_max_signature_bytes(system) + SIGNATURE_SLACK),
    };
    g_assert(self->domain && self->spare);
    /* The search has met every error that a run can. */
    self->expander->is_lenient = true;
    self->expander->context = self;
    for (uint32_t i = 0; i < space->dimension; i++) {
        self->limits[i] = &self->shape.limits[i];
    }
    set_capacity(self, FIRST_CAPACITY);
    return self;
}

void scene_free(struct scene *scene)
{
    expander_free(scene->expander);
    free(scene->domain);
    free(scene->spare);
    outline_shape_free(&scene->shape);
    zone_space_free(scene->space);
    g_array_unref(scene->assignments);
    g_free(scene->batch.limit);
    g_free(scene->words);
    g_free(scene->limits);
    g_free(scene->outline);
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
    scene->is_looked_up = scene->is_surveyed = scene->has_exits = false;
}

static void join_outline(void *context, const void *stored)
{
    struct scene *self = context;
    const void *outline = outline_of(self, stored);
    if (outline && self->outline_count++) {
        outline_join(&self->shape, self->outline, outline);
    } else if (outline) {
        memcpy(self->outline, outline, outline_bytes(&self->shape));
    }
}

bool scene_is_reached(struct scene *scene)
{
    if (!scene->is_looked_up) {
        scene->is_looked_up = true;
        scene->outline_count = 0;
        outline_shape_set(&scene->shape, scene->system, scene->words);
        if (scene->outlines && !outlines_end_at(scene->outlines, scene->words)) {
            search_each_signature(scene->outlines->search, scene->words, join_outline, scene);
        }
    }
    return scene->outline_count || !scene->outlines;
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
            if (test.second == 0 && test.bound < self->shape.limits[test.first].ceiling) {
                self->shape.limits[test.first].ceiling = (int32_t)test.bound;
            }
        }
    }
}

static bool find_may_delay(struct scene *self)
{
    const struct system *system = self->system;
    int32_t pauses = 0;
    for (size_t p = 0; p < system->network->process_count; p++) {
        pauses += runner_site(&system->runners[p], self->words)->pauses;
    }
    return expander_may_delay(self->expander, self->words, pauses) == OUTCOME_TAKEN;
}

static void find_invariant(struct scene *self, struct zone *zone)
{
    zone_unbounded(self->space, zone);
    for (size_t clock = 1; clock < self->space->dimension; clock++) {
        if (self->limits[clock]->ceiling != NO_CEILING) {
            zone_constrain(self->space, zone, clock, 0, self->limits[clock]->ceiling);
        }
    }
}

/* Through x = y + c, a bound on a difference would give ever new ones, and no fixpoint. */
static bool needs_plain_domain(const struct scene *self)
{
    return !self->outlines || self->system->has_copies;
}

void scene_survey(struct scene *scene)
{
    if (scene->is_surveyed) {
        return;
    }
    bool is_reached = scene_is_reached(scene);
    g_assert(is_reached);
    scene->is_surveyed = true;
    lower_computed_ceilings(scene);
    scene->may_delay = find_may_delay(scene);
    scene->ceiling_count = 0;
    for (size_t i = 1; i < scene->shape.column_count; i++) {
        scene->ceiling_count += scene->limits[scene->shape.columns[i]]->ceiling != NO_CEILING;
    }
    if (needs_plain_domain(scene)) {
        find_invariant(scene, scene->domain);
    } else {
        outline_to_zone(&scene->shape, scene->outline, scene->may_delay, scene->space,
                        scene->domain);
    }
}

/* The points that exits must be right for. The fewer, the fewer pieces actions fall into. */
static const struct zone *find_source(struct scene *self)
{
    if (!needs_plain_domain(self)) {
        return self->domain;
    }
    if (self->outlines) {
        outline_to_zone(&self->shape, self->outline, self->may_delay, self->space, self->spare);
        return self->spare;
    }
    zone_copy(self->space, self->spare, self->focus);
    if (self->may_delay) {
        zone_up(self->space, self->spare);
        zone_intersect(self->space, self->spare, self->domain);
    }
    return self->spare;
}

static void load_signature(struct scene *self)
{
    const struct system *system = self->system;
    size_t tag_bytes = system_tag_bytes(system);
    scene_survey(self);
    memcpy(self->signature, self->words + system->key_words, tag_bytes / 2);
    signature_from_zone(self->space, find_source(self), self->limits, system->lane_bytes,
                        (char *)self->signature + tag_bytes);
}

void scene_repeat_exits(struct scene *scene, struct batch *out)
{
    expander_expand(scene->expander, scene->words, scene->signature, out);
}

void scene_list_exits(struct scene *scene)
{
    if (!scene->has_exits) {
        scene->exit_count = scene->destination_count = scene->atoms.count = 0;
        g_array_set_size(scene->assignments, 0);
        index_destinations(scene);
        load_signature(scene);
        scene->expander->sieve = scene->outline_count > 1 ? sieve : NULL;
        scene_repeat_exits(scene, &scene->batch);
        scene->has_exits = true;
    }
}

uint32_t scene_first_loop(const struct scene *scene)
{
    uint32_t destination = *slot_of(scene, scene->words);
    return destination == NO_EXIT ? NO_EXIT : scene->destinations[destination].first_exit;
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
           scene_guard(scene, exit, zone) && zone_intersect(scene->space, zone, scene->domain);
}
