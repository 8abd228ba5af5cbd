/* options.h: the arguments after the command's name. Strings point into `argv`. */
#pragma once

#include "cli/command.h"
#include "core/lang/model.h"

#include <stdio.h>

enum request_kind { REQUEST_QUERY, REQUEST_LABELS, REQUEST_BUCHI };

/* -q, -l or --buchi */
struct request {
    enum request_kind kind;
    const char *text;
};

struct options {
    const char *model, *query_file;
    GArray *definitions; /* of struct definition */
    GArray *requests;    /* of struct request */
    GArray *only;        /* of uint64_t */
    GStringChunk *names; /* of the definitions */
    const char *trace_file, *replay;
    uint64_t steps; /* of a random run, or 0 */
    bool has_seed, shows_whole_traces;
    bool json, no_queries, help;
    struct check_settings settings; /* no threads or memory limit: the machine decides */
};

/* False after reporting to `diag`. With `may_print`, getopt first names a misused option on
 * standard error. Call options_clear either way. */
bool options_parse(struct options *options, const struct command *command, int argc, char **argv,
                   bool may_print, struct diag *diag);
void options_clear(struct options *options);
void options_print_help(const struct command *command, FILE *stream);
