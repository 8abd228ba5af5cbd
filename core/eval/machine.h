/* machine.h: the one evaluator. It runs a program's code on packed states, for one thread. It knows
 * no clock values: it lists the tests, assignments and rates that the code asks for. */
#pragma once

#include "core/eval/fault.h"
#include "core/eval/program.h"
#include "dbm/step.h"

/* first - second is within the bound. */
struct clock_test {
    uint32_t first, second;
    dbm_bound bound;
};

static inline struct clock_test clock_test_negated(struct clock_test test)
{
    return (struct clock_test){test.second, test.first, dbm_negate(test.bound)};
}

static inline struct clock_test clock_test_of_atom(struct clock_atom atom)
{
    return atom_is_upper(atom) ? (struct clock_test){atom_clock(atom), 0, atom.bound}
                               : (struct clock_test){0, atom_clock(atom), atom.bound};
}

/* The same test in terms of the clocks that its own two were assigned from. */
static inline struct clock_test clock_test_through(struct clock_test test,
                                                   struct clock_assignment first,
                                                   struct clock_assignment second)
{
    return (struct clock_test){first.source, second.source,
                               test.bound + 2 * ((dbm_bound)second.value - first.value)};
}

/* Writes the one or two tests that say `first - second op constant`, and returns how many. */
size_t clock_tests_of(uint32_t first, uint32_t second, enum operation op, int64_t constant,
                      struct clock_test *tests);

struct machine {
    const struct program *program;
    const struct instruction *code;
    int32_t *registers;
    size_t register_count;
    uint64_t *stamps;     /* by register: the step that last wrote a transient cell */
    uint32_t most_rounds; /* of loops and calls in one run, before FAULT_ENDLESS */
    uint64_t step;        /* raise it to end a step */
    struct fault fault;

    uint64_t rounds; /* of all runs that gave a value */
    /* Asked about once in a million rounds; or NULL. False ends the run with FAULT_ABANDONED. */
    bool (*goes_on)(void *context);
    void *context;

    /* Each run lists its own tests and stopped clocks, in the room that the program needs. */
    struct clock_test *tests;
    uint32_t *stopped;
    uint32_t test_count, stopped_count;

    /* These add up over runs, with copies traced back to the clocks as they were before the first.
     * The client may append up to the `extra_assignments` that it asked for. */
    struct clock_assignment *assignments;
    uint32_t assignment_count;
    bool copies;
};

void machine_init(struct machine *machine, const struct program *program, size_t extra_assignments);
/* Must be called after the program has grown, before the next run. */
void machine_catch_up(struct machine *machine);
void machine_clear(struct machine *machine);

#define MACHINE_FAULT INT64_MIN

/* The tree's value, or MACHINE_FAULT with `machine->fault` set. */
int64_t machine_run(struct machine *machine, entry_point entry, uint64_t *state);

int32_t machine_read(const struct machine *machine, const uint64_t *state, uint32_t cell);

/* The clock's new value in terms of the old ones: itself, if it was not assigned. */
struct clock_assignment machine_assignment_of(const struct machine *machine, uint32_t clock);
