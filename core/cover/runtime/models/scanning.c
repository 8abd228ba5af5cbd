/* strtol and its kin, sscanf, and errno. */
#include "core/cover/runtime/models/model.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>

/* Has no definition, so runs stop there and proofs expect anything of it. */
int sscanf_for_floats_or_sets(void);

MODEL(int *, __errno_location, (void))
{
    static int number;
    return &number;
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
    const char *start =
        conversion.width ? memcpy(field, text, foliot_model_strnlen(text, limit)) : text;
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
        /* With an `l`, %c and %s give wide characters. */
        const char *letters = conversion.size == sizeof(long) ? "diouxXn" : "diouxXcsn%";
        if (converts && (!foliot_model_strchr(letters, conversion.letter) ||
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
