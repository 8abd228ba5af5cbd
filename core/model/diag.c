#include "core/model/diag.h"

#include "core/model/pool.h"

#include <stdarg.h>
#include <string.h>

/* A whole model may be one line, so only this many bytes are quoted on each side of a fault. */
enum { QUOTE_REACH = 60 };

static bool starts_character(char byte)
{
    return (byte & 0xC0) != 0x80;
}

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r' || byte == '\0';
}

struct span span_of_argument(struct pool *pool, const char *origin, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    struct source source = {pool_strdup(pool, origin), .text = pool_strdup(pool, valid)};
    return (struct span){pool_copy(pool, &source, sizeof source), 0, (uint32_t)strlen(valid)};
}

struct anchor span_position(struct span span)
{
    const struct source *source = span.source;
    struct anchor at = {0, 1, 1};
    for (size_t low = 0, high = source->anchor_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (source->anchors[middle].offset <= span.begin) {
            at = source->anchors[middle];
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; at.offset < span.begin; at.offset++) {
        if (source->text[at.offset] == '\n') {
            at.line++;
            at.column = 1;
        } else {
            at.column += starts_character(source->text[at.offset]);
        }
    }
    return at;
}

static void quote(GString *out, struct span where)
{
    const char *text = where.source->text;
    size_t first = where.begin;
    while (first > 0 && !ends_line(text[first - 1]) &&
           (where.begin - first < QUOTE_REACH || !starts_character(text[first]))) {
        first--;
    }
    size_t last = where.begin;
    while (!ends_line(text[last]) &&
           (last - where.begin < QUOTE_REACH || !starts_character(text[last]))) {
        last++;
    }
    if (first == last) {
        return;
    }
    g_string_append(out, "    ");
    for (size_t i = first; i < last; i++) {
        g_string_append_c(out, g_ascii_iscntrl(text[i]) ? ' ' : text[i]);
    }
    g_string_append(out, "\n    ");
    for (size_t i = first; i < where.begin; i++) {
        g_string_append(out, starts_character(text[i]) ? " " : "");
    }
    g_string_append_c(out, '^');
    for (size_t i = where.begin + 1; i < MIN(where.end, last); i++) {
        g_string_append(out, starts_character(text[i]) ? "~" : "");
    }
    g_string_append_c(out, '\n');
}

G_GNUC_PRINTF(5, 0)
static void report(struct diag *diag, bool is_error, const char *path, struct span where,
                   const char *format, va_list arguments)
{
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    g_autofree char *place = NULL;
    if (where.source) {
        struct anchor at = span_position(where);
        place = g_strdup_printf("%s:%u:%u", where.source->path, at.line, at.column);
    } else {
        place = g_strdup(path);
    }
    if (!diag->text) {
        diag->text = g_string_new(NULL);
    }
    g_string_append_printf(diag->text, "%s: %s: %s\n", place, is_error ? "error" : "warning",
                           cause);
    if (where.source) {
        if (where.source->context) {
            g_string_append_printf(diag->text, "  in %s\n", where.source->context);
        }
        quote(diag->text, where);
    }
    if (is_error && !diag->first_error) {
        diag->first_error = g_strdup_printf("%s: %s", place, cause);
    }
    diag->errors += is_error;
    diag->warnings += !is_error;
}

bool diag_error(struct diag *diag, struct span where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(diag, true, "foliot", where, format, arguments);
    va_end(arguments);
    return false;
}

void diag_warning(struct diag *diag, struct span where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(diag, false, "foliot", where, format, arguments);
    va_end(arguments);
}

bool diag_file_error(struct diag *diag, const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(diag, true, path, (struct span){0}, format, arguments);
    va_end(arguments);
    return false;
}

void diag_clear(struct diag *diag)
{
    if (diag->text) {
        g_string_free(diag->text, TRUE);
    }
    g_free(diag->first_error);
    *diag = (struct diag){0};
}
