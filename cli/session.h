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
    struct options options;
    struct model *model;
    struct query_list queries;
    struct profile profile;
    double reading_seconds;
};

/* Parses the arguments, which start with the command's name, reads the input and runs it. */
enum status session_run(struct session *session, int argc, char **argv);

/* Ends a run that cannot start: reports the errors that all ranks have in `diag`, and clears it. */
enum status session_fail(struct session *session, struct diag *diag);
struct run_facts session_facts(struct session *session);
