#include "tests/fuzz/targets.h"

#include "core/campaign/database.h"

#include <glib.h>
#include <sqlite3.h>
#include <unistd.h>
#include <zstd.h>

#define BRIEFLY " --threads 1 --time-limit 0.02 --memory-limit 2G"
#define MODEL(file)                                                                                \
    file,                                                                                          \
    {                                                                                              \
        "lint --no-queries " file, "check " file BRIEFLY " --trace some -q 'A[] not deadlock'",    \
            "convert " file " -o out.tck", "convert " file " -o out.xml"                           \
    }

#define PLC(file)                                                                                  \
    file,                                                                                          \
    {                                                                                              \
        "lint " file " --cycle 10ms", "check " file " --cycle 10ms -q 'A[] TRUE'" BRIEFLY,         \
            "convert " file " --cycle 10ms -o out.xml"                                             \
    }

#define TESTS "examples/../tests/"
#define STARTER TESTS "plc/cases/star_delta.st"
#define RESUME                                                                                     \
    "check " TESTS "cli/stored/fischer.xta -D N=6 -q 'A[] not P(1).cs' -q 'P(1).asking --> "       \
    "P(1).waiting' --checkpoint saved" BRIEFLY
/* Against a program that says what the file holds, whatever it hears. */
#define SAYING(file)                                                                               \
    " --steps 40 --restarts 0 --time-limit 0.2 --junit out.xml -- sh -c 'cat " file                \
    "; exec cat > /dev/null'"
#define WAITING TESTS "fuzz/inputs/protocol/waiting.txt"

static void write_bytes(const char *path, const void *bytes, size_t size)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0777);
    unlink(path); /* or some releases of GLib leave the tail of a longer file */
    g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}

/* Copies a folder of the project into that of the input. */
static void copy_beside(const char *path, const char *stored)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *scratch = g_path_get_dirname(folder);
    g_autofree char *origin = g_build_filename(scratch, stored, NULL);
    g_autoptr(GDir) files = g_dir_open(origin, 0, NULL);
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *from = g_build_filename(origin, name, NULL);
        g_autofree char *to = g_build_filename(folder, name, NULL);
        g_autofree char *contents = NULL;
        size_t length = 0;
        g_file_get_contents(from, &contents, &length, NULL);
        write_bytes(to, contents, length);
    }
}

/* Behind a right checksum, which would otherwise stop nearly every input. */
static void write_in_checkpoint(const char *path, const void *bytes, size_t size)
{
    copy_beside(path, TESTS "cli/stored/1/answer");
    size_t room = ZSTD_compressBound(size);
    g_autofree void *packed = g_malloc(room);
    write_bytes(path, packed, ZSTD_compress(packed, room, bytes, size, 1));
}

/* A part is longer than an input, which therefore says what bits of it to flip. */
static void flip_in_checkpoint(const char *path, const void *bytes, size_t size)
{
    enum { ROOM = 1 << 16 };
    copy_beside(path, TESTS "cli/stored/1/answer");
    g_autofree char *packed = NULL;
    size_t length = 0;
    g_file_get_contents(path, &packed, &length, NULL);
    g_autofree uint8_t *part = g_malloc(ROOM);
    length = ZSTD_decompress(part, ROOM, packed, length);
    for (size_t i = 0; i < MIN(size, length); i++) {
        part[i] ^= ((const uint8_t *)bytes)[i];
    }
    write_in_checkpoint(path, part, length);
}

static void write_in_suite(const char *path, const void *bytes, size_t size)
{
    copy_beside(path, TESTS "testgen/stored/1");
    write_bytes(path, bytes, size);
}

/* Makes `results` beside the file, where every job has this result and so need not run. */
static void write_campaign(const char *beside, const char *result)
{
    static const char jobs[] = "jobs: [{model: examples/fischer.xta, define: {N: [2, 3]},"
                               " queries: ['E<> P(1).cs']}]";
    g_autofree char *scratch = g_path_get_dirname(beside);
    g_autofree char *file = g_build_filename(scratch, "jobs.yaml", NULL);
    g_autofree char *folder = g_build_filename(scratch, "results", NULL);
    g_autofree char *path = g_build_filename(folder, "results.sqlite", NULL);
    write_bytes(file, jobs, strlen(jobs));
    database_close(database_open(folder, &(struct diag){0}));
    sqlite3 *connection = NULL;
    sqlite3_open(path, &connection);
    char *statements = sqlite3_mprintf(
        "PRAGMA synchronous = OFF; DELETE FROM jobs; DELETE FROM plans;"
        "DROP TRIGGER IF EXISTS known; CREATE TRIGGER known AFTER INSERT ON jobs BEGIN"
        "  REPLACE INTO outcomes(key, limits, standing, result)"
        "  VALUES (new.key, new.limits, 3, %Q); END",
        result);
    sqlite3_exec(connection, statements, NULL, NULL, NULL);
    sqlite3_free(statements);
    sqlite3_close(connection);
}

static void write_row(const char *path, const void *bytes, size_t size)
{
    g_autofree char *text = g_strndup(bytes, size);
    json_auto_t *row = json_loads(text, 0, NULL);
    write_campaign(path, json_is_object(row) ? text : "{}");
}

static void write_database(const char *path, const void *bytes, size_t size)
{
    g_autofree char *folder = g_path_get_dirname(path);
    write_campaign(folder, "{\"verdict\": \"satisfied\", \"seconds\": 9}");
    write_bytes(path, bytes, size);
}

const struct target targets[] = {
    {"xta", MODEL("in.xta"), NULL},
    {"xml",
     "in.xml",
     {"lint --no-queries in.xml", "check in.xml" BRIEFLY, "convert in.xml -o out.xta"},
     NULL},
    {"tck", MODEL("in.tck"), NULL},
    {"st", PLC("in.st"), NULL},
    {"il", PLC("in.il"), NULL},
    {"plcopen", PLC("in.xml"), NULL},
    {"queries",
     "in.q",
     {"check examples/fischer.xta in.q -D N=2 --json --trace some" BRIEFLY},
     NULL},
    {"trace", "in.json", {"simulate examples/fischer.xta --replay in.json"}, NULL},
    {"words", "in.words", {"accepts examples/modem.tck in.words" BRIEFLY}, NULL},
    /* Nothing can be made below a device, so the file is checked and no job runs. */
    {"campaign", "in.yaml", {"campaign in.yaml -o /dev/null/results"}, NULL},
    {"row", "row.json", {"campaign jobs.yaml -o results"}, write_row},
    {"database",
     "earlier/results.sqlite",
     {"campaign jobs.yaml -o results --compare earlier"},
     write_database},
    {"manifest", "saved/manifest", {RESUME}, write_in_checkpoint},
    {"links", "saved/part-6f3d55775cb51017-0-0.links", {RESUME}, flip_in_checkpoint},
    {"plc-queries",
     "in.q",
     {"check " STARTER " in.q --trace some --report out.html" BRIEFLY},
     NULL},
    {"scans", "in.json", {"simulate " STARTER " --replay in.json"}, NULL},
    {"game",
     "in.tck",
     {"determinize in.tck -o out.tck" BRIEFLY,
      "determinize examples/modem.tck --skeleton in.tck -o out.tck" BRIEFLY,
      "testgen examples/coffee/machine.xta --purpose in.tck -o made" BRIEFLY},
     NULL},
    {"suite", "suite/manifest.json", {"testrun suite" SAYING(WAITING)}, write_in_suite},
    {"test",
     "suite/late_button.tck",
     {"testrun suite --only late_button" SAYING(WAITING)},
     write_in_suite},
    {"protocol",
     "in.txt",
     {"testrun --online examples/coffee/machine.xta" SAYING("in.txt"),
      "testrun --online examples/coffee/machine.xta --real-time 100us" SAYING("in.txt")},
     NULL},
    {0},
};

void target_write(const struct target *target, const char *folder, const void *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(folder, target->file, NULL);
    (target->write ? target->write : write_bytes)(path, bytes, size);
}
