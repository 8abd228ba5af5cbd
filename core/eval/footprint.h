/* footprint.h: what a tree may read and write, and whether it may fail. All of it errs on the side
 * of more.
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
    GArray *reads, *writes; /* resources, each once */
    bool returns;           /* it may leave the function that it is a part of */
    size_t effort;          /* since it was made */

    uint32_t *marks; /* by resource for reads, again for writes, and then by function */
    uint32_t mark;
    GArray *cells;
};

struct footprint *footprint_new(const struct network *network);
void footprint_free(struct footprint *footprint);

void footprint_clear(struct footprint *footprint);
/* `tree` may be NULL. */
void footprint_add(struct footprint *footprint, const struct expr *tree);

/* Makes it that of all the code of a process, unless the effort passes `most_effort`. */
void footprint_of_process(struct footprint *footprint, const struct process *process,
                          size_t most_effort);

/* Fills `numbers` with those that a clock or channel operand may give, of `count` in all. */
void footprint_handles(const struct network *network, const struct expr *operand, size_t count,
                       GArray *numbers);

/* False only if the tree has no effect, and a value in every state that the layout can hold. */
bool tree_may_fail(const struct program *program, const struct expr *tree);
/* For a tree that cannot fail: an interval that holds its values. */
struct interval tree_values(const struct program *program, const struct expr *tree);
