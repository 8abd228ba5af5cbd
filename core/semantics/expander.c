#include "core/semantics/atoms.h"
#include "core/semantics/effect.h"
#include "core/semantics/emit.h"
#include "core/semantics/priorities.h"

#include <stdlib.h>
#include <string.h>

/* Triggers are listed this many at a time, whether or not the location has as many. */
enum { TRIGGER_STRIDE = 4 };
enum { ACTIONS_BETWEEN_POLLS = 1 << 16 };
/* Without a zone, code runs behind clock guards that may never hold. It must not take long. */
enum { ROUNDS_WITHOUT_ZONE = 256 };

void expander_borrow_stepper(struct expander *expander, struct stepper *stepper)
{
    expander->stepper = stepper;
    expander->opposites = stepper->opposites;
}

static bool search_goes_on(void *context G_GNUC_UNUSED)
{
    return space_work_goes_on();
}

struct expander *expander_new(const struct system *system, enum simd simd)
{
    const struct network *network = system->network;
    struct expander *self = g_new(struct expander, 1);
    *self = (struct expander){
        .system = system,
        .own_stepper = stepper_new(simd, system->lane_bytes, network->clock_count),
        .source = g_new(uint64_t, system->words),
        .limits = g_new(const struct clock_limits *, network->clock_count),
        .shared_limits = g_new(struct clock_limits, network->clock_count),
        .candidates = g_new(uint32_t, system->trigger_count + TRIGGER_STRIDE),
        .parties = g_new(const struct move *, network->process_count + 1),
        .absences = boxes_new(),
        .target = g_new(uint64_t, system->words),
        .changes = g_new(struct clock_limits, system->most_changes + 1),
        .stopped = g_new(uint32_t, network->clock_count),
        .invariants = invariant_cache_new(system),
        .ranking = ranking_new(),
    };
    g_assert(self->own_stepper);
    expander_borrow_stepper(self, self->own_stepper);
    self->no_opposites = g_new(int32_t, 2 * network->clock_count);
    for (size_t side = 0; side < 2 * network->clock_count; side++) {
        self->no_opposites[side] = INT32_MAX;
    }
    machine_init(&self->machine, system->program, system->most_resets + 1);
    self->machine.goes_on = search_goes_on;
    self->step = (struct clock_step){.assignments = self->machine.assignments,
                                     .changes = self->changes,
                                     .stopped = self->stopped};
    return self;
}

void expander_free(struct expander *expander)
{
    free(expander->own_stepper);
    machine_clear(&expander->machine);
    invariant_cache_free(expander->invariants);
    ranking_free(expander->ranking);
    boxes_free(&expander->absences);
    g_free(expander->atoms.items);
    g_free(expander->failure_atoms.items);
    g_free(expander->ceilings.items);
    g_free(expander->no_opposites);
    g_free(expander->source);
    g_free(expander->limits);
    g_free(expander->shared_limits);
    g_free(expander->candidates);
    g_free(expander->parties);
    g_free(expander->target);
    g_free(expander->changes);
    g_free(expander->stopped);
    g_free(expander);
}

static void read_locations(struct expander *self)
{
    typedef uint32_t numbers
        __attribute__((vector_size(TRIGGER_STRIDE * sizeof(uint32_t)), aligned(4), may_alias));
    const struct runner *runner = self->system->runners;
    const struct runner *end = runner + self->system->network->process_count;
    const uint64_t *source = self->source;
    uint32_t *candidate = self->candidates;
    uint64_t listens = 0;
    int32_t pauses = 0;
    for (; runner < end; runner++) {
        const struct site *site = runner_site(runner, source);
        size_t count = site->trigger_count;
        numbers next = (numbers){0, 1, 2, 3} + site->first_trigger;
        listens |= site->listens;
        pauses += site->pauses;
        *(numbers *)candidate = next;
        for (size_t listed = TRIGGER_STRIDE; __builtin_expect(listed < count, false);
             listed += TRIGGER_STRIDE) {
            *(numbers *)(candidate + listed) = next += TRIGGER_STRIDE;
        }
        candidate += count;
    }
    self->candidate_count = (size_t)(candidate - self->candidates);
    self->is_committed = listens != 0;
    self->awake = listens ? listens : UINT64_MAX;
    self->pauses = pauses;
}

/* A bound that fails to evaluate is compared with nothing. */
struct clock_limits expander_vary(struct expander *expander, const struct subject *subject,
                                  struct clock_limits limits, uint64_t *state)
{
    struct clock_limits tops = limits;
    for (size_t i = 0; i < subject->bound_count; i++) {
        const struct varying_bound *bound = &subject->bounds[i];
        uint8_t sides = bound->sides[field_bits(&bound->location, state)];
        if (sides) {
            int64_t value = machine_run(&expander->machine, bound->code, state);
            int32_t constant = (int32_t)CLAMP(value, 0, bound->top);
            limits = limits_joined(limits, limits_on(bound->clock, sides, constant));
            tops = limits_joined(tops, limits_on(bound->clock, sides, bound->top));
        }
    }
    expander->has_lowered_limits |= limits.lower < tops.lower || limits.upper < tops.upper;
    return limits;
}

static inline void load_zone(struct expander *self, const void *zone)
{
    const struct system *system = self->system;
    uint64_t *source = self->source;
    for (size_t clock = 1, count = system->network->clock_count; clock < count; clock++) {
        const struct subject *subject = &system->subjects[clock];
        if (subject->is_composite) {
            self->shared_limits[clock] = expander_limits(self, clock, source);
            self->limits[clock] = &self->shared_limits[clock];
        } else {
            self->limits[clock] = source_limits(&subject->first, source);
        }
    }
    self->zone = zone;
    self->zone_bytes = self->stepper->load(self->stepper, self->limits, zone);
    self->atoms.count = 0;
    self->failure.fault.kind = FAULT_NONE;
}

void expander_load_zone(struct expander *expander, const void *zone)
{
    load_zone(expander, zone);
}

static void load_source(struct expander *self, const void *zone)
{
    read_locations(self);
    load_zone(self, zone);
}

void expander_load(struct expander *expander, const uint64_t *key, const void *signature)
{
    const struct system *system = expander->system;
    system_state_words(system, key, signature, expander->source);
    load_source(expander, (const char *)signature + system_tag_bytes(system));
}

void expander_load_words(struct expander *expander, const uint64_t *state)
{
    copy_words(expander->source, state, expander->system->words);
    load_source(expander, NULL);
}

static inline __attribute__((always_inline)) bool emit(struct expander *self)
{
    self->step.guards = self->atoms.items;
    self->step.guard_count = self->atoms.count;
    if (self->note_step) {
        return !self->needs_zone && self->note_step(self);
    }
    return emit_successor(self, step_keeps_zone(self) && self->zone ? NULL : &self->step,
                          self->target, NULL, step_level(self));
}

/* Sets the target's diagonal bits from number `next` of `pair` on, splitting the zone on those that
 * it does not decide. Bits that will not be read again are cleared. */
static bool split_on_diagonals(struct expander *self, size_t pair, size_t next)
{
    const struct system *system = self->system;
    const struct diagonals *diagonals = &system->diagonals;
    for (; next < diagonals->count; next++) {
        pair += next == diagonals->pairs[pair].end;
        const struct subject *subject = &system->subjects[system->network->clock_count + pair];
        struct field side = diagonal_side(system, next);
        struct clock_atom atom;
        enum truth truth = TRUTH_NEVER;
        if (subject_limits(subject, self->target).lower != NO_LIMIT) {
            truth = judge(self, before_assignments(self, diagonals->tests[next]), &atom);
        }
        if (truth != TRUTH_DEPENDS) {
            field_set_bits(&side, self->target, truth == TRUTH_ALWAYS);
            continue;
        }
        bool goes_on = true;
        for (uint32_t holds = 0; goes_on && holds < 2; holds++) {
            atoms_push(&self->atoms, holds ? atom : atom_negated(atom));
            field_set_bits(&side, self->target, holds);
            goes_on = !expander_admits(self) || split_on_diagonals(self, pair, next + 1);
            self->atoms.count--;
        }
        return goes_on;
    }
    return emit(self);
}

/* An urgent channel's guard is at fault only in a state that exists. */
__attribute__((cold)) static bool excuse_fault(struct expander *self)
{
    if (self->note_step) {
        return false;
    }
    g_autofree char *scratch = g_malloc(system_max_signature_bytes(self->system) + SIGNATURE_SLACK);
    self->step.guards = self->atoms.items;
    self->step.guard_count = self->atoms.count;
    if (self->stepper->step(self->stepper, &self->step, scratch) != 0) {
        expander_require_ceilings(self);
        return expander_fail(self, self->failure.move, NO_PROCESS) != OUTCOME_FAULT;
    }
    self->failure.fault.kind = FAULT_NONE;
    return true;
}

static inline __attribute__((always_inline)) bool conclude(struct expander *self)
{
    const struct system *system = self->system;
    struct clock_step *step = &self->step;
    step->assignment_count = self->machine.assignment_count;
    step->copies = self->machine.copies;
    step->ceilings = self->ceilings.items;
    step->ceiling_count = self->ceilings.count;
    step->delays = self->target_pauses == 0;
    if (step->delays && system->urgent_sender_count) {
        enum outcome outcome = expander_may_delay(self, self->target, 0);
        if (outcome == OUTCOME_FAULT) {
            return excuse_fault(self);
        }
        step->delays = outcome == OUTCOME_TAKEN;
    }
    return system->diagonals.count ? split_on_diagonals(self, 0, 0) : emit(self);
}

static bool fire(struct expander *self)
{
    uint32_t height = self->atoms.count;
    enum outcome outcome = apply_action(self);
    bool goes_on = outcome == OUTCOME_TAKEN ? conclude(self) : outcome != OUTCOME_FAULT;
    self->atoms.count = height;
    /* The choices of a broadcast's receivers multiply, and all may come to nothing. */
    if (__builtin_expect(++self->actions_tried % ACTIONS_BETWEEN_POLLS == 0, false)) {
        return goes_on && (!self->out->goes_on || self->out->goes_on(self->out));
    }
    return goes_on;
}

size_t expander_find_candidates(struct expander *expander)
{
    read_locations(expander);
    return expander_sift(expander);
}

bool expander_fire_some(struct expander *expander, size_t first, size_t count)
{
    /* Priorities weigh all candidates against each other. */
    return expander->system->has_priorities ? each_unblocked_action(expander, fire)
                                            : expander_each_action_of(expander, first, count, fire);
}

bool expander_each_step(struct expander *expander, size_t first, size_t count, action_handler note)
{
    expander->atoms.count = 0;
    expander->opposites = expander->no_opposites;
    expander->note_step = note;
    expander->needs_zone = false;
    expander->machine.most_rounds = ROUNDS_WITHOUT_ZONE;
    bool is_whole = expander_fire_some(expander, first, count);
    expander->failure.fault.kind = FAULT_NONE;
    expander->opposites = expander->stepper->opposites;
    expander->note_step = NULL;
    expander->machine.most_rounds = MACHINE_MAX_ROUNDS;
    return is_whole && !expander->needs_zone;
}

bool expander_fire(struct expander *expander, struct batch *out)
{
    expander->out = out;
    expander_fire_some(expander, 0, expander_sift(expander));
    return expander->failure.fault.kind == FAULT_NONE;
}

bool expander_expand(struct expander *expander, const uint64_t *key, const void *signature,
                     struct batch *out)
{
    expander_load(expander, key, signature);
    return expander_fire(expander, out);
}

/* The first initial location from `from` on, or the number of locations. */
static uint32_t next_initial(const struct process *process, uint32_t from)
{
    while (from < process->location_count && !process->locations[from].is_initial) {
        from++;
    }
    return from;
}

/* Counts through the combinations of initial locations. False after the last. */
static bool advance_initial(const struct system *system, uint64_t *state)
{
    for (size_t p = 0; p < system->network->process_count; p++) {
        const struct process *process = &system->network->processes[p];
        const struct field *field = &system->runners[p].location;
        uint32_t next = next_initial(process, field_bits(field, state) + 1);
        bool wraps = next == process->location_count;
        field_set_bits(field, state, wraps ? next_initial(process, 0) : next);
        if (!wraps) {
            return true;
        }
    }
    return false;
}

/* The initial state is the target of a step that resets every clock. */
static bool emit_initial(struct expander *self)
{
    load_source(self, NULL);
    begin_effect(self);
    for (uint32_t clock = 1; clock < self->system->network->clock_count; clock++) {
        self->machine.assignments[self->machine.assignment_count++] =
            (struct clock_assignment){clock, 0, 0};
    }
    enum outcome outcome = check_invariants(self);
    return outcome == OUTCOME_TAKEN ? conclude(self) : outcome != OUTCOME_FAULT;
}

bool expander_initial(struct expander *expander, struct batch *out)
{
    const struct system *system = expander->system;
    expander->out = out;
    program_initial_state(system->program, expander->source);
    for (size_t p = 0; p < system->network->process_count; p++) {
        const struct process *process = &system->network->processes[p];
        uint32_t first = next_initial(process, 0);
        if (first == process->location_count) {
            return true;
        }
        field_set_bits(&system->runners[p].location, expander->source, first);
    }
    while (emit_initial(expander) && advance_initial(system, expander->source)) {
    }
    return expander->failure.fault.kind == FAULT_NONE;
}

bool expander_continue(struct expander *expander, const struct successor *from, struct batch *out)
{
    return from ? expander_expand(expander, from->words, from->words + expander->system->key_words,
                                  out)
                : expander_initial(expander, out);
}
