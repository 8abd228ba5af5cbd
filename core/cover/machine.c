#include "core/cover/machine.h"

#include <string.h>

enum {
    ARENA_BYTES = 1 << 28,
    STACK_BYTES = 1 << 23,
    LARGEST_ALLOCATION = 1 << 24,
    DEEPEST_CALL = 1000,
    MOST_CELLS = 1024,
    FEW_HITS = 4,
    UNSET_BYTE = 0xA5,
};

struct slot {
    uint8_t *bytes, *undefined, *uses;
    size_t size, capacity;
    uint64_t run_number;
    const struct place *place;
    bool is_constant, is_dead, is_heap;
};

struct arena {
    uint8_t *bytes;
    size_t used, size;
};

struct machine {
    const struct program *program;
    struct places *places;
    struct input *input;
    struct run run;
    GArray *lasting, *locals; /* struct slot: objects and places; and those made by the run */
    GArray *open_locals;      /* the numbers of those that the active calls own */
    struct arena heap, stack;
    uint64_t run_number, step_limit;
    unsigned depth;
};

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
                         .heap = {g_malloc(ARENA_BYTES), 0, ARENA_BYTES},
                         .stack = {g_malloc(STACK_BYTES), 0, STACK_BYTES}};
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
    g_free(machine->heap.bytes);
    g_free(machine->stack.bytes);
    g_free(machine);
}

static bool fail(struct machine *machine, enum fault fault)
{
    machine->run.fault = machine->run.fault ? machine->run.fault : fault;
    return false;
}

static void *take(struct machine *machine, struct arena *arena, size_t size)
{
    size = (size + 15) & ~(size_t)15;
    if (size > arena->size - arena->used) {
        fail(machine, FAULT_INPUT_SHAPE);
        return NULL;
    }
    machine->run.steps += size / 128;
    arena->used += size;
    return arena->bytes + arena->used - size;
}

static bool reserve(struct machine *machine, struct arena *arena, struct slot *slot,
                    size_t capacity)
{
    uint8_t *bytes = take(machine, arena, 3 * capacity);
    if (!bytes) {
        return false;
    }
    memset(bytes + capacity, 0, 2 * capacity);
    if (slot->size > 0) {
        memcpy(bytes, slot->bytes, slot->size);
        memcpy(bytes + capacity, slot->undefined, slot->size);
        memcpy(bytes + 2 * capacity, slot->uses, slot->size);
    }
    slot->bytes = bytes;
    slot->undefined = bytes + capacity;
    slot->uses = bytes + 2 * capacity;
    slot->capacity = capacity;
    return true;
}

static bool grow(struct machine *machine, struct slot *slot, size_t size)
{
    const struct place *place = slot->place;
    if (size > place_limit(place)) {
        return fail(machine, place->kind == PLACE_GLOBAL ? FAULT_BOUNDS : FAULT_INPUT_SHAPE);
    }
    size = (size + place->type->size - 1) / place->type->size * place->type->size;
    const GByteArray *given = input_bytes(machine->input, machine->places, place, size);
    if (size > slot->capacity &&
        !reserve(machine, &machine->heap, slot, MAX(size, 4 * slot->capacity))) {
        return false;
    }
    memcpy(slot->bytes + slot->size, given->data + slot->size, size - slot->size);
    machine->run.steps += (size - slot->size) / 4;
    slot->size = size;
    return true;
}

static bool open_slot(struct machine *machine, struct slot *slot, uint32_t number)
{
    *slot = (struct slot){.run_number = machine->run_number,
                          .place = places_find(machine->places, number)};
    if (slot->place) {
        return grow(machine, slot, 1);
    }
    const struct object *object = &machine->program->objects[number];
    slot->is_constant = object->is_constant;
    if (object->is_constant) {
        slot->bytes = object->bytes;
    } else if (reserve(machine, &machine->heap, slot, object->size)) {
        memcpy(slot->bytes, object->bytes, object->size);
    }
    slot->size = object->size;
    return !machine->run.fault;
}

static struct slot *slot_of(struct machine *machine, uint32_t number)
{
    if (number >= FIRST_LOCAL_OBJECT && number - FIRST_LOCAL_OBJECT < machine->locals->len) {
        return &g_array_index(machine->locals, struct slot, number - FIRST_LOCAL_OBJECT);
    }
    if (number == 0 || number >= machine->places->by_number->len) {
        fail(machine, FAULT_POINTER);
        return NULL;
    }
    if (number >= machine->lasting->len) {
        g_array_set_size(machine->lasting, number + 1);
    }
    struct slot *slot = &g_array_index(machine->lasting, struct slot, number);
    return slot->run_number == machine->run_number || open_slot(machine, slot, number) ? slot
                                                                                       : NULL;
}

struct access {
    struct slot *slot;
    size_t offset;
};

static bool locate(struct machine *machine, uint64_t address, uint64_t size, struct access *access)
{
    uint32_t number = address_object(address);
    int64_t offset = address_offset(address);
    if (number == 0) {
        if (address < LOWEST_REGISTER) {
            return fail(machine, FAULT_NULL);
        }
        number = places_registers(machine->places, address)->number;
        offset = (int64_t)(address % REGISTER_PAGE);
    }
    struct slot *slot = slot_of(machine, number);
    if (!slot || slot->is_dead) {
        return fail(machine, FAULT_POINTER);
    }
    *access = (struct access){slot, (size_t)offset};
    if (offset < 0 || size > UINT32_MAX) {
        return fail(machine, slot->place && slot->place->kind != PLACE_GLOBAL ? FAULT_INPUT_SHAPE
                                                                              : FAULT_BOUNDS);
    }
    return access->offset + size <= slot->size ||
           (slot->place ? grow(machine, slot, access->offset + size) : fail(machine, FAULT_BOUNDS));
}

/* A pointer must stay within its object, so an input grows to meet it. */
static bool offset_pointer(struct machine *machine, uint64_t base, uint64_t moved)
{
    struct access access;
    if (address_object(base) == 0) {
        return base != 0 || fail(machine, FAULT_NULL);
    }
    if (address_object(moved) != address_object(base)) {
        return fail(machine, places_find(machine->places, address_object(base)) ? FAULT_INPUT_SHAPE
                                                                                : FAULT_BOUNDS);
    }
    const struct place *place = places_find(machine->places, address_object(base));
    return !place || place->kind != PLACE_POINTEE || address_offset(moved) < 0 ||
           locate(machine, moved, 0, &access);
}

static void note_read(struct machine *machine, struct access access, size_t size, size_t step,
                      bool is_pointer)
{
    uint8_t *uses = access.slot->uses + access.offset;
    for (size_t i = 0; access.slot->place && i < size; i++) {
        if (!uses[i] && i % step == 0 && machine->input->cells->len < MOST_CELLS) {
            struct cell cell = {access.slot->place, (uint32_t)(access.offset + i), is_pointer};
            g_array_append_val(machine->input->cells, cell);
        }
        uses[i] = uses[i] ? uses[i] : BYTE_READ;
    }
}

static bool note_write(struct machine *machine, struct access access, size_t size)
{
    for (size_t i = 0; access.slot->place && i < size; i++) {
        access.slot->uses[access.offset + i] |= BYTE_WRITTEN;
    }
    return !access.slot->is_constant || fail(machine, FAULT_POINTER);
}

static bool access_memory(struct machine *machine, const struct instruction *instruction,
                          uint64_t *values)
{
    size_t size = (instruction->operation.width + 7U) / 8;
    uint64_t address = values[instruction->a];
    struct access access;
    uint64_t undefined = 0;
    if (!locate(machine, address, size, &access)) {
        return false;
    }
    if (address & (instruction->alignment - 1U)) {
        return fail(machine, FAULT_POINTER);
    }
    if (access.slot->undefined) {
        memcpy(&undefined, access.slot->undefined + access.offset, size);
    }
    if (instruction->operation.code == OP_LOAD) {
        values[instruction->result] = 0;
        memcpy(&values[instruction->result], access.slot->bytes + access.offset, size);
        note_read(machine, access, size, size, instruction->is_pointer);
        uint64_t value = values[instruction->result];
        if (undefined & instruction->used_bits) {
            return fail(machine, FAULT_UNINITIALISED);
        }
        return !instruction->is_pointer || address_offset(value) <= 0 ||
               offset_pointer(machine, value, value);
    }
    if (!note_write(machine, access, size)) {
        return false;
    }
    undefined &= ~instruction->used_bits;
    memcpy(access.slot->bytes + access.offset, &values[instruction->b], size);
    memcpy(access.slot->undefined + access.offset, &undefined, size);
    return true;
}

static bool copy_or_fill(struct machine *machine, const struct instruction *instruction,
                         const uint64_t *values)
{
    uint64_t size = values[instruction->c];
    bool copies = instruction->operation.code == OP_COPY;
    struct access to;
    struct access from;
    /* Locating one may move the slot of the other, but only the first time. */
    if (!locate(machine, values[instruction->a], size, &to) ||
        (copies && !locate(machine, values[instruction->b], size, &from)) ||
        !locate(machine, values[instruction->a], size, &to)) {
        return false;
    }
    if (copies) {
        note_read(machine, from, size, 1, false);
    }
    machine->run.steps += size / 8;
    if (!note_write(machine, to, size)) {
        return false;
    }
    if (copies && from.slot->undefined) {
        memmove(to.slot->undefined + to.offset, from.slot->undefined + from.offset, size);
    } else {
        memset(to.slot->undefined + to.offset, 0, size);
    }
    if (copies) {
        memmove(to.slot->bytes + to.offset, from.slot->bytes + from.offset, size);
    } else {
        memset(to.slot->bytes + to.offset, (int)values[instruction->b], size);
    }
    return true;
}

static bool allocate(struct machine *machine, uint64_t size, bool is_heap, uint64_t *address)
{
    struct slot slot = {.is_heap = is_heap};
    guint index = machine->locals->len;
    if (size > LARGEST_ALLOCATION || index >= FIRST_LOCAL_OBJECT ||
        !reserve(machine, is_heap ? &machine->heap : &machine->stack, &slot, size)) {
        return fail(machine, FAULT_INPUT_SHAPE);
    }
    slot.size = size;
    memset(slot.bytes, UNSET_BYTE, size);
    memset(slot.undefined, UINT8_MAX, size);
    g_array_append_val(machine->locals, slot);
    if (!is_heap) {
        g_array_append_val(machine->open_locals, index);
    }
    *address = address_of(FIRST_LOCAL_OBJECT + index);
    return true;
}

static bool release(struct machine *machine, uint64_t address)
{
    struct access access;
    if (address == 0 || !locate(machine, address, 0, &access)) {
        return address == 0;
    }
    const struct place *place = access.slot->place;
    access.slot->is_dead = true;
    return (access.offset == 0 && (place ? place->kind == PLACE_POINTEE : access.slot->is_heap)) ||
           fail(machine, FAULT_POINTER);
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
        return fail(machine, callee || values[instruction->a] ? FAULT_POINTER : FAULT_NULL);
    }
    if (!enter(machine, callee, call->arguments, call->argument_count, values, results)) {
        return false;
    }
    for (reg i = 0; instruction->result && i <= instruction->is_pair; i++) {
        values[instruction->result + i] = results[i];
    }
    return true;
}

static bool execute(struct machine *machine, const struct function *function,
                    const struct instruction *instruction, uint64_t *values)
{
    uint64_t a = values[instruction->a];
    uint64_t *result = &values[instruction->result];
    struct access access;
    switch (instruction->operation.code) {
    case OP_SELECT:
        *result = values[a ? instruction->b : instruction->c];
        return true;
    case OP_OFFSET:
        *result = a + values[instruction->b];
        return offset_pointer(machine, a, *result);
    case OP_ADDRESS:
        *result = a & bits_mask(instruction->operation.width);
        return true;
    case OP_MATH:
        *result = instruction_math(instruction, a, values[instruction->b]);
        return true;
    case OP_LOCAL:
    case OP_ALLOCATE:
        return allocate(machine, a, instruction->operation.code == OP_ALLOCATE, result);
    case OP_FREE:
        return release(machine, a);
    case OP_SIZE:
        *result = locate(machine, a, 0, &access) ? access.slot->size : 0;
        return !machine->run.fault;
    case OP_LOAD:
    case OP_STORE:
        return access_memory(machine, instruction, values);
    case OP_COPY:
    case OP_FILL:
        return copy_or_fill(machine, instruction, values);
    case OP_CALL:
        return call(machine, instruction, values);
    case OP_CHECK:
        return a || fail(machine, instruction->fault);
    case OP_GOAL:
        take_goal(machine, function, instruction, values);
        return true;
    case OP_UNSUPPORTED:
        machine->run.unsupported = instruction->what;
        return fail(machine, FAULT_UNSUPPORTED);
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
            return fail(machine, FAULT_ENDLESS);
        }
        EACH_ITEM (instruction, block->instructions, block->instruction_count) {
            if (!execute(machine, function, instruction, values)) {
                /* The models of the library have no lines, so a fault there is the call's. */
                machine->run.position =
                    machine->run.position.line ? machine->run.position : instruction->position;
                return false;
            }
        }
        if (block->edge_count == 0) {
            results[0] = values[block->value];
            results[1] = values[block->second];
            return block->returns || fail(machine, FAULT_UNDEFINED);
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
    size_t bytes = function->register_count * sizeof(uint64_t);
    uint64_t *values =
        machine->depth < DEEPEST_CALL ? take(machine, &machine->stack, 2 * bytes) : NULL;
    if (!values) {
        return fail(machine, FAULT_ENDLESS);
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
            const struct slot *result = slot_of(machine, program->result_object);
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
