#include "core/write/to_vectors.h"

#include "core/write/arrays.h"
#include "core/write/cases.h"

/* The edges of one process at one end of a channel. */
struct user {
    uint32_t process;
    uint32_t *edges;
    size_t edge_count;
};

struct end {
    struct user *users; /* in the order of the processes */
    size_t user_count;
};

struct ends {
    struct end senders, receivers;
};

static void add_for_each_channel(struct draft *draft, struct process *process, struct edge edge)
{
    draft->where = edge.where;
    if (!edge.channel) {
        add_edge_cases(draft, process, edge, edge.guard);
        return;
    }
    struct place place = place_of(draft, handle_address(draft, edge.channel, VARIABLE_CHANNEL));
    const struct expr *position = place_position(draft, place, true);
    struct interval range = place_positions(draft, place);
    for (int64_t at = range.low; at <= range.high && draft_step(draft); at++) {
        edge.channel =
            read_from(draft, expr_cell(draft->network, array_cell(place.array, (uint32_t)at)));
        add_edge_cases(draft, process, edge,
                       expr_and(draft->network, edge.guard,
                                operate(draft, OP_EQUAL, position, number(draft, at))));
    }
}

static void note_user(struct draft *draft, struct ends *all, uint32_t process, uint32_t index)
{
    const struct edge *edge = &draft->network->processes[process].edges[index];
    const struct channel *channel = &draft->network->channels[edge->channel->value];
    if (channel->is_urgent || channel->priority) {
        refuse(draft, edge->where, "the channel %s %s", channel->name,
               channel->is_urgent ? "is urgent" : "has a priority");
    }
    struct ends *ends = &all[edge->channel->value];
    struct end *end = edge->kind == EDGE_SEND ? &ends->senders : &ends->receivers;
    if (end->user_count == 0 || end->users[end->user_count - 1].process != process) {
        POOL_APPEND(draft->pool, end->users, end->user_count)->process = process;
    }
    struct user *user = &end->users[end->user_count - 1];
    *POOL_APPEND(draft->pool, user->edges, user->edge_count) = index;
}

static uint32_t add_event(struct draft *draft, const struct channel *channel, const char *suffix)
{
    struct network *network = draft->network;
    *POOL_APPEND(draft->pool, network->events, network->event_count) =
        pool_printf(draft->pool, "%s_%s", channel->name, suffix);
    return (uint32_t)network->event_count - 1;
}

static struct edge *edge_of(const struct draft *draft, const struct user *user, size_t i)
{
    return &draft->network->processes[user->process].edges[user->edges[i]];
}

static void give_event(struct draft *draft, const struct user *user, uint32_t event,
                       enum edge_kind kind)
{
    for (size_t i = 0; i < user->edge_count && edge_of(draft, user, i)->channel; i++) {
        struct edge *edge = edge_of(draft, user, i);
        edge->kind = kind;
        edge->event = event;
        edge->channel = NULL;
    }
}

static struct sync_vector *add_vector(struct draft *draft)
{
    struct network *network = draft->network;
    draft_step(draft);
    return POOL_APPEND(draft->pool, network->sync_vectors, network->sync_vector_count);
}

static void add_party(struct draft *draft, struct sync_vector *vector, const struct user *user,
                      uint32_t event, bool is_weak)
{
    *POOL_APPEND(draft->pool, vector->parties, vector->party_count) =
        (struct sync_party){user->process, event, is_weak};
    give_event(draft, user, event, EDGE_EVENT);
}

static void pair_up(struct draft *draft, const struct ends *ends, uint32_t send, uint32_t receive)
{
    for (size_t s = 0; s < ends->senders.user_count && !draft->has_failed; s++) {
        for (size_t r = 0; r < ends->receivers.user_count; r++) {
            if (ends->senders.users[s].process != ends->receivers.users[r].process) {
                struct sync_vector *vector = add_vector(draft);
                add_party(draft, vector, &ends->senders.users[s], send, false);
                add_party(draft, vector, &ends->receivers.users[r], receive, false);
            }
        }
    }
}

static bool has_guards(const struct draft *draft, const struct user *user)
{
    for (size_t i = 0; i < user->edge_count; i++) {
        if (!expr_is(edge_of(draft, user, i)->guard, 1)) {
            return true;
        }
    }
    return false;
}

/* Whether another process than `receiver` sends, and if so whether only when it is committed. */
static bool others_send(const struct draft *draft, struct end senders, uint32_t receiver,
                        bool *are_committed)
{
    bool some_send = false;
    *are_committed = true;
    for (size_t s = 0; s < senders.user_count; s++) {
        const struct user *user = &senders.users[s];
        const struct location *locations = draft->network->processes[user->process].locations;
        for (size_t i = 0; user->process != receiver && i < user->edge_count; i++) {
            some_send = true;
            *are_committed &= locations[edge_of(draft, user, i)->source].kind == LOCATION_COMMITTED;
        }
    }
    return some_send;
}

/* A weak party cannot have guards. So this one always takes part, on a loop where it stays out. */
static void add_idle_loops(struct draft *draft, const struct user *user, uint32_t event,
                           struct end senders, const char *channel)
{
    struct network *network = draft->network;
    struct process *process = &network->processes[user->process];
    bool senders_are_committed = false;
    if (!others_send(draft, senders, user->process, &senders_are_committed)) {
        return;
    }
    const struct expr **stays_out =
        POOL_NEW(draft->pool, const struct expr *, process->location_count);
    for (size_t i = 0; i < user->edge_count; i++) {
        const struct edge *edge = edge_of(draft, user, i);
        const struct expr *fails = expr_not(network, edge->guard);
        const struct expr **condition = &stays_out[edge->source];
        *condition = *condition ? expr_and(network, *condition, fails) : fails;
    }
    for (uint32_t at = 0; at < process->location_count; at++) {
        const struct location *location = &process->locations[at];
        if (stays_out[at] && expr_is(stays_out[at], 0)) {
            continue;
        }
        draft->where = location->where;
        if (location->kind == LOCATION_COMMITTED && !senders_are_committed) {
            refuse(draft, location->where,
                   "%s has guards on the broadcast channel %s, and can stay out of it in the "
                   "committed location %s",
                   process->name, channel, location->name);
        }
        struct edge loop = {.source = at,
                            .target = at,
                            .kind = EDGE_EVENT,
                            .event = event,
                            .update = number(draft, 0),
                            .where = location->where};
        add_edge_cases(draft, process, loop, stays_out[at] ? stays_out[at] : number(draft, 1));
    }
}

static void broadcast(struct draft *draft, const struct ends *ends, uint32_t send, uint32_t receive,
                      const char *channel)
{
    struct end receivers = ends->receivers;
    bool *is_weak = POOL_NEW(draft->pool, bool, receivers.user_count);
    for (size_t r = 0; r < receivers.user_count; r++) {
        is_weak[r] = !has_guards(draft, &receivers.users[r]);
        if (!is_weak[r]) {
            add_idle_loops(draft, &receivers.users[r], receive, ends->senders, channel);
        }
    }
    for (size_t s = 0; s < ends->senders.user_count && !draft->has_failed; s++) {
        const struct user *sender = &ends->senders.users[s];
        struct sync_vector *vector = NULL;
        for (size_t r = 0; r < receivers.user_count; r++) {
            if (receivers.users[r].process == sender->process) {
                continue;
            }
            if (!vector) {
                vector = add_vector(draft);
                add_party(draft, vector, sender, send, false);
            }
            add_party(draft, vector, &receivers.users[r], receive, is_weak[r]);
        }
        give_event(draft, sender, send, EDGE_INTERNAL);
    }
}

/* In TChecker they would fire alone. */
static void drop_edges_without_partner(struct process *process)
{
    size_t kept = 0;
    for (size_t i = 0; i < process->edge_count; i++) {
        if (!process->edges[i].channel) {
            process->edges[kept++] = process->edges[i];
        }
    }
    process->edge_count = kept;
}

static bool stays_as_it_is(const struct process *process)
{
    bool stays = true;
    for (size_t i = 0; stays && i < process->edge_count; i++) {
        stays = !process->edges[i].channel && is_single_case(process->edges[i].guard);
    }
    return stays && process->edge_count <= NETWORK_MAX_EDGES;
}

void channels_to_vectors(struct draft *draft)
{
    struct network *network = draft->network;
    struct ends *all = POOL_NEW(draft->pool, struct ends, network->channel_count);
    for (uint32_t p = 0; p < network->process_count; p++) {
        struct process *process = &network->processes[p];
        if (stays_as_it_is(process)) {
            continue;
        }
        struct process before = take_edges(process);
        for (size_t i = 0; i < before.edge_count && !draft->has_failed; i++) {
            if (!before.edges[i].channel || !expr_is(before.edges[i].guard, 0)) {
                split_channel_choice(draft, process, before.edges[i], add_for_each_channel);
            }
        }
        for (uint32_t i = 0; i < process->edge_count; i++) {
            if (process->edges[i].channel) {
                note_user(draft, all, p, i);
            }
        }
    }
    for (size_t c = 0; c < network->channel_count; c++) {
        const struct channel *channel = &network->channels[c];
        if (all[c].senders.user_count == 0) {
            continue;
        }
        uint32_t send = add_event(draft, channel, "send");
        uint32_t receive = add_event(draft, channel, "receive");
        if (channel->is_broadcast) {
            broadcast(draft, &all[c], send, receive, channel->name);
        } else {
            pair_up(draft, &all[c], send, receive);
        }
    }
    for (size_t p = 0; p < network->process_count; p++) {
        drop_edges_without_partner(&network->processes[p]);
    }
}
