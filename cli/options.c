#include "cli/options.h"

#include "cli/plc_options.h"
#include "core/lang/command_line.h"

#include <string.h>

/* Keys for argp, where there is no letter. */
enum { KEY_ENTRIES = 0x100 };

static int entry_key(const GPtrArray *own, size_t index)
{
    const struct option_entry *entry = own->pdata[index];
    return entry->letter ? entry->letter : KEY_ENTRIES + (int)index;
}

static struct argp_option *argp_options_new(const struct command *command, const GPtrArray *own)
{
    GArray *all = g_array_new(TRUE, TRUE, sizeof(struct argp_option));
    for (size_t i = 0; i < own->len; i++) {
        const struct option_entry *entry = own->pdata[i];
        int idle_flags = option_is_idle(command, entry) ? OPTION_HIDDEN : 0;
        /* A group each keeps the table's order in the help. */
        struct argp_option option = {.name = entry->name,
                                     .key = entry_key(own, i),
                                     .arg = entry->value,
                                     .flags = entry->take ? idle_flags
                                                          : OPTION_HIDDEN | OPTION_ARG_OPTIONAL,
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

static bool is_well_formed(const struct option_entry *entry, const char *value)
{
    struct options ignored = options_new();
    bool is_taken = entry->take(&ignored, value);
    options_clear(&ignored);
    return is_taken;
}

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
    if (option_is_idle(parsing->command, entry) ? is_well_formed(entry, value)
                                                : entry->take(parsing->options, value)) {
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

static bool take_key(void *context, int key, const char *value)
{
    const struct parsing *parsing = context;
    for (size_t i = 0; i < parsing->entries->len; i++) {
        if (key == entry_key(parsing->entries, i)) {
            return take_option(parsing, parsing->entries->pdata[i], value);
        }
    }
    return take_file(parsing, value);
}

static struct command_line line_of(const struct command *command, const struct argp_option *table)
{
    struct command_line line = {command->name,
                                command->arguments,
                                command->summary,
                                command->example,
                                table,
                                {command->success, command->failure}};
    if (!command->peer_flags) {
        line.statuses[STATUS_ERROR] = MEANING_OF_ERROR;
        line.statuses[STATUS_UNKNOWN] = MEANING_OF_UNKNOWN;
    }
    return line;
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
                   struct diag *diag)
{
    *options = options_new();
    g_autoptr(GPtrArray) own = option_entries(command);
    g_autofree struct argp_option *table = argp_options_new(command, own);
    struct command_line line = line_of(command, table);
    for (int i = 1; (command->groups & OPTIONS_PROGRAM) && i < argc; i++) {
        if (strcmp(argv[i], "--") == 0) {
            options->program = argv + i + 1;
            argc = i;
        }
    }
    if (!command_line_read(&line, argc, argv, take_key,
                           &(struct parsing){options, command, own, diag}, diag)) {
        return false;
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
    g_autofree struct argp_option *table = argp_options_new(command, own);
    struct command_line line = line_of(command, table);
    command_line_print_help(&line, stream);
}
