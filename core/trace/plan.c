#include "core/trace/plan.h"

#include "core/semantics/atoms.h"
#include "core/trace/replay.h"
#include "core/trace/timing.h"

/* A loop is unrolled until it closes, but to no more steps than this. */
enum { FIRST_ROUNDS = 4, MAX_PACED_STEPS = 1 << 12, MAX_UNROLLED_STEPS = 1 << 18 };

struct event {
    enum { EVENT_WAIT, EVENT_TEST, EVENT_STEP } kind;
    union {
        struct clock_test test;
        struct {
            struct action action; /* without parties for the initial state */
            const struct clock_effect *effect;
        };
    };
};

struct plan {
    const struct system *system;
    struct expander *expander;
    struct pool *pool;
    GArray *events;
    uint32_t *start;
    size_t step_count;
    bool is_lost, is_tentative, needs_action;

    struct plan_mark loop;
    GArray *tests;      /* the client's own, which no replay will make */
    size_t clock_count; /* with the watches */

    /* The state that the last step led to. */
    struct successor *state;
    dbm_bound *ceilings;
    const struct clock_effect *effect;
    bool may_delay;
};

struct plan *plan_new(const struct system *system, enum simd simd)
{
    struct pool *pool = pool_new();
    struct plan *plan = POOL_NEW(pool, struct plan, 1);
    *plan = (struct plan){
        .system = system,
        .expander = expander_new(system, simd),
        .pool = pool,
        .events = g_array_new(FALSE, FALSE, sizeof(struct event)),
        .start = POOL_NEW(pool, uint32_t, system->network->process_count),
        .tests = g_array_new(FALSE, FALSE, sizeof(struct clock_test)),
        .clock_count = system->network->clock_count,
        .state = pool_alloc(pool, system_successor_room(system)),
        .ceilings = POOL_NEW(pool, dbm_bound, system->network->clock_count),
    };
    for (size_t i = 0; i < system->network->clock_count; i++) {
        plan->ceilings[i] = DBM_INFINITY;
    }
    return plan;
}

void plan_free(struct plan *plan)
{
    expander_free(plan->expander);
    g_array_unref(plan->events);
    g_array_unref(plan->tests);
    pool_free(plan->pool);
}

static void add_test(struct plan *self, struct clock_test test)
{
    g_array_append_vals(self->events, &(struct event){EVENT_TEST, .test = test}, 1);
}

void plan_require(struct plan *plan, struct clock_test test)
{
    add_test(plan, test);
    size_t last_clock = MAX(test.first, test.second);
    plan->clock_count = MAX(plan->clock_count, last_clock + 1);
    if (last_clock < plan->system->network->clock_count) {
        g_array_append_val(plan->tests, test);
    }
}

static const struct clock_effect *restart_of(struct plan *plan, uint32_t watch)
{
    struct clock_effect *effect = POOL_NEW(plan->pool, struct clock_effect, 1);
    struct clock_assignment restart = {watch, 0, 0};
    *effect = (struct clock_effect){.assignments = pool_copy(plan->pool, &restart, sizeof restart),
                                    .assignment_count = 1};
    if (plan->effect) {
        effect->stopped = plan->effect->stopped;
        effect->stopped_count = plan->effect->stopped_count;
    }
    return effect;
}

void plan_restart_watch(struct plan *plan, uint32_t watch)
{
    g_array_append_vals(plan->events,
                        &(struct event){EVENT_STEP, .effect = restart_of(plan, watch)}, 1);
    plan->clock_count = MAX(plan->clock_count, watch + 1);
}

void plan_require_atoms(struct plan *plan, const struct atom_stack *atoms)
{
    for (size_t i = 0; i < atoms->count; i++) {
        plan_require(plan, clock_test_of_atom(atoms->items[i]));
    }
}

void plan_require_action(struct plan *plan)
{
    plan->needs_action = true;
}

void plan_wait(struct plan *plan)
{
    if (plan->may_delay) {
        g_array_append_vals(plan->events, &(struct event){.kind = EVENT_WAIT}, 1);
    }
}

struct plan_mark plan_mark(const struct plan *plan)
{
    return (struct plan_mark){plan->events->len, plan->step_count, plan->tests->len};
}

void plan_begin_loop_at(struct plan *plan, struct plan_mark mark)
{
    plan->loop = mark;
    g_array_remove_range(plan->tests, 0, (guint)mark.tests);
}

void plan_make_tentative(struct plan *plan)
{
    plan->is_tentative = true;
}

void plan_begin_loop(struct plan *plan)
{
    plan_begin_loop_at(plan, plan_mark(plan));
}

static void note_ceilings(struct plan *self, const struct expander *expander,
                          struct clock_effect *effect)
{
    size_t clock_count = self->system->network->clock_count;
    int32_t *ceilings = g_new(int32_t, clock_count);
    for (uint32_t i = 1; i < clock_count; i++) {
        ceilings[i] = subject_limits(&self->system->subjects[i], expander->target).ceiling;
    }
    for (size_t i = 0; i < expander->ceilings.count; i++) {
        struct clock_atom atom = expander->ceilings.items[i];
        ceilings[atom_clock(atom)] = MIN(ceilings[atom_clock(atom)], atom.bound);
    }
    struct clock_test *changes = NULL;
    for (uint32_t i = 1; i < clock_count; i++) {
        dbm_bound ceiling = ceilings[i] == NO_CEILING ? DBM_INFINITY : ceilings[i];
        if (ceiling != self->ceilings[i]) {
            self->ceilings[i] = ceiling;
            *POOL_APPEND(self->pool, changes, effect->ceiling_count) =
                (struct clock_test){i, 0, ceiling};
        }
    }
    effect->ceilings = changes;
    g_free(ceilings);
}

static struct action action_of(struct plan *self, const struct expander *expander)
{
    struct party *parties = POOL_NEW(self->pool, struct party, expander->party_count);
    for (size_t i = 0; i < expander->party_count; i++) {
        parties[i] = (struct party){expander->parties[i]->process, expander->parties[i]->edge};
    }
    return (struct action){parties, expander->party_count};
}

void plan_take(struct plan *plan, const struct expander *expander, const struct successor *to)
{
    const struct system *system = plan->system;
    const struct machine *machine = &expander->machine;
    struct clock_effect *effect = POOL_NEW(plan->pool, struct clock_effect, 1);
    *effect = (struct clock_effect){
        .assignments = pool_copy(plan->pool, machine->assignments,
                                 machine->assignment_count * sizeof *machine->assignments),
        .assignment_count = machine->assignment_count,
        .stopped = pool_copy(plan->pool, expander->stopped,
                             expander->step.stopped_count * sizeof *expander->stopped),
        .stopped_count = expander->step.stopped_count,
    };
    note_ceilings(plan, expander, effect);
    for (size_t i = 0; i < expander->atoms.count; i++) {
        add_test(plan, clock_test_of_atom(expander->atoms.items[i]));
    }
    struct event step = {EVENT_STEP, .effect = effect};
    if (plan->effect) {
        step.action = action_of(plan, expander);
        plan->step_count++;
    }
    for (size_t p = 0; !plan->effect && p < system->network->process_count; p++) {
        plan->start[p] = field_bits(&system->runners[p].location, expander->target);
    }
    g_array_append_val(plan->events, step);
    memmove(plan->state, to, successor_bytes(to, system->key_words));
    plan->effect = effect;
    plan->may_delay = expander->step.delays;
}

struct matcher {
    struct batch batch;
    struct plan *plan;
    const struct successor *wanted;
    bool is_found;
};

static bool match_successor(struct batch *batch)
{
    struct matcher *self = (struct matcher *)batch;
    batch->next = batch->limit;
    const struct successor *found = batch_slot(batch);
    size_t key_bytes = sizeof(uint64_t) * self->plan->system->key_words;
    self->is_found =
        found->signature_bytes <= self->wanted->signature_bytes &&
        memcmp(found->words, self->wanted->words, key_bytes + found->signature_bytes) == 0;
    if (self->is_found) {
        plan_take(self->plan, self->plan->expander, found);
    }
    return !self->is_found;
}

void plan_step(struct plan *plan, const struct successor *from, const struct successor *to)
{
    char *room = (char *)plan->state;
    struct matcher matcher = {{room, room, .drain = match_successor}, plan, to, false};
    expander_continue(plan->expander, from, &matcher.batch);
    plan->is_lost |= !matcher.is_found;
}

void plan_require_failure(struct plan *plan)
{
    char *room = g_malloc(system_successor_room(plan->system));
    const uint64_t *key = plan->state->words;
    if (!plan->is_lost) {
        expander_expand(plan->expander, key, key + plan->system->key_words,
                        &(struct batch){room, room, .drain = batch_discard});
        plan_require_atoms(plan, &plan->expander->failure_atoms);
    }
    g_free(room);
}

static bool is_running(const struct plan *self, uint32_t clock)
{
    bool runs = self->may_delay;
    for (size_t i = 0; i < self->effect->stopped_count; i++) {
        runs &= self->effect->stopped[i] != clock;
    }
    return runs;
}

/* Where the last state can wait for the atoms to hold: each lower bound must be met before any
 * upper bound is passed. */
static struct clock_box past_of(struct plan *self, const struct atom_stack *atoms)
{
    size_t clock_count = self->system->network->clock_count;
    g_autofree dbm_bound *uppers = g_memdup2(self->ceilings, clock_count * sizeof *uppers);
    struct clock_test *tests = NULL;
    size_t count = 0;
    for (size_t i = 0; i < atoms->count; i++) {
        struct clock_test test = clock_test_of_atom(atoms->items[i]);
        if (test.first || !is_running(self, test.second)) {
            *POOL_APPEND(self->pool, tests, count) = test;
            uppers[test.first] = MIN(uppers[test.first], test.bound);
        }
    }
    for (size_t i = 0; i < atoms->count; i++) {
        struct clock_test lower = clock_test_of_atom(atoms->items[i]);
        for (uint32_t y = 1; lower.second && is_running(self, lower.second) && y < clock_count;
             y++) {
            if (uppers[y] != DBM_INFINITY && is_running(self, y)) {
                *POOL_APPEND(self->pool, tests, count) =
                    (struct clock_test){y, lower.second, dbm_add(uppers[y], lower.bound)};
            }
        }
    }
    return (struct clock_box){tests, count};
}

struct live_boxes {
    struct plan *plan;
    GArray *boxes;
};

static bool note_live_box(struct expander *expander)
{
    struct live_boxes *self = expander->context;
    uint32_t height = expander->atoms.count;
    if (expander_apply(expander) == OUTCOME_TAKEN && expander_require_ceilings(expander)) {
        struct clock_box box = past_of(self->plan, &expander->atoms);
        g_array_append_val(self->boxes, box);
    }
    expander->atoms.count = height;
    return true;
}

/* For each action of the last state, where it is possible now or after a delay. */
static void add_live_boxes(struct plan *self, GArray *boxes)
{
    const uint64_t *key = self->state->words;
    expander_load(self->expander, key, key + self->system->key_words);
    self->expander->context = &(struct live_boxes){self, boxes};
    expander_each_action(self->expander, note_live_box);
}

/* Where time can still pass: strictly below every ceiling. */
static void add_waiting_box(struct plan *self, GArray *boxes)
{
    struct clock_test *tests = NULL;
    size_t count = 0;
    for (uint32_t i = 1; i < self->system->network->clock_count; i++) {
        if (self->ceilings[i] != DBM_INFINITY && is_running(self, i)) {
            *POOL_APPEND(self->pool, tests, count) =
                (struct clock_test){i, 0, dbm_strict(dbm_constant(self->ceilings[i]))};
        }
    }
    g_array_append_vals(boxes, &(struct clock_box){tests, count}, 1);
}

struct timed_action {
    struct action action;
    uint32_t instant;
};

static void follow_events(const struct plan *self, size_t first, struct timing *timing,
                          GArray *actions)
{
    for (size_t i = first; i < self->events->len; i++) {
        const struct event *event = &g_array_index(self->events, struct event, i);
        if (event->kind == EVENT_WAIT) {
            timing_wait(timing);
        } else if (event->kind == EVENT_TEST) {
            timing_require(timing, event->test);
        } else {
            timing_apply(timing, event->effect);
            struct timed_action timed = {event->action, timing_now(timing)};
            g_array_append_vals(actions, &timed, event->action.party_count > 0);
        }
    }
}

static void write_steps(struct trace *trace, const GArray *actions, mpq_t *times, uint32_t last)
{
    uint32_t previous = 0;
    for (size_t i = 0; i < actions->len; i++) {
        const struct timed_action *timed = &g_array_index(actions, struct timed_action, i);
        mpq_sub(trace->final_delay, times[timed->instant], times[previous]);
        trace_append(trace, trace->final_delay, timed->action);
        previous = timed->instant;
    }
    mpq_sub(trace->final_delay, times[last], times[previous]);
}

/* With simple delays, a clock that the loop does not reset may take very many rounds to pass its
 * limit. The later rounds can instead take so little time that it stays in its region, or so much
 * that it passes at once. That must be over well before the middle, where the last try at closing
 * the loop starts. Strict bounds can also move a clock on by a whole unit in each round, which fine
 * delays do not. */
enum pace { PACE_FREE, PACE_BRIEF, PACE_LONG, PACE_FINE };

static void follow_rounds(struct plan *self, size_t rounds, enum pace pace, struct timing *timing,
                          GArray *actions)
{
    uint32_t watch = (uint32_t)self->clock_count;
    for (size_t round = 0; round < rounds; round++) {
        if (pace != PACE_FREE && round == (pace == PACE_LONG ? 1 : rounds / 4)) {
            timing_apply(timing, restart_of(self, watch));
        }
        if (pace == PACE_LONG && round == 1 + rounds / 4) {
            timing_require(timing, (struct clock_test){
                                       0, watch, dbm_weak(-self->system->largest_constant - 1)});
        }
        follow_events(self, round ? self->loop.events : 0, timing, actions);
    }
    if (pace == PACE_BRIEF) {
        timing_require(timing, (struct clock_test){watch, 0, dbm_strict(1)});
    }
}

/* Fills the trace's steps, with the loop taken `rounds` times. */
static bool find_delays(struct plan *self, struct trace *trace, size_t rounds, enum pace pace)
{
    g_autoptr(GArray) actions = g_array_new(FALSE, FALSE, sizeof(struct timed_action));
    g_autoptr(GArray) avoided = g_array_new(FALSE, FALSE, sizeof(struct clock_box));
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct clock_box));
    if (self->needs_action) {
        add_live_boxes(self, wanted);
    }
    if (trace->ending == ENDING_TIME_LOCK && self->may_delay) {
        add_waiting_box(self, avoided);
    }
    if (trace_is_stuck(trace)) {
        add_live_boxes(self, avoided);
    }
    struct timing *timing = timing_new(self->clock_count + 1);
    timing_set_manner(timing, (struct schedule_manner){pace == PACE_FINE, rounds > FIRST_ROUNDS ||
                                                                              self->is_tentative});
    follow_rounds(self, rounds, pace, timing, actions);
    uint32_t last = timing_now(timing);
    mpq_t *times = rationals_new(last + 1);
    bool is_solved = timing_solve(timing, avoided, self->needs_action ? wanted : NULL, times);
    trace_truncate(trace, 0);
    if (is_solved) {
        write_steps(trace, actions, times, last);
    }
    rationals_free(times, last + 1);
    timing_free(timing);
    return is_solved;
}

static const char *const no_delays = "no delays fit its steps";

/* A cycle of zones holds a cycle of regions, but that may take several rounds. */
static const char *find_lasso(struct plan *self, struct trace *trace)
{
    size_t length = self->step_count - self->loop.steps;
    size_t most_steps = self->is_tentative ? MAX_PACED_STEPS : MAX_UNROLLED_STEPS;
    size_t rounds = FIRST_ROUNDS;
    do {
        enum pace last = rounds * length <= MAX_PACED_STEPS ? PACE_FINE : PACE_FREE;
        for (enum pace pace = PACE_FREE; pace <= last; pace++) {
            bool fits = find_delays(self, trace, rounds, pace);
            if (!fits && pace == PACE_FREE) {
                return no_delays;
            }
            if (fits && trace_close_loop(trace, rounds, length, self->tests)) {
                return NULL;
            }
        }
        rounds *= FIRST_ROUNDS;
    } while (length && rounds * length <= most_steps);
    return "the clocks of its loop do not come back to an equivalent state";
}

static const char *fill_trace(struct plan *self, struct trace *trace)
{
    if (self->is_lost) {
        return "no action leads from one of its states to the next";
    }
    if (trace->ending == ENDING_LOOP) {
        return find_lasso(self, trace);
    }
    return find_delays(self, trace, 1, PACE_FREE) ? NULL : no_delays;
}

struct trace *plan_solve(struct plan *plan, const struct network *network, enum trace_ending ending,
                         const struct expr *goal, char **why)
{
    struct trace *trace = trace_new(network);
    trace->ending = ending;
    memcpy(trace->start, plan->start, network->process_count * sizeof *trace->start);
    const char *failure = fill_trace(plan, trace);
    *why = failure ? g_strdup(failure) : trace_replay(trace, goal);
    if (*why) {
        trace_free(trace);
        return NULL;
    }
    return trace;
}
