/* command.h: the program's commands. To add one, define it in a file of its own, list it in
 * command.c, and take its name out of the planned ones there. */
#pragma once

#include "cli/status.h"

struct session;

/* A command takes the common options, and those of the groups that it names. */
enum option_group {
    OPTIONS_COMMON = 0,
    OPTIONS_QUERIES = 1,
    OPTIONS_LINT = 2,
    OPTIONS_TRACE = 4,
    OPTIONS_TRACE_FILE = 8,
    OPTIONS_SIMULATE = 16,
};

struct command {
    const char *name, *arguments, *summary, *example;
    unsigned groups; /* enum option_group */
    /* Runs on every rank, once the model and its queries are read. */
    enum status (*run)(struct session *session);
};

extern const struct command check_command, explore_command, lint_command, simulate_command;

/* NULL after reporting to `diag`. */
const struct command *command_find(const char *name, struct diag *diag);
/* The help of the program as a whole. */
char *command_overview(void);

/* Commands, options and values that this version refuses by name. Ends with NULL. */
extern const char *const planned_words[];
bool is_planned(const char *words);
/* Returns false. */
bool refuse_planned(const char *words, struct diag *diag);
