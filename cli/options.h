/* options.h: the arguments after the command's name. Strings point into `argv`. */
#pragma once

#include "cli/command.h"
#include "cli/game_options.h"
#include "core/lang/model.h"
#include "core/lang/plc/settings.h"
#include "core/lang/spelling.h"

#include <stdio.h>

enum request_kind { REQUEST_QUERY, REQUEST_LABELS, REQUEST_BUCHI };

/* -q, -l or --buchi */
struct request {
    enum request_kind kind;
    const char *text;
};

struct options {
    const char *model, *query_file;
    const char *folder;  /* these two with OPTIONS_PROGRAM */
    char **program;      /* ends with NULL; or NULL */
    GArray *definitions; /* of struct definition */
    GArray *requests;    /* of struct request */
    GArray *only;        /* of uint64_t */
    GStringChunk *names; /* of the definitions */
    const char *trace_file, *replay, *report, *output;
    const char *earlier_folder, *checkpoint_folder;
    double checkpoint_seconds; /* or 0 */
    GString *decisive;     /* the options that a resumed run must repeat, beside queries and -D */
    unsigned jobs;         /* cores on each rank, or 0 */
    uint64_t total_memory; /* on each rank, or 0 */
    uint64_t steps;        /* of a random run, or 0 */
    bool has_seed, shows_whole_traces;
    bool shows_summary, hides_progress; /* for a peer's flags */
    bool json, stats, no_queries, help, version;
    struct game_options game;
    struct plc_settings plc;
    struct check_settings settings; /* no threads or memory limit: the machine decides */
};

struct option_entry {
    enum option_group group;
    char letter;
    const char *name, *value, *help;
    const char *expected; /* what a malformed value is told, if `value` does not say it */
    /* False if the value is malformed. Without it the option is refused, and `help` says why. */
    bool (*take)(struct options *options, const char *value);
};

#define OPTION_IGNORED(letter, name, value)                                                        \
    {                                                                                              \
        0, letter, name, value, "Accepted; has no effect", NULL, take_nothing                      \
    }
#define OPTION_REFUSED(letter, name, why)                                                          \
    {                                                                                              \
        0, letter, name, "VALUE", why, NULL, NULL                                                  \
    }

bool take_nothing(struct options *options, const char *value);
bool take_output(struct options *options, const char *value);
bool take_seed(struct options *options, const char *value);

/* A new array of the command's entries, in the order of its help. */
GPtrArray *option_entries(const struct command *command);
/* Whether the command accepts it only to ignore it. */
bool option_is_idle(const struct command *command, const struct option_entry *entry);
/* NULL if the command has no such long option; `spelling` is offered those that it has. */
const struct option_entry *option_find(const struct command *command, const char *name,
                                       struct spelling *spelling);

struct options options_new(void);
/* False after reporting to `diag`. Call options_clear either way. */
bool options_parse(struct options *options, const struct command *command, int argc, char **argv,
                   struct diag *diag);
void options_clear(struct options *options);
void options_print_help(const struct command *command, FILE *stream);
