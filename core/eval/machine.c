#include "core/eval/machine.h"

enum { ROUNDS_BETWEEN_POLLS = 1 << 20 };

void machine_init(struct machine *machine, const struct program *program, size_t extra_assignments)
{
    *machine = (struct machine){
        .program = program,
        .step = 1,
        .most_rounds = MACHINE_MAX_ROUNDS,
        .assignments =
            g_new(struct clock_assignment, program->network->clock_count + extra_assignments),
    };
    machine_catch_up(machine);
}

void machine_catch_up(struct machine *machine)
{
    const struct program *program = machine->program;
    size_t count = program->registers->len;
    machine->code = (const struct instruction *)program->code->data;
    machine->registers = g_renew(int32_t, machine->registers, count);
    machine->stamps = g_renew(uint64_t, machine->stamps, count);
    for (size_t i = machine->register_count; i < count; i++) {
        machine->registers[i] = g_array_index(program->registers, int32_t, i);
        machine->stamps[i] = 0;
    }
    machine->register_count = count;
    machine->tests = g_renew(struct clock_test, machine->tests, 2 * program->max_clock_tests + 1);
    machine->stopped = g_renew(uint32_t, machine->stopped, program->max_clock_tests + 1);
}

void machine_clear(struct machine *machine)
{
    g_free(machine->registers);
    g_free(machine->stamps);
    g_free(machine->tests);
    g_free(machine->stopped);
    g_free(machine->assignments);
}

size_t clock_tests_of(uint32_t first, uint32_t second, enum operation op, int64_t constant,
                      struct clock_test *tests)
{
    size_t count = 0;
    if (op != OP_GREATER && op != OP_GREATER_EQUAL) {
        dbm_bound bound = op == OP_LESS ? dbm_strict(constant) : dbm_weak(constant);
        tests[count++] = (struct clock_test){first, second, bound};
    }
    if (op != OP_LESS && op != OP_LESS_EQUAL) {
        dbm_bound bound = op == OP_GREATER ? dbm_strict(-constant) : dbm_weak(-constant);
        tests[count++] = (struct clock_test){second, first, bound};
    }
    return count;
}

static struct clock_assignment *find_assignment(const struct machine *machine, uint32_t clock)
{
    for (size_t i = machine->assignment_count; i-- > 0;) {
        if (machine->assignments[i].clock == clock) {
            return &machine->assignments[i];
        }
    }
    return NULL;
}

struct clock_assignment machine_assignment_of(const struct machine *machine, uint32_t clock)
{
    const struct clock_assignment *found = clock ? find_assignment(machine, clock) : NULL;
    return found ? *found : (struct clock_assignment){clock, clock, 0};
}

/* The helpers below give false after setting the fault, all but its origin. */
__attribute__((cold)) static bool fail(struct machine *machine, enum fault_kind kind, int64_t first,
                                       int64_t second)
{
    machine->fault = (struct fault){.kind = kind, .values = {first, second}};
    return false;
}

static bool set_clock(struct machine *machine, uint32_t clock, uint32_t source, int32_t value)
{
    struct clock_assignment made = machine_assignment_of(machine, source);
    int64_t sum = (int64_t)made.value + value;
    if (sum < 0 || sum > DBM_MAX_CONSTANT) {
        return fail(machine, sum < 0 && made.source ? FAULT_CLOCK_DECREASE : FAULT_CLOCK_VALUE,
                    clock, sum);
    }
    struct clock_assignment *slot = find_assignment(machine, clock);
    slot = slot ? slot : &machine->assignments[machine->assignment_count++];
    *slot = (struct clock_assignment){clock, made.source, (int32_t)sum};
    machine->copies |= source != 0;
    return true;
}

static bool test_clock(struct machine *machine, const struct instruction *at)
{
    const int32_t *r = machine->registers;
    if (r[at->c] > DBM_MAX_CONSTANT || (r[at->b] && r[at->c] < -DBM_MAX_CONSTANT)) {
        return fail(machine, FAULT_CLOCK_BOUND, r[at->a], r[at->c]);
    }
    const struct program *program = machine->program;
    struct clock_test *tests = machine->tests + machine->test_count;
    size_t count =
        clock_tests_of((uint32_t)r[at->a], (uint32_t)r[at->b], at->field.index, r[at->c], tests);
    for (size_t i = 0; program->is_foreseen && i < count; i++) {
        if (!program->is_foreseen(program->foresight, &tests[i])) {
            return fail(machine, FAULT_NEW_DIFFERENCE,
                        (int64_t)r[at->a] * NETWORK_MAX_CLOCKS + r[at->b], r[at->c]);
        }
    }
    machine->test_count += count;
    return true;
}

static bool set_rate(struct machine *machine, int32_t clock, int32_t rate)
{
    if (rate == 0) {
        machine->stopped[machine->stopped_count++] = (uint32_t)clock;
    }
    return rate == 0 || rate == 1 || fail(machine, FAULT_CLOCK_RATE, clock, rate);
}

int32_t machine_read(const struct machine *machine, const uint64_t *state, uint32_t cell)
{
    const struct field *field = &machine->program->layout.cells[cell];
    return field->kind == FIELD_PACKED ? field_value(field, state)
                                       : machine->registers[field->index];
}

static inline bool load(struct machine *machine, const uint64_t *state, int32_t cell,
                        int32_t *value)
{
    const struct field *field = &machine->program->layout.cells[cell];
    *value = machine_read(machine, state, (uint32_t)cell);
    return field->kind != FIELD_TRANSIENT || machine->stamps[field->index] == machine->step ||
           fail(machine, FAULT_STALE_META, cell, 0);
}

static inline bool store(struct machine *machine, uint64_t *state, const struct field *field,
                         enum field_kind kind, int64_t cell, int32_t value)
{
    uint32_t bits = (uint32_t)value - (uint32_t)field->low;
    if (bits > field->span) {
        return fail(machine, FAULT_RANGE, cell, value);
    }
    if (kind == FIELD_PACKED) {
        field_set_bits(field, state, bits);
        return true;
    }
    machine->registers[field->index] = value;
    if (kind == FIELD_TRANSIENT) {
        machine->stamps[field->index] = machine->step;
    }
    return true;
}

static inline bool store_at(struct machine *machine, uint64_t *state, int32_t cell, int32_t value)
{
    const struct field *field = &machine->program->layout.cells[cell];
    return store(machine, state, field, field->kind, cell, value);
}

static bool copy(struct machine *machine, uint64_t *state, int32_t to, int32_t from, uint32_t cells)
{
    for (int32_t i = 0, value = 0; i < (int32_t)cells; i++) {
        if (!load(machine, state, from + i, &value) || !store_at(machine, state, to + i, value)) {
            return false;
        }
    }
    return true;
}

static bool compare(struct machine *machine, const uint64_t *state, const struct instruction *at)
{
    int32_t *r = machine->registers;
    int32_t left = 0;
    int32_t right = 0;
    for (int32_t i = 0; i < (int32_t)at->field.span && left == right; i++) {
        if (!load(machine, state, r[at->b] + i, &left) ||
            !load(machine, state, r[at->c] + i, &right)) {
            return false;
        }
    }
    r[at->a] = left == right;
    return true;
}

static inline bool index_array(struct machine *machine, int32_t *r, const struct instruction *at)
{
    uint32_t position = (uint32_t)r[at->c] - (uint32_t)at->field.low;
    if (position > at->field.span) {
        return fail(machine, FAULT_INDEX, r[at->b], r[at->c]);
    }
    r[at->a] = r[at->b] + (int32_t)(position * at->field.index);
    return true;
}

static inline __attribute__((always_inline)) bool
calculate(struct machine *machine, int32_t *r, const struct instruction *at, enum operation op)
{
    int32_t left = r[at->b];
    int32_t right = r[at->c];
    return arithmetic_apply(op, left, right, &r[at->a]) ||
           fail(machine, FAULT_ARITHMETIC, left, right);
}

static bool may_go_on(struct machine *machine)
{
    return !machine->goes_on || machine->goes_on(machine->context) ||
           fail(machine, FAULT_ABANDONED, 0, 0);
}

/* The count of rounds past which a run must next be looked at; or 0 after a fault. */
__attribute__((cold)) static uint64_t extend_run(struct machine *machine, uint64_t rounds)
{
    bool goes_on =
        rounds > machine->most_rounds ? fail(machine, FAULT_ENDLESS, 0, 0) : may_go_on(machine);
    return goes_on ? MIN(machine->most_rounds, rounds + ROUNDS_BETWEEN_POLLS) : 0;
}

/* One state may need thousands of runs, each too short to be looked at. */
static inline bool count_rounds(struct machine *machine, uint64_t rounds)
{
    machine->rounds += rounds;
    return machine->rounds % ROUNDS_BETWEEN_POLLS >= rounds || may_go_on(machine);
}

/* Each handler jumps straight to the next, so that the processor predicts each pair on its own. */
#define GO_TO(next)                                                                                \
    at = (next);                                                                                   \
    goto *handlers[at->opcode]
#define BRANCH(condition)                                                                          \
    if (condition) {                                                                               \
        GO_TO(code + at->yes);                                                                     \
    }                                                                                              \
    GO_TO(code + at->no)
#define DO(action)                                                                                 \
    if (__builtin_expect(!(action), false)) {                                                      \
        goto fault;                                                                                \
    }                                                                                              \
    GO_TO(at + 1)

int64_t machine_run(struct machine *machine, entry_point entry, uint64_t *state)
{
    static const void *const handlers[] = {
        [OP_ADD] = &&add,
        [OP_SUBTRACT] = &&subtract,
        [OP_MULTIPLY] = &&multiply,
        [OP_DIVIDE] = &&divide,
        [OP_REMAINDER] = &&remainder,
        [OP_POWER... OP_GREATER] = &&other_operation,
        [CODE_MOVE] = &&move,
        [CODE_LOAD] = &&load_field,
        [CODE_STORE] = &&store_field,
        [CODE_SET_LOCAL] = &&set_local,
        [CODE_LOAD_AT] = &&load_address,
        [CODE_STORE_AT] = &&store_address,
        [CODE_INDEX] = &&element,
        [CODE_COPY] = &&copy_cells,
        [CODE_SAME] = &&same_cells,
        [CODE_IF_FIELD] = &&if_field,
        [CODE_IF_LESS] = &&if_less,
        [CODE_IF_EQUAL] = &&if_equal,
        [CODE_JUMP] = &&jump,
        [CODE_REPEAT] = &&repeat,
        [CODE_CALL] = &&call,
        [CODE_RETURN] = &&leave,
        [CODE_CLOCK_TEST] = &&clock_test,
        [CODE_CLOCK_SET] = &&clock_set,
        [CODE_CLOCK_RATE] = &&clock_rate,
        [CODE_FAIL] = &&failure,
        [CODE_HALT] = &&halt,
    };
    const struct instruction *code = machine->code;
    const struct instruction *at = NULL;
    int32_t *r = machine->registers;
    uint64_t rounds = 0;
    uint64_t allowed = MIN(machine->most_rounds, ROUNDS_BETWEEN_POLLS);
    machine->test_count = machine->stopped_count = 0;
    GO_TO(code + entry);
add:
    DO(calculate(machine, r, at, OP_ADD));
subtract:
    DO(calculate(machine, r, at, OP_SUBTRACT));
multiply:
    DO(calculate(machine, r, at, OP_MULTIPLY));
divide:
    DO(calculate(machine, r, at, OP_DIVIDE));
remainder:
    DO(calculate(machine, r, at, OP_REMAINDER));
other_operation:
    DO(calculate(machine, r, at, at->opcode));
move:
    r[at->a] = r[at->b];
    GO_TO(at + 1);
load_field:
    r[at->a] = field_value(&at->field, state);
    GO_TO(at + 1);
store_field:
    DO(store(machine, state, &at->field, FIELD_PACKED, at->c, r[at->b]));
set_local:
    DO(store(machine, state, &at->field, FIELD_REGISTER, at->c, r[at->b]));
load_address:
    DO(load(machine, state, r[at->b], &r[at->a]));
store_address:
    DO(store_at(machine, state, r[at->a], r[at->b]));
element:
    DO(index_array(machine, r, at));
copy_cells:
    rounds += at->c / MACHINE_ROUND_CELLS;
    DO(copy(machine, state, r[at->a], r[at->b], at->c));
same_cells:
    rounds += at->field.span / MACHINE_ROUND_CELLS;
    DO(compare(machine, state, at));
if_field:
    BRANCH(field_bits(&at->field, state) - at->a <= at->b);
if_less:
    BRANCH(r[at->a] < r[at->b]);
if_equal:
    BRANCH(r[at->a] == r[at->b]);
call:
    r[at->a] = (int32_t)(at + 1 - code);
repeat:
    rounds += 1 + at->b;
    if (rounds > allowed && !(allowed = extend_run(machine, rounds))) {
        goto fault;
    }
jump:
    GO_TO(code + at->yes);
leave:
    rounds += at->b;
    GO_TO(code + r[at->a]);
clock_test:
    DO(test_clock(machine, at));
clock_set:
    DO(set_clock(machine, (uint32_t)r[at->a], (uint32_t)r[at->b], r[at->c]));
clock_rate:
    DO(set_rate(machine, r[at->a], r[at->b]));
halt:
    if (rounds && !count_rounds(machine, rounds)) {
        goto fault;
    }
    return r[at->a];
failure:
    fail(machine, FAULT_STATED, 0, 0);
fault:
    machine->fault.origin = g_ptr_array_index(machine->program->origins, at - code);
    return MACHINE_FAULT;
}
