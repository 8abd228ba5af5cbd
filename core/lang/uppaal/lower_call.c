#include "core/lang/uppaal/lower.h"

void check_argument_count(struct lowering *lowering, const struct node *call, size_t wanted)
{
    size_t given = 0;
    for (const struct node *argument = call->first->next; argument; argument = argument->next) {
        given++;
    }
    if (given != wanted) {
        reject(lowering, call->where, "'%s' takes %zu argument%s, but gets %zu",
               call->first->name->text, wanted, wanted == 1 ? "" : "s", given);
    }
}

void check_reference(struct lowering *lowering, struct value argument, const struct type *type)
{
    if (!argument.is_place || (argument.is_const && !type->qualifiers.is_const)) {
        reject(lowering, argument.where, "this parameter is a reference, so it needs a variable");
    }
    require_match(lowering, argument, type);
}

static const struct expr *pass_reference(struct lowering *lowering, struct value argument,
                                         const struct type *type)
{
    if (type->qualifiers.is_const && type_is_discrete(type) &&
        !(argument.is_place && types_match(argument.type, type))) {
        struct value copy = allocate(lowering, type, CELL_LOCAL, "an argument", argument.where);
        return sequence(lowering, assign(lowering, copy, argument, argument.where), copy.expr);
    }
    check_reference(lowering, argument, type);
    return argument.expr;
}

static const struct expr *pass(struct lowering *lowering, struct value argument,
                               struct parameter parameter)
{
    const struct type *type = parameter.type;
    if (type->cells == 0) {
        struct value sink = plain_value(type, nothing(lowering), argument.where);
        return sequence(lowering, assign(lowering, sink, argument, argument.where), sink.expr);
    }
    if (parameter.is_reference) {
        return pass_reference(lowering, argument, type);
    }
    if (type_is_aggregate(type)) {
        require_match(lowering, argument, type);
        return argument.expr;
    }
    return convert(lowering, argument, type);
}

/* The callee copies an array or a struct, which is too late if a later argument changes it. */
static void push_arguments(struct lowering *lowering, const struct signature *signature,
                           const struct node *call)
{
    size_t base = lowering->operands->len;
    size_t index = 0;
    size_t last_writer = 0;
    for (struct node *given = call->first->next; given; given = given->next, index++) {
        size_t write_count = lowering->write_count;
        struct value argument = lower(lowering, given);
        last_writer = lowering->write_count != write_count ? index : last_writer;
        push_operand(lowering, pass(lowering, argument, signature->parameters[index]));
        if (signature->usage.writes & OWNER_PARAMETER(index)) {
            note_write(lowering, argument.owners, call->where);
        }
    }
    for (size_t i = 0; i < last_writer; i++) {
        struct parameter parameter = signature->parameters[i];
        void **operand = &lowering->operands->pdata[base + i];
        if (!parameter.is_reference) {
            struct value argument = plain_value(parameter.type, *operand, call->where);
            *operand = (void *)snapshot(lowering, argument).expr;
        }
    }
}

static void note_call(struct lowering *lowering, const struct signature *signature,
                      const struct node *call)
{
    struct usage *usage = &lowering->context.usage;
    if (signature->usage.touches_state) {
        usage->touches_state = true;
        lowering->context.variable = call;
    }
    if (signature->usage.unsupported) {
        usage->unsupported = signature->usage.unsupported;
    }
    usage->depth = MAX(usage->depth, signature->usage.depth);
    note_write(lowering, signature->usage.writes & OWNER_STATE, call->where);
    lowering->write_count += signature->usage.writes != 0;
}

/* The next call would overwrite the function's own result, so each call site keeps a copy. */
static struct value keep_result(struct lowering *lowering, const struct signature *signature,
                                const struct expr *call)
{
    struct value copy = allocate(lowering, signature->result, CELL_LOCAL, "a result", call->where);
    const struct expr *effects =
        sequence(lowering, call, assign(lowering, copy, signature->result_area, call->where));
    copy.expr = sequence(lowering, effects, copy.expr);
    copy.is_const = true;
    return copy;
}

static struct value call_function(struct lowering *lowering, const struct signature *signature,
                                  struct node *node)
{
    if (!signature->is_complete) {
        reject(lowering, node->where, "a function cannot call itself");
    }
    check_argument_count(lowering, node, signature->parameter_count);
    size_t base = lowering->operands->len;
    push_arguments(lowering, signature, node);
    note_call(lowering, signature, node);
    struct expr model = {.kind = EXPR_CALL, .function = signature->function, .where = node->where};
    const struct type *result = signature->result;
    /* Nobody will read a double, so only what the call changes keeps it alive. */
    if (result->doubles > 0 && result->cells == 0 && !signature->usage.writes) {
        model.kind = EXPR_SEQUENCE;
        struct value arguments =
            plain_value(result, pop_operands(lowering, &model, base), node->where);
        return plain_value(result, effects_of(lowering, arguments), node->where);
    }
    const struct expr *call = pop_operands(lowering, &model, base);
    return type_is_aggregate(result) ? keep_result(lowering, signature, call)
                                     : plain_value(result, call, node->where);
}

struct value call_symbol(struct lowering *lowering, const struct symbol *callee, struct node *call)
{
    switch (callee->kind) {
    case SYMBOL_FUNCTION:
        return call_function(lowering, callee->signature, call);
    case SYMBOL_BUILTIN:
        return call_builtin(lowering, callee->builtin, call);
    case SYMBOL_TEMPLATE:
        return use_symbol(lowering, callee, call);
    default:
        reject(lowering, call->first->where, "'%s' is not a function", callee->name->text);
    }
}
