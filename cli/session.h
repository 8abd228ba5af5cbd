/* session.h: one run of a command, on this rank. Every call here is collective. */
#pragma once

#include "cli/console.h"
#include "cli/options.h"
#include "cluster/cluster.h"
#include "core/report/report.h"

#define VERSION_LINE "foliot " FOLIOT_VERSION "\n"

struct session {
    struct cluster *cluster;
    struct console console;
    const atomic_int *interrupt;
    bool guards_memory; /* for the whole process, so only one session may */
    struct options options;
    struct model *model;
    struct query_list queries;
    json_t *program; /* of a PLC program: what runs, and how; or NULL */
    struct profile profile;
    double reading_seconds;
};

/* Parses the arguments, which start with the command's name, reads the input and runs it. */
enum status session_run(struct session *session, int argc, char **argv);

/* Ends a run that cannot start: reports the errors that all ranks have in `diag`, and clears it. */
enum status session_fail(struct session *session, struct diag *diag);
/* Whether no rank has an error. Prints the messages of the first rank that has one, or else the
 * warnings, and clears `diag`. */
bool session_agree(struct session *session, struct diag *diag);
struct run_facts session_facts(struct session *session);

/* These two are not collective. Whether the file is the model, or another that the run reads. */
bool session_reads(const struct session *session, const char *path);
/* Like file_write, but also to a stream, and never over an input. */
bool session_write(const struct session *session, const char *path, const char *text,
                   struct diag *diag);
