#include "core/campaign/campaign.h"

#include "core/campaign/database.h"
#include "core/campaign/rows.h"
#include "core/lang/file.h"
#include "core/model/json_text.h"
#include "core/report/report.h"
#include "parallel/machine.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const double EXPORT_SECONDS = 60;

struct campaign {
    struct campaign_settings settings;
    struct diag *diag;
    char *folder; /* absolute */
    struct plan plan;
    struct database *database;
    json_t *earlier;

    size_t to_run, finished, failed; /* in this run */
    double start, next_progress, next_export;
    bool has_news; /* since the last export */
};

static bool read_plan(struct campaign *self)
{
    const struct campaign_settings *settings = &self->settings;
    const struct source *source = file_read_text(self->plan.pool, settings->file, self->diag);
    g_autofree char *home = g_path_get_dirname(settings->file);
    if (source && chdir(home) != 0) {
        return diag_file_error(self->diag, home, "cannot enter the folder: %s", g_strerror(errno));
    }
    return source && plan_read(&self->plan, source, settings->limits, settings->judge, self->diag);
}

/* A job whose automaton has gone must write it again. */
static void prepare_outputs(struct campaign *self)
{
    for (struct job *job = self->plan.jobs; job < self->plan.jobs + self->plan.count; job++) {
        g_autofree char *output = job_output(job);
        g_autofree char *path = output ? g_build_filename(self->folder, output, NULL) : NULL;
        if (!path || g_file_test(path, G_FILE_TEST_EXISTS)) {
            continue;
        }
        g_autofree char *folder = g_path_get_dirname(path);
        g_mkdir_with_parents(folder, 0777);
        if (row_verdict(job) == VERDICT_SATISFIED) {
            json_decref(job->outcome.result);
            job->outcome = (struct job_outcome){0};
            job->is_reused = false;
        }
    }
}

static void remove_checkpoint(const struct campaign *self, const char *key)
{
    g_autofree char *folder = g_build_filename(self->folder, CHECKPOINTS_FOLDER, key, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        unlink(path);
    }
    rmdir(folder);
}

/* That of a job which has changed or been left out may hold hours of work that are wanted again. */
static void sort_out_checkpoints(const struct campaign *self)
{
    g_autoptr(GHashTable) jobs = g_hash_table_new(g_str_hash, g_str_equal);
    for (struct job *job = self->plan.jobs; job < self->plan.jobs + self->plan.count; job++) {
        if (job->outcome.standing != STANDING_DECIDED ||
            !g_hash_table_contains(jobs, job->checkpoint)) {
            g_hash_table_insert(jobs, (char *)job->checkpoint, job);
        }
    }
    g_autofree char *folder = g_build_filename(self->folder, CHECKPOINTS_FOLDER, NULL);
    g_autoptr(GDir) keys = g_dir_open(folder, 0, NULL);
    size_t orphans = 0;
    for (const char *key; keys && (key = g_dir_read_name(keys));) {
        const struct job *job = g_hash_table_lookup(jobs, key);
        g_autofree char *path = g_build_filename(folder, key, NULL);
        if (!job) {
            orphans += rmdir(path) != 0;
        } else if (job->outcome.standing == STANDING_DECIDED) {
            remove_checkpoint(self, key);
        }
    }
    if (orphans) {
        diag_warning(self->diag, (struct span){0},
                     "%s keeps the checkpoints of jobs that have changed or are gone: %zu", folder,
                     orphans);
    }
}

/* Unlike g_canonicalize_filename, this leaves a ".." after a link to the kernel. */
static char *absolute_path(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
}

struct campaign *campaign_open(const struct campaign_settings *settings, struct diag *diag)
{
    struct campaign *self = g_new(struct campaign, 1);
    *self = (struct campaign){*settings, diag, absolute_path(settings->folder),
                              .plan.pool = pool_new()};
    if (settings->earlier_folder) {
        self->earlier = database_rows_in(settings->earlier_folder, diag);
    }
    if (!diag->errors && read_plan(self) && (self->database = database_open(self->folder, diag))) {
        database_adopt(self->database, &self->plan);
        prepare_outputs(self);
        sort_out_checkpoints(self);
        if (!settings->earlier_folder) {
            self->earlier = database_earlier_rows(self->database);
        }
    }
    if (diag->errors) {
        campaign_close(self);
        return NULL;
    }
    return self;
}

void campaign_close(struct campaign *self)
{
    if (self) {
        database_close(self->database);
        json_decref(self->earlier);
        plan_clear(&self->plan);
        g_free(self->folder);
        g_free(self);
    }
}

const struct plan *campaign_plan(const struct campaign *self)
{
    return &self->plan;
}

static json_t *export_files(struct campaign *self, struct diag *diag)
{
    json_t *document = rows_document(self->settings.file, &self->plan, self->earlier);
    char *const files[][2] = {{"results.json", document_text(json_incref(document))},
                              {"results.csv", rows_csv(document)},
                              {"junit.xml", rows_junit(document)},
                              {"report.html", rows_html(document)}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(self->folder, files[i][0], NULL);
        file_write(path, files[i][1], diag);
        g_free(files[i][1]);
    }
    return document;
}

json_t *campaign_export(struct campaign *self)
{
    return export_files(self, self->diag);
}

/* Only the last export has to succeed. */
static void export_so_far(struct campaign *self)
{
    struct diag ignored = {0};
    json_decref(export_files(self, &ignored));
    diag_clear(&ignored);
    self->has_news = false;
    self->next_export = machine_seconds() + EXPORT_SECONDS;
}

static void append_duration(GString *out, double seconds)
{
    enum { MINUTE = 60, HOUR = 60 * MINUTE };
    if (seconds < 2 * MINUTE) {
        g_string_append_printf(out, "%.0f s", seconds);
    } else if (seconds < 2 * HOUR) {
        g_string_append_printf(out, "%.0f min", seconds / MINUTE);
    } else {
        g_string_append_printf(out, "%.1f h", seconds / HOUR);
    }
}

static void show_progress(struct campaign *self, size_t running, double seconds)
{
    size_t left = self->to_run - self->finished;
    g_autoptr(GString) line = g_string_new(NULL);
    append_duration(line, seconds);
    g_string_append_printf(line, ": %zu of %zu jobs done, %zu failed, %zu running",
                           self->plan.count - left, self->plan.count, self->failed, running);
    if (self->finished && left) {
        append_duration(g_string_append(line, ", about "),
                        seconds * (double)left / (double)self->finished);
        g_string_append(line, " left");
    }
    self->settings.progress(self->settings.progress_context, line->str);
}

static bool goes_on(void *context, size_t running)
{
    struct campaign *self = context;
    double now = machine_seconds();
    if (now >= self->next_progress) {
        show_progress(self, running, now - self->start);
        self->next_progress = now + self->settings.progress_interval;
    }
    if (self->has_news && now >= self->next_export) {
        export_so_far(self);
    }
    return !database_has_failed(self->database);
}

/* An error that names the job's checkpoint or automaton is none of the model's. */
static bool is_about_own_files(const struct job *job)
{
    const char *reason = json_string_value(json_object_get(job->outcome.result, "reason"));
    return reason && (strstr(reason, job->key) || strstr(reason, job->checkpoint));
}

static void note_end(void *context, uint32_t number, struct job_outcome outcome)
{
    struct campaign *self = context;
    struct job *job = &self->plan.jobs[number];
    job->outcome = outcome;
    if (is_about_own_files(job)) {
        job->outcome.standing = STANDING_TRANSIENT;
    }
    if (outcome.result) {
        database_store(self->database, job);
        self->finished++;
        self->failed += !row_passes(job);
        self->has_news = true;
    }
    if (job->outcome.standing == STANDING_DECIDED && !database_has_failed(self->database)) {
        remove_checkpoint(self, job->checkpoint);
    }
}

static void sort_out(struct campaign *self, bool has_ranks, GArray *apart, GArray *together)
{
    for (uint32_t i = 0; i < self->plan.count; i++) {
        const struct job *job = &self->plan.jobs[i];
        if (job->is_reused) {
            self->failed += !row_passes(job);
        } else {
            g_array_append_val(job->is_distributed && has_ranks ? together : apart, i);
            self->to_run++;
        }
    }
    self->start = machine_seconds();
    self->next_progress = self->start + self->settings.progress_interval;
    self->next_export = self->start + EXPORT_SECONDS;
}

void campaign_run(struct campaign *self, const struct seat *seat)
{
    g_autoptr(GArray) apart = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) together = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct dealer *dealer =
        self ? &(struct dealer){&self->plan, self->folder, self, note_end, goes_on} : NULL;
    if (self) {
        sort_out(self, cluster_size(seat->cluster) > 1, apart, together);
    }
    if (deal_apart(seat, dealer, apart)) {
        deal_together(seat, dealer, together);
    }
}
