#include "core/eval/forecast.h"

#include "core/eval/addresses.h"
#include "core/eval/numbers.h"
#include "dbm/bound.h"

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
    struct cell_span span;
    if (self->may_fail || !address_find_span(address, &span)) {
        return INTERVAL_ANY;
    }
    /* The elements of an array have one type. */
    const struct cell *first = &self->program->network->cells[span.first];
    if (span.last - span.first >= MOST_CELLS_IN_DETAIL && cell_is_variable(first)) {
        self->may_fail = first->kind == CELL_META;
        return (struct interval){first->min, first->max};
    }
    g_autoptr(GArray) cells = numbers_new();
    address_list_cells(address, 0, cells);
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

static struct interval forecast_binary(struct forecast *self, const struct expr *tree)
{
    struct interval left = forecast_value(self, tree->operands[0]);
    struct interval right = forecast_value(self, tree->operands[1]);
    switch (tree->op) {
    case OP_ADD:
    case OP_SUBTRACT:
        self->may_fail |= interval_magnitude(left) + interval_magnitude(right) > INT32_MAX;
        break;
    case OP_MULTIPLY:
        self->may_fail |= interval_magnitude(left) * interval_magnitude(right) > INT32_MAX;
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
