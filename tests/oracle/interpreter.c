#include "tests/oracle/interpreter.h"

struct lineage lineage_unchanged(void)
{
    struct lineage lineage = {0};
    for (int x = 0; x <= TOY_CLOCKS; x++) {
        lineage.origin[x] = x;
    }
    return lineage;
}

void interpreter_raise_ceiling(struct interpreter *interpreter, int x, int y, int ceiling)
{
    struct ceilings *ceilings = &interpreter->ceilings;
    if (x != y && ceiling > ceilings->of[x][y]) {
        ceilings->of[x][y] = ceilings->of[y][x] = ceiling;
        interpreter->ceilings_rose = true;
    }
}

static int checked(struct interpreter *interpreter, int value, int min, int max)
{
    interpreter->has_faulted |= value < min || value > max;
    return CLAMP(value, min, max);
}

int interpret_address(struct interpreter *interpreter, const struct term *name)
{
    const struct symbol *symbol = name->symbol;
    int first = symbol->storage == STORAGE_REFERENCE ? interpreter->scratch[symbol->address]
                                                     : symbol->address;
    if (!symbol->size) {
        return first;
    }
    int index = interpret(interpreter, name->operands[0]);
    return first + checked(interpreter, index, 0, symbol->size - 1);
}

static int *slot(struct interpreter *interpreter, const struct term *name)
{
    int address = interpret_address(interpreter, name);
    return address < TOY_CELLS ? &interpreter->point.cells[address]
                               : &interpreter->scratch[address];
}

static int apply(enum op op, int a, int b)
{
    switch (op) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
    case OP_REMAINDER:
        g_assert(b > 0);
        return op == OP_DIVIDE ? a / b : a % b;
    case OP_MINIMUM:
        return MIN(a, b);
    case OP_MAXIMUM:
        return MAX(a, b);
    case OP_LESS:
        return a < b;
    case OP_AT_MOST:
        return a <= b;
    case OP_EQUAL:
        return a == b;
    case OP_AT_LEAST:
        return a >= b;
    case OP_GREATER:
        return a > b;
    case OP_UNEQUAL:
        return a != b;
    default:
        g_assert_not_reached();
    }
}

static int clock_or_zero(struct interpreter *interpreter, const struct term *name)
{
    return name ? interpret_address(interpreter, name) : 0;
}

static bool test_clock(struct interpreter *interpreter, const struct term *test)
{
    int x = interpret_address(interpreter, test->operands[0]);
    int y = clock_or_zero(interpreter, test->operands[1]);
    int bound = interpret(interpreter, test->operands[2]);
    interpreter_raise_ceiling(interpreter, x, y, y ? ABS(bound) : bound);
    const int *clocks = interpreter->point.clocks;
    return apply(test->relation, clocks[x] - clocks[y], bound * TIME_UNIT);
}

/* After x = y + offset, whatever regions know of x - z must follow from what they knew of y - z. */
static void set_clock(struct interpreter *interpreter, const struct term *statement)
{
    int x = interpret_address(interpreter, statement->operands[0]);
    int y = clock_or_zero(interpreter, statement->operands[1]);
    int offset = checked(interpreter, interpret(interpreter, statement->operands[2]), 0, INT16_MAX);
    const int *ceilings = interpreter->ceilings.of[x];
    interpreter_raise_ceiling(interpreter, y, 0, ceilings[0] - offset);
    for (int z = 1; z <= TOY_CLOCKS; z++) {
        if (ceilings[z] >= 0) {
            interpreter_raise_ceiling(interpreter, y, z, ceilings[z] + offset);
        }
    }
    interpreter->point.clocks[x] = interpreter->point.clocks[y] + offset * TIME_UNIT;

    struct lineage *lineage = &interpreter->lineage;
    lineage->origin[x] = lineage->origin[y];
    lineage->has_gained[x] = lineage->has_gained[y] || offset > 0;
    lineage->is_assigned[x] = true;
}

static void assign(struct interpreter *interpreter, const struct term *statement)
{
    const struct symbol *symbol = statement->operands[0]->symbol;
    int value = interpret(interpreter, statement->operands[1]);
    int *target = slot(interpreter, statement->operands[0]);
    value += statement->op == OP_INCREASE ? *target : 0;
    *target = checked(interpreter, value, symbol->min, symbol->max);
}

static int call(struct interpreter *interpreter, const struct term *term)
{
    const struct toy_function *function = term->function;
    int arguments[TOY_OPERANDS] = {0};
    for (int i = 0; i < function->parameter_count; i++) {
        arguments[i] = function->parameters[i]->storage == STORAGE_REFERENCE
                           ? interpret_address(interpreter, term->operands[i])
                           : interpret(interpreter, term->operands[i]);
    }
    for (int i = 0; i < function->parameter_count; i++) {
        interpreter->scratch[function->parameters[i]->address] = arguments[i];
    }
    interpreter->scratch[function->local->address] = function->local->initial[0];
    interpret(interpreter, function->body);
    interpreter->is_returning = false;
    return interpreter->result;
}

/* The sum of the body over the range. */
static int iterate(struct interpreter *interpreter, const struct term *term)
{
    const struct symbol *index = term->symbol;
    int sum = 0;
    for (int i = index->min; i <= index->max && !interpreter->is_returning; i++) {
        interpreter->scratch[index->address] = i;
        sum += interpret(interpreter, term->operands[0]);
    }
    return sum;
}

static void count_up(struct interpreter *interpreter, const struct term *loop)
{
    for (int i = 0; !interpreter->is_returning && i < interpret(interpreter, loop->operands[0]);
         i++) {
        interpreter->scratch[loop->symbol->address] = i;
        interpret(interpreter, loop->operands[1]);
    }
}

static void execute(struct interpreter *interpreter, const struct term *statement)
{
    switch (statement->op) {
    case OP_ASSIGN:
    case OP_INCREASE:
        assign(interpreter, statement);
        break;
    case OP_SET_CLOCK:
        set_clock(interpreter, statement);
        break;
    case OP_SEQUENCE:
        interpret(interpreter, statement->operands[0]);
        if (!interpreter->is_returning) {
            interpret(interpreter, statement->operands[1]);
        }
        break;
    case OP_WHILE:
        count_up(interpreter, statement);
        break;
    case OP_RETURN:
        interpreter->result = interpret(interpreter, statement->operands[0]);
        interpreter->is_returning = true;
        break;
    default:
        g_assert_not_reached();
    }
}

int interpret(struct interpreter *interpreter, const struct term *term)
{
    if (!term) {
        return true;
    }
    const struct term *a = term->operands[0], *b = term->operands[1];
    if (term->op >= OP_ADD && term->op <= OP_UNEQUAL) {
        int left = interpret(interpreter, a);
        return apply(term->op, left, interpret(interpreter, b));
    }
    switch (term->op) {
    case OP_CONSTANT:
        return term->value;
    case OP_NAME:
        return *slot(interpreter, term);
    case OP_CALL:
        return call(interpreter, term);
    case OP_AT:
        return interpreter->point.locations[term->process] == term->value;
    case OP_AND:
        return interpret(interpreter, a) && interpret(interpreter, b);
    case OP_OR:
        return interpret(interpreter, a) || interpret(interpreter, b);
    case OP_IMPLY:
        return !interpret(interpreter, a) || interpret(interpreter, b);
    case OP_NOT:
        return !interpret(interpreter, a);
    case OP_CHOOSE:
    case OP_IF:
        return interpret(interpreter, interpret(interpreter, a) ? b : term->operands[2]);
    case OP_FORALL:
        return iterate(interpreter, term) == term->symbol->max - term->symbol->min + 1;
    case OP_EXISTS:
        return iterate(interpreter, term) > 0;
    case OP_SUM:
    case OP_FOR:
        return iterate(interpreter, term);
    case OP_CLOCK_TEST:
        return test_clock(interpreter, term);
    default:
        execute(interpreter, term);
        return 0;
    }
}
