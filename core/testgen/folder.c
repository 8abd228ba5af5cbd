/* A suite changes at the instant when its manifest does. New tests want the names of old ones, so
 * for a while the manifest points to copies in a folder of their own. */
#include "core/testgen/suite.h"

#include "core/lang/file.h"
#include "core/model/json_text.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#define STAGE_PREFIX ".foliot-"

struct writer {
    struct suite *suite;
    const char *folder;
    GHashTable *disposable; /* the files of the old suite that are as it wrote them */
    struct diag *diag;
};

static bool exists(const char *path)
{
    GStatBuf status;
    return g_lstat(path, &status) == 0;
}

static const char *path_of(const struct writer *self, const char *prefix, const char *file)
{
    g_autofree char *path = g_build_filename(self->folder, prefix, file, NULL);
    return pool_strdup(self->suite->pool, path);
}

/* Leaves `*old` NULL if there is none. */
static bool read_old(const char *folder, struct suite **old, struct diag *diag)
{
    g_autofree char *manifest = g_build_filename(folder, MANIFEST_NAME, NULL);
    if (exists(folder) && !g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        return diag_file_error(diag, folder, "cannot write the suite: this is not a folder");
    }
    *old = exists(manifest) ? suite_read(folder, diag) : NULL;
    return *old || !exists(manifest) ||
           diag_file_error(diag, manifest,
                           "this file will not be replaced; remove it, or name another folder");
}

bool suite_owns(const struct suite *suite, const char *folder, const char *path)
{
    g_autofree char *resolved = realpath(path, NULL);
    bool owns = false;
    for (size_t i = 0; resolved && !owns && i <= suite->test_count; i++) {
        g_autofree char *own =
            g_build_filename(folder, i ? suite->tests[i - 1].file : MANIFEST_NAME, NULL);
        g_autofree char *own_resolved = realpath(own, NULL);
        owns = g_strcmp0(own_resolved, resolved) == 0;
    }
    return owns;
}

bool suite_may_write(const char *folder, struct diag *diag)
{
    struct suite *old = NULL;
    bool may_write = read_old(folder, &old, diag);
    suite_free(old);
    return may_write;
}

static void list_disposable(struct writer *self, const struct suite *old)
{
    for (size_t i = 0; old && i < old->test_count; i++) {
        const struct suite_test *test = &old->tests[i];
        if (g_strcmp0(suite_digest_of_file(old->pool, path_of(self, "", test->file)),
                      test->digest) == 0) {
            g_hash_table_add(self->disposable, (char *)test->file);
        }
    }
}

static bool is_usable(const struct writer *self, const struct suite_test *test)
{
    const char *path = path_of(self, "", test->file);
    return !exists(path) || g_hash_table_contains(self->disposable, test->file) ||
           g_strcmp0(suite_digest_of_file(self->suite->pool, path), test->digest) == 0;
}

/* No name of a test has a dot. */
static void name_files(const struct writer *self)
{
    struct pool *pool = self->suite->pool;
    for (size_t i = 0; i < self->suite->test_count; i++) {
        struct suite_test *test = &self->suite->tests[i];
        g_autofree char *digest = g_compute_checksum_for_string(DIGEST_KIND, test->text, -1);
        test->digest = pool_strdup(pool, digest);
        test->file = pool_printf(pool, "%s.tck", test->name);
        for (unsigned number = 2; !is_usable(self, test); number++) {
            test->file = pool_printf(pool, "%s.%u.tck", test->name, number);
        }
    }
}

static bool write_tests(const struct writer *self, const char *prefix)
{
    bool is_written = true;
    for (size_t i = 0; is_written && i < self->suite->test_count; i++) {
        const struct suite_test *test = &self->suite->tests[i];
        is_written = file_write(path_of(self, prefix, test->file), test->text, self->diag);
    }
    return is_written;
}

static bool write_manifest(const struct writer *self, const char *prefix)
{
    g_autofree char *text = document_text(suite_json(self->suite, prefix));
    return file_write(path_of(self, "", MANIFEST_NAME), text, self->diag);
}

/* And its folder, if that is a stage and now empty. */
static void discard(const struct writer *self, const char *file)
{
    g_unlink(path_of(self, "", file));
    if (g_str_has_prefix(file, STAGE_PREFIX) && strchr(file, '/')) {
        g_autofree char *stage = g_path_get_dirname(file);
        g_rmdir(path_of(self, "", stage));
    }
}

static void discard_old(const struct writer *self)
{
    g_autoptr(GList) files = g_hash_table_get_keys(self->disposable);
    for (const GList *file = files; file; file = file->next) {
        discard(self, file->data);
    }
}

static bool replace(const struct writer *self)
{
    g_autofree char *stage = g_build_filename(self->folder, STAGE_PREFIX "XXXXXX", NULL);
    if (g_mkdir_with_parents(self->folder, 0777) != 0 || !g_mkdtemp_full(stage, 0777)) {
        return diag_file_error(self->diag, self->folder, "cannot write the suite: %s",
                               g_strerror(errno));
    }
    const char *prefix = pool_printf(self->suite->pool, "%s/", strrchr(stage, '/') + 1);
    bool is_staged = write_tests(self, prefix) && write_manifest(self, prefix);
    if (is_staged) {
        discard_old(self);
        if (!write_tests(self, "") || !write_manifest(self, "")) {
            return false;
        }
    }
    for (size_t i = 0; i < self->suite->test_count; i++) {
        g_unlink(path_of(self, prefix, self->suite->tests[i].file));
    }
    g_rmdir(stage);
    return is_staged;
}

bool suite_write(struct suite *suite, const char *folder, struct diag *diag)
{
    struct suite *old = NULL;
    if (!read_old(folder, &old, diag)) {
        return false;
    }
    g_autoptr(GHashTable) disposable = g_hash_table_new(g_str_hash, g_str_equal);
    struct writer self = {suite, folder, disposable, diag};
    bool is_new = !exists(folder);
    list_disposable(&self, old);
    name_files(&self);
    bool is_written = replace(&self);
    if (!is_written && is_new) {
        g_rmdir(folder);
    }
    suite_free(old);
    return is_written;
}
