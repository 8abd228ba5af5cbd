#include "tests/lang/reading.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

char *temporary_file(const char *suffix, const char *bytes, size_t length)
{
    g_autofree char *pattern = g_strconcat("foliot-XXXXXX", suffix, NULL);
    char *path = NULL;
    int file = g_file_open_tmp(pattern, &path, NULL);
    assert_int_equal(write(file, bytes, length), length);
    close(file);
    return path;
}

struct model *read_bytes(const char *suffix, const char *bytes, size_t length,
                         const char *definition, struct diag *diag)
{
    g_autofree char *path = temporary_file(suffix, bytes, length);
    g_auto(GStrv) parts = g_strsplit(definition ? definition : "=", "=", 2);
    struct model *model =
        model_read(path, &(struct definition){parts[0], parts[1]}, definition != NULL, diag);
    g_unlink(path);
    return model;
}

struct model *read_model(const char *text)
{
    struct diag diag = {0};
    struct model *model = read_bytes("", text, strlen(text), NULL, &diag);
    if (diag.text) {
        fail_msg("%s", diag.text->str);
    }
    assert_non_null(model);
    return model;
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part)) {
        fail_msg("expected \"%s\" in:\n%s", part, text ? text : "(nothing)");
    }
}

void assert_refused(const char *text, const char *message)
{
    struct diag diag = {0};
    struct model *model = read_bytes("", text, strlen(text), NULL, &diag);
    assert_contains(diag.text ? diag.text->str : NULL, message);
    assert_null(model);
    diag_clear(&diag);
}

void assert_refused_at_mark(const char *marked_text, const char *cause)
{
    size_t column = strcspn(marked_text, "@");
    g_autoptr(GString) text = g_string_erase(g_string_new(marked_text), (gssize)column, 1);
    g_autofree char *message = g_strdup_printf(":1:%zu: error: %s", column + 1, cause);
    assert_refused(text->str, message);
}

const struct cell *cell_named(const struct model *model, const char *name)
{
    static const struct cell missing;
    for (size_t i = 0; i < model->network->cell_count; i++) {
        if (strcmp(model->network->cells[i].name, name) == 0) {
            return &model->network->cells[i];
        }
    }
    fail_msg("there is no cell %s", name);
    return &missing;
}

struct query query_of(struct model *model, const char *text)
{
    return model_parse_query(model, model_query_text(model, "query", text));
}
