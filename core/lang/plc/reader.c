#include "core/lang/plc/reader.h"

#include "core/model/network.h"
#include "core/model/scan/program.h"

#include <math.h>
#include <string.h>

/* 2^50 microseconds are 35 years. */
#define MAX_DURATION ((long double)SCAN_MAX_AGE / 2)

enum { MAX_STEPS = 1 << 23, ITEMS_IN_A_STEP = 8 };
enum { MAX_WORDS = 1 << 22, CASE_BIT = 'a' - 'A' };

void plc_fail(struct plc_context *context, struct span where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_with(&context->reporter, where, format, arguments);
}

void plc_count_search(struct plc_context *context, size_t items, struct span where)
{
    context->work += items;
    if (context->work / ITEMS_IN_A_STEP > MAX_STEPS) {
        plc_fail(context, where,
                 "the program is too large: with its calls in place, it takes more than %d steps "
                 "to read",
                 MAX_STEPS);
    }
}

void plc_enter(struct plc_context *context, struct span where)
{
    plc_count_search(context, ITEMS_IN_A_STEP, where);
    if (++context->depth > PLC_MAX_NESTING) {
        plc_fail(context, where, "this is nested more than %d deep", PLC_MAX_NESTING);
    }
}

void plc_leave(struct plc_context *context)
{
    context->depth--;
}

struct phrase *phrase_new(struct plc_context *context, enum phrase_kind kind, struct span where,
                          const char *text)
{

    if (pool_bytes(context->pool) > NETWORK_MAX_BYTES) {
        plc_fail(context, where, "the program is too large: it takes more than 1 GiB to read");
    }
    return pool_copy(context->pool, &(struct phrase){kind, .where = where, .text = text},
                     sizeof(struct phrase));
}

static bool has_word(const char *words, const char *word, size_t length)
{
    for (const char *at = words; *at; at += *at == ' ') {
        const char *begin = at;
        while (*at && *at != ' ') {
            at++;
        }
        if ((size_t)(at - begin) == length && (*begin | CASE_BIT) == (*word | CASE_BIT) &&
            g_ascii_strncasecmp(begin, word, length) == 0) {
            return true;
        }
    }
    return false;
}

bool is_among(const char *word, const char *words)
{
    return word && has_word(words, word, strlen(word));
}

static const char *here(const struct st_reader *reader)
{
    return reader->rest.source->text + reader->rest.begin;
}

static void move_to(struct st_reader *reader, const char *at)
{
    reader->rest.begin = MIN((uint32_t)(at - reader->rest.source->text), reader->rest.end);
}

static noreturn void fail_here(struct st_reader *reader, const char *cause)
{
    struct span where = reader->rest;
    where.end = (uint32_t)(g_utf8_next_char(here(reader)) - where.source->text);
    plc_fail(reader->context, where, "%s", cause);
}

static const char *after_mark(struct st_reader *reader, const char *from, const char *mark)
{
    const char *found = strstr(from, mark);
    if (!found) {
        fail_here(reader, "this comment or pragma is never closed");
    }
    return found + strlen(mark);
}

/* Comments nest in CODESYS and not in matiec. They are taken to, unless one then never ends. */
static const char *after_comment(struct st_reader *reader)
{
    size_t depth = 0;
    for (const char *at = here(reader); *at && !reader->has_flat_comments; at++) {
        if (g_str_has_prefix(at, "(*")) {
            depth++;
            at++;
        } else if (g_str_has_prefix(at, "*)") && --depth == 0) {
            return at + 2;
        }
    }
    reader->has_flat_comments = true;
    return after_mark(reader, here(reader) + 2, "*)");
}

static const char *after_name(const char *at)
{
    while (g_ascii_isalnum(*at) || *at == '_') {
        at++;
    }
    return at;
}

static bool is_remark(const char *pragma)
{
    const char *name = pragma + 1 + strspn(pragma + 1, " \t");
    return has_word("attribute region endregion warning info text enable disable", name,
                    (size_t)(after_name(name) - name));
}

static void skip_blanks(struct st_reader *reader)
{
    while (reader->rest.begin < reader->rest.end) {
        const char *at = here(reader);
        if (g_unichar_isspace(g_utf8_get_char(at)) || g_str_has_prefix(at, "\uFEFF") ||
            *at == 0x1A) {
            reader->word.starts_line |= *at == '\n';
            move_to(reader, g_utf8_next_char(at));
        } else if (g_str_has_prefix(at, "(*")) {
            move_to(reader, after_comment(reader));
            reader->word.starts_line |= memchr(at, '\n', (size_t)(here(reader) - at)) != NULL;
        } else if (g_str_has_prefix(at, "/*")) {
            move_to(reader, after_mark(reader, at + 2, "*/"));
        } else if (g_str_has_prefix(at, "//")) {
            move_to(reader, at + strcspn(at, "\n"));
        } else if (*at == '{' && is_remark(at)) {
            move_to(reader, after_mark(reader, at, "}"));
        } else {
            return;
        }
    }
}

static long double read_decimal(const char **text)
{
    long double number = 0;
    long double scale = 1;
    const char *at = *text;
    for (bool is_fraction = false;; at++) {
        if (g_ascii_isdigit(*at)) {
            number = 10 * number + (*at - '0');
            scale *= is_fraction ? 10 : 1;
        } else if (*at == '.' && !is_fraction && g_ascii_isdigit(at[1])) {
            is_fraction = true;
        } else if (*at != '_') {
            *text = at;
            return number / scale;
        }
    }
}

bool st_read_duration(const char **text, int64_t *microseconds)
{
    bool is_negative = **text == '-';
    *text += is_negative || **text == '+';
    long double total = g_ascii_isdigit(**text) ? 0 : NAN;
    while (g_ascii_isdigit(**text)) {
        long double count = read_decimal(text);
        const char *name = *text;
        while (g_ascii_isalpha(**text)) {
            ++*text;
        }
        long double size = has_word("ns", name, (size_t)(*text - name)) ? 0.001L : NAN;
        for (const struct time_unit *unit = time_units; unit->name; unit++) {
            size = has_word(unit->name, name, (size_t)(*text - name)) ? unit->microseconds : size;
        }
        total += count * size;
        *text += **text == '_';
    }
    bool is_whole = total < MAX_DURATION && fabsl(total - roundl(total)) < 0.0005L;
    *microseconds = is_whole ? llroundl(is_negative ? -total : total) : 0;
    return is_whole;
}

static const char *read_duration(struct st_reader *reader, const char *at)
{
    reader->word.literal.kind = PHRASE_DURATION;
    if (!st_read_duration(&at, &reader->word.literal.value)) {
        fail_here(reader, "this is no duration of whole microseconds below 17 years, such as "
                          "T#1m30s");
    }
    return at;
}

static const char *read_digits(struct st_reader *reader, const char *at, unsigned base)
{
    uint64_t value = 0;
    const char *first = at;
    for (; *at == '_' || (unsigned)g_ascii_xdigit_value(*at) < base; at++) {
        if (*at != '_' && (__builtin_mul_overflow(value, base, &value) ||
                           __builtin_add_overflow(value, g_ascii_xdigit_value(*at), &value))) {
            fail_here(reader, "this number does not fit 64 bits");
        }
    }
    if (at == first || g_ascii_isalnum(*at)) {
        fail_here(reader, "this number is malformed");
    }
    reader->word.literal = (struct phrase){PHRASE_INTEGER, .value = (int64_t)value};
    return at;
}

static const char *read_real(struct st_reader *reader, const char *at, const char *end)
{
    if (g_ascii_toupper(*end) == 'E') {
        end += 1 + (end[1] == '-' || end[1] == '+');
        end += strspn(end, "0123456789");
    }
    char *digits = pool_alloc(reader->context->pool, (size_t)(end - at) + 1);
    for (char *out = digits; at < end; at++) {
        if (*at != '_') {
            *out++ = *at;
        }
    }
    char *rest = NULL;
    reader->word.literal = (struct phrase){PHRASE_REAL, .real = g_ascii_strtod(digits, &rest)};
    if (*rest) {
        fail_here(reader, "this number is malformed");
    }
    return end;
}

static const char *read_number(struct st_reader *reader, const char *at)
{
    const char *end = at;
    long double number = read_decimal(&end);
    if (*end == '#') {
        if (number != 2 && number != 8 && number != 10 && number != 16) {
            fail_here(reader, "the base of a number is 2, 8, 10 or 16");
        }
        return read_digits(reader, end + 1, (unsigned)number);
    }
    if (reader->is_query && g_ascii_isalpha(*end) && g_ascii_toupper(*end) != 'E') {
        return read_duration(reader, at);
    }
    bool is_real = memchr(at, '.', (size_t)(end - at)) || g_ascii_toupper(*end) == 'E';
    return is_real ? read_real(reader, at, end) : read_digits(reader, at, 10);
}

static const char *read_name(struct st_reader *reader, const char *at)
{
    const char *end = after_name(at);
    size_t length = (size_t)(end - at);
    if (*end != '#') {
        reader->word.kind = WORD_NAME;
        return end;
    }
    end++;
    if (has_word("T TIME LT LTIME", at, length)) {
        return read_duration(reader, end + strspn(end, " \t"));
    }
    if (has_word("D DATE DT DATE_AND_TIME TOD TIME_OF_DAY LDATE LDT LTOD", at, length) &&
        g_ascii_isdigit(*end)) {
        reader->word.literal = (struct phrase){PHRASE_OPAQUE, .text = "dates are not supported"};
        return end + strspn(end, "0123456789-:._");
    }
    reader->word.kind = WORD_PREFIX;
    return end;
}

static const char *read_string(struct st_reader *reader, const char *at)
{
    const char *end = at + 1;
    for (; *end != *at; end += *end == '$' && end[1] ? 2 : 1) {
        if (!*end) {
            fail_here(reader, "this string is never closed");
        }
    }
    reader->word.literal = (struct phrase){PHRASE_OPAQUE, .text = "strings are not supported"};
    return end + 1;
}

static const char *read_address(struct st_reader *reader, const char *at)
{
    const char *end = after_name(at + 1);
    while (*end == '.' && g_ascii_isdigit(end[1])) {
        end = after_name(end + 1);
    }
    end += *end == '*' && g_ascii_isalpha(end[-1]);
    reader->word.literal = (struct phrase){
        PHRASE_ADDRESS, .text = pool_strndup(reader->context->pool, at, (size_t)(end - at))};
    return end;
}

static const char *read_sign(struct st_reader *reader, const char *at)
{
    reader->word.kind = WORD_SIGN;
    if (reader->is_query && g_str_has_prefix(at, "-->")) {
        return at + 3;
    }
    if (at[1] && (has_word(":= => <= >= <> ** ..", at, 2) ||
                  (reader->is_query && has_word("== != && ||", at, 2)))) {
        return at + 2;
    }
    if (!strchr("+-*/<>=&()[],;:.^", *at) && !(reader->is_query && *at == '!')) {
        fail_here(reader, "this character cannot stand here");
    }
    return at + 1;
}

static const char *read_word(struct st_reader *reader, const char *at)
{
    reader->word.kind = WORD_LITERAL;
    if (g_ascii_isdigit(*at)) {
        return read_number(reader, at);
    }
    if (after_name(at) > at) {
        return read_name(reader, at);
    }
    if (*at == '{') {
        reader->word.kind = WORD_PRAGMA;
        return after_mark(reader, at, at[1] == '{' ? "}}" : "}");
    }
    return *at == '\'' || *at == '"' ? read_string(reader, at)
           : *at == '%'              ? read_address(reader, at)
                                     : read_sign(reader, at);
}

void st_advance(struct st_reader *reader)
{
    reader->previous_end = reader->rest.begin;
    reader->word = (struct word){.kind = WORD_END};
    skip_blanks(reader);
    struct span where = reader->rest;
    if (where.begin < where.end) {
        if (++reader->word_count > MAX_WORDS) {
            plc_fail(reader->context, (struct span){where.source, where.begin, where.begin},
                     "the text has more than the limit of %d words and symbols", MAX_WORDS);
        }
        move_to(reader, read_word(reader, here(reader)));
    }
    where.end = reader->rest.begin;
    reader->word.where = reader->word.literal.where = where;
}

struct st_reader st_open(struct plc_context *context, struct span text, bool is_query)
{
    struct st_reader reader = {context, text, .is_query = is_query};
    st_advance(&reader);
    return reader;
}

bool st_sees(const struct st_reader *reader, const char *words)
{
    struct span where = reader->word.where;
    return (reader->word.kind == WORD_NAME || reader->word.kind == WORD_SIGN) &&
           has_word(words, where.source->text + where.begin, where.end - where.begin);
}

bool st_sees_next(const struct st_reader *reader, const char *words)
{
    struct st_reader ahead = *reader;
    st_advance(&ahead);
    return st_sees(&ahead, words);
}

bool st_accept(struct st_reader *reader, const char *words)
{
    bool sees = st_sees(reader, words);
    if (sees) {
        st_advance(reader);
    }
    return sees;
}

void st_fail(struct st_reader *reader, const char *expected)
{
    enum { MOST_QUOTED = 40 };
    struct span where = reader->word.where;
    if (reader->word.kind == WORD_END) {
        plc_fail(reader->context, where, "expected %s, but the text ends here", expected);
    }
    bool is_quoted = reader->word.kind <= WORD_SIGN && where.end - where.begin <= MOST_QUOTED;
    plc_fail(reader->context, where, is_quoted ? "expected %s, not '%.*s'" : "expected %s%.*s",
             expected, is_quoted ? (int)(where.end - where.begin) : 0,
             where.source->text + where.begin);
}

void st_expect(struct st_reader *reader, const char *word)
{
    if (!st_accept(reader, word)) {
        st_fail(reader, pool_printf(reader->context->pool, "'%s'", word));
    }
}

void st_expect_end(struct st_reader *reader)
{
    if (reader->word.kind != WORD_END) {
        st_fail(reader, "the end of the text");
    }
}

struct phrase *st_phrase(struct st_reader *reader, enum phrase_kind kind)
{
    return phrase_new(reader->context, kind, reader->word.where, NULL);
}

const char *st_take(struct st_reader *reader)
{
    struct span where = reader->word.where;
    size_t length = where.end - where.begin - (reader->word.kind == WORD_PREFIX);
    st_advance(reader);
    return pool_strndup(reader->context->pool, where.source->text + where.begin, length);
}

const char *st_name(struct st_reader *reader)
{
    if (reader->word.kind != WORD_NAME) {
        st_fail(reader, "a name");
    }
    return st_take(reader);
}
