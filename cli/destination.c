#include "cli/destination.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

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
