#include "core/campaign/database.h"

#include "core/campaign/rows.h"

#include <errno.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <stdlib.h>

enum { APPLICATION_ID = 0x666f6c63 /* "folc" */, FORMAT_VERSION = 1 };
/* When mpirun is killed, its ranks live on for a second. */
enum { PATIENCE_MILLISECONDS = 1500 };
/* A quicker job is sooner done again than waited for on the disk. */
static const double WORTH_SYNCING_SECONDS = 1;

static const char schema[] =
    "CREATE TABLE plans(id INTEGER PRIMARY KEY, digest TEXT NOT NULL,"
    "  started TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP);"
    "CREATE TABLE jobs(plan INTEGER NOT NULL REFERENCES plans, position INTEGER NOT NULL,"
    "  name TEXT NOT NULL, key TEXT NOT NULL, limits TEXT NOT NULL, job TEXT NOT NULL,"
    "  PRIMARY KEY (plan, position));"
    "CREATE TABLE outcomes(key TEXT NOT NULL, limits TEXT NOT NULL, standing INTEGER NOT NULL,"
    "  result TEXT NOT NULL, finished TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,"
    "  PRIMARY KEY (key, limits));"
    /* Under other limits, only a decided outcome holds. */
    "CREATE VIEW answers AS SELECT jobs.*, standing, result FROM jobs LEFT JOIN outcomes"
    "  ON outcomes.rowid = coalesce("
    "    (SELECT rowid FROM outcomes WHERE key = jobs.key AND limits = jobs.limits),"
    "    (SELECT rowid FROM outcomes WHERE key = jobs.key AND standing = 3));"
    "CREATE VIEW results AS SELECT position, json_extract(job, '$.command') AS command,"
    "  json_extract(job, '$.model') AS model, json_extract(job, '$.define') AS define,"
    "  json_extract(job, '$.query') AS query, json_extract(result, '$.verdict') AS verdict,"
    "  json_extract(result, '$.seconds') AS seconds,"
    "  json_extract(result, '$.peak_bytes') AS peak_bytes, result"
    "  FROM answers WHERE plan = (SELECT max(id) FROM plans);";

struct database {
    sqlite3 *connection;
    char *path;
    struct diag *diag;
    bool has_failed, is_writer;
};

static bool succeeds(struct database *self, int code)
{
    if (!self->has_failed && code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE) {
        self->has_failed = true;
        diag_file_error(self->diag, self->path, "%s",
                        code == SQLITE_BUSY ? "another campaign is running in this folder"
                                            : sqlite3_errmsg(self->connection));
    }
    return !self->has_failed;
}

static void execute(struct database *self, const char *statements)
{
    if (!self->has_failed) {
        succeeds(self, sqlite3_exec(self->connection, statements, NULL, NULL, NULL));
    }
}

typedef void row_reader(void *context, sqlite3_stmt *row);

/* `values` ends with NULL; a column's affinity turns text into a number. */
static void query(struct database *self, const char *text, const char *const *values,
                  row_reader *read, void *context)
{
    sqlite3_stmt *statement = NULL;
    if (self->has_failed ||
        !succeeds(self, sqlite3_prepare_v2(self->connection, text, -1, &statement, NULL))) {
        return;
    }
    for (int i = 0; values && values[i]; i++) {
        succeeds(self, sqlite3_bind_text(statement, i + 1, values[i], -1, NULL));
    }
    int code = SQLITE_OK;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW && read) {
        read(context, statement);
    }
    succeeds(self, code);
    sqlite3_finalize(statement);
}

#define VALUES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void read_number(void *number, sqlite3_stmt *row)
{
    *(int *)number = sqlite3_column_int(row, 0);
}

static int query_number(struct database *self, const char *text, const char *const *values)
{
    int number = 0;
    query(self, text, values, read_number, &number);
    return number;
}

static struct database *connect_to(const char *folder, int flags, struct diag *diag)
{
    struct database *self = g_new0(struct database, 1);
    self->path = g_build_filename(folder, "results.sqlite", NULL);
    self->diag = diag;
    succeeds(self, sqlite3_open_v2(self->path, &self->connection, flags, NULL));
    sqlite3_busy_timeout(self->connection, PATIENCE_MILLISECONDS);
    /* Locks are then kept, and the log needs no shared memory, which a network lacks. */
    execute(self, "PRAGMA locking_mode = EXCLUSIVE");
    return self;
}

static void check_format(struct database *self)
{
    int application = query_number(self, "PRAGMA application_id", NULL);
    int version = query_number(self, "PRAGMA user_version", NULL);
    if (!self->has_failed && application != APPLICATION_ID) {
        self->has_failed =
            !diag_file_error(self->diag, self->path, "these are no campaign's results");
    } else if (!self->has_failed && version != FORMAT_VERSION) {
        self->has_failed = !diag_file_error(
            self->diag, self->path, "the results have format version %d, but this foliot reads %d",
            version, FORMAT_VERSION);
    }
}

struct database *database_open(const char *folder, struct diag *diag)
{
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        diag_file_error(diag, folder, "cannot make the folder: %s", g_strerror(errno));
        return NULL;
    }
    struct database *self = connect_to(folder, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, diag);
    execute(self, "BEGIN EXCLUSIVE");
    if (query_number(self, "SELECT count(*) FROM sqlite_master", NULL) == 0) {
        g_autofree char *making =
            g_strdup_printf("%s PRAGMA application_id = %d; PRAGMA user_version = %d", schema,
                            APPLICATION_ID, FORMAT_VERSION);
        execute(self, making);
    }
    check_format(self);
    execute(self, "COMMIT; PRAGMA journal_mode = WAL");
    if (self->has_failed) {
        database_close(self);
        return NULL;
    }
    self->is_writer = true;
    return self;
}

void database_close(struct database *self)
{
    if (self) {
        if (self->is_writer) {
            execute(self, "PRAGMA synchronous = FULL; PRAGMA journal_mode = DELETE");
        }
        sqlite3_close(self->connection);
        g_free(self->path);
        g_free(self);
    }
}

bool database_has_failed(const struct database *self)
{
    return self->has_failed;
}

static char *limits_text(const struct job *job)
{
    return g_strdup_printf("%.15g s, %" PRIu64 " bytes", job->limits.seconds, job->limits.bytes);
}

static char *plan_digest(const struct plan *plan)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < plan->count; i++) {
        g_autofree char *limits = limits_text(&plan->jobs[i]);
        g_checksum_update(digest, (const guchar *)plan->jobs[i].key, -1);
        g_checksum_update(digest, (const guchar *)limits, -1);
    }
    return g_strdup(g_checksum_get_string(digest));
}

static void list_plan(struct database *self, const struct plan *plan, const char *digest)
{
    execute(self, "BEGIN");
    query(self, "INSERT INTO plans(digest) VALUES (?)", VALUES(digest), NULL, NULL);
    for (size_t i = 0; i < plan->count; i++) {
        const struct job *job = &plan->jobs[i];
        g_autofree char *position = g_strdup_printf("%zu", i + 1);
        g_autofree char *limits = limits_text(job);
        json_auto_t *heading = row_heading(job);
        char *text = json_dumps(heading, JSON_COMPACT);
        query(self, "INSERT INTO jobs VALUES ((SELECT max(id) FROM plans), ?, ?, ?, ?, ?)",
              VALUES(position, job->name, job->key, limits, text), NULL, NULL);
        free(text);
    }
    execute(self, "COMMIT");
}

static json_t *json_column(sqlite3_stmt *row, int column)
{
    return json_loads((const char *)sqlite3_column_text(row, column), 0, NULL);
}

static void reuse_outcome(void *context, sqlite3_stmt *row)
{
    struct plan *plan = context;
    size_t index = (size_t)sqlite3_column_int64(row, 0) - 1;
    json_t *result = index < plan->count ? json_column(row, 2) : NULL;
    if (result) {
        plan->jobs[index].outcome = (struct job_outcome){sqlite3_column_int(row, 1), result};
        plan->jobs[index].is_reused = true;
    }
}

void database_adopt(struct database *self, struct plan *plan)
{
    g_autofree char *digest = plan_digest(plan);
    if (!query_number(self, "SELECT digest = ? FROM plans ORDER BY id DESC LIMIT 1",
                      VALUES(digest))) {
        list_plan(self, plan, digest);
    }
    /* A job that is back at limits which it once ran into keeps the verdict that it got since. */
    execute(self, "DELETE FROM outcomes WHERE standing < 3"
                  "  AND key IN (SELECT key FROM outcomes WHERE standing = 3) AND (key, limits) IN"
                  "  (SELECT key, limits FROM jobs WHERE plan = (SELECT max(id) FROM plans))");
    query(self,
          "SELECT position, standing, result FROM answers"
          "  WHERE plan = (SELECT max(id) FROM plans) AND standing >= 2",
          NULL, reuse_outcome, plan);
}

void database_store(struct database *self, const struct job *job)
{
    double seconds = json_number_value(json_object_get(job->outcome.result, "seconds"));
    execute(self, seconds < WORTH_SYNCING_SECONDS ? "PRAGMA synchronous = NORMAL"
                                                  : "PRAGMA synchronous = FULL");
    g_autofree char *limits = limits_text(job);
    g_autofree char *standing = g_strdup_printf("%d", job->outcome.standing);
    char *result = json_dumps(job->outcome.result, JSON_COMPACT | JSON_REAL_PRECISION(12));
    query(self, "REPLACE INTO outcomes(key, limits, standing, result) VALUES (?, ?, ?, ?)",
          VALUES(job->key, limits, standing, result), NULL, NULL);
    free(result);
}

static void add_row(void *rows, sqlite3_stmt *row)
{
    json_t *members = json_column(row, 1);
    json_object_update_new(members, json_column(row, 2));
    row_drop_traces(members);
    json_object_set_new(rows, (const char *)sqlite3_column_text(row, 0), members);
}

static json_t *rows_of_plan(struct database *self, const char *plans_back)
{
    json_t *rows = json_object();
    query(self,
          "SELECT name, job, result FROM answers WHERE result IS NOT NULL"
          "  AND plan = (SELECT max(id) FROM plans) - ? ORDER BY position",
          VALUES(plans_back), add_row, rows);
    if (json_object_size(rows) == 0) {
        json_decref(rows);
        return NULL;
    }
    return rows;
}

json_t *database_earlier_rows(struct database *self)
{
    return rows_of_plan(self, "1");
}

json_t *database_rows_in(const char *folder, struct diag *diag)
{
    /* Only a connection that may write can read the log of a campaign that was killed. */
    struct database *self = connect_to(folder, SQLITE_OPEN_READWRITE, diag);
    check_format(self);
    json_t *rows = rows_of_plan(self, "0");
    database_close(self);
    return rows;
}
