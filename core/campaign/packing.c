#include "core/campaign/packing.h"

/* How many waiting jobs are tried for a gap. */
enum { LOOKAHEAD = 256 };

struct claim {
    unsigned rank;
    struct capacity taken;
    bool wants_whole_rank;
};

struct packing {
    const struct plan *plan;
    struct claim *claims; /* by job */
    GQueue waiting;
    size_t running;

    unsigned rank_count, next_rank;
    struct capacity *whole, *free;
    uint64_t most_bytes;
};

struct packing *packing_new(const struct plan *plan, const struct capacity *ranks, unsigned count)
{
    struct packing *self = g_new(struct packing, 1);
    *self = (struct packing){plan, g_new0(struct claim, plan->count), .rank_count = count,
                             .whole = g_memdup2(ranks, count * sizeof *ranks),
                             .free = g_memdup2(ranks, count * sizeof *ranks)};
    for (unsigned rank = 0; rank < count; rank++) {
        self->most_bytes = MAX(self->most_bytes, ranks[rank].bytes);
    }
    return self;
}

void packing_free(struct packing *self)
{
    g_queue_clear(&self->waiting);
    g_free(self->claims);
    g_free(self->whole);
    g_free(self->free);
    g_free(self);
}

void packing_add(struct packing *self, uint32_t job)
{
    g_queue_push_tail(&self->waiting, GUINT_TO_POINTER(job));
}

size_t packing_running(const struct packing *self)
{
    return self->running;
}

static struct capacity need_on(const struct packing *self, uint32_t number, unsigned rank)
{
    const struct job *job = &self->plan->jobs[number];
    struct capacity whole = self->whole[rank];
    bool takes_all = job->is_distributed && !job->limits.threads;
    unsigned cores = takes_all ? whole.cores : CLAMP(job->limits.threads, 1, whole.cores);
    uint64_t bytes = job->limits.bytes;
    if (!bytes) {
        bytes = self->claims[number].wants_whole_rank || cores == whole.cores
                    ? UINT64_MAX
                    : MAX(whole.bytes / whole.cores * cores, 1);
    }
    /* Equal machines differ a little in what they have free. */
    bool is_among_largest = whole.bytes >= self->most_bytes - self->most_bytes / 8;
    bool takes_what_there_is =
        is_among_largest || (!job->limits.bytes && !self->claims[number].wants_whole_rank);
    return (struct capacity){cores, takes_what_there_is ? MIN(bytes, whole.bytes) : bytes};
}

static bool place_on(struct packing *self, unsigned rank, struct placing *placing)
{
    struct capacity *free = &self->free[rank];
    GList *link = free->cores ? self->waiting.head : NULL;
    for (unsigned tried = 0; link && tried < LOOKAHEAD; tried++, link = link->next) {
        uint32_t job = GPOINTER_TO_UINT(link->data);
        struct capacity need = need_on(self, job, rank);
        if (need.cores <= free->cores && need.bytes <= free->bytes) {
            g_queue_delete_link(&self->waiting, link);
            free->cores -= need.cores;
            free->bytes -= need.bytes;
            self->claims[job].rank = rank;
            self->claims[job].taken = need;
            self->running++;
            struct job_limits limits = self->plan->jobs[job].limits;
            limits.threads = limits.threads ? limits.threads : need.cores;
            limits.bytes = need.bytes;
            *placing = (struct placing){job, rank, limits};
            return true;
        }
    }
    return false;
}

bool packing_next(struct packing *self, struct placing *placing)
{
    for (unsigned tried = 0; tried < self->rank_count; tried++) {
        unsigned rank = self->next_rank;
        self->next_rank = (rank + 1) % self->rank_count;
        if (place_on(self, rank, placing)) {
            return true;
        }
    }
    return false;
}

enum shortage packing_release(struct packing *self, uint32_t job, bool ran_out_of_memory)
{
    struct claim *claim = &self->claims[job];
    self->free[claim->rank].cores += claim->taken.cores;
    self->free[claim->rank].bytes += claim->taken.bytes;
    self->running--;
    uint64_t limit = self->plan->jobs[job].limits.bytes;
    if (!ran_out_of_memory || claim->taken.bytes == limit) {
        return SHORTAGE_NONE;
    }
    if (limit || claim->wants_whole_rank || claim->taken.bytes == self->most_bytes) {
        return SHORTAGE_MACHINE;
    }
    claim->wants_whole_rank = true;
    packing_add(self, job);
    return SHORTAGE_RETRIED;
}
