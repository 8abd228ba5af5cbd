#include "core/lang/tchecker/reader.h"

#include <stdarg.h>
#include <string.h>

void reader_fail(struct reader *reader, struct span where, const char *format, ...)
{
    if (!reader->failed) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *cause = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        diag_error(reader->diag, where, "%s", cause);
    }
    reader->failed = true;
    reader->at = reader->end;
}

static bool continues_name(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '.';
}

static uint32_t end_of_word(const struct reader *reader, uint32_t offset)
{
    while (offset < reader->end && continues_name(reader->source->text[offset])) {
        offset++;
    }
    return offset;
}

void reader_fail_expecting(struct reader *reader, const char *what)
{
    enum { LONGEST_SHOWN = 40 };
    const char *found = reader->source->text + reader->at;
    struct span where = {reader->source, reader->at, end_of_word(reader, reader->at)};
    if (*found == '\0' || *found == '\n') {
        reader_fail(reader, where, "expected %s before the end of the line", what);
    } else if (!g_ascii_isprint(*found)) {
        reader_fail(reader, where, "expected %s, but found the character U+%04X", what,
                    g_utf8_get_char(found));
    } else {
        int length = (int)CLAMP(where.end - where.begin, 1, LONGEST_SHOWN);
        reader_fail(reader, where, "expected %s, but found '%.*s'", what, length, found);
    }
}

static struct span here(const struct reader *reader)
{
    return (struct span){reader->source, reader->at, reader->at};
}

bool reader_has_room(struct reader *reader)
{
    if (pool_bytes(reader->network->pool) > NETWORK_MAX_BYTES) {
        reader_fail(reader, here(reader), "the model takes more than the limit of %d MiB",
                    NETWORK_MAX_BYTES >> 20);
    }
    return !reader->failed;
}

bool reader_descend(struct reader *reader)
{
    if (reader->nesting == READER_MAX_NESTING) {
        reader_fail(reader, here(reader), "nested deeper than the limit of %d levels",
                    READER_MAX_NESTING);
    }
    if (!reader_has_room(reader)) {
        return false;
    }
    reader->nesting++;
    return true;
}

void reader_ascend(struct reader *reader)
{
    reader->nesting--;
}

void scan_seek(struct reader *reader, uint32_t offset)
{
    if (reader->failed) {
        reader->at = reader->end;
        return;
    }
    const char *text = reader->source->text;
    reader->behind = offset;
    while (offset < reader->end && g_ascii_isspace(text[offset]) &&
           (text[offset] != '\n' || reader->spans_lines)) {
        offset++;
    }
    if (offset < reader->end && text[offset] == '#') {
        offset += strcspn(text + offset, "\n");
    }
    reader->at = offset;
}

char scan_peek(const struct reader *reader)
{
    return (char)(reader->at < reader->end ? reader->source->text[reader->at] : '\0');
}

struct span scan_span_from(const struct reader *reader, uint32_t begin)
{
    return (struct span){reader->source, begin, MAX(begin, reader->behind)};
}

bool scan_sees(const struct reader *reader, const char *token)
{
    if (scan_peek(reader) != token[0]) {
        return false;
    }
    const char *text = reader->source->text + reader->at;
    size_t length = strlen(token);
    return strncmp(text, token, length) == 0 &&
           !(continues_name(token[0]) && continues_name(text[length]));
}

bool scan_accept(struct reader *reader, const char *token)
{
    bool is_there = scan_sees(reader, token);
    if (is_there) {
        scan_seek(reader, reader->at + (uint32_t)strlen(token));
    }
    return is_there;
}

void scan_expect(struct reader *reader, const char *token)
{
    if (!scan_accept(reader, token)) {
        g_autofree char *quoted = g_strdup_printf("'%s'", token);
        reader_fail_expecting(reader, quoted);
    }
}

struct span scan_name(struct reader *reader, const char *what)
{
    struct span name = here(reader);
    char first = scan_peek(reader);
    if (g_ascii_isalpha(first) || first == '_' || first == '$') {
        name.end = end_of_word(reader, name.begin + 1);
        scan_seek(reader, name.end);
    } else {
        reader_fail_expecting(reader, what);
    }
    g_string_truncate(reader->word, 0);
    g_string_append_len(reader->word, reader->source->text + name.begin, name.end - name.begin);
    return name;
}

int32_t scan_integer(struct reader *reader, const char *what)
{
    uint32_t begin = reader->at;
    const char *text = reader->source->text + begin;
    if (!scan_peek(reader) || !g_ascii_isdigit(text[*text == '-' || *text == '+'])) {
        reader_fail_expecting(reader, what);
        return 0;
    }
    char *end = NULL;
    int64_t value = g_ascii_strtoll(text, &end, 10);
    scan_seek(reader, begin + (uint32_t)(end - text));
    if (value < INT32_MIN || value > INT32_MAX) {
        reader_fail(reader, scan_span_from(reader, begin), "this number does not fit in 32 bits");
        return 0;
    }
    return (int32_t)value;
}
