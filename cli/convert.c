#include "cli/output.h"

#include <string.h>

static const char query_heading[] =
    "// Written by foliot convert, which may replace this file.\n\n";

static bool is_free(const struct session *session, const char *path)
{
    g_autofree char *old = NULL;
    return !g_file_test(path, G_FILE_TEST_EXISTS) ||
           (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !session_reads(session, path) &&
            g_file_get_contents(path, &old, NULL, NULL) && g_str_has_prefix(old, query_heading));
}

/* The usual name may belong to the user's own queries, which are about other names. */
static char *choose_query_path(const struct session *session, const char *model_path)
{
    g_autofree char *path =
        g_strdup_printf("%.*s.q", (int)(strrchr(model_path, '.') - model_path), model_path);
    return is_free(session, path) ? g_steal_pointer(&path) : g_strconcat(model_path, ".q", NULL);
}

/* Gives the paths of the files that it wrote. */
static GPtrArray *convert(const struct session *session, struct diag *diag)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    const char *path = session->options.output;
    struct written_model written = {0};
    if (!output_translate(session, session->model->network, &written, diag)) {
        return paths;
    }
    g_autofree char *model = written.model;
    g_autofree char *queries = written.queries;
    g_autofree char *query_path = queries ? choose_query_path(session, path) : NULL;
    if (queries && !is_free(session, query_path)) {
        diag_file_error(
            diag, query_path,
            "will not replace this file: it is an input, or foliot convert did not write it");
        return paths;
    }
    if (!session_write(session, path, model, diag)) {
        return paths;
    }
    g_ptr_array_add(paths, g_strdup(path));
    if (queries) {
        g_autofree char *text = g_strconcat(query_heading, queries, NULL);
        g_ptr_array_add(paths, g_strdup(query_path));
        session_write(session, query_path, text, diag);
    }
    return paths;
}

static enum status run_convert(struct session *session)
{
    struct diag diag = {0};
    g_autoptr(GPtrArray) paths = NULL;
    if (output_is_named(session, &convert_command, &diag) && session->console.is_open) {
        paths = convert(session, &diag);
    }
    if (!session_agree(session, &diag)) {
        return STATUS_ERROR;
    }
    if (paths && session->options.json) {
        console_report(&session->console, report_files_json(session->options.model, paths));
    }
    for (size_t i = 0; paths && !session->options.json && i < paths->len; i++) {
        console_report(&session->console,
                       g_strdup_printf("wrote %s\n", (const char *)paths->pdata[i]));
    }
    return STATUS_OK;
}

const struct command convert_command = {
    .name = "convert",
    .arguments = "MODEL [QUERYFILE] -o OUT",
    .summary = "Write a model as .xml, .xta or .tck, or draw it as .svg or .dot.",
    .example = "foliot convert train-gate.xml -o train-gate.svg",
    .success = "the model was written",
    .groups = OPTIONS_QUERIES | OPTIONS_LINT | OPTIONS_OUTPUT | OPTIONS_PLC,
    .common_options = reading_options,
    .idle_options = reading_idle_options,
    .run = run_convert,
};
