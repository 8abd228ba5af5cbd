#include "core/eval/footprint.h"

#include "dbm/bound.h"

enum access { ACCESS_READ = 1, ACCESS_WRITE = 2 };

struct footprint *footprint_new(const struct network *network)
{
    struct footprint *self = g_new(struct footprint, 1);
    *self = (struct footprint){
        .network = network,
        .reads = numbers_new(),
        .writes = numbers_new(),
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

/* Appends each cell that lies `offset` after one that the address may name. False if it may also
 * come from a reference. */
static bool list_cells(const struct expr *address, uint32_t offset, GArray *cells)
{
    const struct expr *const *operands = address->operands;
    bool is_known = true;
    switch (address->kind) {
    case EXPR_CELL:
        numbers_add(cells, (uint32_t)address->value + offset);
        return true;
    case EXPR_FIELD:
        return list_cells(operands[0], offset + (uint32_t)address->value, cells);
    case EXPR_ELEMENT:
        for (int32_t i = 0; i < address->array.length; i++) {
            is_known &=
                list_cells(operands[0], offset + (uint32_t)(i * address->array.stride), cells);
        }
        return is_known;
    case EXPR_CONDITIONAL:
        is_known = list_cells(operands[1], offset, cells);
        return list_cells(operands[2], offset, cells) && is_known;
    case EXPR_SEQUENCE:
        return list_cells(operands[address->count - 1], offset, cells);
    default:
        return false;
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
    bool is_known = operand->kind == EXPR_LOAD && list_cells(operand->operands[0], 0, numbers);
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
    list_cells(address, 0, self->cells);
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
    list_cells(address, 0, self->cells);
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
    if (!tree) {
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

void footprint_of_process(struct footprint *footprint, const struct process *process,
                          size_t most_effort)
{
    footprint_clear(footprint);
    for (size_t i = 0; i < process->location_count && footprint->effort <= most_effort; i++) {
        footprint_add(footprint, process->locations[i].invariant);
    }
    for (size_t i = 0; i < process->edge_count && footprint->effort <= most_effort; i++) {
        footprint_add(footprint, process->edges[i].guard);
        footprint_add(footprint, process->edges[i].channel);
        footprint_add(footprint, process->edges[i].update);
    }
}

struct forecast {
    const struct program *program;
    bool may_fail;
};

static struct interval forecast_value(struct forecast *self, const struct expr *tree);

static void require_within(struct forecast *self, const struct expr *tree, int64_t low,
                           int64_t high)
{
    struct interval values = forecast_value(self, tree);
    self->may_fail |= values.low < low || values.high > high;
}

static struct interval forecast_load(struct forecast *self, const struct expr *address)
{
    for (const struct expr *part = address; !self->may_fail && part->kind != EXPR_CELL;
         part = part->operands[0]) {
        if (part->kind == EXPR_ELEMENT) {
            require_within(self, part->operands[1], part->array.first,
                           (int64_t)part->array.first + part->array.length - 1);
        } else if (part->kind != EXPR_FIELD) {
            self->may_fail = true;
            break;
        }
    }
    if (self->may_fail) {
        return INTERVAL_ANY;
    }
    g_autoptr(GArray) cells = numbers_new();
    list_cells(address, 0, cells);
    struct interval values = {INT32_MAX, INT32_MIN};
    for (size_t i = 0; i < cells->len; i++) {
        const struct cell *cell = &self->program->network->cells[number_at(cells, i)];
        const struct field *field = &self->program->layout.cells[number_at(cells, i)];
        bool is_constant = cell->kind == CELL_CONSTANT;
        values.low = MIN(values.low, is_constant ? cell->initial : field->low);
        values.high =
            MAX(values.high, is_constant ? cell->initial : (int64_t)field->low + field->span);
        self->may_fail |= field->kind == FIELD_TRANSIENT;
    }
    return values;
}

static int64_t magnitude(struct interval values)
{
    return MAX(-values.low, values.high);
}

static struct interval forecast_binary(struct forecast *self, const struct expr *tree)
{
    struct interval left = forecast_value(self, tree->operands[0]);
    struct interval right = forecast_value(self, tree->operands[1]);
    switch (tree->op) {
    case OP_ADD:
    case OP_SUBTRACT:
        self->may_fail |= magnitude(left) + magnitude(right) > INT32_MAX;
        break;
    case OP_MULTIPLY:
        self->may_fail |= magnitude(left) * magnitude(right) > INT32_MAX;
        break;
    case OP_DIVIDE:
    case OP_REMAINDER:
        self->may_fail |= right.low <= 0;
        break;
    default:
        self->may_fail |=
            tree->op == OP_POWER || tree->op == OP_SHIFT_LEFT || tree->op == OP_SHIFT_RIGHT;
    }
    return interval_apply(tree->op, left, right);
}

static struct interval forecast_value(struct forecast *self, const struct expr *tree)
{
    const struct expr *const *operands = tree->operands;
    switch (tree->kind) {
    case EXPR_CONSTANT:
        return interval_point(tree->value);
    case EXPR_LOAD:
        return forecast_load(self, operands[0]);
    case EXPR_BINARY:
        return forecast_binary(self, tree);
    case EXPR_CONDITIONAL:
        forecast_value(self, operands[0]);
        return interval_hull(forecast_value(self, operands[1]), forecast_value(self, operands[2]));
    case EXPR_CLOCK_TEST:
        require_within(self, operands[2], -DBM_MAX_CONSTANT, DBM_MAX_CONSTANT);
        break;
    case EXPR_CLOCK_RATE:
        require_within(self, operands[1], 0, 1);
        break;
    case EXPR_NOT:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_AT:
    case EXPR_DEADLOCK:
        break;
    default:
        self->may_fail = true;
        return INTERVAL_ANY;
    }
    for (size_t i = 0; i < tree->count && !self->may_fail; i++) {
        forecast_value(self, operands[i]);
    }
    return INTERVAL_TRUTH;
}

bool tree_may_fail(const struct program *program, const struct expr *tree)
{
    struct forecast forecast = {program, false};
    forecast_value(&forecast, tree);
    return forecast.may_fail;
}

struct interval tree_values(const struct program *program, const struct expr *tree)
{
    return forecast_value(&(struct forecast){program, false}, tree);
}
