#include "core/campaign/dealing.h"

#include "cluster/post.h"
#include "core/campaign/joint.h"
#include "core/campaign/sharing.h"

#include <stdlib.h>

/* Letters only move while MPI is called, and they cannot wake a rank. */
enum { ALONE_MILLISECONDS = 50, POSTAL_MILLISECONDS = 1 };

/* A letter is a GVariant of type "(yv)". A rank answers LETTER_END in kind, as its last. */
enum letter_kind { LETTER_ORDER, LETTER_OUTCOME, LETTER_STOP, LETTER_END };

struct round {
    const struct seat *seat;
    struct host *host;
    struct post *post;
    bool is_stopping;
    unsigned ends_awaited;

    const struct dealer *dealer; /* these two on the first rank */
    struct packing *packing;
};

static void send_letter(struct round *self, unsigned rank, enum letter_kind kind, GVariant *body)
{
    g_autoptr(GVariant) letter =
        g_variant_ref_sink(g_variant_new("(yv)", kind, body ? body : g_variant_new("()")));
    self->post->send(self->post, rank, g_variant_get_data(letter), g_variant_get_size(letter));
}

static void tell_others(struct round *self, enum letter_kind kind)
{
    for (unsigned rank = 1; rank < cluster_size(self->seat->cluster); rank++) {
        send_letter(self, rank, kind, NULL);
    }
}

static void stop(struct round *self)
{
    if (self->is_stopping) {
        return;
    }
    self->is_stopping = true;
    host_stop(self->host);
    if (self->dealer) {
        tell_others(self, LETTER_STOP);
    } else {
        send_letter(self, 0, LETTER_STOP, NULL);
    }
}

static void settle(struct round *self, uint32_t job, struct job_outcome outcome)
{
    enum shortage shortage =
        packing_release(self->packing, job, outcome_ended_by(&outcome, SEARCH_MEMORY_LIMIT));
    if (shortage == SHORTAGE_RETRIED) {
        json_decref(outcome.result);
        return;
    }
    outcome.standing = shortage == SHORTAGE_MACHINE ? STANDING_TRANSIENT : outcome.standing;
    self->dealer->ended(self->dealer->context, job, outcome);
}

static void take_outcome(void *context, uint32_t job, struct job_outcome outcome)
{
    struct round *self = context;
    if (self->dealer) {
        settle(self, job, outcome);
        return;
    }
    send_letter(self, 0, LETTER_OUTCOME, g_variant_new("(uv)", job, outcome_pack(outcome)));
    json_decref(outcome.result);
}

static void read_outcome(struct round *self, GVariant *body)
{
    uint32_t job = 0;
    g_autoptr(GVariant) outcome = NULL;
    g_variant_get(body, "(uv)", &job, &outcome);
    settle(self, job, outcome_unpack(outcome));
}

static void read_letter(struct round *self, GVariant *letter)
{
    guchar kind = 0;
    g_autoptr(GVariant) body = NULL;
    g_variant_get(letter, "(yv)", &kind, &body);
    if (kind == LETTER_ORDER) {
        host_start(self->host, order_unpack(body), NULL);
        if (self->is_stopping) {
            host_stop(self->host);
        }
    } else if (kind == LETTER_OUTCOME) {
        read_outcome(self, body);
    } else if (kind == LETTER_STOP && self->dealer && self->ends_awaited) {
        self->is_stopping = true; /* too late to tell the others */
    } else if (kind == LETTER_STOP) {
        stop(self);
    } else {
        self->ends_awaited--;
    }
}

static void attend(struct round *self)
{
    host_wait(self->host, self->post ? POSTAL_MILLISECONDS : ALONE_MILLISECONDS);
    size_t size = 0;
    for (void *bytes; self->post && (bytes = self->post->receive(self->post, &size));) {
        g_autoptr(GVariant) letter = g_variant_ref_sink(
            g_variant_new_from_data(G_VARIANT_TYPE("(yv)"), bytes, size, FALSE, free, bytes));
        read_letter(self, letter);
    }
}

static void serve(struct round *self)
{
    for (self->ends_awaited = 1; self->ends_awaited; attend(self)) {
        if (atomic_load(self->seat->interrupt)) {
            stop(self);
        }
    }
    send_letter(self, 0, LETTER_END, NULL);
}

static void start(struct round *self, struct placing placing)
{
    struct order order = order_new(placing.job, &self->dealer->plan->jobs[placing.job],
                                   placing.limits, self->dealer->folder);
    if (placing.rank == 0) {
        host_start(self->host, order, NULL);
    } else {
        send_letter(self, placing.rank, LETTER_ORDER, order_pack(&order));
        order_clear(&order);
    }
}

static void deal(struct round *self)
{
    const struct dealer *dealer = self->dealer;
    for (;; attend(self)) {
        for (struct placing placing; !self->is_stopping && packing_next(self->packing, &placing);) {
            start(self, placing);
        }
        if (!packing_running(self->packing)) {
            break;
        }
        if (atomic_load(self->seat->interrupt) ||
            !dealer->goes_on(dealer->context, packing_running(self->packing))) {
            stop(self);
        }
    }
    tell_others(self, LETTER_END);
    for (self->ends_awaited = cluster_size(self->seat->cluster) - 1; self->ends_awaited;) {
        attend(self);
    }
}

bool deal_apart(const struct seat *seat, const struct dealer *dealer, const GArray *jobs)
{
    unsigned ranks = cluster_size(seat->cluster);
    g_autofree struct capacity *capacities = g_new0(struct capacity, ranks);
    for (unsigned rank = 0; rank < ranks; rank++) {
        capacities[rank] = seat->capacity;
        cluster_broadcast(seat->cluster, rank, &capacities[rank], sizeof *capacities);
    }
    struct round self = {seat, .post = cluster_open_post(seat->cluster), .dealer = dealer};
    self.host = host_new(take_outcome, &self);
    if (dealer) {
        self.packing = packing_new(dealer->plan, capacities, ranks);
        for (size_t i = 0; i < jobs->len; i++) {
            packing_add(self.packing, g_array_index(jobs, uint32_t, i));
        }
        deal(&self);
        packing_free(self.packing);
    } else {
        serve(&self);
    }
    host_free(self.host);
    if (self.post) {
        self.post->close(self.post);
    }
    return !cluster_max(seat->cluster, self.is_stopping);
}

static void settle_together(const struct dealer *dealer, uint32_t job, bool has_own_memory,
                            struct job_outcome outcome)
{
    if (!has_own_memory && outcome_ended_by(&outcome, SEARCH_MEMORY_LIMIT)) {
        outcome.standing = STANDING_TRANSIENT;
    }
    dealer->ended(dealer->context, job, outcome);
}

static GVariant *packed_order(const struct dealer *dealer, uint32_t number)
{
    const struct job *job = &dealer->plan->jobs[number];
    struct order order = order_new(number, job, job->limits, dealer->folder);
    GVariant *packed = g_variant_ref_sink(order_pack(&order));
    order_clear(&order);
    return packed;
}

void deal_together(const struct seat *seat, const struct dealer *dealer, const GArray *jobs)
{
    for (size_t i = 0; !cluster_max(seat->cluster, atomic_load(seat->interrupt) != 0); i++) {
        bool has_job = dealer && i < jobs->len && dealer->goes_on(dealer->context, 1);
        g_autoptr(GVariant) own =
            has_job ? packed_order(dealer, g_array_index(jobs, uint32_t, i)) : NULL;
        g_autoptr(GVariant) packed = share_variant(seat->cluster, 0, own);
        if (!packed) {
            return;
        }
        struct order order = order_unpack(packed);
        uint64_t bytes = order.limits.bytes;
        order_confine(&order, seat->capacity.cores, seat->capacity.bytes);
        bool has_own_memory = !cluster_max(seat->cluster, order.limits.bytes != bytes);
        struct job_outcome outcome = joint_run(seat, dealer, order);
        if (dealer) {
            settle_together(dealer, order.job, has_own_memory, outcome);
        }
    }
}
