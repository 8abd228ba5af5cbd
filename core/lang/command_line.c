#include "core/lang/command_line.h"

#include "core/lang/spelling.h"

#include <getopt.h>
#include <string.h>

/* What getopt gives when its letters start with "-:". */
enum { GETOPT_ARGUMENT = 1, GETOPT_NO_VALUE = ':', GETOPT_MISUSE = '?' };

static void describe_to_getopt(const struct argp_option *option, GString *letters, GArray *names)
{
    for (; option->key; option++) {
        int value = !option->arg                          ? no_argument
                    : option->flags & OPTION_ARG_OPTIONAL ? optional_argument
                                                          : required_argument;
        if (option->key <= G_MAXINT8) {
            g_string_append_printf(letters, "%c%.*s", option->key, value, "::");
        }
        if (option->name) {
            g_array_append_vals(names, &(struct option){option->name, value, NULL, option->key}, 1);
        }
    }
}

/* "order" of "--order=bfs". */
static char *name_in(const char *word)
{
    word += strspn(word, "-");
    return g_strndup(word, strcspn(word, "="));
}

static bool is_long(const char *word)
{
    return g_str_has_prefix(word, "--");
}

/* Such as -query, which getopt takes for "-q uery". */
static bool lacks_a_dash(const struct command_line *line, const char *word)
{
    g_autofree char *name = name_in(word);
    const struct argp_option *option = line->options;
    while (option->key && g_strcmp0(option->name, name) != 0) {
        option++;
    }
    return option->key && word[0] == '-' && !is_long(word);
}

/* The names that start with `name`, or else the closest one; or "". */
static char *likely_names(const struct command_line *line, const char *name)
{
    GString *list = g_string_new(NULL);
    struct spelling spelling = {.word = name};
    for (const struct argp_option *option = line->options; option->key; option++) {
        if (option->name && !(option->flags & OPTION_HIDDEN)) {
            spelling_offer(&spelling, option->name);
            if (*name && g_str_has_prefix(option->name, name)) {
                g_string_append_printf(list, "%s'--%s'", list->len ? " or " : "", option->name);
            }
        }
    }
    if (spelling.best && (!list->len || spelling.distance == 0)) {
        g_string_printf(list, "'--%s'", spelling.best);
    }
    return g_string_free(list, FALSE);
}

/* `letter` is the unknown one in a word of short options, or 0. */
static bool refuse_unknown(const struct command_line *line, const char *word, int letter,
                           struct diag *diag)
{
    g_autofree char *name = name_in(word);
    g_autofree char *likely = likely_names(line, is_long(word) || strlen(name) > 2 ? name : "");
    g_autofree char *shown = !*likely && g_ascii_isgraph((char)letter)
                                 ? g_strdup_printf("-%c", letter)
                                 : g_strndup(word, strcspn(word, "="));
    g_autofree char *advice = *likely ? g_strdup_printf("did you mean %s?", likely)
                                      : g_strdup_printf("try 'foliot %s --help'", line->name);
    return diag_error(diag, (struct span){0}, "'%s' is not an option of %s; %s", shown, line->name,
                      advice);
}

static bool refuse_value(const struct command_line *line, int key, struct diag *diag)
{
    const struct argp_option *option = line->options;
    while (option->key != key) {
        option++;
    }
    g_autofree char *shown =
        option->name ? g_strconcat("--", option->name, NULL) : g_strdup_printf("-%c", key);
    return option->arg
               ? diag_error(diag, (struct span){0}, "%s needs a value: %s", shown, option->arg)
               : diag_error(diag, (struct span){0}, "%s takes no value", shown);
}

bool command_line_read(const struct command_line *line, int argc, char **argv, argument_taker take,
                       void *context, struct diag *diag)
{
    g_autoptr(GString) letters = g_string_new("-:");
    g_autoptr(GArray) names = g_array_new(TRUE, TRUE, sizeof(struct option));
    describe_to_getopt(line->options, letters, names);
    optind = 0; /* which makes getopt start afresh */
    for (int next = 1; next < argc; next = optind) {
        const char *word = argv[next];
        if (lacks_a_dash(line, word)) {
            return refuse_unknown(line, word, 0, diag);
        }
        int key = getopt_long(argc, argv, letters->str, (struct option *)names->data, NULL);
        if (key == -1) {
            break;
        }
        if (key == GETOPT_NO_VALUE || (key == GETOPT_MISUSE && is_long(word) && optopt)) {
            return refuse_value(line, optopt, diag);
        }
        if (key == GETOPT_MISUSE) {
            return refuse_unknown(line, word, optopt, diag);
        }
        if (!take(context, key == GETOPT_ARGUMENT ? ARGP_KEY_ARG : key, optarg)) {
            return false;
        }
    }
    for (int next = MAX(optind, 1); next < argc; next++) {
        if (!take(context, ARGP_KEY_ARG, argv[next])) {
            return false;
        }
    }
    return true;
}

/* The man pages and the completion are made from this layout. */
void command_line_print_help(const struct command_line *line, FILE *stream)
{
    fprintf(stream, "Usage: foliot %s [OPTION...] %s\n%s\n\nExample: %s\n\nOptions:\n", line->name,
            line->arguments, line->summary, line->example);
    argp_help(&(struct argp){.options = line->options}, stream, ARGP_HELP_LONG, "foliot");
    fputs("\nExit status:\n", stream);
    for (int status = 0; status < EXIT_STATUS_COUNT; status++) {
        if (line->statuses[status]) {
            fprintf(stream, "  %d  %s\n", status, line->statuses[status]);
        }
    }
}

char *command_line_quote(const char *word)
{
    bool is_plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=./,")];
    return is_plain ? g_strdup(word) : g_shell_quote(word);
}
