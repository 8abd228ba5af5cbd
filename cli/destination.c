#include "cli/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* These two may lead to a regular file or a socket, which must not be opened again. */
static FILE *standard_stream(const char *path)
{
    return g_str_equal(path, "/dev/stdout")   ? stdout
           : g_str_equal(path, "/dev/stderr") ? stderr
                                              : NULL;
}

bool destination_is_stream(const char *path)
{
    struct stat about;
    return standard_stream(path) ||
           (stat(path, &about) == 0 && (S_ISCHR(about.st_mode) || S_ISFIFO(about.st_mode)));
}

/* Does not wait for a pipe to get a reader, since one may never come. */
static FILE *open_stream(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return descriptor >= 0 && fcntl(descriptor, F_SETFL, 0) == 0 ? fdopen(descriptor, "w") : NULL;
}

bool destination_write_stream(const char *path, const char *text, struct diag *diag)
{
    FILE *stream = standard_stream(path) ? standard_stream(path) : open_stream(path);
    int fault = stream && fputs(text, stream) >= 0 && fflush(stream) == 0 ? 0 : errno;
    if (stream && !standard_stream(path)) {
        fclose(stream);
    }
    return !fault || diag_file_error(diag, path, "cannot write the file: %s",
                                     fault == ENXIO ? "nothing reads it" : g_strerror(fault));
}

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
    if (!one || !other || (destination_is_stream(one) && destination_is_stream(other))) {
        return false;
    }
    g_autofree char *first = final_name(one, 0);
    g_autofree char *second = final_name(other, 0);
    return g_str_equal(first, second);
}

bool destinations_are_distinct(const struct options *options, struct diag *diag)
{
    const struct {
        const char *name, *path;
    } outputs[] = {{"--trace-file", options->trace_file},
                   {"--report", options->report},
                   {"--output", options->output},
                   {"--junit", options->game.testing.junit},
                   {"--checkpoint", options->checkpoint_folder},
                   {"standard output", "/dev/stdout"},
                   {"standard error", "/dev/stderr"}};
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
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
    const char *cause = destination_is_stream(path)    ? NULL
                        : session_reads(session, path) ? "it is one of the inputs"
                        : session->console.is_open     ? obstacle(path)
                                                       : NULL;
    return !cause || diag_file_error(diag, path, "cannot write the file: %s", cause);
}
