/* footprint.h: what a tree may read and write. It errs on the side of more.
 *
 * The resources are the cells, then the clocks, then the location of each process. */
#pragma once

#include "core/eval/numbers.h"
#include "core/eval/program.h"

static inline uint32_t clock_resource(const struct network *network, uint32_t clock)
{
    return (uint32_t)network->cell_count + clock;
}

static inline uint32_t location_resource(const struct network *network, uint32_t process)
{
    return clock_resource(network, (uint32_t)network->clock_count + process);
}

static inline uint32_t resource_count(const struct network *network)
{
    return location_resource(network, (uint32_t)network->process_count);
}

struct footprint {
    const struct network *network;
    GArray *reads, *writes;     /* resources, each once */
    bool returns;               /* it may leave the function that it is a part of */
    size_t effort, most_effort; /* since it was made */

    uint32_t *marks; /* by resource for reads, again for writes, and then by function */
    uint32_t mark;
    GArray *cells;
};

struct footprint *footprint_new(const struct network *network, size_t most_effort);
void footprint_free(struct footprint *footprint);

void footprint_clear(struct footprint *footprint);
/* `tree` may be NULL. */
void footprint_add(struct footprint *footprint, const struct expr *tree);

/* Makes it that of all the code of a process. */
void footprint_of_process(struct footprint *footprint, const struct process *process);
/* Once it is, trees are left out, and no footprint can be relied on. */
static inline bool footprint_is_exhausted(const struct footprint *footprint)
{
    return footprint->effort > footprint->most_effort;
}

/* Sets the bits of a packed state that it reads or writes. */
void footprint_mark_bits(const struct footprint *footprint, const struct layout *layout,
                         uint64_t *bits);

/* Fills `numbers` with those that a clock or channel operand may give, of `count` in all. */
void footprint_handles(const struct network *network, const struct expr *operand, size_t count,
                       GArray *numbers);
