#include "core/eval/specialize.h"

#include "core/eval/locals.h"

/* Nodes visited. Past a budget, calls and loops stay as they are. */
enum { TREE_BUDGET = 3000, NETWORK_BUDGET = 1 << 20, MAX_KNOWN = 24 };

/* The locals whose values, and the references whose addresses, are known at a point of the code. */
struct knowledge {
    bool is_unreachable;
    unsigned count;
    struct {
        uint32_t cell;
        int32_t value;
    } entries[MAX_KNOWN];
};

/* Of the innermost function body. */
struct exits {
    struct knowledge known;
    unsigned count;
};

struct specializer {
    struct network *network;
    struct knowledge known;
    struct exits exits;
    long tree_budget, network_budget;
};

static const struct expr *visit(struct specializer *self, const struct expr *expr);

static bool lookup(const struct knowledge *known, uint32_t cell, int32_t *value)
{
    for (unsigned i = 0; i < known->count; i++) {
        if (known->entries[i].cell == cell) {
            *value = known->entries[i].value;
            return true;
        }
    }
    return false;
}

static void forget(struct knowledge *known, uint32_t cell)
{
    for (unsigned i = 0; i < known->count; i++) {
        if (known->entries[i].cell == cell) {
            known->entries[i] = known->entries[--known->count];
            return;
        }
    }
}

static void learn(struct knowledge *known, uint32_t cell, int32_t value)
{
    forget(known, cell);
    if (known->count < MAX_KNOWN) {
        known->entries[known->count].cell = cell;
        known->entries[known->count++].value = value;
    }
}

/* Keeps what holds on both of two paths that join. */
static void meet(struct knowledge *known, const struct knowledge *other)
{
    if (known->is_unreachable) {
        *known = *other;
        return;
    }
    for (unsigned i = known->count; !other->is_unreachable && i-- > 0;) {
        int32_t value = 0;
        if (!lookup(other, known->entries[i].cell, &value) || value != known->entries[i].value) {
            known->entries[i] = known->entries[--known->count];
        }
    }
}

static void forget_written(struct specializer *self, const struct expr *code)
{
    struct knowledge *known = &self->known;
    for (unsigned i = known->count; i-- > 0;) {
        uint32_t cell = known->entries[i].cell;
        if (self->network->cells[cell].kind == CELL_LOCAL &&
            may_write_local(self->network, code, cell)) {
            known->entries[i] = known->entries[--known->count];
        }
    }
}

static bool has_budget(const struct specializer *self)
{
    return self->tree_budget > 0 && self->network_budget > 0;
}

static bool known_local(const struct specializer *self, const struct expr *address, int32_t *value)
{
    return address->kind == EXPR_CELL && lookup(&self->known, (uint32_t)address->value, value);
}

static const struct expr *store(struct specializer *self, const struct expr *address,
                                const struct expr *value, struct span where)
{
    const struct expr *made =
        EXPR_NEW(self->network, (.kind = EXPR_STORE, .where = where), address, value);
    forget_written(self, made);
    if (address->kind == EXPR_CELL && value->kind == EXPR_CONSTANT &&
        self->network->cells[address->value].kind == CELL_LOCAL) {
        learn(&self->known, (uint32_t)address->value, value->value);
    }
    return made;
}

static const struct expr *sequence(struct specializer *self, GPtrArray *parts)
{
    return expr_list(self->network, EXPR_SEQUENCE, (const struct expr *const *)parts->pdata,
                     parts->len);
}

static const struct expr *visit_update(struct specializer *self, const struct expr *update,
                                       const struct expr *const *operands)
{
    struct network *network = self->network;
    int32_t old = 0;
    int32_t result = 0;
    if (known_local(self, operands[0], &old) && operands[1]->kind == EXPR_CONSTANT &&
        arithmetic_apply(update->update.op, old, operands[1]->value, &result)) {
        const struct expr *stored =
            store(self, operands[0], expr_constant(network, result), update->where);
        return EXPR_NEW(network, (.kind = EXPR_SEQUENCE), stored,
                        expr_constant(network, update->update.gives_old ? old : result));
    }
    const struct expr *made = expr_with_operands(network, update, operands);
    forget_written(self, made);
    return made;
}

static const struct expr *visit_sequence(struct specializer *self, const struct expr *list)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (size_t i = 0; i < list->count && !self->known.is_unreachable; i++) {
        g_ptr_array_add(parts, (void *)visit(self, list->operands[i]));
    }
    return sequence(self, parts);
}

static const struct expr *visit_junction(struct specializer *self, const struct expr *junction)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    struct knowledge at_end = {.is_unreachable = true};
    for (size_t i = 0; i < junction->count; i++) {
        const struct expr *part = visit(self, junction->operands[i]);
        g_ptr_array_add(parts, (void *)part);
        meet(&at_end, &self->known);
        if (part->kind == EXPR_CONSTANT && (part->value != 0) == (junction->kind == EXPR_OR)) {
            break;
        }
    }
    self->known = at_end;
    return expr_list(self->network, junction->kind, (const struct expr *const *)parts->pdata,
                     parts->len);
}

static const struct expr *visit_conditional(struct specializer *self, const struct expr *choice)
{
    const struct expr *condition = visit(self, choice->operands[0]);
    if (condition->kind == EXPR_CONSTANT) {
        return visit(self, choice->operands[condition->value ? 1 : 2]);
    }
    struct knowledge before = self->known;
    const struct expr *then = visit(self, choice->operands[1]);
    struct knowledge after_then = self->known;
    self->known = before;
    const struct expr *otherwise = visit(self, choice->operands[2]);
    meet(&self->known, &after_then);
    return expr_with_operands(self->network, choice,
                              (const struct expr *[]){condition, then, otherwise});
}

/* Appends what starts round number `round` of a loop. Gives whether it runs, if that is known. */
static const struct expr *start_round(struct specializer *self, const struct expr *loop,
                                      int64_t round, GPtrArray *parts)
{
    struct network *network = self->network;
    if (loop->kind != EXPR_FOR_EACH) {
        bool is_certain = loop->kind == EXPR_DO_WHILE && round == 0;
        return is_certain ? expr_constant(network, true) : visit(self, loop->operands[0]);
    }
    const struct cell *counter = &network->cells[loop->value];
    if (counter->min + round > counter->max) {
        return expr_constant(network, false);
    }
    const struct expr *value = expr_constant(network, (int32_t)(counter->min + round));
    g_ptr_array_add(
        parts, (void *)store(self, expr_cell(network, (uint32_t)loop->value), value, loop->where));
    return expr_constant(network, true);
}

/* NULL unless the number of rounds is known and within the budget. */
static const struct expr *unroll(struct specializer *self, const struct expr *loop)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (int64_t round = 0; !self->known.is_unreachable; round++) {
        const struct expr *runs = has_budget(self) ? start_round(self, loop, round, parts) : NULL;
        if (!runs || runs->kind != EXPR_CONSTANT) {
            return NULL;
        }
        if (!runs->value) {
            break;
        }
        g_ptr_array_add(parts, (void *)visit(self, loop->operands[loop->count - 1]));
    }
    return sequence(self, parts);
}

static const struct expr *visit_loop(struct specializer *self, const struct expr *loop)
{
    struct knowledge before = self->known;
    struct exits exits_before = self->exits;
    const struct expr *unrolled = unroll(self, loop);
    if (unrolled) {
        return unrolled;
    }
    self->known = before;
    self->exits = exits_before;
    forget_written(self, loop);
    before = self->known;
    const struct expr *operands[2] = {NULL};
    for (size_t i = 0; i < loop->count; i++) {
        operands[i] = visit(self, loop->operands[i]);
        self->known = before;
    }
    return expr_with_operands(self->network, loop, operands);
}

/* What a `return` that ends a body comes to: its value, checked against the result's range. */
static const struct expr *returned_value(struct specializer *self, const struct function *function,
                                         const struct expr *statement)
{
    if (statement->count == 0) {
        return expr_constant(self->network, 0);
    }
    const struct expr *value = statement->operands[0];
    const struct cell *result = &self->network->cells[function->result];
    const struct cell *source = value->kind == EXPR_LOAD && value->operands[0]->kind == EXPR_CELL
                                    ? &self->network->cells[value->operands[0]->value]
                                    : NULL;
    if ((expr_is_truth_value(value) && cell_holds(result, 0) && cell_holds(result, 1)) ||
        (source && cell_holds(result, source->min) && cell_holds(result, source->max))) {
        return value;
    }
    return store(self, expr_cell(self->network, function->result), value, statement->where);
}

/* The body with its last statement, a `return`, made a plain value; NULL if it does not end so. */
static const struct expr *without_return(struct specializer *self, const struct function *function,
                                         const struct expr *body)
{
    if (body->kind != EXPR_SEQUENCE) {
        return body->kind == EXPR_RETURN ? returned_value(self, function, body) : NULL;
    }
    const struct expr *last = without_return(self, function, body->operands[body->count - 1]);
    if (!last) {
        return NULL;
    }
    g_autofree const struct expr **parts = g_memdup2(body->operands, body->count * sizeof(void *));
    parts[body->count - 1] = last;
    return expr_with_operands(self->network, body, parts);
}

static const struct expr *visit_body(struct specializer *self, uint32_t number,
                                     const struct expr *body)
{
    struct exits outer = self->exits;
    self->exits = (struct exits){.known.is_unreachable = true};
    body = visit(self, body);
    meet(&self->known, &self->exits.known);
    unsigned returns = self->exits.count;
    self->exits = outer;
    const struct expr *plain =
        returns == 1 ? without_return(self, &self->network->functions[number], body) : NULL;
    if (returns == 0 || plain) {
        return plain ? plain : body;
    }
    return EXPR_NEW(self->network, (.kind = EXPR_INLINED, .function = number), body);
}

static bool can_inline(const struct specializer *self, const struct function *function,
                       const struct expr *const *arguments)
{
    bool some_stored = false;
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct expr *argument = arguments[i];
        if (self->network->cells[function->parameters[i]].kind == CELL_REFERENCE) {
            if (argument->kind != EXPR_CELL) {
                return false;
            }
        } else if (argument->kind != EXPR_CONSTANT) {
            /* It might call the same function, and overwrite the parameters stored so far. */
            if (some_stored && (argument->traits & TRAIT_EFFECT)) {
                return false;
            }
            some_stored = true;
        }
    }
    /* A reference that could not be remembered would be left unbound. */
    return has_budget(self) && self->known.count + function->parameter_count <= MAX_KNOWN;
}

static const struct expr *inline_call(struct specializer *self, const struct expr *call,
                                      const struct expr *const *arguments)
{
    struct network *network = self->network;
    const struct function *function = &network->functions[call->function];
    struct knowledge caller = self->known;
    g_autoptr(GPtrArray) callers_part = g_ptr_array_new();
    g_autoptr(GPtrArray) callees_part = g_ptr_array_new();
    bool shares_locals = false;
    for (size_t i = 0; i < call->count; i++) {
        uint32_t parameter = function->parameters[i];
        if (network->cells[parameter].kind == CELL_REFERENCE) {
            learn(&self->known, parameter, arguments[i]->value);
            shares_locals |= address_may_be_local(network, arguments[i]);
        } else if (arguments[i]->kind != EXPR_CONSTANT) {
            g_ptr_array_add(callers_part, (void *)store(self, expr_cell(network, parameter),
                                                        arguments[i], call->where));
        }
    }
    for (size_t i = 0; i < call->count; i++) {
        if (arguments[i]->kind == EXPR_CONSTANT) {
            const struct expr *address = expr_cell(network, function->parameters[i]);
            g_ptr_array_add(callees_part, (void *)store(self, address, arguments[i], call->where));
        }
    }
    g_ptr_array_add(callees_part, (void *)visit_body(self, call->function, function->body));
    const struct expr *body = sequence(self, callees_part);
    g_ptr_array_add(callers_part,
                    (void *)(shares_locals ? body : without_dead_stores(network, body)));
    /* The callee's locals are dead now, and their stores may be gone. */
    meet(&self->known, &caller);
    return sequence(self, callers_part);
}

/* For the kinds that evaluate all their operands first. */
static const struct expr *visit_strict(struct specializer *self, const struct expr *expr,
                                       const struct expr *const *operands)
{
    int32_t value = 0;
    if (expr->kind == EXPR_LOAD && known_local(self, operands[0], &value)) {
        return expr_constant(self->network, value);
    }
    if (expr->kind == EXPR_REFERENCE && lookup(&self->known, (uint32_t)expr->value, &value)) {
        return expr_cell(self->network, (uint32_t)value);
    }
    if (expr->kind == EXPR_STORE) {
        return store(self, operands[0], operands[1], expr->where);
    }
    if (expr->kind == EXPR_UPDATE) {
        return visit_update(self, expr, operands);
    }
    if (expr->kind == EXPR_CALL &&
        can_inline(self, &self->network->functions[expr->function], operands)) {
        return inline_call(self, expr, operands);
    }
    const struct expr *made = expr_with_operands(self->network, expr, operands);
    if (expr->kind == EXPR_CALL || expr->kind == EXPR_COPY) {
        forget_written(self, made);
    }
    if (expr->kind == EXPR_RETURN) {
        meet(&self->exits.known, &self->known);
        self->exits.count++;
        self->known.is_unreachable = true;
    }
    return made;
}

static const struct expr *visit_operands(struct specializer *self, const struct expr *expr)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_sized_new(expr->count);
    for (size_t i = 0; i < expr->count; i++) {
        g_ptr_array_add(operands, (void *)visit(self, expr->operands[i]));
    }
    return visit_strict(self, expr, (const struct expr *const *)operands->pdata);
}

static const struct expr *visit(struct specializer *self, const struct expr *expr)
{
    self->tree_budget--;
    self->network_budget--;
    if (self->known.count == 0 && !(expr->traits & TRAIT_EFFECT)) {
        return expr;
    }
    switch (expr->kind) {
    case EXPR_SEQUENCE:
        return visit_sequence(self, expr);
    case EXPR_AND:
    case EXPR_OR:
        return visit_junction(self, expr);
    case EXPR_CONDITIONAL:
        return visit_conditional(self, expr);
    case EXPR_WHILE:
    case EXPR_DO_WHILE:
    case EXPR_FOR_EACH:
        return visit_loop(self, expr);
    case EXPR_INLINED:
        return visit_body(self, expr->function, expr->operands[0]);
    default:
        return visit_operands(self, expr);
    }
}

static void specialize_tree(struct specializer *self, const struct expr **tree)
{
    if (*tree && ((*tree)->traits & TRAIT_EFFECT) && self->network_budget > 0) {
        self->known = (struct knowledge){0};
        self->exits = (struct exits){.known.is_unreachable = true};
        self->tree_budget = TREE_BUDGET;
        *tree = without_dead_stores(self->network, visit(self, *tree));
    }
}

const struct expr *specialize_expr(struct network *network, const struct expr *expr)
{
    struct specializer self = {.network = network, .network_budget = NETWORK_BUDGET};
    specialize_tree(&self, &expr);
    return expr;
}

void specialize_network(struct network *network)
{
    struct specializer self = {.network = network, .network_budget = NETWORK_BUDGET};
    specialize_tree(&self, &network->before_update);
    specialize_tree(&self, &network->after_update);
    specialize_tree(&self, &network->progress);
    for (size_t p = 0; p < network->process_count; p++) {
        struct process *process = &network->processes[p];
        for (size_t i = 0; i < process->location_count; i++) {
            specialize_tree(&self, &process->locations[i].invariant);
        }
        for (size_t i = 0; i < process->edge_count; i++) {
            specialize_tree(&self, &process->edges[i].guard);
            specialize_tree(&self, &process->edges[i].channel);
            specialize_tree(&self, &process->edges[i].update);
        }
    }
}
