/* Models of the pure part of the C library in the "C" locale, and of some of LLVM's intrinsics.
 * They are analysed with the user's code. Native runs use the real functions. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MODEL(result, name, parameters)                                                            \
    result foliot_model_##name parameters;                                                         \
    result foliot_model_##name parameters

size_t foliot_object_size(const void *object);
void foliot_reject(void);
/* Has no definition, so runs stop there and proofs expect anything of it. */
int sscanf_for_floats_or_sets(void);

static bool within(int c, int first, int last)
{
    return (unsigned)c - (unsigned)first <= (unsigned)(last - first);
}

/* glibc gives the bit of the class, not 1. */
#define CLASS(name, test)                                                                          \
    MODEL(int, is##name, (int c))                                                                  \
    {                                                                                              \
        return (test) ? _IS##name : 0;                                                             \
    }

CLASS(digit, within(c, '0', '9'))
CLASS(upper, within(c, 'A', 'Z'))
CLASS(lower, within(c, 'a', 'z'))
CLASS(alpha, within(c | ' ', 'a', 'z'))
CLASS(alnum, within(c | ' ', 'a', 'z') || within(c, '0', '9'))
CLASS(xdigit, within(c | ' ', 'a', 'f') || within(c, '0', '9'))
CLASS(space, c == ' ' || within(c, '\t', '\r'))
CLASS(blank, c == ' ' || c == '\t')
CLASS(print, within(c, ' ', '~'))
CLASS(graph, within(c, '!', '~'))
CLASS(cntrl, within(c, 0, ' ' - 1) || c == '~' + 1)
CLASS(punct, within(c, '!', '~') && !foliot_model_isalnum(c))

MODEL(int, tolower, (int c))
{
    return within(c, 'A', 'Z') ? c | ' ' : within(c, SCHAR_MIN, -2) ? c & UCHAR_MAX : c;
}

MODEL(int, toupper, (int c))
{
    return within(c, 'a', 'z') ? c ^ ' ' : within(c, SCHAR_MIN, -2) ? c & UCHAR_MAX : c;
}

MODEL(int *, __errno_location, (void))
{
    static int number;
    return &number;
}

#define ABSOLUTE(type, name)                                                                       \
    MODEL(type, name, (type value))                                                                \
    {                                                                                              \
        return value < 0 ? -value : value;                                                         \
    }

ABSOLUTE(int, abs)
ABSOLUTE(long, labs)
ABSOLUTE(long long, llabs)

/* Out of range, x86-64 gives the least integer. */
#define ROUNDER(name, type, rounded)                                                               \
    MODEL(long, name, (type value))                                                                \
    {                                                                                              \
        double whole = rounded(value);                                                             \
        return whole >= -0x1p63 && whole < 0x1p63 ? (long)whole : LONG_MIN;                        \
    }

ROUNDER(lround, double, round)
ROUNDER(lroundf, float, roundf)
ROUNDER(llround, double, round)
ROUNDER(llroundf, float, roundf)
ROUNDER(lrint, double, rint)
ROUNDER(lrintf, float, rintf)
ROUNDER(llrint, double, rint)
ROUNDER(llrintf, float, rintf)

union real {
    double value;
    uint64_t bits;
};

enum { FRACTION_BITS = 52, EXPONENT_MASK = 0x7FF, EXPONENT_BIAS = 1023 };

MODEL(double, frexp, (double value, int *exponent))
{
    int scale = fabs(value) < 0x1p-1022 ? 64 : 0;
    union real real = {scale ? value * 0x1p64 : value};
    uint64_t field = real.bits >> FRACTION_BITS & EXPONENT_MASK;
    if (field == 0 || field == EXPONENT_MASK) {
        *exponent = 0;
        return value;
    }
    *exponent = (int)field - (EXPONENT_BIAS - 1) - scale;
    real.bits ^= (field ^ (EXPONENT_BIAS - 1)) << FRACTION_BITS;
    return real.value;
}

MODEL(float, frexpf, (float value, int *exponent))
{
    return (float)foliot_model_frexp(value, exponent);
}

MODEL(double, modf, (double value, double *whole))
{
    *whole = trunc(value);
    return copysign(isinf(value) ? 0 : value - *whole, value);
}

MODEL(float, modff, (float value, float *whole))
{
    *whole = truncf(value);
    return copysignf(isinf(value) ? 0 : value - *whole, value);
}

MODEL(size_t, strnlen, (const char *text, size_t limit))
{
    size_t length = 0;
    while (length < limit && text[length]) {
        length++;
    }
    return length;
}

MODEL(size_t, strlen, (const char *text))
{
    return strnlen(text, PTRDIFF_MAX);
}

static int compare(const unsigned char *a, const unsigned char *b, size_t limit, bool ends_at_nul,
                   bool folds_case)
{
    for (size_t i = 0; i < limit; i++) {
        int x = folds_case ? foliot_model_tolower(a[i]) : a[i];
        int y = folds_case ? foliot_model_tolower(b[i]) : b[i];
        if (x != y) {
            return x - y;
        }
        if (ends_at_nul && (x == 0 || y == 0)) {
            break;
        }
    }
    return 0;
}

MODEL(int, memcmp, (const void *a, const void *b, size_t length))
{
    /* All of both must exist, wherever they first differ. */
    if (length > 0) {
        (void)((const volatile char *)a + length), (void)((const volatile char *)b + length);
    }
    return compare(a, b, length, false, false);
}

MODEL(int, strncmp, (const void *a, const void *b, size_t limit))
{
    return compare(a, b, limit, true, false);
}

MODEL(int, strcmp, (const void *a, const void *b))
{
    return compare(a, b, SIZE_MAX, true, false);
}

MODEL(int, strcoll, (const void *a, const void *b))
{
    return foliot_model_strcmp(a, b);
}

MODEL(int, strncasecmp, (const void *a, const void *b, size_t limit))
{
    return compare(a, b, limit, true, true);
}

MODEL(int, strcasecmp, (const void *a, const void *b))
{
    return compare(a, b, SIZE_MAX, true, true);
}

MODEL(const void *, memchr, (const unsigned char *bytes, int wanted, size_t length))
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == (unsigned char)wanted) {
            return bytes + i;
        }
    }
    return NULL;
}

MODEL(const void *, memrchr, (const unsigned char *bytes, int wanted, size_t length))
{
    while (length-- > 0) {
        if (bytes[length] == (unsigned char)wanted) {
            return bytes + length;
        }
    }
    return NULL;
}

MODEL(const void *, memmem, (const char *bytes, size_t length, const void *part, size_t size))
{
    for (size_t i = 0; size <= length && i <= length - size; i++) {
        if (compare((const void *)(bytes + i), part, size, false, false) == 0) {
            return bytes + i;
        }
    }
    return NULL;
}

MODEL(char *, mempcpy, (char *to, const void *from, size_t size))
{
    return (char *)memcpy(to, from, size) + size;
}

MODEL(char *, memccpy, (char *to, const char *from, int last, size_t size))
{
    const char *end = memchr(from, last, size);
    char *after = foliot_model_mempcpy(to, from, end ? (size_t)(end - from) + 1 : size);
    return end ? after : NULL;
}

MODEL(const char *, strchr, (const char *text, int wanted))
{
    for (; *text != (char)wanted; text++) {
        if (!*text) {
            return NULL;
        }
    }
    return text;
}

MODEL(const char *, strrchr, (const char *text, int wanted))
{
    const char *last = NULL;
    do {
        last = *text == (char)wanted ? text : last;
    } while (*text++);
    return last;
}

MODEL(const char *, strchrnul, (const char *text, int wanted))
{
    while (*text && *text != (char)wanted) {
        text++;
    }
    return text;
}

static const char *find_part(const char *text, const char *part, bool folds_case)
{
    size_t length = strlen(part);
    for (; compare((const void *)text, (const void *)part, length, true, folds_case) != 0; text++) {
        if (!*text) {
            return NULL;
        }
    }
    return text;
}

MODEL(const char *, strstr, (const char *text, const char *part))
{
    return find_part(text, part, false);
}

MODEL(const char *, strcasestr, (const char *text, const char *part))
{
    return find_part(text, part, true);
}

static size_t span(const char *text, const char *set, bool is_inside)
{
    size_t length = 0;
    while (text[length] && (strchr(set, text[length]) != NULL) == is_inside) {
        length++;
    }
    return length;
}

MODEL(size_t, strspn, (const char *text, const char *set))
{
    return span(text, set, true);
}

MODEL(size_t, strcspn, (const char *text, const char *set))
{
    return span(text, set, false);
}

MODEL(const char *, strpbrk, (const char *text, const char *set))
{
    text += span(text, set, false);
    return *text ? text : NULL;
}

MODEL(char *, strtok_r, (char *text, const char *separators, char **rest))
{
    text = text ? text : *rest;
    if (!text) {
        abort();
    }
    text += span(text, separators, true);
    *rest = text + span(text, separators, false);
    if (**rest) {
        *(*rest)++ = '\0';
    }
    return *text ? text : NULL;
}

MODEL(char *, strtok, (char *text, const char *separators))
{
    static char *rest;
    return foliot_model_strtok_r(text, separators, &rest);
}

MODEL(char *, strsep, (char **rest, const char *separators))
{
    char *text = *rest;
    if (text) {
        char *end = text + span(text, separators, false);
        *rest = *end ? end + 1 : NULL;
        if (*end) {
            *end = '\0';
        }
    }
    return text;
}

MODEL(char *, stpcpy, (char *to, const char *from))
{
    return foliot_model_mempcpy(to, from, strlen(from) + 1) - 1;
}

MODEL(char *, strcpy, (char *to, const char *from))
{
    return memcpy(to, from, strlen(from) + 1);
}

MODEL(char *, strncpy, (char *to, const char *from, size_t size))
{
    size_t length = strnlen(from, size);
    memset(to + length, 0, size - length);
    return memcpy(to, from, length);
}

MODEL(char *, strncat, (char *to, const char *from, size_t limit))
{
    char *end = to + strlen(to);
    size_t length = strnlen(from, limit);
    memcpy(end, from, length);
    end[length] = '\0';
    return to;
}

MODEL(char *, strcat, (char *to, const char *from))
{
    return foliot_model_strncat(to, from, SIZE_MAX);
}

MODEL(char *, strdup, (const char *text))
{
    return foliot_model_strcpy(malloc(strlen(text) + 1), text);
}

MODEL(char *, strndup, (const char *text, size_t limit))
{
    size_t length = strnlen(text, limit);
    char *copy = malloc(length + 1);
    *foliot_model_mempcpy(copy, text, length) = '\0';
    return copy;
}

MODEL(void *, aligned_alloc, (size_t alignment, size_t size))
{
    if (alignment == 0 || size % alignment != 0) {
        foliot_reject();
    }
    return malloc(size);
}

MODEL(void *, calloc, (size_t count, size_t size))
{
    size_t bytes = 0;
    bytes = __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
    void *block = malloc(bytes);
    return memset(block, 0, bytes);
}

MODEL(void *, realloc, (void *old, size_t size))
{
    void *new = old &&size == 0 ? NULL : malloc(size);
    if (old && new) {
        size_t old_size = foliot_object_size(old);
        memcpy(new, old, old_size < size ? old_size : size);
    }
    free(old);
    return new;
}

static unsigned digit_value(char c)
{
    if (within(c, '0', '9')) {
        return (unsigned)(c - '0');
    }
    return within(c | ' ', 'a', 'z') ? (unsigned)((c | ' ') - 'a' + 10) : UINT_MAX;
}

static unsigned long read_integer(const char *text, const char **end, unsigned base, bool is_signed)
{
    if (base == 1 || base > 36) {
        errno = EINVAL;
        return 0;
    }
    const char *at = text;
    while (foliot_model_isspace(*at)) {
        at++;
    }
    bool is_negative = *at == '-';
    at += is_negative || *at == '+';
    if ((base == 0 || base == 16) && at[0] == '0' && (at[1] | ' ') == 'x' &&
        digit_value(at[2]) < 16) {
        base = 16;
        at += 2;
    } else if (base == 0) {
        base = *at == '0' ? 8 : 10;
    }
    unsigned long limit = is_signed ? (unsigned long)LONG_MAX + is_negative : ULONG_MAX;
    unsigned long value = 0;
    bool overflows = false;
    for (; digit_value(*at) < base; text = ++at) {
        overflows |= value > ULONG_MAX / base || value * base > limit - digit_value(*at);
        value = value * base + digit_value(*at);
    }
    if (end) {
        *end = text;
    }
    if (overflows) {
        errno = ERANGE;
        return limit;
    }
    return is_negative ? -value : value;
}

#define READER(name, is_signed)                                                                    \
    MODEL(unsigned long, name, (const char *text, const char **end, unsigned base))                \
    {                                                                                              \
        return read_integer(text, end, base, is_signed);                                           \
    }

READER(strtol, true)
READER(strtoll, true)
READER(strtoul, false)
READER(strtoull, false)
READER(strtoimax, true)
READER(strtoumax, false)

MODEL(long, atol, (const char *text))
{
    return (long)read_integer(text, NULL, 10, true);
}

MODEL(long, atoll, (const char *text))
{
    return foliot_model_atol(text);
}

MODEL(int, atoi, (const char *text))
{
    return (int)foliot_model_atol(text);
}

struct conversion {
    bool is_kept;
    size_t width, size;
    char letter;
};

static struct conversion read_conversion(const char **format)
{
    struct conversion conversion = {**format != '*', 0, sizeof(int), 0};
    *format += !conversion.is_kept;
    for (; within(**format, '0', '9'); ++*format) {
        conversion.width = conversion.width * 10 + digit_value(**format);
    }
    for (; **format == 'h' || **format == 'l' || **format == 'z'; ++*format) {
        conversion.size = **format == 'h' ? conversion.size / 2 : sizeof(long);
    }
    conversion.letter = *(*format)++;
    return conversion;
}

/* Returns how many characters it takes, or 0 if they do not fit. */
static size_t scan_field(const char *text, struct conversion conversion, char *to)
{
    char letter = conversion.letter;
    size_t limit = conversion.width ? conversion.width : letter == 'c' ? 1 : SIZE_MAX;
    size_t length = 0;
    if (letter == 'c' || letter == 's') {
        for (; length < limit && text[length] &&
               (letter == 'c' || !foliot_model_isspace(text[length]));
             length++) {
            if (to) {
                to[length] = text[length];
            }
        }
        if (to && letter == 's') {
            to[length] = '\0';
        }
        return length;
    }
    char field[24] = {0};
    const char *start = conversion.width ? memcpy(field, text, strnlen(text, limit)) : text;
    const char *end = NULL;
    unsigned base = letter == 'i' ? 0 : letter == 'o' ? 8 : (letter | ' ') == 'x' ? 16 : 10;
    unsigned long value = read_integer(start, &end, base, letter == 'd' || letter == 'i');
    length = (size_t)(end - start);
    if (to && length > 0) {
        memcpy(to, &value, conversion.size);
    }
    /* glibc also takes the x of a prefix without digits. */
    bool is_zero = length == 1U + (*start == '-' || *start == '+') && end[-1] == '0';
    return length + (base % 16 == 0 && is_zero && (*end | ' ') == 'x');
}

static int scan(const char *start, const char *format, va_list *targets)
{
    const char *text = start;
    int count = 0;
    while (*format) {
        bool is_space = foliot_model_isspace(*format);
        struct conversion conversion = {.letter = *format++};
        bool converts = conversion.letter == '%';
        conversion = converts ? read_conversion(&format) : conversion;
        if (converts && (!strchr("diouxXcsn%", conversion.letter) ||
                         (conversion.width > 23 && conversion.letter != 's'))) {
            return sscanf_for_floats_or_sets();
        }
        while ((is_space || (converts && conversion.letter != 'c' && conversion.letter != 'n')) &&
               foliot_model_isspace(*text)) {
            text++;
        }
        bool is_field = converts && conversion.letter != '%';
        char *to = is_field && conversion.is_kept ? va_arg(*targets, char *) : NULL;
        if (to && conversion.letter == 'n') {
            memcpy(to, &(long){text - start}, conversion.size);
        } else if (!is_space) {
            size_t length = !*text     ? 0
                            : is_field ? scan_field(text, conversion, to)
                                       : *text == conversion.letter;
            if (length == 0) {
                return !*text && count == 0 ? -1 : count;
            }
            text += length;
            count += to != NULL;
        }
    }
    return count;
}

#define SCANNER(name)                                                                              \
    MODEL(int, name, (const char *text, const char *format, ...))                                  \
    {                                                                                              \
        va_list targets;                                                                           \
        va_start(targets, format);                                                                 \
        int count = scan(text, format, &targets);                                                  \
        va_end(targets);                                                                           \
        return count;                                                                              \
    }

SCANNER(sscanf)
SCANNER(__isoc99_sscanf)

MODEL(const void *, bsearch,
      (const void *key, const char *items, size_t count, size_t size,
       int (*order)(const void *, const void *)))
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        int side = order(key, items + middle * size);
        if (side == 0) {
            return items + middle * size;
        }
        low = side > 0 ? middle + 1 : low;
        high = side < 0 ? middle : high;
    }
    return NULL;
}

MODEL(void, qsort,
      (char *items, size_t count, size_t size, int (*order)(const void *, const void *)))
{
    /* The real one may compare any two; in proofs, a volatile value is any value. */
    volatile size_t any = 0;
    while (any) {
        order(items + any, items + any);
    }
    for (size_t i = 1; i < count; i++) {
        for (char *at = items + i * size; at > items && order(at - size, at) > 0; at -= size) {
            for (char *byte = at; byte < at + size; byte++) {
                char held = *byte;
                *byte = *(byte - size);
                *(byte - size) = held;
            }
        }
    }
}

#define BIT_COUNTS(bits)                                                                           \
    MODEL(uint##bits##_t, llvm_bswap_i##bits, (uint##bits##_t value))                              \
    {                                                                                              \
        uint64_t swapped = 0;                                                                      \
        for (unsigned i = 0; i < (bits); i += 8) {                                                 \
            swapped = swapped << 8 | (value >> i & UCHAR_MAX);                                     \
        }                                                                                          \
        return swapped;                                                                            \
    }                                                                                              \
    MODEL(uint##bits##_t, llvm_ctpop_i##bits, (uint##bits##_t value))                              \
    {                                                                                              \
        unsigned count = 0;                                                                        \
        for (unsigned i = 0; i < (bits); i++) {                                                    \
            count += value >> i & 1U;                                                              \
        }                                                                                          \
        return count;                                                                              \
    }                                                                                              \
    MODEL(uint##bits##_t, llvm_cttz_i##bits, (uint##bits##_t value))                               \
    {                                                                                              \
        return foliot_model_llvm_ctpop_i##bits(~value & (value - 1));                              \
    }                                                                                              \
    MODEL(uint##bits##_t, llvm_ctlz_i##bits, (uint##bits##_t value))                               \
    {                                                                                              \
        for (unsigned i = 1; i < (bits); i *= 2) {                                                 \
            value |= value >> i;                                                                   \
        }                                                                                          \
        return foliot_model_llvm_ctpop_i##bits(~value);                                            \
    }

BIT_COUNTS(16)
BIT_COUNTS(32)
BIT_COUNTS(64)

#define NETWORK_ORDER(name, bits)                                                                  \
    MODEL(uint##bits##_t, name, (uint##bits##_t value))                                            \
    {                                                                                              \
        return __builtin_bswap##bits(value);                                                       \
    }

NETWORK_ORDER(htons, 16)
NETWORK_ORDER(ntohs, 16)
NETWORK_ORDER(htonl, 32)
NETWORK_ORDER(ntohl, 32)
