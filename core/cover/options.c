#include "core/cover/options.h"

#include "core/cover/example.h"
#include "core/lang/command_line.h"

#include <stdlib.h>
#include <string.h>

enum { STATUS_BAD_USAGE = 2 };

enum {
    KEY_FUNCTION = 256,
    KEY_MODE,
    KEY_MODELS,
    KEY_TIME_LIMIT,
    KEY_GLOBALS,
    KEY_ASSUME,
    KEY_UNFOLD_DEPTH,
    KEY_JSON,
};

const char *const granularity_names[] = {"function", "caller", "callsite", "none", NULL};

/* A group each keeps this order in the help. */
static const struct argp_option table[] = {
    {"function", KEY_FUNCTION, "NAME", 0, "The function that the tests call", 1},
    {"output", 'o', "DIR", 0, "The folder for tests.c and listing.txt", 2},
    {"mode", KEY_MODE, "integration|unit", 0, "Run the real callees (default), or stubs", 3},
    {"assume", KEY_ASSUME, "EXPRESSION", 0, "A precondition in C; may be repeated", 4},
    {"globals", KEY_GLOBALS, "any|initial", 0,
     "File-scope variables are inputs (default), or start as initialised", 5},
    {"models", KEY_MODELS, "function|caller|callsite|none", 0,
     "One model of a callee for each of these (default: callsite); none flattens all", 6},
    {"unfold-depth", KEY_UNFOLD_DEPTH, "N", 0, "Unfold calls at most N deep (default: 256)", 7},
    {"time-limit", KEY_TIME_LIMIT, "SECONDS", 0, "For the whole run (default: 60)", 8},
    {"json", KEY_JSON, NULL, 0, "Print one JSON document", 9},
    {"help", 'h', NULL, 0, "Print this help", 10},
    {0},
};

static const struct command_line line = {
    .name = "cover",
    .arguments = "FILE.c... --function NAME -o DIR [-- FLAG...]",
    .summary = "Write cmocka tests that take each branch of a C function, or prove that none\n"
               "can. The flags after '--' go to the compiler.",
    .example = COVER_EXAMPLE,
    .options = table,
    .statuses = {[0] = "every branch is covered or infeasible",
                 [2] = "bad usage or input",
                 [3] = "some branches are unknown"},
};

struct parsing {
    struct pool *pool;
    struct cover_options options;
    struct diag diag;
};

static unsigned choose(struct diag *diag, const char *word, const char *const *words)
{
    for (unsigned i = 0; words[i]; i++) {
        if (strcmp(word, words[i]) == 0) {
            return i;
        }
    }
    g_autofree char *list = g_strjoinv(", ", (char **)words);
    diag_error(diag, (struct span){0}, "'%s' is not one of %s", word, list);
    return 0;
}

static bool take(void *context, int key, const char *value)
{
    struct parsing *parsing = context;
    struct cover_options *options = &parsing->options;
    struct diag *diag = &parsing->diag;
    char *end = NULL;
    guint64 depth = 0;
    switch (key) {
    case KEY_FUNCTION:
        options->function = value;
        break;
    case 'o':
        options->folder = value;
        break;
    case KEY_MODE:
        options->is_unit = choose(diag, value, (const char *[]){"integration", "unit", NULL});
        break;
    case KEY_MODELS:
        options->granularity = choose(diag, value, granularity_names);
        break;
    case KEY_GLOBALS:
        options->keeps_initial_globals =
            choose(diag, value, (const char *[]){"any", "initial", NULL});
        break;
    case KEY_TIME_LIMIT:
        options->time_limit = g_ascii_strtod(value, &end);
        if (*end || !(options->time_limit > 0 && options->time_limit < 1e9)) {
            diag_error(diag, (struct span){0}, "--time-limit needs a positive number, not '%s'",
                       value);
        }
        break;
    case KEY_UNFOLD_DEPTH:
        if (!g_ascii_string_to_unsigned(value, 10, 0, 1000, &depth, NULL)) {
            diag_error(diag, (struct span){0}, "--unfold-depth needs a number up to 1000, not '%s'",
                       value);
        }
        options->unfold_depth = (unsigned)depth;
        break;
    case KEY_ASSUME:
        *POOL_APPEND(parsing->pool, options->assumptions, options->assumption_count) = value;
        break;
    case KEY_JSON:
        options->json = true;
        break;
    case 'h':
        command_line_print_help(&line, stdout);
        exit(fflush(stdout) == 0 ? 0 : STATUS_BAD_USAGE);
    default:
        *POOL_APPEND(parsing->pool, options->files, options->file_count) = value;
    }
    return !diag->errors;
}

static bool is_complete(const struct cover_options *options, struct diag *diag)
{
    return (options->file_count && options->function && options->folder && *options->folder) ||
           diag_error(diag, (struct span){0},
                      "name the C files, --function NAME and -o DIR; for example: " COVER_EXAMPLE);
}

struct cover_options cover_options_parse(struct pool *pool, int argc, char **argv)
{
    struct parsing parsing = {
        pool, .options = {.granularity = MODELS_CALLSITE, .unfold_depth = 256, .time_limit = 60}};
    int own = 1;
    while (own < argc && strcmp(argv[own], "--") != 0) {
        own++;
    }
    for (int i = own + 1; i < argc; i++) {
        if (strcmp(argv[i], "-include") == 0 && i + 1 < argc && !strpbrk(argv[i + 1], "\">\r\n")) {
            *POOL_APPEND(pool, parsing.options.headers, parsing.options.header_count) = argv[++i];
        } else {
            *POOL_APPEND(pool, parsing.options.flags, parsing.options.flag_count) = argv[i];
        }
    }
    if (!command_line_read(&line, own, argv, take, &parsing, &parsing.diag) ||
        !is_complete(&parsing.options, &parsing.diag)) {
        fputs(parsing.diag.text->str, stderr);
        diag_clear(&parsing.diag);
        exit(STATUS_BAD_USAGE);
    }
    return parsing.options;
}
