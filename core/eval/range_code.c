#include "core/eval/range_code.h"

#include "core/eval/addresses.h"
#include "core/eval/numbers.h"

enum {
    EXACT_GROWTHS = 3,  /* after these, an interval grows in powers of two */
    MAX_WORK = 1 << 26, /* past this, cells get their declared ranges */
    MAX_FACT_DEPTH = 6, /* conditions are evaluated repeatedly, which must not compound */
};

struct interval range_declared(const struct cell *cell)
{
    return (struct interval){cell->min, cell->max};
}

static struct interval read_cell(const struct ranges *self, uint32_t cell)
{
    for (unsigned i = self->facts.count; i-- > 0;) {
        if (self->facts.items[i].cell == cell) {
            return self->facts.items[i].values;
        }
    }
    return self->cells[cell];
}

static void strike_all_facts(struct ranges *self)
{
    for (unsigned i = 0; i < self->facts.count; i++) {
        self->facts.items[i].cell = NO_CELL;
    }
}

static int64_t rounded_up(int64_t value)
{
    return value <= 0 ? 0 : ((int64_t)1 << g_bit_storage((gulong)value)) - 1;
}

static void write_cell(struct ranges *self, uint32_t cell, struct interval values)
{
    for (unsigned i = 0; i < self->facts.count; i++) {
        if (self->facts.items[i].cell == cell) {
            self->facts.items[i].cell = NO_CELL;
        }
    }
    if (!self->written) {
        return;
    }
    uint32_t *writer = &self->writers[cell];
    if (*writer != self->writer && *writer != ANY_PROCESS) {
        *writer = *writer == NO_PROCESS ? self->writer : ANY_PROCESS;
        self->changed = true;
    }
    struct interval allowed = range_declared(&self->network->cells[cell]);
    struct interval old = self->written[cell];
    struct interval grown = interval_hull(old, interval_meet(values, allowed));
    if (grown.low == old.low && grown.high == old.high) {
        return;
    }
    if (self->written == self->cells && self->growths[cell] == EXACT_GROWTHS) {
        grown.low = grown.low < old.low ? -rounded_up(-grown.low) : grown.low;
        grown.high = grown.high > old.high ? rounded_up(grown.high) : grown.high;
    } else if (self->written == self->cells) {
        self->growths[cell]++;
    }
    self->written[cell] = interval_meet(grown, allowed);
    self->changed = true;
}

static GHashTable *referents_of(struct ranges *self, uint32_t parameter)
{
    GHashTable *set = g_hash_table_lookup(self->referents, GUINT_TO_POINTER(parameter));
    if (!set) {
        set = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(self->referents, GUINT_TO_POINTER(parameter), set);
    }
    return set;
}

bool range_is_rough(const struct ranges *self)
{
    return self->work > MAX_WORK;
}

/* Takes any process to write any value to these cells. */
static void flood(struct ranges *self, uint32_t first, uint32_t count)
{
    strike_all_facts(self);
    void *key = GUINT_TO_POINTER(first);
    if (!self->written || GPOINTER_TO_UINT(g_hash_table_lookup(self->flooded, key)) >= count) {
        return;
    }
    g_hash_table_insert(self->flooded, key, GUINT_TO_POINTER(count));
    uint32_t writer = self->writer;
    self->writer = ANY_PROCESS;
    for (uint32_t cell = first; cell < first + count; cell++) {
        if (self->network->cells[cell].kind != CELL_CONSTANT) {
            write_cell(self, cell, INTERVAL_ANY);
        }
    }
    self->writer = writer;
}

static bool holds_constant(const struct ranges *self, uint32_t first, int64_t count)
{
    bool holds = false;
    for (uint32_t cell = first; !holds && cell < first + count; cell++) {
        holds = self->network->cells[cell].kind == CELL_CONSTANT;
    }
    return holds;
}

/* The first of many elements may stand for all, since they have one type: a rough read gives the
 * declared range, and so does any read of what was flooded. */
static void add_parts(struct ranges *self, const struct expr *address, enum intent intent,
                      GArray *targets)
{
    g_autoptr(GArray) bases = range_targets(self, address->operands[0], intent);
    struct interval steps = interval_point(1);
    int64_t stride = address->value;
    bool are_too_many = false;
    if (address->kind == EXPR_ELEMENT) {
        struct interval index = range_evaluate(self, address->operands[1]);
        steps =
            (struct interval){MAX(index.low - address->array.first, 0),
                              MIN(index.high - address->array.first, address->array.length - 1)};
        stride = address->array.stride;
        int64_t count = steps.high - steps.low + 1;
        are_too_many = (intent == TO_PASS || range_is_rough(self)) && count > stride &&
                       count * bases->len >= MOST_CELLS_IN_DETAIL;
    }
    for (size_t i = 0; i < bases->len; i++) {
        uint32_t base = number_at(bases, i);
        if (are_too_many && !holds_constant(self, base, stride)) {
            if (intent != TO_READ) {
                flood(self, base, (uint32_t)(address->array.length * stride));
            }
            numbers_add(targets, base);
            continue;
        }
        for (int64_t step = steps.low; step <= steps.high; step++) {
            numbers_add(targets, (uint32_t)(base + step * stride));
        }
    }
}

static void add_targets(struct ranges *self, const struct expr *address, enum intent intent,
                        GArray *targets)
{
    switch (address->kind) {
    case EXPR_CELL:
        numbers_add(targets, (uint32_t)address->value);
        break;
    case EXPR_ELEMENT:
    case EXPR_FIELD:
        add_parts(self, address, intent, targets);
        break;
    case EXPR_REFERENCE: {
        GHashTableIter walk;
        g_hash_table_iter_init(&walk, referents_of(self, (uint32_t)address->value));
        for (void *cell = NULL; g_hash_table_iter_next(&walk, &cell, NULL);) {
            numbers_add(targets, GPOINTER_TO_UINT(cell));
        }
        break;
    }
    case EXPR_CONDITIONAL:
        range_evaluate(self, address->operands[0]);
        add_targets(self, address->operands[1], intent, targets);
        add_targets(self, address->operands[2], intent, targets);
        break;
    case EXPR_SEQUENCE:
        for (size_t i = 0; i + 1 < address->count; i++) {
            range_evaluate(self, address->operands[i]);
        }
        add_targets(self, address->operands[address->count - 1], intent, targets);
        break;
    default:
        g_assert(address->kind == EXPR_UNSUPPORTED);
    }
}

GArray *range_targets(struct ranges *self, const struct expr *address, enum intent intent)
{
    GArray *targets = numbers_new();
    add_targets(self, address, intent, targets);
    self->work += targets->len;
    return targets;
}

/* Facts are left aside, since a target may stand for others. */
static struct interval read_all(const struct ranges *self, const GArray *targets, uint32_t offset)
{
    struct interval values = {1, 0};
    for (size_t i = 0; i < targets->len; i++) {
        uint32_t number = number_at(targets, i) + offset;
        const struct cell *cell = &self->network->cells[number];
        bool is_known = !range_is_rough(self) || cell->kind == CELL_CONSTANT;
        values = interval_hull(values, is_known ? self->cells[number] : range_declared(cell));
    }
    return targets->len ? values : interval_point(0);
}

static void write_all(struct ranges *self, const GArray *targets, uint32_t offset,
                      struct interval values)
{
    for (size_t i = 0; i < targets->len; i++) {
        write_cell(self, number_at(targets, i) + offset, values);
    }
}

static void evaluate_copy(struct ranges *self, const struct expr *copy)
{
    g_autoptr(GArray) targets = range_targets(self, copy->operands[0], TO_WRITE);
    g_autoptr(GArray) sources = range_targets(self, copy->operands[1], TO_READ);
    size_t work = ((size_t)targets->len + sources->len) * copy->cells;
    if (range_is_rough(self) && work >= MOST_CELLS_IN_DETAIL) {
        for (size_t i = 0; i < targets->len; i++) {
            flood(self, number_at(targets, i), copy->cells);
        }
        return;
    }
    for (uint32_t i = 0; i < copy->cells; i++) {
        write_all(self, targets, i, read_all(self, sources, i));
    }
    self->work += work;
}

static struct interval evaluate_load(struct ranges *self, const struct expr *address)
{
    if (address->kind == EXPR_CELL) {
        return read_cell(self, (uint32_t)address->value);
    }
    g_autoptr(GArray) targets = range_targets(self, address, TO_READ);
    return read_all(self, targets, 0);
}

static struct interval evaluate_write(struct ranges *self, const struct expr *write)
{
    const struct expr *address = write->operands[0];
    g_autoptr(GArray) targets = range_targets(self, address, TO_WRITE);
    struct interval value = range_evaluate(self, write->operands[1]);
    struct interval old = value;
    if (write->kind == EXPR_UPDATE) {
        old =
            address->kind == EXPR_CELL ? evaluate_load(self, address) : read_all(self, targets, 0);
        value = interval_apply(write->update.op, old, value);
    }
    write_all(self, targets, 0, value);
    return write->kind == EXPR_UPDATE && write->update.gives_old ? old : value;
}

static void assume_comparison(struct ranges *self, const struct expr *subject, enum operation op,
                              struct interval other)
{
    struct facts *facts = &self->facts;
    struct interval values = interval_satisfying(range_evaluate(self, subject), op, other);
    if (interval_is_empty(values)) {
        facts->contradict = true;
    } else if (subject->kind == EXPR_LOAD && subject->operands[0]->kind == EXPR_CELL &&
               facts->count < MAX_FACTS) {
        facts->items[facts->count].cell = (uint32_t)subject->operands[0]->value;
        facts->items[facts->count++].values = values;
    }
}

void range_assume(struct ranges *self, const struct expr *condition, bool outcome)
{
    if (condition->kind == EXPR_NOT) {
        range_assume(self, condition->operands[0], !outcome);
    } else if (condition->kind == (outcome ? EXPR_AND : EXPR_OR)) {
        for (size_t i = 0; i < condition->count; i++) {
            range_assume(self, condition->operands[i], outcome);
        }
    } else if (condition->kind == EXPR_BINARY && operation_compares(condition->op) &&
               !(condition->traits & TRAIT_EFFECT) && condition->depth <= MAX_FACT_DEPTH) {
        enum operation op = outcome ? condition->op : comparison_negated(condition->op);
        const struct expr *const *sides = condition->operands;
        assume_comparison(self, sides[0], op, range_evaluate(self, sides[1]));
        assume_comparison(self, sides[1], comparison_mirrored(op), range_evaluate(self, sides[0]));
    } else {
        assume_comparison(self, condition, outcome ? OP_NOT_EQUAL : OP_EQUAL, interval_point(0));
    }
}

/* Evaluates `code` as it runs when `condition` has this outcome. Empty if it never does. */
static struct interval evaluate_under(struct ranges *self, const struct expr *condition,
                                      bool outcome, const struct expr *code)
{
    unsigned outer_count = self->facts.count;
    bool outer_contradict = self->facts.contradict;
    range_assume(self, condition, outcome);
    struct interval values =
        self->facts.contradict ? (struct interval){1, 0} : range_evaluate(self, code);
    self->facts.count = outer_count;
    self->facts.contradict = outer_contradict;
    return values;
}

static struct interval evaluate_conditional(struct ranges *self, const struct expr *choice)
{
    const struct expr *const *operands = choice->operands;
    if (operands[0]->depth > MAX_FACT_DEPTH) {
        range_evaluate(self, operands[0]);
        struct interval then = range_evaluate(self, operands[1]);
        return interval_hull(then, range_evaluate(self, operands[2]));
    }
    struct interval then = evaluate_under(self, operands[0], true, operands[1]);
    struct interval both =
        interval_hull(then, evaluate_under(self, operands[0], false, operands[2]));
    return interval_is_empty(both) ? interval_point(0) : both;
}

static struct interval result_of(const struct ranges *self, uint32_t number)
{
    const struct function *function = &self->network->functions[number];
    return function->has_result ? self->cells[function->result] : interval_point(0);
}

static struct interval evaluate_call(struct ranges *self, const struct expr *call)
{
    const struct function *function = &self->network->functions[call->function];
    for (size_t i = 0; i < call->count; i++) {
        uint32_t parameter = function->parameters[i];
        if (self->network->cells[parameter].kind != CELL_REFERENCE) {
            write_cell(self, parameter, range_evaluate(self, call->operands[i]));
            continue;
        }
        g_autoptr(GArray) targets = range_targets(self, call->operands[i], TO_PASS);
        GHashTable *referents = referents_of(self, parameter);
        for (size_t k = 0; self->written && k < targets->len; k++) {
            uint32_t cell = number_at(targets, k);
            self->changed |= g_hash_table_add(referents, GUINT_TO_POINTER(cell));
        }
    }
    if (self->written && !self->is_called[call->function]) {
        self->is_called[call->function] = self->changed = true;
    }
    strike_all_facts(self);
    return result_of(self, call->function);
}

struct interval range_evaluate_body(struct ranges *self, uint32_t function, const struct expr *body)
{
    uint32_t outer = self->function;
    self->function = function;
    range_evaluate(self, body);
    self->function = outer;
    return result_of(self, function);
}

static void evaluate_loop(struct ranges *self, const struct expr *loop)
{
    /* A later round may follow writes that the first has not seen. */
    strike_all_facts(self);
    if (loop->kind == EXPR_FOR_EACH) {
        write_cell(self, (uint32_t)loop->value, INTERVAL_ANY);
        range_evaluate(self, loop->operands[0]);
    } else if (loop->kind == EXPR_WHILE) {
        evaluate_under(self, loop->operands[0], true, loop->operands[1]);
    } else {
        range_evaluate(self, loop->operands[1]);
        range_evaluate(self, loop->operands[0]);
    }
}

struct interval range_evaluate(struct ranges *self, const struct expr *expr)
{
    self->work++;
    const struct expr *const *operands = expr->operands;
    struct interval last = INTERVAL_TRUTH;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return interval_point(expr->value);
    case EXPR_LOAD:
        return evaluate_load(self, operands[0]);
    case EXPR_STORE:
    case EXPR_UPDATE:
        return evaluate_write(self, expr);
    case EXPR_COPY:
        evaluate_copy(self, expr);
        return last;
    case EXPR_BINARY:
        last = range_evaluate(self, operands[0]);
        return interval_apply(expr->op, last, range_evaluate(self, operands[1]));
    case EXPR_CONDITIONAL:
        return evaluate_conditional(self, expr);
    case EXPR_CALL:
        return evaluate_call(self, expr);
    case EXPR_INLINED:
        return range_evaluate_body(self, expr->function, operands[0]);
    case EXPR_RETURN:
        if (expr->count) {
            last = range_evaluate(self, operands[0]);
            write_cell(self, self->network->functions[self->function].result, last);
        }
        return last;
    case EXPR_WHILE:
    case EXPR_DO_WHILE:
    case EXPR_FOR_EACH:
        evaluate_loop(self, expr);
        return last;
    default:
        for (size_t i = 0; i < expr->count; i++) {
            last = range_evaluate(self, operands[i]);
        }
        return expr->kind == EXPR_SEQUENCE || expr->kind == EXPR_CLOCK_SET ? last : INTERVAL_TRUTH;
    }
}
