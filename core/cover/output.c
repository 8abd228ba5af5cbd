#include "core/cover/output.h"

#include "core/cover/harness.h"
#include "core/cover/items.h"
#include "core/lang/file.h"

#include <errno.h>
#include <string.h>

#define TESTS_FILE "tests.c"
#define LISTING_FILE "listing.txt"

/* Only what an earlier run wrote may be replaced. */
static bool is_free(const struct unit *unit, const char *folder, const char *name,
                    struct diag *diag)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *resolved = realpath(path, NULL);
    g_autofree char *old = NULL;
    bool is_ours = resolved && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                   g_file_get_contents(path, &old, NULL, NULL) && strstr(old, WRITTEN_BY);
    EACH_ITEM (file, unit->files, unit->options->file_count) {
        is_ours &= g_strcmp0(file->path, resolved) != 0;
    }
    return !resolved || is_ours ||
           diag_file_error(
               diag, path,
               "will not replace this file: it is an input, or foliot cover did not write it");
}

const char *output_prepare(const struct unit *unit, struct diag *diag)
{
    const char *given = unit->options->folder;
    g_autofree char *folder = g_mkdir_with_parents(given, 0777) == 0 ? realpath(given, NULL) : NULL;
    if (!folder) {
        diag_file_error(diag, given, "cannot make the folder: %s", g_strerror(errno));
        return NULL;
    }
    bool is_ready =
        is_free(unit, folder, TESTS_FILE, diag) && is_free(unit, folder, LISTING_FILE, diag);
    EACH_ITEM (file, unit->files, unit->options->file_count) {
        is_ready = is_ready &&
                   (!file->is_copied || is_free(unit, folder, harness_copy_name(unit, file), diag));
    }
    return is_ready ? pool_strdup(unit->pool, folder) : NULL;
}

static bool write_file(const char *folder, const char *name, const char *text, struct diag *diag)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return file_write(path, text, diag);
}

bool output_copies(const struct unit *unit, const char *folder, bool keeps_callees,
                   struct diag *diag)
{
    EACH_ITEM (file, unit->files, unit->options->file_count) {
        if (file->is_copied) {
            g_autoptr(GString) text = g_string_new(NULL);
            harness_write_edited(text, file, folder, keeps_callees);
            g_string_append(text,
                            "\n/* " WRITTEN_BY ": a copy for the tests, on the same lines. */\n");
            if (!write_file(folder, harness_copy_name(unit, file), text->str, diag)) {
                return false;
            }
        }
    }
    return true;
}

bool output_all(const struct unit *unit, const char *folder, const char *tests, const char *listing,
                struct diag *diag)
{
    return output_copies(unit, folder, false, diag) &&
           write_file(folder, TESTS_FILE, tests, diag) &&
           write_file(folder, LISTING_FILE, listing, diag);
}
