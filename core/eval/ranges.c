/* Every cell has one interval for all states, grown to a fixpoint over all writes and then
 * narrowed. Only conditions are followed along the code: under `i < 4`, `i++` gives at most 4. */
#include "core/eval/ranges.h"

#include "core/eval/addresses.h"
#include "core/eval/numbers.h"

#include <string.h>

enum {
    EXACT_GROWTHS = 3, /* after these, an interval grows in powers of two */
    MAX_ROUNDS = 80,   /* past either limit, cells get their declared ranges */
    MAX_WORK = 1 << 26,
    NARROWING_ROUNDS = 2,
    MAX_FACTS = 8,
    MAX_FACT_DEPTH = 6, /* conditions are evaluated repeatedly, which must not compound */
};

#define NO_CELL UINT32_MAX
/* Writers are processes, counted from 1, or one of these. */
#define NO_PROCESS 0
#define ANY_PROCESS UINT32_MAX

/* What the conditions around the current point say. A write strikes out its cell's facts. */
struct facts {
    bool contradict;
    unsigned count;
    struct {
        uint32_t cell;
        struct interval values;
    } items[MAX_FACTS];
};

struct ranges {
    const struct network *network;
    struct interval *cells;
    struct interval *written; /* where writes go: `cells`, a narrowed copy, or nowhere */
    uint8_t *growths;
    uint32_t *writers;     /* of each cell */
    uint32_t writer;       /* whose code this is */
    GHashTable *referents; /* for each reference parameter, the set of cells that it may name */
    GHashTable *flooded;   /* by first cell: the length of a run with all values in `written` */
    bool *is_called;
    bool changed;
    size_t work;
    struct facts facts;
    uint32_t function; /* whose result a `return` sets */
};

static struct interval evaluate(struct ranges *self, const struct expr *expr);

static struct interval declared(const struct cell *cell)
{
    return (struct interval){cell->min, cell->max};
}

static struct interval first_value(const struct cell *cell)
{
    return interval_point(CLAMP(cell->initial, cell->min, cell->max));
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
    struct interval allowed = declared(&self->network->cells[cell]);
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

/* The accesses to a large array then no longer go through its cells. */
static bool is_rough(const struct ranges *self)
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

enum intent { TO_READ, TO_WRITE, TO_PASS /* by reference */ };

static GArray *targets_of(struct ranges *self, const struct expr *address, enum intent intent);

/* The first of many elements may stand for all, since they have one type: a rough read gives the
 * declared range, and so does any read of what was flooded. */
static void add_parts(struct ranges *self, const struct expr *address, enum intent intent,
                      GArray *targets)
{
    g_autoptr(GArray) bases = targets_of(self, address->operands[0], intent);
    struct interval steps = interval_point(1);
    int64_t stride = address->value;
    bool are_too_many = false;
    if (address->kind == EXPR_ELEMENT) {
        struct interval index = evaluate(self, address->operands[1]);
        steps =
            (struct interval){MAX(index.low - address->array.first, 0),
                              MIN(index.high - address->array.first, address->array.length - 1)};
        stride = address->array.stride;
        int64_t count = steps.high - steps.low + 1;
        are_too_many = (intent == TO_PASS || is_rough(self)) && count > stride &&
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
        evaluate(self, address->operands[0]);
        add_targets(self, address->operands[1], intent, targets);
        add_targets(self, address->operands[2], intent, targets);
        break;
    case EXPR_SEQUENCE:
        for (size_t i = 0; i + 1 < address->count; i++) {
            evaluate(self, address->operands[i]);
        }
        add_targets(self, address->operands[address->count - 1], intent, targets);
        break;
    default:
        g_assert(address->kind == EXPR_UNSUPPORTED);
    }
}

/* The cells that an address may name. */
static GArray *targets_of(struct ranges *self, const struct expr *address, enum intent intent)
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
        bool is_known = !is_rough(self) || cell->kind == CELL_CONSTANT;
        values = interval_hull(values, is_known ? self->cells[number] : declared(cell));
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
    g_autoptr(GArray) targets = targets_of(self, copy->operands[0], TO_WRITE);
    g_autoptr(GArray) sources = targets_of(self, copy->operands[1], TO_READ);
    size_t work = ((size_t)targets->len + sources->len) * copy->cells;
    if (is_rough(self) && work >= MOST_CELLS_IN_DETAIL) {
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
    g_autoptr(GArray) targets = targets_of(self, address, TO_READ);
    return read_all(self, targets, 0);
}

static struct interval evaluate_write(struct ranges *self, const struct expr *write)
{
    const struct expr *address = write->operands[0];
    g_autoptr(GArray) targets = targets_of(self, address, TO_WRITE);
    struct interval value = evaluate(self, write->operands[1]);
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
    struct interval values = interval_satisfying(evaluate(self, subject), op, other);
    if (interval_is_empty(values)) {
        facts->contradict = true;
    } else if (subject->kind == EXPR_LOAD && subject->operands[0]->kind == EXPR_CELL &&
               facts->count < MAX_FACTS) {
        facts->items[facts->count].cell = (uint32_t)subject->operands[0]->value;
        facts->items[facts->count++].values = values;
    }
}

/* Evaluates a condition, and notes what follows if it has this outcome. */
static void assume(struct ranges *self, const struct expr *condition, bool outcome)
{
    if (condition->kind == EXPR_NOT) {
        assume(self, condition->operands[0], !outcome);
    } else if (condition->kind == (outcome ? EXPR_AND : EXPR_OR)) {
        for (size_t i = 0; i < condition->count; i++) {
            assume(self, condition->operands[i], outcome);
        }
    } else if (condition->kind == EXPR_BINARY && operation_compares(condition->op) &&
               !(condition->traits & TRAIT_EFFECT) && condition->depth <= MAX_FACT_DEPTH) {
        enum operation op = outcome ? condition->op : comparison_negated(condition->op);
        const struct expr *const *sides = condition->operands;
        assume_comparison(self, sides[0], op, evaluate(self, sides[1]));
        assume_comparison(self, sides[1], comparison_mirrored(op), evaluate(self, sides[0]));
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
    assume(self, condition, outcome);
    struct interval values =
        self->facts.contradict ? (struct interval){1, 0} : evaluate(self, code);
    self->facts.count = outer_count;
    self->facts.contradict = outer_contradict;
    return values;
}

static struct interval evaluate_conditional(struct ranges *self, const struct expr *choice)
{
    const struct expr *const *operands = choice->operands;
    if (operands[0]->depth > MAX_FACT_DEPTH) {
        evaluate(self, operands[0]);
        struct interval then = evaluate(self, operands[1]);
        return interval_hull(then, evaluate(self, operands[2]));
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
            write_cell(self, parameter, evaluate(self, call->operands[i]));
            continue;
        }
        g_autoptr(GArray) targets = targets_of(self, call->operands[i], TO_PASS);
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

static struct interval evaluate_body(struct ranges *self, uint32_t function,
                                     const struct expr *body)
{
    uint32_t outer = self->function;
    self->function = function;
    evaluate(self, body);
    self->function = outer;
    return result_of(self, function);
}

static void evaluate_loop(struct ranges *self, const struct expr *loop)
{
    /* A later round may follow writes that the first has not seen. */
    strike_all_facts(self);
    if (loop->kind == EXPR_FOR_EACH) {
        write_cell(self, (uint32_t)loop->value, INTERVAL_ANY);
        evaluate(self, loop->operands[0]);
    } else if (loop->kind == EXPR_WHILE) {
        evaluate_under(self, loop->operands[0], true, loop->operands[1]);
    } else {
        evaluate(self, loop->operands[1]);
        evaluate(self, loop->operands[0]);
    }
}

static struct interval evaluate(struct ranges *self, const struct expr *expr)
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
        last = evaluate(self, operands[0]);
        return interval_apply(expr->op, last, evaluate(self, operands[1]));
    case EXPR_CONDITIONAL:
        return evaluate_conditional(self, expr);
    case EXPR_CALL:
        return evaluate_call(self, expr);
    case EXPR_INLINED:
        return evaluate_body(self, expr->function, operands[0]);
    case EXPR_RETURN:
        if (expr->count) {
            last = evaluate(self, operands[0]);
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
            last = evaluate(self, operands[i]);
        }
        return expr->kind == EXPR_SEQUENCE || expr->kind == EXPR_CLOCK_SET ? last : INTERVAL_TRUTH;
    }
}

static void evaluate_tree(struct ranges *self, const struct expr *tree)
{
    if (tree && (tree->traits & TRAIT_EFFECT)) {
        self->facts = (struct facts){0};
        evaluate(self, tree);
    }
}

static void evaluate_edge(struct ranges *self, const struct edge *edge)
{
    evaluate_tree(self, edge->channel);
    if (!((edge->guard->traits | edge->update->traits) & TRAIT_EFFECT)) {
        return;
    }
    self->facts = (struct facts){0};
    assume(self, edge->guard, true);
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
    evaluate(self, edge->update);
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
            evaluate_body(self, i, network->functions[i].body);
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
        if (rounds++ >= MAX_ROUNDS || is_rough(self)) {
            for (size_t i = 0; i < network->cell_count; i++) {
                bool is_fixed = network->cells[i].kind == CELL_CONSTANT;
                self->cells[i] = is_fixed ? self->cells[i] : declared(&network->cells[i]);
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
    return evaluate(ranges, expr);
}

GArray *ranges_handles(struct ranges *ranges, const struct expr *operand)
{
    ranges->facts = (struct facts){0};
    if (operand->kind == EXPR_LOAD) {
        GArray *handles = targets_of(ranges, operand->operands[0], TO_READ);
        for (size_t i = 0; i < handles->len; i++) {
            uint32_t *item = &g_array_index(handles, uint32_t, i);
            *item = (uint32_t)ranges->network->cells[*item].initial;
        }
        return handles;
    }
    GArray *handles = numbers_new();
    struct interval numbers = evaluate(ranges, operand);
    for (int64_t number = numbers.low; number <= numbers.high; number++) {
        numbers_add(handles, (uint32_t)number);
    }
    return handles;
}
