/* The cells of variables, and their first values. */
#include "core/lang/uppaal/lower.h"

#include <math.h>

/* Cells. */

struct allocation {
    enum cell_kind kind;
    bool is_const;
    struct span where;
};

static void allocate_leaf(struct lowering *lowering, const struct type *type, struct allocation how)
{
    struct network *network = lowering->network;
    const char *name = pool_strndup(lowering->pool, lowering->text->str, lowering->text->len);
    count_step(lowering, how.where);
    if (type->kind == TYPE_CLOCK) {
        check_limit(lowering, how.where, network->clock_count, NETWORK_MAX_CLOCKS - 1, "clocks");
        network_add_clock(network, name);
    } else if (type->kind == TYPE_CHANNEL) {
        network_add_channel(network, (struct channel){.name = name,
                                                      .is_broadcast = type->qualifiers.is_broadcast,
                                                      .is_urgent = type->qualifiers.is_urgent});
    } else {
        if (type_length(type) == 0) {
            reject_value(lowering, how.where, "the range %d..%d of %s is empty", type->min,
                         type->max, name);
        }
        bool is_wide = how.is_const && !type->is_bounded;
        network_add_cell(network, (struct cell){.name = name,
                                                .min = is_wide ? INT32_MIN : type->min,
                                                .max = is_wide ? INT32_MAX : type->max,
                                                .kind = how.kind,
                                                .is_boolean = type->kind == TYPE_BOOLEAN});
    }
}

/* `lowering->text` holds the name so far. */
static void allocate_cells(struct lowering *lowering, const struct type *type,
                           struct allocation how)
{
    if (type->cells == 0) {
        return;
    }
    how.is_const |= type->qualifiers.is_const;
    how.kind = how.kind == CELL_STATE && type->qualifiers.is_meta ? CELL_META : how.kind;
    GString *name = lowering->text;
    size_t length = name->len;
    if (type->kind == TYPE_ARRAY) {
        for (int64_t index = type->min; index <= type->max; index++) {
            char subscript[sizeof "[-2147483648]"];
            g_snprintf(subscript, sizeof subscript, "[%d]", (int32_t)index);
            g_string_append(g_string_truncate(name, length), subscript);
            allocate_cells(lowering, type->element, how);
        }
    } else if (type->kind == TYPE_STRUCT) {
        for (size_t i = 0; i < type->field_count; i++) {
            g_string_append_c(g_string_truncate(name, length), '.');
            g_string_append(name, type->fields[i].name->text);
            allocate_cells(lowering, type->fields[i].type, how);
        }
    } else {
        allocate_leaf(lowering, type, how);
    }
}

struct value allocate(struct lowering *lowering, const struct type *type, enum cell_kind kind,
                      const char *name, struct span where)
{
    struct network *network = lowering->network;
    check_limit(lowering, where, network->cell_count + type->cells, NETWORK_MAX_CELLS,
                "values in all variables together");
    struct value place = {
        .type = type,
        .expr = type->cells ? expr_cell(network, (uint32_t)network->cell_count) : nothing(lowering),
        .owners = kind == CELL_STATE ? OWNER_STATE : 0,
        .is_place = true,
        .is_const = type->qualifiers.is_const,
        .where = where,
    };
    g_string_assign(lowering->text, name);
    allocate_cells(lowering, type, (struct allocation){.kind = kind, .where = where});
    return place;
}

struct value snapshot(struct lowering *lowering, struct value value)
{
    const struct type *type = value.type;
    if (!type_is_aggregate(type) || type->holds_handles || type->cells == 0) {
        return value;
    }
    struct value copy = allocate(lowering, type, CELL_LOCAL, "a copy", value.where);
    /* The variable behind a reference may have a wider range than its type. */
    for (size_t i = 0; i < type->cells; i++) {
        struct cell *cell = &lowering->network->cells[(size_t)copy.expr->value + i];
        cell->min = cell->is_boolean ? cell->min : INT32_MIN;
        cell->max = cell->is_boolean ? cell->max : INT32_MAX;
    }
    value.expr = sequence(lowering, assign(lowering, copy, value, value.where), copy.expr);
    return value;
}

const char *qualified_name(struct lowering *lowering, const struct name *name)
{
    const char *owner = lowering->context.owner;
    return owner ? pool_printf(lowering->pool, "%s.%s", owner, name->text) : name->text;
}

/* Initialisers. */

typedef void initialiser_visit(struct lowering *lowering, struct value target, struct node *source);

static void visit_initialiser(struct lowering *lowering, struct value target, struct node *source,
                              initialiser_visit *visit);

static void visit_elements(struct lowering *lowering, struct value array, const struct node *list,
                           initialiser_visit *visit)
{
    int64_t count = 0;
    for (const struct node *item = list->first; item; item = item->next) {
        count++;
    }
    if (count != type_length(array.type)) {
        reject_value(lowering, list->where, "the array has %d elements, but this list has %d",
                     (int)type_length(array.type), (int)count);
    }
    int64_t index = array.type->min;
    for (struct node *item = list->first; item; item = item->next) {
        const struct expr *subscript = expr_constant(lowering->network, (int32_t)index++);
        visit_initialiser(lowering, element_of(lowering, array, subscript, item->where), item,
                          visit);
    }
}

static void visit_fields(struct lowering *lowering, struct value record, const struct node *list,
                         initialiser_visit *visit)
{
    const struct field *fields = record.type->fields;
    size_t count = record.type->field_count;
    struct node **sources = POOL_NEW(lowering->pool, struct node *, count);
    size_t index = 0;
    for (struct node *item = list->first; item; item = item->next, index++) {
        if (item->kind == NODE_FIELD) {
            index = (size_t)(find_field(lowering, record.type, item) - fields);
        }
        if (index == count || sources[index]) {
            reject(lowering, item->where, "the struct has no field left for this value");
        }
        sources[index] = item->kind == NODE_FIELD ? item->first : item;
    }
    for (index = 0; index < count; index++) {
        if (!sources[index]) {
            reject(lowering, list->where, "this list has no value for the field '%s'",
                   fields[index].name->text);
        }
        visit_initialiser(lowering, field_of(lowering, record, &fields[index]), sources[index],
                          visit);
    }
}

/* Pairs each expression in the initialiser with the part of `target` that it is for. */
static void visit_initialiser(struct lowering *lowering, struct value target, struct node *source,
                              initialiser_visit *visit)
{
    if (source->kind == NODE_LIST && target.type->kind == TYPE_ARRAY) {
        visit_elements(lowering, target, source, visit);
    } else if (source->kind == NODE_LIST && target.type->kind == TYPE_STRUCT) {
        visit_fields(lowering, target, source, visit);
    } else {
        visit(lowering, target, source);
    }
}

static void set_doubles(struct lowering *lowering, struct value target, struct value source)
{
    /* `target` is the constant that is being defined. */
    double *doubles = (double *)target.doubles;
    if (target.type->kind == TYPE_DOUBLE) {
        double number = as_double(lowering, source);
        if (doubles) {
            *doubles = number;
        }
    } else {
        for (size_t i = 0; doubles && i < target.type->doubles; i++) {
            doubles[i] = source.doubles ? source.doubles[i] : NAN;
        }
    }
}

static void set_cells(struct lowering *lowering, struct value target, const struct expr *source,
                      struct span where)
{
    struct network *network = lowering->network;
    size_t count = target.type->cells;
    int32_t number = 0;
    int32_t *numbers = count > 1 ? POOL_NEW(lowering->pool, int32_t, count) : &number;
    if (source->kind != EXPR_CONSTANT && source->kind != EXPR_CELL &&
        lowering->context.usage.unsupported) {
        network->unsupported = lowering->context.usage.unsupported;
        return;
    }
    evaluate(lowering, source, type_is_aggregate(target.type) ? count : 0, numbers, where);
    for (size_t i = 0; i < count; i++) {
        struct cell *cell = &network->cells[(size_t)target.expr->value + i];
        if (numbers[i] < cell->min || numbers[i] > cell->max) {
            reject_value(lowering, where, "the value %d is outside the range %d..%d of %s",
                         numbers[i], cell->min, cell->max, cell->name);
        }
        cell->initial = numbers[i];
    }
}

static void set_initial(struct lowering *lowering, struct value target, struct value source)
{
    const struct type *type = target.type;
    if (type->kind == TYPE_CLOCK) {
        if (as_double(lowering, source) != 0) {
            lowering->network->unsupported = "a clock starts at a value other than 0";
        }
        return;
    }
    if (type->holds_handles) {
        reject(lowering, source.where, "%s cannot be initialised like this",
               type_describe(type, lowering->pool));
    }
    if (type_is_aggregate(type)) {
        require_match(lowering, source, type);
    }
    set_doubles(lowering, target, source);
    if (type->cells > 0) {
        set_cells(lowering, target,
                  type_is_aggregate(type) ? source.expr : convert(lowering, source, type),
                  source.where);
    }
}

static void initialise_now(struct lowering *lowering, struct value target, struct node *source)
{
    const char *outer = lowering->context.usage.unsupported;
    lowering->context.usage.unsupported = NULL;
    set_initial(lowering, target, lower_fixed(lowering, source, "an initial value"));
    lowering->context.usage.unsupported = outer;
}

static void initialise_by_code(struct lowering *lowering, struct value target, struct node *source)
{
    push_operand(lowering, assign(lowering, target, lower(lowering, source), source->where));
}

/* Definitions. */

static struct value allocate_named(struct lowering *lowering, const struct declaration *declaration,
                                   const struct type *type, enum cell_kind kind)
{
    struct value place = allocate(lowering, type, kind, qualified_name(lowering, declaration->name),
                                  declaration->where);
    if (kind == CELL_CONSTANT && type->doubles > 0) {
        place.doubles = POOL_NEW(lowering->pool, double, type->doubles);
    }
    return place;
}

static void declare_constant(struct lowering *lowering, const struct declaration *declaration,
                             struct value place)
{
    if (type_is_discrete(place.type)) {
        place = plain_value(place.type, load(lowering, place), place.where);
    }
    declare(lowering, declaration, SYMBOL_CONSTANT)->value = place;
}

/* Without an initialiser a variable starts at 0, even if its range lacks 0. */
static void admit_zero(struct lowering *lowering, struct value *place)
{
    for (size_t i = 0; i < place->type->cells; i++) {
        struct cell *cell = &lowering->network->cells[(size_t)place->expr->value + i];
        place->is_widened |= cell->initial < cell->min || cell->initial > cell->max;
        cell->min = MIN(cell->min, cell->initial);
        cell->max = MAX(cell->max, cell->initial);
    }
}

static void add_variable(struct lowering *lowering, const struct name *name, struct value place)
{
    struct network *network = lowering->network;
    enum type_kind leaf = type_leaf(place.type)->kind;
    *POOL_APPEND(lowering->pool, network->variables, network->variable_count) = (struct variable){
        .name = qualified_name(lowering, name),
        .kind = leaf == TYPE_CLOCK     ? VARIABLE_CLOCK
                : leaf == TYPE_CHANNEL ? VARIABLE_CHANNEL
                                       : VARIABLE_DATA,
        .first_cell = (uint32_t)place.expr->value,
        .cell_count = place.type->cells,
        .is_array = place.type->kind == TYPE_ARRAY,
    };
}

void define_variable(struct lowering *lowering, const struct declaration *declaration,
                     const struct type *type, const struct value *initial)
{
    bool is_const = type->qualifiers.is_const;
    struct value place =
        allocate_named(lowering, declaration, type, is_const ? CELL_CONSTANT : CELL_STATE);
    if (initial) {
        set_initial(lowering, place, *initial);
    } else if (declaration->value) {
        visit_initialiser(lowering, place, declaration->value, initialise_now);
    } else if (is_const) {
        reject(lowering, declaration->where, "the constant '%s' needs a value",
               declaration->name->text);
    } else {
        admit_zero(lowering, &place);
    }
    if (type->cells > 0) {
        add_variable(lowering, declaration->name, place);
    }
    if (is_const) {
        declare_constant(lowering, declaration, place);
    } else {
        declare(lowering, declaration, SYMBOL_VARIABLE)->value = place;
    }
}

static const struct expr *clear_local(struct lowering *lowering, struct value place)
{
    struct value zeros = plain_value(place.type, nothing(lowering), place.where);
    if (type_is_aggregate(place.type)) {
        zeros = allocate(lowering, place.type, CELL_CONSTANT, "zeros", place.where);
        admit_zero(lowering, &zeros);
    }
    place.is_widened = false;
    return assign(lowering, place, zeros, place.where);
}

/* Does the code only store numbers that are already known? */
static bool is_settled(const struct expr *code)
{
    if (code->kind == EXPR_SEQUENCE || code->kind == EXPR_STORE || code->kind == EXPR_COPY) {
        for (size_t i = 0; i < code->count; i++) {
            if (!is_settled(code->operands[i])) {
                return false;
            }
        }
        return true;
    }
    return code->kind == EXPR_CONSTANT || code->kind == EXPR_CELL;
}

const struct expr *define_local(struct lowering *lowering, const struct declaration *declaration)
{
    const struct type *type = lower_declared_type(lowering, declaration);
    if (type->holds_handles) {
        reject(lowering, declaration->where, "a function cannot declare clocks or channels");
    }
    struct value place = allocate_named(lowering, declaration, type, CELL_LOCAL);
    size_t base = lowering->operands->len;
    lowering->context.variable = NULL;
    if (declaration->value) {
        visit_initialiser(lowering, place, declaration->value, initialise_by_code);
    } else {
        admit_zero(lowering, &place);
        push_operand(lowering, clear_local(lowering, place));
    }
    const struct expr *code = pop_operands(lowering, &(struct expr){.kind = EXPR_SEQUENCE}, base);
    /* A constant that depends on no variable is worked out once, and may give a size. */
    if (place.is_const && declaration->value && !lowering->context.variable && is_settled(code)) {
        place = allocate_named(lowering, declaration, type, CELL_CONSTANT);
        visit_initialiser(lowering, place, declaration->value, initialise_now);
        declare_constant(lowering, declaration, place);
        return nothing(lowering);
    }
    declare(lowering, declaration, SYMBOL_VARIABLE)->value = place;
    return code;
}
