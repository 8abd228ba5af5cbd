#include "tests/fuzz/targets.h"

#include "core/campaign/database.h"
#include "parallel/snapshot.h"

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
#define STORED TESTS "cli/stored/"
#define RESUMING " --checkpoint saved" BRIEFLY
#define RESUME_ANSWER                                                                              \
    "check " STORED                                                                                \
    "fischer.xta -D N=6 -q 'A[] not P(1).cs' -q 'P(1).asking --> P(1).waiting'" RESUMING
/* Against a program that says what the file holds, whatever it hears. */
#define SAYING(file)                                                                               \
    " --steps 40 --restarts 0 --time-limit 0.2 --junit out.xml -- sh -c 'cat " file                \
    "; exec cat > /dev/null'"
#define WAITING TESTS "fuzz/inputs/protocol/waiting.txt"

enum { LONGEST_PART = 1 << 16 };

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
static void write_archive(const char *path, const void *bytes, size_t size)
{
    size_t room = ZSTD_compressBound(size);
    g_autofree void *packed = g_malloc(room);
    write_bytes(path, packed, ZSTD_compress(packed, room, bytes, size, 1));
}

/* Gives LONGEST_PART bytes, with zeros after the archive's. */
static void *read_archive(const char *path, size_t *length)
{
    g_autofree char *packed = NULL;
    g_file_get_contents(path, &packed, length, NULL);
    void *part = g_malloc0(LONGEST_PART);
    *length = ZSTD_decompress(part, LONGEST_PART, packed, *length);
    return part;
}

/* A part must be nearly right to be read far, so the input says what bits of it to flip. */
static void flip_in_archive(const char *path, const void *bytes, size_t size)
{
    size_t length = 0;
    g_autofree uint8_t *part = read_archive(path, &length);
    size = MIN(size, LONGEST_PART);
    for (size_t i = 0; i < size; i++) {
        part[i] ^= ((const uint8_t *)bytes)[i];
    }
    write_archive(path, part, MAX(length, size));
}

/* Keys and signatures are not parsed but trusted, so this spares them and what delimits them. */
static void flip_in_heads_of_states(const char *path, const void *bytes, size_t size)
{
    enum { STAMP_WORDS = 1, KEY_WORDS = 1 };
    size_t length = 0;
    g_autofree uint64_t *part = read_archive(path, &length);
    struct __attribute__((packed)) {
        uint8_t gap, flags;
        uint16_t level;
    } const *flips = bytes;
    for (size_t at = STAMP_WORDS, i = 0; 8 * at < length && i < size / sizeof *flips; i++) {
        struct saved_state *saved = (struct saved_state *)(part + at);
        saved->gap ^= flips[i].gap;
        saved->flags ^= flips[i].flags & ~SAVED_VALUE;
        saved->level ^= flips[i].level;
        at += saved_length(saved, KEY_WORDS);
    }
    write_archive(path, part, length);
}

/* The start of the input is for the head of a fixpoint, and the rest for its federations. */
static void flip_in_fixpoint(const char *path, const void *bytes, size_t size)
{
    enum { HEAD_BYTES = 56 };
    size_t head_bytes = MIN(size, HEAD_BYTES);
    g_autofree char *head = g_strconcat(path, ".luggage", NULL);
    g_autofree char *values = g_strconcat(path, ".links", NULL);
    flip_in_archive(head, bytes, head_bytes);
    flip_in_archive(values, (const char *)bytes + head_bytes, size - head_bytes);
}

static char *without(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, "", 0, NULL);
}

/* Only fractions keep their slash, so that `save` stays in the folder. `random` keeps one digit. */
static void write_harmless_dialogue(const char *path, const void *bytes, size_t size)
{
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)size);
    g_autofree char *local = without("(?<![0-9])/|/(?![0-9])", text);
    g_autofree char *brief = without("[mM][^\\n]*?[0-9]\\K[^\\n]+", local);
    write_bytes(path, brief, strlen(brief));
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
    {"xta", MODEL("in.xta"), .delivery = BY_NAME},
    {"xml",
     "in.xml",
     {"lint --no-queries in.xml", "check in.xml" BRIEFLY, "convert in.xml -o out.xta"},
     .delivery = BY_NAME},
    {"tck", MODEL("in.tck"), .delivery = BY_NAME},
    {"st", PLC("in.st"), .delivery = BY_NAME},
    {"il", PLC("in.il"), .delivery = BY_NAME},
    {"plcopen", PLC("in.xml"), .delivery = BY_NAME},
    {"queries",
     "in.q",
     {"check examples/fischer.xta in.q -D N=2 --json --trace some" BRIEFLY},
     .delivery = BY_NAME},
    {"trace", "in.json", {"simulate examples/fischer.xta --replay in.json"}, .delivery = BY_NAME},
    {"words", "in.words", {"accepts examples/modem.tck in.words" BRIEFLY}, .delivery = BY_NAME},
    /* Nothing can be made below a device, so the file is checked and no job runs. */
    {"campaign", "in.yaml", {"campaign in.yaml -o /dev/null/results"}, .delivery = BY_NAME},
    {"row", "row.json", {"campaign jobs.yaml -o results"}, .write = write_row},
    {"database",
     "earlier/results.sqlite",
     {"campaign jobs.yaml -o results --compare earlier"},
     .write = write_database},
    {"manifest",
     "saved/manifest",
     {RESUME_ANSWER},
     .write = write_archive,
     .stored = STORED "1/answer"},
    {"links",
     "saved/part-6f3d55775cb51017-0-0.links",
     {RESUME_ANSWER},
     .write = flip_in_archive,
     .stored = STORED "1/answer"},
    {"states",
     "saved/part-6f3d55775cb51017-0-0.states",
     {RESUME_ANSWER},
     .write = flip_in_heads_of_states,
     .stored = STORED "1/answer"},
    {"fixpoint",
     "saved/part-e70c4ca525cb1ca3-0-0",
     {"check " STORED
      "fischer.xta -D N=5 --non-zeno -q 'AG (P(1).asking imply AF P(1).waiting)'" RESUMING},
     .write = flip_in_fixpoint,
     .stored = STORED "1/fixpoint"},
    {"arena",
     "saved/part-de3ef7fdb1864f0d-0-0.luggage",
     {"determinize " STORED "suffix.tck -o out.tck" RESUMING},
     .write = flip_in_archive,
     .stored = STORED "1/determinize"},
    {"prompt",
     "in.txt",
     {"simulate examples/train-gate.xml"},
     .write = write_harmless_dialogue,
     .delivery = AS_STANDARD_INPUT},
    /* With --help, all options are parsed and none takes effect. */
    {"options",
     "in.txt",
     {"check --help", "determinize --help", "testgen --help", "testrun --help", "campaign --help"},
     .delivery = AS_ARGUMENTS},
    {"plc-queries",
     "in.q",
     {"check " STARTER " in.q --trace some --report out.html" BRIEFLY},
     .delivery = BY_NAME},
    {"scans", "in.json", {"simulate " STARTER " --replay in.json"}, .delivery = BY_NAME},
    {"game",
     "in.tck",
     {"determinize in.tck -o out.tck" BRIEFLY,
      "determinize examples/modem.tck --skeleton in.tck -o out.tck" BRIEFLY,
      "testgen examples/coffee/machine.xta --purpose in.tck -o made" BRIEFLY},
     .delivery = BY_NAME},
    {"suite",
     "suite/manifest.json",
     {"testrun suite" SAYING(WAITING)},
     .stored = TESTS "testgen/stored/1"},
    {"test",
     "suite/late_button.tck",
     {"testrun suite --only late_button" SAYING(WAITING)},
     .stored = TESTS "testgen/stored/1"},
    {"protocol",
     "in.txt",
     {"testrun --online examples/coffee/machine.xta" SAYING("in.txt"),
      "testrun --online examples/coffee/machine.xta --real-time 100us" SAYING("in.txt")},
     .delivery = BY_NAME},
    {0},
};

void target_write(const struct target *target, const char *folder, const void *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(folder, target->file, NULL);
    if (target->stored) {
        copy_beside(path, target->stored);
    }
    (target->write ? target->write : write_bytes)(path, bytes, size);
}
