#include "core/trace/timing.h"

#include <string.h>

#define NO_TERM UINT32_MAX

/* Lists share their tails, so copying a clock takes no time. */
struct listed_term {
    struct time_term term;
    uint32_t next;
};

/* A clock reads offset + its terms, plus the present time if it is running. */
struct reading {
    int64_t offset;
    uint32_t terms;
    bool is_running;
};

struct timing {
    struct schedule schedule;
    size_t clock_count;
    struct reading *readings;
    dbm_bound *ceilings;
    bool *is_stopped;
    GArray *listed, *gathered, *assigned;
    size_t effort; /* the constraints of all the schedules solved */
};

void timing_set_manner(struct timing *timing, struct schedule_manner manner)
{
    timing->schedule.manner = manner;
}

uint32_t timing_now(const struct timing *timing)
{
    return (uint32_t)timing->schedule.instant_count - 1;
}

static void set_running(struct timing *self, struct reading *reading, bool is_running)
{
    if (reading->is_running != is_running) {
        struct listed_term item = {{timing_now(self), is_running ? -1 : 1}, reading->terms};
        reading->terms = self->listed->len;
        reading->is_running = is_running;
        g_array_append_val(self->listed, item);
    }
}

struct timing *timing_new(size_t clock_count)
{
    struct timing *self = g_new(struct timing, 1);
    *self = (struct timing){
        .schedule = schedule_new(),
        .clock_count = clock_count,
        .readings = g_new(struct reading, clock_count),
        .ceilings = g_new(dbm_bound, clock_count),
        .is_stopped = g_new0(bool, clock_count),
        .listed = g_array_new(FALSE, FALSE, sizeof(struct listed_term)),
        .gathered = g_array_new(FALSE, FALSE, sizeof(struct time_term)),
        .assigned = g_array_new(FALSE, FALSE, sizeof(struct reading)),
    };
    for (size_t i = 0; i < clock_count; i++) {
        self->readings[i] = (struct reading){.terms = NO_TERM};
        self->ceilings[i] = DBM_INFINITY;
    }
    return self;
}

void timing_free(struct timing *timing)
{
    schedule_free(&timing->schedule);
    g_free(timing->readings);
    g_free(timing->ceilings);
    g_free(timing->is_stopped);
    g_array_unref(timing->listed);
    g_array_unref(timing->gathered);
    g_array_unref(timing->assigned);
    g_free(timing);
}

void timing_wait(struct timing *timing)
{
    for (size_t i = 1; i < timing->clock_count; i++) {
        set_running(timing, &timing->readings[i], !timing->is_stopped[i]);
    }
    timing->schedule.instant_count++;
}

static void gather(struct timing *self, const struct reading *reading, int32_t sign)
{
    if (reading->is_running) {
        g_array_append_vals(self->gathered, &(struct time_term){timing_now(self), sign}, 1);
    }
    for (uint32_t i = reading->terms; i != NO_TERM;) {
        struct listed_term item = g_array_index(self->listed, struct listed_term, i);
        item.term.factor *= sign;
        g_array_append_val(self->gathered, item.term);
        i = item.next;
    }
}

static struct time_constraint phrase(struct timing *self, struct clock_test test)
{
    const struct reading *first = &self->readings[test.first];
    const struct reading *second = &self->readings[test.second];
    g_array_set_size(self->gathered, 0);
    gather(self, first, 1);
    gather(self, second, -1);
    return schedule_phrase(&self->schedule, self->gathered,
                           test.bound + 2 * (second->offset - first->offset));
}

void timing_require(struct timing *timing, struct clock_test test)
{
    struct time_constraint constraint = phrase(timing, test);
    g_array_append_val(timing->schedule.constraints, constraint);
}

/* Clocks only grow, so a ceiling need be required only when it or the clock changes. */
static void require_ceiling(struct timing *self, uint32_t clock)
{
    if (self->ceilings[clock] != DBM_INFINITY) {
        timing_require(self, (struct clock_test){clock, 0, self->ceilings[clock]});
    }
}

void timing_apply(struct timing *timing, const struct clock_effect *effect)
{
    g_array_set_size(timing->assigned, 0);
    for (size_t i = 0; i < effect->assignment_count; i++) {
        struct reading reading = timing->readings[effect->assignments[i].source];
        reading.offset += effect->assignments[i].value;
        g_array_append_val(timing->assigned, reading);
        require_ceiling(timing, effect->assignments[i].clock);
    }
    for (size_t i = 0; i < effect->ceiling_count; i++) {
        require_ceiling(timing, effect->ceilings[i].first);
        timing->ceilings[effect->ceilings[i].first] = effect->ceilings[i].bound;
    }
    for (size_t i = 0; i < effect->assignment_count; i++) {
        timing->readings[effect->assignments[i].clock] =
            g_array_index(timing->assigned, struct reading, i);
    }
    memset(timing->is_stopped, false, timing->clock_count);
    for (size_t i = 0; i < effect->stopped_count; i++) {
        timing->is_stopped[effect->stopped[i]] = true;
    }
}

static bool lies_in(struct timing *self, const struct clock_box *box, mpq_t *times)
{
    size_t term_count = self->schedule.terms->len;
    bool holds = true;
    for (size_t i = 0; holds && i < box->count; i++) {
        holds = schedule_holds(&self->schedule, phrase(self, box->tests[i]), times);
    }
    g_array_set_size(self->schedule.terms, (guint)term_count);
    return holds;
}

static bool solve_outside(struct timing *self, const GArray *boxes, mpq_t *times);

/* Piece i fails test i and passes the ones before it. */
static bool leave_box(struct timing *self, const struct clock_box *box, const GArray *boxes,
                      mpq_t *times)
{
    GArray *constraints = self->schedule.constraints;
    guint height = constraints->len;
    bool is_solved = false;
    for (size_t i = 0; !is_solved && i < box->count; i++) {
        timing_require(self, clock_test_negated(box->tests[i]));
        is_solved = solve_outside(self, boxes, times);
        g_array_set_size(constraints, constraints->len - 1);
        timing_require(self, box->tests[i]);
    }
    g_array_set_size(constraints, height);
    return is_solved;
}

/* Branches only on the boxes that a solution falls into. */
static bool solve_outside(struct timing *self, const GArray *boxes, mpq_t *times)
{
    enum { MOST_EFFORT = 100 * 1000 };
    if ((self->schedule.manner.may_give_up && self->effort > MOST_EFFORT) ||
        !schedule_solve(&self->schedule, times)) {
        return false;
    }
    self->effort += self->schedule.constraints->len;
    for (size_t i = 0; i < boxes->len; i++) {
        const struct clock_box *box = &g_array_index(boxes, struct clock_box, i);
        if (lies_in(self, box, times)) {
            return leave_box(self, box, boxes, times);
        }
    }
    return true;
}

bool timing_solve(struct timing *timing, const GArray *avoided, const GArray *wanted, mpq_t *times)
{
    for (uint32_t clock = 1; clock < timing->clock_count; clock++) {
        require_ceiling(timing, clock);
    }
    if (!wanted) {
        return solve_outside(timing, avoided, times);
    }
    guint height = timing->schedule.constraints->len;
    bool is_solved = false;
    for (size_t i = 0; !is_solved && i < wanted->len; i++) {
        const struct clock_box *box = &g_array_index(wanted, struct clock_box, i);
        for (size_t k = 0; k < box->count; k++) {
            timing_require(timing, box->tests[k]);
        }
        is_solved = solve_outside(timing, avoided, times);
        g_array_set_size(timing->schedule.constraints, height);
    }
    return is_solved;
}
