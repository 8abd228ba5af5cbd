#include "core/cover/translation.h"

enum { SMALL_BITS = 10 };

static Z3_ast number(const struct translation *t, uint64_t value, unsigned width)
{
    return Z3_mk_unsigned_int64(t->z3, value, Z3_mk_bv_sort(t->z3, width));
}

static Z3_ast fresh_bits(const struct translation *t, unsigned width)
{
    return Z3_mk_fresh_const(t->z3, "v", Z3_mk_bv_sort(t->z3, width));
}

static Z3_sort real_sort(const struct translation *t, unsigned width)
{
    return width == 32 ? Z3_mk_fpa_sort_32(t->z3) : Z3_mk_fpa_sort_64(t->z3);
}

static Z3_ast real_of(struct translation *t, const struct term *term)
{
    struct form *form = &t->forms[term->number];
    t->has_floats = true;
    if (!form->real) {
        form->real = Z3_mk_fpa_to_fp_bv(t->z3, form->bits, real_sort(t, term_width(term)));
    }
    return form->real;
}

/* The bits of a computed NaN are left open. */
static Z3_ast bits_of(struct translation *t, const struct term *term)
{
    struct form *form = &t->forms[term->number];
    unsigned width = term_width(term);
    if (width == 1) {
        return Z3_mk_ite(t->z3, form->bits, number(t, 1, 1), number(t, 0, 1));
    }
    if (!form->bits) {
        form->bits = fresh_bits(t, width);
        Z3_ast_vector_push(t->z3, t->links,
                           Z3_mk_eq(t->z3, form->real,
                                    Z3_mk_fpa_to_fp_bv(t->z3, form->bits, real_sort(t, width))));
    }
    return form->bits;
}

static Z3_ast either(const struct translation *t, Z3_ast a, Z3_ast b)
{
    return Z3_mk_or(t->z3, 2, (Z3_ast[]){a, b});
}

static Z3_ast compare_reals(struct translation *t, const struct term *term)
{
    Z3_context z3 = t->z3;
    Z3_ast a = real_of(t, term->a);
    Z3_ast b = real_of(t, term->b);
    const Z3_ast orders[] = {Z3_mk_fpa_eq(z3, a, b), Z3_mk_fpa_gt(z3, a, b), Z3_mk_fpa_lt(z3, a, b),
                             either(t, Z3_mk_fpa_is_nan(z3, a), Z3_mk_fpa_is_nan(z3, b))};
    Z3_ast any = Z3_mk_false(z3);
    for (unsigned i = 0; i < G_N_ELEMENTS(orders); i++) {
        any = term->operation.detail >> i & 1 ? either(t, any, orders[i]) : any;
    }
    return any;
}

static Z3_ast compute_real(struct translation *t, const struct term *term)
{
    static Z3_ast (*const arithmetic[])(Z3_context, Z3_ast, Z3_ast, Z3_ast) = {
        Z3_mk_fpa_add, Z3_mk_fpa_sub, Z3_mk_fpa_mul, Z3_mk_fpa_div};
    Z3_context z3 = t->z3;
    Z3_ast nearest = Z3_mk_fpa_rne(z3);
    Z3_sort sort = real_sort(t, term_width(term));
    t->has_floats = true;
    switch (term->operation.code) {
    case OP_FNEG:
        return Z3_mk_fpa_neg(z3, real_of(t, term->a));
    case OP_FABS:
        return Z3_mk_fpa_abs(z3, real_of(t, term->a));
    case OP_FRESIZE:
        return Z3_mk_fpa_to_fp_float(z3, nearest, real_of(t, term->a), sort);
    case OP_FROM_SIGNED:
        return Z3_mk_fpa_to_fp_signed(z3, nearest, bits_of(t, term->a), sort);
    case OP_FROM_UNSIGNED:
        return Z3_mk_fpa_to_fp_unsigned(z3, nearest, bits_of(t, term->a), sort);
    default:
        return arithmetic[term->operation.code - OP_FADD](z3, nearest, real_of(t, term->a),
                                                          real_of(t, term->b));
    }
}

static Z3_ast wraps(const struct translation *t, struct operation operation, Z3_ast a, Z3_ast b)
{
    static Z3_ast (*const exact[])(Z3_context, Z3_ast, Z3_ast) = {
        Z3_mk_bvadd, Z3_mk_bvsub, Z3_mk_bvmul, Z3_mk_bvadd, Z3_mk_bvmul};
    Z3_context z3 = t->z3;
    Z3_ast (*extend)(Z3_context, unsigned, Z3_ast) =
        operation.code >= OP_UADD_WRAPS ? Z3_mk_zero_ext : Z3_mk_sign_ext;
    unsigned more =
        operation.code == OP_SMUL_WRAPS || operation.code == OP_UMUL_WRAPS ? operation.from : 1;
    Z3_ast wide =
        exact[operation.code - OP_SADD_WRAPS](z3, extend(z3, more, a), extend(z3, more, b));
    return Z3_mk_not(
        z3, Z3_mk_eq(z3, wide, extend(z3, more, Z3_mk_extract(z3, operation.from - 1U, 0, wide))));
}

static Z3_ast negated_if(const struct translation *t, Z3_ast condition, Z3_ast value)
{
    return Z3_mk_ite(t->z3, condition, Z3_mk_bvneg(t->z3, value), value);
}

/* A quotient that multiplies back is far cheaper than a divider. The remainder shares its name. */
static Z3_ast divide_by_constant(struct translation *t, const struct term *term, Z3_ast a)
{
    Z3_context z3 = t->z3;
    unsigned code = term->operation.code;
    unsigned width = term_width(term);
    bool is_signed = code == OP_SDIV || code == OP_SREM;
    g_autofree char *name =
        g_strdup_printf("q%u_%u_%d", term->a->number, term->b->number, is_signed);
    Z3_ast is_negative = is_signed ? Z3_mk_bvslt(z3, a, number(t, 0, width)) : Z3_mk_false(z3);
    Z3_ast size = negated_if(t, is_negative, a);
    Z3_ast divisor = bits_of(t, term->b);
    Z3_ast quotient = Z3_mk_const(z3, Z3_mk_string_symbol(z3, name), Z3_mk_bv_sort(z3, width));
    Z3_ast product = Z3_mk_bvmul(z3, quotient, divisor);
    Z3_ast remainder = Z3_mk_bvsub(z3, size, product);
    const Z3_ast laws[] = {
        Z3_mk_bvule(z3, quotient, number(t, bits_mask(width) / term->b->value, width)),
        Z3_mk_bvule(z3, product, size), Z3_mk_bvult(z3, remainder, divisor)};
    Z3_ast_vector_push(z3, t->links, Z3_mk_and(z3, G_N_ELEMENTS(laws), laws));
    return negated_if(t, is_negative, code <= OP_SDIV ? quotient : remainder);
}

static Z3_ast compute_bits(struct translation *t, const struct term *term)
{
    static Z3_ast (*const binary[])(Z3_context, Z3_ast, Z3_ast) = {
        [OP_ADD] = Z3_mk_bvadd,   [OP_SUB] = Z3_mk_bvsub,   [OP_MUL] = Z3_mk_bvmul,
        [OP_UDIV] = Z3_mk_bvudiv, [OP_SDIV] = Z3_mk_bvsdiv, [OP_UREM] = Z3_mk_bvurem,
        [OP_SREM] = Z3_mk_bvsrem, [OP_SHL] = Z3_mk_bvshl,   [OP_LSHR] = Z3_mk_bvlshr,
        [OP_ASHR] = Z3_mk_bvashr, [OP_AND] = Z3_mk_bvand,   [OP_OR] = Z3_mk_bvor,
        [OP_XOR] = Z3_mk_bvxor,   [OP_EQ] = Z3_mk_eq,       [OP_NE] = NULL,
        [OP_ULT] = Z3_mk_bvult,   [OP_SLT] = Z3_mk_bvslt,   [OP_CONCAT] = Z3_mk_concat,
        [OP_OFFSET] = Z3_mk_bvadd};
    Z3_context z3 = t->z3;
    struct operation operation = term->operation;
    unsigned code = operation.code;
    if (code == OP_TO_SIGNED || code == OP_TO_UNSIGNED) {
        return (code == OP_TO_SIGNED ? Z3_mk_fpa_to_sbv : Z3_mk_fpa_to_ubv)(
            z3, Z3_mk_fpa_rtz(z3), real_of(t, term->a), operation.width);
    }
    Z3_ast a = bits_of(t, term->a);
    Z3_ast b = bits_of(t, term->b);
    if (code == OP_ZEXT || code == OP_SEXT) {
        return (code == OP_ZEXT ? Z3_mk_zero_ext
                                : Z3_mk_sign_ext)(z3, operation.width - operation.from, a);
    }
    if (code >= OP_UDIV && code <= OP_SREM && term_is_constant(term->b) &&
        term->b->range.least > 0) {
        return divide_by_constant(t, term, a);
    }
    if (code == OP_EXTRACT) {
        return Z3_mk_extract(z3, operation.detail + operation.width - 1U, operation.detail, a);
    }
    return binary[code] ? binary[code](z3, a, b) : wraps(t, operation, a, b);
}

static Z3_ast compute_truth(struct translation *t, const struct term *term)
{
    Z3_context z3 = t->z3;
    if (term->operation.code == OP_VARIABLE) {
        return Z3_mk_fresh_const(z3, "b", Z3_mk_bool_sort(z3));
    }
    if (term_is_constant(term)) {
        return term->value ? Z3_mk_true(z3) : Z3_mk_false(z3);
    }
    Z3_ast operands[] = {t->forms[term->a->number].bits, t->forms[term->b->number].bits};
    switch (term->operation.code) {
    case OP_SELECT:
        return Z3_mk_ite(z3, operands[0], operands[1], t->forms[term->c->number].bits);
    case OP_AND:
        return Z3_mk_and(z3, 2, operands);
    case OP_OR:
        return Z3_mk_or(z3, 2, operands);
    case OP_XOR:
        return term->b == t->question->terms->yes ? Z3_mk_not(z3, operands[0])
                                                  : Z3_mk_xor(z3, operands[0], operands[1]);
    case OP_FCOMPARE:
        return compare_reals(t, term);
    default: {
        Z3_ast made = compute_bits(t, term);
        return Z3_get_sort_kind(z3, Z3_get_sort(z3, made)) == Z3_BOOL_SORT
                   ? made
                   : Z3_mk_eq(z3, made, number(t, 1, 1));
    }
    }
}

static struct form translate(struct translation *t, const struct term *term)
{
    unsigned width = term_width(term);
    unsigned code = term->operation.code;
    if (t->question->blurs && solver_finds_dear(term)) {
        return (struct form){.bits = width == 1
                                         ? Z3_mk_fresh_const(t->z3, "b", Z3_mk_bool_sort(t->z3))
                                         : fresh_bits(t, width)};
    }
    if (width == 1) {
        return (struct form){.bits = compute_truth(t, term)};
    }
    if (code == OP_CONSTANT ||
        (code == OP_VARIABLE && t->question->is_free && !t->question->is_free[term->number])) {
        return (struct form){.bits = number(t, term->sample, width)};
    }
    if (code == OP_VARIABLE) {
        bool is_small = t->question->prefers_small && width >= 32;
        return (struct form){
            .bits = is_small ? Z3_mk_sign_ext(t->z3, width - SMALL_BITS, fresh_bits(t, SMALL_BITS))
                             : fresh_bits(t, width)};
    }
    if (code == OP_SELECT) {
        Z3_ast condition = t->forms[term->a->number].bits;
        Z3_ast first = t->forms[term->b->number].bits;
        Z3_ast second = t->forms[term->c->number].bits;
        return first && second
                   ? (struct form){.bits = Z3_mk_ite(t->z3, condition, first, second)}
                   : (struct form){.real = Z3_mk_ite(t->z3, condition, real_of(t, term->b),
                                                     real_of(t, term->c))};
    }
    return opcode_gives_float(code) ? (struct form){.real = compute_real(t, term)}
                                    : (struct form){.bits = compute_bits(t, term)};
}

void translation_add(struct translation *t, const struct term *root)
{
    const struct terms *terms = t->question->terms;
    g_autofree bool *cone = terms_cone(terms, root);
    for (uint32_t i = 0; i <= root->number; i++) {
        if (cone[i]) {
            t->forms[i] = translate(t, terms->all->pdata[i]);
        }
    }
}

void translation_read_probes(struct translation *t, Z3_model model, uint64_t *values)
{
    const GPtrArray *all = t->question->terms->all;
    g_autofree uint64_t *known = ZEROED(uint64_t, all->len);
    for (guint i = 0; i < all->len; i++) {
        const struct term *term = all->pdata[i];
        Z3_ast value = NULL;
        known[i] = term->sample;
        if (term->a) {
            known[i] = term_evaluate(term, known[term->a->number], known[term->b->number],
                                     term->c ? known[term->c->number] : 0);
        } else if (t->forms[i].bits && !term_is_constant(term) &&
                   Z3_model_eval(t->z3, model, bits_of(t, term), true, &value)) {
            Z3_get_numeral_uint64(t->z3, value, &known[i]);
        }
    }
    for (guint i = 0; i < t->question->probes->len; i++) {
        values[i] = known[((const struct term *)t->question->probes->pdata[i])->number];
    }
}
