#include "cli/command.h"

#include "core/lang/spelling.h"

#include <string.h>

static const struct command *const commands[] = {
    &check_command,    &explore_command,     &lint_command,    &simulate_command,
    &convert_command,  &determinize_command, &accepts_command, &testgen_command,
    &testrun_command,  &campaign_command,    &cover_command,   &verifyta_command,
    &tck_reach_command};

/* The usual word for `check`, which would otherwise be taken for a mistyped `verifyta`. */
static const char other_word_for_check[] = "verify";

const struct command *command_find(const char *name, struct diag *diag)
{
    struct spelling spelling = {.word = name};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            return commands[i];
        }
        spelling_offer(&spelling, commands[i]->name);
    }
    spelling_offer(&spelling, other_word_for_check);
    spelling_offer(&spelling, "--version");
    const char *likely = spelling.best == other_word_for_check ? check_command.name : spelling.best;
    diag_error(diag, (struct span){0}, "'%s' is not a command; try 'foliot %s'", name,
               likely ? likely : "--help");
    return NULL;
}

const struct command *command_for_program(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (commands[i]->peer_flags && strcmp(name, commands[i]->name) == 0) {
            return commands[i];
        }
    }
    return NULL;
}

char *command_overview(void)
{
    GString *out = g_string_new(
        "Usage: foliot COMMAND [OPTION...] MODEL\n"
        "Verify timed automata for UPPAAL (.xml, .xta) or TChecker (.tck), and PLC\nprograms. Put "
        "'mpirun -n N' in front to use several machines.\n\nCommands:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_string_append_printf(out, "  %-11s  %s\n  %-11s    %s\n", commands[i]->name,
                               commands[i]->summary, "", commands[i]->example);
    }
    g_string_append(
        out, "\n'foliot COMMAND --help' lists the options, and 'foliot --version' the version.\n\n"
             "Exit status:\n"
             "  0  every query is satisfied, and every test passed\n"
             "  1  a query is violated, or a test failed\n"
             "  2  " MEANING_OF_ERROR "\n"
             "  3  " MEANING_OF_UNKNOWN "\n");
    return g_string_free(out, FALSE);
}
