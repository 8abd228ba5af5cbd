/* Binary operators, on integers, clocks, doubles and whole arrays and structs. */
#include "core/lang/uppaal/lower.h"

#include <math.h>

static bool involves_clock(struct value value)
{
    return value.type->kind == TYPE_CLOCK || value.type->kind == TYPE_CLOCK_TERM;
}

/* An integer expression, or a constant double without a fraction; or NULL. */
static const struct expr *as_whole_number(struct lowering *lowering, struct value value)
{
    if (type_is_integral(value.type)) {
        return load(lowering, value);
    }
    double number = as_double(lowering, value);
    if (number != trunc(number) || fabs(number) > INT32_MAX) {
        return NULL;
    }
    return sequence(lowering, value.expr, expr_constant(lowering->network, (int32_t)number));
}

bool as_clock_term(struct lowering *lowering, struct value value, struct value *term)
{
    *term = plain_value(&type_clock_term, nothing(lowering), value.where);
    if (value.type->kind == TYPE_CLOCK_TERM) {
        *term = value;
    } else if (value.type->kind == TYPE_CLOCK) {
        term->plus = load(lowering, value);
    } else {
        term->expr = as_whole_number(lowering, value);
    }
    return term->expr != NULL;
}

/* Adds or subtracts the clocks of `other`. Gives false if two would have the same sign. */
static bool merge_clocks(struct value *term, struct value other, bool subtracts)
{
    const struct expr *plus = subtracts ? other.minus : other.plus;
    const struct expr *minus = subtracts ? other.plus : other.minus;
    if ((term->plus && plus) || (term->minus && minus)) {
        return false;
    }
    term->plus = plus ? plus : term->plus;
    term->minus = minus ? minus : term->minus;
    return true;
}

static struct value compare_clocks(struct lowering *lowering, enum operation op, struct value left,
                                   const struct expr *right_offset, struct span where)
{
    struct network *network = lowering->network;
    const struct expr *zero = nothing(lowering);
    const struct expr *first = left.plus;
    const struct expr *second = left.minus ? left.minus : zero;
    const struct expr *bound = NULL;
    if (first) {
        bound = expr_binary(network, OP_SUBTRACT, right_offset, left.expr, where);
    } else {
        first = second;
        second = zero;
        op = comparison_mirrored(op);
        bound = expr_binary(network, OP_SUBTRACT, left.expr, right_offset, where);
    }
    const struct expr *test =
        first->kind == EXPR_CONSTANT && expr_is(second, first->value)
            ? expr_binary(network, op, zero, bound, where)
            : EXPR_NEW(network, (.kind = EXPR_CLOCK_TEST, .op = op, .where = where), first, second,
                       bound);
    return plain_value(&type_constraint, test, where);
}

/* Gives false if zones cannot express the result. */
static bool apply_to_clocks(struct lowering *lowering, enum operation op, struct value left,
                            struct value right, struct value *result)
{
    struct span where = result->where;
    struct value term;
    struct value other;
    if ((op != OP_ADD && op != OP_SUBTRACT && !operation_compares(op)) ||
        !as_clock_term(lowering, left, &term) || !as_clock_term(lowering, right, &other) ||
        !merge_clocks(&term, other, op != OP_ADD)) {
        return false;
    }
    if (operation_compares(op)) {
        *result = compare_clocks(lowering, op, term, other.expr, where);
    } else {
        term.expr = expr_binary(lowering->network, op, term.expr, other.expr, where);
        term.where = where;
        *result = term;
    }
    return true;
}

static double fold_doubles(enum operation op, double a, double b)
{
    switch (op) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_POWER:
        return pow(a, b);
    case OP_MINIMUM:
        return fmin(a, b);
    case OP_MAXIMUM:
        return fmax(a, b);
    default: {
        int32_t holds = 0;
        arithmetic_apply(op, (a > b) - (a < b), 0, &holds);
        return holds;
    }
    }
}

static struct value apply_to_doubles(struct lowering *lowering, enum operation op,
                                     struct value left, struct value right, struct span where)
{
    if (op == OP_REMAINDER || (op >= OP_SHIFT_LEFT && op <= OP_BIT_XOR)) {
        reject_type(lowering, type_is_integral(left.type) ? right : left, "an integer");
    }
    double a = as_double(lowering, left);
    double b = as_double(lowering, right);
    double number = isnan(a) || isnan(b) ? NAN : fold_doubles(op, a, b);
    const struct expr *effects = effects_of(lowering, left);
    effects = sequence(lowering, effects, effects_of(lowering, right));
    if (!operation_compares(op)) {
        return double_value(lowering, number, effects, where);
    }
    return plain_value(&type_boolean, whole_part(lowering, number, effects, where), where);
}

static struct value apply_to_rate(struct lowering *lowering, enum operation op, struct value rate,
                                  struct value speed, struct span where)
{
    if (op != OP_EQUAL) {
        reject(lowering, where, "a clock rate can only be set with ==, as in x' == 0");
    }
    const struct expr *number = as_whole_number(lowering, speed);
    const struct expr *expr = expr_constant(lowering->network, 1);
    if (rate.plus) {
        expr = number ? EXPR_NEW(lowering->network, (.kind = EXPR_CLOCK_RATE, .where = where),
                                 rate.plus, number)
                      : unsupported(lowering, nothing(lowering),
                                    "the rate of a clock is not an integer", where);
    }
    return plain_value(&type_constraint, expr, where);
}

/* == or != on scalars, arrays and structs. */
static struct value compare_whole(struct lowering *lowering, enum operation op, struct value left,
                                  struct value right, struct span where)
{
    struct network *network = lowering->network;
    require_match(lowering, right, left.type);
    if (left.type->holds_handles) {
        reject(lowering, where, "clocks and channels cannot be compared as a whole");
    }
    const struct expr *same = NULL;
    if (left.type->kind == TYPE_SCALAR) {
        same = expr_binary(network, OP_EQUAL, load(lowering, left), load(lowering, right), where);
    } else if (left.type->doubles > 0) {
        same = unsupported(lowering, nothing(lowering), depends_on_double, where);
    } else {
        same = EXPR_NEW(network, (.kind = EXPR_SAME, .cells = left.type->cells, .where = where),
                        left.expr, right.expr);
    }
    return plain_value(&type_boolean, op == OP_EQUAL ? same : expr_not(network, same), where);
}

static struct value apply_to_others(struct lowering *lowering, enum operation op, struct value left,
                                    struct value right, struct span where)
{
    enum type_kind a = left.type->kind;
    enum type_kind b = right.type->kind;
    if (a == TYPE_RATE || b == TYPE_RATE) {
        return a == TYPE_RATE ? apply_to_rate(lowering, op, left, right, where)
                              : apply_to_rate(lowering, op, right, left, where);
    }
    if (a == TYPE_CONSTRAINT && operation_compares(op)) {
        reject(lowering, where,
               "a clock constraint cannot be compared; for two bounds write a <= x && x <= b");
    }
    if ((op == OP_EQUAL || op == OP_NOT_EQUAL) &&
        (a == TYPE_SCALAR || type_is_aggregate(left.type))) {
        return compare_whole(lowering, op, left, right, where);
    }
    struct value result = {.where = where};
    if ((involves_clock(left) || involves_clock(right)) &&
        apply_to_clocks(lowering, op, left, right, &result)) {
        return result;
    }
    /* This also refuses whatever is not a number. */
    return apply_to_doubles(lowering, op, left, right, where);
}

struct value apply_operator(struct lowering *lowering, enum operation op, struct value left,
                            struct value right, struct span where)
{
    if (!type_is_integral(left.type) || !type_is_integral(right.type)) {
        return apply_to_others(lowering, op, left, right, where);
    }
    return plain_value(
        operation_compares(op) ? &type_boolean : &type_integer,
        expr_binary(lowering->network, op, load(lowering, left), load(lowering, right), where),
        where);
}
