/* controller.h: runs a scan program on plain values, one scan at a time. */
#pragma once

#include "core/model/scan/program.h"

#define NO_INSTRUCTION UINT32_MAX

struct controller {
    const struct scan_program *program;
    const struct scan_question *question;
    int64_t *values;  /* by cell */
    int64_t *inputs;  /* by cell: what each input will read in the next scan */
    uint32_t *writer; /* by cell: the last instruction that wrote it, or NO_INSTRUCTION */
    uint64_t steps;   /* instructions run */

    /* A failed check that is not `is_sought` is noted and passed over. NULL seeks all. */
    const bool *is_sought;
    uint32_t passed_over; /* the first one, or NO_INSTRUCTION */

    GArray *renewed; /* the cells that are not SCAN_STATE */
};

struct controller *controller_new(const struct scan_program *program,
                                  const struct scan_question *question);
void controller_free(struct controller *controller);

/* Lets the delay pass and runs a scan. Gives NO_INSTRUCTION, or the first that failed. Only an
 * endless loop ends a scan early, at its jump. */
uint32_t controller_scan(struct controller *controller, int64_t delay);
/* Whether the assumptions let the last scan count, given its result. */
bool controller_is_assumed(const struct controller *controller, uint32_t failure);
