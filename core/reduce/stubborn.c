/* All that is decided here must hold of every point that the source's signature simulates. */
#include "core/reduce/stubborn.h"

#include "core/semantics/delay.h"

/* A try costs one credit. Without any, only some states are tried. */
enum { MOST_CREDIT = 2048, REWARD = 16, TRY_INTERVAL = 64, MOST_SEEDS = 4 };

struct pruner {
    const struct coupling *coupling;
    struct expander *expander;
    uint64_t *members, *visited;
    uint32_t *candidates; /* all of the source's */
    size_t candidate_count;
    struct atom_stack ceilings;
    bool has_key;
    uint32_t credit, skipped;
};

struct pruner *pruner_new(const struct coupling *coupling, struct expander *expander)
{
    struct pruner *self = g_new(struct pruner, 1);
    *self = (struct pruner){coupling,
                            expander,
                            g_new(uint64_t, coupling->width),
                            g_new(uint64_t, coupling->width),
                            g_new(uint32_t, expander->system->trigger_count + 1),
                            .credit = MOST_CREDIT};
    return self;
}

void pruner_free(struct pruner *pruner)
{
    if (pruner) {
        g_free(pruner->members);
        g_free(pruner->visited);
        g_free(pruner->candidates);
        g_free(pruner->ceilings.items);
        g_free(pruner);
    }
}

static uint32_t location_of(const struct pruner *self, uint32_t process)
{
    return field_bits(&self->expander->system->runners[process].location, self->expander->source);
}

/* A guard whose code fails is not disabled, whatever its clock tests say. */
static bool is_disabled(struct expander *expander, const struct move *move)
{
    if (!gate_passes(&move->gate, expander->source)) {
        return true;
    }
    int64_t holds =
        move->guard ? machine_run(&expander->machine, move->guard, expander->source) : 1;
    bool is_off = holds == 0;
    for (size_t i = 0; holds != MACHINE_FAULT && !is_off && i < move->atom_count; i++) {
        is_off = !opposites_admit(expander->opposites, move->atoms[i]);
    }
    return is_off;
}

/* False if one of its edges could hold up the others by entering a committed location. */
static bool add_rivals(struct pruner *self, uint32_t number)
{
    const struct system *system = self->expander->system;
    const struct process *process = &system->network->processes[number];
    const struct process_coupling *coupled = &self->coupling->processes[number];
    const struct site_coupling *site = &coupled->sites[location_of(self, number)];
    size_t width = self->coupling->width;
    process_set_join(self->members, site->rivals, width);
    for (size_t i = 0; i < site->edge_count; i++) {
        uint32_t edge = site->edges[i];
        if (is_disabled(self->expander, &system->runners[number].moves[edge])) {
            process_set_join(self->members, coupled->edges[edge].enablers, width);
        } else if (self->expander->is_committed ||
                   process->locations[process->edges[edge].target].kind != LOCATION_COMMITTED) {
            process_set_join(self->members, coupled->edges[edge].rivals, width);
        } else {
            return false;
        }
    }
    return true;
}

static bool close_members(struct pruner *self)
{
    size_t width = self->coupling->width;
    if (!self->expander->is_committed) {
        process_set_join(self->members, self->coupling->blockers, width);
    }
    memset(self->visited, 0, width * sizeof *self->visited);
    for (size_t word = 0; word < width;) {
        uint64_t fresh = self->members[word] & ~self->visited[word];
        if (!fresh) {
            word++;
            continue;
        }
        uint32_t process = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(fresh);
        process_set_add(self->visited, process);
        if (!add_rivals(self, process)) {
            return false;
        }
        word = 0;
    }
    return true;
}

static bool involves_member(const struct pruner *self, const struct trigger *trigger)
{
    bool does = trigger->move && process_set_has(self->members, trigger->move->process);
    for (size_t i = 0; !trigger->move && i < trigger->vector->count; i++) {
        does |= process_set_has(self->members, trigger->vector->ports[i].process);
    }
    return does;
}

/* Leaves the members' candidates to the expander. False if that drops none that matters. */
static bool select_candidates(struct pruner *self)
{
    struct expander *expander = self->expander;
    bool drops_some = false;
    expander->candidate_count = 0;
    for (size_t i = 0; i < self->candidate_count; i++) {
        const struct trigger *trigger = &expander->system->triggers[self->candidates[i]];
        if (involves_member(self, trigger)) {
            expander->candidates[expander->candidate_count++] = self->candidates[i];
        } else {
            drops_some = drops_some || !trigger->move || !is_disabled(expander, trigger->move);
        }
    }
    return drops_some;
}

/* The signature can only rule out a test that is within the clock's limits. */
static bool holds_throughout(const struct pruner *self, struct clock_atom atom)
{
    for (size_t i = 0; i < self->ceilings.count; i++) {
        if (self->ceilings.items[i].side == atom.side &&
            self->ceilings.items[i].bound <= atom.bound) {
            return true;
        }
    }
    const struct clock_limits *limits = self->expander->limits[atom_clock(atom)];
    int64_t constant = ABS(dbm_constant(atom.bound));
    return constant <= (atom_is_upper(atom) ? limits->lower : limits->upper) &&
           !opposites_admit(self->expander->opposites, atom_negated(atom));
}

static bool may_be_key(const struct pruner *self)
{
    const struct expander *expander = self->expander;
    enum advance least = ADVANCE_SURELY;
    enum advance most = ADVANCE_BACK;
    for (size_t i = 0; i < expander->party_count; i++) {
        const struct move *move = expander->parties[i];
        const struct edge_coupling *edge =
            &self->coupling->processes[move->process].edges[move->edge];
        if (edge->is_visible || !process_set_has(self->members, move->process)) {
            return false;
        }
        least = MIN(least, edge->advance);
        most = MAX(most, edge->advance);
    }
    return most == ADVANCE_SURELY || (most == ADVANCE_ON && least != ADVANCE_BACK);
}

/* A key action is possible at every point, unseen by the goals, and cannot repeat for ever. */
static bool look_for_key(struct expander *expander)
{
    struct pruner *self = expander->context;
    uint32_t height = expander->atoms.count;
    enum outcome outcome = may_be_key(self) ? expander_apply(expander) : OUTCOME_IMPOSSIBLE;
    self->has_key = outcome == OUTCOME_TAKEN && expander_require_ceilings(expander);
    for (size_t i = 0; self->has_key && i < expander->atoms.count; i++) {
        self->has_key = holds_throughout(self, expander->atoms.items[i]);
    }
    expander->atoms.count = height;
    return !self->has_key && outcome != OUTCOME_FAULT;
}

/* The members so far must keep time from passing. */
static bool try_members(struct pruner *self)
{
    struct expander *expander = self->expander;
    self->has_key = false;
    if (close_members(self) && select_candidates(self)) {
        delay_survey(expander, &self->ceilings);
        expander->context = self;
        expander_each_action(expander, look_for_key);
    }
    return self->has_key;
}

static bool stops_time(const struct pruner *self, uint32_t process)
{
    const struct expander *expander = self->expander;
    uint32_t location = location_of(self, process);
    const struct site *site = &expander->system->runners[process].sites[location];
    if (expander->is_committed) {
        return site->listens != 0;
    }
    const struct site_coupling *coupled = &self->coupling->processes[process].sites[location];
    bool stops = site->pauses;
    for (size_t i = 0; !stops && i < coupled->ceiling_count; i++) {
        struct clock_atom below = {coupled->ceilings[i].side, coupled->ceilings[i].bound - 1};
        stops = below.bound < DBM_ZERO || !opposites_admit(expander->opposites, below);
    }
    return stops;
}

static bool try_urgent_senders(struct pruner *self)
{
    struct expander *expander = self->expander;
    const struct system *system = expander->system;
    if (expander->is_committed ||
        expander_may_delay(expander, expander->source, 0) != OUTCOME_IMPOSSIBLE) {
        return false;
    }
    memset(self->members, 0, self->coupling->width * sizeof *self->members);
    for (size_t i = 0; i < system->urgent_sender_count; i++) {
        uint32_t process = system->urgent_senders[i];
        if (runner_site(&system->runners[process], expander->source)->urgent_send_count) {
            process_set_add(self->members, process);
        }
    }
    return try_members(self);
}

static bool find_members(struct pruner *self)
{
    struct expander *expander = self->expander;
    self->candidate_count = expander_sift(expander);
    if (self->candidate_count < 2) {
        return false;
    }
    memcpy(self->candidates, expander->candidates,
           self->candidate_count * sizeof *self->candidates);
    size_t seeds = 0;
    for (uint32_t p = 0; p < expander->system->network->process_count && seeds < MOST_SEEDS; p++) {
        if (stops_time(self, p)) {
            seeds++;
            memset(self->members, 0, self->coupling->width * sizeof *self->members);
            process_set_add(self->members, p);
            if (try_members(self)) {
                return true;
            }
        }
    }
    return try_urgent_senders(self);
}

bool pruner_prune(struct pruner *pruner, const uint64_t *key, const void *signature)
{
    if (pruner->credit == 0 && ++pruner->skipped % TRY_INTERVAL != 0) {
        return false;
    }
    expander_load(pruner->expander, key, signature);
    bool is_pruned = find_members(pruner) && pruner->expander->failure.fault.kind == FAULT_NONE;
    pruner->credit -= pruner->credit > 0;
    pruner->credit = MIN(pruner->credit + (is_pruned ? REWARD : 0), MOST_CREDIT);
    return is_pruned;
}
