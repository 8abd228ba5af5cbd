/* command.h: the program's commands. To add one, define it in a file of its own and list it in
 * command.c. */
#pragma once

#include "cli/status.h"

struct option_entry;
struct session;

#define MEANING_OF_ERROR "bad usage or input, a run-time error, or something unsupported"
#define MEANING_OF_UNKNOWN "no answer: a limit was reached, or the run was interrupted"

/* A command takes the options of the groups that it names, and the common ones that it lists. */
enum option_group {
    OPTIONS_COMMON = 0,
    OPTIONS_QUERIES = 1,
    OPTIONS_LINT = 2,
    OPTIONS_TRACE = 4,
    OPTIONS_TRACE_FILE = 8,
    OPTIONS_SIMULATE = 16,
    OPTIONS_OUTPUT = 32,
    OPTIONS_REPORT = 64,
    OPTIONS_PLC = 128,
    OPTIONS_WORDS = 1 << 9, /* the second file holds timed words */
    OPTIONS_HIDE = 1 << 10,
    OPTIONS_DIRECTIONS = 1 << 11,
    OPTIONS_RESOURCES = 1 << 12,
    OPTIONS_STRATEGY = 1 << 13,
    OPTIONS_CAMPAIGN = 1 << 15, /* it reads no model */
    OPTIONS_ONE_FILE = 1 << 16, /* no query file; without a model, standard input is read */
    /* A program to run follows "--". The file is a folder, and only an option can name a model. */
    OPTIONS_PROGRAM = 1 << 20,
};

struct command {
    const char *name, *arguments, *summary, *example;
    const char *success, *failure; /* what the statuses 0 and 1 mean; the second may be NULL */
    unsigned groups;               /* enum option_group */
    /* If it stands in for another tool: that tool's flags, up to one without a letter or a name.
     * Its exit status is then 0 if every query got a verdict, and otherwise 1. */
    const struct option_entry *peer_flags;
    /* Options that it alone has, up to one without a name; or NULL. */
    const struct option_entry *own_options;
    /* The common options that have an effect, up to NULL; or NULL for all. */
    const char *const *common_options;
    /* Those that it accepts and ignores, so that a script may pass them anywhere; or NULL. */
    const char *const *idle_options;
    /* Runs on every rank, once the model and its queries are read. */
    enum status (*run)(struct session *session);
    /* If another program does the job: becomes that program, or reports to `diag` and returns. */
    void (*hand_over)(int argc, char **argv, struct diag *diag);
};

extern const struct command check_command, explore_command, lint_command, simulate_command;
extern const struct command convert_command, verifyta_command, tck_reach_command;
extern const struct command campaign_command, determinize_command, accepts_command;
extern const struct command cover_command, testgen_command, testrun_command;

/* For the commands that only read a model. */
extern const char *const reading_options[], *const reading_idle_options[];

/* The command that stands in for the program of this file name, or NULL. */
const struct command *command_for_program(const char *path);

/* NULL after reporting to `diag`. */
const struct command *command_find(const char *name, struct diag *diag);
/* The help of the program as a whole. */
char *command_overview(void);
