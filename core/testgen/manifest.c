#include "core/testgen/suite.h"

#include "core/lang/file.h"
#include "core/lang/json_file.h"
#include "core/model/json_text.h"

#include <string.h>

#define FORMAT_NAME "foliot test suite"

struct suite *suite_new(void)
{
    struct pool *pool = pool_new();
    struct suite *suite = POOL_NEW(pool, struct suite, 1);
    suite->pool = pool;
    return suite;
}

void suite_free(struct suite *suite)
{
    if (suite) {
        pool_free(suite->pool);
    }
}

void names_add(struct pool *pool, struct names *names, const char *name)
{
    *POOL_APPEND(pool, names->items, names->count) = pool_strdup(pool, name);
}

static json_t *names_json(struct names names)
{
    json_t *list = json_array();
    for (size_t i = 0; i < names.count; i++) {
        json_array_append_new(list, text_json(names.items[i]));
    }
    return list;
}

json_t *suite_json(const struct suite *suite, const char *prefix)
{
    json_t *tests = json_array();
    for (size_t i = 0; i < suite->test_count; i++) {
        const struct suite_test *test = &suite->tests[i];
        json_array_append_new(
            tests, json_pack("{ss ss+ so sb sb sb so ss}", "name", test->name, "file", prefix,
                             test->file, "goal", text_json(test->goal), "exact", test->is_exact,
                             "approximate", test->is_approximate, "goes_on", test->goes_on,
                             "covers", names_json(test->covers), "sha256", test->digest));
    }
    return json_pack("{ss si so so so so so so}", "format", FORMAT_NAME, "version", SUITE_VERSION,
                     "specification", text_json(suite->specification), "inputs",
                     names_json(suite->inputs), "outputs", names_json(suite->outputs), "tests",
                     tests, "unreachable", names_json(suite->unreachable), "missed",
                     names_json(suite->missed));
}

const char *suite_digest_of_file(struct pool *pool, const char *path)
{
    struct diag ignored = {0};
    struct pool *scratch = pool_new();
    const struct source *source =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read_text(scratch, path, &ignored) : NULL;
    g_autofree char *digest =
        source ? g_compute_checksum_for_string(DIGEST_KIND, source->text, -1) : NULL;
    pool_free(scratch);
    diag_clear(&ignored);
    return pool_strdup(pool, digest);
}

struct reading {
    struct suite *suite;
    const char *path;
    struct diag *diag;
};

/* A name goes into a line of the protocol as one word. */
static bool read_names(const struct reading *self, const json_t *document, const char *member,
                       struct names *names)
{
    const json_t *list = json_object_get(document, member);
    bool is_valid = json_is_array(list);
    for (size_t i = 0; is_valid && i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        is_valid = name && *name && !strpbrk(name, " \t\r\n");
        names_add(self->suite->pool, names, is_valid ? name : "");
    }
    return is_valid ||
           diag_file_error(self->diag, self->path, "'%s' must be a list of names", member);
}

static bool is_inside(const char *file)
{
    g_auto(GStrv) parts = g_strsplit(file, "/", -1);
    return !g_path_is_absolute(file) && !g_strv_contains((const char *const *)parts, "..");
}

static bool read_test(const struct reading *self, json_t *entry)
{
    struct suite *suite = self->suite;
    struct suite_test test = {.goal = "", .digest = ""};
    int is_exact = false;
    int is_approximate = false;
    int goes_on = false;
    json_error_t error;
    if (json_unpack_ex(entry, &error, 0, "{ss ss s?s s?s s?b s?b s?b}", "name", &test.name, "file",
                       &test.file, "goal", &test.goal, "sha256", &test.digest, "exact", &is_exact,
                       "approximate", &is_approximate, "goes_on", &goes_on) != 0) {
        return diag_file_error(self->diag, self->path, "in test %zu: %s", suite->test_count + 1,
                               error.text);
    }
    if (!is_inside(test.file)) {
        return diag_file_error(self->diag, self->path, "the file '%s' is not inside the folder",
                               test.file);
    }
    *POOL_APPEND(suite->pool, suite->tests, suite->test_count) =
        (struct suite_test){pool_strdup(suite->pool, test.name),
                            pool_strdup(suite->pool, test.goal),
                            pool_strdup(suite->pool, test.file),
                            pool_strdup(suite->pool, test.digest),
                            .is_exact = is_exact,
                            .is_approximate = is_approximate,
                            .goes_on = goes_on};
    return true;
}

static bool read_document(const struct reading *self, const json_t *document)
{
    const json_t *version = json_object_get(document, "version");
    const json_t *tests = json_object_get(document, "tests");
    if (g_strcmp0(json_string_value(json_object_get(document, "format")), FORMAT_NAME) != 0) {
        return diag_file_error(self->diag, self->path, "this is not the manifest of a test suite");
    }
    if (json_integer_value(version) < 1 || !json_is_array(tests)) {
        return diag_file_error(self->diag, self->path,
                               "'version' must be a whole number, and 'tests' a list");
    }
    if (json_integer_value(version) > SUITE_VERSION) {
        return diag_file_error(self->diag, self->path,
                               "the suite has version %" JSON_INTEGER_FORMAT
                               ", but this foliot reads up to %d",
                               json_integer_value(version), SUITE_VERSION);
    }
    bool is_valid = read_names(self, document, "inputs", &self->suite->inputs) &&
                    read_names(self, document, "outputs", &self->suite->outputs);
    for (size_t i = 0; is_valid && i < json_array_size(tests); i++) {
        is_valid = read_test(self, json_array_get(tests, i));
    }
    return is_valid;
}

struct suite *suite_read(const char *folder, struct diag *diag)
{
    g_autofree char *path = g_build_filename(folder, MANIFEST_NAME, NULL);
    struct suite *suite = suite_new();
    json_auto_t *document = json_file_read(path, diag);
    if (!document || !read_document(&(struct reading){suite, path, diag}, document)) {
        g_clear_pointer(&suite, suite_free);
    }
    return suite;
}
