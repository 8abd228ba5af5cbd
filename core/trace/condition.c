/* Conditions are printed from their trees, since readers rewrite negations and implications, and a
 * template's text would not say which process's variables are meant. */
#include "core/trace/condition.h"

#include "core/trace/explain.h"

enum { MAX_VALUES_SHOWN = 12, MAX_OPERANDS_SHOWN = 8 };

static void print(const struct network *network, const struct expr *tree, GString *out);

static void print_as_written(const struct expr *tree, GString *out)
{
    struct span where = tree->where;
    if (!where.source) {
        g_string_append(out, "...");
        return;
    }
    g_autofree char *text = g_strndup(where.source->text + where.begin, where.end - where.begin);
    g_string_append(out, g_strdelimit(text, "\r\n\t", ' '));
}

static int looseness(const struct expr *tree)
{
    switch (tree->kind) {
    case EXPR_CONDITIONAL:
    case EXPR_AND:
    case EXPR_OR:
        return 3;
    case EXPR_CLOCK_TEST:
        return 2;
    case EXPR_BINARY:
        return operation_compares(tree->op) || tree->op >= OP_BIT_AND ? 2 : 1;
    default:
        return 0;
    }
}

static void print_operand(const struct network *network, const struct expr *parent, size_t index,
                          GString *out)
{
    const struct expr *operand = parent->operands[index];
    bool needs_brackets = looseness(operand) >= MAX(looseness(parent), 1);
    g_string_append(out, needs_brackets ? "(" : "");
    print(network, operand, out);
    g_string_append(out, needs_brackets ? ")" : "");
}

static void print_list(const struct network *network, const struct expr *list, const char *symbol,
                       GString *out)
{
    for (size_t i = 0; i < list->count && i <= MAX_OPERANDS_SHOWN; i++) {
        if (i > 0) {
            g_string_append_printf(out, " %s ", symbol);
        }
        if (i == MAX_OPERANDS_SHOWN) {
            g_string_append(out, "...");
        } else {
            print_operand(network, list, i, out);
        }
    }
}

static void print_clock(const struct network *network, const struct expr *clock, GString *out)
{
    if (clock->kind == EXPR_CONSTANT) {
        g_string_append(out, network->clocks[clock->value].name);
    } else {
        print_as_written(clock, out);
    }
}

static void print_clock_test(const struct network *network, const struct expr *test, GString *out)
{
    print_clock(network, test->operands[0], out);
    if (!expr_is(test->operands[1], 0)) {
        print_clock(network, test->operands[1], g_string_append(out, " - "));
    }
    g_string_append_printf(out, " %s ", operation_symbol(test->op));
    print_operand(network, test, 2, out);
}

static void print(const struct network *network, const struct expr *tree, GString *out)
{
    if (tree->kind == EXPR_CONSTANT) {
        g_string_append_printf(out, "%d", tree->value);
    } else if (tree->kind == EXPR_LOAD && tree->operands[0]->kind == EXPR_CELL) {
        g_string_append(out, network->cells[tree->operands[0]->value].name);
    } else if (tree->kind == EXPR_BINARY) {
        print_list(network, tree, operation_symbol(tree->op), out);
    } else if (tree->kind == EXPR_AND || tree->kind == EXPR_OR) {
        print_list(network, tree, tree->kind == EXPR_AND ? "&&" : "||", out);
    } else if (tree->kind == EXPR_NOT) {
        print_operand(network, tree, 0, g_string_append_c(out, '!'));
    } else if (tree->kind == EXPR_CONDITIONAL) {
        print_operand(network, tree, 0, out);
        print_operand(network, tree, 1, g_string_append(out, " ? "));
        print_operand(network, tree, 2, g_string_append(out, " : "));
    } else if (tree->kind == EXPR_CLOCK_TEST) {
        print_clock_test(network, tree, out);
    } else if (tree->kind == EXPR_CALL || tree->kind == EXPR_INLINED) {
        const struct function *function = &network->functions[tree->function];
        g_string_append_printf(out, "%s(%s)", function->name,
                               function->parameter_count ? "..." : "");
    } else if (tree->kind == EXPR_SEQUENCE) {
        print(network, tree->operands[tree->count - 1], out);
    } else {
        print_as_written(tree, out);
    }
}

struct value_list {
    struct interpreter *interpreter;
    enum side side;
    GHashTable *seen; /* names, and the bodies of functions */
    size_t count;
    GString *out;
};

static bool begin_value(struct value_list *self, const char *name)
{
    if (self->count == MAX_VALUES_SHOWN || !g_hash_table_add(self->seen, (void *)name)) {
        return false;
    }
    g_string_append_printf(self->out, "%s%s = ", self->count++ ? ", " : " (", name);
    return true;
}

/* An address or a clock's number; negative if it cannot be told. */
static int64_t resolve(struct value_list *self, const struct expr *tree)
{
    if (tree->kind == EXPR_CELL) {
        return tree->value;
    }
    return tree->traits & TRAIT_EFFECT ? -1 : interpreter_run(self->interpreter, tree, self->side);
}

static void list_clock(struct value_list *self, int64_t clock)
{
    if (clock > 0 && begin_value(self, self->interpreter->network->clocks[clock].name)) {
        mpq_t value;
        mpq_init(value);
        interpreter_read_clock(self->interpreter, (uint32_t)clock, self->side, value);
        rational_append(self->out, value);
        mpq_clear(value);
    }
}

static void list_cell(struct value_list *self, int64_t number)
{
    const struct interpreter *interpreter = self->interpreter;
    const struct cell *cell = number < 0 ? NULL : &interpreter->network->cells[number];
    if (cell && cell_is_variable(cell) && begin_value(self, cell->name)) {
        explain_value(cell,
                      machine_read(&interpreter->machine,
                                   interpreter_words(interpreter, self->side), (uint32_t)number),
                      self->out);
    }
}

/* Inside a function, only the variables that it names outright are listed. */
static void list_values(struct value_list *self, const struct expr *tree, bool is_in_function)
{
    if (tree->kind == EXPR_CLOCK_TEST) {
        list_clock(self, resolve(self, tree->operands[0]));
        list_clock(self, resolve(self, tree->operands[1]));
    } else if (tree->kind == EXPR_LOAD &&
               (!is_in_function || tree->operands[0]->kind == EXPR_CELL)) {
        list_cell(self, resolve(self, tree->operands[0]));
    } else if (tree->kind == EXPR_CALL) {
        const struct expr *body = self->interpreter->network->functions[tree->function].body;
        if (body && g_hash_table_add(self->seen, (void *)body)) {
            list_values(self, body, true);
        }
    }
    is_in_function |= tree->kind == EXPR_INLINED || tree->kind == EXPR_SEQUENCE;
    for (size_t i = 0; i < tree->count && self->count < MAX_VALUES_SHOWN; i++) {
        list_values(self, tree->operands[i], is_in_function);
    }
}

static const struct expr *failing_conjunct(struct interpreter *interpreter,
                                           const struct expr *condition, enum side side)
{
    for (size_t i = 0; condition->kind == EXPR_AND && i < condition->count; i++) {
        if (interpreter_evaluate(interpreter, condition->operands[i], side) != EVALUATION_TRUE) {
            return failing_conjunct(interpreter, condition->operands[i], side);
        }
    }
    return condition;
}

void condition_describe_failure(struct interpreter *interpreter, const struct expr *condition,
                                enum side side, GString *out)
{
    const struct expr *conjunct = failing_conjunct(interpreter, condition, side);
    if (conjunct->kind == EXPR_CONSTANT) {
        g_string_append(out, "a condition that is always false");
        return;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct value_list values = {interpreter, side, seen, 0, out};
    print(interpreter->network, conjunct, out);
    list_values(&values, conjunct, false);
    g_string_append(out, values.count ? ")" : "");
}
