#include "core/eval/footprint.h"

#include "core/eval/addresses.h"

enum access { ACCESS_READ = 1, ACCESS_WRITE = 2 };

struct footprint *footprint_new(const struct network *network, size_t most_effort)
{
    struct footprint *self = g_new(struct footprint, 1);
    *self = (struct footprint){
        .network = network,
        .reads = numbers_new(),
        .writes = numbers_new(),
        .most_effort = most_effort,
        .marks = g_new0(uint32_t, 2 * (size_t)resource_count(network) + network->function_count),
        .mark = 1,
        .cells = numbers_new(),
    };
    return self;
}

void footprint_free(struct footprint *footprint)
{
    g_array_unref(footprint->reads);
    g_array_unref(footprint->writes);
    g_array_unref(footprint->cells);
    g_free(footprint->marks);
    g_free(footprint);
}

void footprint_clear(struct footprint *footprint)
{
    g_array_set_size(footprint->reads, 0);
    g_array_set_size(footprint->writes, 0);
    footprint->returns = false;
    footprint->mark++;
}

static bool is_first_time(struct footprint *self, size_t mark)
{
    bool is_first = self->marks[mark] != self->mark;
    self->marks[mark] = self->mark;
    return is_first;
}

static void touch(struct footprint *self, uint32_t resource, enum access access)
{
    self->effort++;
    if ((access & ACCESS_READ) && is_first_time(self, resource)) {
        numbers_add(self->reads, resource);
    }
    if ((access & ACCESS_WRITE) && is_first_time(self, resource_count(self->network) + resource)) {
        numbers_add(self->writes, resource);
    }
}

void footprint_handles(const struct network *network, const struct expr *operand, size_t count,
                       GArray *numbers)
{
    g_array_set_size(numbers, 0);
    if (operand->kind == EXPR_CONSTANT) {
        numbers_add(numbers, (uint32_t)operand->value);
        return;
    }
    bool is_known =
        operand->kind == EXPR_LOAD && address_list_cells(operand->operands[0], 0, numbers);
    for (size_t i = 0; is_known && i < numbers->len; i++) {
        const struct cell *cell = &network->cells[number_at(numbers, i)];
        is_known = cell->kind == CELL_CONSTANT;
        g_array_index(numbers, uint32_t, i) = (uint32_t)cell->initial;
    }
    if (!is_known) {
        g_array_set_size(numbers, 0);
        for (uint32_t i = 0; i < count; i++) {
            numbers_add(numbers, i);
        }
    }
}

/* What a reference names is put down to the call that passed it. */
static void touch_cells(struct footprint *self, const struct expr *address, uint32_t extent,
                        enum access access)
{
    g_array_set_size(self->cells, 0);
    address_list_cells(address, 0, self->cells);
    for (size_t i = 0; i < self->cells->len; i++) {
        for (uint32_t k = 0; k < extent; k++) {
            touch(self, number_at(self->cells, i) + k, access);
        }
    }
}

static void touch_clocks(struct footprint *self, const struct expr *operand, enum access access)
{
    footprint_handles(self->network, operand, self->network->clock_count, self->cells);
    for (size_t i = 0; i < self->cells->len; i++) {
        if (number_at(self->cells, i) != 0) {
            touch(self, clock_resource(self->network, number_at(self->cells, i)), access);
        }
    }
}

/* The callee may reach as far as the end of the variable. A local is in none, and lies in a run of
 * locals. */
static void touch_referenced(struct footprint *self, const struct expr *address)
{
    const struct network *network = self->network;
    g_array_set_size(self->cells, 0);
    address_list_cells(address, 0, self->cells);
    if (self->cells->len == 0) {
        return;
    }
    uint32_t first = UINT32_MAX;
    uint32_t end = 0;
    for (size_t i = 0; i < self->cells->len; i++) {
        first = MIN(first, number_at(self->cells, i));
        end = MAX(end, number_at(self->cells, i) + 1);
    }
    uint32_t last = end - 1;
    for (size_t i = 0; i < network->variable_count; i++) {
        const struct variable *variable = &network->variables[i];
        if (last - variable->first_cell < variable->cell_count) {
            end = MAX(end, variable->first_cell + variable->cell_count);
        }
    }
    while (end < network->cell_count && network->cells[last].kind == CELL_LOCAL &&
           network->cells[end].kind == CELL_LOCAL) {
        end++;
    }
    self->effort += network->variable_count;
    for (uint32_t cell = first; cell < end; cell++) {
        touch(self, cell, ACCESS_READ | ACCESS_WRITE);
    }
}

static void add_body(struct footprint *self, const struct function *function,
                     const struct expr *body)
{
    bool returns = self->returns;
    footprint_add(self, body);
    self->returns = returns;
    if (function->has_result) {
        touch(self, function->result, ACCESS_WRITE);
    }
}

static void add_call(struct footprint *self, const struct expr *call)
{
    const struct network *network = self->network;
    const struct function *function = &network->functions[call->function];
    for (size_t i = 0; i < call->count; i++) {
        touch(self, function->parameters[i], ACCESS_WRITE);
        if (network->cells[function->parameters[i]].kind == CELL_REFERENCE) {
            touch_referenced(self, call->operands[i]);
        }
    }
    if (is_first_time(self, 2 * (size_t)resource_count(network) + call->function)) {
        add_body(self, function, function->body);
    }
}

static void add_node(struct footprint *self, const struct expr *node)
{
    const struct expr *const *operands = node->operands;
    switch (node->kind) {
    case EXPR_LOAD:
        touch_cells(self, operands[0], 1, ACCESS_READ);
        break;
    case EXPR_STORE:
        touch_cells(self, operands[0], 1, ACCESS_WRITE);
        break;
    case EXPR_UPDATE:
        touch_cells(self, operands[0], 1, ACCESS_READ | ACCESS_WRITE);
        break;
    case EXPR_SAME:
    case EXPR_COPY:
        touch_cells(self, operands[0], node->cells,
                    node->kind == EXPR_COPY ? ACCESS_WRITE : ACCESS_READ);
        touch_cells(self, operands[1], node->cells, ACCESS_READ);
        break;
    case EXPR_FOR_EACH:
        touch(self, (uint32_t)node->value, ACCESS_WRITE);
        break;
    case EXPR_AT:
        touch(self, location_resource(self->network, node->at.process), ACCESS_READ);
        break;
    case EXPR_CALL:
        add_call(self, node);
        break;
    case EXPR_RETURN:
        self->returns = true;
        break;
    case EXPR_CLOCK_TEST:
    case EXPR_CLOCK_SET:
        touch_clocks(self, operands[0], node->kind == EXPR_CLOCK_SET ? ACCESS_WRITE : ACCESS_READ);
        touch_clocks(self, operands[1], ACCESS_READ);
        break;
    case EXPR_CLOCK_RATE:
    case EXPR_CLOCK_READ:
        touch_clocks(self, operands[0], ACCESS_READ);
        break;
    default:
        break;
    }
}

void footprint_add(struct footprint *footprint, const struct expr *tree)
{
    if (!tree || footprint_is_exhausted(footprint)) {
        return;
    }
    footprint->effort++;
    if (tree->kind == EXPR_INLINED) {
        add_body(footprint, &footprint->network->functions[tree->function], tree->operands[0]);
        return;
    }
    add_node(footprint, tree);
    for (size_t i = 0; i < tree->count; i++) {
        footprint_add(footprint, tree->operands[i]);
    }
}

void footprint_of_process(struct footprint *footprint, const struct process *process)
{
    footprint_clear(footprint);
    for (size_t i = 0; i < process->location_count; i++) {
        footprint_add(footprint, process->locations[i].invariant);
    }
    for (size_t i = 0; i < process->edge_count; i++) {
        footprint_add(footprint, process->edges[i].guard);
        footprint_add(footprint, process->edges[i].channel);
        footprint_add(footprint, process->edges[i].update);
    }
}

static void mark_resources(const struct network *network, const GArray *resources,
                           const struct layout *layout, uint64_t *bits)
{
    for (size_t i = 0; i < resources->len; i++) {
        uint32_t resource = number_at(resources, i);
        if (resource < network->cell_count) {
            field_mark(&layout->cells[resource], bits);
        } else if (resource >= location_resource(network, 0)) {
            field_mark(&layout->locations[resource - location_resource(network, 0)], bits);
        }
    }
}

void footprint_mark_bits(const struct footprint *footprint, const struct layout *layout,
                         uint64_t *bits)
{
    mark_resources(footprint->network, footprint->reads, layout, bits);
    mark_resources(footprint->network, footprint->writes, layout, bits);
}
