#include "core/cover/store.h"

#include <string.h>

enum { LARGEST_ALLOCATION = 1 << 24, MOST_CELLS = 1024, UNSET_BYTE = 0xA5 };

bool machine_fail(struct machine *machine, enum fault fault)
{
    machine->run.fault = machine->run.fault ? machine->run.fault : fault;
    return false;
}

void *store_take(struct machine *machine, struct arena *arena, size_t size)
{
    size = (size + 15) & ~(size_t)15;
    if (size > arena->size - arena->used) {
        machine_fail(machine, FAULT_INPUT_SHAPE);
        return NULL;
    }
    machine->run.steps += size / 128;
    arena->used += size;
    return arena->bytes + arena->used - size;
}

static bool reserve(struct machine *machine, struct arena *arena, struct slot *slot,
                    size_t capacity)
{
    uint8_t *bytes = store_take(machine, arena, 3 * capacity);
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
        return machine_fail(machine,
                            place->kind == PLACE_GLOBAL ? FAULT_BOUNDS : FAULT_INPUT_SHAPE);
    }
    size = (size + place->type->size - 1) / place->type->size * place->type->size;
    const GByteArray *given = input_bytes(machine->input, machine->places, place, size);
    if (size > slot->capacity &&
        !reserve(machine, &machine->heap, slot, MAX(size, 4 * slot->capacity))) {
        return false;
    }
    g_assert(slot->bytes);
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

struct slot *store_slot(struct machine *machine, uint32_t number)
{
    if (number >= FIRST_LOCAL_OBJECT && number - FIRST_LOCAL_OBJECT < machine->locals->len) {
        return &g_array_index(machine->locals, struct slot, number - FIRST_LOCAL_OBJECT);
    }
    if (number == 0 || number >= machine->places->by_number->len) {
        machine_fail(machine, FAULT_POINTER);
        return NULL;
    }
    if (number >= machine->lasting->len) {
        g_array_set_size(machine->lasting, number + 1);
    }
    struct slot *slot = &g_array_index(machine->lasting, struct slot, number);
    return slot->run_number == machine->run_number || open_slot(machine, slot, number) ? slot
                                                                                       : NULL;
}

bool store_locate(struct machine *machine, uint64_t address, uint64_t size, struct access *access)
{
    uint32_t number = address_object(address);
    int64_t offset = address_offset(address);
    if (number == 0) {
        if (address < LOWEST_REGISTER) {
            return machine_fail(machine, FAULT_NULL);
        }
        number = places_registers(machine->places, address)->number;
        offset = (int64_t)(address % REGISTER_PAGE);
    }
    struct slot *slot = store_slot(machine, number);
    if (!slot || slot->is_dead) {
        return machine_fail(machine, FAULT_POINTER);
    }
    *access = (struct access){slot, (size_t)offset};
    if (offset < 0 || size > UINT32_MAX) {
        return machine_fail(machine, slot->place && slot->place->kind != PLACE_GLOBAL
                                         ? FAULT_INPUT_SHAPE
                                         : FAULT_BOUNDS);
    }
    return access->offset + size <= slot->size ||
           (slot->place ? grow(machine, slot, access->offset + size)
                        : machine_fail(machine, FAULT_BOUNDS));
}

bool store_offset(struct machine *machine, uint64_t base, uint64_t moved)
{
    struct access access;
    if (address_object(base) == 0) {
        return base != 0 || machine_fail(machine, FAULT_NULL);
    }
    if (address_object(moved) != address_object(base)) {
        return machine_fail(machine, places_find(machine->places, address_object(base))
                                         ? FAULT_INPUT_SHAPE
                                         : FAULT_BOUNDS);
    }
    const struct place *place = places_find(machine->places, address_object(base));
    return !place || place->kind != PLACE_POINTEE || address_offset(moved) < 0 ||
           store_locate(machine, moved, 0, &access);
}

/* Whole words are faster than copies of a varying size. Objects and arenas have room behind them.
 */
static uint64_t read_word(const uint8_t *bytes, uint64_t mask)
{
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word & mask;
}

static void write_word(uint8_t *bytes, uint64_t mask, uint64_t value)
{
    uint64_t word = read_word(bytes, ~mask) | value;
    memcpy(bytes, &word, sizeof word);
}

static void note_read(struct machine *machine, struct access access, size_t size, size_t step,
                      bool is_pointer)
{
    if (!access.slot->place) {
        return;
    }
    uint8_t *uses = access.slot->uses + access.offset;
    for (size_t i = 0; i < size; i++) {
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
    return !access.slot->is_constant || machine_fail(machine, FAULT_POINTER);
}

/* Most accesses stay inside a slot that is open, and need none of the work of `store_locate`. */
static inline bool locate_quickly(struct machine *machine, uint64_t address, size_t size,
                                  struct access *access)
{
    uint32_t number = address_object(address);
    bool is_local = number >= FIRST_LOCAL_OBJECT;
    const GArray *slots = is_local ? machine->locals : machine->lasting;
    number -= is_local ? FIRST_LOCAL_OBJECT : 0;
    if (number >= slots->len || address_offset(address) < 0) {
        return false;
    }
    struct slot *slot = &g_array_index(slots, struct slot, number);
    *access = (struct access){slot, (size_t)address_offset(address)};
    return (is_local || slot->run_number == machine->run_number) && !slot->is_dead &&
           access->offset + size <= slot->size;
}

bool store_access(struct machine *machine, const struct instruction *instruction, uint64_t *values)
{
    size_t size = (instruction->operation.width + 7U) / 8;
    uint64_t address = values[instruction->a];
    struct access access;
    uint64_t mask = bits_mask((unsigned)size * 8);
    const uint64_t each_byte = UINT64_MAX / UINT8_MAX & mask;
    if (!locate_quickly(machine, address, size, &access) &&
        !store_locate(machine, address, size, &access)) {
        return false;
    }
    g_assert(access.slot->bytes);
    uint64_t uses = access.slot->place ? read_word(access.slot->uses + access.offset, mask) : mask;
    if (address & (instruction->alignment - 1U)) {
        return machine_fail(machine, FAULT_POINTER);
    }
    uint64_t undefined =
        access.slot->undefined ? read_word(access.slot->undefined + access.offset, mask) : 0;
    if (instruction->operation.code == OP_LOAD) {
        uint64_t value = values[instruction->result] =
            read_word(access.slot->bytes + access.offset, mask);
        if (((uses | uses / BYTE_WRITTEN) & each_byte) != each_byte) {
            note_read(machine, access, size, size, instruction->is_pointer);
        }
        if (undefined & instruction->used_bits) {
            return machine_fail(machine, FAULT_UNINITIALISED);
        }
        return !instruction->is_pointer || address_offset(value) <= 0 ||
               store_offset(machine, value, value);
    }
    bool is_noted = (uses / BYTE_WRITTEN & each_byte) == each_byte && !access.slot->is_constant;
    if (!is_noted && !note_write(machine, access, size)) {
        return false;
    }
    write_word(access.slot->bytes + access.offset, mask, values[instruction->b] & mask);
    if (undefined) {
        write_word(access.slot->undefined + access.offset, mask,
                   undefined & ~instruction->used_bits);
    }
    return true;
}

bool store_copy(struct machine *machine, const struct instruction *instruction,
                const uint64_t *values)
{
    uint64_t size = values[instruction->c];
    bool copies = instruction->operation.code == OP_COPY;
    struct access to;
    struct access from;
    /* Locating one may move the slot of the other, but only the first time. */
    if (!store_locate(machine, values[instruction->a], size, &to) ||
        (copies && !store_locate(machine, values[instruction->b], size, &from)) ||
        !store_locate(machine, values[instruction->a], size, &to)) {
        return false;
    }
    /* The compiler itself copies a struct onto itself. */
    if (copies && instruction->forbids_overlap && from.slot == to.slot &&
        from.offset != to.offset &&
        MAX(from.offset, to.offset) - MIN(from.offset, to.offset) < size) {
        return machine_fail(machine, FAULT_OVERLAP);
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

bool store_allocate(struct machine *machine, uint64_t size, bool is_heap, uint64_t *address)
{
    struct slot slot = {.is_heap = is_heap};
    guint index = machine->locals->len;
    if (size > LARGEST_ALLOCATION || index >= FIRST_LOCAL_OBJECT ||
        !reserve(machine, is_heap ? &machine->heap : &machine->stack, &slot, size)) {
        return machine_fail(machine, FAULT_INPUT_SHAPE);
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

bool store_release(struct machine *machine, uint64_t address)
{
    struct access access;
    if (address == 0 || !store_locate(machine, address, 0, &access)) {
        return address == 0;
    }
    const struct place *place = access.slot->place;
    access.slot->is_dead = true;
    return (access.offset == 0 && (place ? place->kind == PLACE_POINTEE : access.slot->is_heap)) ||
           machine_fail(machine, FAULT_POINTER);
}
