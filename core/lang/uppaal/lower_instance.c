/* From a name on the system line, through any partial instances, to the processes of a template. */
#include "core/lang/uppaal/lower.h"

struct argument {
    struct value value;
    const struct node *variable; /* what keeps it from being constant, or NULL */
};

static size_t count_parameters(const struct declaration *declaration)
{
    size_t count = 0;
    for (const struct declaration *next = declaration->parameters; next; next = next->next) {
        count++;
    }
    return count;
}

static bool is_hybrid_or_clock(const struct type *type)
{
    return type->kind == TYPE_CLOCK || (type->kind == TYPE_DOUBLE && type->qualifiers.is_hybrid);
}

static void bind_reference(struct lowering *lowering, const struct declaration *parameter,
                           const struct type *type, struct argument argument)
{
    struct value place = argument.value;
    if (!is_hybrid_or_clock(type) || !is_hybrid_or_clock(place.type)) {
        check_reference(lowering, place, type);
    }
    if (place.type->cells > 0 && place.expr->kind != EXPR_CELL) {
        reject(lowering, place.where, "a reference must always stand for the same variable");
    }
    /* It keeps the argument's type: that says whether a channel is urgent. */
    place.is_const |= type->qualifiers.is_const;
    declare(lowering, parameter, argument.variable ? SYMBOL_VARIABLE : SYMBOL_CONSTANT)->value =
        place;
}

static void bind_parameter(struct lowering *lowering, const struct declaration *parameter,
                           struct argument argument)
{
    const struct type *type = lower_declared_type(lowering, parameter);
    bool is_const = type->qualifiers.is_const;
    bool is_reference = parameter->is_reference || type->holds_handles ||
                        type->qualifiers.is_hybrid ||
                        (lowering->has_old_parameters && !is_const && argument.variable);
    if (is_reference && (argument.variable || !is_const)) {
        bind_reference(lowering, parameter, type, argument);
    } else if (argument.variable) {
        reject(lowering, argument.variable->where,
               "the parameter '%s' is passed by value, so it needs a constant; to pass a variable, "
               "declare it with '&'",
               parameter->name->text);
    } else {
        define_variable(lowering, parameter, type, &argument.value);
    }
}

static struct symbol *find_template(struct lowering *lowering, const struct node *name)
{
    struct symbol *symbol = look_up(lowering, name->name, name->where, "template");
    if (symbol->kind != SYMBOL_TEMPLATE) {
        reject(lowering, name->where, "'%s' is not a template or a process", name->name->text);
    }
    return symbol;
}

static bool is_passed_by_reference(struct lowering *lowering, const struct node *call,
                                   const struct name *name)
{
    const struct declaration *receiver =
        find_template(lowering, call->first)->declaration->parameters;
    for (const struct node *given = call->first->next; given && receiver;
         given = given->next, receiver = receiver->next) {
        const struct node *root = given;
        while (root->kind == NODE_INDEX || root->kind == NODE_MEMBER) {
            root = root->first;
        }
        if (receiver->is_reference && root->kind == NODE_NAME && root->name == name) {
            return true;
        }
    }
    return false;
}

/* An instance only hands its parameters on, so one is a variable only if a reference needs it. */
static void bind_instance_parameter(struct lowering *lowering, const struct declaration *instance,
                                    const struct declaration *parameter, struct argument argument)
{
    struct type type = *lower_declared_type(lowering, parameter);
    if (argument.variable || parameter->is_reference || type.holds_handles ||
        (!type.qualifiers.is_const &&
         is_passed_by_reference(lowering, instance->value, parameter->name))) {
        bind_parameter(lowering, parameter, argument);
        return;
    }
    type.qualifiers.is_const = true;
    size_t variable_count = lowering->network->variable_count;
    define_variable(lowering, parameter, pool_copy(lowering->pool, &type, sizeof type),
                    &argument.value);
    lowering->network->variable_count = variable_count; /* the process has no such name */
}

static struct argument *lower_arguments(struct lowering *lowering, const struct node *call,
                                        const struct declaration *callee)
{
    size_t count = count_parameters(callee);
    check_argument_count(lowering, call, count);
    struct argument *arguments = POOL_NEW(lowering->pool, struct argument, count);
    struct argument *argument = arguments;
    lowering->context.usage = (struct usage){0};
    lowering->context.needs_fixed_indices = true;
    for (struct node *node = call->first->next; node; node = node->next, argument++) {
        lowering->context.variable = NULL;
        argument->value = lower_pure(lowering, node, "an argument of a template");
        argument->variable = lowering->context.variable;
    }
    lowering->context.needs_fixed_indices = false;
    return arguments;
}

/* Stands in for the argument of a template that is only checked. */
static struct argument invent_argument(struct lowering *lowering,
                                       const struct declaration *parameter)
{
    const struct type *type = lower_declared_type(lowering, parameter);
    bool is_variable = type->holds_handles || type->qualifiers.is_hybrid ||
                       (parameter->is_reference && !type->qualifiers.is_const);
    struct value place = allocate(lowering, type, is_variable ? CELL_STATE : CELL_CONSTANT,
                                  parameter->name->text, parameter->where);
    for (size_t i = 0; !is_variable && i < type->cells; i++) {
        struct cell *cell = &lowering->network->cells[(size_t)place.expr->value + i];
        cell->initial = CLAMP(1, cell->min, cell->max);
    }
    static const struct node anywhere;
    return (struct argument){place, is_variable ? &anywhere : NULL};
}

/* Without `arguments`, some are invented. */
static void bind_parameters(struct lowering *lowering, const struct declaration *declaration,
                            const struct argument *arguments)
{
    for (const struct declaration *next = declaration->parameters; next; next = next->next) {
        struct argument argument = arguments ? *arguments++ : invent_argument(lowering, next);
        if (declaration->kind == DECLARE_INSTANCE) {
            bind_instance_parameter(lowering, declaration, next, argument);
        } else {
            bind_parameter(lowering, next, argument);
        }
    }
}

/* Follows instances to their template, and gives it with its arguments. */
static struct symbol *resolve(struct lowering *lowering, struct symbol *symbol,
                              const struct argument **arguments)
{
    for (size_t links = 0; symbol->declaration->kind == DECLARE_INSTANCE; links++) {
        const struct declaration *instance = symbol->declaration;
        if (links == MAX_NESTING) {
            reject(lowering, instance->where, "'%s' is an instance of itself", symbol->name->text);
        }
        symbol->is_lowered = true;
        symbol = find_template(lowering, instance->value->first);
        if (symbol->declaration->kind == DECLARE_CHART) {
            break;
        }
        struct scope_mark mark = scope_enter(lowering->scope);
        bind_parameters(lowering, instance, *arguments);
        *arguments = lower_arguments(lowering, instance->value, symbol->declaration);
        scope_leave(lowering->scope, mark);
    }
    return symbol;
}

/* Gives the names that the new process declares. */
static struct members instantiate(struct lowering *lowering, struct symbol *symbol,
                                  const struct argument *arguments)
{
    struct symbol *template = resolve(lowering, symbol, &arguments);
    if (template->declaration->kind == DECLARE_CHART) {
        reject_value(lowering, symbol->where, "a sequence chart cannot be a process");
    }
    /* A fault in a template is reported for its first process only. */
    if (template->has_failed) {
        abandon(&lowering->reporter);
    }
    struct scope_mark mark = scope_enter(lowering->scope);
    bind_parameters(lowering, template->declaration, arguments);
    template->is_lowered = template->has_failed = true;
    lower_process(lowering, template->declaration);
    template->has_failed = false;
    struct members members = {lowering->scope->newest, mark.newest};
    scope_leave(lowering->scope, mark);
    return members;
}

/* Gives the number of processes. */
static uint32_t find_free_parameters(struct lowering *lowering, const struct symbol *symbol,
                                     struct family *family, struct span where)
{
    uint64_t count = 1;
    for (const struct declaration *next = symbol->declaration->parameters; next;
         next = next->next) {
        const struct type *type = lower_declared_type(lowering, next);
        if (next->is_reference || !type_is_discrete(type) || !type->is_bounded) {
            reject(
                lowering, where,
                "the parameter '%s' of %s needs an argument: only a bounded integer or a scalar, "
                "passed by value, can be left open",
                next->name->text, symbol->name->text);
        }
        if (type_length(type) == 0) {
            reject(lowering, next->where, "the range %d..%d of '%s' is empty", type->min, type->max,
                   next->name->text);
        }
        *POOL_APPEND(lowering->pool, family->parameters, family->parameter_count) = type;
        count = MIN(count * (uint64_t)type_length(type), UINT32_MAX);
    }
    check_limit(lowering, where, lowering->network->process_count + count, NETWORK_MAX_PROCESSES,
                "processes");
    return (uint32_t)count;
}

/* Fills in the arguments of the family's process number `index`, and gives its name. */
static const char *name_process(struct lowering *lowering, const struct symbol *symbol,
                                const struct family *family, uint32_t index,
                                struct argument *arguments)
{
    for (size_t i = family->parameter_count; i-- > 0;) {
        const struct type *type = family->parameters[i];
        uint32_t length = (uint32_t)(type->max - type->min) + 1;
        const struct expr *number =
            expr_constant(lowering->network, type->min + (int32_t)(index % length));
        arguments[i].value = plain_value(type, number, symbol->where);
        index /= length;
    }
    GString *name = g_string_assign(lowering->text, symbol->name->text);
    for (size_t i = 0; i < family->parameter_count; i++) {
        g_string_append_printf(name, "%s%d%s", i == 0 ? "(" : ",", arguments[i].value.expr->value,
                               i + 1 == family->parameter_count ? ")" : "");
    }
    return pool_strndup(lowering->pool, name->str, name->len);
}

void lower_family(struct lowering *lowering, const struct rank *rank)
{
    struct network *network = lowering->network;
    struct symbol *symbol = find_template(lowering, rank->item);
    if (symbol->family) {
        reject(lowering, rank->item->where, "'%s' is already on the system line",
               symbol->name->text);
    }
    struct family *family = POOL_NEW(lowering->pool, struct family, 1);
    family->first_process = (uint32_t)network->process_count;
    uint32_t count = find_free_parameters(lowering, symbol, family, rank->item->where);
    family->members = POOL_NEW(lowering->pool, struct members, count);
    struct argument *arguments = POOL_NEW(lowering->pool, struct argument, family->parameter_count);
    for (uint32_t i = 0; i < count; i++) {
        lowering->context.owner = lowering->context.process =
            name_process(lowering, symbol, family, i, arguments);
        family->members[i] = instantiate(lowering, symbol, arguments);
        network->processes[network->process_count - 1].priority = rank->level;
    }
    symbol->family = family;
}

static void try_template(struct lowering *lowering, void *subject)
{
    instantiate(lowering, subject, NULL);
}

void check_unused_template(struct lowering *lowering, struct symbol *symbol)
{
    if (!symbol->is_lowered) {
        check_on_trial(lowering, try_template, symbol);
    }
}
