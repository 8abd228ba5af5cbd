#include "cli/destination.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* realpath alone fails on a file that is still to be written, and on a link to one. */
static char *final_name(const char *path, unsigned links)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *resolved = realpath(folder, NULL);
    if (!resolved) {
        return g_canonicalize_filename(path, NULL);
    }
    g_autofree char *target = links < MAXSYMLINKS ? g_file_read_link(path, NULL) : NULL;
    if (target) {
        g_autofree char *next =
            g_build_filename(g_path_is_absolute(target) ? "/" : resolved, target, NULL);
        return final_name(next, links + 1);
    }
    g_autofree char *name = g_path_get_basename(path);
    return g_canonicalize_filename(name, resolved);
}

bool destination_is_same(const char *one, const char *other)
{
    if (!one || !other) {
        return false;
    }
    g_autofree char *first = final_name(one, 0);
    g_autofree char *second = final_name(other, 0);
    return g_str_equal(first, second);
}

static const char *if_regular(const char *stream)
{
    return g_file_test(stream, G_FILE_TEST_IS_REGULAR) ? stream : NULL;
}

bool destinations_are_distinct(const struct options *options, struct diag *diag)
{
    enum { STREAMS = 2 }; /* the last ones, which may share a file */
    const struct {
        const char *name, *path;
    } outputs[] = {{"--trace-file", options->trace_file},
                   {"--report", options->report},
                   {"--output", options->output},
                   {"--junit", options->game.testing.junit},
                   {"--checkpoint", options->checkpoint_folder},
                   {"standard output", if_regular("/dev/stdout")},
                   {"standard error", if_regular("/dev/stderr")}};
    for (size_t i = 0; i < G_N_ELEMENTS(outputs) - STREAMS; i++) {
        for (size_t j = i + 1; j < G_N_ELEMENTS(outputs); j++) {
            if (destination_is_same(outputs[i].path, outputs[j].path)) {
                return diag_file_error(diag, outputs[i].path,
                                       "%s and %s would both be written here", outputs[i].name,
                                       outputs[j].name);
            }
        }
    }
    return true;
}

static const char *obstacle(const char *path)
{
    g_autofree char *resolved = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(resolved ? resolved : path);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return "it is not a regular file";
    }
    return access(folder, W_OK) == 0 ? NULL : g_strerror(errno);
}

bool destination_is_usable(const struct session *session, const char *path, struct diag *diag)
{
    const char *cause = session_reads(session, path) ? "it is one of the inputs"
                        : session->console.is_open   ? obstacle(path)
                                                     : NULL;
    return !cause || diag_file_error(diag, path, "cannot write the file: %s", cause);
}
