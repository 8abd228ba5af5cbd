#include "core/semantics/scope.h"

#include "core/eval/footprint.h"

enum { MOST_EFFORT = 1 << 19 }; /* a few milliseconds */

struct scopes {
    const struct system *system;
    struct footprint *footprint;
    uint64_t *common; /* to all triggers */
    uint64_t *bits;
};

/* What is asked of a move: whether it is enabled, or also what it does. */
enum depth { GUARD_ONLY, WHOLE_MOVE };

static const struct edge *edge_of(const struct system *system, const struct move *move)
{
    return &system->network->processes[move->process].edges[move->edge];
}

static bool has_effort_left(const struct scopes *self)
{
    return !footprint_is_exhausted(self->footprint);
}

static void add_limits(struct scopes *self, const struct subject *subject)
{
    field_mark(&subject->first.location, self->bits);
    for (size_t i = 0; i < subject->other_count; i++) {
        field_mark(&subject->others[i].location, self->bits);
    }
    for (size_t i = 0; i < subject->bound_count; i++) {
        field_mark(&subject->bounds[i].location, self->bits);
        footprint_add(self->footprint, subject->bounds[i].tree);
    }
    self->footprint->effort += subject->other_count;
}

static void add_move(struct scopes *self, const struct move *move, enum depth depth)
{
    const struct edge *edge = edge_of(self->system, move);
    field_mark(&self->system->runners[move->process].location, self->bits);
    footprint_add(self->footprint, edge->guard);
    footprint_add(self->footprint, edge->channel);
    if (depth == WHOLE_MOVE) {
        footprint_add(self->footprint, edge->update);
        for (size_t i = 0; i < move->shared_change_count; i++) {
            add_limits(self, &self->system->subjects[move->shared_changes[i]]);
        }
    }
}

static void add_ports(struct scopes *self, const struct port_list *list, enum depth depth)
{
    for (const struct port *port = list->ports; port < list->ports + list->count; port++) {
        size_t count = port->starts[self->system->network->processes[port->process].location_count];
        for (size_t i = 0; i < count && has_effort_left(self); i++) {
            add_move(self, port->moves[i], depth);
        }
    }
}

static void add_move_and_receivers(struct scopes *self, const struct move *move, enum depth depth)
{
    const struct system *system = self->system;
    add_move(self, move, depth);
    if (!move->sends) {
        return;
    }
    g_autoptr(GArray) channels = numbers_new();
    footprint_handles(system->network, edge_of(system, move)->channel,
                      system->network->channel_count, channels);
    self->footprint->effort += channels->len;
    for (size_t i = 0; i < channels->len && has_effort_left(self); i++) {
        add_ports(self, &system->receivers[number_at(channels, i)], depth);
    }
}

static void mark_footprint(struct scopes *self)
{
    footprint_mark_bits(self->footprint, &self->system->program->layout, self->bits);
    footprint_clear(self->footprint);
}

/* Every step runs the update hooks and the target's invariants, and asks whether time may pass. */
static void find_common_bits(struct scopes *self)
{
    const struct system *system = self->system;
    const struct network *network = system->network;
    footprint_add(self->footprint, network->before_update);
    footprint_add(self->footprint, network->after_update);
    for (size_t p = 0; p < system->urgent_sender_count; p++) {
        uint32_t process = system->urgent_senders[p];
        for (size_t at = 0; at < network->processes[process].location_count; at++) {
            const struct site *site = &system->runners[process].sites[at];
            for (size_t i = 0; i < site->urgent_send_count && has_effort_left(self); i++) {
                add_move_and_receivers(self, site->urgent_sends[i], GUARD_ONLY);
            }
        }
    }
    mark_footprint(self);
    for (size_t word = 0; word < system->words; word++) {
        self->common[word] = self->bits[word] | system->watched_bits[word];
    }
}

struct scopes *scopes_new(const struct system *system)
{
    struct scopes *scopes = g_new(struct scopes, 1);
    *scopes = (struct scopes){system, footprint_new(system->network, MOST_EFFORT),
                              g_new(uint64_t, system->words), g_new0(uint64_t, system->words)};
    find_common_bits(scopes);
    return scopes;
}

void scopes_free(struct scopes *scopes)
{
    footprint_free(scopes->footprint);
    g_free(scopes->common);
    g_free(scopes->bits);
    g_free(scopes);
}

const uint64_t *scope_of(struct scopes *scopes, const struct trigger *trigger)
{
    if (!has_effort_left(scopes)) {
        return NULL;
    }
    copy_words(scopes->bits, scopes->common, scopes->system->words);
    if (trigger->move) {
        add_move_and_receivers(scopes, trigger->move, WHOLE_MOVE);
    } else {
        add_ports(scopes, trigger->vector, WHOLE_MOVE);
    }
    mark_footprint(scopes);
    return has_effort_left(scopes) ? scopes->bits : NULL;
}
