#include "core/check/run_space.h"

#include "core/semantics/delay.h"
#include "core/semantics/memo.h"

/* With ticks, a signature ends with this: whether the action that led to it ticked. */
typedef uint32_t tick_lane;

struct worker {
    struct batch relay; /* always the next slot of `out` */
    const struct run_space *runs;
    const struct system *system;
    struct expander *expander;
    struct memo *memo;       /* NULL if the expander is asked about the source or its actions */
    struct reducer *reducer; /* or NULL */
    struct tester *tester;
    struct end_finder *ends;
    struct successor *between; /* a state that is not stored */
    struct run_stop stop;
    GArray *guard; /* struct clock_test */

    struct batch *out;
    uint32_t mark; /* for the successors that stay; 0 if the source is no vertex */
    tick_lane has_ticked;
};

static const void *signature_of(const struct worker *self, const struct successor *state)
{
    return state->words + self->system->key_words;
}

static enum outcome test(struct worker *self, const struct goal *goal, const uint64_t *key,
                         const void *signature)
{
    if (!goal) {
        return OUTCOME_TAKEN;
    }
    tester_load(self->tester, key, signature);
    return tester_test(self->tester, goal);
}

/* Notes a fault in `stop`. */
static bool holds(struct worker *self, const struct goal *goal, const uint64_t *key,
                  const void *signature)
{
    enum outcome outcome = test(self, goal, key, signature);
    self->stop.failed = outcome == OUTCOME_FAULT ? goal : self->stop.failed;
    return outcome == OUTCOME_TAKEN;
}

static bool commit(struct worker *self, uint32_t mark, tick_lane has_ticked)
{
    struct successor *state = batch_slot(self->out);
    state->level += mark;
    if (self->runs->ticks.clock) {
        memcpy((char *)signature_of(self, state) + state->signature_bytes, &has_ticked,
               sizeof has_ticked);
        state->signature_bytes += sizeof has_ticked;
    }
    return batch_commit(self->out, self->system->key_words);
}

/* Whether the run can still be in `stay` at the instant of the action being taken. */
static bool stays_until_action(struct worker *self)
{
    const struct expander *expander = self->expander;
    const struct expr *stay = self->runs->question->stay;
    if (self->mark != GRAPH_SUCCESSOR || !stay || !(stay->traits & TRAIT_CLOCK_TEST)) {
        return true;
    }
    g_array_set_size(self->guard, 0);
    for (size_t i = 0; i < expander->atoms.count; i++) {
        struct clock_test test = clock_test_of_atom(expander->atoms.items[i]);
        g_array_append_val(self->guard, test);
    }
    tester_load(self->tester, expander->source,
                (const char *)expander->zone - system_tag_bytes(self->system));
    return tester_test_where(self->tester, self->runs->stay, (struct clock_test *)self->guard->data,
                             self->guard->len) != OUTCOME_IMPOSSIBLE;
}

/* A predicate that fails here is reported when its state is expanded. */
static bool relay(struct batch *batch)
{
    struct worker *self = (struct worker *)batch;
    struct successor *state = batch_slot(self->out);
    if (self->reducer) {
        reducer_normalise(self->reducer, state);
    }
    bool stays =
        self->mark && stays_until_action(self) &&
        test(self, self->runs->stay, state->words, signature_of(self, state)) != OUTCOME_IMPOSSIBLE;
    bool is_needed = stays || (self->runs->entry && !self->has_ticked);
    bool goes_on = !is_needed || commit(self, stays ? self->mark : 0, self->has_ticked);
    batch->next = batch->limit = self->out->next;
    return goes_on;
}

static bool relay_goes_on(struct batch *batch)
{
    struct worker *self = (struct worker *)batch;
    bool goes_on = self->out->goes_on(self->out);
    batch->next = batch->limit = self->out->next;
    return goes_on;
}

/* Where the expander should write. */
static struct batch *direct(struct worker *self, struct batch *out, uint32_t mark,
                            tick_lane has_ticked)
{
    const struct run_space *runs = self->runs;
    self->out = out;
    self->mark = mark;
    self->has_ticked = has_ticked;
    self->relay = (struct batch){out->next, out->next, relay, out->goes_on ? relay_goes_on : NULL};
    bool is_relayed = self->reducer || runs->ticks.clock || (mark && (runs->entry || runs->stay));
    return is_relayed ? &self->relay : out;
}

static bool initial(void *context, struct batch *out)
{
    struct worker *self = context;
    return expander_initial(self->expander,
                            direct(self, out, self->runs->entry ? 0 : GRAPH_ROOT, 0));
}

/* Fills `between` with the state as it is after a tick, if there can be one. It is enough to tick
 * in the states of one recurring predicate. */
static bool tick(struct worker *self, const uint64_t *key, const void *signature)
{
    const struct run_space *runs = self->runs;
    struct ticks ticks = runs->ticks;
    if (!ticks.clock ||
        (runs->question->recurring_count && !holds(self, runs->recurring[0], key, signature))) {
        return false;
    }
    expander_load(self->expander, key, signature);
    return delay_after_test(self->expander, ticks_test(ticks), ticks.clock, self->between);
}

static bool expand_into(struct worker *self, const uint64_t *key, const void *signature,
                        struct batch *out)
{
    return self->memo ? memo_expand(self->memo, key, signature, out)
                      : expander_expand(self->expander, key, signature, out);
}

static bool expand_vertex(struct worker *self, const uint64_t *key, const void *signature,
                          struct batch *out)
{
    if (!holds(self, self->runs->stay, key, signature) ||
        !expand_into(self, key, signature, direct(self, out, GRAPH_SUCCESSOR, 0))) {
        return false;
    }
    self->stop.end = self->ends ? end_finder_test(self->ends) : END_NONE;
    if (self->stop.end != END_NONE) {
        return false;
    }
    return !tick(self, key, signature) ||
           expand_into(self, self->between->words, signature_of(self, self->between),
                       direct(self, out, GRAPH_SUCCESSOR, true));
}

/* Writes the part of a state where a run may start, if there is one. */
static bool find_root(struct worker *self, const uint64_t *key, const void *signature,
                      struct successor *root)
{
    const struct run_space *runs = self->runs;
    if (!holds(self, runs->entry, key, signature) || !holds(self, runs->stay, key, signature)) {
        return false;
    }
    expander_load(self->expander, key, signature);
    bool exists = delay_after_test(self->expander, runs->question->entry_test, 0, root);
    if (exists && self->reducer) {
        reducer_normalise(self->reducer, root);
    }
    return exists;
}

static bool expand_approach(struct worker *self, const uint64_t *key, const void *signature,
                            struct batch *out)
{
    self->out = out;
    if (find_root(self, key, signature, batch_slot(out)) &&
        (!commit(self, GRAPH_ROOT, false) || !self->runs->question->entry_test.second)) {
        return true;
    }
    return !self->stop.failed && expand_into(self, key, signature, direct(self, out, 0, false));
}

static bool expand(void *context, const uint64_t *key, const void *signature, struct batch *out)
{
    return graph_source_is_vertex(out) ? expand_vertex(context, key, signature, out)
                                       : expand_approach(context, key, signature, out);
}

static void *open_worker(void *shared)
{
    const struct run_space *runs = shared;
    const struct system *system = runs->timed.system;
    struct expander *expander = expander_new(system, runs->timed.simd);
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){
        .runs = runs,
        .system = system,
        .expander = expander,
        .memo = runs->question->recurring_count && !runs->stay ? memo_new(expander) : NULL,
        .reducer = runs->timed.reduction.symmetry
                       ? reducer_new(&runs->timed.reduction, expander, NULL)
                       : NULL,
        .tester = tester_new(system, runs->timed.simd),
        .ends = runs->question->recurring_count
                    ? NULL
                    : end_finder_new(expander, runs->time_locks, runs->timed.simd),
        .guard = g_array_new(FALSE, FALSE, sizeof(struct clock_test)),
        .between = g_malloc0(system_successor_room(system)),
    };
    return worker;
}

static void close_worker(void *context)
{
    struct worker *worker = context;
    if (worker->ends) {
        end_finder_free(worker->ends);
    }
    reducer_free(worker->reducer);
    tester_free(worker->tester);
    if (worker->memo) {
        memo_free(worker->memo);
    }
    expander_free(worker->expander);
    g_free(worker->between);
    g_array_unref(worker->guard);
    g_free(worker);
}

static const struct goal *compile(struct system *system, const struct expr *predicate)
{
    return predicate ? goal_new(system, predicate) : NULL;
}

void run_space_init(struct run_space *runs, struct system *system,
                    const struct run_question *question, enum time_locks time_locks,
                    struct ticks ticks, enum simd simd)
{
    *runs = (struct run_space){
        .question = question,
        .entry = compile(system, question->entry),
        .stay = compile(system, question->stay),
        .recurring = POOL_NEW(system->pool, const struct goal *, question->recurring_count),
        .time_locks = time_locks,
        .ticks = ticks,
    };
    for (size_t i = 0; i < question->recurring_count; i++) {
        runs->recurring[i] = goal_new(system, question->recurring[i]);
    }
    timed_space_init(&runs->timed, system, NULL, 0, simd);
}

struct graph_space run_space_graph(struct run_space *runs)
{
    struct space space = runs->timed.space;
    space.max_signature_bytes += sizeof(tick_lane);
    space.shared = runs;
    space.open = open_worker;
    space.close = close_worker;
    space.initial = initial;
    space.expand = expand;
    return (struct graph_space){space, runs->entry ? GRAPH_OF_MARKED_STATES : GRAPH_OF_STATES};
}

static bool has_ticked(const struct worker *self, const void *signature, size_t bytes)
{
    tick_lane lane = false;
    if (self->runs->ticks.clock) {
        memcpy(&lane, (const char *)signature + bytes - sizeof lane, sizeof lane);
    }
    return lane;
}

static bool is_in_set(void *context, const struct vertex *vertex, size_t set)
{
    struct worker *self = context;
    const void *signature = vertex->words + self->system->key_words;
    struct expander *expander = self->expander;
    if (set < self->runs->question->recurring_count) {
        return holds(self, self->runs->recurring[set], vertex->words, signature);
    }
    if (self->runs->ticks.clock) {
        return has_ticked(self, signature, vertex->signature_bytes);
    }
    expander_load(expander, vertex->words, signature);
    return expander_may_delay(expander, expander->source, expander->pauses) == OUTCOME_TAKEN;
}

struct acceptance run_space_acceptance(struct run_space *runs, bool non_zeno)
{
    return (struct acceptance){runs->question->recurring_count + non_zeno, runs, open_worker,
                               close_worker, is_in_set};
}

static bool is_same(const struct worker *self, const struct successor *state,
                    const struct successor *stored)
{
    return state->signature_bytes <= stored->signature_bytes &&
           memcmp(state->words, stored->words,
                  sizeof(uint64_t) * self->system->key_words + state->signature_bytes) == 0;
}

/* Whether no action leads to the second state, since it is the root in the first. */
static bool enters(struct worker *self, const struct successor *from, const struct successor *to)
{
    return self->runs->entry &&
           find_root(self, from->words, signature_of(self, from), self->between) &&
           is_same(self, self->between, to);
}

struct run_stop run_space_stop(struct run_space *runs, const struct search_path *path)
{
    struct worker *self = open_worker(runs);
    char *room = g_malloc(system_successor_room(self->system) + sizeof(tick_lane));
    struct batch nowhere = {room, room, .drain = batch_discard};
    bool is_vertex = !runs->entry;
    for (size_t i = 1; i < path->length; i++) {
        const struct successor *state = path->states[i];
        is_vertex = is_vertex ? test(self, runs->stay, state->words, signature_of(self, state)) !=
                                    OUTCOME_IMPOSSIBLE
                              : enters(self, path->states[i - 1], state);
    }
    if (path->length) {
        const struct successor *last = path->states[path->length - 1];
        (is_vertex ? expand_vertex : expand_approach)(self, last->words, signature_of(self, last),
                                                      &nowhere);
    }
    struct run_stop stop = self->stop;
    g_free(room);
    close_worker(self);
    return stop;
}

static void plan_action(struct worker *self, struct plan *plan, const struct successor *from,
                        const struct successor *to)
{
    if (has_ticked(self, signature_of(self, to), to->signature_bytes)) {
        tick(self, from->words, signature_of(self, from));
        from = self->between;
        if (self->runs->plans_ticks) {
            plan_wait(plan);
            plan_require(plan, ticks_test(self->runs->ticks));
            plan_restart_watch(plan, self->runs->ticks.clock);
        }
    }
    plan_wait(plan);
    plan_step(plan, from, to);
}

struct plan *run_space_plan(struct run_space *runs, const struct search_path *path)
{
    struct worker *self = open_worker(runs);
    struct plan *plan = plan_new(self->system, runs->timed.simd);
    for (size_t i = 0; i < path->length; i++) {
        if (i == 0) {
            plan_step(plan, NULL, path->states[0]);
        } else if (!enters(self, path->states[i - 1], path->states[i])) {
            plan_action(self, plan, path->states[i - 1], path->states[i]);
        } else if (runs->question->entry_test.second) {
            plan_wait(plan);
            plan_require(plan, runs->question->entry_test);
        }
    }
    close_worker(self);
    return plan;
}

void run_space_plan_loop(struct run_space *runs, struct plan *plan, const struct search_path *loop)
{
    struct worker *self = open_worker(runs);
    for (size_t i = 0; i < loop->length; i++) {
        plan_action(self, plan, loop->states[(i ? i : loop->length) - 1], loop->states[i]);
    }
    close_worker(self);
}
