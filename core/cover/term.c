#include "core/cover/term.h"

#include <math.h>
#include <string.h>

static guint hash_term(const void *key)
{
    const struct term *term = key;
    uint64_t hash = term->value * 31 + term->operation.code +
                    ((uint64_t)term->operation.detail << 6) +
                    ((uint64_t)term->operation.width << 12);
    const struct term *operands[] = {term->a, term->b, term->c};
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++) {
        hash = (hash ^ (operands[i] ? operands[i]->number : 0)) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return (guint)(hash >> 32);
}

static gboolean is_same_term(const void *first, const void *second)
{
    const struct term *x = first;
    const struct term *y = second;
    return memcmp(&x->operation, &y->operation, sizeof x->operation) == 0 && x->a == y->a &&
           x->b == y->b && x->c == y->c && x->value == y->value;
}

static struct term *add_term(struct terms *terms, struct term wanted)
{
    wanted.number = terms->all->len;
    struct term *term = pool_copy(terms->pool, &wanted, sizeof wanted);
    g_ptr_array_add(terms->all, term);
    return term;
}

static struct range range_for(const struct term *term)
{
    struct operation operation = term->operation;
    if (operation.code == OP_CONSTANT) {
        return range_of(term->value, operation.width);
    }
    if (operation.code == OP_SELECT) {
        return range_join(&term->b->range, &term->c->range);
    }
    operation.code = operation.code == OP_OFFSET ? OP_ADD : operation.code;
    struct range range =
        range_apply(operation, &term->a->range, &term->b->range, term->a == term->b);
    return range_is_empty(&range) ? range_full(operation.width) : range;
}

uint64_t term_evaluate(const struct term *term, uint64_t a, uint64_t b, uint64_t c)
{
    struct operation operation = term->operation;
    operation.code = operation.code == OP_OFFSET ? OP_ADD : operation.code;
    if (opcode_is_pure(operation.code)) {
        return operation_apply(operation, a, b);
    }
    return operation.code != OP_SELECT ? term->value : a ? b : c;
}

static uint64_t sample_of(const struct term *term)
{
    return term ? term->sample : 0;
}

static const struct term *intern(struct terms *terms, struct term wanted)
{
    struct term *term = g_hash_table_lookup(terms->known, &wanted);
    if (term) {
        return term;
    }
    wanted.range = range_for(&wanted);
    wanted.sample =
        term_evaluate(&wanted, sample_of(wanted.a), sample_of(wanted.b), sample_of(wanted.c));
    if (wanted.operation.code != OP_CONSTANT && range_is_single(&wanted.range)) {
        return term_constant(terms, wanted.range.low, wanted.operation.width);
    }
    term = add_term(terms, wanted);
    g_hash_table_add(terms->known, term);
    return term;
}

struct terms terms_new(void)
{
    struct terms terms = {pool_new(), g_hash_table_new(hash_term, is_same_term), g_ptr_array_new(),
                          NULL, NULL};
    terms.no = term_constant(&terms, 0, 1);
    terms.yes = term_constant(&terms, 1, 1);
    return terms;
}

void terms_clear(struct terms *terms)
{
    g_hash_table_unref(terms->known);
    g_ptr_array_unref(terms->all);
    pool_free(terms->pool);
}

const struct term *term_constant(struct terms *terms, uint64_t value, unsigned width)
{
    return intern(terms,
                  (struct term){{OP_CONSTANT, width, width, 0}, .value = value & bits_mask(width)});
}

struct term *term_variable(struct terms *terms, unsigned width, uint64_t origin)
{
    return add_term(
        terms,
        (struct term){{OP_VARIABLE, width, width, 0}, .value = origin, .range = range_full(width)});
}

static bool is(const struct term *term, enum opcode code)
{
    return term->operation.code == code;
}

static bool equals(const struct term *term, uint64_t value)
{
    return term_is_constant(term) && term->value == (value & bits_mask(term_width(term)));
}

static bool is_negation(const struct term *a, const struct term *b)
{
    return is(a, OP_XOR) && a->a == b && equals(a->b, UINT64_MAX);
}

static const struct term *simplify_extract(struct terms *terms, const struct term *a,
                                           unsigned lowest, unsigned width)
{
    if (width == term_width(a)) {
        return a;
    }
    if (is(a, OP_EXTRACT)) {
        return term_extract(terms, a->a, lowest + a->operation.detail, width);
    }
    bool extends = is(a, OP_ZEXT) || is(a, OP_SEXT);
    const struct term *low = is(a, OP_CONCAT) ? a->b : a->a;
    if ((extends || is(a, OP_CONCAT)) && lowest + width <= term_width(low)) {
        return term_extract(terms, low, lowest, width);
    }
    if (is(a, OP_CONCAT) && lowest >= term_width(a->b)) {
        return term_extract(terms, a->a, lowest - term_width(a->b), width);
    }
    if (extends && lowest == 0) {
        return term_apply(terms, (struct operation){a->operation.code, width, a->operation.from, 0},
                          low, low);
    }
    return NULL;
}

static const struct term *simplify_concat(struct terms *terms, const struct term *high,
                                          const struct term *low)
{
    if (is(high, OP_EXTRACT) && is(low, OP_EXTRACT) && high->a == low->a &&
        high->operation.detail == low->operation.detail + term_width(low)) {
        return term_extract(terms, low->a, low->operation.detail,
                            term_width(high) + term_width(low));
    }
    if (is(high, OP_SELECT) && is(low, OP_SELECT) && high->a == low->a) {
        return term_select(terms, high->a, term_concat(terms, high->b, low->b),
                           term_concat(terms, high->c, low->c));
    }
    return NULL;
}

/* A term as a base and a constant that is added to it. */
static const struct term *without_addend(const struct term *term, uint64_t *addend)
{
    bool has_addend = (is(term, OP_ADD) || is(term, OP_OFFSET)) && term_is_constant(term->b);
    *addend = has_addend ? term->b->value : 0;
    return has_addend ? term->a : term;
}

static const struct term *simplify_difference(struct terms *terms, enum opcode code,
                                              const struct term *a, const struct term *b)
{
    uint64_t x = 0;
    uint64_t y = 0;
    const struct term *zero = term_constant(terms, 0, term_width(a));
    if (without_addend(a, &x) == without_addend(b, &y)) {
        return term_with(terms, code, term_constant(terms, x, term_width(a)), y);
    }
    if ((is(a, OP_OFFSET) ? a->a : a) == (is(b, OP_OFFSET) ? b->a : b)) {
        return term_binary(terms, code, is(a, OP_OFFSET) ? a->b : zero,
                           is(b, OP_OFFSET) ? b->b : zero);
    }
    if (!term_is_constant(b)) {
        return NULL;
    }
    if (code == OP_SUB) {
        return term_with(terms, OP_ADD, a, -b->value);
    }
    if (x != 0) {
        return term_with(terms, OP_EQ, a->a, b->value - x);
    }
    if (term_width(a) == 1) {
        return b->value ? a : term_not(terms, a);
    }
    if (is(a, OP_ZEXT) && b->value <= a->range.high) {
        return term_with(terms, OP_EQ, a->a, b->value);
    }
    if (is(a, OP_SELECT) && term_is_constant(a->b) && term_is_constant(a->c)) {
        return term_select(terms, a->a, term_binary(terms, OP_EQ, a->b, b),
                           term_binary(terms, OP_EQ, a->c, b));
    }
    return NULL;
}

/* C divides in int what was a byte, and a divider's cost is the square of its width. */
static const struct term *narrow_division(struct terms *terms, enum opcode code,
                                          const struct term *a, const struct term *b)
{
    unsigned width = MAX(g_bit_storage(a->range.high | b->range.high), 2);
    if (width >= term_width(a)) {
        return NULL;
    }
    const struct term *narrow =
        term_binary(terms, code <= OP_SDIV ? OP_UDIV : OP_UREM, term_resize(terms, a, width),
                    term_resize(terms, b, width));
    return term_resize(terms, narrow, term_width(a));
}

static const struct term *simplify(struct terms *terms, struct operation operation,
                                   const struct term *a, const struct term *b)
{
    switch (operation.code) {
    case OP_OFFSET:
    case OP_ADD:
    case OP_XOR:
        if (is(a, operation.code) &&
            (is(a, OP_OFFSET) || (term_is_constant(a->b) && term_is_constant(b)))) {
            return term_binary(terms, operation.code, a->a,
                               term_binary(terms, is(a, OP_XOR) ? OP_XOR : OP_ADD, a->b, b));
        }
        return equals(b, 0) ? a : NULL;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return equals(b, 0) ? a : NULL;
    case OP_MUL:
        return equals(b, 1) ? a : NULL;
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM:
        return narrow_division(terms, operation.code, a, b);
    case OP_AND:
    case OP_OR: {
        uint64_t neutral = operation.code == OP_AND ? UINT64_MAX : 0;
        if (is_negation(a, b) || is_negation(b, a)) {
            return term_constant(terms, ~neutral, operation.width);
        }
        return a == b || equals(b, neutral) ? a : NULL;
    }
    case OP_SUB:
    case OP_EQ:
        return simplify_difference(terms, operation.code, a, b);
    case OP_NE:
        return term_not(terms, term_binary(terms, OP_EQ, a, b));
    case OP_ULE:
    case OP_SLE:
        return term_not(terms, term_binary(terms, operation.code - 1, b, a));
    case OP_ULT:
    case OP_SLT:
        return a == b ? terms->no : NULL;
    case OP_ZEXT:
        return operation.width == term_width(a) ? a
               : is(a, OP_ZEXT)                 ? term_resize(terms, a->a, operation.width)
                                                : NULL;
    case OP_EXTRACT:
        return simplify_extract(terms, a, operation.detail, operation.width);
    case OP_CONCAT:
        return simplify_concat(terms, a, b);
    default:
        return NULL;
    }
}

const struct term *term_apply(struct terms *terms, struct operation operation, const struct term *a,
                              const struct term *b)
{
    unsigned code = operation.code;
    /* A term is shared with places where the same operation may wrap. */
    operation.detail = code <= OP_MUL ? 0 : operation.detail;
    bool commutes = code == OP_ADD || code == OP_MUL || (code >= OP_AND && code <= OP_NE);
    if (commutes && (term_is_constant(a) != term_is_constant(b) ? term_is_constant(a)
                                                                : a->number > b->number)) {
        return term_apply(terms, operation, b, a);
    }
    const struct term *simpler =
        term_is_constant(a) && term_is_constant(b) ? NULL : simplify(terms, operation, a, b);
    return simpler ? simpler : intern(terms, (struct term){operation, .a = a, .b = b});
}

const struct term *term_binary(struct terms *terms, enum opcode code, const struct term *a,
                               const struct term *b)
{
    struct operation operation = {code, opcode_compares(code) ? 1 : term_width(a), term_width(a),
                                  0};
    return term_apply(terms, operation, a, b);
}

const struct term *term_with(struct terms *terms, enum opcode code, const struct term *a,
                             uint64_t b)
{
    return term_binary(terms, code, a, term_constant(terms, b, term_width(a)));
}

const struct term *term_not(struct terms *terms, const struct term *a)
{
    return term_binary(terms, OP_XOR, a, terms->yes);
}

const struct term *term_select(struct terms *terms, const struct term *condition,
                               const struct term *a, const struct term *b)
{
    if (term_is_constant(condition) || a == b) {
        return condition == terms->yes ? a : b;
    }
    if (is_negation(condition, condition->a)) {
        return term_select(terms, condition->a, b, a);
    }
    if (term_width(a) == 1 && (term_is_constant(a) || term_is_constant(b))) {
        return term_binary(terms, OP_OR, term_binary(terms, OP_AND, condition, a),
                           term_binary(terms, OP_AND, term_not(terms, condition), b));
    }
    a = is(a, OP_SELECT) && a->a == condition ? a->b : a;
    b = is(b, OP_SELECT) && b->a == condition ? b->c : b;
    return intern(terms,
                  (struct term){{OP_SELECT, term_width(a), 1, 0}, .a = condition, .b = a, .c = b});
}

const struct term *term_extract(struct terms *terms, const struct term *a, unsigned lowest,
                                unsigned width)
{
    return term_apply(terms, (struct operation){OP_EXTRACT, width, term_width(a), lowest}, a, a);
}

const struct term *term_concat(struct terms *terms, const struct term *high, const struct term *low)
{
    struct operation operation = {OP_CONCAT, term_width(high) + term_width(low), term_width(high),
                                  0};
    return term_apply(terms, operation, high, low);
}

const struct term *term_resize(struct terms *terms, const struct term *a, unsigned width)
{
    return term_apply(
        terms,
        (struct operation){width < term_width(a) ? OP_EXTRACT : OP_ZEXT, width, term_width(a), 0},
        a, a);
}

static const struct term *float_within(struct terms *terms, const struct term *a,
                                       const struct range *range)
{
    unsigned width = term_width(a);
    unsigned same = ORDER_EQUAL | (range->may_be_nan ? ORDER_NONE : 0);
    if ((width != 32 && width != 64) || (range->below == -INFINITY && range->above == INFINITY)) {
        return terms->yes;
    }
    return term_binary(
        terms, OP_AND,
        term_apply(terms, (struct operation){OP_FCOMPARE, 1, width, same | ORDER_GREATER}, a,
                   term_constant(terms, bits_from_real(range->below, width), width)),
        term_apply(terms, (struct operation){OP_FCOMPARE, 1, width, same | ORDER_LESS}, a,
                   term_constant(terms, bits_from_real(range->above, width), width)));
}

const struct term *term_within(struct terms *terms, const struct term *a, const struct range *range)
{
    if (range->width != term_width(a)) {
        return range_is_empty(range) ? terms->no : terms->yes;
    }
    /* Small integers have a narrow float view too, which says nothing new and is dear. */
    bool is_real = range->high - range->low > bits_mask(range->width) >> 8 &&
                   (fabs(range->below) > 1e-30 || fabs(range->above) > 1e-30);
    const struct term *parts[] = {
        term_with(terms, OP_ULE, term_with(terms, OP_SUB, a, range->low), range->high - range->low),
        term_with(terms, OP_ULE, term_with(terms, OP_SUB, a, (uint64_t)range->least),
                  (uint64_t)range->most - (uint64_t)range->least),
        term_with(terms, OP_EQ, term_with(terms, OP_AND, a, range->zeros | range->ones),
                  range->ones),
        is_real ? float_within(terms, a, range) : terms->yes};
    const struct term *all = terms->yes;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        all = term_binary(terms, OP_AND, all, parts[i]);
    }
    return all;
}

bool *terms_cone(const struct terms *terms, const struct term *root)
{
    bool *cone = ZEROED(bool, terms->all->len);
    cone[root->number] = true;
    for (uint32_t i = root->number; i > 0; i--) {
        const struct term *term = terms->all->pdata[i];
        const struct term *operands[] = {term->a, term->b, term->c};
        for (size_t k = 0; cone[i] && k < G_N_ELEMENTS(operands) && operands[k]; k++) {
            cone[operands[k]->number] = true;
        }
    }
    return cone;
}
