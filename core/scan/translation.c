#include "core/scan/translation.h"

/* A deeper expression goes into a local. */
enum { MAX_DEPTH = 24 };

const struct expr *load_of(struct network *network, uint32_t cell)
{
    return expr_load(network, expr_cell(network, cell), (struct span){0});
}

const struct expr *store_to(struct network *network, uint32_t cell, const struct expr *value)
{
    return EXPR_NEW(network, (.kind = EXPR_STORE), expr_cell(network, cell), value);
}

static const struct expr *with(struct network *network, enum operation op, const struct expr *left,
                               int32_t right)
{
    return expr_binary(network, op, left, expr_constant(network, right), (struct span){0});
}

static const struct expr *choice(struct network *network, const struct expr *condition,
                                 const struct expr *then, const struct expr *otherwise)
{
    return EXPR_NEW(network, (.kind = EXPR_CONDITIONAL), condition, then, otherwise);
}

static const struct expr *wrapped(struct network *network, enum form form, const struct expr *value)
{
    int32_t mask = (1 << form_bits(form)) - 1;
    int32_t half = mask / 2 + 1;
    value = with(network, OP_BIT_AND, value, mask);
    return form_is_signed(form)
               ? with(network, OP_SUBTRACT, with(network, OP_BIT_XOR, value, half), half)
               : value;
}

static const struct expr *operation_of(struct network *network, const struct term *term,
                                       const struct expr *a, const struct expr *b)
{
    static const enum operation operations[] = {[TERM_LESS] = OP_LESS,
                                                [TERM_EQUAL] = OP_EQUAL,
                                                [TERM_ADD] = OP_ADD,
                                                [TERM_SUBTRACT] = OP_SUBTRACT,
                                                [TERM_MULTIPLY] = OP_MULTIPLY,
                                                [TERM_DIVIDE] = OP_DIVIDE,
                                                [TERM_REMAINDER] = OP_REMAINDER,
                                                [TERM_MINIMUM] = OP_MINIMUM,
                                                [TERM_MAXIMUM] = OP_MAXIMUM,
                                                [TERM_BIT_AND] = OP_BIT_AND,
                                                [TERM_BIT_OR] = OP_BIT_OR,
                                                [TERM_BIT_XOR] = OP_BIT_XOR,
                                                [TERM_SHIFT_LEFT] = OP_SHIFT_LEFT,
                                                [TERM_SHIFT_RIGHT] = OP_SHIFT_RIGHT};
    const struct expr *zero = expr_constant(network, 0);
    const struct expr *result =
        expr_binary(network, operations[term->kind], a, b, (struct span){0});
    if (term->kind == TERM_DIVIDE || term->kind == TERM_REMAINDER) {
        return choice(network, with(network, OP_EQUAL, b, 0), zero, result);
    }
    if (term->kind >= TERM_SHIFT_LEFT) {
        const struct expr *fits =
            expr_and(network, with(network, OP_GREATER_EQUAL, b, 0), with(network, OP_LESS, b, 32));
        return choice(network, fits, result, zero);
    }
    return result;
}

static const struct expr *translate(struct translation *self, uint32_t number,
                                    const struct expr *const *values)
{
    struct network *network = self->network;
    const struct term *term = &self->cone->circuit->terms.items[number];
    const struct expr *a = values[term->operands[0]];
    const struct expr *b = values[term->operands[1]];
    if (form_is_real(term->form) ||
        (term->kind == TERM_CONVERT && form_is_real((enum form)term->value))) {
        self->refusal = "a network has no REAL values";
    } else if (term->kind == TERM_SHIFT_LEFT && term->form >= FORM_I32) {
        self->refusal = "a network cannot shift 32 bits to the left";
    }
    switch (self->refusal ? TERM_CHECKED : term->kind) {
    case TERM_CHECKED:
        return a;
    case TERM_IF:
        return choice(network, a, b, values[term->operands[2]]);
    case TERM_NOT:
        return expr_not(network, a);
    case TERM_AND:
    case TERM_OR:
        return (term->kind == TERM_AND ? expr_and : expr_or)(network, a, b);
    default:
        break;
    }
    const struct expr *result = term->kind == TERM_CONVERT ? a : operation_of(network, term, a, b);
    struct range range = self->cone->term_ranges[number];
    struct range all = form_range(term->form);
    bool may_wrap = (term->kind == TERM_CONVERT || term->kind == TERM_SHIFT_LEFT) &&
                    term->form < FORM_I32 && range.low == all.low && range.high == all.high;
    return may_wrap ? wrapped(network, term->form, result) : result;
}

/* The store of a local fails where a value without a sign would have wrapped. */
static const struct expr *kept(struct translation *self, uint32_t number, const struct expr *value,
                               GPtrArray *statements)
{
    struct network *network = self->network;
    struct range range = self->cone->term_ranges[number];
    bool is_natural = self->cone->circuit->terms.items[number].form == FORM_U64;
    uint32_t local = network_add_cell(
        network,
        (struct cell){pool_printf(network->pool, "t%u", number),
                      (int32_t)CLAMP(range.low, is_natural ? 0 : INT32_MIN, INT32_MAX),
                      (int32_t)CLAMP(range.high, INT32_MIN, INT32_MAX), .kind = CELL_LOCAL});
    g_ptr_array_add(statements, (void *)store_to(network, local, value));
    return load_of(network, local);
}

static const struct expr *value_of(struct translation *self, uint32_t number,
                                   const struct expr *const *values)
{
    struct range range = self->cone->term_ranges[number];
    if (!range_is_point(range)) {
        return self->given[number] ? self->given[number] : translate(self, number, values);
    }
    if (!range_holds(form_range(FORM_I32), range.low)) {
        self->refusal = "a network has no REAL values, and none beyond 32 bits with a sign";
    }
    return expr_constant(self->network, (int32_t)range.low);
}

void translate_terms(struct translation *translation, const uint32_t *terms, size_t count,
                     GPtrArray *statements, const struct expr **values)
{
    const struct terms *all = &translation->cone->circuit->terms;
    g_autofree uint32_t *uses = SCRATCH_NEW(uint32_t, all->count);
    g_autofree bool *is_root = SCRATCH_NEW(bool, all->count);
    g_autofree const struct expr **made = SCRATCH_NEW(const struct expr *, all->count);
    uses[TERM_FALSE] = 1;
    for (size_t i = 0; i < count; i++) {
        uses[terms[i]]++;
        is_root[terms[i]] = true;
    }
    for (uint32_t i = all->count; i-- > 0;) {
        const struct term *term = &all->items[i];
        bool is_leaf = translation->given[i] || range_is_point(translation->cone->term_ranges[i]);
        unsigned arity = term->kind == TERM_CHECKED ? 1 : term_arity(term);
        for (unsigned k = 0; uses[i] && !is_leaf && k < arity; k++) {
            uses[term->operands[k]] += term->kind >= TERM_DIVIDE ? 2 : 1;
        }
    }
    for (uint32_t i = 0; i < all->count; i++) {
        made[i] = uses[i] ? value_of(translation, i, made) : NULL;
        const struct term *term = &all->items[i];
        bool may_wrap = term->kind > TERM_NOT && term->kind != TERM_LESS &&
                        term->kind != TERM_EQUAL &&
                        (term->form == FORM_U32 || term->form == FORM_U64);
        if (made[i] && made[i]->kind != EXPR_CONSTANT &&
            (is_root[i] || may_wrap || made[i]->depth > MAX_DEPTH ||
             (uses[i] > 1 && made[i]->kind != EXPR_LOAD))) {
            made[i] = kept(translation, i, made[i], statements);
        }
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = made[terms[i]];
    }
}
