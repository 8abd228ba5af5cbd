#include "core/cover/machine.h"

#include "core/cover/store.h"

#include <setjmp.h>
#include <string.h>

enum { ARENA_BYTES = 1 << 28, STACK_BYTES = 1 << 23, DEEPEST_CALL = 1000, FEW_HITS = 4 };

struct machine *machine_new(struct places *places)
{
    struct machine *machine = g_new(struct machine, 1);
    *machine =
        (struct machine){places->program,
                         places,
                         .run = {.goals = g_new0(struct approach, places->program->goal_count + 1),
                                 .results = g_byte_array_new(),
                                 .undefined_results = g_byte_array_new()},
                         .lasting = g_array_new(FALSE, TRUE, sizeof(struct slot)),
                         .locals = g_array_new(FALSE, TRUE, sizeof(struct slot)),
                         .open_locals = g_array_new(FALSE, FALSE, sizeof(guint)),
                         .landings = g_array_new(FALSE, FALSE, sizeof(struct landing)),
                         .heap = {g_malloc(ARENA_BYTES + sizeof(uint64_t)), 0, ARENA_BYTES},
                         .stack = {g_malloc(STACK_BYTES + sizeof(uint64_t)), 0, STACK_BYTES}};
    return machine;
}

void machine_free(struct machine *machine)
{
    g_free(machine->run.goals);
    g_byte_array_unref(machine->run.results);
    g_byte_array_unref(machine->run.undefined_results);
    g_array_unref(machine->lasting);
    g_array_unref(machine->locals);
    g_array_unref(machine->open_locals);
    g_array_unref(machine->landings);
    g_free(machine->heap.bytes);
    g_free(machine->stack.bytes);
    g_free(machine);
}

/* The value's place among all values of its kind, in rising order. */
static uint64_t rank_of(uint64_t value, struct operation comparison)
{
    uint64_t sign = bits_sign(comparison.from);
    if (comparison.code == OP_FCOMPARE) {
        return value & sign ? sign - (value ^ sign) : sign + value;
    }
    return comparison.code >= OP_SLT ? value ^ sign : value;
}

static void approach(struct approach *goal, struct operation comparison, uint64_t left,
                     uint64_t right)
{
    uint64_t a = rank_of(left, comparison);
    uint64_t b = rank_of(right, comparison);
    uint64_t distance = MIN(a > b ? a - b : b - a, FAR_AWAY - 2);
    if (comparison.code <= OP_NE) {
        distance = MIN(distance, -distance & bits_mask(comparison.from));
    }
    if (distance + 1 < goal->distance) {
        *goal = (struct approach){goal->hits, distance + 1,    left,
                                  right,      comparison.from, comparison.code == OP_FCOMPARE};
    }
}

static void take_goal(struct machine *machine, const struct function *function,
                      const struct instruction *mark, const uint64_t *values)
{
    struct approach *goals = machine->run.goals + mark->goal;
    bool outcome = values[mark->a];
    const struct instruction *test = function->registers[mark->a].definition;
    if (goals[!outcome].hits++ < FEW_HITS && test && opcode_compares(test->operation.code)) {
        uint64_t *pair =
            machine->input->compared[machine->input->comparison_count++ % REMEMBERED_COMPARISONS];
        pair[0] = values[test->a];
        pair[1] = values[test->b];
    }
    if (test && goals[outcome].hits == 0) {
        bool compares = opcode_compares(test->operation.code);
        approach(&goals[outcome], compares ? test->operation : (struct operation){OP_EQ, 1, 1, 0},
                 compares ? values[test->a] : 0, compares ? values[test->b] : 1);
    }
}

static bool enter(struct machine *machine, const struct function *function, const reg *arguments,
                  size_t argument_count, const uint64_t *outer, uint64_t results[2]);

static bool call(struct machine *machine, const struct instruction *instruction, uint64_t *values)
{
    const struct call *call = instruction->call;
    const struct function *callee =
        call->callee ? call->callee : program_function_at(machine->program, values[instruction->a]);
    uint64_t results[2] = {0};
    if (!callee || callee->parameter_count > call->argument_count) {
        return machine_fail(machine, callee || values[instruction->a] ? FAULT_POINTER : FAULT_NULL);
    }
    if (!enter(machine, callee, call->arguments, call->argument_count, values, results)) {
        return false;
    }
    for (reg i = 0; instruction->result && i <= instruction->is_pair; i++) {
        values[instruction->result + i] = results[i];
    }
    return true;
}

/* The calls on the way end as they would at a fault, until `run_blocks` finds its own landing. */
static bool start_jump(struct machine *machine, uint64_t buffer, uint64_t value)
{
    EACH_IN (struct landing, landing, machine->landings) {
        machine->jump = landing->buffer == buffer ? *landing : machine->jump;
    }
    machine->jump_value = value ? value : 1;
    return !machine->jump.instruction && machine_fail(machine, FAULT_EXIT);
}

static bool execute(struct machine *machine, const struct function *function,
                    const struct block *block, const struct instruction *instruction,
                    uint64_t *values)
{
    uint64_t a = values[instruction->a];
    uint64_t *result = &values[instruction->result];
    struct access access;
    /* The commonest operations get a case each, in which the compiler folds the general rule. */
#define FOLDED(opcode)                                                                             \
    case opcode:                                                                                   \
        *result =                                                                                  \
            operation_apply_simple(opcode, instruction->operation, a, values[instruction->b]);     \
        return true
    switch (instruction->operation.code) {
        FOLDED(OP_ADD);
        FOLDED(OP_SUB);
        FOLDED(OP_MUL);
        FOLDED(OP_SHL);
        FOLDED(OP_LSHR);
        FOLDED(OP_AND);
        FOLDED(OP_OR);
        FOLDED(OP_XOR);
        FOLDED(OP_EQ);
        FOLDED(OP_NE);
        FOLDED(OP_ULT);
        FOLDED(OP_ULE);
        FOLDED(OP_SLT);
        FOLDED(OP_SLE);
        FOLDED(OP_ZEXT);
        FOLDED(OP_SEXT);
        FOLDED(OP_EXTRACT);
    case OP_SELECT:
        *result = values[a ? instruction->b : instruction->c];
        return true;
    case OP_OFFSET:
        *result = a + values[instruction->b];
        return store_offset(machine, a, *result);
    case OP_SETJMP:
        g_array_append_vals(machine->landings,
                            &(struct landing){a, machine->depth, block, instruction}, 1);
        *result = 0;
        return store_locate(machine, a, sizeof(jmp_buf), &access);
    case OP_LONGJMP:
        return start_jump(machine, a, values[instruction->b]);
    case OP_YIELD:
        return true;
    case OP_ADDRESS:
    case OP_POINTER:
        *result = a & bits_mask(instruction->operation.width);
        return true;
    case OP_MATH:
        *result = instruction_math(instruction, a, values[instruction->b]);
        return true;
    case OP_LOCAL:
    case OP_ALLOCATE:
        return store_allocate(machine, a, instruction->operation.code == OP_ALLOCATE, result);
    case OP_FREE:
        return store_release(machine, a);
    case OP_SIZE:
        *result = store_locate(machine, a, 0, &access) ? access.slot->size : 0;
        return !machine->run.fault;
    case OP_LOAD:
    case OP_STORE:
        return store_access(machine, instruction, values);
    case OP_COPY:
    case OP_FILL:
        return store_copy(machine, instruction, values);
    case OP_CALL:
        return call(machine, instruction, values);
    case OP_CHECK:
        return a || machine_fail(machine, instruction->fault);
    case OP_GOAL:
        take_goal(machine, function, instruction, values);
        return true;
    case OP_UNSUPPORTED:
        machine->run.unsupported = instruction->what;
        return machine_fail(machine, FAULT_UNSUPPORTED);
    default:
        *result = operation_apply(instruction->operation, a, values[instruction->b]);
        return true;
    }
}

static const struct edge *choose_edge(struct machine *machine, const struct function *function,
                                      const struct block *block, uint64_t value)
{
    const struct edge *chosen = block->edges;
    uint8_t width = function->registers[block->value].width;
    EACH_ITEM (edge, block->edges + 1, block->edge_count - 1) {
        const struct instruction *first = function->blocks[edge->target].instructions;
        if (edge->value == value) {
            chosen = edge;
        } else if (width > 1 && first && first->operation.code == OP_GOAL) {
            approach(&machine->run.goals[first->goal], (struct operation){OP_EQ, 1, width, 0},
                     value, edge->value);
        }
    }
    return chosen;
}

/* `values` has room behind the registers for the moves of an edge. */
static bool run_blocks(struct machine *machine, const struct function *function, uint64_t *values,
                       uint64_t results[2])
{
    uint64_t *moved = values + function->register_count;
    for (const struct block *block = function->blocks;;) {
        machine->run.steps += block->instruction_count + 1;
        if (machine->run.steps > machine->step_limit) {
            machine->run.position = block->position;
            return machine_fail(machine, FAULT_ENDLESS);
        }
        EACH_ITEM (instruction, block->instructions, block->instruction_count) {
            if (execute(machine, function, block, instruction, values)) {
                continue;
            }
            if (machine->jump.instruction && machine->jump.depth == machine->depth) {
                block = machine->jump.block;
                instruction = (struct instruction *)g_steal_pointer(&machine->jump.instruction);
                values[instruction->result] = machine->jump_value;
                if ((machine->run.steps += block->instruction_count) > machine->step_limit) {
                    machine->run.position = instruction->position;
                    return machine_fail(machine, FAULT_ENDLESS);
                }
            } else if (machine->jump.instruction) {
                return false;
            } else {
                /* The models of the library have no lines, so a fault there is the call's. */
                machine->run.position =
                    machine->run.position.line ? machine->run.position : instruction->position;
                return false;
            }
        }
        if (block->edge_count == 0) {
            results[0] = values[block->value];
            results[1] = values[block->second];
            return block->returns || machine_fail(machine, FAULT_UNDEFINED);
        }
        const struct edge *edge = choose_edge(machine, function, block, values[block->value]);
        for (size_t i = 0; i < edge->move_count; i++) {
            moved[i] = values[edge->moves[i].from];
        }
        for (size_t i = 0; i < edge->move_count; i++) {
            values[edge->moves[i].to] = moved[i];
        }
        block = &function->blocks[edge->target];
    }
}

static bool enter(struct machine *machine, const struct function *function, const reg *arguments,
                  size_t argument_count, const uint64_t *outer, uint64_t results[2])
{
    size_t used = machine->stack.used;
    guint open = machine->open_locals->len;
    guint landing_count = machine->landings->len;
    size_t bytes = function->register_count * sizeof(uint64_t);
    uint64_t *values =
        machine->depth < DEEPEST_CALL ? store_take(machine, &machine->stack, 2 * bytes) : NULL;
    if (!values) {
        return machine_fail(machine, FAULT_ENDLESS);
    }
    memcpy(values, function->constants, bytes);
    for (size_t i = 0; i < MIN(argument_count, function->parameter_count); i++) {
        values[i + 1] = outer[arguments[i]] & bits_mask(function->registers[i + 1].width);
    }
    machine->depth++;
    bool returns = run_blocks(machine, function, values, results);
    machine->depth--;
    for (guint i = open; i < machine->open_locals->len; i++) {
        g_array_index(machine->locals, struct slot, g_array_index(machine->open_locals, guint, i))
            .is_dead = true;
    }
    machine->open_locals->len = open;
    machine->landings->len = landing_count;
    machine->stack.used = used;
    return returns;
}

const struct run *machine_run(struct machine *machine, struct input *input, uint64_t step_limit)
{
    const struct program *program = machine->program;
    const struct place *arguments = machine->places->arguments;
    struct run *run = &machine->run;
    run->fault = FAULT_NONE;
    run->position = (struct position){.file = ""};
    run->steps = run->calls_made = 0;
    g_byte_array_set_size(run->results, 0);
    g_byte_array_set_size(run->undefined_results, 0);
    for (size_t i = 0; i < program->goal_count; i++) {
        run->goals[i] = (struct approach){.distance = FAR_AWAY};
    }
    g_array_set_size(machine->locals, 0);
    g_array_set_size(input->cells, 0);
    input->comparison_count = 0;
    machine->input = input;
    machine->step_limit = step_limit;
    machine->heap.used = 0;
    machine->run_number++;
    while (run->calls_made < input->call_count) {
        uint64_t address =
            address_of(arguments->number) + run->calls_made++ * arguments->type->size;
        uint64_t unused[2];
        if (!enter(machine, program->driver, &(reg){0}, 1, &address, unused)) {
            break;
        }
        if (program->result_object) {
            const struct slot *result = store_slot(machine, program->result_object);
            g_byte_array_append(run->results, result->bytes, (guint)result->size);
            g_byte_array_append(machine->run.undefined_results, result->undefined,
                                (guint)result->size);
        }
    }
    return run;
}

struct remains machine_remains(const struct machine *machine, const struct place *place)
{
    const struct slot *slot = place->number < machine->lasting->len
                                  ? &g_array_index(machine->lasting, struct slot, place->number)
                                  : NULL;
    return slot && slot->run_number == machine->run_number
               ? (struct remains){slot->bytes, slot->uses, slot->undefined, slot->size,
                                  slot->is_dead}
               : (struct remains){0};
}
