/* The names that every model has. They stand in an outer scope, so a declaration hides them. */
#include "core/lang/uppaal/lower.h"

#include <float.h>
#include <math.h>

enum builtin_kind { GIVES_DOUBLE, GIVES_INTEGER, GIVES_BOOLEAN, BUILTIN_ABS, BUILTIN_DYNAMIC };

/* Without a C function, its result is unknown even for constant arguments. */
struct builtin {
    const char *name;
    size_t arity;
    double (*unary)(double);
    double (*binary)(double, double);
    enum builtin_kind kind;
};

#define UNARY(function) #function, 1, .unary = (function)
#define BINARY(function) #function, 2, .binary = (function)

static const struct builtin builtins[] = {
    {UNARY(fabs)},
    {UNARY(exp)},
    {UNARY(exp2)},
    {UNARY(expm1)},
    {UNARY(log)},
    {UNARY(log10)},
    {UNARY(log2)},
    {UNARY(log1p)},
    {UNARY(sqrt)},
    {UNARY(cbrt)},
    {UNARY(sin)},
    {UNARY(cos)},
    {UNARY(tan)},
    {UNARY(asin)},
    {UNARY(acos)},
    {UNARY(atan)},
    {UNARY(sinh)},
    {UNARY(cosh)},
    {UNARY(tanh)},
    {UNARY(asinh)},
    {UNARY(acosh)},
    {UNARY(atanh)},
    {UNARY(erf)},
    {UNARY(erfc)},
    {UNARY(tgamma)},
    {UNARY(lgamma)},
    {UNARY(ceil)},
    {UNARY(floor)},
    {UNARY(trunc)},
    {UNARY(round)},
    {UNARY(logb)},
    {BINARY(fmod)},
    {BINARY(fmax)},
    {BINARY(fmin)},
    {BINARY(fdim)},
    {BINARY(pow)},
    {BINARY(hypot)},
    {BINARY(atan2)},
    {BINARY(nextafter)},
    {BINARY(copysign)},
    {"ln", 1, .unary = log},
    {"ldexp", 2, .binary = scalb},
    {"fint", 1, trunc, .kind = GIVES_INTEGER},
    {"ilogb", 1, logb, .kind = GIVES_INTEGER},
    {"fpclassify", 1, .kind = GIVES_INTEGER},
    {"isfinite", 1, .kind = GIVES_BOOLEAN},
    {"isinf", 1, .kind = GIVES_BOOLEAN},
    {"isnan", 1, .kind = GIVES_BOOLEAN},
    {"isnormal", 1, .kind = GIVES_BOOLEAN},
    {"isunordered", 1, .kind = GIVES_BOOLEAN},
    {"signbit", 1, .kind = GIVES_BOOLEAN},
    {"fma", .arity = 3},
    {"random", .arity = 1},
    {"random_poisson", .arity = 1},
    {"random_arcsine", .arity = 2},
    {"random_beta", .arity = 2},
    {"random_gamma", .arity = 2},
    {"random_normal", .arity = 2},
    {"random_weibull", .arity = 2},
    {"random_tri", .arity = 3},
    {"abs", 1, .kind = BUILTIN_ABS},
    {"exit", .kind = BUILTIN_DYNAMIC},
    {"numOf", .kind = BUILTIN_DYNAMIC},
};

#define RANGE(low, high)                                                                           \
    &(const struct type)                                                                           \
    {                                                                                              \
        .kind = TYPE_INTEGER, .is_bounded = true, .min = (low), .max = (high), .cells = 1          \
    }

static const struct {
    const char *name;
    const struct type *type;
} types[] = {
    {"int", &type_integer},
    {"bool", &type_boolean},
    {"clock", &type_clock},
    {"chan", &type_channel},
    {"void", &type_void},
    {"double", &type_double},
    {"string", &type_double},
    {"int8_t", RANGE(INT8_MIN, INT8_MAX)},
    {"uint8_t", RANGE(0, UINT8_MAX)},
    {"int16_t", RANGE(INT16_MIN, INT16_MAX)},
    {"uint16_t", RANGE(0, UINT16_MAX)},
    {"int32_t", RANGE(INT32_MIN, INT32_MAX)},
};

#define INTEGER(name) #name, &type_integer, name
#define DOUBLE(name) #name, &type_double, name

static const struct {
    const char *name;
    const struct type *type;
    double number;
} constants[] = {
    {"false", &type_boolean, 0},
    {"true", &type_boolean, 1},
    {INTEGER(INT8_MIN)},
    {INTEGER(INT8_MAX)},
    {INTEGER(UINT8_MAX)},
    {INTEGER(INT16_MIN)},
    {INTEGER(INT16_MAX)},
    {INTEGER(UINT16_MAX)},
    {INTEGER(INT32_MIN)},
    {INTEGER(INT32_MAX)},
    {DOUBLE(FLT_MIN)},
    {DOUBLE(FLT_MAX)},
    {DOUBLE(DBL_MIN)},
    {DOUBLE(DBL_MAX)},
    {DOUBLE(M_PI)},
    {DOUBLE(M_PI_2)},
    {DOUBLE(M_PI_4)},
    {DOUBLE(M_E)},
    {DOUBLE(M_LOG2E)},
    {DOUBLE(M_LOG10E)},
    {DOUBLE(M_LN2)},
    {DOUBLE(M_LN10)},
    {DOUBLE(M_1_PI)},
    {DOUBLE(M_2_PI)},
    {DOUBLE(M_2_SQRTPI)},
    {DOUBLE(M_SQRT2)},
    {DOUBLE(M_SQRT1_2)},
};

static struct symbol *bind_builtin(struct query_scope *scope, const char *name,
                                   enum symbol_kind kind)
{
    return scope_bind(scope, names_get(&scope->names, name), kind);
}

void declare_builtins(struct query_scope *scope, struct network *network)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++) {
        bind_builtin(scope, builtins[i].name, SYMBOL_BUILTIN)->builtin = &builtins[i];
    }
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        bind_builtin(scope, types[i].name, SYMBOL_TYPE)->value.type = types[i].type;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++) {
        bool is_double = constants[i].type == &type_double;
        bind_builtin(scope, constants[i].name, SYMBOL_CONSTANT)->value = (struct value){
            .type = constants[i].type,
            .expr = expr_constant(network, is_double ? 0 : (int32_t)constants[i].number),
            .doubles = is_double ? &constants[i].number : NULL,
        };
    }
    bind_builtin(scope, "deadlock", SYMBOL_DEADLOCK);
    scope_enter(scope);
}

static struct value call_abs(struct lowering *lowering, struct node *call)
{
    /* A small operand is simply computed twice, which leaves its range plain to see. */
    enum { SMALL_DEPTH = 6 };
    struct network *network = lowering->network;
    struct span where = call->where;
    const struct expr *number = as_integer(lowering, lower(lowering, call->last));
    const struct expr *setup = nothing(lowering);
    if ((number->traits & TRAIT_EFFECT) || number->depth > SMALL_DEPTH) {
        struct type wide = type_integer;
        wide.qualifiers.is_const = true;
        const struct expr *copy = allocate(lowering, &wide, CELL_LOCAL, "abs", where).expr;
        setup = EXPR_NEW(network, (.kind = EXPR_STORE, .where = where), copy, number);
        number = expr_load(network, copy, where);
    }
    const struct expr *negated =
        expr_binary(network, OP_SUBTRACT, nothing(lowering), number, where);
    return plain_value(
        &type_integer,
        sequence(lowering, setup, expr_binary(network, OP_MAXIMUM, number, negated, where)), where);
}

struct value call_builtin(struct lowering *lowering, const struct builtin *builtin,
                          struct node *call)
{
    if (builtin->kind == BUILTIN_DYNAMIC) {
        return lower_dynamic(lowering, call);
    }
    check_argument_count(lowering, call, builtin->arity);
    if (builtin->kind == BUILTIN_ABS) {
        return call_abs(lowering, call);
    }
    const struct expr *effects = nothing(lowering);
    double first = NAN;
    double last = NAN;
    for (struct node *node = call->first->next; node; node = node->next) {
        struct value argument = lower(lowering, node);
        last = as_double(lowering, argument);
        first = node == call->first->next ? last : first;
        effects = sequence(lowering, effects, effects_of(lowering, argument));
    }
    double number = NAN;
    if (!isnan(first) && !isnan(last) && (builtin->unary || builtin->binary)) {
        number = builtin->unary ? builtin->unary(first) : builtin->binary(first, last);
    }
    if (builtin->kind == GIVES_DOUBLE) {
        return double_value(lowering, number, effects, call->where);
    }
    return plain_value(builtin->kind == GIVES_INTEGER ? &type_integer : &type_boolean,
                       whole_part(lowering, number, effects, call->where), call->where);
}
