/* Combines the edges that are on offer into candidates for actions. */
#include "core/trace/rules.h"

struct offer {
    struct party party;
    enum edge_kind kind;
    int64_t channel;
    bool is_faulty;
};

struct combiner {
    struct interpreter *interpreter;
    GArray *offers;
    size_t *starts; /* by process, into the offers */
    struct party *parties;
    candidate_handler handler;
    void *context;
};

static const struct offer *offer_at(const struct combiner *self, size_t index)
{
    return &g_array_index(self->offers, struct offer, index);
}

static void add_offer(struct combiner *self, struct party party)
{
    const struct edge *edge = party_edge(self->interpreter->network, party);
    enum evaluation guard = interpreter_evaluate(self->interpreter, edge->guard, SIDE_SOURCE);
    if (guard == EVALUATION_FALSE) {
        return;
    }
    struct offer offer = {party, edge->kind, NO_CHANNEL, guard == EVALUATION_FAULT};
    if (edge->channel && (!offer.is_faulty || edge->channel->kind == EXPR_CONSTANT)) {
        offer.channel = rules_channel(self->interpreter, party);
        offer.is_faulty |= offer.channel == NO_CHANNEL;
    }
    g_array_append_val(self->offers, offer);
}

static bool hand_over(struct combiner *self, size_t party_count)
{
    return self->handler(self->context, (struct action){self->parties, party_count});
}

/* A faulty receiver whose channel is not known might be the one. */
static bool answers(const struct offer *receiver, const struct offer *sender)
{
    return receiver->kind == EDGE_RECEIVE && receiver->party.process != sender->party.process &&
           (receiver->channel == sender->channel || receiver->channel == NO_CHANNEL);
}

static bool pair_up(struct combiner *self, const struct offer *sender)
{
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < self->offers->len; i++) {
        if (answers(offer_at(self, i), sender)) {
            self->parties[1] = offer_at(self, i)->party;
            goes_on = hand_over(self, 2);
        }
    }
    return goes_on;
}

static bool broadcast(struct combiner *self, const struct offer *sender, size_t process,
                      size_t party_count)
{
    for (; process < self->interpreter->network->process_count; process++) {
        bool must_join = false;
        for (size_t i = self->starts[process]; i < self->starts[process + 1]; i++) {
            const struct offer *offer = offer_at(self, i);
            if (answers(offer, sender)) {
                must_join |= !offer->is_faulty;
                self->parties[party_count] = offer->party;
                if (offer->is_faulty ? !hand_over(self, party_count + 1)
                                     : !broadcast(self, sender, process + 1, party_count + 1)) {
                    return false;
                }
            }
        }
        if (must_join) {
            return true;
        }
    }
    return hand_over(self, party_count);
}

static bool start_from(struct combiner *self, const struct offer *offer)
{
    self->parties[0] = offer->party;
    if (offer->kind == EDGE_INTERNAL || (offer->kind == EDGE_SEND && offer->is_faulty)) {
        return hand_over(self, 1);
    }
    if (offer->kind != EDGE_SEND) {
        return true;
    }
    return self->interpreter->network->channels[offer->channel].is_broadcast
               ? broadcast(self, offer, 0, 1)
               : pair_up(self, offer);
}

static bool join_vector(struct combiner *self, const struct sync_vector *vector, size_t next,
                        size_t party_count)
{
    while (next < vector->party_count && vector->parties[next].is_weak &&
           rules_edge_for(self->interpreter, vector->parties[next]) == NO_EDGE) {
        next++;
    }
    if (next == vector->party_count) {
        return party_count == 0 || hand_over(self, party_count);
    }
    struct sync_party wanted = vector->parties[next];
    bool goes_on = true;
    for (size_t i = self->starts[wanted.process]; goes_on && i < self->starts[wanted.process + 1];
         i++) {
        self->parties[party_count] = offer_at(self, i)->party;
        if (rules_fills(self->interpreter->network, self->parties[party_count], wanted)) {
            goes_on = join_vector(self, vector, next + 1, party_count + 1);
        }
    }
    return goes_on;
}

bool rules_each_candidate(struct interpreter *interpreter, candidate_handler handler, void *context)
{
    const struct network *network = interpreter->network;
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(struct offer));
    size_t *starts = g_new0(size_t, network->process_count + 1);
    struct party *parties = g_new(struct party, network->process_count + 1);
    struct combiner self = {interpreter, offers, starts, parties, handler, context};
    for (uint32_t p = 0; p < network->process_count; p++) {
        struct departures departures = interpreter_departures(interpreter, p, SIDE_SOURCE);
        for (size_t i = 0; i < departures.count; i++) {
            add_offer(&self, (struct party){p, departures.edges[i]});
        }
        starts[p + 1] = offers->len;
    }
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < offers->len; i++) {
        goes_on = start_from(&self, offer_at(&self, i));
    }
    for (size_t i = 0; goes_on && i < network->sync_vector_count; i++) {
        goes_on = join_vector(&self, &network->sync_vectors[i], 0, 0);
    }
    g_free(starts);
    g_free(parties);
    return goes_on;
}
