/* rambler.h: concrete random runs of a system (Kiviriga, Larsen and Nyman, 2021), for one thread.
 *
 * The expander finds the actions as always, but on a stepper whose source is a ray: one valuation
 * and its legal delays. Stopwatches are therefore exact. */
#pragma once

#include "core/semantics/expander.h"
#include "core/trace/trace.h"

/* How a walk chooses a delay from the window of its action. */
struct gait {
    uint8_t earliest, latest; /* percent; the others are uniform */
    bool prefers_whole;       /* delays */
    bool lingers;             /* it sometimes lets actions pass, to find deadlocks */
};

struct rambler *rambler_new(const struct system *system, enum simd simd);
void rambler_free(struct rambler *rambler);

/* Makes another expander's clock tests be those of the rambler's ray. It must be freed first. */
void rambler_lend_ray(struct rambler *rambler, struct expander *expander);

enum stride { STRIDE_TAKEN, STRIDE_STUCK, STRIDE_FAULT };

/* The seed and the gait decide the whole walk. */
enum stride rambler_start(struct rambler *rambler, uint64_t seed, struct gait gait);
enum stride rambler_step(struct rambler *rambler);

/* The words of the present state. */
const uint64_t *rambler_state(const struct rambler *rambler);

/* The walk so far, and then the least delay that meets the atoms; or with NULL, the one after which
 * it was stuck. It has not been replayed. */
struct trace *rambler_trace(const struct rambler *rambler, const struct atom_stack *atoms);
