#include "core/reduce/coupling.h"

#include "core/eval/footprint.h"
#include "core/eval/forecast.h"
#include "core/reduce/symmetry.h"

enum { MOST_EFFORT = 8 << 20 };

struct analysis {
    const struct system *system;
    const struct network *network;
    struct coupling *coupling;
    struct pool *pool, *scratch;
    struct footprint *footprint;
    GArray *channels;
    uint64_t *readers, *writers;   /* by resource */
    uint64_t *senders, *receivers; /* by channel */
    GHashTable *events;            /* struct event_use, by port */
    bool *is_observed;             /* by resource */
    bool **is_named;               /* by process and location, or NULL for a process */
    /* A guard that may fail is run only while its partners are where they could join it. */
    bool *has_risky_guard; /* by channel */
    bool *has_risky_event; /* by process */
    size_t effort;
};

struct event_use {
    uint64_t *partners;
    bool is_duty; /* the others' steps or errors depend on whether it could join them */
};

static bool is_exhausted(const struct analysis *self)
{
    return self->effort + self->footprint->effort * self->coupling->width > MOST_EFFORT;
}

static uint64_t *new_sets(const struct analysis *self, struct pool *pool, size_t count)
{
    return POOL_NEW(pool, uint64_t, count * self->coupling->width);
}

static uint64_t *set_at(const struct analysis *self, uint64_t *sets, uint32_t index)
{
    return sets + index * self->coupling->width;
}

/* Locals and transient meta variables carry nothing from one step to the next. */
static bool is_shared(const struct analysis *self, uint32_t resource)
{
    return resource >= self->network->cell_count ||
           self->system->program->layout.cells[resource].kind == FIELD_PACKED;
}

static void enrol(struct analysis *self, uint64_t *sets, const GArray *indices, uint32_t process)
{
    for (size_t i = 0; i < indices->len; i++) {
        process_set_add(set_at(self, sets, number_at(indices, i)), process);
    }
}

static void join_users(struct analysis *self, uint64_t *set, uint64_t *sets,
                       const GArray *resources)
{
    for (size_t i = 0; i < resources->len; i++) {
        if (is_shared(self, number_at(resources, i))) {
            process_set_join(set, set_at(self, sets, number_at(resources, i)),
                             self->coupling->width);
        }
    }
}

static void list_channels(struct analysis *self, const struct edge *edge)
{
    g_array_set_size(self->channels, 0);
    if (edge->channel) {
        footprint_handles(self->network, edge->channel, self->network->channel_count,
                          self->channels);
    }
    self->effort += self->channels->len * self->coupling->width;
}

static void note_risks(struct analysis *self, uint32_t process, const struct edge *edge)
{
    const struct program *program = self->system->program;
    bool is_risky =
        edge->kind != EDGE_INTERNAL && (tree_may_fail(program, edge->guard) ||
                                        (edge->channel && tree_may_fail(program, edge->channel)));
    self->has_risky_event[process] |= is_risky && edge->kind == EDGE_EVENT;
    for (size_t i = 0; is_risky && i < self->channels->len; i++) {
        self->has_risky_guard[number_at(self->channels, i)] = true;
    }
}

static void survey_process(struct analysis *self, uint32_t number)
{
    const struct process *process = &self->network->processes[number];
    footprint_of_process(self->footprint, process);
    for (size_t i = 0; i < process->edge_count && !is_exhausted(self); i++) {
        const struct edge *edge = &process->edges[i];
        list_channels(self, edge);
        enrol(self, edge->kind == EDGE_SEND ? self->senders : self->receivers, self->channels,
              number);
        note_risks(self, number, edge);
    }
    enrol(self, self->readers, self->footprint->reads, number);
    enrol(self, self->writers, self->footprint->writes, number);
    process_set_add(set_at(self, self->writers, location_resource(self->network, number)), number);
}

static void survey_vector(struct analysis *self, const struct sync_vector *vector)
{
    uint64_t *parties = new_sets(self, self->scratch, 1);
    bool is_risky = false;
    for (size_t i = 0; i < vector->party_count; i++) {
        process_set_add(parties, vector->parties[i].process);
        is_risky |= self->has_risky_event[vector->parties[i].process];
    }
    for (size_t i = 0; i < vector->party_count; i++) {
        struct sync_party party = vector->parties[i];
        const struct port *port = system_event_port(self->system, party.process, party.event);
        struct event_use *use = g_hash_table_lookup(self->events, port);
        if (!use) {
            use = POOL_NEW(self->scratch, struct event_use, 1);
            use->partners = new_sets(self, self->scratch, 1);
            g_hash_table_insert(self->events, (void *)port, use);
        }
        process_set_join(use->partners, parties, self->coupling->width);
        use->is_duty |= party.is_weak || is_risky;
    }
    self->effort += vector->party_count * self->coupling->width;
}

/* With `only_duties`, just those whose steps or errors depend on whether this edge is there. */
static void join_partners(struct analysis *self, uint64_t *set, uint32_t process,
                          const struct edge *edge, bool only_duties)
{
    size_t width = self->coupling->width;
    list_channels(self, edge);
    for (size_t i = 0; i < self->channels->len; i++) {
        uint32_t channel = number_at(self->channels, i);
        bool receives = edge->kind == EDGE_RECEIVE;
        bool is_duty =
            self->network->channels[channel].is_broadcast || self->has_risky_guard[channel];
        if (!only_duties || (receives && is_duty)) {
            process_set_join(set, set_at(self, receives ? self->senders : self->receivers, channel),
                             width);
        }
    }
    const struct event_use *use =
        edge->kind == EDGE_EVENT
            ? g_hash_table_lookup(self->events,
                                  system_event_port(self->system, process, edge->event))
            : NULL;
    if (use && (!only_duties || use->is_duty)) {
        process_set_join(set, use->partners, width);
    }
}

static void couple_site(struct analysis *self, uint32_t number, uint32_t location,
                        struct grouping departures)
{
    const struct process *process = &self->network->processes[number];
    struct site_coupling *site = &self->coupling->processes[number].sites[location];
    uint64_t *rivals = new_sets(self, self->pool, 1);
    site->rivals = rivals;
    site->edges = departures.items + departures.starts[location];
    site->edge_count = departures.starts[location + 1] - departures.starts[location];
    process_set_add(rivals, number);
    footprint_clear(self->footprint);
    footprint_add(self->footprint, process->locations[location].invariant);
    join_users(self, rivals, self->writers, self->footprint->reads);
    for (size_t i = 0; i < site->edge_count && !is_exhausted(self); i++) {
        join_partners(self, rivals, number, &process->edges[site->edges[i]], true);
    }
}

static bool is_visible(const struct analysis *self, uint32_t process, const struct edge *edge)
{
    const bool *is_named = self->is_named[process];
    bool is_seen = is_named && edge->source != edge->target &&
                   (is_named[edge->source] || is_named[edge->target]);
    for (size_t i = 0; i < self->footprint->writes->len; i++) {
        uint32_t resource = number_at(self->footprint->writes, i);
        is_seen |= self->is_observed[resource] && is_shared(self, resource);
    }
    return is_seen;
}

static void couple_edge(struct analysis *self, uint32_t number, uint32_t index)
{
    const struct edge *edge = &self->network->processes[number].edges[index];
    const struct process_coupling *process = &self->coupling->processes[number];
    struct footprint *footprint = self->footprint;
    size_t width = self->coupling->width;
    uint64_t *enablers = new_sets(self, self->pool, 2);
    uint64_t *rivals = enablers + width;
    footprint_clear(footprint);
    footprint_add(footprint, edge->guard);
    join_users(self, enablers, self->writers, footprint->reads);
    footprint_add(footprint, edge->channel);
    footprint_add(footprint, edge->update);
    join_users(self, rivals, self->writers, footprint->reads);
    join_users(self, rivals, self->writers, footprint->writes);
    join_users(self, rivals, self->readers, footprint->writes);
    process_set_join(rivals, set_at(self, self->readers, location_resource(self->network, number)),
                     width);
    process_set_join(rivals, process->sites[edge->target].rivals, width);
    join_partners(self, rivals, number, edge, false);
    process->edges[index] =
        (struct edge_coupling){enablers, rivals, ADVANCE_BACK, is_visible(self, number, edge)};
}

static void couple_process(struct analysis *self, uint32_t number)
{
    const struct process *process = &self->network->processes[number];
    struct grouping departures = edges_by_source(self->pool, process);
    self->coupling->processes[number] = (struct process_coupling){
        POOL_NEW(self->pool, struct site_coupling, process->location_count),
        POOL_NEW(self->pool, struct edge_coupling, process->edge_count)};
    for (uint32_t i = 0; i < process->location_count; i++) {
        couple_site(self, number, i, departures);
    }
    for (uint32_t i = 0; i < process->edge_count && !is_exhausted(self); i++) {
        couple_edge(self, number, i);
    }
}

/* It leaves at 0 a clock that it needs above 0. */
static bool needs_time_to_repeat(const struct system *system, const struct move *move)
{
    for (size_t i = 0; i < move->atom_count && system->resets_only_to_zero; i++) {
        for (size_t k = 0; k < move->reset_count && !atom_is_upper(move->atoms[i]); k++) {
            if (move->resets[k].clock == atom_clock(move->atoms[i])) {
                return true;
            }
        }
    }
    return false;
}

struct ranker {
    const struct process *process;
    const struct runner *runner;
    const struct system *system;
    uint32_t *arrivals[2]; /* from unranked locations: all, and from those that stop time */
    GArray *ready[2];      /* the locations that have no more of those */
};

static void count_arrival(struct ranker *self, uint32_t index, int change)
{
    const struct edge *edge = &self->process->edges[index];
    if (edge->source == edge->target ||
        needs_time_to_repeat(self->system, &self->runner->moves[index])) {
        return;
    }
    for (int32_t kind = 0; kind <= self->runner->sites[edge->source].pauses; kind++) {
        if ((self->arrivals[kind][edge->target] += (uint32_t)change) == 0) {
            numbers_add(self->ready[kind], edge->target);
        }
    }
}

/* Any order is sound. This one is topological where it can be, and breaks cycles at edges from
 * locations where time may pass. Ranks start at 1. */
static uint32_t *rank_locations(struct analysis *self, uint32_t number)
{
    const struct process *process = &self->network->processes[number];
    uint32_t count = (uint32_t)process->location_count;
    g_autoptr(GArray) free_of_all = numbers_new();
    g_autoptr(GArray) free_of_urgent = numbers_new();
    struct ranker ranker = {
        process,
        &self->system->runners[number],
        self->system,
        {POOL_NEW(self->scratch, uint32_t, count), POOL_NEW(self->scratch, uint32_t, count)},
        {free_of_all, free_of_urgent}};
    for (uint32_t i = 0; i < process->edge_count; i++) {
        count_arrival(&ranker, i, 1);
    }
    for (uint32_t i = 0; i < 2 * count; i++) {
        uint32_t location = count - 1 - i / 2;
        g_array_append_vals(ranker.ready[i % 2], &location, ranker.arrivals[i % 2][location] == 0);
    }
    uint32_t *ranks = POOL_NEW(self->scratch, uint32_t, count);
    for (uint32_t rank = 0, any = 0; rank < count;) {
        GArray *ready = free_of_all->len ? free_of_all : free_of_urgent;
        uint32_t next = ready->len ? number_at(ready, ready->len - 1) : any++;
        g_array_set_size(ready, ready->len - (ready->len > 0));
        const struct site_coupling *site = &self->coupling->processes[number].sites[next];
        for (size_t i = 0; !ranks[next] && i < site->edge_count; i++) {
            count_arrival(&ranker, site->edges[i], -1);
        }
        ranks[next] = ranks[next] ? ranks[next] : ++rank;
    }
    return ranks;
}

/* Processes that may be exchanged share their ranks, so that no permutation changes the measure. */
static void find_advances(struct analysis *self, const struct symmetry *symmetry)
{
    uint32_t **ranks = POOL_NEW(self->scratch, uint32_t *, self->network->process_count);
    for (uint32_t p = 0; p < self->network->process_count; p++) {
        uint32_t orbit = symmetry ? symmetry_process_orbit(symmetry, p) : p;
        const uint32_t *rank = ranks[orbit] =
            ranks[orbit] ? ranks[orbit] : rank_locations(self, orbit);
        const struct process *process = &self->network->processes[p];
        for (size_t i = 0; i < process->edge_count; i++) {
            uint32_t from = rank[process->edges[i].source];
            uint32_t to = rank[process->edges[i].target];
            self->coupling->processes[p].edges[i].advance =
                needs_time_to_repeat(self->system, &self->system->runners[p].moves[i])
                    ? ADVANCE_SURELY
                : to == from ? ADVANCE_NONE
                : to > from  ? ADVANCE_ON
                             : ADVANCE_BACK;
        }
    }
}

static void note_ceilings(struct analysis *self, const struct limit_source *source)
{
    size_t count = source->process == NO_PROCESS
                       ? 0
                       : self->network->processes[source->process].location_count;
    for (size_t i = 0; i < count; i++) {
        struct clock_limits limits = source->by_location[i];
        struct site_coupling *site = &self->coupling->processes[source->process].sites[i];
        if (limits.ceiling != NO_CEILING && dbm_is_weak(limits.ceiling)) {
            *POOL_APPEND(self->pool, site->ceilings, site->ceiling_count) =
                clock_atom(limits.clock, true, limits.ceiling);
        }
    }
}

/* False if a goal could become false because a state is deadlocked. */
static bool note_goal(struct analysis *self, const struct expr *tree, bool is_negated)
{
    if (tree->kind == EXPR_AT) {
        bool **is_named = &self->is_named[tree->at.process];
        *is_named = *is_named ? *is_named
                              : POOL_NEW(self->scratch, bool,
                                         self->network->processes[tree->at.process].location_count);
        (*is_named)[tree->at.location] = true;
    }
    bool is_fit = tree->kind != EXPR_DEADLOCK || !is_negated;
    for (size_t i = 0; i < tree->count; i++) {
        is_fit &= note_goal(self, tree->operands[i], is_negated != (tree->kind == EXPR_NOT));
    }
    return is_fit;
}

static bool note_goals(struct analysis *self, const struct observations *observations)
{
    uint64_t *blockers = new_sets(self, self->pool, 1);
    self->coupling->blockers = blockers;
    unsigned traits = 0;
    bool is_fit = true;
    footprint_clear(self->footprint);
    for (size_t i = 0; i < observations->goal_count; i++) {
        footprint_add(self->footprint, observations->goals[i]);
        is_fit &= note_goal(self, observations->goals[i], false);
        traits |= observations->goals[i]->traits;
    }
    for (size_t i = 0; i < self->footprint->reads->len; i++) {
        self->is_observed[number_at(self->footprint->reads, i)] = true;
    }
    for (uint32_t p = 0; (traits & TRAIT_DEADLOCK) && p < self->network->process_count; p++) {
        const struct process *process = &self->network->processes[p];
        for (size_t i = 0; i < process->location_count; i++) {
            if (process->locations[i].kind == LOCATION_COMMITTED) {
                process_set_add(blockers, p);
            }
        }
    }
    return is_fit;
}

static bool analyse(struct analysis *self, const struct observations *observations,
                    const struct symmetry *symmetry)
{
    const struct network *network = self->network;
    if (!note_goals(self, observations)) {
        return false;
    }
    for (uint32_t i = 0; i < network->process_count; i++) {
        survey_process(self, i);
    }
    for (size_t i = 0; i < network->sync_vector_count && !is_exhausted(self); i++) {
        survey_vector(self, &network->sync_vectors[i]);
    }
    for (uint32_t i = 0; i < network->process_count && !is_exhausted(self); i++) {
        couple_process(self, i);
    }
    if (is_exhausted(self)) {
        return false;
    }
    find_advances(self, symmetry);
    /* A clock that stands still at its ceiling does not stop time. */
    for (size_t i = 1; i < network->clock_count && !self->system->has_stopwatches; i++) {
        const struct subject *subject = &self->system->subjects[i];
        note_ceilings(self, &subject->first);
        for (size_t k = 0; k < subject->other_count; k++) {
            note_ceilings(self, &subject->others[k]);
        }
    }
    return true;
}

struct coupling *coupling_find(const struct system *system, const struct observations *observations,
                               const struct symmetry *symmetry, struct pool *pool)
{
    const struct network *network = system->network;
    size_t width = (network->process_count + 63) / 64;
    size_t sets = resource_count(network) + network->channel_count;
    for (size_t i = 0; i < network->process_count; i++) {
        sets += network->processes[i].location_count + network->processes[i].edge_count;
    }
    if (network->process_count < 2 || system->has_priorities || network->before_update ||
        network->after_update || sets * width > MOST_EFFORT / 8) {
        return NULL;
    }
    struct coupling *coupling = POOL_NEW(pool, struct coupling, 1);
    *coupling = (struct coupling){
        width, .processes = POOL_NEW(pool, struct process_coupling, network->process_count)};
    struct pool *scratch = pool_new();
    g_autoptr(GArray) channels = numbers_new();
    g_autoptr(GHashTable) events = g_hash_table_new(NULL, NULL);
    struct analysis self = {system,   network,         coupling,
                            pool,     scratch,         footprint_new(network, MOST_EFFORT),
                            channels, .events = events};
    self.readers = new_sets(&self, scratch, resource_count(network));
    self.writers = new_sets(&self, scratch, resource_count(network));
    self.senders = new_sets(&self, scratch, network->channel_count);
    self.receivers = new_sets(&self, scratch, network->channel_count);
    self.is_observed = POOL_NEW(scratch, bool, resource_count(network));
    self.is_named = POOL_NEW(scratch, bool *, network->process_count);
    self.has_risky_guard = POOL_NEW(scratch, bool, network->channel_count);
    self.has_risky_event = POOL_NEW(scratch, bool, network->process_count);
    bool is_sound = analyse(&self, observations, symmetry);
    footprint_free(self.footprint);
    pool_free(scratch);
    return is_sound ? coupling : NULL;
}
