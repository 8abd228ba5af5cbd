#include "core/write/unfold.h"

#include "core/write/arrays.h"
#include "core/write/values.h"

enum { MAX_OPEN_ROUNDS = 200, MAX_ROUNDS = 10000, MAX_NODES = 50000, MAX_DEPTH = 500 };

/* The runs that come to one point of the code. */
struct path {
    const struct expr *condition; /* 0 if there is none */
    GHashTable *values;           /* of the locals, by cell */
};

struct unfolding {
    struct draft *draft;
    struct path path;
    GArray *exits;     /* struct path: the returns of the innermost function */
    GPtrArray *faults; /* conditions */
    size_t open_rounds;
};

static void execute(struct unfolding *self, const struct expr *statement);

static GHashTable *values_new(void)
{
    return g_hash_table_new(g_int_hash, g_int_equal);
}

static struct path path_copy(struct path path)
{
    struct path copy = {path.condition, values_new()};
    GHashTableIter each;
    g_hash_table_iter_init(&each, path.values);
    for (void *cell, *value; g_hash_table_iter_next(&each, &cell, &value);) {
        g_hash_table_insert(copy.values, cell, value);
    }
    return copy;
}

static const struct expr *either(struct draft *draft, const struct expr *condition,
                                 const struct expr *then, const struct expr *otherwise)
{
    struct network *network = draft->network;
    if (then == otherwise || (then->kind == EXPR_CONSTANT && expr_is(otherwise, then->value))) {
        return then;
    }
    bool is_truth =
        expr_is_truth_value(otherwise) || expr_is(otherwise, 0) || expr_is(otherwise, 1);
    if (is_truth && expr_is(then, 1)) {
        return expr_or(network, condition, otherwise);
    }
    if (is_truth && expr_is(then, 0)) {
        return expr_and(network, expr_not(network, condition), otherwise);
    }
    return branch(draft, condition, then, otherwise);
}

/* Takes in the values of `other`, which holds where `condition` does, and frees it. */
static void join(struct unfolding *self, struct path other, const struct expr *condition)
{
    bool is_alone = expr_is(self->path.condition, 0);
    GHashTableIter each;
    g_hash_table_iter_init(&each, other.values);
    for (void *cell, *value;
         !expr_is(other.condition, 0) && g_hash_table_iter_next(&each, &cell, &value);) {
        const struct expr *own = is_alone ? NULL : g_hash_table_lookup(self->path.values, cell);
        g_hash_table_insert(self->path.values, cell,
                            own ? (void *)either(self->draft, condition, value, own) : value);
    }
    self->path.condition = expr_or(self->draft->network, other.condition, self->path.condition);
    g_hash_table_unref(other.values);
}

static bool fits(const struct expr *expr, size_t *budget)
{
    for (size_t i = 0; i < expr->count; i++) {
        if (*budget == 0 || (--*budget, !fits(expr->operands[i], budget))) {
            return false;
        }
    }
    return true;
}

static const struct expr *within_limits(struct draft *draft, const struct expr *expr)
{
    if (expr->depth > MAX_DEPTH || !fits(expr, &(size_t){MAX_NODES})) {
        return refuse(draft, draft->where,
                      "a function in a guard, an invariant or a query must become one expression, "
                      "and this one is too large");
    }
    return expr;
}

static bool is_local(const struct draft *draft, const struct expr *address)
{
    return draft->network->cells[address_cell(address)].kind == CELL_LOCAL;
}

static const struct expr *read_local(struct unfolding *self, const struct expr *address)
{
    if (address->kind == EXPR_CONDITIONAL) {
        return branch(self->draft, address->operands[0], read_local(self, address->operands[1]),
                      read_local(self, address->operands[2]));
    }
    const struct expr *value = g_hash_table_lookup(self->path.values, &address->value);
    return value ? value : number(self->draft, 0);
}

static const struct expr *substitute(struct unfolding *self, const struct expr *expr)
{
    struct draft *draft = self->draft;
    if (expr->count == 0 || !draft_step(draft)) {
        return expr;
    }
    const struct expr **operands = POOL_NEW(draft->pool, const struct expr *, expr->count);
    for (size_t i = 0; i < expr->count; i++) {
        operands[i] = substitute(self, expr->operands[i]);
    }
    if (expr->kind == EXPR_LOAD && is_local(draft, operands[0])) {
        return read_local(self, address_as_choice(draft, operands[0]));
    }
    const struct expr *made = expr_with_operands(draft->network, expr, operands);
    if (made->kind == EXPR_BINARY && !may_fail(draft, within_limits(draft, made))) {
        struct interval known = values_of(draft, made);
        return known.low == known.high ? number(draft, known.low) : made;
    }
    return made;
}

static void add_fault(struct unfolding *self, const struct expr *condition)
{
    if (!expr_is(condition, 0)) {
        g_ptr_array_add(self->faults,
                        (void *)expr_and(self->draft->network, self->path.condition, condition));
    }
}

/* The result may never read this value, so a failure in it is provoked here. */
static const struct expr *force(struct unfolding *self, const struct expr *value)
{
    value = within_limits(self->draft, value);
    if (may_fail(self->draft, value)) {
        add_fault(self, operate(self->draft, OP_NOT_EQUAL, value, value));
    }
    return value;
}

static void execute_either(struct unfolding *self, const struct expr *condition,
                           const struct expr *then, const struct expr *otherwise)
{
    struct network *network = self->draft->network;
    if (condition->kind == EXPR_CONSTANT) {
        execute(self, condition->value ? then : otherwise);
        return;
    }
    const struct expr *before = self->path.condition;
    size_t exit_count = self->exits->len;
    struct path other = path_copy(self->path);
    self->path.condition = expr_and(network, before, condition);
    execute(self, then);
    struct path taken = self->path;
    self->path =
        (struct path){expr_and(network, before, expr_not(network, condition)), other.values};
    execute(self, otherwise);
    join(self, taken, condition);
    if (self->exits->len == exit_count) {
        self->path.condition = before;
    }
}

static void write_local(struct unfolding *self, const struct expr *address,
                        const struct expr *condition, const struct expr *value)
{
    struct network *network = self->draft->network;
    if (address->kind == EXPR_CONDITIONAL) {
        const struct expr *test = address->operands[0];
        write_local(self, address->operands[1], expr_and(network, condition, test), value);
        write_local(self, address->operands[2],
                    expr_and(network, condition, expr_not(network, test)), value);
        return;
    }
    g_hash_table_insert(self->path.values, (void *)&address->value,
                        (void *)branch(self->draft, condition, value, read_local(self, address)));
}

static void execute_loop(struct unfolding *self, const struct expr *loop)
{
    struct draft *draft = self->draft;
    for (size_t round = 0; !expr_is(self->path.condition, 0) && !draft->has_failed; round++) {
        const struct expr *runs = force(self, substitute(self, loop->operands[0]));
        if (expr_is(runs, 0)) {
            return;
        }
        if (round == MAX_ROUNDS || self->open_rounds == MAX_OPEN_ROUNDS) {
            refuse(
                draft, draft->where,
                "a function in a guard, an invariant or a query has a loop without a small bound");
        } else if (runs->kind == EXPR_CONSTANT) {
            execute(self, loop->operands[1]);
        } else {
            self->open_rounds++;
            execute_either(self, runs, in_turn(draft, loop->operands[1], loop), number(draft, 0));
            self->open_rounds--;
            return;
        }
    }
}

static void execute_function(struct unfolding *self, const struct expr *body)
{
    GArray *outer = self->exits;
    const struct expr *before = self->path.condition;
    g_autoptr(GArray) exits = self->exits = g_array_new(FALSE, FALSE, sizeof(struct path));
    /* Conditions of the exits then start at the call, which keeps them short. */
    GPtrArray *outer_faults = self->faults;
    g_autoptr(GPtrArray) faults = self->faults = g_ptr_array_new();
    self->path.condition = number(self->draft, 1);
    execute(self, body);
    for (size_t i = exits->len; i-- > 0;) {
        struct path exit = g_array_index(exits, struct path, i);
        join(self, exit, exit.condition);
    }
    self->path.condition = before;
    self->exits = outer;
    self->faults = outer_faults;
    add_fault(self, all_of(self->draft, EXPR_OR, faults));
}

static void execute(struct unfolding *self, const struct expr *statement)
{
    struct draft *draft = self->draft;
    const struct expr *const *parts = statement->operands;
    if (expr_is(self->path.condition, 0) || !draft_step(draft)) {
        return;
    }
    switch (statement->kind) {
    case EXPR_SEQUENCE:
        for (size_t i = 0; i < statement->count; i++) {
            execute(self, parts[i]);
        }
        break;
    case EXPR_STORE: {
        const struct expr *address = substitute(self, parts[0]);
        force(self, place_position(draft, place_of(draft, address), true));
        write_local(self, address_as_choice(draft, address), number(draft, 1),
                    force(self, substitute(self, parts[1])));
        break;
    }
    case EXPR_CONDITIONAL:
        execute_either(self, force(self, substitute(self, parts[0])), parts[1], parts[2]);
        break;
    case EXPR_WHILE:
        execute_loop(self, statement);
        break;
    case EXPR_INLINED:
        execute_function(self, parts[0]);
        break;
    case EXPR_RETURN: {
        struct path exit = path_copy(self->path);
        g_array_append_val(self->exits, exit);
        self->path.condition = number(draft, 0);
        break;
    }
    case EXPR_ASSERT:
        add_fault(self, expr_not(draft->network, substitute(self, parts[0])));
        break;
    default:
        break;
    }
}

const struct expr *unfold(struct draft *draft, const struct expr *statements,
                          const struct expr *value)
{
    g_autoptr(GPtrArray) faults = g_ptr_array_new();
    struct unfolding self = {draft, {number(draft, 1), values_new()}, .faults = faults};
    execute_function(&self, statements);
    value = substitute(&self, value);
    g_hash_table_unref(self.path.values);
    if (faults->len) {
        value = branch(draft, all_of(draft, EXPR_OR, faults), draft_fault(draft), value);
    }
    return within_limits(draft, value);
}
