/* Indexes the moves, so that a state finds its actions without looking at the rest. */
#include "core/eval/numbers.h"
#include "core/semantics/build.h"

enum { WAKE_BITS = 62 };

struct pending_trigger {
    uint32_t site; /* counted over all processes */
    struct trigger trigger;
};

struct wiring {
    struct system *system;
    const struct survey *survey;
    uint32_t *first_site; /* by process */
    GArray *triggers;
};

/* A channel or event, and an edge that may use it. */
struct membership {
    uint32_t group, location, edge;
};

static uint64_t wake_bit(size_t channel_or_vector)
{
    return (uint64_t)1 << channel_or_vector % WAKE_BITS;
}

static void *event_key(uint32_t process, uint32_t event)
{
    return GSIZE_TO_POINTER((size_t)event * (NETWORK_MAX_PROCESSES + 1) + process);
}

const struct port *system_event_port(const struct system *system, uint32_t process, uint32_t event)
{
    return g_hash_table_lookup(system->event_ports, event_key(process, event));
}

static int by_group(const void *left, const void *right)
{
    const struct membership *a = left;
    const struct membership *b = right;
    return (a->group > b->group) - (a->group < b->group);
}

static struct port make_port(struct system *system, uint32_t process,
                             const struct membership *members, size_t count)
{
    const struct runner *runner = &system->runners[process];
    struct grouping sorted = grouping_new(system->pool, &members->location, sizeof *members, count,
                                          system->network->processes[process].location_count);
    struct port port = {runner->location, process, false, sorted.starts,
                        POOL_NEW(system->pool, const struct move *, count)};
    for (size_t i = 0; i < count; i++) {
        port.moves[i] = &runner->moves[members[sorted.items[i]].edge];
    }
    return port;
}

/* Receivers are grouped by channel, and events are numbered after the channels. */
static GArray *memberships_of(const struct wiring *self, const struct process *process)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(struct membership));
    for (uint32_t i = 0; i < process->edge_count; i++) {
        const struct edge *edge = &process->edges[i];
        struct membership member = {.location = edge->source, .edge = i};
        if (edge->kind == EDGE_EVENT) {
            member.group = (uint32_t)self->system->network->channel_count + edge->event;
            g_array_append_val(members, member);
        } else if (edge->kind == EDGE_RECEIVE) {
            g_autoptr(GArray) channels = ranges_handles(self->survey->ranges, edge->channel);
            for (size_t k = 0; k < channels->len; k++) {
                member.group = number_at(channels, k);
                g_array_append_val(members, member);
            }
        }
    }
    g_array_sort(members, by_group);
    return members;
}

static void make_ports(struct wiring *self, uint32_t process)
{
    struct system *system = self->system;
    uint32_t channel_count = (uint32_t)system->network->channel_count;
    g_autoptr(GArray) sorted = memberships_of(self, &system->network->processes[process]);
    const struct membership *members = (const struct membership *)sorted->data;
    for (size_t first = 0, end = 0; first < sorted->len; first = end) {
        uint32_t group = members[first].group;
        while (end < sorted->len && members[end].group == group) {
            end++;
        }
        struct port port = make_port(system, process, members + first, end - first);
        if (group < channel_count) {
            struct port_list *list = &system->receivers[group];
            *POOL_APPEND(system->pool, list->ports, list->count) = port;
        } else {
            g_hash_table_insert(system->event_ports, event_key(process, group - channel_count),
                                pool_copy(system->pool, &port, sizeof port));
        }
    }
}

static size_t location_count(const struct system *system, const struct port *port)
{
    return system->network->processes[port->process].location_count;
}

static bool is_open_at(const struct port *port, size_t location)
{
    return port->starts[location] < port->starts[location + 1];
}

/* A process with many locations is tested on their low bits only. */
static struct gate gate_of(const struct system *system, const struct port *port)
{
    struct gate gate = {0, port->location.index, port->location.shift,
                        (uint8_t)(port->location.mask % GATE_VALUES)};
    for (size_t i = 0; i < location_count(system, port); i++) {
        gate.allowed |= (uint64_t)is_open_at(port, i) << i % GATE_VALUES;
    }
    return gate;
}

static void mark_listeners(struct system *system, const struct port_list *list, uint64_t bit)
{
    for (size_t p = 0; p < list->count; p++) {
        const struct port *port = &list->ports[p];
        for (size_t i = 0; i < port->starts[location_count(system, port)]; i++) {
            const struct move *move = port->moves[i];
            uint32_t source = system->network->processes[port->process].edges[move->edge].source;
            system->runners[port->process].sites[source].listens |=
                move->leaves_committed ? bit : 0;
        }
    }
}

static void add_trigger(struct wiring *self, uint32_t process, uint32_t location,
                        struct trigger trigger)
{
    bool is_committed =
        self->system->network->processes[process].locations[location].kind == LOCATION_COMMITTED;
    trigger.wakes |= is_committed ? WAKES_ALWAYS : WAKES_UNCOMMITTED;
    struct pending_trigger pending = {self->first_site[process] + location, trigger};
    g_array_append_val(self->triggers, pending);
}

static void add_sender(struct wiring *self, const struct move *move, const struct edge *edge)
{
    struct system *system = self->system;
    struct site *site = &system->runners[move->process].sites[edge->source];
    struct trigger trigger = {.gates = {move->gate, OPEN_GATE}, .move = move};
    g_autoptr(GArray) channels = ranges_handles(self->survey->ranges, edge->channel);
    bool may_be_urgent = false;
    for (size_t i = 0; i < channels->len; i++) {
        trigger.wakes |= wake_bit(number_at(channels, i));
        may_be_urgent |= system->network->channels[number_at(channels, i)].is_urgent;
    }
    if (!move->channel_code && !system->network->channels[move->channel].is_broadcast) {
        const struct port_list *receivers = &system->receivers[move->channel];
        if (receivers->count == 0) {
            return;
        }
        /* The test for urgency runs this code in some states only. Whether it fails must not
         * depend on which, so it is run in all. */
        if (receivers->count == 1 && !(may_be_urgent && move->guard)) {
            trigger.gates[1] = gate_of(system, receivers->ports);
        }
    }
    add_trigger(self, move->process, edge->source, trigger);
    if (may_be_urgent) {
        *POOL_APPEND(system->pool, site->urgent_sends, site->urgent_send_count) = move;
        size_t count = system->urgent_sender_count;
        if (count == 0 || system->urgent_senders[count - 1] != move->process) {
            *POOL_APPEND(system->pool, system->urgent_senders, system->urgent_sender_count) =
                move->process;
        }
        system->has_fixed_delays = false;
    }
}

static double openness(const struct system *system, const struct port *port)
{
    size_t open = 0;
    for (size_t i = 0; i < location_count(system, port); i++) {
        open += is_open_at(port, i);
    }
    return (double)open / (double)location_count(system, port);
}

/* False if a strong party has no such edge at all. */
static bool find_parties(struct wiring *self, const struct sync_vector *vector,
                         struct port_list *parties)
{
    for (size_t i = 0; i < vector->party_count; i++) {
        struct sync_party party = vector->parties[i];
        const struct port *port = system_event_port(self->system, party.process, party.event);
        if (port) {
            struct port *added = POOL_APPEND(self->system->pool, parties->ports, parties->count);
            *added = *port;
            added->is_weak = party.is_weak;
        } else if (!party.is_weak) {
            return false;
        }
    }
    return parties->count > 0;
}

/* The vector is tried from the locations of its most selective party, behind gates for two more. */
static void add_vector(struct wiring *self, size_t number)
{
    struct system *system = self->system;
    struct port_list *parties = POOL_NEW(system->pool, struct port_list, 1);
    if (!find_parties(self, &system->network->sync_vectors[number], parties)) {
        return;
    }
    const struct port *leader = parties->ports;
    for (const struct port *port = leader; port < parties->ports + parties->count; port++) {
        if (!port->is_weak &&
            (leader->is_weak || openness(system, port) < openness(system, leader))) {
            leader = port;
        }
    }
    struct trigger trigger = {{OPEN_GATE, OPEN_GATE}, wake_bit(number), NULL, parties};
    size_t gates = 0;
    for (const struct port *port = parties->ports; port < parties->ports + parties->count; port++) {
        if (port != leader && !port->is_weak && gates < G_N_ELEMENTS(trigger.gates)) {
            trigger.gates[gates++] = gate_of(system, port);
        }
    }
    mark_listeners(system, parties, trigger.wakes);
    for (uint32_t i = 0; i < location_count(system, leader); i++) {
        if (leader->is_weak || is_open_at(leader, i)) {
            add_trigger(self, leader->process, i, trigger);
        }
    }
}

static void add_moves(struct wiring *self, uint32_t number)
{
    const struct process *process = &self->system->network->processes[number];
    for (size_t i = 0; i < process->edge_count; i++) {
        const struct edge *edge = &process->edges[i];
        const struct move *move = &self->system->runners[number].moves[i];
        if (edge->kind == EDGE_SEND) {
            add_sender(self, move, edge);
        } else if (edge->kind == EDGE_INTERNAL) {
            add_trigger(self, number, edge->source,
                        (struct trigger){.gates = {move->gate, OPEN_GATE}, .move = move});
        }
    }
}

static void place_triggers(struct wiring *self)
{
    struct system *system = self->system;
    const struct network *network = system->network;
    const struct pending_trigger *pending = (const struct pending_trigger *)self->triggers->data;
    system->trigger_count = self->triggers->len;
    system->triggers = POOL_NEW(system->pool, struct trigger, system->trigger_count);
    struct grouping by_site =
        grouping_new(system->pool, pending ? &pending->site : NULL, sizeof *pending,
                     system->trigger_count, self->first_site[network->process_count]);
    for (size_t i = 0; pending && i < system->trigger_count; i++) {
        system->triggers[i] = pending[by_site.items[i]].trigger;
    }
    for (size_t p = 0; p < network->process_count; p++) {
        const uint32_t *starts = by_site.starts + self->first_site[p];
        for (size_t i = 0; i < network->processes[p].location_count; i++) {
            struct site *site = &system->runners[p].sites[i];
            site->first_trigger = starts[i];
            site->trigger_count = starts[i + 1] - starts[i];
            if (network->processes[p].locations[i].kind == LOCATION_COMMITTED) {
                site->listens |= WAKES_ALWAYS;
            }
        }
    }
}

void wire_processes(struct system *system, const struct survey *survey)
{
    const struct network *network = system->network;
    system->event_ports = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) triggers = g_array_new(FALSE, FALSE, sizeof(struct pending_trigger));
    uint32_t *first_site = POOL_NEW(system->pool, uint32_t, network->process_count + 1);
    struct wiring self = {system, survey, first_site, triggers};
    system->receivers = POOL_NEW(system->pool, struct port_list, network->channel_count);
    for (uint32_t p = 0; p < network->process_count; p++) {
        first_site[p + 1] = first_site[p] + (uint32_t)network->processes[p].location_count;
        make_ports(&self, p);
    }
    for (size_t i = 0; i < network->channel_count; i++) {
        mark_listeners(system, &system->receivers[i], wake_bit(i));
        if (!system->receivers[i].ports) {
            /* Lists are walked by pointer, and C allows no arithmetic on NULL. */
            system->receivers[i].ports = POOL_NEW(system->pool, struct port, 0);
        }
    }
    for (uint32_t p = 0; p < network->process_count; p++) {
        add_moves(&self, p);
    }
    for (size_t i = 0; i < network->sync_vector_count; i++) {
        add_vector(&self, i);
    }
    place_triggers(&self);
}
