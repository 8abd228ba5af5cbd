#include "core/lang/plc/lower.h"

/* Two values, and where they meet. */
struct pair {
    struct operand first, second;
    struct span where;
};

static struct operand scalar(struct lowering *self, struct operand operand, struct span where)
{
    if (!operand.type || !plc_is_scalar(operand.type)) {
        FAIL(self, where, "expected a single value, not %s",
             operand.type ? operand.type->name : "none");
    }
    return plc_value(self, operand);
}

struct range plc_literal_values(const struct lowering *self, struct operand literal)
{
    const struct term *term = &self->terms->items[literal.term];
    return term->kind == TERM_CONSTANT ? (struct range){term->value, term->value} : literal.choices;
}

static bool form_holds(enum form form, struct range values)
{
    return range_holds(form_range(form), values.low) && range_holds(form_range(form), values.high);
}

/* A literal that does not fit the other type takes the first that it does. */
static const struct plc_type *type_beside(struct lowering *self, struct operand operand,
                                          const struct plc_type *other)
{
    if (operand.type != &literal_type || other->is_literal) {
        return operand.type;
    }
    struct range values = plc_literal_values(self, operand);
    if (other->sort != SORT_INTEGER || form_holds(other->form, values)) {
        return other;
    }
    enum form form = FORM_I32;
    while (!form_holds(form, values)) {
        form++;
    }
    return plc_number_type(form);
}

static const struct plc_type *wider_integer(const struct plc_type *a, const struct plc_type *b)
{
    const struct plc_type *wide = a->form > b->form ? a : b;
    const struct plc_type *narrow = wide == a ? b : a;
    if (wide->form < FORM_I32 && !form_is_signed(wide->form) && form_is_signed(narrow->form)) {
        return plc_number_type(FORM_I32);
    }
    return wide->sort == SORT_INTEGER ? wide : plc_number_type(MAX(wide->form, FORM_I8));
}

const struct plc_type *plc_common_type(struct lowering *self, struct operand first,
                                       struct operand second, struct span where)
{
    const struct plc_type *a = type_beside(self, first, second.type);
    const struct plc_type *b = type_beside(self, second, first.type);
    bool are_numbers = a->sort != SORT_BOOL && a->sort != SORT_TIME && b->sort != SORT_BOOL &&
                       b->sort != SORT_TIME && plc_is_scalar(a) && plc_is_scalar(b);
    if (a == b || (a->original && a->original == b->original) || a->sort == SORT_OPAQUE ||
        b->sort == SORT_OPAQUE) {
        return b->sort == SORT_OPAQUE ? b : a;
    }
    if (are_numbers && (a->sort == SORT_REAL || b->sort == SORT_REAL)) {
        bool is_long =
            (a->form == FORM_LREAL && !a->is_literal) || (b->form == FORM_LREAL && !b->is_literal);
        return a->is_literal && b->is_literal ? &real_literal_type
                                              : plc_number_type(is_long ? FORM_LREAL : FORM_REAL);
    }
    if (are_numbers) {
        return wider_integer(a, b);
    }
    if (a->sort != b->sort || !plc_is_scalar(a)) {
        FAIL(self, where, "%s and %s do not go together; convert one of them", a->name, b->name);
    }
    return a->form > b->form ? a : b;
}

static const struct plc_type *computing_type(const struct plc_type *type)
{
    bool is_narrow =
        type->sort == SORT_ENUMERATION || (type->sort == SORT_INTEGER && type->form < FORM_I32);
    return is_narrow ? plc_number_type(MAX(type->form, FORM_I32)) : type;
}

static struct operand combine(struct lowering *self, enum term_kind kind,
                              const struct plc_type *type, struct pair pair)
{
    uint32_t first = plc_term(self, pair.first, type, pair.where);
    uint32_t second = plc_term(self, pair.second, type, pair.where);
    if (kind != TERM_DIVIDE && kind != TERM_REMAINDER) {
        return plc_operand(type, term_binary(self->terms, kind, type->form, first, second));
    }
    return plc_check(
        self, plc_operand(type, term_binary(self->terms, kind, type->form, first, second)),
        term_binary(self->terms, TERM_EQUAL, FORM_I64, second, TERM_FALSE), "division by zero");
}

static struct operand compare(struct lowering *self, const char *name, struct pair pair)
{
    struct terms *terms = self->terms;
    const struct plc_type *type = plc_common_type(self, pair.first, pair.second, pair.where);
    /* Whole numbers are compared as they are. */
    if (type->sort != SORT_BOOL && type->form < FORM_U64) {
        type = type->sort == SORT_TIME ? &age_type : plc_number_type(FORM_I64);
    }
    uint32_t first = plc_term(self, pair.first, type, pair.where);
    uint32_t second = plc_term(self, pair.second, type, pair.where);
    uint32_t low = is_among(name, "GT GE") ? second : first;
    uint32_t high = is_among(name, "GT GE") ? first : second;
    uint32_t result = 0;
    if (is_among(name, "EQ NE")) {
        result = term_binary(terms, TERM_EQUAL, type->form, first, second);
        result = same_name(name, "NE") ? term_not(terms, result) : result;
    } else if (is_among(name, "LT GT")) {
        result = term_binary(terms, TERM_LESS, type->form, low, high);
    } else if (type->sort == SORT_REAL) {
        result = term_or(terms, term_binary(terms, TERM_LESS, type->form, low, high),
                         term_binary(terms, TERM_EQUAL, type->form, low, high));
    } else {
        result = term_not(terms, term_binary(terms, TERM_LESS, type->form, high, low));
    }
    return plc_operand(&bool_type, result);
}

static struct operand logic(struct lowering *self, const char *name, struct pair pair)
{
    const struct plc_type *type = plc_common_type(self, pair.first, pair.second, pair.where);
    if (type->sort == SORT_BOOL) {
        return same_name(name, "XOR")
                   ? compare(self, "NE", pair)
                   : combine(self, same_name(name, "OR") ? TERM_OR : TERM_AND, type, pair);
    }
    if (type->sort != SORT_INTEGER) {
        FAIL(self, pair.where, "%s does not take %s", name, type->name);
    }
    return combine(self,
                   same_name(name, "OR")    ? TERM_BIT_OR
                   : same_name(name, "XOR") ? TERM_BIT_XOR
                                            : TERM_BIT_AND,
                   type, pair);
}

/* A duration times or over a number. */
static struct operand scale(struct lowering *self, enum term_kind kind, struct pair pair)
{
    bool is_first = pair.first.type->sort == SORT_TIME;
    struct operand time = is_first ? pair.first : pair.second;
    struct operand factor = is_first ? pair.second : pair.first;
    if (!is_first && kind == TERM_DIVIDE) {
        FAIL(self, pair.where, "a number cannot be divided by a duration");
    }
    const struct plc_type *type =
        plc_number_type(factor.type->sort == SORT_REAL ? FORM_LREAL : FORM_I64);
    struct operand ticks = plc_operand(plc_number_type(FORM_I64), time.term);
    uint32_t term = combine(self, kind, type, (struct pair){ticks, factor, pair.where}).term;
    return plc_operand(time.type, term_convert(self->terms, type->form, time.type->form, term));
}

static struct operand arithmetic(struct lowering *self, const char *name, struct pair pair)
{
    static const char *const names[] = {"ADD", "SUB", "MUL", "DIV", "MOD", "EXPT", "MIN", "MAX"};
    enum term_kind kind = TERM_ADD;
    while (kind < TERM_MAXIMUM && !same_name(name, names[kind - TERM_ADD])) {
        kind++;
    }
    bool has_time = pair.first.type->sort == SORT_TIME || pair.second.type->sort == SORT_TIME;
    if (has_time && (kind == TERM_MULTIPLY || kind == TERM_DIVIDE)) {
        return scale(self, kind, pair);
    }
    const struct plc_type *type = plc_common_type(self, pair.first, pair.second, pair.where);
    if (kind >= TERM_MINIMUM) {
        return combine(self, kind, type, pair);
    }
    if (type->sort == SORT_BOOL || (type->sort == SORT_REAL && kind == TERM_REMAINDER)) {
        FAIL(self, pair.where, "%s does not take %s", name, type->name);
    }
    if (kind == TERM_POWER) {
        return combine(self, kind, type->sort == SORT_REAL ? type : plc_number_type(FORM_LREAL),
                       pair);
    }
    return combine(self, kind, computing_type(type), pair);
}

/* Beside a WORD, NOT 16#F is 16#FFF0 and not -16. */
static struct operand fit_mask(struct lowering *self, struct operand operand,
                               const struct plc_type *other)
{
    const struct term *term = &self->terms->items[operand.term];
    if (!operand.is_mask || !other || other->sort != SORT_INTEGER || other->is_literal ||
        term->kind != TERM_CONSTANT || !range_holds(form_range(other->form), ~term->value)) {
        return operand;
    }
    return plc_operand(other, term_convert(self->terms, FORM_I64, other->form, operand.term));
}

struct operand plc_operate(struct lowering *self, const char *name, struct operand first,
                           struct operand second, struct span where)
{
    bool has_mask = first.is_mask || second.is_mask;
    struct pair pair = {.where = where};
    pair.first = scalar(self, fit_mask(self, first, second.type), where);
    pair.second = scalar(self, fit_mask(self, second, first.type), where);
    if (pair.first.type->sort == SORT_OPAQUE || pair.second.type->sort == SORT_OPAQUE) {
        return pair.first.type->sort == SORT_OPAQUE ? pair.first : pair.second;
    }
    if (is_among(name, "EQ NE LT LE GT GE")) {
        return compare(self, name, pair);
    }
    if (!is_among(name, "AND OR XOR")) {
        return arithmetic(self, name, pair);
    }
    struct operand result = logic(self, name, pair);
    result.is_mask = has_mask && result.type->is_literal;
    return result;
}

struct operand plc_invert(struct lowering *self, struct operand operand, struct span where)
{
    operand = scalar(self, operand, where);
    if (operand.type->sort == SORT_BOOL) {
        return plc_operand(&bool_type, term_not(self->terms, operand.term));
    }
    uint32_t ones =
        term_convert(self->terms, FORM_I64, operand.type->form, term_constant(self->terms, -1));
    struct operand result =
        plc_operate(self, "XOR", operand, plc_operand(operand.type, ones), where);
    result.is_mask = result.type->is_literal;
    return result;
}

struct operand plc_negate(struct lowering *self, struct operand operand, struct span where)
{
    return plc_operate(self, "SUB", plc_integer(self, 0), operand, where);
}
