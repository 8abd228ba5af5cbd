#include "core/eval/numbers.h"
#include "core/semantics/demands.h"

#include <stdlib.h>

/* A copy's source must tell apart whatever its target will have to. */
struct copy {
    struct place place;
    struct clock_use use;
};

/* One that has not reached the table yet. */
struct demand {
    struct place place;
    struct clock_limits wanted;
    struct clock_limits *table;
};

static struct clock_limits no_limits(uint32_t subject)
{
    return (struct clock_limits){subject, NO_LIMIT, NO_LIMIT, NO_CEILING};
}

struct clock_limits *limit_table_of(struct analysis *self, uint32_t process, uint32_t subject)
{
    struct process_facts *facts = &self->processes[process];
    struct clock_limits *table = g_hash_table_lookup(facts->tables, GUINT_TO_POINTER(subject));
    if (!table) {
        size_t count = self->survey->network->processes[process].location_count;
        table = POOL_NEW(self->pool, struct clock_limits, count);
        for (size_t i = 0; i < count; i++) {
            table[i] = no_limits(subject);
        }
        g_hash_table_insert(facts->tables, GUINT_TO_POINTER(subject), table);
        g_array_append_val(facts->subjects, subject);
    }
    return table;
}

bool edge_always_sets(const struct analysis *self, uint32_t process, uint32_t edge,
                      uint32_t subject)
{
    size_t clock_count = self->survey->network->clock_count;
    if (subject >= clock_count) {
        struct clock_pair pair = self->diagonals->pairs[subject - clock_count];
        return edge_always_sets(self, process, edge, pair.first) ||
               edge_always_sets(self, process, edge, pair.second);
    }
    GHashTable *clocks = g_ptr_array_index(self->processes[process].assigned, edge);
    return clocks && g_hash_table_contains(clocks, GUINT_TO_POINTER(subject));
}

bool accept_demand(struct analysis *self, struct clock_limits *wanted)
{
    int32_t constant = MAX(wanted->lower, wanted->upper);
    if (self->is_symmetric) {
        wanted->lower = wanted->upper = constant;
    }
    if (constant > 0 && (!self->limits->smallest || constant < self->limits->smallest)) {
        self->limits->smallest = constant;
    }
    self->changed |= raise_to(&self->highest[wanted->clock], *wanted);
    return constant != NO_LIMIT;
}

void demand_limits(struct analysis *self, struct place place, struct clock_limits wanted)
{
    if (!accept_demand(self, &wanted)) {
        return;
    }
    if (place.process == EVERYWHERE) {
        raise_to(&self->limits->everywhere[wanted.clock], wanted);
        return;
    }
    struct demand demand = {place, wanted, limit_table_of(self, place.process, wanted.clock)};
    g_array_append_val(self->demands, demand);
}

static void spread_demand(const struct analysis *self, struct demand demand, GArray *pending)
{
    uint32_t process = demand.place.process;
    const struct edge *edges = self->survey->network->processes[process].edges;
    const struct grouping *arrivals = &self->processes[process].arrivals;
    if (raise_to(&demand.table[demand.place.location], demand.wanted)) {
        numbers_add(pending, demand.place.location);
    }
    while (pending->len) {
        uint32_t location = numbers_pop(pending);
        for (size_t i = arrivals->starts[location]; i < arrivals->starts[location + 1]; i++) {
            uint32_t edge = arrivals->items[i];
            if (!edge_always_sets(self, process, edge, demand.wanted.clock) &&
                raise_to(&demand.table[edges[edge].source], demand.wanted)) {
                numbers_add(pending, edges[edge].source);
            }
        }
    }
}

static int highest_first(const void *left, const void *right)
{
    struct clock_limits a = ((const struct demand *)left)->wanted;
    struct clock_limits b = ((const struct demand *)right)->wanted;
    return MAX(b.lower, b.upper) - MAX(a.lower, a.upper);
}

/* In this order a limit rises once, and not once for each constant that lies ahead. */
static void spread_demands(struct analysis *self)
{
    g_autoptr(GArray) pending = numbers_new();
    g_array_sort(self->demands, highest_first);
    for (size_t i = 0; i < self->demands->len; i++) {
        spread_demand(self, g_array_index(self->demands, struct demand, i), pending);
    }
    g_array_set_size(self->demands, 0);
}

static void demand_both_ways(struct analysis *self, struct place place, uint32_t subject,
                             int64_t constant)
{
    int32_t limit = (int32_t)CLAMP(constant, NO_LIMIT, DBM_MAX_CONSTANT);
    demand_limits(self, place, (struct clock_limits){subject, limit, limit, NO_CEILING});
}

static void demand_tests(struct analysis *self, struct place place, const struct expr *tree,
                         bool is_negated_too)
{
    if (!(tree->traits & TRAIT_CLOCK_TEST)) {
        return;
    }
    g_autoptr(GArray) tests = clock_uses_new();
    clock_uses_tested(self->survey->ranges, tree, tests);
    for (size_t i = 0; i < tests->len; i++) {
        const struct clock_use *test = clock_use_at(tests, i);
        int32_t constant = (int32_t)MAX(test->values.high, NO_LIMIT);
        struct clock_limits wanted = no_limits(test->first);
        if (test->first == test->second) {
            continue;
        }
        if (test->second) {
            size_t pair = diagonals_pair_of(self->diagonals, test->first, test->second);
            if (pair < self->diagonals->pair_count) {
                demand_both_ways(self, place, (uint32_t)(self->survey->network->clock_count + pair),
                                 0);
            }
            continue;
        }
        bool is_trivial = constant == 0 && (test->op == OP_GREATER_EQUAL || test->op == OP_LESS);
        if (!is_trivial && (is_negated_too || (test->op != OP_LESS && test->op != OP_LESS_EQUAL))) {
            wanted.lower = constant;
        }
        if (!is_trivial &&
            (is_negated_too || (test->op != OP_GREATER && test->op != OP_GREATER_EQUAL))) {
            wanted.upper = constant;
        }
        if (!demand_as_varying(self, place, test, wanted)) {
            demand_limits(self, place, wanted);
        }
    }
}

/* In `P.l && x > 3` the clock matters only on the way to P.l, as if that were a guard there. */
static void demand_goal(struct analysis *self, struct place place, const struct expr *goal)
{
    if (goal->kind != EXPR_AND && goal->kind != EXPR_OR) {
        demand_tests(self, place, goal, goal->kind != EXPR_CLOCK_TEST);
        return;
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    expr_flatten(goal, goal->kind, parts);
    for (size_t i = 0; goal->kind == EXPR_AND && i < parts->len; i++) {
        const struct expr *part = parts->pdata[i];
        if (part->kind == EXPR_AT) {
            place = (struct place){part->at.process, part->at.location};
        }
    }
    for (size_t i = 0; i < parts->len; i++) {
        const struct expr *part = parts->pdata[i];
        if (part->traits & TRAIT_CLOCK_TEST) {
            demand_goal(self, place, part);
        }
    }
}

/* Resetting one clock of a pair splits the zone on the other. */
static void demand_splits(struct analysis *self, struct place place, uint32_t edge,
                          const struct clock_use *reset)
{
    const struct diagonals *diagonals = self->diagonals;
    for (size_t i = 0; i < diagonals->pair_count; i++) {
        struct clock_pair pair = diagonals->pairs[i];
        if (reset->first == pair.first &&
            !edge_always_sets(self, place.process, edge, pair.second)) {
            int64_t least = dbm_constant(diagonals->tests[pair.begin].bound);
            demand_both_ways(self, place, pair.second, reset->values.high - least);
        }
        if (reset->first == pair.second &&
            !edge_always_sets(self, place.process, edge, pair.first)) {
            int64_t greatest = dbm_constant(diagonals->tests[pair.end - 1].bound);
            demand_both_ways(self, place, pair.first, reset->values.high + greatest);
        }
    }
}

/* Copies carry differences from pair to pair, so all of them count in all places. */
static void demand_all_diagonals(struct analysis *self)
{
    const struct place everywhere = {EVERYWHERE, 0};
    const struct diagonals *diagonals = self->diagonals;
    for (uint32_t i = 0; i < diagonals->pair_count; i++) {
        struct clock_pair pair = diagonals->pairs[i];
        int64_t reach = MAX(llabs(dbm_constant(diagonals->tests[pair.begin].bound)),
                            llabs(dbm_constant(diagonals->tests[pair.end - 1].bound)));
        demand_both_ways(self, everywhere, pair.first, reach + self->survey->largest_assigned);
        demand_both_ways(self, everywhere, pair.second, reach + self->survey->largest_assigned);
        demand_both_ways(self, everywhere, (uint32_t)self->survey->network->clock_count + i, 0);
    }
}

static bool may_receive_broadcast(const struct analysis *self, const struct edge *edge)
{
    if (edge->kind != EDGE_RECEIVE || !(edge->guard->traits & TRAIT_CLOCK_TEST)) {
        return false;
    }
    g_autoptr(GArray) channels = ranges_handles(self->survey->ranges, edge->channel);
    bool may = false;
    for (size_t i = 0; i < channels->len; i++) {
        may |= self->survey->network->channels[number_at(channels, i)].is_broadcast;
    }
    return may;
}

static void demand_edge(struct analysis *self, uint32_t process, uint32_t number)
{
    const struct edge *edge = &self->survey->network->processes[process].edges[number];
    struct place place = {process, edge->source};
    /* A receiver stays out of a broadcast where its guard fails. */
    demand_tests(self, place, edge->guard, may_receive_broadcast(self, edge));
    if (!self->survey->has_copies && self->diagonals->count == 0) {
        return;
    }
    g_autoptr(GArray) assignments = clock_uses_new();
    survey_assignments(self->survey, edge, assignments);
    for (size_t i = 0; i < assignments->len; i++) {
        struct copy copy = {place, *clock_use_at(assignments, i)};
        if (copy.use.second) {
            g_array_append_val(self->copies, copy);
        } else {
            demand_splits(self, place, number, &copy.use);
        }
    }
}

static void demand_copy(struct analysis *self, const struct copy *copy)
{
    struct clock_limits wanted = self->highest[copy->use.first];
    int32_t offset = (int32_t)MAX(copy->use.values.low, 0);
    wanted.clock = copy->use.second;
    wanted.lower = wanted.lower == NO_LIMIT ? NO_LIMIT : MAX(wanted.lower - offset, 0);
    wanted.upper = wanted.upper == NO_LIMIT ? NO_LIMIT : MAX(wanted.upper - offset, 0);
    demand_limits(self, copy->place, wanted);
}

/* NULL if there are none. */
static GHashTable *always_assigned(const struct expr *update)
{
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    expr_flatten(update, EXPR_SEQUENCE, statements);
    GHashTable *clocks = NULL;
    for (size_t i = 0; i < statements->len; i++) {
        const struct expr *statement = statements->pdata[i];
        if (statement->kind == EXPR_CLOCK_SET && statement->operands[0]->kind == EXPR_CONSTANT) {
            clocks = clocks ? clocks : g_hash_table_new(NULL, NULL);
            g_hash_table_add(clocks, GINT_TO_POINTER(statement->operands[0]->value));
        }
    }
    return clocks;
}

static void free_clock_set(void *set)
{
    if (set) {
        g_hash_table_unref(set);
    }
}

static struct process_facts facts_of(struct pool *pool, const struct process *process)
{
    struct process_facts facts = {
        .arrivals = edges_by_target(pool, process),
        .assigned = g_ptr_array_new_with_free_func(free_clock_set),
        .tables = g_hash_table_new(NULL, NULL),
        .subjects = numbers_new(),
    };
    for (size_t i = 0; i < process->edge_count; i++) {
        g_ptr_array_add(facts.assigned, always_assigned(process->edges[i].update));
    }
    return facts;
}

static void collect_tables(struct analysis *self, uint32_t process)
{
    struct limits *limits = self->limits;
    struct process_facts *facts = &self->processes[process];
    for (size_t i = 0; i < facts->subjects->len; i++) {
        uint32_t subject = number_at(facts->subjects, i);
        struct clock_limits *table = limit_table_of(self, process, subject);
        for (size_t k = 0; k < self->survey->network->processes[process].location_count; k++) {
            raise_to(&table[k], limits->everywhere[subject]);
        }
        *POOL_APPEND(self->pool, limits->tables, limits->table_count) =
            (struct limit_table){process, subject, table};
    }
    g_array_unref(facts->subjects);
    g_hash_table_unref(facts->tables);
    g_ptr_array_unref(facts->assigned);
}

static void demand_all(struct analysis *self)
{
    const struct network *network = self->survey->network;
    for (uint32_t p = 0; p < network->process_count; p++) {
        self->processes[p] = facts_of(self->pool, &network->processes[p]);
    }
    for (uint32_t p = 0; p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        for (uint32_t i = 0; i < process->location_count; i++) {
            demand_tests(self, (struct place){p, i}, process->locations[i].invariant, false);
        }
        for (uint32_t i = 0; i < process->edge_count; i++) {
            demand_edge(self, p, i);
        }
    }
    const struct observations *observations = self->survey->observations;
    for (size_t i = 0; i < observations->goal_count; i++) {
        demand_goal(self, (struct place){EVERYWHERE, 0}, observations->goals[i]);
    }
    if (self->survey->has_copies) {
        demand_all_diagonals(self);
    }
    do {
        self->changed = false;
        for (size_t i = 0; i < self->copies->len; i++) {
            demand_copy(self, &g_array_index(self->copies, struct copy, i));
        }
        spread_demands(self);
    } while (self->changed);
}

void limits_find(const struct survey *survey, const struct diagonals *diagonals, struct pool *pool,
                 struct limits *limits)
{
    const struct network *network = survey->network;
    size_t subject_count = network->clock_count + diagonals->pair_count;
    *limits = (struct limits){.everywhere = POOL_NEW(pool, struct clock_limits, subject_count),
                              .subject_count = subject_count,
                              .largest = survey->largest_assigned};
    for (uint32_t i = 0; i < subject_count; i++) {
        limits->everywhere[i] = no_limits(i);
    }
    struct process_facts *processes = POOL_NEW(pool, struct process_facts, network->process_count);
    g_autofree struct clock_limits *highest =
        g_memdup2(limits->everywhere, subject_count * sizeof *highest);
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(struct copy));
    g_autoptr(GArray) demands = g_array_new(FALSE, FALSE, sizeof(struct demand));
    struct analysis self = {
        .survey = survey,
        .diagonals = diagonals,
        .pool = pool,
        .limits = limits,
        .processes = processes,
        .highest = highest,
        .copies = copies,
        .demands = demands,
        /* A step of higher priority blocks others exactly where its guards and invariants hold. */
        .is_symmetric = survey->has_priorities ||
                        (survey->observations->needs_equivalence && !survey->overstates_deadlock),
    };
    self.varying = varying_demands_new(&self);
    demand_all(&self);
    varying_demands_finish(&self);
    for (uint32_t p = 0; p < network->process_count; p++) {
        collect_tables(&self, p);
    }
    for (size_t i = 0; i < subject_count; i++) {
        limits->largest = MAX(limits->largest, MAX(highest[i].lower, highest[i].upper));
    }
}
