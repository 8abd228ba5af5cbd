#include "core/write/flatten.h"

#include "core/eval/locals.h"
#include "core/write/arrays.h"
#include "core/write/returns.h"
#include "core/write/unfold.h"
#include "core/write/values.h"

#include <string.h>

struct flattener {
    struct draft *draft;
    GPtrArray *block;               /* the statements so far */
    GHashTable *addresses;          /* what references and loop counters stand for, by cell */
    const struct function *inlined; /* the innermost one, or NULL */
};

/* Statements, and the value to read straight after them. */
struct piece {
    const struct expr *statements, *value;
};

typedef const struct expr *flattening(struct flattener *self, const struct expr *expr);
static flattening value_of, run;

static void emit(struct flattener *self, const struct expr *statement)
{
    if (!is_nothing(statement)) {
        g_ptr_array_add(self->block, (void *)statement);
    }
}

static struct piece apart(struct flattener *self, flattening *flatten, const struct expr *expr)
{
    GPtrArray *outer = self->block;
    g_autoptr(GPtrArray) block = self->block = g_ptr_array_new();
    const struct expr *value = flatten(self, expr);
    self->block = outer;
    return (struct piece){all_of(self->draft, EXPR_SEQUENCE, block), value};
}

static struct piece flatten_apart(struct draft *draft, flattening *flatten, const struct expr *expr)
{
    g_autoptr(GHashTable) addresses = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL);
    return apart(&(struct flattener){.draft = draft, .addresses = addresses}, flatten, expr);
}

static void stand_for(struct flattener *self, uint32_t cell, const struct expr *address)
{
    g_hash_table_insert(self->addresses, g_memdup2(&cell, sizeof cell), (void *)address);
}

static void emit_assertion(struct flattener *self, const struct expr *condition)
{
    if (condition->kind != EXPR_CONSTANT || !condition->value) {
        emit(self, EXPR_NEW(self->draft->network, (.kind = EXPR_ASSERT, .reason = ""), condition));
    }
}

static const struct expr *save(struct flattener *self, const struct expr *value)
{
    if (value->kind == EXPR_CONSTANT) {
        return value;
    }
    const struct expr *local = draft_add_local(self->draft, "t", values_of(self->draft, value));
    emit(self, write_to(self->draft, local, value));
    return read_from(self->draft, local);
}

/* Evaluates a choice between two pieces. */
static const struct expr *choose(struct flattener *self, const struct expr *condition,
                                 struct piece then, struct piece otherwise)
{
    emit(self, is_nothing(then.statements) && is_nothing(otherwise.statements)
                   ? then.statements
                   : branch(self->draft, condition, then.statements, otherwise.statements));
    return branch(self->draft, condition, then.value, otherwise.value);
}

/* Evaluates a flat value, address or clock now, so that later statements cannot change it. */
static const struct expr *pin(struct flattener *self, const struct expr *expr)
{
    struct draft *draft = self->draft;
    const struct expr *operands[2] = {NULL};
    switch (expr->kind) {
    case EXPR_CELL:
        return expr;
    case EXPR_CONDITIONAL: {
        const struct expr *condition = save(self, expr->operands[0]);
        struct piece then = apart(self, pin, expr->operands[1]);
        return choose(self, condition, then, apart(self, pin, expr->operands[2]));
    }
    case EXPR_ELEMENT:
        operands[0] = pin(self, expr->operands[0]);
        operands[1] = save(self, expr->operands[1]);
        emit_assertion(self, lies_within(draft, operands[1], shape_indices(expr->array)));
        return rebuild(draft, expr, operands, 2);
    case EXPR_LOAD:
        if (draft->has_failed ||
            draft->network->cells[address_cell(expr->operands[0])].kind != CELL_CONSTANT) {
            return save(self, expr);
        }
        /* fall through */
    case EXPR_FIELD:
        operands[0] = pin(self, expr->operands[0]);
        return rebuild(draft, expr, operands, 1);
    default:
        return save(self, expr);
    }
}

/* For what will be written more than once. */
static const struct expr *without_calls(struct flattener *self, const struct expr *expr)
{
    return expr->traits & TRAIT_EFFECT ? pin(self, expr) : expr;
}

/* In the pool. */
static const struct expr **operands_of(struct flattener *self, const struct expr *expr)
{
    const struct expr **values = POOL_NEW(self->draft->pool, const struct expr *, expr->count + 1);
    size_t pinned = 0;
    for (size_t i = 0; i < expr->count; i++) {
        struct piece piece = apart(self, value_of, expr->operands[i]);
        for (; pinned < i && !is_nothing(piece.statements); pinned++) {
            values[pinned] = pin(self, values[pinned]);
        }
        emit(self, piece.statements);
        values[i] = piece.value;
    }
    return values;
}

static void emit_store(struct flattener *self, const struct expr *address, const struct expr *value)
{
    struct draft *draft = self->draft;
    if (draft->has_failed) {
        return;
    }
    if (address->kind == EXPR_CONDITIONAL) {
        const struct expr *stores[2];
        for (size_t i = 0; i < 2; i++) {
            g_autoptr(GPtrArray) block = g_ptr_array_new();
            emit_store(&(struct flattener){.draft = draft, .block = block},
                       address->operands[i + 1], value);
            stores[i] = all_of(draft, EXPR_SEQUENCE, block);
        }
        emit(self, branch(draft, address->operands[0], stores[0], stores[1]));
        return;
    }
    /* TChecker's locals have no range. */
    struct cell cell = draft->network->cells[address_cell(address)];
    if (draft->dialect == DIALECT_TCHECKER && cell.kind == CELL_LOCAL) {
        emit_assertion(self, lies_within(draft, value, (struct interval){cell.min, cell.max}));
    }
    emit(self, write_to(draft, address, value));
}

static const struct expr *assign(struct flattener *self, const struct expr *expr, bool is_read)
{
    const struct expr **operands = operands_of(self, expr);
    const struct expr *address = operands[0];
    const struct expr *value = operands[1];
    const struct expr *old = NULL;
    bool is_update = expr->kind == EXPR_UPDATE;
    if (is_read || (is_update && ((address->traits | value->traits) & TRAIT_EFFECT))) {
        address = pin(self, address);
        value = save(self, value);
    }
    if (is_update) {
        old = read_from(self->draft, address);
        old = is_read ? save(self, old) : old;
        value = operate(self->draft, expr->update.op, old, value);
    }
    emit_store(self, address, value);
    return is_update && expr->update.gives_old ? old : value;
}

static const struct expr *cell_after(struct draft *draft, const struct expr *address, size_t cells)
{
    return rebuild(draft, &(struct expr){.kind = EXPR_FIELD, .value = (int32_t)cells}, &address, 1);
}

static void copy_cells(struct flattener *self, const struct expr *copy)
{
    struct draft *draft = self->draft;
    const struct expr **operands = operands_of(self, copy);
    const struct expr *target = pin(self, operands[0]);
    const struct expr *source = pin(self, operands[1]);
    for (size_t i = 0; i < copy->cells && draft_step(draft); i++) {
        emit_store(self, cell_after(draft, target, i),
                   read_from(draft, cell_after(draft, source, i)));
    }
}

static const struct expr *compare_cells(struct flattener *self, const struct expr *same)
{
    struct draft *draft = self->draft;
    const struct expr **operands = operands_of(self, same);
    const struct expr *left = without_calls(self, operands[0]);
    const struct expr *right = without_calls(self, operands[1]);
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    for (size_t i = 0; i < same->cells && draft_step(draft); i++) {
        g_ptr_array_add(tests, (void *)operate(draft, OP_EQUAL,
                                               read_from(draft, cell_after(draft, left, i)),
                                               read_from(draft, cell_after(draft, right, i))));
    }
    return all_of(draft, EXPR_AND, tests);
}

static const struct expr *junction(struct flattener *self, const struct expr *expr)
{
    struct draft *draft = self->draft;
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (size_t i = 0; i < expr->count; i++) {
        struct piece piece = apart(self, value_of, expr->operands[i]);
        if (!is_nothing(piece.statements)) {
            const struct expr *so_far = save(self, all_of(draft, expr->kind, values));
            emit(self,
                 branch(draft, expr->kind == EXPR_AND ? so_far : expr_not(draft->network, so_far),
                        piece.statements, number(draft, 0)));
            g_ptr_array_set_size(values, 0);
            g_ptr_array_add(values, (void *)so_far);
        }
        g_ptr_array_add(values, (void *)piece.value);
    }
    return all_of(draft, expr->kind, values);
}

static const struct expr *conditional(struct flattener *self, const struct expr *expr)
{
    const struct expr *condition = value_of(self, expr->operands[0]);
    struct piece then = apart(self, value_of, expr->operands[1]);
    struct piece otherwise = apart(self, value_of, expr->operands[2]);
    if (!is_nothing(then.statements) || !is_nothing(otherwise.statements)) {
        condition = save(self, condition);
    }
    return choose(self, condition, then, otherwise);
}

static void emit_loop(struct flattener *self, const struct expr *condition, const struct expr *body)
{
    emit(self, EXPR_NEW(self->draft->network, (.kind = EXPR_WHILE), condition, body));
}

static void loop(struct flattener *self, const struct expr *expr)
{
    struct piece test = apart(self, value_of, expr->operands[0]);
    const struct expr *body = apart(self, run, expr->operands[1]).statements;
    body = in_turn(self->draft, body, test.statements);
    emit(self, expr->kind == EXPR_DO_WHILE ? body : test.statements);
    emit_loop(self, test.value, body);
}

static void count_through(struct flattener *self, const struct expr *expr)
{
    struct draft *draft = self->draft;
    struct cell range = draft->network->cells[expr->value];
    const struct expr *counter =
        draft_add_local(draft, range.name, (struct interval){range.min, range.max});
    const struct expr *count = read_from(draft, counter);
    stand_for(self, (uint32_t)expr->value, counter);
    const struct expr *body = apart(self, run, expr->operands[0]).statements;
    emit(self, write_to(draft, counter, number(draft, range.min)));
    const struct expr *next =
        write_to(draft, counter, operate(draft, OP_ADD, count, number(draft, 1)));
    emit_loop(self, operate(draft, OP_LESS_EQUAL, count, number(draft, range.max)),
              in_turn(draft, body, next));
}

/* Functions. */

static const struct expr *inline_body(struct flattener *self, const struct function *function,
                                      const struct expr *body)
{
    struct draft *draft = self->draft;
    const struct function *outer = self->inlined;
    self->inlined = function;
    body = apart(self, run, body).statements;
    self->inlined = outer;
    emit(self, EXPR_NEW(draft->network, (.kind = EXPR_INLINED), body));
    return function->has_result ? read_from(draft, expr_cell(draft->network, function->result))
                                : number(draft, 0);
}

static bool stays_a_function(const struct draft *draft, const struct function *function)
{
    const struct network *network = draft->network;
    for (size_t i = 0; i < function->parameter_count; i++) {
        if (network->cells[function->parameters[i]].kind == CELL_REFERENCE) {
            return false;
        }
    }
    /* The caller of a function that gives an array or a struct reads it from the callee's cells. */
    bool gives_cells = !function->has_result && function->result < network->cell_count &&
                       g_str_has_prefix(network->cells[function->result].name, function->name) &&
                       network->cells[function->result].name[strlen(function->name)] == '(';
    return draft->dialect == DIALECT_UPPAAL && !gives_cells;
}

static const struct expr *call(struct flattener *self, const struct expr *expr)
{
    struct draft *draft = self->draft;
    struct function function = draft->network->functions[expr->function];
    const struct expr **arguments = operands_of(self, expr);
    if (stays_a_function(draft, &function)) {
        struct routine *routine = draft_routine(draft, expr->function);
        routine->body = routine->body ? routine->body : flatten_update(draft, function.body);
        return expr_with_operands(draft->network, expr, arguments);
    }
    for (size_t i = 0; i < expr->count; i++) {
        if (draft->network->cells[function.parameters[i]].kind == CELL_REFERENCE) {
            stand_for(self, function.parameters[i], pin(self, arguments[i]));
        } else {
            emit_store(self, expr_cell(draft->network, function.parameters[i]), arguments[i]);
        }
    }
    return inline_body(self, &function, function.body);
}

static void leave(struct flattener *self, const struct expr *expr)
{
    struct network *network = self->draft->network;
    const struct expr **operands = operands_of(self, expr);
    if (self->inlined && expr->count) {
        emit_store(self, expr_cell(network, self->inlined->result), operands[0]);
    }
    emit(self, expr_make(network, expr, operands, self->inlined ? 0 : expr->count));
}

/* Whether it is run for its effects alone. */
static bool is_statement(const struct expr *expr)
{
    return expr->kind == EXPR_COPY || expr->kind == EXPR_WHILE || expr->kind == EXPR_DO_WHILE ||
           expr->kind == EXPR_FOR_EACH || expr->kind == EXPR_RETURN || expr->kind == EXPR_ASSERT ||
           expr->kind == EXPR_CLOCK_SET;
}

static const struct expr *value_of(struct flattener *self, const struct expr *expr)
{
    struct draft *draft = self->draft;
    if (!draft_step(draft) || is_statement(expr)) {
        return run(self, expr);
    }
    switch (expr->kind) {
    case EXPR_UNSUPPORTED:
        return refuse(draft, expr->where, "%s", expr->reason);
    case EXPR_CELL:
    case EXPR_REFERENCE: {
        const struct expr *address = g_hash_table_lookup(self->addresses, &expr->value);
        return address ? address : expr;
    }
    case EXPR_SEQUENCE:
        for (size_t i = 0; i + 1 < expr->count; i++) {
            run(self, expr->operands[i]);
        }
        return value_of(self, expr->operands[expr->count - 1]);
    case EXPR_AND:
    case EXPR_OR:
        return junction(self, expr);
    case EXPR_CONDITIONAL:
        return conditional(self, expr);
    case EXPR_SAME:
        return compare_cells(self, expr);
    case EXPR_STORE:
    case EXPR_UPDATE:
        return assign(self, expr, true);
    case EXPR_CALL:
        return call(self, expr);
    case EXPR_INLINED: {
        struct function function = draft->network->functions[expr->function];
        return inline_body(self, &function, expr->operands[0]);
    }
    default:
        return expr->count ? rebuild(draft, expr, operands_of(self, expr), expr->count) : expr;
    }
}

static void discard(struct flattener *self, const struct expr *value)
{
    if (value->kind == EXPR_CALL) {
        emit(self, value);
    } else if (may_fail(self->draft, value)) {
        pin(self, value);
    }
}

/* Gives 0. */
static const struct expr *run(struct flattener *self, const struct expr *expr)
{
    struct draft *draft = self->draft;
    switch (draft_step(draft) ? expr->kind : EXPR_CONSTANT) {
    case EXPR_CONSTANT:
        break;
    case EXPR_SEQUENCE:
        for (size_t i = 0; i < expr->count; i++) {
            run(self, expr->operands[i]);
        }
        break;
    case EXPR_CONDITIONAL: {
        const struct expr *condition = value_of(self, expr->operands[0]);
        const struct expr *then = apart(self, run, expr->operands[1]).statements;
        emit(self, branch(draft, condition, then, apart(self, run, expr->operands[2]).statements));
        break;
    }
    case EXPR_STORE:
    case EXPR_UPDATE:
        assign(self, expr, false);
        break;
    case EXPR_COPY:
        copy_cells(self, expr);
        break;
    case EXPR_WHILE:
    case EXPR_DO_WHILE:
        loop(self, expr);
        break;
    case EXPR_FOR_EACH:
        count_through(self, expr);
        break;
    case EXPR_RETURN:
        leave(self, expr);
        break;
    case EXPR_ASSERT:
        emit_assertion(self, value_of(self, expr->operands[0]));
        break;
    case EXPR_CLOCK_SET:
        emit(self, rebuild(draft, expr, operands_of(self, expr), expr->count));
        break;
    default:
        discard(self, value_of(self, expr));
    }
    return number(draft, 0);
}

static const struct expr *tidy(struct draft *draft, const struct expr *statements)
{
    return without_dead_stores(draft->network, without_inlined_returns(draft, statements));
}

const struct expr *flatten_update(struct draft *draft, const struct expr *update)
{
    return tidy(draft, flatten_apart(draft, run, update).statements);
}

const struct expr *call_new_function(struct draft *draft, const char *name, const struct expr *body,
                                     const struct expr *result)
{
    struct network *network = draft->network;
    struct function function = {.name = name, .has_result = result != NULL, .body = body};
    if (result) {
        function.result = (uint32_t)draft_add_local(draft, name, values_of(draft, result))->value;
        function.body =
            tidy(draft, in_turn(draft, body, EXPR_NEW(network, (.kind = EXPR_RETURN), result)));
    }
    uint32_t added = (uint32_t)network->function_count;
    *POOL_APPEND(draft->pool, network->functions, network->function_count) = function;
    draft_routine(draft, added)->body = function.body;
    return expr_make(network, &(struct expr){.kind = EXPR_CALL, .function = added}, NULL, 0);
}

static bool is_plain_address(const struct expr *address)
{
    return address->kind == EXPR_ELEMENT || address->kind == EXPR_FIELD
               ? is_plain_address(address->operands[0])
               : address->kind == EXPR_CELL;
}

/* Whether the node can stand over operands that are flattened one by one. */
static bool is_operator(const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_LOAD:
        return is_plain_address(expr->operands[0]);
    case EXPR_SEQUENCE:
    case EXPR_STORE:
    case EXPR_UPDATE:
    case EXPR_SAME:
    case EXPR_CALL:
    case EXPR_INLINED:
        return false;
    default:
        return !is_statement(expr);
    }
}

const struct expr *flatten_formula(struct draft *draft, const struct expr *formula)
{
    if ((formula->traits & TRAIT_EFFECT) && is_operator(formula)) {
        return rewrite_operands(draft, formula, flatten_formula);
    }
    struct piece piece = flatten_apart(draft, value_of, formula);
    if (is_nothing(piece.statements) || draft->has_failed) {
        return piece.value;
    }
    if (piece.value->traits & ~TRAIT_EFFECT) {
        return refuse(draft, formula->where, "statements come before this test of a clock");
    }
    if (draft->dialect == DIALECT_TCHECKER) {
        return unfold(draft, piece.statements, piece.value);
    }
    const char *name =
        formula->kind == EXPR_CALL ? draft->network->functions[formula->function].name : "value";
    return call_new_function(draft, name, piece.statements, piece.value);
}

void flatten_edge(struct draft *draft, struct edge *edge)
{
    draft->where = edge->where;
    edge->guard = flatten_formula(draft, edge->guard);
    edge->channel = edge->channel ? flatten_formula(draft, edge->channel) : NULL;
    edge->update = flatten_update(draft, edge->update);
}
