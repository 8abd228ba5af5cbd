#include "core/campaign/plan.h"

#include "core/campaign/entry.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of SHA-256 in hexadecimal: 128 bits. */
enum { HASH_LETTERS = 32 };

struct expansion {
    struct entry_reader reader;
    struct plan *plan;
    GHashTable *digests;     /* by the inputs' paths */
    GHashTable *query_lists; /* by path */
    GHashTable *repeats;     /* how many jobs have been written alike */
    size_t job_count;        /* with those that are not listed after an error */
    bool is_too_large;
};

static const char *keep(struct expansion *self, const char *text)
{
    return pool_strdup(self->plan->pool, text);
}

static const char *hash_of(struct expansion *self, const char *bytes, size_t length)
{
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, length);
    return pool_strndup(self->plan->pool, hash, HASH_LETTERS);
}

static int compare_definitions(const void *first, const void *second)
{
    return strcmp(((const struct definition *)first)->name,
                  ((const struct definition *)second)->name);
}

/* Tells it from the earlier ones that were written alike. */
static const char *numbered_hash(struct expansion *self, const GString *text)
{
    const char *written = hash_of(self, text->str, text->len);
    unsigned repeat = GPOINTER_TO_UINT(g_hash_table_lookup(self->repeats, written));
    g_hash_table_insert(self->repeats, (char *)written, GUINT_TO_POINTER(repeat + 1));
    return pool_printf(self->plan->pool, "%s-%u", written, repeat);
}

static void name_job(struct expansion *self, struct job *job)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    job_list_question(job, arguments);
    g_autoptr(GString) text = g_string_new(job->is_distributed ? "distributed " : "");
    g_autoptr(GString) work = g_string_new("work ");
    for (size_t i = 0; i < arguments->len; i++) {
        const char *argument = arguments->pdata[i];
        g_string_append_c(g_string_append(text, argument), '\0');
        if (!g_str_has_prefix(argument, "--threads=") && !g_str_has_prefix(argument, "--simd=")) {
            g_string_append_c(g_string_append(work, argument), '\0');
        }
    }
    job->name = numbered_hash(self, text);
    g_string_printf(text, "%s %s %s", job->name, job->digest, FOLIOT_VERSION);
    job->key = hash_of(self, text->str, text->len);
    g_string_printf(text, "%s %s", numbered_hash(self, work), job->digest);
    job->checkpoint = hash_of(self, text->str, text->len);
}

/* `combination` counts with the last sweep as its lowest digit. */
static void define_job(struct expansion *self, const struct job_entry *entry, size_t combination,
                       struct job *job)
{
    struct definition *definitions =
        POOL_NEW(self->plan->pool, struct definition, entry->sweep_count);
    for (size_t i = entry->sweep_count; i-- > 0;) {
        const struct sweep *sweep = &entry->sweeps[i];
        definitions[i] =
            (struct definition){sweep->name, sweep->values[combination % sweep->count]};
        combination /= sweep->count;
    }
    qsort(definitions, entry->sweep_count, sizeof *definitions, compare_definitions);
    job->definitions = definitions;
    job->definition_count = entry->sweep_count;
}

static enum verdict expectation(struct expansion *self, yaml_node_t *expect, size_t query)
{
    struct yaml_file *file = &self->reader.file;
    enum verdict verdict = VERDICT_SATISFIED;
    const yaml_node_t *item = expect ? yaml_file_item(file, expect, query) : NULL;
    const char *text = item ? yaml_file_text(file, item, "'expect'") : NULL;
    if (text && !verdict_named(text, &verdict)) {
        yaml_file_error(
            file, item,
            "'expect' takes satisfied, violated, unknown, unsupported or error, not '%s'", text);
    }
    return verdict;
}

static void add_jobs(struct expansion *self, const struct job_entry *entry, struct job job,
                     const GPtrArray *queries)
{
    struct plan *plan = self->plan;
    struct yaml_file *file = &self->reader.file;
    size_t query_count = queries && queries->len ? queries->len : 1;
    size_t combinations = 1;
    for (size_t i = 0; i < entry->sweep_count && combinations <= PLAN_MAX_JOBS; i++) {
        combinations *= entry->sweeps[i].count;
    }
    if (entry->expect && entry->expect->type == YAML_SEQUENCE_NODE &&
        yaml_file_length(entry->expect) != query_count) {
        yaml_file_error(file, entry->expect, "'expect' lists %zu verdicts, but '%s' is asked %zu",
                        yaml_file_length(entry->expect), job.model, query_count);
        return;
    }
    if (combinations > (PLAN_MAX_JOBS - self->job_count) / query_count) {
        self->is_too_large = true;
        yaml_file_error(file, entry->models, "a campaign may have at most %d jobs", PLAN_MAX_JOBS);
        return;
    }
    self->job_count += combinations * query_count;
    for (size_t i = 0; i < query_count; i++) {
        expectation(self, entry->expect, i);
    }
    for (size_t i = 0; !file->diag->errors && i < combinations * query_count; i++) {
        if (i % query_count == 0) {
            define_job(self, entry, i / query_count, &job);
        }
        if (queries && queries->len) {
            job.query_option = "query";
            job.query = keep(self, queries->pdata[i % query_count]);
        }
        job.expect = expectation(self, entry->expect, i % query_count);
        name_job(self, &job);
        *POOL_APPEND(plan->pool, plan->jobs, plan->count) = job;
    }
}

/* NULL after reporting. */
static const char *readable_path(struct expansion *self, const yaml_node_t *node, const char *path)
{
    bool is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    if (!is_file || access(path, R_OK) != 0) {
        yaml_file_error(&self->reader.file, node, "cannot read '%s': %s", path,
                        is_file || !g_file_test(path, G_FILE_TEST_EXISTS)
                            ? g_strerror(errno)
                            : "it is not a regular file");
        return NULL;
    }
    return keep(self, path);
}

static const char *named_file(struct expansion *self, const yaml_node_t *node)
{
    const char *path = node ? yaml_file_text(&self->reader.file, node, "the file's name") : NULL;
    return path ? readable_path(self, node, path) : NULL;
}

/* A model that cannot be parsed has none, and its one job will say why. */
static const GPtrArray *own_queries(struct expansion *self, const char *model)
{
    if (!g_hash_table_contains(self->query_lists, model)) {
        struct diag ignored = {0};
        GPtrArray *queries = model_list_queries(model, false, &ignored);
        g_hash_table_insert(self->query_lists, (char *)model,
                            queries ? queries : g_ptr_array_new());
        diag_clear(&ignored);
    }
    return g_hash_table_lookup(self->query_lists, model);
}

static GPtrArray *given_queries(struct expansion *self, const struct job_entry *entry)
{
    struct yaml_file *file = &self->reader.file;
    const char *path = named_file(self, entry->query_file);
    if (path) {
        GPtrArray *queries = model_list_queries(path, true, file->diag);
        if (queries && queries->len == 0) {
            yaml_file_error(file, entry->query_file, "'%s' holds no query", path);
        }
        return queries;
    }
    GPtrArray *queries = entry->queries ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (size_t i = 0; queries && i < yaml_file_length(entry->queries); i++) {
        const char *text = yaml_file_text(file, yaml_file_item(file, entry->queries, i), "a query");
        g_ptr_array_add(queries, g_strstrip(g_strdup(text ? text : "")));
    }
    return queries;
}

static void expand_model(struct expansion *self, const struct job_entry *entry, const char *model,
                         const GPtrArray *queries)
{
    struct job job = entry->common;
    const char *inputs[] = {model, named_file(self, entry->second_file), NULL};
    job.model = model;
    job.inputs = pool_copy(self->plan->pool, inputs, sizeof inputs);
    g_autofree char *paths = g_strjoinv("\n", (char **)inputs);
    job.digest = g_hash_table_lookup(self->digests, paths);
    if (!job.digest) {
        g_autofree char *digest = job_digest(inputs);
        job.digest = keep(self, digest ? digest : "");
        g_hash_table_insert(self->digests, (char *)keep(self, paths), (char *)job.digest);
    }
    bool asks_its_own =
        g_str_equal(job.command, "check") && !job.query_option && !queries && !entry->query_file;
    add_jobs(self, entry, job, asks_its_own ? own_queries(self, model) : queries);
}

/* How many patterns the braces stand for, up to the end of the text or of the group. */
static double count_choices(const char **at, bool is_group)
{
    double earlier = 0;
    double product = 1;
    while (**at && !(is_group && **at == '}')) {
        char sign = *(*at)++;
        if (sign == '{') {
            product *= count_choices(at, true);
            *at += **at == '}';
        } else if (sign == ',' && is_group) {
            earlier += product;
            product = 1;
        }
    }
    return earlier + product;
}

static void expand_pattern(struct expansion *self, const struct job_entry *entry,
                           const yaml_node_t *node, const GPtrArray *queries)
{
    const char *pattern = yaml_file_text(&self->reader.file, node, "'model'");
    if (!pattern) {
        return;
    }
    glob_t found = {0};
    bool is_pattern = strpbrk(pattern, "*?[{") && !g_file_test(pattern, G_FILE_TEST_EXISTS);
    if (is_pattern && (strlen(pattern) > PATH_MAX ||
                       count_choices(&(const char *){pattern}, false) > PLAN_MAX_JOBS)) {
        yaml_file_error(&self->reader.file, node,
                        "a pattern may have at most %d characters, and its braces %d choices",
                        PATH_MAX, PLAN_MAX_JOBS);
    } else if (is_pattern && glob(pattern, GLOB_BRACE, NULL, &found) != 0) {
        yaml_file_error(&self->reader.file, node, "no file matches '%s'", pattern);
    }
    for (size_t i = 0; i < (is_pattern ? found.gl_pathc : 1) && !self->is_too_large; i++) {
        const char *model = readable_path(self, node, is_pattern ? found.gl_pathv[i] : pattern);
        if (model) {
            expand_model(self, entry, model, queries);
        }
    }
    globfree(&found);
}

static void expand_entries(struct expansion *self, yaml_node_t *jobs)
{
    struct yaml_file *file = &self->reader.file;
    for (size_t i = 0;
         i < yaml_file_length(jobs) && !self->is_too_large && !yaml_file_is_hopeless(file); i++) {
        struct job_entry entry = entry_read(&self->reader, yaml_file_item(file, jobs, i));
        g_autoptr(GPtrArray) queries = given_queries(self, &entry);
        for (size_t k = 0; entry.models && k < yaml_file_length(entry.models); k++) {
            expand_pattern(self, &entry, yaml_file_item(file, entry.models, k), queries);
        }
    }
}

static void expand_file(struct expansion *self)
{
    struct yaml_file *file = &self->reader.file;
    const yaml_node_t *root = yaml_document_get_root_node(&file->document);
    g_autoptr(GArray) parts = yaml_file_members(file, root, "a campaign");
    yaml_node_t *jobs = NULL;
    for (size_t i = 0; i < parts->len; i++) {
        const struct yaml_member *part = &g_array_index(parts, struct yaml_member, i);
        if (g_str_equal(part->name, "defaults")) {
            self->reader.defaults = yaml_file_members(file, part->value, "'defaults'");
        } else if (g_str_equal(part->name, "jobs")) {
            jobs = part->value;
        } else {
            yaml_file_error(file, part->key, "a campaign has 'defaults' and 'jobs', but no '%s'",
                            part->name);
        }
    }
    if (jobs && jobs->type == YAML_SEQUENCE_NODE && yaml_file_length(jobs) > 0) {
        expand_entries(self, jobs);
    } else if (jobs || !file->diag->errors) {
        yaml_file_error(file, jobs ? jobs : root,
                        "'jobs' must be a list of jobs, such as '- model: fischer.xta'");
    }
    g_clear_pointer(&self->reader.defaults, g_array_unref);
}

bool plan_read(struct plan *plan, const struct source *source, struct job_limits limits,
               option_judge judge, struct diag *diag)
{
    struct expansion self = {{.pool = plan->pool, .judge = judge, .limits = limits}, .plan = plan};
    if (!yaml_file_open(&self.reader.file, source, diag)) {
        return false;
    }
    g_autoptr(GHashTable) digests = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) repeats = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) query_lists =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    self.digests = digests;
    self.repeats = repeats;
    self.query_lists = query_lists;
    expand_file(&self);
    yaml_file_close(&self.reader.file);
    return diag->errors == 0;
}

void plan_clear(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        json_decref(plan->jobs[i].outcome.result);
    }
    pool_free(plan->pool);
}
