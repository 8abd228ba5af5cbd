/* Instant 0 is the start, instant i that of the action into state i, and the last is the end. */
#include "core/reduce/local_path.h"

#include "core/model/grouping.h"

#include <stdlib.h>

/* The time of `later` minus that of `earlier` is within the bound. */
struct gap {
    uint32_t later, earlier;
    dbm_bound bound;
};

struct instant {
    int64_t time;
    uint32_t number, party_count;
    const struct move **parties;
};

struct clock_history {
    uint32_t set_at;
    int32_t value, ceiling;
};

struct lifter {
    struct batch batch; /* has room for one state */
    const struct timelines *timelines;
    const struct system *system;
    struct pool *pool;
    struct local_zones *zones;
    struct expander *expander;
    struct search_path *path;
    struct instant *instants;
    uint32_t now;
    bool is_found;

    GArray *gaps;
    struct clock_history *clocks;
    uint32_t last_met[MOST_TIMELINES];
    uint64_t paused;
};

static void add_gap(struct lifter *self, uint32_t later, uint32_t earlier, dbm_bound bound)
{
    g_array_append_vals(self->gaps, &(struct gap){later, earlier, bound}, 1);
}

static void require(struct lifter *self, uint64_t meeting, struct clock_atom atom)
{
    const struct clock_history *clock = &self->clocks[atom_clock(atom)];
    if (!(meeting >> self->timelines->of_clock[atom_clock(atom)] & 1)) {
        return;
    }
    if (atom_is_upper(atom)) {
        add_gap(self, self->now, clock->set_at, atom.bound - 2 * (dbm_bound)clock->value);
    } else {
        add_gap(self, clock->set_at, self->now, atom.bound + 2 * (dbm_bound)clock->value);
    }
}

/* The timelines come to this instant within their invariants, and the atoms hold there. */
static void add_meeting(struct lifter *self, uint64_t meeting, const struct atom_stack *atoms)
{
    for (uint64_t rest = meeting; rest; rest &= rest - 1) {
        uint32_t *last = &self->last_met[__builtin_ctzll(rest)];
        add_gap(self, *last, self->now, DBM_ZERO);
        if (self->paused & rest & -rest) {
            add_gap(self, self->now, *last, DBM_ZERO);
        }
        *last = self->now;
    }
    for (uint32_t clock = 1; clock < self->system->network->clock_count; clock++) {
        if (self->clocks[clock].ceiling != NO_CEILING) {
            require(self, meeting, clock_atom(clock, true, self->clocks[clock].ceiling));
        }
    }
    for (size_t i = 0; i < atoms->count; i++) {
        require(self, meeting, atoms->items[i]);
    }
}

static void note_step(struct lifter *self, const struct expander *expander)
{
    const struct clock_step *step = &expander->step;
    if (self->now > 0) {
        add_meeting(self, local_zones_meeting(self->zones), &expander->atoms);
        self->instants[self->now] = (struct instant){
            0, self->now, expander->party_count,
            pool_copy(self->pool, expander->parties, expander->party_count * sizeof(void *))};
    }
    for (size_t i = 0; i < step->assignment_count; i++) {
        self->clocks[step->assignments[i].clock] =
            (struct clock_history){self->now, step->assignments[i].value, NO_CEILING};
    }
    for (uint32_t clock = 1; clock < self->system->network->clock_count; clock++) {
        self->clocks[clock].ceiling =
            subject_limits(&self->system->subjects[clock], expander->target).ceiling;
    }
    for (size_t i = 0; i < step->ceiling_count; i++) {
        int32_t *ceiling = &self->clocks[atom_clock(step->ceilings[i])].ceiling;
        *ceiling = MIN(*ceiling, step->ceilings[i].bound);
    }
    self->paused = timelines_paused(self->timelines, expander->target);
}

static bool match_local_state(struct batch *batch)
{
    struct lifter *self = (struct lifter *)batch;
    batch->next = batch->limit;
    const struct successor *found = batch_slot(batch);
    const struct successor *wanted = self->path->states[self->now];
    self->is_found =
        found->signature_bytes == wanted->signature_bytes &&
        memcmp(found->words, wanted->words,
               self->system->key_words * sizeof(uint64_t) + found->signature_bytes) == 0;
    if (self->is_found) {
        note_step(self, local_zones_expander(self->zones));
    }
    return !self->is_found;
}

static bool collect_gaps(struct lifter *self, const struct atom_stack *atoms)
{
    self->batch.drain = match_local_state;
    for (self->now = 0; self->now < self->path->length; self->now++) {
        const uint64_t *key = self->now ? self->path->states[self->now - 1]->words : NULL;
        self->is_found = false;
        local_zones_expand(self->zones, key, key ? key + self->system->key_words : NULL,
                           &self->batch);
        if (!self->is_found) {
            return false;
        }
    }
    add_meeting(self, timelines_all(self->timelines), atoms);
    return true;
}

/* The earliest times, in so many ticks to the unit that a strict bound can be missed by one. */
static bool find_times(struct lifter *self)
{
    size_t count = self->path->length + 1;
    const struct gap *gaps = (const struct gap *)self->gaps->data;
    struct grouping by_later =
        grouping_new(self->pool, &gaps->later, sizeof *gaps, self->gaps->len, count);
    bool *is_settled = POOL_NEW(self->pool, bool, count);
    bool has_moved = true;
    for (size_t round = 0; has_moved && round <= count + 1; round++) {
        has_moved = false;
        for (size_t i = 0; i < 2 * count; i++) {
            size_t later = i < count ? i : 2 * count - 1 - i;
            size_t end = is_settled[later] ? 0 : by_later.starts[later + 1];
            is_settled[later] = true;
            for (size_t k = by_later.starts[later]; k < end; k++) {
                struct gap gap = gaps[by_later.items[k]];
                int64_t least = self->instants[later].time -
                                dbm_constant(gap.bound) * (int64_t)(count + 1) +
                                !dbm_is_weak(gap.bound);
                if (self->instants[gap.earlier].time < least) {
                    self->instants[gap.earlier].time = least;
                    is_settled[gap.earlier] = false;
                    has_moved = true;
                }
            }
        }
    }
    return !has_moved;
}

static int by_time(const void *left, const void *right)
{
    const struct instant *a = left;
    const struct instant *b = right;
    if (a->time != b->time) {
        return a->time < b->time ? -1 : 1;
    }
    return (a->number > b->number) - (a->number < b->number);
}

static bool has_same_locations(const struct system *system, const uint64_t *a, const uint64_t *b)
{
    bool has = true;
    for (size_t p = 0; p < system->network->process_count; p++) {
        has &= runner_site(&system->runners[p], a) == runner_site(&system->runners[p], b);
    }
    return has;
}

/* A local state is longer than any of the system's, so it can be overwritten. */
static bool match_action(struct batch *batch)
{
    struct lifter *self = (struct lifter *)batch;
    batch->next = batch->limit;
    const struct successor *found = batch_slot(batch);
    const struct instant *wanted = &self->instants[self->now];
    struct successor *state = self->path->states[self->now];
    self->is_found = self->now == 0 ? has_same_locations(self->system, found->words, state->words)
                                    : self->expander->party_count == wanted->party_count &&
                                          memcmp(self->expander->parties, wanted->parties,
                                                 wanted->party_count * sizeof(void *)) == 0;
    if (self->is_found) {
        memcpy(state, found, successor_bytes(found, self->system->key_words));
    }
    return !self->is_found;
}

static bool take_in_order(struct lifter *self)
{
    qsort(self->instants, self->path->length, sizeof *self->instants, by_time);
    self->batch.drain = match_action;
    for (self->now = 0; self->is_found && self->now < self->path->length; self->now++) {
        self->is_found = false;
        expander_continue(self->expander, self->now ? self->path->states[self->now - 1] : NULL,
                          &self->batch);
    }
    return self->is_found;
}

bool local_path_lift(const struct timelines *timelines, const struct lifetimes *lifetimes,
                     enum simd simd, const struct atom_stack *atoms, struct search_path *path)
{
    const struct system *system = timelines->system;
    struct pool *pool = pool_new();
    char *room = pool_alloc(pool, system_successor_room(system) +
                                      local_zones_max_signature_bytes(timelines));
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(struct gap));
    struct lifter self = {
        .batch = {.next = room, .limit = room},
        .timelines = timelines,
        .system = system,
        .pool = pool,
        .zones = local_zones_new(timelines, lifetimes, simd),
        .expander = expander_new(system, simd),
        .path = path,
        .instants = POOL_NEW(pool, struct instant, path->length + 1),
        .gaps = gaps,
        .clocks = POOL_NEW(pool, struct clock_history, system->network->clock_count),
    };
    bool is_lifted = collect_gaps(&self, atoms) && find_times(&self) && take_in_order(&self);
    expander_free(self.expander);
    local_zones_free(self.zones);
    pool_free(pool);
    return is_lifted;
}
