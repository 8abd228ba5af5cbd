/* The standard functions. Their results wrap to the type of their operands. */
#include "core/lang/plc/lower.h"

#include <string.h>

struct application {
    const char *name;
    const struct operand *operands;
    size_t count;
    struct span where;
};

static struct operand converted(struct lowering *self, struct operand operand,
                                const struct plc_type *type, struct span where)
{
    return plc_operand(type, plc_term(self, operand, type, where));
}

static struct operand folded(struct lowering *self, const struct application *call)
{
    static const char *const synonyms[][2] = {{"ADD_TIME", "ADD"}, {"SUB_TIME", "SUB"},
                                              {"MULTIME", "MUL"},  {"MUL_TIME", "MUL"},
                                              {"DIVTIME", "DIV"},  {"DIV_TIME", "DIV"}};
    const char *name = call->name;
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++) {
        name = same_name(name, synonyms[i][0]) ? synonyms[i][1] : name;
    }
    struct operand result = call->operands[0];
    for (size_t i = 1; i < call->count; i++) {
        struct operand next = plc_operate(self, name, result, call->operands[i], call->where);
        if (next.type->sort == SORT_INTEGER) {
            next =
                converted(self, next, plc_common_type(self, result, call->operands[i], call->where),
                          call->where);
        }
        result = plc_save(self, next);
    }
    return result;
}

static struct operand chained(struct lowering *self, const struct application *call)
{
    struct operand result = plc_operand(&bool_type, TERM_TRUE);
    for (size_t i = 1; i < call->count; i++) {
        struct operand link =
            plc_operate(self, call->name, call->operands[i - 1], call->operands[i], call->where);
        result = plc_save(self, plc_operate(self, "AND", result, link, call->where));
    }
    return result;
}

static struct operand moved(struct lowering *self G_GNUC_UNUSED, const struct application *call)
{
    return call->operands[0];
}

static struct operand inverted(struct lowering *self, const struct application *call)
{
    return plc_invert(self, call->operands[0], call->where);
}

static struct operand absolute(struct lowering *self, const struct application *call)
{
    struct operand value = call->operands[0];
    const struct plc_type *type = value.type;
    uint32_t is_negative = plc_operate(self, "LT", value, plc_integer(self, 0), call->where).term;
    uint32_t negated = plc_term(self, plc_negate(self, value, call->where), type, call->where);
    return plc_operand(type, term_if(self->terms, type->form, is_negative, negated, value.term));
}

static struct operand limited(struct lowering *self, const struct application *call)
{
    struct operand raised =
        plc_operate(self, "MAX", call->operands[1], call->operands[0], call->where);
    return plc_operate(self, "MIN", raised, call->operands[2], call->where);
}

/* SEL and MUX. */
static struct operand chosen(struct lowering *self, const struct application *call)
{
    struct terms *terms = self->terms;
    const struct operand *choices = call->operands + 1;
    size_t count = call->count - 1;
    struct operand result = choices[count - 1];
    if (!plc_is_scalar(result.type)) {
        return plc_unknown(self, call->where,
                           "a choice among arrays or structures is not supported");
    }
    bool is_binary = same_name(call->name, "SEL");
    uint32_t index = plc_term(
        self, call->operands[0],
        is_binary || call->operands[0].type->sort == SORT_BOOL ? &bool_type : &literal_type,
        call->where);
    for (size_t i = count - 1; i-- > 0;) {
        const struct plc_type *type = plc_common_type(self, choices[i], result, call->where);
        uint32_t is_chosen = term_binary(terms, TERM_EQUAL, is_binary ? FORM_BOOL : FORM_I64, index,
                                         term_constant(terms, (int64_t)i));
        uint32_t then = plc_term(self, choices[i], type, call->where);
        uint32_t otherwise = plc_term(self, result, type, call->where);
        struct range both =
            range_join(plc_literal_values(self, choices[i]), plc_literal_values(self, result));
        result = plc_save(
            self, plc_operand(type, term_if(terms, type->form, is_chosen, then, otherwise)));
        result.choices = both;
    }
    uint32_t fits = term_and(
        terms, term_not(terms, term_binary(terms, TERM_LESS, FORM_I64, index, TERM_FALSE)),
        term_binary(terms, TERM_LESS, FORM_I64, index, term_constant(terms, (int64_t)count)));
    return is_binary ? result
                     : plc_check(self, result, term_not(terms, fits), "MUX has no such input");
}

static struct operand shifted(struct lowering *self, const struct application *call)
{
    struct terms *terms = self->terms;
    const struct plc_type *type = call->operands[0].type;
    if (type == &literal_type && is_among(call->name, "ROL ROR")) {
        return plc_unknown(
            self, call->where,
            "rotating a value of no known width is not supported; give its type, as in BYTE#16#81");
    }
    if (type == &literal_type) {
        bool is_long = plc_literal_values(self, call->operands[0]).high > UINT32_MAX;
        type = plc_number_type(is_long ? FORM_U64 : FORM_U32);
    }
    if (type->sort != SORT_INTEGER) {
        FAIL(self, call->where, "%s does not take %s", call->name, type->name);
    }
    if (same_name(call->name, "SHR") && form_is_signed(type->form)) {
        return plc_unknown(self, call->where,
                           "runtimes differ on SHR of a signed type, so it is not supported");
    }
    uint32_t bits = plc_term(self, call->operands[0], type, call->where);
    uint32_t count = plc_term(self, call->operands[1], &literal_type, call->where);
    bool is_left = is_among(call->name, "SHL ROL");
    enum term_kind ways[] = {TERM_SHIFT_RIGHT, TERM_SHIFT_LEFT};
    if (is_among(call->name, "SHL SHR")) {
        return plc_operand(type, term_binary(terms, ways[is_left], type->form, bits, count));
    }
    int64_t width = form_bits(type->form);
    count = term_binary(terms, TERM_BIT_AND, FORM_I64, count, term_constant(terms, width - 1));
    uint32_t rest = term_binary(terms, TERM_SUBTRACT, FORM_I64, term_constant(terms, width), count);
    return plc_operand(type,
                       term_binary(terms, TERM_BIT_OR, type->form,
                                   term_binary(terms, ways[is_left], type->form, bits, count),
                                   term_binary(terms, ways[!is_left], type->form, bits, rest)));
}

static uint32_t math_term(struct lowering *self, enum math math, enum form form, uint32_t term)
{
    return term_make(self->terms, (struct term){TERM_MATH, form, {term}, math});
}

static struct operand real_function(struct lowering *self, const struct application *call)
{
    static const char *const names[] = {"SQRT", "LN",  "LOG",  "EXP",  "SIN",
                                        "COS",  "TAN", "ASIN", "ACOS", "ATAN"};
    const struct plc_type *type = call->operands[0].type;
    type = type->sort == SORT_REAL ? type : plc_number_type(FORM_REAL);
    uint32_t term = plc_term(self, call->operands[0], type, call->where);
    for (enum math math = MATH_SQRT; math <= MATH_ATAN; math++) {
        if (same_name(call->name, names[math - MATH_SQRT])) {
            return plc_operand(type, math_term(self, math, type->form, term));
        }
    }
    enum form whole = same_name(call->name, "TRUNC") ? FORM_I32 : FORM_I16;
    return plc_operand(plc_number_type(whole), term_convert(self->terms, type->form, whole, term));
}

static const struct standard_function {
    const char *names;
    size_t least, most; /* operands */
    struct operand (*apply)(struct lowering *self, const struct application *call);
} functions[] = {
    {"ADD MUL AND OR XOR MIN MAX", 2, SIZE_MAX, folded},
    {"SUB DIV MOD EXPT ADD_TIME SUB_TIME MULTIME MUL_TIME DIVTIME DIV_TIME", 2, 2, folded},
    {"EQ LT LE GT GE", 2, SIZE_MAX, chained},
    {"NE", 2, 2, chained},
    {"MOVE", 1, 1, moved},
    {"NOT", 1, 1, inverted},
    {"ABS", 1, 1, absolute},
    {"LIMIT", 3, 3, limited},
    {"SEL", 3, 3, chosen},
    {"MUX", 2, SIZE_MAX, chosen},
    {"SHL SHR ROL ROR", 2, 2, shifted},
    {"SQRT LN LOG EXP SIN COS TAN ASIN ACOS ATAN TRUNC TRUNC_INT", 1, 1, real_function},
};

/* The source is NULL in TO_INT. */
struct conversion {
    const struct plc_type *source, *target;
};

static struct conversion conversion_named(const struct lowering *self, const char *name)
{
    const char *middle = strcasestr(name, "TO_");
    if (!middle || strcasestr(name, "LTIME") || (middle > name && middle[-1] != '_')) {
        return (struct conversion){0};
    }
    g_autofree char *first = g_strndup(name, middle > name ? (size_t)(middle - name) - 1 : 0);
    const struct plc_type *source = plc_elementary_type(self, first);
    return (struct conversion){
        source, source || middle == name ? plc_elementary_type(self, middle + 3) : NULL};
}

/* As a number, a duration is milliseconds in CODESYS and seconds in matiec. */
static struct operand rescaled(struct lowering *self, enum term_kind kind, struct operand operand)
{
    enum form form = operand.type->sort == SORT_REAL ? FORM_LREAL : FORM_I64;
    int64_t ticks = (self->is_codesys ? 1000 : 1000000) / self->program->tick;
    uint32_t factor = term_convert(self->terms, FORM_I64, form, term_constant(self->terms, ticks));
    return plc_operand(plc_number_type(form),
                       ticks == 1 ? operand.term
                                  : term_binary(self->terms, kind, form, operand.term, factor));
}

static struct operand convert(struct lowering *self, const struct application *call)
{
    struct terms *terms = self->terms;
    struct conversion types = conversion_named(self, call->name);
    const struct plc_type *target = types.target;
    g_assert(target);
    struct operand value = call->operands[0];
    value = converted(self, value, types.source ? types.source : value.type, call->where);
    if (target->sort == SORT_BOOL) {
        return plc_operand(target, term_not(terms, term_binary(terms, TERM_EQUAL, FORM_I64,
                                                               value.term, TERM_FALSE)));
    }
    if (value.type->sort == SORT_TIME && target->sort != SORT_TIME) {
        enum form form = target->sort == SORT_REAL ? FORM_LREAL : FORM_I64;
        value = rescaled(
            self, TERM_DIVIDE,
            plc_operand(plc_number_type(form), term_convert(terms, FORM_I64, form, value.term)));
    } else if (value.type->sort != SORT_TIME && target->sort == SORT_TIME) {
        value = rescaled(self, TERM_MULTIPLY, value);
    }
    if (value.type->sort == SORT_REAL && target->sort != SORT_REAL) {
        value.term = math_term(self, self->is_codesys ? MATH_ROUND_AWAY : MATH_ROUND_EVEN,
                               value.type->form, value.term);
    }
    return plc_operand(target, term_convert(terms, value.type->form, target->form, value.term));
}

static const struct standard_function *function_named(const struct lowering *self, const char *name)
{
    static const struct standard_function any_conversion = {"", 1, 1, convert};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (is_among(name, functions[i].names)) {
            return &functions[i];
        }
    }
    return conversion_named(self, name).target ? &any_conversion : NULL;
}

bool plc_is_function(const struct lowering *self, const char *name)
{
    return function_named(self, name) != NULL;
}

struct operand plc_apply(struct lowering *self, const char *name, const struct operand *operands,
                         size_t count, struct span where)
{
    const struct standard_function *function = function_named(self, name);
    if (count < function->least || count > function->most) {
        FAIL(self, where, "%s takes %s%zu input%s, not %zu", name,
             function->most > function->least ? "at least " : "", function->least,
             function->least == 1 ? "" : "s", count);
    }
    for (size_t i = 0; i < count; i++) {
        if (!operands[i].type) {
            FAIL(self, where, "input %zu of %s gives no value", i + 1, name);
        }
        if (operands[i].type->sort == SORT_OPAQUE) {
            return operands[i];
        }
    }
    return function->apply(self, &(struct application){name, operands, count, where});
}
