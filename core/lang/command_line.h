/* command_line.h: reads the arguments of a command, explains a misused option, and prints the help.
 * foliot and foliot-cover share it. */
#pragma once

#include "core/model/diag.h"

#include <argp.h>
#include <stdio.h>

enum { EXIT_STATUS_COUNT = 4 };

struct command_line {
    const char *name, *arguments, *summary, *example;
    const struct argp_option *options;       /* up to one without a key */
    const char *statuses[EXIT_STATUS_COUNT]; /* what each means, or NULL if it does not occur */
};

/* Gets an option's key, or ARGP_KEY_ARG for any other argument. False after reporting. */
typedef bool (*argument_taker)(void *context, int key, const char *value);

/* From left to right, after argv[0]. False after reporting the first mistake to `diag`. */
bool command_line_read(const struct command_line *line, int argc, char **argv, argument_taker take,
                       void *context, struct diag *diag);
void command_line_print_help(const struct command_line *line, FILE *stream);

/* The word as a shell must be given it, in quotes only if it needs them. */
char *command_line_quote(const char *word);
