/* footprint.h: what a tree may read and write, and whether it may fail. All of it errs on the side
 * of more.
 *
 * The resources are the cells, then the clocks, then the location of each process. */
#pragma once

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

static inline GArray *numbers_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

static inline uint32_t number_at(const GArray *numbers, size_t index)
{
    return g_array_index(numbers, uint32_t, index);
}

static inline void numbers_add(GArray *numbers, uint32_t number)
{
    g_array_append_val(numbers, number);
}

/* Union-find, in which the least number of a class stands for it. */
static inline uint32_t class_of(uint32_t *leaders, uint32_t number)
{
    while (leaders[number] != number) {
        number = leaders[number] = leaders[leaders[number]];
    }
    return number;
}

static inline void classes_unite(uint32_t *leaders, uint32_t first, uint32_t second)
{
    first = class_of(leaders, first);
    second = class_of(leaders, second);
    leaders[MAX(first, second)] = MIN(first, second);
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
