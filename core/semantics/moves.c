/* Splits guards, invariants and updates into their constant parts and code for the rest. */
#include "core/eval/forecast.h"
#include "core/semantics/build.h"

#include <string.h>

struct builder {
    struct system *system;
    const struct survey *survey;
    const struct process *process;
    struct runner *runner;
    const struct limit_table *tables;
    size_t table_count;
    struct network *scratch; /* makes the nodes of what is left over */
};

static entry_point compile_rest(struct builder *self, enum expr_kind kind, GPtrArray *parts)
{
    if (parts->len == 0) {
        return NO_CODE;
    }
    const struct expr *rest =
        expr_list(self->scratch, kind, (const struct expr *const *)parts->pdata, parts->len);
    return program_add(self->system->program, rest);
}

/* Writes the atoms of a comparison of one clock with a constant. False if it is anything else. */
static bool constant_atoms(const struct expr *test, struct clock_atom atoms[2], size_t *count)
{
    const struct expr *const *operands = test->operands;
    if (test->kind != EXPR_CLOCK_TEST || operands[0]->kind != EXPR_CONSTANT ||
        !expr_is(operands[1], 0) || operands[2]->kind != EXPR_CONSTANT ||
        operands[2]->value > DBM_MAX_CONSTANT) {
        return false;
    }
    uint32_t clock = (uint32_t)operands[0]->value;
    struct clock_test tests[2];
    size_t test_count = clock_tests_of(clock, 0, test->op, operands[2]->value, tests);
    *count = 0;
    for (size_t i = 0; i < test_count; i++) {
        bool is_upper = tests[i].first == clock;
        if (is_upper && tests[i].bound < DBM_ZERO) {
            return false;
        }
        if (is_upper || tests[i].bound < DBM_ZERO) {
            atoms[(*count)++] = clock_atom(clock, is_upper, tests[i].bound);
        }
    }
    return true;
}

static void compile_site(struct builder *self, uint32_t number)
{
    const struct location *location = &self->process->locations[number];
    g_autoptr(GPtrArray) conjuncts = g_ptr_array_new();
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    expr_flatten(location->invariant, EXPR_AND, conjuncts);
    for (size_t i = 0; i < conjuncts->len; i++) {
        const struct expr *conjunct = conjuncts->pdata[i];
        struct clock_atom atoms[2];
        size_t count = 0;
        if (constant_atoms(conjunct, atoms, &count) && count == 1 && atom_is_upper(atoms[0])) {
            const struct limit_table *table = self->tables;
            while (table->subject != atom_clock(atoms[0])) {
                table++;
            }
            int32_t *ceiling = &table->by_location[number].ceiling;
            *ceiling = MIN(*ceiling, atoms[0].bound);
        } else if (conjunct->kind != EXPR_CONSTANT || !conjunct->value) {
            g_ptr_array_add(rest, (void *)conjunct);
            self->system->has_fixed_delays &= !(conjunct->traits & TRAIT_CLOCK_TEST);
        }
    }
    self->runner->sites[number].invariant = compile_rest(self, EXPR_AND, rest);
    self->runner->sites[number].pauses = location->kind != LOCATION_NORMAL;
}

static const struct field *packed_field(const struct builder *self, const struct expr *address)
{
    const struct field *field =
        address->kind == EXPR_CELL ? &self->system->program->layout.cells[address->value] : NULL;
    return field && field->kind == FIELD_PACKED ? field : NULL;
}

/* Narrows the gate by a comparison of its variable with a constant, or says that it cannot. */
static bool narrow_gate(const struct builder *self, struct gate *gate, const struct expr *test)
{
    enum operation op = test->kind == EXPR_NOT ? OP_EQUAL : OP_NOT_EQUAL;
    const struct expr *subject = test->kind == EXPR_NOT ? test->operands[0] : test;
    int32_t constant = 0;
    if (test->kind == EXPR_BINARY && operation_compares(test->op) &&
        test->operands[1]->kind == EXPR_CONSTANT) {
        op = test->op;
        subject = test->operands[0];
        constant = test->operands[1]->value;
    }
    const struct field *field =
        subject->kind == EXPR_LOAD ? packed_field(self, subject->operands[0]) : NULL;
    if (!field || field->mask >= GATE_VALUES) {
        return false;
    }
    if (gate->mask == 0) {
        *gate = (struct gate){gate->allowed & 1 ? UINT64_MAX : 0, field->index, field->shift,
                              (uint8_t)field->mask};
    } else if (gate->word != field->index || gate->shift != field->shift ||
               gate->mask != field->mask) {
        return false;
    }
    for (uint32_t bits = 0; bits <= field->span; bits++) {
        int32_t holds = 0;
        arithmetic_apply(op, (int32_t)((uint32_t)field->low + bits), constant, &holds);
        gate->allowed &= ~((uint64_t)!holds << bits);
    }
    return true;
}

/* The number of conjuncts before the last one that may fail. */
static size_t count_shields(const struct builder *self, const GPtrArray *conjuncts)
{
    size_t count = conjuncts->len - 1;
    while (count > 0 && !tree_may_fail(self->system->program, conjuncts->pdata[count])) {
        count--;
    }
    return count;
}

/* A clock test between two pieces of code stays code if the later one may fail behind it. */
static void compile_guard(struct builder *self, const struct expr *guard, struct move *move)
{
    g_autoptr(GPtrArray) conjuncts = g_ptr_array_new();
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    struct clock_atom *atoms = NULL;
    expr_flatten(guard, EXPR_AND, conjuncts);
    size_t shields = guard->traits & TRAIT_CLOCK_TEST ? count_shields(self, conjuncts) : 0;
    move->gate = OPEN_GATE;
    for (size_t i = 0; i < conjuncts->len; i++) {
        const struct expr *conjunct = conjuncts->pdata[i];
        struct clock_atom found[2];
        size_t count = 0;
        if ((!rest->len || i >= shields) && constant_atoms(conjunct, found, &count)) {
            for (size_t k = 0; k < count; k++) {
                *POOL_APPEND(self->system->pool, atoms, move->atom_count) = found[k];
            }
            move->early_atoms = rest->len ? move->early_atoms : move->atom_count;
        } else if (!expr_is(conjunct, 1) &&
                   (rest->len || !narrow_gate(self, &move->gate, conjunct))) {
            g_ptr_array_add(rest, (void *)conjunct);
        }
    }
    move->atoms = atoms;
    move->guard = compile_rest(self, EXPR_AND, rest);
}

static bool is_constant_reset(const struct expr *statement)
{
    const struct expr *const *operands = statement->operands;
    return statement->kind == EXPR_CLOCK_SET && operands[0]->kind == EXPR_CONSTANT &&
           expr_is(operands[1], 0) && operands[2]->kind == EXPR_CONSTANT &&
           operands[2]->value >= 0 && operands[2]->value <= DBM_MAX_CONSTANT;
}

static void set_field(struct move *move, const struct field *field, uint32_t bits)
{
    uint64_t mask = (uint64_t)field->mask << field->shift;
    move->kept_bits &= ~mask;
    move->set_bits = (move->set_bits & ~mask) | (uint64_t)bits << field->shift;
}

static bool absorb_store(const struct builder *self, const struct expr *statement,
                         struct move *move)
{
    if (statement->kind != EXPR_STORE || statement->operands[1]->kind != EXPR_CONSTANT) {
        return false;
    }
    const struct field *field = packed_field(self, statement->operands[0]);
    if (!field || field->index != move->word) {
        return false;
    }
    uint32_t bits = (uint32_t)statement->operands[1]->value - (uint32_t)field->low;
    if (bits <= field->span) {
        set_field(move, field, bits);
    }
    return bits <= field->span;
}

/* The constant parts take effect before the code, so they are taken out only where that is the
 * same: stores up to the first code, and resets up to the first code that sets a clock. */
static void compile_update(struct builder *self, const struct edge *edge, struct move *move)
{
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    g_autoptr(GArray) assigned_by_code = clock_uses_new();
    struct clock_assignment *resets = NULL;
    move->word = self->runner->location.index;
    move->kept_bits = UINT64_MAX;
    set_field(move, &self->runner->location, edge->target);
    expr_flatten(edge->update, EXPR_SEQUENCE, statements);
    for (size_t i = 0; i < statements->len; i++) {
        const struct expr *statement = statements->pdata[i];
        if (is_constant_reset(statement) && assigned_by_code->len == 0) {
            *POOL_APPEND(self->system->pool, resets, move->reset_count) = (struct clock_assignment){
                (uint32_t)statement->operands[0]->value, 0, statement->operands[2]->value};
        } else if (statement->kind != EXPR_CONSTANT &&
                   (rest->len || !absorb_store(self, statement, move))) {
            g_ptr_array_add(rest, (void *)statement);
            clock_uses_assigned(self->system->network, self->survey->ranges, statement,
                                assigned_by_code);
        }
    }
    static const struct clock_assignment none;
    move->resets = resets ? resets : &none;
    move->update = compile_rest(self, EXPR_SEQUENCE, rest);
}

static void find_changes(struct builder *self, const struct edge *edge, struct move *move)
{
    struct system *system = self->system;
    struct clock_limits *changes = NULL;
    uint32_t *shared = NULL;
    for (size_t i = 0; i < self->table_count; i++) {
        const struct limit_table *table = &self->tables[i];
        const struct clock_limits *after = &table->by_location[edge->target];
        if (table->subject >= system->network->clock_count ||
            memcmp(after, &table->by_location[edge->source], sizeof *after) == 0) {
            continue;
        }
        if (system->subjects[table->subject].is_composite) {
            *POOL_APPEND(system->pool, shared, move->shared_change_count) = table->subject;
        } else {
            *POOL_APPEND(system->pool, changes, move->change_count) = *after;
        }
    }
    static const struct clock_limits none;
    move->changes = changes ? changes : &none;
    move->shared_changes = shared;
}

static void compile_move(struct builder *self, const struct edge *edge, struct move *move)
{
    const struct site *source = &self->runner->sites[edge->source];
    const struct site *target = &self->runner->sites[edge->target];
    compile_guard(self, edge->guard, move);
    compile_update(self, edge, move);
    find_changes(self, edge, move);
    if (edge->channel && edge->channel->kind == EXPR_CONSTANT) {
        move->channel = (uint32_t)edge->channel->value;
    } else if (edge->channel) {
        move->channel_code = program_add(self->system->program, edge->channel);
    }
    move->sends = edge->kind == EDGE_SEND;
    move->only_writes_bits =
        !move->update && !move->reset_count && !move->change_count && !move->shared_change_count;
    move->is_gate_only = !move->guard && !move->atom_count && !move->channel_code;
    move->pause_change = target->pauses - source->pauses;
    move->leaves_committed = self->process->locations[edge->source].kind == LOCATION_COMMITTED;
}

void compile_process(struct system *system, const struct survey *survey, uint32_t process,
                     const struct limit_table *tables, size_t table_count)
{
    const struct process *owner = &system->network->processes[process];
    struct runner *runner = &system->runners[process];
    *runner = (struct runner){system->program->layout.locations[process],
                              POOL_NEW(system->pool, struct site, owner->location_count),
                              POOL_NEW(system->pool, struct move, owner->edge_count)};
    struct network scratch = *system->network;
    scratch.pool = system->pool;
    struct builder self = {system, survey, owner, runner, tables, table_count, &scratch};
    bool is_watcher = false;
    for (uint32_t i = 0; i < owner->location_count; i++) {
        compile_site(&self, i);
        is_watcher |= runner->sites[i].invariant != NO_CODE;
    }
    if (is_watcher) {
        *POOL_APPEND(system->pool, system->watchers, system->watcher_count) = process;
    }
    uint32_t most_resets = 0;
    for (uint32_t i = 0; i < owner->edge_count; i++) {
        struct move *move = &runner->moves[i];
        *move = (struct move){.process = process, .edge = i};
        compile_move(&self, &owner->edges[i], move);
        most_resets = MAX(most_resets, move->reset_count);
    }
    find_distances(owner, system->pool, runner->moves);
    system->most_resets += most_resets;
    system->most_changes += table_count;
}

static void add_shared_change(struct system *system, struct edge_id edge, uint32_t clock)
{
    struct move *move = &system->runners[edge.process].moves[edge.edge];
    for (size_t i = 0; i < move->shared_change_count; i++) {
        if (move->shared_changes[i] == clock) {
            return;
        }
    }
    *POOL_APPEND(system->pool, move->shared_changes, move->shared_change_count) = clock;
    move->only_writes_bits = false;
}

void note_varying_changes(struct system *system)
{
    for (size_t i = 0; i < system->bound_count; i++) {
        const struct varying_bound *bound = &system->bounds[i];
        const struct process *owner = &system->network->processes[bound->process];
        for (uint32_t k = 0; k < owner->edge_count; k++) {
            if (bound->sides[owner->edges[k].source] != bound->sides[owner->edges[k].target]) {
                add_shared_change(system, (struct edge_id){bound->process, k}, bound->clock);
            }
        }
        for (size_t k = 0; k < bound->writer_count; k++) {
            struct edge_id writer = bound->writers[k];
            if (writer.process != bound->process ||
                bound->sides[owner->edges[writer.edge].target]) {
                add_shared_change(system, writer, bound->clock);
            }
            /* The owner's table of this clock has made room for one change. */
            system->most_changes += writer.process != bound->process &&
                                    (k == 0 || bound->writers[k - 1].process != writer.process);
        }
    }
}
