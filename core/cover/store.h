/* store.h: the memory of the machine. A function that returns false has set the fault of the run.
 */
#pragma once

#include "core/cover/machine.h"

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

/* Where a call of setjmp returns to. */
struct landing {
    uint64_t buffer;
    unsigned depth;
    const struct block *block;
    const struct instruction *instruction;
};

struct machine {
    const struct program *program;
    struct places *places;
    struct input *input;
    struct run run;
    GArray *lasting, *locals; /* struct slot: objects and places; and those made by the run */
    GArray *open_locals;      /* the numbers of those that the active calls own */
    GArray *landings;         /* of the active calls */
    struct landing jump;      /* the one under way, if it has an instruction */
    uint64_t jump_value;
    struct arena heap, stack;
    uint64_t run_number, step_limit;
    unsigned depth;
};

struct access {
    struct slot *slot;
    size_t offset;
};

bool machine_fail(struct machine *machine, enum fault fault);
void *store_take(struct machine *machine, struct arena *arena, size_t size);
struct slot *store_slot(struct machine *machine, uint32_t number);
bool store_locate(struct machine *machine, uint64_t address, uint64_t size, struct access *access);
/* A pointer must stay within its object, so an input grows to meet it. */
bool store_offset(struct machine *machine, uint64_t base, uint64_t moved);
bool store_access(struct machine *machine, const struct instruction *instruction, uint64_t *values);
bool store_copy(struct machine *machine, const struct instruction *instruction,
                const uint64_t *values);
bool store_allocate(struct machine *machine, uint64_t size, bool is_heap, uint64_t *address);
bool store_release(struct machine *machine, uint64_t address);
