/* States, and how delays and actions change them. */
#include "core/trace/interpreter.h"

#include "core/trace/rules.h"

#include <string.h>

static void list_processes(struct interpreter *self)
{
    const struct network *network = self->network;
    bool has_urgent_channel = false;
    for (size_t i = 0; i < network->channel_count; i++) {
        has_urgent_channel |= network->channels[i].is_urgent;
    }
    for (uint32_t p = 0; p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        bool is_bounded = false;
        bool is_hurried = false;
        for (size_t i = 0; i < process->location_count; i++) {
            is_bounded |= !expr_is(process->locations[i].invariant, true);
            is_hurried |= process->locations[i].kind != LOCATION_NORMAL;
        }
        for (size_t i = 0; has_urgent_channel && i < process->edge_count; i++) {
            is_hurried |= process->edges[i].kind == EDGE_SEND;
        }
        if (is_bounded) {
            *POOL_APPEND(self->pool, self->bounded.items, self->bounded.count) = p;
        }
        if (is_hurried) {
            *POOL_APPEND(self->pool, self->hurried.items, self->hurried.count) = p;
        }
    }
}

struct interpreter *interpreter_new(const struct network *network)
{
    struct pool *pool = pool_new();
    struct interpreter *self = POOL_NEW(pool, struct interpreter, 1);
    bool *is_kept = g_new(bool, network->cell_count + 1);
    memset(is_kept, true, network->cell_count);
    self->network = network;
    self->pool = pool;
    self->program = program_new(network, NULL, is_kept, 0);
    g_free(is_kept);
    self->entry_points = g_hash_table_new(NULL, NULL);
    machine_init(&self->machine, self->program, 0);
    self->departures = POOL_NEW(pool, struct grouping, network->process_count);
    for (size_t p = 0; p < network->process_count; p++) {
        self->departures[p] = edges_by_source(pool, &network->processes[p]);
    }
    list_processes(self);
    self->highest_rank = rules_highest_rank(network);
    self->words = POOL_NEW(pool, uint64_t, self->program->layout.words);
    self->target = POOL_NEW(pool, uint64_t, self->program->layout.words);
    self->is_running = POOL_NEW(pool, bool, network->clock_count);
    self->will_run = POOL_NEW(pool, bool, network->clock_count);
    self->clocks = rationals_new(network->clock_count);
    mpq_inits(self->time, self->difference, NULL);
    return self;
}

void interpreter_free(struct interpreter *interpreter)
{
    mpq_clears(interpreter->time, interpreter->difference, NULL);
    rationals_free(interpreter->clocks, interpreter->network->clock_count);
    machine_clear(&interpreter->machine);
    g_hash_table_unref(interpreter->entry_points);
    program_free(interpreter->program);
    pool_free(interpreter->pool);
}

struct departures interpreter_departures(const struct interpreter *interpreter, uint32_t process,
                                         enum side side)
{
    const struct grouping *edges = &interpreter->departures[process];
    const uint32_t *starts = &edges->starts[interpreter_location(interpreter, process, side)];
    return (struct departures){edges->items + starts[0], starts[1] - starts[0]};
}

int64_t interpreter_run(struct interpreter *interpreter, const struct expr *tree, enum side side)
{
    if (tree->kind == EXPR_CONSTANT) {
        interpreter->machine.test_count = interpreter->machine.stopped_count = 0;
        return tree->value;
    }
    entry_point entry = GPOINTER_TO_UINT(g_hash_table_lookup(interpreter->entry_points, tree));
    if (entry == NO_CODE) {
        entry = program_add(interpreter->program, tree);
        machine_catch_up(&interpreter->machine);
        g_hash_table_insert(interpreter->entry_points, (void *)tree, GUINT_TO_POINTER(entry));
    }
    return machine_run(&interpreter->machine, entry, interpreter_words(interpreter, side));
}

static bool interpreter_decide(struct interpreter *interpreter, struct clock_test test)
{
    if (interpreter->decide) {
        return interpreter->decide(interpreter->watch_context, test);
    }
    mpq_ptr difference = interpreter->difference;
    if (test.second) {
        mpq_sub(difference, interpreter->clocks[test.first], interpreter->clocks[test.second]);
    } else {
        mpq_set(difference, interpreter->clocks[test.first]);
    }
    int order = mpq_cmp_si(difference, dbm_constant(test.bound), 1);
    if (order == 0 && interpreter->is_just_after) {
        order = interpreter->is_running[test.first] - interpreter->is_running[test.second];
    }
    if (interpreter->watch) {
        interpreter->watch(interpreter->watch_context, test);
    }
    return order < 0 || (order == 0 && dbm_is_weak(test.bound));
}

static struct clock_assignment origin_of(const struct interpreter *self, uint32_t clock,
                                         enum side side)
{
    return side == SIDE_TARGET ? machine_assignment_of(&self->machine, clock)
                               : (struct clock_assignment){clock, clock, 0};
}

void interpreter_read_clock(const struct interpreter *interpreter, uint32_t clock, enum side side,
                            mpq_t value)
{
    struct clock_assignment origin = origin_of(interpreter, clock, side);
    mpq_set_si(value, origin.value, 1);
    mpq_add(value, value, interpreter->clocks[origin.source]);
}

static bool listed_tests_hold(struct interpreter *self, enum side side)
{
    for (size_t i = 0; i < self->machine.test_count; i++) {
        struct clock_test test = self->machine.tests[i];
        if (!interpreter_decide(self, clock_test_through(test, origin_of(self, test.first, side),
                                                         origin_of(self, test.second, side)))) {
            return false;
        }
    }
    return true;
}

enum evaluation interpreter_evaluate(struct interpreter *interpreter, const struct expr *tree,
                                     enum side side)
{
    int64_t value = interpreter_run(interpreter, tree, side);
    if (value == 0 || !listed_tests_hold(interpreter, side)) {
        return EVALUATION_FALSE;
    }
    return value == MACHINE_FAULT ? EVALUATION_FAULT : EVALUATION_TRUE;
}

/* Checks the target's invariants, and notes which clocks they stop. A failing clock test does not
 * hide the fault of a later invariant. */
static struct obstacle arrive(struct interpreter *self)
{
    struct obstacle obstacle = NO_OBSTACLE;
    memset(self->will_run + 1, true, self->network->clock_count - 1);
    for (size_t k = 0; k < self->bounded.count; k++) {
        uint32_t p = self->bounded.items[k];
        const struct expr *invariant = interpreter_site(self, p, SIDE_TARGET)->invariant;
        int64_t value = interpreter_run(self, invariant, SIDE_TARGET);
        if (value == MACHINE_FAULT || value == 0) {
            return (struct obstacle){value ? OBSTACLE_FAULT : OBSTACLE_INVARIANT, {p, NO_EDGE}};
        }
        if (!obstacle.kind && !listed_tests_hold(self, SIDE_TARGET)) {
            obstacle = (struct obstacle){OBSTACLE_INVARIANT, {p, NO_EDGE}};
        }
        for (size_t i = 0; i < self->machine.stopped_count; i++) {
            self->will_run[self->machine.stopped[i]] = false;
        }
    }
    return obstacle;
}

void interpreter_enter(struct interpreter *interpreter)
{
    const struct machine *machine = &interpreter->machine;
    mpq_t *values = rationals_new(machine->assignment_count);
    for (size_t i = 0; i < machine->assignment_count; i++) {
        interpreter_read_clock(interpreter, machine->assignments[i].clock, SIDE_TARGET, values[i]);
    }
    for (size_t i = 0; i < machine->assignment_count; i++) {
        mpq_swap(interpreter->clocks[machine->assignments[i].clock], values[i]);
    }
    rationals_free(values, machine->assignment_count);
    memcpy(interpreter->words, interpreter->target,
           interpreter->program->layout.words * sizeof *interpreter->words);
    memcpy(interpreter->is_running, interpreter->will_run, interpreter->network->clock_count);
}

struct obstacle interpreter_start(struct interpreter *interpreter, const uint32_t *locations)
{
    const struct network *network = interpreter->network;
    struct obstacle obstacle = NO_OBSTACLE;
    program_initial_state(interpreter->program, interpreter->target);
    for (uint32_t p = 0; p < network->process_count; p++) {
        field_set_bits(&interpreter->program->layout.locations[p], interpreter->target,
                       locations[p]);
        if (!network->processes[p].locations[locations[p]].is_initial) {
            obstacle = (struct obstacle){OBSTACLE_NOT_INITIAL, {p, NO_EDGE}};
        }
    }
    for (size_t i = 0; i < network->clock_count; i++) {
        mpq_set_ui(interpreter->clocks[i], 0, 1);
    }
    mpq_set_ui(interpreter->time, 0, 1);
    interpreter->machine.assignment_count = 0;
    obstacle = obstacle.kind ? obstacle : arrive(interpreter);
    interpreter_enter(interpreter);
    return obstacle;
}

void interpreter_shift(struct interpreter *interpreter, const mpq_t delay)
{
    for (size_t i = 1; i < interpreter->network->clock_count; i++) {
        if (interpreter->is_running[i]) {
            mpq_add(interpreter->clocks[i], interpreter->clocks[i], delay);
        }
    }
    mpq_add(interpreter->time, interpreter->time, delay);
}

struct obstacle interpreter_check_invariants(struct interpreter *interpreter)
{
    for (size_t k = 0; k < interpreter->bounded.count; k++) {
        uint32_t p = interpreter->bounded.items[k];
        const struct expr *invariant = interpreter_site(interpreter, p, SIDE_SOURCE)->invariant;
        if (interpreter_evaluate(interpreter, invariant, SIDE_SOURCE) != EVALUATION_TRUE) {
            return (struct obstacle){OBSTACLE_EXPIRY, {p, NO_EDGE}};
        }
    }
    return NO_OBSTACLE;
}

/* Invariants are convex, so what holds at both ends of a delay holds throughout. */
struct obstacle interpreter_delay(struct interpreter *interpreter, const mpq_t delay)
{
    if (mpq_sgn(delay) == 0) {
        return NO_OBSTACLE;
    }
    struct obstacle urgency = rules_find_urgency(interpreter);
    if (urgency.kind) {
        return urgency;
    }
    interpreter_shift(interpreter, delay);
    return interpreter_check_invariants(interpreter);
}

static bool update(struct interpreter *self, const struct expr *statement)
{
    return !statement || interpreter_run(self, statement, SIDE_TARGET) != MACHINE_FAULT;
}

struct obstacle interpreter_apply(struct interpreter *interpreter, struct action action)
{
    const struct network *network = interpreter->network;
    const struct layout *layout = &interpreter->program->layout;
    memcpy(interpreter->target, interpreter->words, layout->words * sizeof(uint64_t));
    interpreter->machine.assignment_count = 0;
    if (!update(interpreter, network->before_update)) {
        return (struct obstacle){OBSTACLE_FAULT, action.parties[0]};
    }
    for (size_t i = 0; i < action.party_count; i++) {
        struct party party = action.parties[i];
        const struct edge *edge = party_edge(network, party);
        field_set_bits(&layout->locations[party.process], interpreter->target, edge->target);
        if (!update(interpreter, edge->update)) {
            return (struct obstacle){OBSTACLE_FAULT, party};
        }
    }
    if (!update(interpreter, network->after_update)) {
        return (struct obstacle){OBSTACLE_FAULT, action.parties[0]};
    }
    return arrive(interpreter);
}

struct obstacle interpreter_take(struct interpreter *interpreter, struct action action)
{
    struct obstacle obstacle = rules_judge(interpreter, action);
    if (!obstacle.kind) {
        interpreter_enter(interpreter);
    }
    return obstacle;
}
