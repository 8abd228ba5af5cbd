/* What follows a dot: the fields of structs, and the locations, variables and functions of
 * processes. */
#include "core/lang/spelling.h"
#include "core/lang/uppaal/lower.h"

/* P.name or P(i, j).name, perhaps called. */
struct access {
    const struct symbol *process;
    struct node *member, *call;
};

/* The template or instance that `node` names as P or P(i), or NULL. */
static const struct symbol *named_process(const struct node *node)
{
    node = node->kind == NODE_CALL ? node->first : node;
    const struct symbol *symbol = node->kind == NODE_NAME ? node->name->binding : NULL;
    return symbol && symbol->kind == SYMBOL_TEMPLATE ? symbol : NULL;
}

static noreturn void reject_member(struct lowering *lowering, const struct process *process,
                                   struct members members, const struct node *member)
{
    struct spelling spelling = {.word = member->name->text};
    for (size_t i = 0; i < process->location_count; i++) {
        spelling_offer(&spelling, process->locations[i].name);
    }
    for (const struct symbol *symbol = members.first; symbol != members.end;
         symbol = symbol->older) {
        spelling_offer(&spelling, symbol->name->text);
    }
    reject(lowering, member->where, "process %s has no location or variable '%s'%s", process->name,
           member->name->text, spelling_hint(&spelling, lowering->pool));
}

/* Its number, or NO_LOCATION. The processes of a family have the same locations. */
static uint32_t find_location(struct lowering *lowering, const struct family *family,
                              const struct name *name)
{
    const struct process *process = &lowering->network->processes[family->first_process];
    GHashTable *by_name = g_hash_table_lookup(lowering->scope->locations, family);
    if (!by_name) {
        /* The texts come from the table of names, so their addresses tell them apart. */
        by_name = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(lowering->scope->locations, (void *)family, by_name);
        for (size_t i = process->location_count; i-- > 0;) {
            g_hash_table_insert(by_name, (char *)process->locations[i].name,
                                GSIZE_TO_POINTER(i + 1));
        }
    }
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, name->text));
    return found ? found - 1 : NO_LOCATION;
}

static struct value access_one(struct lowering *lowering, struct access access, uint32_t index)
{
    const struct family *family = access.process->family;
    const struct process *process = &lowering->network->processes[family->first_process + index];
    const struct name *name = access.member->name;
    struct members members = family->members[index];
    const struct symbol *symbol = members.first;
    size_t passed = 0;
    for (; symbol != members.end && symbol->name != name; passed++) {
        symbol = symbol->older;
    }
    count_search(lowering, passed, access.member->where);
    uint32_t location = find_location(lowering, family, name);
    bool is_location = location != NO_LOCATION && !access.call;
    if (symbol == members.end && !is_location) {
        reject_member(lowering, process, members, access.member);
    }
    if (symbol != members.end && is_location) {
        reject(lowering, access.member->where, "'%s' is both a location and a declared name of %s",
               name->text, process->name);
    }
    if (is_location) {
        lowering->context.variable = access.member;
        return plain_value(&type_boolean,
                           expr_at(lowering->network, family->first_process + index, location),
                           access.member->where);
    }
    return access.call ? call_symbol(lowering, symbol, access.call)
                       : use_symbol(lowering, symbol, access.member);
}

/* Chooses at run time among the processes from `first` up to but not including `end`. */
static struct value access_any(struct lowering *lowering, struct access access,
                               const struct expr *index, uint32_t first, uint32_t end)
{
    struct span where = access.member->where;
    count_step(lowering, where);
    if (end - first == 1) {
        return access_one(lowering, access, first);
    }
    struct network *network = lowering->network;
    uint32_t middle = first + (end - first) / 2;
    struct value low = access_any(lowering, access, index, first, middle);
    struct value high = access_any(lowering, access, index, middle, end);
    return choose(
        lowering,
        expr_binary(network, OP_LESS, index, expr_constant(network, (int32_t)middle), where), low,
        high, where);
}

/* The place of P(i, j) in its family, and whether there is such a process. */
struct position {
    const struct expr *index, *exists;
    uint32_t count;
};

static void add_coordinate(struct lowering *lowering, struct position *position,
                           const struct type *range, struct value argument)
{
    struct network *network = lowering->network;
    struct span where = argument.where;
    /* Traces name the processes of a scalar set by number, so queries may too. */
    const struct expr *number = type_is_integral(argument.type)
                                    ? load(lowering, argument)
                                    : convert(lowering, argument, range);
    int32_t length = (int32_t)type_length(range);
    position->count *= (uint32_t)length;
    if (number->kind == EXPR_CONSTANT && position->index->kind == EXPR_CONSTANT &&
        number->value >= range->min && number->value <= range->max) {
        position->index =
            expr_constant(network, position->index->value * length + (number->value - range->min));
        return;
    }
    const struct expr *min = expr_constant(network, range->min);
    const struct expr *max = expr_constant(network, range->max);
    position->exists = EXPR_NEW(network, (.kind = EXPR_AND), position->exists,
                                expr_binary(network, OP_GREATER_EQUAL, number, min, where),
                                expr_binary(network, OP_LESS_EQUAL, number, max, where));
    position->index = expr_binary(
        network, OP_ADD,
        expr_binary(network, OP_MULTIPLY, position->index, expr_constant(network, length), where),
        expr_binary(network, OP_SUBTRACT, number, min, where), where);
}

static struct position locate(struct lowering *lowering, const struct symbol *process,
                              struct node *node)
{
    const struct family *family = process->family;
    const char *name = process->name->text;
    if (!lowering->context.sees_processes) {
        reject(lowering, node->where, "only a query may look into a process");
    }
    if (!family) {
        reject(lowering, node->where, "'%s' is not on the system line, so it is not a process",
               name);
    }
    struct position position = {nothing(lowering), expr_constant(lowering->network, 1), 1};
    if (node->kind != NODE_CALL) {
        if (family->parameter_count > 0) {
            reject(lowering, node->where, "say which %s is meant, such as %s", name,
                   lowering->network->processes[family->first_process].name);
        }
        return position;
    }
    check_argument_count(lowering, node, family->parameter_count);
    const struct type **range = family->parameters;
    for (struct node *argument = node->first->next; argument; argument = argument->next) {
        add_coordinate(lowering, &position, *range++, lower(lowering, argument));
    }
    return position;
}

static struct value access_process(struct lowering *lowering, struct access access)
{
    struct network *network = lowering->network;
    struct node *node = access.member->first;
    struct position position = locate(lowering, access.process, node);
    if (expr_is(position.exists, 1)) {
        return access_one(lowering, access, (uint32_t)position.index->value);
    }
    const char *reason = pool_printf(lowering->pool, "there is no process %s with these arguments",
                                     access.process->name->text);
    /* Under a quantifier, a condition may well keep this value from being reached. */
    bool is_missing = expr_is(position.exists, 0);
    if (is_missing && lowering->scope->level == GLOBAL_LEVEL) {
        reject_value(lowering, node->where, "%s", reason);
    }
    const struct expr *check = assertion(lowering, position.exists, reason, node->where);
    struct value first = access_one(lowering, access, 0);
    struct value chosen =
        is_missing ? first : access_any(lowering, access, position.index, 0, position.count);
    return choose(lowering, sequence(lowering, check, expr_constant(network, 1)), chosen, first,
                  access.member->where);
}

const struct field *find_field(struct lowering *lowering, const struct type *type,
                               const struct node *node)
{
    const struct field *fields = type->fields;
    for (size_t i = 0; i < type->field_count; i++) {
        if (fields[i].name == node->name) {
            count_search(lowering, i, node->where);
            return &fields[i];
        }
    }
    struct spelling spelling = {.word = node->name->text};
    for (size_t i = 0; i < type->field_count; i++) {
        spelling_offer(&spelling, fields[i].name->text);
    }
    reject(lowering, node->where, "this struct has no field '%s'%s", node->name->text,
           spelling_hint(&spelling, lowering->pool));
}

struct value lower_member(struct lowering *lowering, struct node *node)
{
    const struct symbol *process = named_process(node->first);
    if (process) {
        return access_process(lowering, (struct access){process, node, NULL});
    }
    struct value record = lower(lowering, node->first);
    if (record.type->kind != TYPE_STRUCT) {
        reject_type(lowering, record, "a struct");
    }
    record.where = node->where;
    return field_of(lowering, record, find_field(lowering, record.type, node));
}

struct value lower_call(struct lowering *lowering, struct node *call)
{
    struct node *callee = call->first;
    if (callee->kind == NODE_NAME) {
        return call_symbol(lowering, look_up(lowering, callee->name, callee->where, "name"), call);
    }
    const struct symbol *process =
        callee->kind == NODE_MEMBER ? named_process(callee->first) : NULL;
    if (!process) {
        reject_type(lowering, lower(lowering, callee), "a function");
    }
    return access_process(lowering, (struct access){process, callee, call});
}
