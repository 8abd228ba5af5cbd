#include "core/reduce/timelines.h"

#include "core/eval/footprint.h"

enum { MOST_EFFORT = 4 << 20 };

/* Whether nothing but shared data and synchronisation ties one process to another. */
static bool is_fit(const struct system *system, const struct observations *observations)
{
    const struct network *network = system->network;
    bool fits = !system->has_priorities && !system->has_stopwatches && !system->has_copies &&
                system->words == system->key_words && system->urgent_sender_count == 0 &&
                !network->before_update && !network->after_update && network->clock_count > 2 &&
                network->clock_count < MOST_LOCAL_DIMENSION && !observations->needs_equivalence &&
                system->largest_constant < MOST_LOCAL_BOUND / 8;
    for (size_t p = 0; fits && p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        for (size_t i = 0; i < process->location_count; i++) {
            fits &= process->locations[i].kind != LOCATION_COMMITTED;
        }
    }
    for (size_t c = 0; fits && c < network->channel_count; c++) {
        const struct port_list *receivers = &system->receivers[c];
        for (size_t k = 0; network->channels[c].is_broadcast && k < receivers->count; k++) {
            const struct port *port = &receivers->ports[k];
            const struct process *process = &network->processes[port->process];
            for (size_t i = 0; i < port->starts[process->location_count]; i++) {
                fits &= !(process->edges[port->moves[i]->edge].guard->traits & TRAIT_CLOCK_TEST);
            }
        }
    }
    return fits;
}

/* `owners` is by resource, and `leaders` is a union-find by process. */
static void claim(const struct system *system, const GArray *resources, uint32_t process,
                  uint32_t *owners, uint32_t *leaders)
{
    for (size_t i = 0; i < resources->len; i++) {
        uint32_t resource = number_at(resources, i);
        if (resource < system->network->cell_count) {
            const struct field *field = &system->program->layout.cells[resource];
            if (field->kind != FIELD_PACKED || field->span == 0) {
                continue;
            }
        }
        owners[resource] = owners[resource] == NO_PROCESS ? process : owners[resource];
        classes_unite(leaders, owners[resource], process);
    }
}

/* False if it takes too long. */
static bool find_groups(struct timelines *self, struct pool *pool)
{
    const struct network *network = self->system->network;
    uint32_t *owners = POOL_NEW(pool, uint32_t, resource_count(network));
    uint32_t *leaders = POOL_NEW(pool, uint32_t, network->process_count);
    memset(owners, 0xFF, resource_count(network) * sizeof *owners);
    for (uint32_t p = 0; p < network->process_count; p++) {
        owners[location_resource(network, p)] = leaders[p] = p;
    }
    struct footprint *footprint = footprint_new(network, MOST_EFFORT);
    for (uint32_t p = 0; p < network->process_count; p++) {
        footprint_of_process(footprint, &network->processes[p]);
        claim(self->system, footprint->reads, p, owners, leaders);
        claim(self->system, footprint->writes, p, owners, leaders);
    }
    bool is_whole = !footprint_is_exhausted(footprint);
    footprint_free(footprint);
    self->of_process = POOL_NEW(pool, uint32_t, network->process_count);
    self->of_clock = POOL_NEW(pool, uint32_t, network->clock_count);
    for (uint32_t p = 0; p < network->process_count; p++) {
        uint32_t leader = class_of(leaders, p);
        self->of_process[p] = leader == p ? (uint32_t)self->count++ : self->of_process[leader];
    }
    for (uint32_t clock = 1; clock < network->clock_count; clock++) {
        uint32_t owner = owners[clock_resource(network, clock)];
        self->of_clock[clock] = owner == NO_PROCESS ? 0 : self->of_process[owner];
    }
    return is_whole;
}

static uint64_t timeline_of(const struct timelines *self, uint32_t process)
{
    return (uint64_t)1 << self->of_process[process];
}

/* A process that stays out of a broadcast must be there to do so. */
static void add_edges(struct timelines *self, uint32_t number, const uint64_t *audiences,
                      struct pool *pool)
{
    const struct network *network = self->system->network;
    const struct process *process = &network->processes[number];
    uint64_t *sets = self->of_edge[number] = POOL_NEW(pool, uint64_t, process->edge_count);
    g_autoptr(GArray) channels = numbers_new();
    for (size_t i = 0; i < process->edge_count; i++) {
        sets[i] = timeline_of(self, number);
        if (process->edges[i].kind == EDGE_SEND) {
            footprint_handles(network, process->edges[i].channel, network->channel_count, channels);
            for (size_t k = 0; k < channels->len; k++) {
                sets[i] |= audiences[number_at(channels, k)];
            }
        }
    }
}

/* So must a weak party. */
static void add_vector(struct timelines *self, const struct sync_vector *vector)
{
    uint64_t weak = 0;
    for (size_t i = 0; i < vector->party_count; i++) {
        weak |= vector->parties[i].is_weak ? timeline_of(self, vector->parties[i].process) : 0;
    }
    for (size_t i = 0; weak && i < vector->party_count; i++) {
        struct sync_party party = vector->parties[i];
        const struct port *port = system_event_port(self->system, party.process, party.event);
        size_t locations = self->system->network->processes[party.process].location_count;
        for (size_t k = 0; port && k < port->starts[locations]; k++) {
            self->of_edge[party.process][port->moves[k]->edge] |= weak;
        }
    }
}

static bool clocks_are_apart(const struct timelines *self)
{
    bool are = false;
    for (size_t clock = 2; clock < self->system->network->clock_count; clock++) {
        are |= self->of_clock[clock] != self->of_clock[1];
    }
    return are;
}

const struct timelines *timelines_find(const struct system *system,
                                       const struct observations *observations, struct pool *pool)
{
    const struct network *network = system->network;
    struct timelines *self = POOL_NEW(pool, struct timelines, 1);
    self->system = system;
    if (!is_fit(system, observations) || !find_groups(self, pool) || !clocks_are_apart(self) ||
        self->count > MOST_TIMELINES || self->count + network->clock_count > MOST_LOCAL_DIMENSION) {
        return NULL;
    }
    uint64_t *audiences = POOL_NEW(pool, uint64_t, network->channel_count);
    for (size_t c = 0; c < network->channel_count; c++) {
        for (size_t k = 0; network->channels[c].is_broadcast && k < system->receivers[c].count;
             k++) {
            audiences[c] |= timeline_of(self, system->receivers[c].ports[k].process);
        }
    }
    self->of_edge = POOL_NEW(pool, uint64_t *, network->process_count);
    for (uint32_t p = 0; p < network->process_count; p++) {
        add_edges(self, p, audiences, pool);
    }
    for (size_t i = 0; i < network->sync_vector_count; i++) {
        add_vector(self, &network->sync_vectors[i]);
    }
    return self;
}

uint64_t timelines_paused(const struct timelines *timelines, const uint64_t *state)
{
    const struct system *system = timelines->system;
    uint64_t paused = 0;
    for (uint32_t p = 0; p < system->network->process_count; p++) {
        paused |= runner_site(&system->runners[p], state)->pauses ? timeline_of(timelines, p) : 0;
    }
    return paused;
}
