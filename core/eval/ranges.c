/* Every cell has one interval for all states, grown to a fixpoint over all writes and then
 * narrowed. */
#include "core/eval/ranges.h"

#include "core/eval/numbers.h"
#include "core/eval/range_code.h"

enum {
    MAX_ROUNDS = 80, /* past these, cells get their declared ranges */
    NARROWING_ROUNDS = 2,
};

static struct interval first_value(const struct cell *cell)
{
    return interval_point(CLAMP(cell->initial, cell->min, cell->max));
}

static void evaluate_tree(struct ranges *self, const struct expr *tree)
{
    if (tree && (tree->traits & TRAIT_EFFECT)) {
        self->facts = (struct facts){0};
        range_evaluate(self, tree);
    }
}

static void evaluate_edge(struct ranges *self, const struct edge *edge)
{
    evaluate_tree(self, edge->channel);
    if (!((edge->guard->traits | edge->update->traits) & TRAIT_EFFECT)) {
        return;
    }
    self->facts = (struct facts){0};
    range_assume(self, edge->guard, true);
    if (self->facts.contradict) {
        return;
    }
    /* Other updates of the same step may run between the guard and this one. */
    bool runs_first = edge->kind == EDGE_INTERNAL || edge->kind == EDGE_SEND;
    for (unsigned i = 0; i < self->facts.count; i++) {
        uint32_t *cell = &self->facts.items[i].cell;
        if (*cell != NO_CELL && (!runs_first || self->network->before_update) &&
            self->writers[*cell] != NO_PROCESS && self->writers[*cell] != self->writer) {
            *cell = NO_CELL;
        }
    }
    range_evaluate(self, edge->update);
}

static void evaluate_network(struct ranges *self, const struct expr *const *formulas, size_t count)
{
    const struct network *network = self->network;
    for (size_t p = 0; p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        self->writer = (uint32_t)p + 1;
        for (size_t i = 0; i < process->location_count; i++) {
            evaluate_tree(self, process->locations[i].invariant);
        }
        for (size_t i = 0; i < process->edge_count; i++) {
            evaluate_edge(self, &process->edges[i]);
        }
    }
    self->writer = ANY_PROCESS;
    evaluate_tree(self, network->before_update);
    evaluate_tree(self, network->after_update);
    for (size_t i = 0; i < count; i++) {
        evaluate_tree(self, formulas[i]);
    }
    /* Callers come after their callees, so this order passes arguments down in one round. */
    for (uint32_t i = (uint32_t)network->function_count; i-- > 0;) {
        if (self->is_called[i]) {
            self->facts = (struct facts){0};
            range_evaluate_body(self, i, network->functions[i].body);
        }
    }
}

static void narrow(struct ranges *self, const struct expr *const *formulas, size_t count)
{
    size_t cell_count = self->network->cell_count;
    self->written = g_new(struct interval, cell_count + 1);
    g_hash_table_remove_all(self->flooded);
    for (size_t i = 0; i < cell_count; i++) {
        self->written[i] = first_value(&self->network->cells[i]);
    }
    evaluate_network(self, formulas, count);
    for (size_t i = 0; i < cell_count; i++) {
        self->cells[i] = interval_meet(self->cells[i], self->written[i]);
    }
    g_free(self->written);
}

struct ranges *ranges_new(const struct network *network, const struct expr *const *formulas,
                          size_t formula_count)
{
    struct ranges *self = g_new0(struct ranges, 1);
    self->network = network;
    self->written = self->cells = g_new(struct interval, network->cell_count + 1);
    self->growths = g_new0(uint8_t, network->cell_count + 1);
    self->writers = g_new0(uint32_t, network->cell_count + 1);
    self->flooded = g_hash_table_new(NULL, NULL);
    self->is_called = g_new0(bool, network->function_count + 1);
    self->referents = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    for (size_t i = 0; i < network->cell_count; i++) {
        self->cells[i] = first_value(&network->cells[i]);
    }
    unsigned rounds = 0;
    do {
        if (rounds++ >= MAX_ROUNDS || range_is_rough(self)) {
            for (size_t i = 0; i < network->cell_count; i++) {
                bool is_fixed = network->cells[i].kind == CELL_CONSTANT;
                self->cells[i] = is_fixed ? self->cells[i] : range_declared(&network->cells[i]);
            }
        }
        self->changed = false;
        evaluate_network(self, formulas, formula_count);
    } while (self->changed);
    for (int i = 0; i < NARROWING_ROUNDS; i++) {
        narrow(self, formulas, formula_count);
    }
    self->written = NULL;
    return self;
}

void ranges_free(struct ranges *ranges)
{
    g_hash_table_unref(ranges->referents);
    g_hash_table_unref(ranges->flooded);
    g_free(ranges->is_called);
    g_free(ranges->writers);
    g_free(ranges->growths);
    g_free(ranges->cells);
    g_free(ranges);
}

struct interval ranges_of_cell(const struct ranges *ranges, uint32_t cell)
{
    return ranges->cells[cell];
}

struct interval ranges_of(struct ranges *ranges, const struct expr *expr)
{
    ranges->facts = (struct facts){0};
    return range_evaluate(ranges, expr);
}

GArray *ranges_handles(struct ranges *ranges, const struct expr *operand)
{
    ranges->facts = (struct facts){0};
    if (operand->kind == EXPR_LOAD) {
        GArray *handles = range_targets(ranges, operand->operands[0], TO_READ);
        for (size_t i = 0; i < handles->len; i++) {
            uint32_t *item = &g_array_index(handles, uint32_t, i);
            *item = (uint32_t)ranges->network->cells[*item].initial;
        }
        return handles;
    }
    GArray *handles = numbers_new();
    struct interval numbers = range_evaluate(ranges, operand);
    for (int64_t number = numbers.low; number <= numbers.high; number++) {
        numbers_add(handles, (uint32_t)number);
    }
    return handles;
}
