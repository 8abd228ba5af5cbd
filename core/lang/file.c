#include "core/lang/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

const char *text_past_mark(const char *text)
{
    return g_str_has_prefix(text, UTF8_MARK) ? text + strlen(UTF8_MARK) : text;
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

/* Without these, each message would take a pass over the file to find its line. */
static void add_anchors(struct pool *pool, struct source *source)
{
    enum { SPACING = 1024 };
    size_t count = strlen(source->text) / SPACING;
    struct anchor *anchors = POOL_NEW(pool, struct anchor, count);
    source->anchors = anchors;
    for (uint32_t i = 0; i < count; i++, source->anchor_count++) {
        anchors[i] = span_position((struct span){source, (i + 1) * SPACING, 0});
    }
}

/* The encoding that a byte-order mark or an XML declaration names, unless that is UTF-8. */
static char *stated_encoding(const GString *bytes)
{
    if (g_str_has_prefix(bytes->str, "\xFF\xFE") || g_str_has_prefix(bytes->str, "\xFE\xFF")) {
        return g_strdup("UTF-16");
    }
    char name[41] = "";
    g_autofree char *head = g_strndup(bytes->str, 200);
    sscanf(head, " <?xml version = %*[\"'0-9.] encoding = %*[\"']%40[-_A-Za-z0-9]", name);
    return *name && g_ascii_strncasecmp(name, "UTF", 3) != 0 ? g_strdup(name) : NULL;
}

static void convert_to_utf8(GString *bytes)
{
    g_autofree char *encoding = stated_encoding(bytes);
    size_t length = 0;
    g_autofree char *text =
        encoding ? g_convert(bytes->str, (gssize)bytes->len, "UTF-8", encoding, NULL, &length, NULL)
                 : NULL;
    if (text) {
        g_string_append_len(g_string_truncate(bytes, 0), text, (gssize)length);
    }
}

/* Nothing tells Latin-1 from the other old encodings, so none is guessed. */
static void warn_of_stray_bytes(const struct source *source, struct diag *diag)
{
    uint32_t at = (uint32_t)(strstr(source->text, LOST_CHARACTER) - source->text);
    diag_warning(diag, (struct span){source, at, at},
                 "the file is not in UTF-8, so this character and others like it are lost; save it "
                 "as UTF-8");
}

static const struct source *decode(struct pool *pool, const char *path, GString *bytes,
                                   struct diag *diag)
{
    if (!g_utf8_validate_len(bytes->str, bytes->len, NULL)) {
        convert_to_utf8(bytes);
    }
    if (strlen(bytes->str) < bytes->len) {
        diag_file_error(diag, path,
                        "this is not a text file; if it is meant as one, save it as UTF-8");
        return NULL;
    }
    g_autofree char *text = g_utf8_make_valid(bytes->str, (gssize)bytes->len);

    struct source *source = POOL_NEW(pool, struct source, 1);
    source->path = pool_strdup(pool, path);
    source->text = copy_with_plain_line_ends(pool, text_past_mark(text));
    add_anchors(pool, source);
    if (strcmp(text, bytes->str) != 0) {
        warn_of_stray_bytes(source, diag);
    }
    return source;
}

const struct source *file_read_text(struct pool *pool, const char *path, struct diag *diag)
{
    g_autoptr(GString) contents = g_string_new(NULL);
    return read_bytes(path, contents, diag) ? decode(pool, path, contents, diag) : NULL;
}

bool file_write(const char *path, const char *text, struct diag *diag)
{
    /* The new file takes the place of the old, which must not happen to a link or a device. */
    g_autofree char *resolved = realpath(path, NULL);
    struct stat old = {.st_mode = DEFFILEMODE};
    if (stat(path, &old) == 0 && (!resolved || !S_ISREG(old.st_mode))) {
        return diag_file_error(diag, path, "cannot write the file: it is not a regular file");
    }
    g_autoptr(GError) error = NULL;
    return g_file_set_contents_full(resolved ? resolved : path, text, -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT |
                                        G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                    (int)(old.st_mode & DEFFILEMODE), &error) ||
           diag_file_error(diag, path, "cannot write the file: %s", error->message);
}
