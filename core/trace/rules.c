#include "core/trace/rules.h"

int64_t rules_channel(struct interpreter *interpreter, struct party party)
{
    const struct expr *channel = party_edge(interpreter->network, party)->channel;
    int64_t number = channel ? interpreter_run(interpreter, channel, SIDE_SOURCE) : NO_CHANNEL;
    return number == MACHINE_FAULT ? NO_CHANNEL : number;
}

bool rules_fills(const struct network *network, struct party party, struct sync_party wanted)
{
    const struct edge *edge = party_edge(network, party);
    return party.process == wanted.process && edge->kind == EDGE_EVENT &&
           edge->event == wanted.event;
}

uint32_t rules_edge_for(const struct interpreter *interpreter, struct sync_party wanted)
{
    struct departures departures = interpreter_departures(interpreter, wanted.process, SIDE_SOURCE);
    for (size_t i = 0; i < departures.count; i++) {
        struct party party = {wanted.process, departures.edges[i]};
        if (rules_fills(interpreter->network, party, wanted)) {
            return party.edge;
        }
    }
    return NO_EDGE;
}

bool rules_is_enabled(struct interpreter *interpreter, struct party party)
{
    const struct expr *guard = party_edge(interpreter->network, party)->guard;
    return interpreter_evaluate(interpreter, guard, SIDE_SOURCE) == EVALUATION_TRUE;
}

/* An enabled edge by which the process can receive on the channel, or NO_EDGE. */
static uint32_t find_receiver(struct interpreter *self, uint32_t process, int64_t channel)
{
    struct departures departures = interpreter_departures(self, process, SIDE_SOURCE);
    for (size_t i = 0; i < departures.count; i++) {
        struct party party = {process, departures.edges[i]};
        if (party_edge(self->network, party)->kind == EDGE_RECEIVE &&
            rules_channel(self, party) == channel && rules_is_enabled(self, party)) {
            return party.edge;
        }
    }
    return NO_EDGE;
}

static struct obstacle check_sources(const struct interpreter *self, struct action action)
{
    bool leaves_committed = false;
    for (size_t i = 0; i < action.party_count; i++) {
        struct party party = action.parties[i];
        if (party_edge(self->network, party)->source !=
            interpreter_location(self, party.process, SIDE_SOURCE)) {
            return (struct obstacle){OBSTACLE_ELSEWHERE, party};
        }
        leaves_committed |=
            interpreter_site(self, party.process, SIDE_SOURCE)->kind == LOCATION_COMMITTED;
    }
    for (size_t k = 0; !leaves_committed && k < self->hurried.count; k++) {
        uint32_t p = self->hurried.items[k];
        if (interpreter_site(self, p, SIDE_SOURCE)->kind == LOCATION_COMMITTED) {
            return (struct obstacle){OBSTACLE_COMMITTED, {p, NO_EDGE}};
        }
    }
    return NO_OBSTACLE;
}

static struct obstacle check_guards(struct interpreter *self, struct action action)
{
    for (size_t i = 0; i < action.party_count; i++) {
        struct party party = action.parties[i];
        const struct edge *edge = party_edge(self->network, party);
        enum evaluation guard = interpreter_evaluate(self, edge->guard, SIDE_SOURCE);
        if (guard == EVALUATION_FALSE) {
            return (struct obstacle){OBSTACLE_GUARD, party};
        }
        if (guard == EVALUATION_FAULT ||
            (edge->channel && rules_channel(self, party) == NO_CHANNEL)) {
            return (struct obstacle){OBSTACLE_FAULT, party};
        }
    }
    return NO_OBSTACLE;
}

static struct obstacle mismatch(struct action action)
{
    return (struct obstacle){OBSTACLE_MISMATCH, action.parties[0]};
}

static struct obstacle check_receivers(struct interpreter *self, struct action action)
{
    struct party sender = action.parties[0];
    int64_t channel = rules_channel(self, sender);
    for (size_t i = 1; i < action.party_count; i++) {
        struct party party = action.parties[i];
        if (party_edge(self->network, party)->kind != EDGE_RECEIVE ||
            rules_channel(self, party) != channel || party.process == sender.process ||
            (i > 1 && party.process <= action.parties[i - 1].process)) {
            return mismatch(action);
        }
    }
    if (!self->network->channels[channel].is_broadcast) {
        return action.party_count == 2 ? NO_OBSTACLE : mismatch(action);
    }
    for (uint32_t p = 0, next = 1; p < self->network->process_count; p++) {
        if (next < action.party_count && action.parties[next].process == p) {
            next++;
        } else if (p != sender.process) {
            uint32_t edge = find_receiver(self, p, channel);
            if (edge != NO_EDGE) {
                return (struct obstacle){OBSTACLE_LEFT_OUT, {p, edge}};
            }
        }
    }
    return NO_OBSTACLE;
}

static struct obstacle check_vector(const struct interpreter *self,
                                    const struct sync_vector *vector, struct action action)
{
    struct obstacle obstacle = NO_OBSTACLE;
    size_t next = 0;
    for (size_t i = 0; i < vector->party_count; i++) {
        struct sync_party wanted = vector->parties[i];
        if (next < action.party_count && rules_fills(self->network, action.parties[next], wanted)) {
            next++;
            continue;
        }
        uint32_t edge = wanted.is_weak ? rules_edge_for(self, wanted) : NO_EDGE;
        if (edge != NO_EDGE) {
            obstacle = (struct obstacle){OBSTACLE_LEFT_OUT, {wanted.process, edge}};
        } else if (!wanted.is_weak) {
            return mismatch(action);
        }
    }
    return next == action.party_count ? obstacle : mismatch(action);
}

static struct obstacle check_partners(struct interpreter *self, struct action action)
{
    enum edge_kind kind = party_edge(self->network, action.parties[0])->kind;
    if (kind == EDGE_SEND) {
        return check_receivers(self, action);
    }
    if (kind != EDGE_EVENT) {
        return kind == EDGE_INTERNAL && action.party_count == 1 ? NO_OBSTACLE : mismatch(action);
    }
    struct obstacle nearest = mismatch(action);
    for (size_t i = 0; nearest.kind && i < self->network->sync_vector_count; i++) {
        struct obstacle obstacle = check_vector(self, &self->network->sync_vectors[i], action);
        nearest = obstacle.kind == OBSTACLE_MISMATCH ? nearest : obstacle;
    }
    return nearest;
}

/* The rules that look only at the source. */
static struct obstacle check_edges(struct interpreter *self, struct action action)
{
    struct obstacle obstacle = check_sources(self, action);
    obstacle = obstacle.kind ? obstacle : check_guards(self, action);
    return obstacle.kind ? obstacle : check_partners(self, action);
}

/* The channel's priority outweighs any process's. */
static int64_t rank(int32_t channel_priority, int32_t process_priority)
{
    return channel_priority * ((int64_t)1 << 32) + ((int64_t)process_priority - INT32_MIN);
}

static int64_t rank_of(struct interpreter *self, struct action action)
{
    int64_t channel = rules_channel(self, action.parties[0]);
    int32_t highest = INT32_MIN;
    for (size_t i = 0; i < action.party_count; i++) {
        highest = MAX(highest, self->network->processes[action.parties[i].process].priority);
    }
    return rank(channel == NO_CHANNEL ? 0 : self->network->channels[channel].priority, highest);
}

int64_t rules_highest_rank(const struct network *network)
{
    int32_t channel_priority = 0;
    int32_t process_priority = INT32_MIN;
    for (size_t i = 0; i < network->channel_count; i++) {
        channel_priority = MAX(channel_priority, network->channels[i].priority);
    }
    for (size_t p = 0; p < network->process_count; p++) {
        process_priority = MAX(process_priority, network->processes[p].priority);
    }
    return rank(channel_priority, process_priority);
}

struct contest {
    struct interpreter *interpreter;
    int64_t rank;
    struct obstacle obstacle;
};

static bool spares_contender(void *context, struct action rival)
{
    struct contest *contest = context;
    struct interpreter *self = contest->interpreter;
    if (rank_of(self, rival) > contest->rank && !check_edges(self, rival).kind &&
        !interpreter_apply(self, rival).kind) {
        contest->obstacle = (struct obstacle){OBSTACLE_PRIORITY, rival.parties[0]};
    }
    return !contest->obstacle.kind;
}

static struct obstacle check_priority(struct interpreter *self, struct action action)
{
    struct contest contest = {self, rank_of(self, action), NO_OBSTACLE};
    if (contest.rank < self->highest_rank) {
        rules_each_candidate(self, spares_contender, &contest);
    }
    return contest.obstacle;
}

struct obstacle rules_judge(struct interpreter *interpreter, struct action action)
{
    struct obstacle obstacle = check_edges(interpreter, action);
    obstacle = obstacle.kind ? obstacle : check_priority(interpreter, action);
    return obstacle.kind ? obstacle : interpreter_apply(interpreter, action);
}

static bool sends_urgently(struct interpreter *self, struct party sender)
{
    if (party_edge(self->network, sender)->kind != EDGE_SEND) {
        return false;
    }
    int64_t channel = rules_channel(self, sender);
    if (channel == NO_CHANNEL || !self->network->channels[channel].is_urgent ||
        !rules_is_enabled(self, sender)) {
        return false;
    }
    bool is_heard = self->network->channels[channel].is_broadcast;
    for (uint32_t p = 0; !is_heard && p < self->network->process_count; p++) {
        is_heard = p != sender.process && find_receiver(self, p, channel) != NO_EDGE;
    }
    return is_heard;
}

struct obstacle rules_find_urgency(struct interpreter *interpreter)
{
    for (size_t k = 0; k < interpreter->hurried.count; k++) {
        uint32_t p = interpreter->hurried.items[k];
        if (interpreter_site(interpreter, p, SIDE_SOURCE)->kind != LOCATION_NORMAL) {
            return (struct obstacle){OBSTACLE_URGENT_PROCESS, {p, NO_EDGE}};
        }
        struct departures departures = interpreter_departures(interpreter, p, SIDE_SOURCE);
        for (size_t i = 0; i < departures.count; i++) {
            struct party sender = {p, departures.edges[i]};
            if (sends_urgently(interpreter, sender)) {
                return (struct obstacle){OBSTACLE_URGENT_CHANNEL, sender};
            }
        }
    }
    return NO_OBSTACLE;
}

static bool is_faulty(struct interpreter *self, const struct edge *edge, enum side side)
{
    enum evaluation guard = interpreter_evaluate(self, edge->guard, side);
    return guard == EVALUATION_FAULT ||
           (guard == EVALUATION_TRUE && edge->channel &&
            interpreter_run(self, edge->channel, side) == MACHINE_FAULT);
}

static bool has_faulty_edge(struct interpreter *self, enum side side)
{
    for (uint32_t p = 0; p < self->network->process_count; p++) {
        struct departures departures = interpreter_departures(self, p, side);
        for (size_t i = 0; i < departures.count; i++) {
            const struct edge *edge = &self->network->processes[p].edges[departures.edges[i]];
            if ((side == SIDE_SOURCE || edge->channel) && is_faulty(self, edge, side)) {
                return true;
            }
        }
    }
    return false;
}

/* Priorities are left aside: deciding `deadlock` runs the updates of blocked actions too. */
static bool is_harmless(void *context, struct action action)
{
    struct interpreter *self = context;
    if (check_edges(self, action).kind) {
        return true;
    }
    enum obstacle_kind kind = interpreter_apply(self, action).kind;
    return kind ? kind != OBSTACLE_FAULT : !has_faulty_edge(self, SIDE_TARGET);
}

bool rules_meet_fault(struct interpreter *interpreter)
{
    return has_faulty_edge(interpreter, SIDE_SOURCE) ||
           !rules_each_candidate(interpreter, is_harmless, interpreter);
}
