#include "core/trace/rational.h"

#include <string.h>

mpq_t *rationals_new(size_t count)
{
    mpq_t *numbers = g_new(mpq_t, count);
    for (size_t i = 0; i < count; i++) {
        mpq_init(numbers[i]);
    }
    return numbers;
}

void rationals_free(mpq_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        mpq_clear(numbers[i]);
    }
    g_free(numbers);
}

void rational_append(GString *out, const mpq_t number)
{
    enum { SIGN_SLASH_AND_END = 3 };
    char *text = g_malloc(mpz_sizeinbase(mpq_numref(number), 10) +
                          mpz_sizeinbase(mpq_denref(number), 10) + SIGN_SLASH_AND_END);
    g_string_append(out, mpq_get_str(text, 10, number));
    g_free(text);
}

bool rational_parse(mpq_t number, const char *text)
{
    static const char digits[] = "0123456789";
    size_t whole = strspn(text, digits);
    const char *rest = text + whole + (text[whole] == '/' || text[whole] == '.');
    size_t places = strspn(rest, digits);
    if (whole == 0 || rest + places - text > RATIONAL_MAX_LENGTH || rest[places] != '\0' ||
        (places == 0 && text[whole] != '\0')) {
        return false;
    }
    g_autoptr(GString) fraction = g_string_new(text);
    if (text[whole] == '.') {
        g_autofree char *zeros = g_strnfill(places, '0');
        g_string_append_printf(g_string_erase(fraction, (gssize)whole, 1), "/1%s", zeros);
    }
    mpq_set_str(number, fraction->str, 10);
    if (mpz_sgn(mpq_denref(number)) == 0) {
        mpq_set_ui(number, 0, 1);
        return false;
    }
    mpq_canonicalize(number);
    return true;
}
