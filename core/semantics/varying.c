#include "core/semantics/varying.h"

#include "core/eval/footprint.h"

#include <stdlib.h>

enum { MOST_EFFORT = 2 << 20, MOST_EFFORT_WITH_BOUNDS = 32 << 20 };

struct writers {
    const struct network *network;
    struct footprint *footprint;
    GArray **by_cell;   /* struct edge_id; or NULL */
    bool *is_in_a_hook; /* by cell */
};

static bool is_variable_bound(const struct clock_use *test)
{
    return test->node->operands[0]->kind == EXPR_CONSTANT && expr_is(test->node->operands[1], 0) &&
           test->first != 0 && test->values.high > MAX(test->values.low, 0);
}

static void note_writes(struct writers *self, struct edge_id name)
{
    const struct network *network = self->network;
    footprint_clear(self->footprint);
    footprint_add(self->footprint, network->processes[name.process].edges[name.edge].update);
    for (size_t i = 0; i < self->footprint->writes->len; i++) {
        uint32_t cell = number_at(self->footprint->writes, i);
        if (cell < network->cell_count && network->cells[cell].kind == CELL_STATE) {
            if (!self->by_cell[cell]) {
                self->by_cell[cell] = g_array_new(FALSE, FALSE, sizeof name);
            }
            g_array_append_val(self->by_cell[cell], name);
        }
    }
}

struct writers *writers_find(const struct survey *survey)
{
    const struct network *network = survey->network;
    bool has_any = false;
    for (size_t i = 0; i < survey->tests->len; i++) {
        has_any |= is_variable_bound(clock_use_at(survey->tests, i));
    }
    if (!has_any) {
        return NULL;
    }
    struct writers *self = g_new(struct writers, 1);
    *self = (struct writers){network, footprint_new(network, MOST_EFFORT),
                             g_new0(GArray *, network->cell_count),
                             g_new0(bool, resource_count(network))};
    footprint_add(self->footprint, network->before_update);
    footprint_add(self->footprint, network->after_update);
    for (size_t i = 0; i < self->footprint->writes->len; i++) {
        self->is_in_a_hook[number_at(self->footprint->writes, i)] = true;
    }
    for (uint32_t p = 0; p < network->process_count; p++) {
        for (uint32_t i = 0; i < network->processes[p].edge_count; i++) {
            note_writes(self, (struct edge_id){p, i});
            if (footprint_is_exhausted(self->footprint)) {
                writers_free(self);
                return NULL;
            }
        }
    }
    /* The footprints of bounds, which come next, must be whole. */
    self->footprint->most_effort = SIZE_MAX;
    return self;
}

void writers_free(struct writers *writers)
{
    for (size_t i = 0; i < writers->network->cell_count; i++) {
        g_clear_pointer(&writers->by_cell[i], g_array_unref);
    }
    footprint_free(writers->footprint);
    g_free((void *)writers->by_cell);
    g_free(writers->is_in_a_hook);
    g_free(writers);
}

/* Its value then cannot depend on the machine's limit on rounds. */
static bool runs_straight(const struct expr *tree)
{
    bool does = tree->kind != EXPR_CALL && tree->kind != EXPR_WHILE &&
                tree->kind != EXPR_DO_WHILE && tree->kind != EXPR_FOR_EACH &&
                tree->kind != EXPR_REFERENCE;
    for (size_t i = 0; does && i < tree->count; i++) {
        does = runs_straight(tree->operands[i]);
    }
    return does;
}

static const GArray *reads_of(struct writers *self, const struct clock_use *test)
{
    footprint_clear(self->footprint);
    footprint_add(self->footprint, test->node->operands[2]);
    return self->footprint->reads;
}

bool bound_may_vary(struct writers *writers, const struct clock_use *test)
{
    if (writers->footprint->effort > MOST_EFFORT_WITH_BOUNDS || !is_variable_bound(test) ||
        !runs_straight(test->node->operands[2])) {
        return false;
    }
    const struct network *network = writers->network;
    const GArray *reads = reads_of(writers, test);
    for (size_t i = 0; i < reads->len; i++) {
        uint32_t cell = number_at(reads, i);
        if (cell >= network->cell_count || network->cells[cell].kind == CELL_META ||
            (network->cells[cell].kind == CELL_STATE && writers->is_in_a_hook[cell])) {
            return false;
        }
    }
    return true;
}

static int compare_ids(const void *first, const void *second)
{
    const struct edge_id *a = first;
    const struct edge_id *b = second;
    return a->process != b->process ? (a->process > b->process) - (a->process < b->process)
                                    : (a->edge > b->edge) - (a->edge < b->edge);
}

struct varying_bound varying_bound_new(struct writers *writers, struct pool *pool, uint32_t process,
                                       const struct clock_use *test)
{
    struct varying_bound bound = {
        process, test->first, test->node->operands[2], (int32_t)test->values.high,
        .sides = POOL_NEW(pool, uint8_t, writers->network->processes[process].location_count)};
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(struct edge_id));
    const GArray *reads = reads_of(writers, test);
    for (size_t i = 0; i < reads->len; i++) {
        const GArray *more = writers->by_cell[number_at(reads, i)];
        if (more) {
            g_array_append_vals(names, more->data, more->len);
        }
    }
    g_array_sort(names, compare_ids);
    for (size_t i = 0; i < names->len; i++) {
        const struct edge_id *name = &g_array_index(names, struct edge_id, i);
        if (i == 0 || compare_ids(name - 1, name) != 0) {
            *POOL_APPEND(pool, bound.writers, bound.writer_count) = *name;
        }
    }
    return bound;
}

bool varying_bound_is(const struct varying_bound *bound, uint32_t process,
                      const struct clock_use *test)
{
    return bound->process == process && bound->top == test->values.high &&
           expr_equal(bound->tree, test->node->operands[2]);
}

bool varying_bound_is_written(const struct varying_bound *bound, struct edge_id edge)
{
    return bound->writer_count &&
           bsearch(&edge, bound->writers, bound->writer_count, sizeof edge, compare_ids);
}
