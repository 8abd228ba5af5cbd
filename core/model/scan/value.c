#include "core/model/scan/value.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#define NAN_KEY INT64_MAX

unsigned form_bits(enum form form)
{
    static const unsigned bits[] = {1, 8, 8, 16, 16, 32, 32, 64, 64, 32, 64};
    return bits[form];
}

struct range form_range(enum form form)
{
    if (form >= FORM_I64) {
        return (struct range){INT64_MIN, INT64_MAX};
    }
    int64_t count = (int64_t)1 << form_bits(form);
    return form_is_signed(form) ? (struct range){-count / 2, count / 2 - 1}
                                : (struct range){0, count - 1};
}

struct range range_join(struct range first, struct range second)
{
    return (struct range){MIN(first.low, second.low), MAX(first.high, second.high)};
}

int64_t real_key(enum form form, double real)
{
    double size = fabs(form == FORM_REAL ? (double)(float)real : real);
    int64_t key = 0;
    memcpy(&key, &size, sizeof key);
    return isnan(real) ? NAN_KEY : real < 0 ? -key : key;
}

double real_of_key(int64_t key)
{
    uint64_t bits = key < 0 ? -(uint64_t)key : (uint64_t)key;
    double size = 0;
    memcpy(&size, &bits, sizeof size);
    return key < 0 ? -size : size;
}

static int64_t wrap(enum form form, uint64_t bits)
{
    unsigned spare = 64 - form_bits(form);
    return form_is_signed(form) ? (int64_t)(bits << spare) >> spare
                                : (int64_t)(bits << spare >> spare);
}

static int64_t convert(enum form from, enum form to, int64_t value)
{
    if (!form_is_real(from) && !form_is_real(to)) {
        return wrap(to, (uint64_t)value);
    }
    double real = form_is_real(from) ? real_of_key(value)
                  : from == FORM_U64 ? (double)(uint64_t)value
                                     : (double)value;
    if (form_is_real(to)) {
        return real_key(to, real);
    }
    return fabs(real) < 0x1p63 ? wrap(to, (uint64_t)(int64_t)real) : 0;
}

static int64_t apply_to_reals(const struct term *term, double a, double b)
{
    static double (*const functions[])(double) = {round, nearbyint, sqrt, log,  log10, exp,
                                                  sin,   cos,       tan,  asin, acos,  atan};
    switch (term->kind) {
    case TERM_LESS:
        return a < b;
    case TERM_EQUAL:
        return a == b;
    case TERM_MATH:
        return real_key(term->form, functions[term->value](a));
    case TERM_ADD:
        return real_key(term->form, a + b);
    case TERM_SUBTRACT:
        return real_key(term->form, a - b);
    case TERM_MULTIPLY:
        return real_key(term->form, a * b);
    case TERM_DIVIDE:
        return b == 0 ? 0 : real_key(term->form, a / b);
    case TERM_POWER:
        return real_key(term->form, pow(a, b));
    case TERM_MINIMUM:
        return real_key(term->form, b < a ? b : a);
    default:
        return real_key(term->form, a < b ? b : a);
    }
}

static uint64_t divide(const struct term *term, int64_t a, int64_t b)
{
    bool is_quotient = term->kind == TERM_DIVIDE;
    if (b == 0) {
        return 0;
    }
    if (term->form == FORM_U64) {
        return is_quotient ? (uint64_t)a / (uint64_t)b : (uint64_t)a % (uint64_t)b;
    }
    if (b == -1) {
        return is_quotient ? -(uint64_t)a : 0;
    }
    return (uint64_t)(is_quotient ? a / b : a % b);
}

static uint64_t apply_to_bits(const struct term *term, uint64_t a, uint64_t b)
{
    unsigned bits = form_bits(term->form);
    switch (term->kind) {
    case TERM_ADD:
        return a + b;
    case TERM_SUBTRACT:
        return a - b;
    case TERM_MULTIPLY:
        return a * b;
    case TERM_BIT_AND:
        return a & b;
    case TERM_BIT_OR:
        return a | b;
    case TERM_BIT_XOR:
        return a ^ b;
    case TERM_SHIFT_LEFT:
        return b < bits ? a << b : 0;
    case TERM_SHIFT_RIGHT:
        return b < bits ? (a << (64 - bits) >> (64 - bits)) >> b : 0;
    default:
        return divide(term, (int64_t)a, (int64_t)b);
    }
}

static bool is_less(enum form form, int64_t a, int64_t b)
{
    return form == FORM_U64 ? (uint64_t)a < (uint64_t)b : a < b;
}

int64_t value_apply(const struct term *term, int64_t first, int64_t second)
{
    if (term->kind == TERM_CONVERT) {
        return convert((enum form)term->value, term->form, first);
    }
    if (form_is_real(term->form)) {
        return apply_to_reals(term, real_of_key(first), real_of_key(second));
    }
    switch (term->kind) {
    case TERM_NOT:
        return !first;
    case TERM_AND:
        return first && second;
    case TERM_OR:
        return first || second;
    case TERM_LESS:
        return is_less(term->form, first, second);
    case TERM_EQUAL:
        return first == second;
    case TERM_MINIMUM:
        return is_less(term->form, second, first) ? second : first;
    case TERM_MAXIMUM:
        return is_less(term->form, first, second) ? second : first;
    default:
        return wrap(term->form, apply_to_bits(term, (uint64_t)first, (uint64_t)second));
    }
}

/* Whether the values lie in the order of their keys. */
static bool is_ordered(enum form form, struct range range)
{
    if (form_is_real(form)) {
        return isfinite(real_of_key(range.low)) && isfinite(real_of_key(range.high));
    }
    return form != FORM_U64 || range.low >= 0;
}

static struct range range_of_comparison(const struct term *term, struct range a, struct range b)
{
    if (!is_ordered(term->form, a) || !is_ordered(term->form, b)) {
        return (struct range){0, 1};
    }
    if (term->kind == TERM_LESS) {
        return (struct range){a.high < b.low, a.low < b.high};
    }
    return (struct range){0, a.low <= b.high && b.low <= a.high};
}

/* Whether the operator wraps on these operands. */
static bool overflows(const struct term *term, int64_t a, int64_t b)
{
    int64_t exact = a;
    bool is_lost = false;
    if (term->kind == TERM_ADD) {
        is_lost = __builtin_add_overflow(a, b, &exact);
    } else if (term->kind == TERM_SUBTRACT) {
        is_lost = __builtin_sub_overflow(a, b, &exact);
    } else if (term->kind == TERM_MULTIPLY) {
        is_lost = __builtin_mul_overflow(a, b, &exact);
    } else if (term->kind == TERM_DIVIDE) {
        is_lost = a == INT64_MIN;
        exact = is_lost ? 0 : a / b;
    } else if (term->kind == TERM_CONVERT && form_is_real((enum form)term->value)) {
        is_lost = fabs(real_of_key(a)) >= 0x1p63;
        exact = is_lost ? 0 : (int64_t)real_of_key(a);
    } else if (term->kind != TERM_CONVERT) {
        return false;
    }
    return is_lost || !range_holds(form_range(term->form), exact);
}

/* For an operator that is monotone in each operand. */
static struct range range_of_corners(const struct term *term, struct range a, struct range b)
{
    enum form operands = term->kind == TERM_CONVERT ? (enum form)term->value : term->form;
    if (!is_ordered(operands, a) || !is_ordered(operands, b)) {
        return form_range(term->form);
    }
    struct range result = {INT64_MAX, INT64_MIN};
    for (unsigned corner = 0; corner < 4; corner++) {
        int64_t x = corner & 1 ? a.high : a.low;
        int64_t y = corner & 2 ? b.high : b.low;
        if (!form_is_real(term->form) && overflows(term, x, y)) {
            return form_range(term->form);
        }
        int64_t value = value_apply(term, x, y);
        result = range_join(result, (struct range){value, value});
    }
    return result;
}

/* The leading bits that all values of a range share, and the others. */
struct known_bits {
    uint64_t ones, open;
};

static struct known_bits known_bits_of(struct range range)
{
    uint64_t differing = (uint64_t)range.low ^ (uint64_t)range.high;
    uint64_t open = differing ? UINT64_MAX >> __builtin_clzll(differing) : 0;
    return (struct known_bits){(uint64_t)range.low & ~open, open};
}

static struct range range_of_bits(const struct term *term, struct range first, struct range second)
{
    struct known_bits a = known_bits_of(first);
    struct known_bits b = known_bits_of(second);
    uint64_t least = apply_to_bits(term, a.ones, b.ones);
    uint64_t most = apply_to_bits(term, a.ones | a.open, b.ones | b.open);
    if (term->kind == TERM_BIT_XOR) {
        most = least | a.open | b.open;
        least &= ~(a.open | b.open);
    }
    struct range all = form_range(term->form);
    bool is_plain = (least ^ most) >> 63 == 0 && range_holds(all, (int64_t)least) &&
                    range_holds(all, (int64_t)most);
    return is_plain ? (struct range){(int64_t)least, (int64_t)most} : all;
}

static struct range range_of_operator(const struct term *term, struct range a, struct range b)
{
    struct range all = form_range(term->form);
    bool is_natural = a.low >= 0 && range_holds(all, a.high);
    switch (term->kind) {
    case TERM_LESS:
    case TERM_EQUAL:
        return range_of_comparison(term, a, b);
    case TERM_DIVIDE:
        return range_holds(b, 0) ? all : range_of_corners(term, a, b);
    case TERM_REMAINDER:
        return is_natural && b.low > 0 ? (struct range){0, MIN(a.high, b.high - 1)} : all;
    case TERM_MATH:
        return term->value <= MATH_ROUND_EVEN ? range_of_corners(term, a, a) : all;
    case TERM_BIT_AND:
    case TERM_BIT_OR:
    case TERM_BIT_XOR:
        return range_of_bits(term, a, b);
    case TERM_SHIFT_RIGHT:
        return is_natural && b.low >= 0 ? range_of_corners(term, a, b) : all;
    case TERM_POWER:
    case TERM_SHIFT_LEFT:
        return all;
    default:
        return range_of_corners(term, a, term->kind == TERM_CONVERT ? a : b);
    }
}

struct range range_apply(const struct term *term, const struct range *ranges)
{
    struct range a = ranges[term->operands[0]];
    struct range b = ranges[term->operands[1]];
    switch (term->kind) {
    case TERM_NOT:
        return (struct range){!a.high, !a.low};
    case TERM_AND:
        return (struct range){a.low & b.low, a.high & b.high};
    case TERM_OR:
        return (struct range){a.low | b.low, a.high | b.high};
    case TERM_IF:
        return a.low    ? b
               : a.high ? range_join(b, ranges[term->operands[2]])
                        : ranges[term->operands[2]];
    default:
        if (range_is_point(a) && range_is_point(b)) {
            int64_t value = value_apply(term, a.low, b.low);
            return (struct range){value, value};
        }
        return range_of_operator(term, a, b);
    }
}
