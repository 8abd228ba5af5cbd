#include "core/eval/compile.h"

#include "core/eval/fault.h"
#include "core/eval/numbers.h"

#include <string.h>

/* Jumps name labels until their tree is finished. */
typedef uint32_t label;

struct compiler {
    struct program *program;
    GArray *labels;       /* the position of each */
    GHashTable *literals; /* value -> register + 1 */
    /* Trees never run inside one another, so they share temporaries. Functions get their own. */
    GArray *temporaries;
    size_t temporaries_used;
    bool in_function;
    struct {
        label start; /* 0 until it is first called */
        uint32_t link;
    } * functions;
    GArray *uncompiled; /* functions */
    uint32_t function;  /* the one that a `return` leaves */
    label exit;
    size_t clock_tests;
};

static uint32_t compile_value(struct compiler *self, const struct expr *expr);

uint32_t program_new_register(struct program *program, int32_t first_value)
{
    g_array_append_val(program->registers, first_value);
    return program->registers->len - 1;
}

static uint32_t literal(struct compiler *self, int32_t value)
{
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(self->literals, GINT_TO_POINTER(value)));
    if (!found) {
        found = program_new_register(self->program, value) + 1;
        g_hash_table_insert(self->literals, GINT_TO_POINTER(value), GUINT_TO_POINTER(found));
    }
    return found - 1;
}

static uint32_t temporary(struct compiler *self)
{
    if (self->in_function) {
        return program_new_register(self->program, 0);
    }
    if (self->temporaries_used == self->temporaries->len) {
        uint32_t fresh = program_new_register(self->program, 0);
        g_array_append_val(self->temporaries, fresh);
    }
    return number_at(self->temporaries, self->temporaries_used++);
}

static label new_label(struct compiler *self)
{
    g_array_set_size(self->labels, self->labels->len + 1);
    return self->labels->len - 1;
}

static void place(struct compiler *self, label name)
{
    g_array_index(self->labels, uint32_t, name) = self->program->code->len;
}

/* What the code since the label adds to the count of rounds, so that the limit bounds time. */
static uint32_t surcharge(const struct compiler *self, label start)
{
    return (self->program->code->len - number_at(self->labels, start)) / MACHINE_ROUND_LENGTH;
}

static uint32_t emit(struct compiler *self, const struct expr *origin, struct instruction made)
{
    g_array_append_val(self->program->code, made);
    g_ptr_array_add(self->program->origins, (void *)origin);
    return made.a;
}

/* Gives register `a`. */
#define EMIT(self, origin, ...) emit((self), (origin), (struct instruction){.opcode = __VA_ARGS__})

static void jump(struct compiler *self, label target)
{
    EMIT(self, NULL, CODE_JUMP, .yes = target);
}

/* The field at a constant address; NULL if it needs the general instructions. */
static const struct field *fixed_field(const struct compiler *self, const struct expr *address)
{
    if (address->kind != EXPR_CELL) {
        return NULL;
    }
    const struct field *field = &self->program->layout.cells[address->value];
    return field->kind == FIELD_TRANSIENT ? NULL : field;
}

/* A local's register stands for its value only until a later operand writes the local. */
static void compile_operands(struct compiler *self, const struct expr *expr, uint32_t *registers)
{
    size_t last_effect = 0;
    for (size_t i = 0; i < expr->count; i++) {
        last_effect = expr->operands[i]->traits & TRAIT_EFFECT ? i : last_effect;
    }
    for (size_t i = 0; i < expr->count; i++) {
        const struct expr *operand = expr->operands[i];
        registers[i] = compile_value(self, operand);
        if (i < last_effect && operand->kind != EXPR_CONSTANT && operand->kind != EXPR_CELL) {
            registers[i] = EMIT(self, expr, CODE_MOVE, .a = temporary(self), .b = registers[i]);
        }
    }
}

static uint32_t load(struct compiler *self, const struct expr *origin, const struct field *field,
                     uint32_t address)
{
    if (!field) {
        return EMIT(self, origin, CODE_LOAD_AT, .a = temporary(self), .b = address);
    }
    if (field->kind == FIELD_REGISTER) {
        return field->index;
    }
    return field->span ? EMIT(self, origin, CODE_LOAD, .a = temporary(self), .field = *field)
                       : literal(self, field->low);
}

static void store_cell(struct compiler *self, const struct expr *origin, uint32_t cell,
                       uint32_t value)
{
    const struct field *field = &self->program->layout.cells[cell];
    if (self->program->network->cells[cell].kind == CELL_REFERENCE) {
        EMIT(self, origin, CODE_MOVE, .a = field->index, .b = value);
    } else {
        EMIT(self, origin, field->kind == FIELD_PACKED ? CODE_STORE : CODE_SET_LOCAL, .b = value,
             .c = cell, .field = *field);
    }
}

static uint32_t compile_write(struct compiler *self, const struct expr *write)
{
    uint32_t operands[2] = {0};
    compile_operands(self, write, operands);
    const struct field *field = fixed_field(self, write->operands[0]);
    uint32_t value = operands[1];
    uint32_t result = value;
    if (write->kind == EXPR_UPDATE) {
        uint32_t old = load(self, write, field, operands[0]);
        if (write->update.gives_old && field && field->kind == FIELD_REGISTER) {
            old = EMIT(self, write, CODE_MOVE, .a = temporary(self), .b = old);
        }
        value = EMIT(self, write, write->update.op, .a = temporary(self), .b = old, .c = value);
        result = write->update.gives_old ? old : value;
    }
    if (field) {
        store_cell(self, write, (uint32_t)write->operands[0]->value, value);
    } else {
        EMIT(self, write, CODE_STORE_AT, .a = operands[0], .b = value);
    }
    return result;
}

/* Jumps on whether a packed field's value lies in `values`. */
static void test_field(struct compiler *self, const struct field *field, struct interval values,
                       label yes, label no)
{
    values =
        interval_meet(values, (struct interval){field->low, field->low + (int64_t)field->span});
    if (interval_is_empty(values)) {
        jump(self, no);
        return;
    }
    EMIT(self, NULL, CODE_IF_FIELD, .a = (uint32_t)(values.low - field->low),
         .b = (uint32_t)(values.high - values.low), .yes = yes, .no = no, .field = *field);
}

static bool test_against_constant(struct compiler *self, const struct expr *subject,
                                  enum operation op, const struct expr *other, label yes, label no)
{
    const struct field *field =
        subject->kind == EXPR_LOAD ? fixed_field(self, subject->operands[0]) : NULL;
    if (!field || field->kind != FIELD_PACKED || other->kind != EXPR_CONSTANT) {
        return false;
    }
    struct interval constant = interval_point(other->value);
    if (op == OP_NOT_EQUAL) {
        test_field(self, field, constant, no, yes);
    } else {
        test_field(self, field, interval_satisfying(INTERVAL_ANY, op, constant), yes, no);
    }
    return true;
}

static void compile_comparison(struct compiler *self, const struct expr *test, label yes, label no)
{
    const struct expr *const *sides = test->operands;
    enum operation op = test->op;
    if (test_against_constant(self, sides[0], op, sides[1], yes, no) ||
        test_against_constant(self, sides[1], comparison_mirrored(op), sides[0], yes, no)) {
        return;
    }
    uint32_t operands[2] = {0};
    compile_operands(self, test, operands);
    bool negates = op == OP_NOT_EQUAL || op == OP_GREATER_EQUAL || op == OP_LESS_EQUAL;
    op = negates ? comparison_negated(op) : op;
    bool swaps = op == OP_GREATER;
    EMIT(self, test, op == OP_EQUAL ? CODE_IF_EQUAL : CODE_IF_LESS, .a = operands[swaps],
         .b = operands[!swaps], .yes = negates ? no : yes, .no = negates ? yes : no);
}

static void compile_test(struct compiler *self, const struct expr *test, label yes, label no);

/* The machine lists these and counts them as true. */
static bool is_only_listed(const struct expr *test)
{
    return test->kind == EXPR_CLOCK_TEST || test->kind == EXPR_CLOCK_RATE;
}

static void compile_junction(struct compiler *self, const struct expr *junction, label yes,
                             label no)
{
    /* In `x < 3 || b`, the clock matters only when all else is false, so it goes last. */
    const struct expr *postponed = NULL;
    for (size_t i = 0; i < junction->count; i++) {
        const struct expr *operand = junction->operands[i];
        if (junction->kind == EXPR_OR &&
            (operand->traits & (TRAIT_CLOCK_TEST | TRAIT_CLOCK_RATE))) {
            g_assert(!postponed);
            postponed = operand;
            continue;
        }
        if (is_only_listed(operand)) {
            compile_value(self, operand);
            continue;
        }
        label next = new_label(self);
        compile_test(self, operand, junction->kind == EXPR_OR ? yes : next,
                     junction->kind == EXPR_OR ? next : no);
        place(self, next);
    }
    if (postponed) {
        compile_test(self, postponed, yes, no);
    } else {
        jump(self, junction->kind == EXPR_OR ? no : yes);
    }
}

static void compile_test(struct compiler *self, const struct expr *test, label yes, label no)
{
    static const struct expr zero = {.kind = EXPR_CONSTANT};
    if (test->kind == EXPR_CONSTANT) {
        jump(self, test->value ? yes : no);
    } else if (is_only_listed(test)) {
        compile_value(self, test);
        jump(self, yes);
    } else if (test->kind == EXPR_NOT) {
        compile_test(self, test->operands[0], no, yes);
    } else if (test->kind == EXPR_AND || test->kind == EXPR_OR) {
        compile_junction(self, test, yes, no);
    } else if (test->kind == EXPR_AT) {
        test_field(self, &self->program->layout.locations[test->at.process],
                   interval_point(test->at.location), yes, no);
    } else if (test->kind == EXPR_BINARY && operation_compares(test->op)) {
        compile_comparison(self, test, yes, no);
    } else if (test->kind == EXPR_SEQUENCE) {
        for (size_t i = 0; i + 1 < test->count; i++) {
            compile_value(self, test->operands[i]);
        }
        compile_test(self, test->operands[test->count - 1], yes, no);
    } else if (!test_against_constant(self, test, OP_NOT_EQUAL, &zero, yes, no)) {
        uint32_t value = compile_value(self, test);
        EMIT(self, test, CODE_IF_EQUAL, .a = value, .b = literal(self, 0), .yes = no, .no = yes);
    }
}

static uint32_t compile_choice(struct compiler *self, const struct expr *condition,
                               const struct expr *const branches[2], bool wants_value)
{
    label starts[2] = {new_label(self), new_label(self)};
    label end = new_label(self);
    uint32_t result = wants_value ? temporary(self) : literal(self, 0);
    compile_test(self, condition, starts[0], starts[1]);
    for (int i = 0; i < 2; i++) {
        place(self, starts[i]);
        uint32_t value = compile_value(self, branches[i]);
        if (wants_value) {
            EMIT(self, NULL, CODE_MOVE, .a = result, .b = value);
        }
        if (i == 0) {
            jump(self, end);
        }
    }
    place(self, end);
    return result;
}

static void compile_statement(struct compiler *self, const struct expr *statement)
{
    if (statement->kind == EXPR_CONDITIONAL) {
        compile_choice(self, statement->operands[0], statement->operands + 1, false);
    } else if (statement->kind == EXPR_SEQUENCE) {
        for (size_t i = 0; i < statement->count; i++) {
            compile_statement(self, statement->operands[i]);
        }
    } else {
        compile_value(self, statement);
    }
}

static void compile_while(struct compiler *self, const struct expr *loop)
{
    label test = new_label(self);
    label body = new_label(self);
    label end = new_label(self);
    if (loop->kind == EXPR_DO_WHILE) {
        jump(self, body);
    }
    place(self, test);
    compile_test(self, loop->operands[0], body, end);
    place(self, body);
    compile_statement(self, loop->operands[1]);
    EMIT(self, loop, CODE_REPEAT, .b = surcharge(self, test), .yes = test);
    place(self, end);
}

static void compile_for_each(struct compiler *self, const struct expr *loop)
{
    const struct cell *cell = &self->program->network->cells[loop->value];
    label body = new_label(self);
    label next = new_label(self);
    label end = new_label(self);
    /* The body may write the variable without changing the rounds. */
    uint32_t round =
        EMIT(self, loop, CODE_MOVE, .a = temporary(self), .b = literal(self, cell->min));
    place(self, body);
    EMIT(self, loop, CODE_MOVE, .a = self->program->layout.cells[loop->value].index, .b = round);
    compile_statement(self, loop->operands[0]);
    EMIT(self, loop, CODE_IF_LESS, .a = round, .b = literal(self, cell->max), .yes = next,
         .no = end);
    place(self, next);
    EMIT(self, loop, OP_ADD, .a = round, .b = round, .c = literal(self, 1));
    EMIT(self, loop, CODE_REPEAT, .b = surcharge(self, body), .yes = body);
    place(self, end);
}

static uint32_t result_register(struct compiler *self, uint32_t number)
{
    const struct function *function = &self->program->network->functions[number];
    return function->has_result ? self->program->layout.cells[function->result].index
                                : literal(self, 0);
}

static uint32_t compile_body(struct compiler *self, uint32_t function, const struct expr *body)
{
    uint32_t outer_function = self->function;
    label outer_exit = self->exit;
    self->function = function;
    self->exit = new_label(self);
    compile_statement(self, body);
    place(self, self->exit);
    self->function = outer_function;
    self->exit = outer_exit;
    return result_register(self, function);
}

static uint32_t compile_call(struct compiler *self, const struct expr *call)
{
    const struct function *function = &self->program->network->functions[call->function];
    uint32_t *arguments = g_new0(uint32_t, call->count + 1);
    compile_operands(self, call, arguments);
    /* An inlined call of the same function may have left its value in a parameter. */
    for (size_t i = 0; i < call->count; i++) {
        if (call->operands[i]->traits & TRAIT_EFFECT) {
            arguments[i] = EMIT(self, call, CODE_MOVE, .a = temporary(self), .b = arguments[i]);
        }
    }
    for (size_t i = 0; i < call->count; i++) {
        store_cell(self, call, function->parameters[i], arguments[i]);
    }
    g_free(arguments);
    if (!self->functions[call->function].start) {
        self->functions[call->function].start = new_label(self);
        self->functions[call->function].link = program_new_register(self->program, 0);
        g_array_append_val(self->uncompiled, call->function);
    }
    EMIT(self, call, CODE_CALL, .a = self->functions[call->function].link,
         .yes = self->functions[call->function].start);
    return result_register(self, call->function);
}

static void compile_return(struct compiler *self, const struct expr *statement)
{
    if (statement->count) {
        store_cell(self, statement, self->program->network->functions[self->function].result,
                   compile_value(self, statement->operands[0]));
    }
    jump(self, self->exit);
}

static void compile_assertion(struct compiler *self, const struct expr *assertion)
{
    label holds = new_label(self);
    label fails = new_label(self);
    compile_test(self, assertion->operands[0], holds, fails);
    place(self, fails);
    EMIT(self, assertion, CODE_FAIL);
    place(self, holds);
}

/* The kinds that are one instruction after their operands. */
static uint32_t compile_strict(struct compiler *self, const struct expr *expr)
{
    uint32_t in[3] = {0};
    compile_operands(self, expr, in);
    switch (expr->kind) {
    case EXPR_LOAD:
        return load(self, expr, fixed_field(self, expr->operands[0]), in[0]);
    case EXPR_BINARY:
        return EMIT(self, expr, expr->op, .a = temporary(self), .b = in[0], .c = in[1]);
    case EXPR_FIELD:
        return EMIT(self, expr, OP_ADD, .a = temporary(self), .b = in[0],
                    .c = literal(self, expr->value));
    case EXPR_ELEMENT:
        return EMIT(self, expr, CODE_INDEX, .a = temporary(self), .b = in[0], .c = in[1],
                    .field = {.index = (uint32_t)expr->array.stride,
                              .low = expr->array.first,
                              .span = (uint32_t)expr->array.length - 1});
    case EXPR_SAME:
        return EMIT(self, expr, CODE_SAME, .a = temporary(self), .b = in[0], .c = in[1],
                    .field.span = expr->cells);
    case EXPR_COPY:
        EMIT(self, expr, CODE_COPY, .a = in[0], .b = in[1], .c = expr->cells);
        break;
    case EXPR_CLOCK_TEST:
    case EXPR_CLOCK_RATE:
        self->clock_tests++;
        EMIT(self, expr, expr->kind == EXPR_CLOCK_TEST ? CODE_CLOCK_TEST : CODE_CLOCK_RATE,
             .a = in[0], .b = in[1], .c = in[2], .field.index = expr->op);
        break;
    case EXPR_CLOCK_SET:
        EMIT(self, expr, CODE_CLOCK_SET, .a = in[0], .b = in[1], .c = in[2]);
        return in[2];
    default:
        g_assert(expr->kind == EXPR_UNSUPPORTED);
        EMIT(self, expr, CODE_FAIL);
    }
    return literal(self, 1);
}

/* Gives the register that holds the value or the address. */
static uint32_t compile_value(struct compiler *self, const struct expr *expr)
{
    static const struct expr truth[] = {{.kind = EXPR_CONSTANT, .value = 1},
                                        {.kind = EXPR_CONSTANT, .value = 0}};
    switch (expr->kind) {
    case EXPR_CONSTANT:
    case EXPR_CELL:
        return literal(self, expr->value);
    case EXPR_REFERENCE:
        return self->program->layout.cells[expr->value].index;
    case EXPR_NOT:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_AT:
        return compile_choice(self, expr, (const struct expr *[]){&truth[0], &truth[1]}, true);
    case EXPR_CONDITIONAL:
        return compile_choice(self, expr->operands[0], expr->operands + 1, true);
    case EXPR_STORE:
    case EXPR_UPDATE:
        return compile_write(self, expr);
    case EXPR_CALL:
        return compile_call(self, expr);
    case EXPR_INLINED:
        return compile_body(self, expr->function, expr->operands[0]);
    case EXPR_SEQUENCE:
        for (size_t i = 0; i + 1 < expr->count; i++) {
            compile_statement(self, expr->operands[i]);
        }
        return compile_value(self, expr->operands[expr->count - 1]);
    case EXPR_WHILE:
    case EXPR_DO_WHILE:
        compile_while(self, expr);
        break;
    case EXPR_FOR_EACH:
        compile_for_each(self, expr);
        break;
    case EXPR_RETURN:
        compile_return(self, expr);
        break;
    case EXPR_ASSERT:
        compile_assertion(self, expr);
        break;
    default:
        return compile_strict(self, expr);
    }
    return literal(self, 0);
}

/* Where control really goes when `from` jumps to `target`: past plain jumps, and past tests whose
 * outcome `from` has just settled. That makes `forall i forall j (cs(i) && cs(j) ...)` linear. */
static uint32_t thread_jump(const struct instruction *code, const struct instruction *from,
                            bool outcome, uint32_t target)
{
    while (&code[target] > from) {
        const struct instruction *next = &code[target];
        bool repeats =
            from->opcode == CODE_IF_FIELD && next->opcode == CODE_IF_FIELD && from->a == next->a &&
            from->b == next->b && from->field.index == next->field.index &&
            from->field.shift == next->field.shift && from->field.mask == next->field.mask;
        if (!repeats && next->opcode != CODE_JUMP) {
            break;
        }
        target = repeats && !outcome ? next->no : next->yes;
    }
    return target;
}

static void resolve_labels(struct compiler *self, size_t first)
{
    struct instruction *code = (struct instruction *)self->program->code->data;
    const uint32_t *positions = (const uint32_t *)self->labels->data;
    for (size_t i = self->program->code->len; i-- > first;) {
        if (code[i].opcode >= CODE_IF_FIELD && code[i].opcode <= CODE_CALL) {
            code[i].yes = thread_jump(code, &code[i], true, positions[code[i].yes]);
            code[i].no = thread_jump(code, &code[i], false, positions[code[i].no]);
        }
        if (code[i].opcode == CODE_JUMP && code[i].yes > i &&
            code[code[i].yes].opcode == CODE_HALT) {
            code[i] = code[code[i].yes];
        }
    }
}

static void compile_called_functions(struct compiler *self)
{
    self->in_function = true;
    for (size_t i = 0; i < self->uncompiled->len; i++) {
        uint32_t number = number_at(self->uncompiled, i);
        place(self, self->functions[number].start);
        compile_body(self, number, self->program->network->functions[number].body);
        EMIT(self, NULL, CODE_RETURN, .a = self->functions[number].link,
             .b = surcharge(self, self->functions[number].start));
    }
    g_array_set_size(self->uncompiled, 0);
    self->in_function = false;
}

entry_point program_add(struct program *program, const struct expr *tree)
{
    struct compiler *self = program->compiler;
    entry_point start = program->code->len;
    self->temporaries_used = 0;
    self->clock_tests = 0;
    if (expr_is_truth_value(tree)) {
        label ends[2] = {new_label(self), new_label(self)};
        compile_test(self, tree, ends[true], ends[false]);
        for (int value = 0; value < 2; value++) {
            place(self, ends[value]);
            EMIT(self, NULL, CODE_HALT, .a = literal(self, value));
        }
    } else {
        uint32_t value = compile_value(self, tree);
        EMIT(self, NULL, CODE_HALT, .a = value);
    }
    compile_called_functions(self);
    resolve_labels(self, start);
    program->max_clock_tests = MAX(program->max_clock_tests, self->clock_tests);
    return start;
}

struct compiler *compiler_new(struct program *program)
{
    struct compiler *self = g_new0(struct compiler, 1);
    self->program = program;
    self->labels = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    self->literals = g_hash_table_new(NULL, NULL);
    self->temporaries = numbers_new();
    self->functions = g_malloc0_n(program->network->function_count + 1, sizeof *self->functions);
    self->uncompiled = numbers_new();
    /* Label 0 and NO_CODE both name this: code that is absent gives true. */
    place(self, new_label(self));
    EMIT(self, NULL, CODE_HALT, .a = literal(self, 1));
    return self;
}

void compiler_free(struct compiler *compiler)
{
    g_array_unref(compiler->uncompiled);
    g_free(compiler->functions);
    g_array_unref(compiler->temporaries);
    g_hash_table_unref(compiler->literals);
    g_array_unref(compiler->labels);
    g_free(compiler);
}
