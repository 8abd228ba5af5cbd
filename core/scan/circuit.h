/* circuit.h: a scan as pure terms. In them, a cell stands for what it holds when the scan begins.
 */
#pragma once

#include "core/model/scan/program.h"

enum { CIRCUIT_FIRST_TURNS = 64, CIRCUIT_TURNS_GROWTH = 8, CIRCUIT_MAX_TURNS = 4096 };

struct circuit {
    const struct scan_program *program;
    struct terms terms;
    uint32_t *next; /* by cell: what it holds when the scan ends */
    /* Holds where a loop has more turns than were unrolled. The other terms then mean nothing. */
    uint32_t overrun;
    uint32_t overrun_jump; /* the first such loop */
};

/* A loop whose end depends on data is unrolled `turns` times. */
struct circuit *circuit_new(const struct scan_program *program,
                            const struct scan_question *question, uint32_t turns);
void circuit_free(struct circuit *circuit);

/* What the cell holds when the scan begins. */
uint32_t circuit_cell(struct circuit *circuit, uint32_t cell);
