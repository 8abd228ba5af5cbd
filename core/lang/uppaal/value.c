#include "core/lang/uppaal/lower.h"

#include <math.h>

const char depends_on_double[] = "this depends on a double, a hybrid clock or arithmetic on clocks";

struct value plain_value(const struct type *type, const struct expr *expr, struct span where)
{
    return (struct value){.type = type, .expr = expr, .where = where};
}

struct value double_value(struct lowering *lowering, double number, const struct expr *effects,
                          struct span where)
{
    struct value value = plain_value(&type_double, effects, where);
    value.doubles = isnan(number) ? NULL : pool_copy(lowering->pool, &number, sizeof number);
    return value;
}

static const struct expr *load_from(struct network *network, const struct expr *address,
                                    struct span where)
{
    if (address->kind != EXPR_CONDITIONAL) {
        return expr_load(network, address, where);
    }
    /* Each branch may fold on its own. */
    return EXPR_NEW(network, (.kind = EXPR_CONDITIONAL, .where = where), address->operands[0],
                    load_from(network, address->operands[1], where),
                    load_from(network, address->operands[2], where));
}

const struct expr *load(struct lowering *lowering, struct value value)
{
    return value.is_place ? load_from(lowering->network, value.expr, value.where) : value.expr;
}

const struct expr *as_integer(struct lowering *lowering, struct value value)
{
    if (value.type->kind == TYPE_SCALAR) {
        reject(lowering, value.where,
               "a scalar can only be assigned, compared with == or !=, or used as an index");
    }
    if (!type_is_integral(value.type)) {
        reject_type(lowering, value, "an integer");
    }
    return load(lowering, value);
}

const struct expr *as_formula(struct lowering *lowering, struct value value)
{
    if (value.type->kind == TYPE_CONSTRAINT) {
        return value.expr;
    }
    if (!type_is_integral(value.type)) {
        reject_type(lowering, value, "a condition");
    }
    return load(lowering, value);
}

const struct expr *as_condition(struct lowering *lowering, struct value value)
{
    const struct expr *formula = as_formula(lowering, value);
    if (formula->traits & (TRAIT_CLOCK_RATE | TRAIT_DEADLOCK | TRAIT_TEMPORAL)) {
        reject(lowering, value.where, "this cannot choose between two branches");
    }
    if (!(formula->traits & TRAIT_CLOCK_TEST)) {
        return formula;
    }
    const char *reason = "this branches on the value of a clock";
    const struct expr *refusal = unsupported(lowering, nothing(lowering), reason, value.where);
    /* As an assertion it still counts as an effect, so it is kept wherever the effect would be. */
    return formula->traits & TRAIT_EFFECT ? assertion(lowering, refusal, reason, value.where)
                                          : refusal;
}

double as_double(struct lowering *lowering, struct value value)
{
    switch (value.type->kind) {
    case TYPE_DOUBLE:
        return value.doubles ? *value.doubles : NAN;
    case TYPE_CLOCK:
    case TYPE_CLOCK_TERM:
        return NAN;
    case TYPE_INTEGER:
    case TYPE_BOOLEAN:
    case TYPE_SCALAR: {
        const struct expr *number = as_integer(lowering, value);
        return number->kind == EXPR_CONSTANT ? (double)number->value : NAN;
    }
    default:
        reject_type(lowering, value, "a number");
    }
}

static bool has_type(struct lowering *lowering, struct value value, const struct type *type)
{
    /* Structs that were declared apart are compared field by field. */
    const struct type *leaf = type_leaf(type);
    if (leaf->fields != type_leaf(value.type)->fields) {
        count_search(lowering, leaf->cells + leaf->doubles, value.where);
    }
    return types_match(value.type, type);
}

void require_match(struct lowering *lowering, struct value value, const struct type *type)
{
    if (has_type(lowering, value, type)) {
        return;
    }
    const char *wanted = type_describe(type, lowering->pool);
    const char *found = type_describe(value.type, lowering->pool);
    if (value.type->kind != type->kind) {
        reject_type(lowering, value, wanted);
    }
    if (type->kind == TYPE_SCALAR) {
        reject(lowering, value.where, "this scalar belongs to another scalar set");
    }
    reject_value(lowering, value.where, "expected %s, but this is %s", wanted,
                 g_str_equal(wanted, found) ? "one of another type" : found);
}

const struct expr *convert(struct lowering *lowering, struct value value, const struct type *type)
{
    if (type->kind == TYPE_SCALAR) {
        require_match(lowering, value, type);
        return load(lowering, value);
    }
    if (value.type->kind == TYPE_DOUBLE) {
        reject(lowering, value.where, "expected an integer, but this is a double; use fint()");
    }
    const struct expr *number = as_integer(lowering, value);
    if (type->kind == TYPE_BOOLEAN && value.type->kind != TYPE_BOOLEAN) {
        return expr_binary(lowering->network, OP_NOT_EQUAL, number, nothing(lowering), value.where);
    }
    return number;
}

const struct expr *nothing(struct lowering *lowering)
{
    return expr_constant(lowering->network, 0);
}

const struct expr *sequence(struct lowering *lowering, const struct expr *first,
                            const struct expr *second)
{
    if (first->kind == EXPR_CONSTANT) {
        return second;
    }
    return EXPR_NEW(lowering->network, (.kind = EXPR_SEQUENCE), first, second);
}

static const struct expr *if_effective(struct lowering *lowering, const struct expr *expr)
{
    return expr && (expr->traits & TRAIT_EFFECT) ? expr : nothing(lowering);
}

const struct expr *effects_of(struct lowering *lowering, struct value value)
{
    const struct expr *effects = if_effective(lowering, value.expr);
    if (value.type->kind == TYPE_CLOCK_TERM) {
        effects = sequence(lowering, if_effective(lowering, value.minus), effects);
        effects = sequence(lowering, if_effective(lowering, value.plus), effects);
    }
    return effects;
}

const struct expr *assertion(struct lowering *lowering, const struct expr *condition,
                             const char *reason, struct span where)
{
    return EXPR_NEW(lowering->network, (.kind = EXPR_ASSERT, .reason = reason, .where = where),
                    condition);
}

const struct expr *unsupported(struct lowering *lowering, const struct expr *effects,
                               const char *reason, struct span where)
{
    lowering->context.usage.unsupported = reason;
    const struct expr model = {.kind = EXPR_UNSUPPORTED, .reason = reason, .where = where};
    return sequence(lowering, effects, expr_make(lowering->network, &model, NULL, 0));
}

const struct expr *whole_part(struct lowering *lowering, double number, const struct expr *effects,
                              struct span where)
{
    if (isnan(number) || fabs(number) > INT32_MAX) {
        return unsupported(lowering, effects, depends_on_double, where);
    }
    return sequence(lowering, effects, expr_constant(lowering->network, (int32_t)number));
}

static struct value part_of(struct value whole, const struct type *type, int64_t first_double)
{
    whole.type = type;
    whole.is_const |= type->qualifiers.is_const;
    whole.doubles = whole.doubles && first_double >= 0 ? whole.doubles + first_double : NULL;
    return whole;
}

struct value element_of(struct lowering *lowering, struct value array, const struct expr *index,
                        struct span where)
{
    const struct type *type = array.type;
    bool is_known =
        index->kind == EXPR_CONSTANT && index->value >= type->min && index->value <= type->max;
    struct value element =
        part_of(array, type->element,
                is_known ? ((int64_t)index->value - type->min) * type->element->doubles : -1);
    element.where = where;
    if (type->cells == 0) {
        element.expr = sequence(lowering, array.expr,
                                effects_of(lowering, plain_value(&type_integer, index, where)));
        return element;
    }
    struct array_shape shape = {type->min, (int32_t)type_length(type),
                                (int32_t)type->element->cells};
    element.expr =
        EXPR_NEW(lowering->network, (.kind = EXPR_ELEMENT, .array = shape, .where = where),
                 array.expr, index);
    return element;
}

struct value field_of(struct lowering *lowering, struct value record, const struct field *field)
{
    struct value value = part_of(record, field->type, field->first_double);
    value.expr =
        field->type->cells == 0
            ? effects_of(lowering, record)
            : EXPR_NEW(lowering->network, (.kind = EXPR_FIELD, .value = (int32_t)field->first_cell),
                       record.expr);
    return value;
}

static bool is_continuous(const struct type *type)
{
    return type->kind == TYPE_DOUBLE || type->kind == TYPE_CLOCK || type->kind == TYPE_CLOCK_TERM;
}

/* Gives both branches one type, and makes them places only if both are. */
static void unify(struct lowering *lowering, struct value *a, struct value *b)
{
    struct value *both[] = {a, b};
    if (a->is_place && b->is_place && has_type(lowering, *a, b->type)) {
        return;
    }
    bool has_double = is_continuous(a->type) || is_continuous(b->type);
    bool has_constraint = a->type->kind == TYPE_CONSTRAINT || b->type->kind == TYPE_CONSTRAINT;
    const struct type *type = a->type;
    if (type_is_integral(type)) {
        type = type->kind == TYPE_BOOLEAN && b->type->kind == TYPE_BOOLEAN ? &type_boolean
                                                                           : &type_integer;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        struct value value = *both[i];
        if (has_double) {
            *both[i] = double_value(lowering, as_double(lowering, value),
                                    effects_of(lowering, value), value.where);
        } else if (has_constraint || type->kind == TYPE_RATE) {
            *both[i] = plain_value(&type_constraint, as_formula(lowering, value), value.where);
        } else if (type_is_discrete(type)) {
            *both[i] = plain_value(type, convert(lowering, value, type), value.where);
        } else {
            require_match(lowering, value, type);
        }
    }
}

struct value choose(struct lowering *lowering, const struct expr *condition, struct value then,
                    struct value otherwise, struct span where)
{
    unify(lowering, &then, &otherwise);
    struct value result = expr_is(condition, 0) ? otherwise : then;
    result.where = where;
    if (condition->kind == EXPR_CONSTANT) {
        return result;
    }
    result.type = otherwise.type->qualifiers.is_urgent ? otherwise.type : then.type;
    result.doubles = NULL;
    result.owners |= otherwise.owners;
    result.is_const |= otherwise.is_const;
    result.is_widened &= otherwise.is_widened && then.type == otherwise.type;
    result.expr = EXPR_NEW(lowering->network, (.kind = EXPR_CONDITIONAL, .where = where), condition,
                           then.expr, otherwise.expr);
    if (result.type->kind == TYPE_DOUBLE) {
        result.expr = effects_of(lowering, result);
    }
    return result;
}
