#include "core/lang/uppaal/lower.h"

static const struct expr *lower_statement(struct lowering *lowering, struct node *node);

static void define_type(struct lowering *lowering, const struct declaration *declaration)
{
    const struct type *type = lower_declared_type(lowering, declaration);
    declare(lowering, declaration, SYMBOL_TYPE)->value.type = type;
}

static void push_statements(struct lowering *lowering, const struct node *block)
{
    for (struct node *node = block->first; node; node = node->next) {
        if (node->kind != NODE_DECLARATIONS) {
            push_operand(lowering, lower_statement(lowering, node));
            continue;
        }
        for (const struct declaration *local = node->declarations; local; local = local->next) {
            if (local->kind == DECLARE_TYPE) {
                define_type(lowering, local);
            } else {
                push_operand(lowering, define_local(lowering, local));
            }
        }
    }
}

static const struct expr *lower_block(struct lowering *lowering, const struct node *node)
{
    struct scope_mark mark = scope_enter(lowering->scope);
    size_t base = lowering->operands->len;
    push_statements(lowering, node);
    scope_leave(lowering->scope, mark);
    return pop_operands(lowering, &(struct expr){.kind = EXPR_SEQUENCE}, base);
}

static const struct expr *lower_if(struct lowering *lowering, struct node *node)
{
    struct value test = lower(lowering, node->first);
    const struct expr *condition = as_condition(lowering, test);
    struct node *branch = node->first->next;
    const struct expr *then = lower_statement(lowering, branch);
    const struct expr *otherwise =
        branch->next ? lower_statement(lowering, branch->next) : nothing(lowering);
    /* If both branches only wrote doubles, it does not matter what the condition depends on. */
    if (then->kind == EXPR_CONSTANT && otherwise->kind == EXPR_CONSTANT) {
        return effects_of(lowering, plain_value(&type_boolean, condition, test.where));
    }
    return EXPR_NEW(lowering->network, (.kind = EXPR_CONDITIONAL, .where = node->where), condition,
                    then, otherwise);
}

static const struct expr *lower_loop(struct lowering *lowering, struct node *node)
{
    const struct expr *condition = as_condition(lowering, lower(lowering, node->first));
    const struct expr *body = lower_statement(lowering, node->last);
    return EXPR_NEW(
        lowering->network,
        (.kind = node->kind == NODE_WHILE ? EXPR_WHILE : EXPR_DO_WHILE, .where = node->where),
        condition, body);
}

static const struct expr *lower_for_each(struct lowering *lowering, struct node *node)
{
    const struct declaration *binder = node->declarations;
    const struct type *range = lower_range(lowering, binder);
    if (type_length(range) == 0) {
        return nothing(lowering);
    }
    struct value counter = allocate(lowering, range, CELL_LOCAL,
                                    qualified_name(lowering, binder->name), binder->where);
    struct cell *cell = &lowering->network->cells[counter.expr->value];
    cell->min = range->min;
    cell->max = range->max;
    counter.is_const = true;
    struct scope_mark mark = scope_enter(lowering->scope);
    declare(lowering, binder, SYMBOL_VARIABLE)->value = counter;
    const struct expr *body = lower_statement(lowering, node->first);
    scope_leave(lowering->scope, mark);
    return EXPR_NEW(lowering->network,
                    (.kind = EXPR_FOR_EACH, .value = counter.expr->value, .where = node->where),
                    body);
}

static const struct expr *lower_return(struct lowering *lowering, struct node *node)
{
    const struct signature *function = lowering->context.function;
    const struct type *type = function->result;
    const struct expr model = {.kind = EXPR_RETURN, .where = node->where};
    const struct expr *before = nothing(lowering);
    if (node->first) {
        struct value value = lower(lowering, node->first);
        if (type_is_discrete(type)) {
            const struct expr *number = convert(lowering, value, type);
            return expr_make(lowering->network, &model, &number, 1);
        }
        if (type->kind == TYPE_VOID && value.type->kind != TYPE_VOID) {
            reject(lowering, value.where, "a void function cannot return a value");
        }
        before = type->kind == TYPE_VOID
                     ? value.expr
                     : assign(lowering, function->result_area, value, node->where);
    } else if (type->kind != TYPE_VOID) {
        reject(lowering, node->where, "this function must return %s",
               type_describe(type, lowering->pool));
    }
    return sequence(lowering, before, expr_make(lowering->network, &model, NULL, 0));
}

static const struct expr *lower_statement(struct lowering *lowering, struct node *node)
{
    switch (node->kind) {
    case NODE_BLOCK:
        return lower_block(lowering, node);
    case NODE_DECLARATIONS:
        reject(lowering, node->where, "a declaration must stand in a block");
    case NODE_IF:
        return lower_if(lowering, node);
    case NODE_WHILE:
    case NODE_DO_WHILE:
        return lower_loop(lowering, node);
    case NODE_FOR_EACH:
        return lower_for_each(lowering, node);
    case NODE_RETURN:
        return lower_return(lowering, node);
    case NODE_ASSERT:
        return assertion(lowering,
                         as_condition(lowering, lower_pure(lowering, node->first, "an assertion")),
                         "the assertion does not hold", node->where);
    default:
        return lower_effect(lowering, node);
    }
}

static bool always_returns(const struct expr *code)
{
    switch (code->kind) {
    case EXPR_SEQUENCE:
        return always_returns(code->operands[code->count - 1]);
    case EXPR_CONDITIONAL:
        return always_returns(code->operands[1]) && always_returns(code->operands[2]);
    default:
        return code->kind == EXPR_RETURN;
    }
}

/* Declares the parameter, pushes any code that it needs first, and gives the cell to pass it in. */
static uint32_t define_parameter(struct lowering *lowering, const struct declaration *declaration,
                                 struct parameter parameter, size_t index)
{
    struct network *network = lowering->network;
    const struct type *type = parameter.type;
    const char *name = qualified_name(lowering, declaration->name);
    struct span where = declaration->where;
    struct symbol *symbol = declare(lowering, declaration, SYMBOL_VARIABLE);
    if (!parameter.is_reference || type->cells == 0) {
        symbol->value = allocate(lowering, type, CELL_LOCAL, name, where);
        if (type_is_discrete(type)) {
            return (uint32_t)symbol->value.expr->value;
        }
    }
    if (type->cells == 0) {
        return network_add_cell(network, (struct cell){.name = name, .kind = CELL_LOCAL});
    }
    uint32_t cell = network_add_cell(
        network, (struct cell){.name = name, .max = NETWORK_MAX_CELLS, .kind = CELL_REFERENCE});
    struct expr model = {.kind = EXPR_REFERENCE, .value = (int32_t)cell, .where = where};
    struct value referred = {.type = type,
                             .expr = expr_make(network, &model, NULL, 0),
                             .owners = OWNER_PARAMETER(index),
                             .is_place = true,
                             .is_const = type->qualifiers.is_const};
    if (parameter.is_reference) {
        symbol->value = referred;
    } else {
        push_operand(lowering, assign(lowering, symbol->value, referred, where));
    }
    return cell;
}

static void define_parameters(struct lowering *lowering, const struct declaration *parameters,
                              struct signature *signature, struct function *function)
{
    for (const struct declaration *next = parameters; next; next = next->next) {
        const struct type *type = lower_declared_type(lowering, next);
        struct parameter parameter = {type, next->is_reference || type->holds_handles};
        uint32_t cell = define_parameter(lowering, next, parameter, signature->parameter_count);
        *POOL_APPEND(lowering->pool, signature->parameters, signature->parameter_count) = parameter;
        *POOL_APPEND(lowering->pool, function->parameters, function->parameter_count) = cell;
    }
}

static void push_imported_body(struct lowering *lowering, const struct signature *signature,
                               struct span where)
{
    for (size_t i = 0; i < signature->parameter_count; i++) {
        struct parameter parameter = signature->parameters[i];
        if (parameter.is_reference && !parameter.type->qualifiers.is_const &&
            parameter.type->cells > 0) {
            note_write(lowering, OWNER_PARAMETER(i), where);
        }
    }
    push_operand(lowering,
                 unsupported(lowering, nothing(lowering),
                             "the model calls a function imported from a library", where));
}

static const struct expr *lower_body(struct lowering *lowering,
                                     const struct declaration *declaration,
                                     struct signature *signature, struct function *function)
{
    struct scope_mark mark = scope_enter(lowering->scope);
    size_t base = lowering->operands->len;
    define_parameters(lowering, declaration->parameters, signature, function);
    if (declaration->value) {
        push_statements(lowering, declaration->value);
    } else {
        push_imported_body(lowering, signature, declaration->where);
    }
    scope_leave(lowering->scope, mark);
    const struct expr *body = pop_operands(lowering, &(struct expr){.kind = EXPR_SEQUENCE}, base);
    if (signature->result->cells > 0 && !always_returns(body)) {
        const char *reason = pool_printf(lowering->pool, "%s ends without returning a value",
                                         declaration->name->text);
        body = sequence(lowering, body,
                        assertion(lowering, nothing(lowering), reason, declaration->where));
    }
    return check_depth(lowering, body, declaration->where);
}

static void define_function(struct lowering *lowering, const struct declaration *declaration)
{
    struct network *network = lowering->network;
    struct signature *signature = POOL_NEW(lowering->pool, struct signature, 1);
    signature->result = lower_declared_type(lowering, declaration);
    if (signature->result->holds_handles) {
        reject(lowering, declaration->type->where, "a function cannot return clocks or channels");
    }
    struct function function = {.name = qualified_name(lowering, declaration->name),
                                .has_result = type_is_discrete(signature->result),
                                .where = declaration->where};
    signature->result_area =
        allocate(lowering, signature->result, CELL_LOCAL,
                 pool_printf(lowering->pool, "%s()", function.name), declaration->where);
    function.result = (uint32_t)signature->result_area.expr->value;
    declare(lowering, declaration, SYMBOL_FUNCTION)->signature = signature;

    struct context outer = lowering->context;
    lowering->context.usage = (struct usage){0};
    lowering->context.function = signature;
    lowering->context.owner = function.name;
    function.body = lower_body(lowering, declaration, signature, &function);
    signature->usage = lowering->context.usage;
    signature->usage.depth += function.body->depth;
    lowering->context = outer;

    signature->is_complete = true;
    signature->function = (uint32_t)network->function_count;
    *POOL_APPEND(lowering->pool, network->functions, network->function_count) = function;
}

void lower_declaration(struct lowering *lowering, const struct declaration *declaration)
{
    lowering->context.usage = (struct usage){0};
    if (declaration->kind == DECLARE_TYPE) {
        define_type(lowering, declaration);
    } else if (declaration->kind == DECLARE_FUNCTION) {
        define_function(lowering, declaration);
    } else {
        define_variable(lowering, declaration, lower_declared_type(lowering, declaration), NULL);
    }
}
