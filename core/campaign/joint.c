/* The ranks learn of each other's processes from a row of non-blocking reductions. */
#include "core/campaign/joint.h"

#include "cluster/relay.h"
#include "core/campaign/sharing.h"
#include "parallel/machine.h"
#include "parallel/transport.h"

#include <unistd.h>

static const double ROUND_SECONDS = 0.01;

struct maxima {
    uint64_t is_stopping;
    uint64_t culprit; /* one more than a rank whose process has failed; or 0 */
};

struct joint {
    const struct seat *seat;
    const struct dealer *dealer;
    struct transport *transport;
    struct host *host;
    struct job_outcome outcome;
    bool has_ended, has_failed, is_stopping; /* on this rank */

    bool is_in_round;
    double next_round;
    uint64_t ended_count;
    struct maxima maxima;
    uint64_t culprit; /* from the first round that had one */
    bool is_over;
};

static void take_outcome(void *context, uint32_t job G_GNUC_UNUSED, struct job_outcome outcome)
{
    struct joint *self = context;
    self->outcome = outcome;
    self->has_ended = true;
}

static void heed_round(struct joint *self)
{
    self->is_in_round = false;
    self->is_over = self->ended_count == self->transport->size;
    self->culprit = self->culprit ? self->culprit : self->maxima.culprit;
    if (self->culprit && self->culprit != 1 + self->transport->rank) {
        host_kill(self->host);
    } else if (self->maxima.is_stopping && !self->is_stopping) {
        self->is_stopping = true;
        host_stop(self->host);
    }
}

static void join_round(struct joint *self, bool is_served)
{
    const struct dealer *dealer = self->dealer;
    self->ended_count = self->has_ended && is_served;
    self->maxima = (struct maxima){atomic_load(self->seat->interrupt) ||
                                       (dealer && !dealer->goes_on(dealer->context, 1)),
                                   self->has_failed ? 1 + self->transport->rank : 0};
    self->transport->start_round(self->transport, &self->ended_count, 1, (uint64_t *)&self->maxima,
                                 sizeof self->maxima / sizeof(uint64_t));
    self->is_in_round = true;
}

static void attend(struct joint *self, bool is_served)
{
    host_wait(self->host, is_served);
    if (!self->is_in_round) {
        join_round(self, is_served);
    }
    if (self->transport->round_finished(self->transport)) {
        heed_round(self);
    }
}

static bool goes_on(void *context)
{
    struct joint *self = context;
    double now = machine_seconds();
    if (now >= self->next_round) {
        self->next_round = now + ROUND_SECONDS;
        attend(self, false);
    }
    return !self->culprit;
}

/* Replaces the first rank's outcome by that of the rank at fault. */
static void blame(struct joint *self, unsigned rank)
{
    struct cluster *cluster = self->seat->cluster;
    g_autoptr(GVariant) own =
        cluster_rank(cluster) == rank ? g_variant_ref_sink(outcome_pack(self->outcome)) : NULL;
    g_autoptr(GVariant) packed = share_variant(cluster, rank, own);
    json_decref(self->outcome.result);
    self->outcome = outcome_unpack(packed);
    const char *reason = json_string_value(json_object_get(self->outcome.result, "reason"));
    if (reason && self->outcome.standing == STANDING_TRANSIENT) {
        json_object_set_new(self->outcome.result, "reason",
                            json_sprintf("on rank %u, %s", rank, reason));
    }
}

struct job_outcome joint_run(const struct seat *seat, const struct dealer *dealer,
                             struct order order)
{
    struct joint self = {seat, dealer, .transport = cluster_transport(seat->cluster)};
    self.host = host_new(take_outcome, &self);
    int sockets[RELAY_SOCKETS];
    struct relay *relay = relay_open(seat->cluster, sockets);
    host_start(self.host, order, sockets);
    for (size_t i = 0; i < RELAY_SOCKETS; i++) {
        close(sockets[i]);
    }
    self.has_failed = !relay_serve(relay, goes_on, &self) && !self.culprit;
    relay_hang_up(relay);
    while (!self.is_over) {
        attend(&self, true);
    }
    relay_close(relay, !self.culprit);
    host_free(self.host);
    if (self.culprit) {
        blame(&self, (unsigned)self.culprit - 1);
    }
    if (!dealer) {
        json_decref(g_steal_pointer(&self.outcome.result));
    }
    return self.outcome;
}
