#include "tests/fuzz/targets.h"

#include <glib.h>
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

static void write_bytes(const char *path, const void *bytes, size_t size)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0777);
    g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}

#define STORED "examples/../tests/cli/stored"

/* Beside the parts of a stored checkpoint, and behind a right checksum, which would otherwise stop
 * nearly every input. */
static void write_manifest(const char *path, const void *bytes, size_t size)
{
    g_autofree char *saved = g_path_get_dirname(path);
    g_autofree char *scratch = g_path_get_dirname(saved);
    g_autofree char *stored = g_build_filename(scratch, STORED "/1/answer", NULL);
    g_autoptr(GDir) files = g_dir_open(stored, 0, NULL);
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *from = g_build_filename(stored, name, NULL);
        g_autofree char *to = g_build_filename(saved, name, NULL);
        g_autofree char *contents = NULL;
        size_t length = 0;
        g_file_get_contents(from, &contents, &length, NULL);
        write_bytes(to, contents, length);
    }
    size_t room = ZSTD_compressBound(size);
    g_autofree void *packed = g_malloc(room);
    write_bytes(path, packed, ZSTD_compress(packed, room, bytes, size, 1));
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
    {"manifest",
     "saved/manifest",
     {"check " STORED "/fischer.xta -D N=6 -q 'A[] not P(1).cs' -q 'P(1).asking --> P(1).waiting' "
      "--checkpoint saved" BRIEFLY},
     write_manifest},
    {0},
};

void target_write(const struct target *target, const char *folder, const void *bytes, size_t size)
{
    g_autofree char *path = g_build_filename(folder, target->file, NULL);
    (target->write ? target->write : write_bytes)(path, bytes, size);
}
