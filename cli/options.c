#include "cli/options.h"

#include "cli/plc_options.h"

#include <argp.h>
#include <errno.h>
#include <string.h>

/* Keys for argp, where there is no letter. */
enum { KEY_ENTRIES = 0x100 };

static int entry_key(const GPtrArray *own, size_t index)
{
    const struct option_entry *entry = own->pdata[index];
    return entry->letter ? entry->letter : KEY_ENTRIES + (int)index;
}

static struct argp_option *argp_options_new(const GPtrArray *own)
{
    GArray *all = g_array_new(TRUE, TRUE, sizeof(struct argp_option));
    for (size_t i = 0; i < own->len; i++) {
        const struct option_entry *entry = own->pdata[i];
        /* A group each keeps the table's order in the help. */
        struct argp_option option = {.name = entry->name,
                                     .key = entry_key(own, i),
                                     .arg = entry->value,
                                     .flags = entry->take ? 0 : OPTION_HIDDEN | OPTION_ARG_OPTIONAL,
                                     .doc = entry->help,
                                     .group = (int)i + 1};
        g_array_append_val(all, option);
    }
    return (struct argp_option *)g_array_free(all, FALSE);
}

struct parsing {
    struct options *options;
    const struct command *command;
    const GPtrArray *entries;
    struct diag *diag;
};

/* A checkpoint compares the first five by what they mean, and does not depend on the others. */
static const char *const not_decisive[] = {
    "define",  "query",      "labels",           "buchi", "only",  "json",       "stats",
    "threads", "time-limit", "memory-limit",     "simd",  "trace", "trace-file", "report",
    "output",  "checkpoint", "checkpoint-every", NULL};

static bool take_option(const struct parsing *parsing, const struct option_entry *entry,
                        const char *value)
{
    if (!entry->take) {
        return diag_error(parsing->diag, (struct span){0}, "'-%c' is unsupported: %s",
                          entry->letter, entry->help);
    }
    if (entry->name && !g_strv_contains(not_decisive, entry->name)) {
        g_string_append_printf(parsing->options->decisive, "--%s=%s\n", entry->name,
                               value ? value : "");
    }
    if (entry->take(parsing->options, value)) {
        return true;
    }
    return diag_error(parsing->diag, (struct span){0}, "--%s takes %s, not '%s'", entry->name,
                      entry->expected ? entry->expected : entry->value, value);
}

static bool take_file(const struct parsing *parsing, const char *path)
{
    struct options *options = parsing->options;
    unsigned groups = parsing->command->groups;
    const char **first = groups & OPTIONS_PROGRAM ? &options->folder : &options->model;
    if (!*first) {
        *first = path;
    } else if (!options->query_file && (groups & (OPTIONS_QUERIES | OPTIONS_WORDS)) &&
               !(groups & OPTIONS_ONE_FILE)) {
        options->query_file = path;
    } else {
        return diag_error(parsing->diag, (struct span){0},
                          "unexpected argument '%s'; the usage is 'foliot %s %s'", path,
                          parsing->command->name, parsing->command->arguments);
    }
    return true;
}

static void suggest_option(const struct parsing *parsing, const char *argument)
{
    if (!g_str_has_prefix(argument, "--")) {
        return;
    }
    g_autofree char *name = g_strndup(argument + 2, strcspn(argument + 2, "="));
    struct spelling spelling = {.word = name};
    if (!option_find(parsing->command, name, &spelling) && spelling.best) {
        diag_error(parsing->diag, (struct span){0}, "bad usage; did you mean '--%s'?",
                   spelling.best);
    }
}

static error_t take_key(int key, char *value, struct argp_state *state)
{
    const struct parsing *parsing = state->input;
    /* Otherwise argp would recommend --usage, which does not exist. */
    state->err_stream = NULL;
    if (key == ARGP_KEY_ARG) {
        return take_file(parsing, value) ? 0 : EINVAL;
    }
    if (key == ARGP_KEY_ERROR && !parsing->diag->errors) {
        suggest_option(parsing, state->argv[state->next - 1]);
    }
    for (size_t i = 0; i < parsing->entries->len; i++) {
        if (key == entry_key(parsing->entries, i)) {
            return take_option(parsing, parsing->entries->pdata[i], value) ? 0 : EINVAL;
        }
    }
    return ARGP_ERR_UNKNOWN;
}

static bool check_consistency(const struct options *options, const struct command *command,
                              struct diag *diag)
{
    if (!options->model && !(command->groups & OPTIONS_PROGRAM)) {
        return diag_error(diag, (struct span){0}, "no %s was given; for example: %s",
                          command->groups & OPTIONS_CAMPAIGN ? "file" : "model", command->example);
    }
    if (options->no_queries &&
        (options->query_file || options->requests->len || options->only->len)) {
        return diag_error(diag, (struct span){0}, "--no-queries cannot be combined with queries");
    }
    if (options->checkpoint_seconds > 0 && !options->checkpoint_folder &&
        !(command->groups & OPTIONS_CAMPAIGN)) {
        return diag_error(diag, (struct span){0}, "--checkpoint-every needs --checkpoint DIR");
    }
    if (!simd_available(options->settings.simd)) {
        return diag_error(diag, (struct span){0}, "--simd %s is not available on this processor",
                          simd_name(options->settings.simd));
    }
    return true;
}

struct options options_new(void)
{
    return (struct options){
        .definitions = g_array_new(FALSE, FALSE, sizeof(struct definition)),
        .requests = g_array_new(FALSE, FALSE, sizeof(struct request)),
        .only = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .decisive = g_string_new(NULL),
        .names = g_string_chunk_new(64),
        .settings.simd = simd_best(),
    };
}

bool options_parse(struct options *options, const struct command *command, int argc, char **argv,
                   bool may_print, struct diag *diag)
{
    *options = options_new();
    g_autoptr(GPtrArray) own = option_entries(command);
    g_autofree struct argp_option *table = argp_options_new(own);
    unsigned flags = ARGP_IN_ORDER | ARGP_NO_HELP | ARGP_NO_EXIT | (may_print ? 0 : ARGP_NO_ERRS);
    for (int i = 1; (command->groups & OPTIONS_PROGRAM) && i < argc; i++) {
        if (strcmp(argv[i], "--") == 0) {
            options->program = argv + i + 1;
            argc = i;
        }
    }
    argv[0] = "foliot"; /* which starts getopt's messages */
    if (argp_parse(&(struct argp){.options = table, .parser = take_key}, argc, argv, flags, NULL,
                   &(struct parsing){options, command, own, diag}) != 0) {
        return !diag->errors && diag_error(diag, (struct span){0},
                                           "bad usage; try 'foliot %s --help'", command->name);
    }
    if (!options->model && (command->groups & OPTIONS_ONE_FILE)) {
        options->model = "/dev/stdin";
    }
    return options->help || options->version || check_consistency(options, command, diag);
}

void options_clear(struct options *options)
{
    if (options->names) {
        g_array_unref(options->definitions);
        g_array_unref(options->requests);
        g_array_unref(options->only);
        g_string_free(options->decisive, TRUE);
        g_string_chunk_free(options->names);
        game_options_clear(&options->game);
        plc_settings_clear(&options->plc);
    }
}

void options_print_help(const struct command *command, FILE *stream)
{
    g_autoptr(GPtrArray) own = option_entries(command);
    g_autofree struct argp_option *table = argp_options_new(own);
    g_autofree char *name = g_strconcat("foliot ", command->name, NULL);
    g_autofree char *about = g_strdup_printf("%s\vExample: %s", command->summary, command->example);
    argp_help(&(struct argp){.options = table, .args_doc = command->arguments, .doc = about},
              stream, ARGP_HELP_SHORT_USAGE | ARGP_HELP_LONG | ARGP_HELP_DOC, name);
}
