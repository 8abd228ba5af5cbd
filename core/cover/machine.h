/* machine.h: runs a program on an input, checking every access. It steers the search and predicts
 * what a test will see; only a native run makes a goal covered. */
#pragma once

#include "core/cover/input.h"

#define FAR_AWAY UINT64_MAX

struct approach {
    uint32_t hits;
    uint64_t distance;    /* from the outcome, in units or in steps of a float; or FAR_AWAY */
    uint64_t left, right; /* what was compared then */
    uint8_t width;
    bool is_float;
};

struct run {
    enum fault fault;
    struct position position; /* of the fault */
    const char *unsupported;  /* what it was, for FAULT_UNSUPPORTED */
    uint64_t steps;
    unsigned calls_made;
    struct approach *goals;

    GByteArray *results;           /* of each call in turn */
    GByteArray *undefined_results; /* the bits of those that nothing has set */
};

enum byte_use { BYTE_READ = 1, BYTE_WRITTEN = 2 };

/* A place after the run. */
struct remains {
    const uint8_t *bytes;
    const uint8_t *uses; /* enum byte_use; a read counts only if no write came before */
    const uint8_t *undefined;
    size_t size; /* as far as the run went; 0 if it never came there */
    bool is_freed;
};

struct machine;

struct machine *machine_new(struct places *places);
void machine_free(struct machine *machine);
/* Grows the input as far as the run needs, and sets its cells. The result lasts until the next. */
const struct run *machine_run(struct machine *machine, struct input *input, uint64_t step_limit);
struct remains machine_remains(const struct machine *machine, const struct place *place);
