#include "core/cover/range.h"

#include "core/eval/numbers.h"

#include <glib.h>
#include <math.h>

typedef __int128 wide;

static const struct range empty;

struct range range_full(unsigned width)
{
    int64_t most = (int64_t)(bits_mask(width) >> 1);
    return (struct range){0, bits_mask(width), -most - 1, most, 0,    0,
                          1, -INFINITY,        INFINITY,  true, width};
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

struct range range_of(uint64_t value, unsigned width)
{
    int64_t whole = bits_signed(value, width);
    double real = bits_to_real(value, width);
    bool is_nan = isnan(real);
    return (struct range){value,
                          value,
                          whole,
                          whole,
                          ~value & bits_mask(width),
                          value,
                          magnitude(whole),
                          is_nan ? INFINITY : real,
                          is_nan ? -INFINITY : real,
                          is_nan,
                          width};
}

bool range_holds(const struct range *range, uint64_t value)
{
    int64_t whole = bits_signed(value, range->width);
    double real = bits_to_real(value, range->width);
    return !range_is_empty(range) && value >= range->low && value <= range->high &&
           whole >= range->least && whole <= range->most && !(value & range->zeros) &&
           !(~value & range->ones) &&
           (range->stride ? magnitude(whole) % range->stride == 0 : value == 0) &&
           (isnan(real) ? range->may_be_nan : real >= range->below && real <= range->above);
}

/* Lets each integer view learn from the others. */
static struct range tightened(struct range r)
{
    uint64_t mask = bits_mask(r.width);
    r.low = MAX(r.low, r.ones);
    r.high = MIN(r.high, ~r.zeros & mask);
    if (r.low <= r.high && !((r.low ^ r.high) & bits_sign(r.width))) {
        r.least = MAX(r.least, bits_signed(r.low, r.width));
        r.most = MIN(r.most, bits_signed(r.high, r.width));
    }
    if (r.least <= r.most && (r.least < 0) == (r.most < 0)) {
        r.low = MAX(r.low, (uint64_t)r.least & mask);
        r.high = MIN(r.high, (uint64_t)r.most & mask);
    }
    if (r.low > r.high || r.least > r.most || (r.zeros & r.ones) ||
        (r.below > r.above && !r.may_be_nan)) {
        return empty;
    }
    if (r.low == r.high) {
        return range_holds(&r, r.low) ? range_of(r.low, r.width) : empty;
    }
    uint64_t shared = mask & ~bits_mask(64 - (unsigned)__builtin_clzll(r.low ^ r.high));
    r.ones |= r.low & shared;
    r.zeros |= ~r.low & shared;
    return r;
}

bool range_equal(const struct range *a, const struct range *b)
{
    return a->width == b->width && a->low == b->low && a->high == b->high && a->least == b->least &&
           a->most == b->most && a->zeros == b->zeros && a->ones == b->ones &&
           a->stride == b->stride && a->below == b->below && a->above == b->above &&
           a->may_be_nan == b->may_be_nan;
}

struct range range_join(const struct range *a, const struct range *b)
{
    if (range_is_empty(a) || range_is_empty(b)) {
        return range_is_empty(a) ? *b : *a;
    }
    if (a->width != b->width) {
        return range_full(a->width);
    }
    return (struct range){MIN(a->low, b->low),
                          MAX(a->high, b->high),
                          MIN(a->least, b->least),
                          MAX(a->most, b->most),
                          a->zeros & b->zeros,
                          a->ones & b->ones,
                          common_divisor(a->stride, b->stride),
                          MIN(a->below, b->below),
                          MAX(a->above, b->above),
                          a->may_be_nan || b->may_be_nan,
                          a->width};
}

struct range range_meet(const struct range *a, const struct range *b)
{
    if (range_is_empty(a) || range_is_empty(b)) {
        return empty;
    }
    return tightened((struct range){
        MAX(a->low, b->low), MIN(a->high, b->high), MAX(a->least, b->least), MIN(a->most, b->most),
        a->zeros | b->zeros, a->ones | b->ones, MAX(a->stride, b->stride), MAX(a->below, b->below),
        MIN(a->above, b->above), a->may_be_nan && b->may_be_nan, a->width});
}

static unsigned trailing_ones(uint64_t bits)
{
    return bits == UINT64_MAX ? 64 : (unsigned)__builtin_ctzll(~bits);
}

struct range range_widen(const struct range *old, const struct range *new)
{
    struct range r = range_join(old, new);
    if (range_is_empty(old) || range_equal(old, &r)) {
        return r;
    }
    struct range full = range_full(r.width);
    r.low = r.low < old->low ? 0 : r.low;
    r.high = r.high > old->high ? full.high : r.high;
    r.least = r.least < old->least ? full.least : r.least;
    r.most = r.most > old->most ? full.most : r.most;
    r.below = r.below < old->below ? -INFINITY : r.below;
    r.above = r.above > old->above ? INFINITY : r.above;
    uint64_t kept = bits_mask(trailing_ones(r.zeros | r.ones));
    r.zeros &= kept;
    r.ones &= kept;
    return r;
}

struct span_of_integers {
    wide from, to;
};

static struct span_of_integers corners(wide a, wide b, wide c, wide d)
{
    return (struct span_of_integers){MIN(MIN(a, b), MIN(c, d)), MAX(MAX(a, b), MAX(c, d))};
}

/* The results of + - or * on the signed readings, before they wrap. */
static struct span_of_integers exact_signed(unsigned code, const struct range *a,
                                            const struct range *b, bool same)
{
    wide least = a->least;
    wide most = a->most;
    if (code == OP_ADD) {
        return (struct span_of_integers){least + b->least, most + b->most};
    }
    if (code == OP_SUB) {
        return (struct span_of_integers){least - b->most, most - b->least};
    }
    struct span_of_integers span =
        corners(least * b->least, least * b->most, most * b->least, most * b->most);
    span.from = same ? MAX(span.from, 0) : span.from;
    return span;
}

static bool fits_signed(struct span_of_integers span, unsigned width)
{
    return span.from >= -(wide)bits_sign(width) && span.to < (wide)bits_sign(width);
}

static void bound_signed(struct range *r, struct span_of_integers span)
{
    r->least = (int64_t)CLAMP(span.from, r->least, r->most);
    r->most = (int64_t)CLAMP(span.to, r->least, r->most);
}

static void apply_arithmetic(struct range *r, struct operation operation, const struct range *a,
                             const struct range *b, bool same)
{
    uint64_t mask = bits_mask(r->width);
    struct span_of_integers span = exact_signed(operation.code, a, b, same);
    if (operation.detail || fits_signed(span, r->width)) {
        bound_signed(r, span);
        r->stride = common_divisor(a->stride, b->stride);
        if (operation.code == OP_MUL && __builtin_mul_overflow(a->stride, b->stride, &r->stride)) {
            r->stride = 1;
        }
    }
    if ((operation.code == OP_ADD && b->high <= mask - a->high) ||
        (operation.code == OP_MUL && (unsigned __int128)a->high * b->high <= mask)) {
        r->low = operation_apply(operation, a->low, b->low);
        r->high = operation_apply(operation, a->high, b->high);
    } else if (operation.code == OP_SUB && a->low >= b->high) {
        r->low = a->low - b->high;
        r->high = a->high - b->low;
    }
    uint64_t known = bits_mask(trailing_ones((a->zeros | a->ones) & (b->zeros | b->ones))) & mask;
    r->ones = operation_apply(operation, a->ones, b->ones) & known;
    r->zeros = ~r->ones & known;
    if (operation.code == OP_MUL) {
        r->zeros |= bits_mask(trailing_ones(a->zeros) + trailing_ones(b->zeros)) & mask;
    }
}

static void apply_division(struct range *r, unsigned code, const struct range *a,
                           const struct range *b)
{
    wide least = a->least;
    wide most = a->most;
    if (code == OP_UDIV) {
        r->low = a->low / MAX(b->high, 1);
        r->high = a->high / MAX(b->low, 1);
    } else if (code == OP_UREM) {
        r->high = MIN(a->high, b->high - 1);
    } else if (code == OP_SREM) {
        wide limit = (wide)MAX(MAX(magnitude(b->least), magnitude(b->most)), 1) - 1;
        bound_signed(r, (struct span_of_integers){CLAMP(least, -limit, 0), CLAMP(most, 0, limit)});
    } else if (b->least > 0 || b->most < 0) {
        bound_signed(r,
                     corners(least / b->least, least / b->most, most / b->least, most / b->most));
    } else {
        bound_signed(r, corners(least, -least, most, -most));
    }
}

static void apply_shift(struct range *r, unsigned code, const struct range *a,
                        const struct range *b)
{
    uint64_t mask = bits_mask(r->width);
    unsigned fewest = (unsigned)MIN(b->low, r->width - 1U);
    unsigned most = (unsigned)MIN(b->high, r->width - 1U);
    if (b->high >= r->width && code == OP_SHL) {
        return;
    }
    if (code == OP_ASHR) {
        bound_signed(
            r, corners(a->least >> fewest, a->least >> most, a->most >> fewest, a->most >> most));
    } else if (code == OP_LSHR) {
        r->low = b->high < r->width ? a->low >> most : 0;
        r->high = a->high >> fewest;
    } else if (a->high <= mask >> most) {
        r->low = a->low << fewest;
        r->high = a->high << most;
    }
    if (range_is_single(b) && b->low < r->width) {
        r->ones = (code == OP_SHL ? a->ones << most : a->ones >> most) & mask;
        r->zeros = (code == OP_SHL ? a->zeros << most | bits_mask(most) : a->zeros >> most) & mask;
    }
}

static void apply_bits(struct range *r, struct operation operation, const struct range *a,
                       const struct range *b)
{
    uint64_t mask = bits_mask(r->width);
    switch (operation.code) {
    case OP_AND:
        r->ones = a->ones & b->ones;
        r->zeros = a->zeros | b->zeros;
        r->high = MIN(a->high, b->high);
        break;
    case OP_OR:
        r->ones = a->ones | b->ones;
        r->zeros = a->zeros & b->zeros;
        r->low = MAX(a->low, b->low);
        break;
    case OP_XOR:
        r->ones = (a->ones & b->zeros) | (a->zeros & b->ones);
        r->zeros = (a->ones & b->ones) | (a->zeros & b->zeros);
        break;
    default:
        r->ones = operation_apply(operation, a->ones, b->ones);
        r->zeros = operation_apply(operation, a->zeros, b->zeros) & mask;
    }
}

static void apply_resize(struct range *r, struct operation operation, const struct range *a)
{
    struct span_of_integers span = {a->least, a->most};
    bool keeps_low_bits = operation.code == OP_EXTRACT && operation.detail == 0;
    apply_bits(r, operation, a, a);
    if (operation.code == OP_ZEXT || (keeps_low_bits && a->high <= r->high)) {
        r->low = a->low;
        r->high = a->high;
    }
    if (operation.code == OP_SEXT || (keeps_low_bits && fits_signed(span, r->width)) ||
        (operation.code == OP_ZEXT && a->least >= 0)) {
        bound_signed(r, span);
        r->stride = a->stride;
    }
}

static double rounded(double real, unsigned width)
{
    return bits_to_real(bits_from_real(real, width), width);
}

/* Rounding is monotonic, so finite operands have their extreme results at the corners. */
static void apply_float_arithmetic(struct range *r, struct operation operation,
                                   const struct range *a, const struct range *b, bool same)
{
    const double ends[] = {a->below, a->above, b->below, b->above};
    bool is_finite =
        isfinite(ends[0]) && isfinite(ends[1]) && isfinite(ends[2]) && isfinite(ends[3]);
    if (is_finite && (operation.code != OP_FDIV || b->below > 0 || b->above < 0)) {
        r->below = INFINITY;
        r->above = -INFINITY;
        r->may_be_nan = a->may_be_nan || b->may_be_nan;
        for (unsigned i = 0; i < 4; i++) {
            uint64_t bits = operation_apply(operation, bits_from_real(ends[i / 2], r->width),
                                            bits_from_real(ends[2 + i % 2], r->width));
            r->below = MIN(r->below, bits_to_real(bits, r->width));
            r->above = MAX(r->above, bits_to_real(bits, r->width));
        }
    }
    bool keeps_sign = operation.code == OP_FADD || operation.code == OP_FMUL;
    if ((same && operation.code == OP_FMUL) || (keeps_sign && a->below >= 0 && b->below >= 0)) {
        r->below = MAX(r->below, 0);
    }
}

static void apply_float(struct range *r, struct operation operation, const struct range *a)
{
    r->may_be_nan = a->may_be_nan;
    switch (operation.code) {
    case OP_FNEG:
        r->below = -a->above;
        r->above = -a->below;
        break;
    case OP_FABS:
        r->below = MAX(0, MAX(a->below, -a->above));
        r->above = MAX(a->above, -a->below);
        break;
    case OP_FRESIZE:
        r->below = rounded(a->below, r->width);
        r->above = rounded(a->above, r->width);
        break;
    default: {
        bool is_signed = operation.code == OP_FROM_SIGNED;
        uint64_t first = is_signed ? (uint64_t)a->least & bits_mask(a->width) : a->low;
        uint64_t last = is_signed ? (uint64_t)a->most & bits_mask(a->width) : a->high;
        r->below = bits_to_real(operation_apply(operation, first, 0), r->width);
        r->above = bits_to_real(operation_apply(operation, last, 0), r->width);
        r->may_be_nan = false;
    }
    }
}

static bool may_compare(struct operation comparison, bool outcome, struct range a, struct range b)
{
    range_assume(comparison, outcome, &a, &b);
    return !range_is_empty(&a) && !range_is_empty(&b);
}

static bool may_wrap(struct operation operation, const struct range *a, const struct range *b)
{
    if (operation.code >= OP_UADD_WRAPS) {
        return operation_apply(operation, a->high, b->high);
    }
    unsigned code = OP_ADD + operation.code - OP_SADD_WRAPS;
    return !fits_signed(exact_signed(code, a, b, false), operation.from);
}

struct range range_apply(struct operation operation, const struct range *a, const struct range *b,
                         bool same)
{
    if (range_is_empty(a) || range_is_empty(b)) {
        return empty;
    }
    unsigned code = operation.code;
    if (range_is_single(a) && range_is_single(b)) {
        return range_of(operation_apply(operation, a->low, b->low), operation.width);
    }
    if (code == OP_ZEXT && operation.width == a->width) {
        return *a;
    }
    struct range r = range_full(operation.width);
    if (code <= OP_MUL) {
        apply_arithmetic(&r, operation, a, b, same);
    } else if (code <= OP_SREM) {
        apply_division(&r, code, a, b);
    } else if (code <= OP_ASHR) {
        apply_shift(&r, code, a, b);
    } else if (code <= OP_XOR || code == OP_CONCAT) {
        apply_bits(&r, operation, a, b);
    } else if (opcode_compares(code)) {
        r.low = !may_compare(operation, false, *a, *b);
        r.high = may_compare(operation, true, *a, *b);
    } else if (code <= OP_UMUL_WRAPS) {
        r.high = may_wrap(operation, a, b);
    } else if (code <= OP_EXTRACT) {
        apply_resize(&r, operation, a);
    } else if (code <= OP_FDIV) {
        apply_float_arithmetic(&r, operation, a, b, same);
    } else if (opcode_gives_float(code)) {
        apply_float(&r, operation, a);
    } else if (fabs(a->below) < 0x1p62 && fabs(a->above) < 0x1p62) {
        struct span_of_integers span = {(int64_t)a->below, (int64_t)a->above};
        if (fits_signed(span, r.width)) {
            bound_signed(&r, span);
        }
    }
    return tightened(r);
}

static void exclude(struct range *r, const struct range *other)
{
    if (range_is_single(other) && range_is_single(r)) {
        *r = r->low == other->low ? empty : *r;
    } else if (range_is_single(other) && !range_is_empty(r)) {
        r->low += r->low == other->low;
        r->high -= r->high == other->low;
        r->least += r->least == other->least && r->least < r->most;
        r->most -= r->most == other->least && r->least < r->most;
        *r = tightened(*r);
    }
}

static void assume_less(bool is_signed, bool strictly, struct range *a, struct range *b)
{
    if (is_signed ? (wide)a->least + strictly > b->most : (wide)a->low + strictly > b->high) {
        *a = *b = empty;
        return;
    }
    if (is_signed) {
        a->most = MIN(a->most, b->most - strictly);
        b->least = MAX(b->least, a->least + strictly);
    } else {
        a->high = MIN(a->high, b->high - strictly);
        b->low = MAX(b->low, a->low + strictly);
    }
    *a = tightened(*a);
    *b = tightened(*b);
}

static double next_real(double real, double towards, unsigned width)
{
    return width == 32 ? nextafterf((float)real, (float)towards) : nextafter(real, towards);
}

/* What of `a` can stand in one of the orders to something of `b`. */
static struct range ordered(unsigned orders, struct range a, const struct range *b)
{
    if ((orders & ORDER_NONE) && b->may_be_nan) {
        return a;
    }
    a.may_be_nan &= (orders & ORDER_NONE) != 0;
    bool may_equal = orders & ORDER_EQUAL;
    if (!(orders & ORDER_GREATER)) {
        a.above = MIN(a.above, may_equal ? b->above : next_real(b->above, -INFINITY, a.width));
    }
    if (!(orders & ORDER_LESS)) {
        a.below = MAX(a.below, may_equal ? b->below : next_real(b->below, INFINITY, a.width));
    }
    if (!(orders & ~ORDER_NONE) || a.below > a.above) {
        a.below = INFINITY;
        a.above = -INFINITY;
    }
    return tightened(a);
}

void range_assume(struct operation comparison, bool outcome, struct range *a, struct range *b)
{
    unsigned code = comparison.code;
    if (range_is_empty(a) || range_is_empty(b)) {
        return;
    }
    if (code == OP_FCOMPARE) {
        unsigned orders = outcome ? comparison.detail : ~comparison.detail & 15U;
        unsigned mirrored = (orders & (ORDER_EQUAL | ORDER_NONE)) |
                            (orders & ORDER_GREATER ? ORDER_LESS : 0) |
                            (orders & ORDER_LESS ? ORDER_GREATER : 0);
        struct range first = *a;
        *a = ordered(orders, *a, b);
        *b = ordered(mirrored, *b, &first);
    } else if (code > OP_NE) {
        bool strictly = (code == OP_ULT || code == OP_SLT) == outcome;
        assume_less(code >= OP_SLT, strictly, outcome ? a : b, outcome ? b : a);
    } else if ((code == OP_EQ) == outcome) {
        *a = *b = range_meet(a, b);
    } else {
        exclude(a, b);
        exclude(b, a);
    }
}
