#include "core/lang/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UTF8_MARK "\xEF\xBB\xBF"

/* Stops just past the limit, since a pipe or a device has no size to ask for. */
static int read_stream(FILE *stream, GString *contents)
{
    char chunk[1 << 16];
    while (contents->len <= FILE_MAX_BYTES && !feof(stream) && !ferror(stream)) {
        g_string_append_len(contents, chunk, (gssize)fread(chunk, 1, sizeof chunk, stream));
    }
    return ferror(stream) ? errno : 0;
}

static bool read_bytes(const char *path, GString *contents, struct diag *diag)
{
    FILE *stream = fopen(path, "rb");
    int fault = stream ? read_stream(stream, contents) : errno;
    if (stream) {
        fclose(stream);
    }
    if (fault) {
        return diag_file_error(diag, path, "cannot read the file: %s", g_strerror(fault));
    }
    return contents->len <= FILE_MAX_BYTES ||
           diag_file_error(diag, path, "the file is larger than the limit of %d MiB",
                           FILE_MAX_BYTES >> 20);
}

const char *file_read(struct pool *pool, const char *path, size_t *length, struct diag *diag)
{
    g_autoptr(GString) contents = g_string_new(NULL);
    bool is_read = read_bytes(path, contents, diag);
    *length = contents->len;
    return is_read ? pool_strndup(pool, contents->str, contents->len) : NULL;
}

static char *copy_with_plain_line_ends(struct pool *pool, const char *text)
{
    char *copy = pool_alloc(pool, strlen(text) + 1);
    for (char *out = copy; *text; text++) {
        if (*text != '\r') {
            *out++ = *text;
        } else if (text[1] != '\n') {
            *out++ = '\n';
        }
    }
    return copy;
}

static const struct source *decode(struct pool *pool, const char *path, const char *bytes,
                                   size_t length, struct diag *diag)
{
    g_autofree char *converted = NULL;
    if (length >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0)) {
        converted = g_convert(bytes, (gssize)length, "UTF-8", "UTF-16", NULL, &length, NULL);
        bytes = converted;
    }
    if (!bytes || memchr(bytes, '\0', length)) {
        diag_file_error(diag, path,
                        "this is not a text file; if it is meant as one, save it as UTF-8");
        return NULL;
    }
    /* Names are ASCII in every language, so only comments lose their stray bytes. */
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)length);
    size_t mark = g_str_has_prefix(text, UTF8_MARK) ? strlen(UTF8_MARK) : 0;

    struct source *source = POOL_NEW(pool, struct source, 1);
    source->path = pool_strndup(pool, path, strlen(path));
    source->text = copy_with_plain_line_ends(pool, text + mark);
    return source;
}

const struct source *file_read_text(struct pool *pool, const char *path, struct diag *diag)
{
    g_autoptr(GString) contents = g_string_new(NULL);
    return read_bytes(path, contents, diag) ? decode(pool, path, contents->str, contents->len, diag)
                                            : NULL;
}

bool file_write(const char *path, const char *text, struct diag *diag)
{
    /* The new file takes the place of the old, which must not happen to a link or a device. */
    g_autofree char *resolved = realpath(path, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS) &&
        (!resolved || !g_file_test(resolved, G_FILE_TEST_IS_REGULAR))) {
        return diag_file_error(diag, path, "cannot write the file: it is not a regular file");
    }
    g_autoptr(GError) error = NULL;
    return g_file_set_contents(resolved ? resolved : path, text, -1, &error) ||
           diag_file_error(diag, path, "cannot write the file: %s", error->message);
}
