/* Times are counted in ticks, of which a whole number make one unit, and `<` means a tick less.
 * With more ticks to the unit than instants, that loses no solution: a cycle of constraints has at
 * most one strict bound for each instant.
 *
 * Constraints are added one at a time to the earliest solution, and each pushes later only the
 * instants that it must. They come in the order of the run, so a push rarely goes far. */
#include "core/trace/schedule.h"

#include "parallel/hash.h"

typedef __int128 ticks;

/* How much pushing may be spent on making delays whole, for short traces that people will read. */
enum { ROUNDING_EFFORT = 2 * 1000 * 1000 };
enum { MOST_EFFORT = 20 * 1000 * 1000 };
#define NO_LINK UINT32_MAX

/* time[to] >= time[from] + gap, in the list of `from`. */
struct link {
    ticks gap;
    uint32_t from, to, next;
};

struct change {
    ticks old_time;
    uint32_t instant;
};

/* When a constraint is added. */
struct turn {
    uint64_t due;
    uint32_t place, constraint;
};

struct solver {
    const struct schedule *schedule;
    ticks unit;
    ticks *times;
    uint32_t *heads;
    size_t known; /* the instants that are linked so far */
    GArray *turns, *links;
    GArray *changes; /* to undo; the last ones are also the queue of instants to push from */
    bool *is_queued;
    size_t effort;
};

static void push_to(struct solver *self, uint32_t instant, ticks time)
{
    if (!self->is_queued[instant]) {
        g_array_append_vals(self->changes, &(struct change){self->times[instant], instant}, 1);
        self->is_queued[instant] = true;
    }
    self->times[instant] = time;
}

/* False if the link would push its own start, and so closes a cycle that no times satisfy. */
static bool add_link(struct solver *self, uint32_t from, uint32_t to, ticks gap)
{
    g_array_append_vals(self->links, &(struct link){gap, from, to, self->heads[from]}, 1);
    self->heads[from] = self->links->len - 1;
    const struct link *links = (const struct link *)self->links->data;
    size_t next = self->changes->len;
    if (self->times[to] < self->times[from] + gap) {
        push_to(self, to, self->times[from] + gap);
    }
    bool is_possible = true;
    for (; next < self->changes->len; next++) {
        uint32_t instant = g_array_index(self->changes, struct change, next).instant;
        self->is_queued[instant] = false;
        is_possible &= instant != from && instant != 0;
        for (uint32_t i = self->heads[instant]; is_possible && i != NO_LINK; i = links[i].next) {
            self->effort++;
            if (self->times[links[i].to] < self->times[instant] + links[i].gap) {
                push_to(self, links[i].to, self->times[instant] + links[i].gap);
            }
        }
    }
    return is_possible;
}

static void reach_instant(struct solver *self, size_t instant)
{
    for (; self->known <= instant; self->known++) {
        self->times[self->known] = 0;
        self->heads[self->known] = NO_LINK;
        if (self->known) {
            add_link(self, (uint32_t)self->known - 1, (uint32_t)self->known, 0);
        }
    }
}

static bool add_constraint(struct solver *self, struct time_constraint constraint)
{
    const struct time_term *terms = schedule_terms(self->schedule, constraint);
    bool is_upper = terms[1].factor > 0;
    reach_instant(self, terms[1].instant);
    g_array_set_size(self->changes, 0);
    return add_link(self, terms[is_upper].instant, terms[!is_upper].instant,
                    !dbm_is_weak(constraint.bound) - self->unit * dbm_constant(constraint.bound));
}

static struct turn turn_of(const struct schedule *schedule, uint32_t index, uint32_t now)
{
    enum { SHORT_SPAN = 16 };
    const struct time_term *terms = schedule_terms(schedule, schedule_constraint(schedule, index));
    uint32_t span = terms[1].instant - terms[0].instant;
    if (terms[0].factor < 0 || span < SHORT_SPAN) {
        return (struct turn){2 * (uint64_t)now, index, index};
    }
    uint32_t due = now | (UINT32_MAX >> __builtin_clz(span));
    return (struct turn){2 * (uint64_t)due + 1, (uint32_t)hash_key(&(uint64_t){index}, 1), index};
}

static int by_turn(const void *left, const void *right)
{
    const struct turn *a = left;
    const struct turn *b = right;
    if (a->due != b->due) {
        return a->due < b->due ? -1 : 1;
    }
    return (a->place > b->place) - (a->place < b->place);
}

/* A row of lower bounds on a clock that is seldom set could each push all the instants before it a
 * little further. So each waits for about as long as it spans. In the scrambled order that they
 * then come in, only logarithmically many are expected to push any one instant. */
static GArray *order_constraints(const struct schedule *schedule)
{
    GArray *turns = g_array_new(FALSE, FALSE, sizeof(struct turn));
    uint32_t now = 0;
    for (uint32_t i = 0; i < schedule->constraints->len; i++) {
        struct time_constraint constraint = schedule_constraint(schedule, i);
        if (constraint.term_count) {
            now = MAX(now, schedule_terms(schedule, constraint)[1].instant);
            struct turn turn = turn_of(schedule, i, now);
            g_array_append_val(turns, turn);
        }
    }
    g_array_sort(turns, by_turn);
    return turns;
}

static bool solve_in(struct solver *self, size_t unit)
{
    const struct schedule *schedule = self->schedule;
    self->unit = unit;
    self->known = self->effort = 0;
    g_array_set_size(self->links, 0);
    for (size_t i = 0; i < self->turns->len; i++) {
        uint32_t next = g_array_index(self->turns, struct turn, i).constraint;
        if (!add_constraint(self, schedule_constraint(schedule, next))) {
            return false;
        }
        if (schedule->manner.may_give_up && self->effort > MOST_EFFORT) {
            return false;
        }
    }
    reach_instant(self, schedule->instant_count - 1);
    return true;
}

static bool solve_coarsely(struct solver *self)
{
    enum { LAST_SMALL_UNIT = 4 };
    size_t finest = self->schedule->instant_count + 1;
    if (self->schedule->manner.is_fine) {
        return solve_in(self, finest);
    }
    if (solve_in(self, 1)) {
        return true;
    }
    if (!solve_in(self, finest)) {
        return false;
    }
    for (size_t unit = 2; !solve_in(self, MIN(unit, finest));) {
        unit += unit < LAST_SMALL_UNIT ? 1 : unit;
    }
    return true;
}

static void undo(struct solver *self, size_t link_count)
{
    for (size_t i = self->changes->len; i-- > 0;) {
        struct change change = g_array_index(self->changes, struct change, i);
        self->times[change.instant] = change.old_time;
    }
    for (size_t i = self->links->len; i-- > link_count;) {
        struct link link = g_array_index(self->links, struct link, i);
        self->heads[link.from] = link.next;
    }
    g_array_set_size(self->links, (guint)link_count);
}

static bool fix_delay(struct solver *self, uint32_t instant, ticks delay)
{
    size_t link_count = self->links->len;
    g_array_set_size(self->changes, 0);
    bool is_possible =
        add_link(self, instant - 1, instant, delay) && add_link(self, instant, instant - 1, -delay);
    if (!is_possible) {
        undo(self, link_count);
    }
    return is_possible;
}

static void round_delays(struct solver *self)
{
    self->effort = 0;
    for (uint32_t i = 1; self->unit > 1 && i < self->known && self->effort < ROUNDING_EFFORT; i++) {
        ticks delay = self->times[i] - self->times[i - 1];
        ticks whole = delay - delay % self->unit;
        if (!fix_delay(self, i, whole)) {
            fix_delay(self, i, whole + self->unit);
        }
    }
}

static void read_times(const struct solver *self, mpq_t *times)
{
    for (size_t i = 0; i < self->known; i++) {
        mpz_import(mpq_numref(times[i]), 1, 1, sizeof(ticks), 0, 0, &self->times[i]);
        mpz_set_ui(mpq_denref(times[i]), (unsigned long)self->unit);
        mpq_canonicalize(times[i]);
    }
}

bool schedule_solve_differences(const struct schedule *schedule, mpq_t *times)
{
    size_t count = schedule->instant_count;
    struct solver self = {
        .schedule = schedule,
        .times = g_new0(ticks, count),
        .heads = g_new0(uint32_t, count),
        .turns = order_constraints(schedule),
        .links = g_array_new(FALSE, FALSE, sizeof(struct link)),
        .changes = g_array_new(FALSE, FALSE, sizeof(struct change)),
        .is_queued = g_new0(bool, count),
    };
    bool is_solved = solve_coarsely(&self);
    if (is_solved && !schedule->manner.is_fine) {
        round_delays(&self);
    }
    if (is_solved) {
        read_times(&self, times);
    }
    g_free(self.times);
    g_free(self.heads);
    g_array_unref(self.turns);
    g_array_unref(self.links);
    g_array_unref(self.changes);
    g_free(self.is_queued);
    return is_solved;
}
