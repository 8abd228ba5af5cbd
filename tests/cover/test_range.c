/* Ranges and the folding of terms, against the operations on random values. */
#include "core/cover/term.h"
#include "tests/cli/program.h"

#include <math.h>

enum { TRIALS = 150000, SAMPLES = 3 };

static GRand *random_source;

static unsigned below(unsigned limit)
{
    return g_rand_int(random_source) % limit;
}

static uint64_t random_value(unsigned width, bool is_real)
{
    static const double reals[] = {0,     -0.0,  1,     -1,       0.5,       3e38,
                                   -3e38, 1e-44, 255.5, INFINITY, -INFINITY, NAN};
    uint64_t bits = (uint64_t)g_rand_int(random_source) << 32 | g_rand_int(random_source);
    if (is_real && below(4)) {
        return bits_from_real(reals[below(G_N_ELEMENTS(reals))] * (1 + below(2)), width);
    }
    bits &= bits_mask(below(2) ? below(width + 1) : below(5));
    return ((below(3) ? bits : -bits) + (below(8) ? 0 : bits_sign(width))) & bits_mask(width);
}

static struct range random_range(unsigned width, bool is_real, uint64_t samples[SAMPLES])
{
    struct range range = {0};
    bool is_single = below(3) == 0;
    for (unsigned i = 0; i < SAMPLES; i++) {
        samples[i] = is_single && i > 0 ? samples[0] : random_value(width, is_real);
        struct range one = range_of(samples[i], width);
        range = below(16) ? range_join(&range, &one) : range_widen(&range, &one);
    }
    return range;
}

static bool takes_reals(unsigned code)
{
    return code == OP_FCOMPARE ||
           (code >= OP_FADD && code != OP_FROM_SIGNED && code != OP_FROM_UNSIGNED);
}

static struct operation random_operation(void)
{
    unsigned code = below(OP_SELECT);
    unsigned from = takes_reals(code) ? 32U << below(2)
                                      : 8U << below(code >= OP_ZEXT && code <= OP_CONCAT ? 3 : 4);
    struct operation operation = {code, from, from, code == OP_FCOMPARE ? below(16) : 0};
    if (code >= OP_EQ && code <= OP_UMUL_WRAPS) {
        operation.width = 1;
    } else if (code == OP_EXTRACT) {
        operation.width = from / 2;
        operation.detail = below(2) * below(from / 2);
    } else if (code >= OP_ZEXT && code <= OP_CONCAT) {
        operation.width = 2 * from;
    } else if (code >= OP_FRESIZE) {
        operation.width = 32U << below(2);
    }
    return operation;
}

static bool is_unary(unsigned code)
{
    return (code >= OP_ZEXT && code <= OP_EXTRACT) || code >= OP_FNEG;
}

static bool is_defined(struct operation operation, uint64_t a, uint64_t b)
{
    double real = bits_to_real(a, operation.from);
    switch (operation.code) {
    case OP_SDIV:
    case OP_SREM:
        return b != 0 && (a != bits_sign(operation.from) || b != bits_mask(operation.from));
    case OP_UDIV:
    case OP_UREM:
        return b != 0;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        return b < operation.from;
    case OP_TO_SIGNED:
        return fabs(real) < ldexp(1, operation.width - 1);
    case OP_TO_UNSIGNED:
        return real > -1 && real < ldexp(1, operation.width);
    default:
        return true;
    }
}

static void a_result_stays_in_its_range(void **state)
{
    (void)state;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        struct operation operation = random_operation();
        bool same = is_unary(operation.code) || below(8) == 0;
        uint64_t x[SAMPLES];
        uint64_t y[SAMPLES];
        struct range a = random_range(operation.from, takes_reals(operation.code), x);
        struct range b = random_range(operation.from, takes_reals(operation.code), y);
        struct range result = range_apply(operation, &a, same ? &a : &b, same);
        for (unsigned i = 0; i < SAMPLES; i++) {
            uint64_t second = same ? x[i] : y[i];
            uint64_t value = operation_apply(operation, x[i], second);
            struct range left = a;
            struct range right = same ? a : b;
            if (opcode_compares(operation.code)) {
                range_assume(operation, value, &left, &right);
            }
            if (is_defined(operation, x[i], second) &&
                !(range_holds(&result, value) && range_holds(&left, x[i]) &&
                  range_holds(&right, second))) {
                fail_msg("operation %u on %u bits loses %jx, %jx", operation.code, operation.from,
                         (uintmax_t)x[i], (uintmax_t)second);
            }
        }
    }
}

static void a_value_meets_the_formula_of_its_range(void **state)
{
    (void)state;
    struct terms terms = terms_new();
    for (unsigned trial = 0; trial < TRIALS / 16; trial++) {
        unsigned width = 8U << below(4);
        uint64_t samples[SAMPLES];
        struct range range = random_range(width, width >= 32 && below(2), samples);
        struct term *variable = term_variable(&terms, width, 0);
        variable->sample = samples[below(SAMPLES)];
        assert_true(term_within(&terms, variable, &range)->sample);
    }
    terms_clear(&terms);
}

static void folding_keeps_the_value_of_a_term(void **state)
{
    (void)state;
    enum { STOCK = 4 };
    struct terms terms = terms_new();
    const struct term *stock[STOCK];
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        for (unsigned i = 0; trial % 12 == 0 && i < STOCK; i++) {
            struct term *variable = term_variable(&terms, 16, 0);
            variable->sample = random_value(16, false);
            stock[i] = i % 2 ? variable : term_constant(&terms, variable->sample, 16);
        }
        struct operation operation = random_operation();
        const struct term *a = term_resize(&terms, stock[below(STOCK)], operation.from);
        const struct term *b =
            is_unary(operation.code) ? a : term_resize(&terms, stock[below(STOCK)], operation.from);
        if (operation.code <= OP_CONCAT && is_defined(operation, a->sample, b->sample)) {
            const struct term *result = term_apply(&terms, operation, a, b);
            assert_int_equal(result->sample, operation_apply(operation, a->sample, b->sample));
            const struct term *chosen =
                term_width(result) == 1 ? term_select(&terms, result, a, b) : result;
            assert_int_equal(chosen->sample,
                             chosen == result ? result->sample : (result->sample ? a : b)->sample);
            stock[below(STOCK)] = chosen;
        }
    }
    terms_clear(&terms);
}

int main(void)
{
    random_source = g_rand_new_with_seed(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_stays_in_its_range),
        cmocka_unit_test(a_value_meets_the_formula_of_its_range),
        cmocka_unit_test(folding_keeps_the_value_of_a_term),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
