#include "core/cover/options.h"

#include "core/cover/example.h"

#include <argp.h>
#include <string.h>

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

static const struct argp_option table[] = {
    {"function", KEY_FUNCTION, "NAME", 0, "The function that the tests call", 0},
    {"output", 'o', "DIR", 0, "The folder for tests.c and listing.txt", 0},
    {"mode", KEY_MODE, "MODE", 0, "integration (default): real callees; unit: stubs", 0},
    {"models", KEY_MODELS, "KIND", 0,
     "One model of a callee for each function, caller or callsite (default); none flattens all", 0},
    {"time-limit", KEY_TIME_LIMIT, "SECONDS", 0, "For the whole run (default 60)", 0},
    {"globals", KEY_GLOBALS, "VALUES", 0,
     "any (default): file-scope variables are inputs; initial: they start as initialised", 0},
    {"assume", KEY_ASSUME, "EXPRESSION", 0, "A precondition in C; may be repeated", 0},
    {"unfold-depth", KEY_UNFOLD_DEPTH, "N", 0, "Unfold calls at most N deep (default 256)", 0},
    {"json", KEY_JSON, NULL, 0, "Print one JSON document", 0},
    {0},
};

struct parsing {
    struct pool *pool;
    struct cover_options options;
};

static unsigned choose(struct argp_state *state, const char *word, const char *const *words)
{
    for (unsigned i = 0; words[i]; i++) {
        if (strcmp(word, words[i]) == 0) {
            return i;
        }
    }
    g_autofree char *list = g_strjoinv(", ", (char **)words);
    argp_error(state, "error: '%s' is not one of %s", word, list);
    return 0;
}

static error_t take(int key, char *value, struct argp_state *state)
{
    struct parsing *parsing = state->input;
    struct cover_options *options = &parsing->options;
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
        options->is_unit = choose(state, value, (const char *[]){"integration", "unit", NULL});
        break;
    case KEY_MODELS:
        options->granularity = choose(state, value, granularity_names);
        break;
    case KEY_GLOBALS:
        options->keeps_initial_globals =
            choose(state, value, (const char *[]){"any", "initial", NULL});
        break;
    case KEY_TIME_LIMIT:
        options->time_limit = g_ascii_strtod(value, &end);
        if (*end || !(options->time_limit > 0 && options->time_limit < 1e9)) {
            argp_error(state, "error: --time-limit needs a positive number, not '%s'", value);
        }
        break;
    case KEY_UNFOLD_DEPTH:
        if (!g_ascii_string_to_unsigned(value, 10, 0, 1000, &depth, NULL)) {
            argp_error(state, "error: --unfold-depth needs a number up to 1000, not '%s'", value);
        }
        options->unfold_depth = (unsigned)depth;
        break;
    case KEY_ASSUME:
        *POOL_APPEND(parsing->pool, options->assumptions, options->assumption_count) = value;
        break;
    case KEY_JSON:
        options->json = true;
        break;
    case ARGP_KEY_ARG:
        *POOL_APPEND(parsing->pool, options->files, options->file_count) = value;
        break;
    case ARGP_KEY_END:
        if (!options->file_count || !options->function || !options->folder || !*options->folder) {
            argp_error(state, "error: name the C files, --function NAME and -o DIR");
        }
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

struct cover_options cover_options_parse(struct pool *pool, int argc, char **argv)
{
    static const struct argp parser = {
        table, take, "FILE.c... --function NAME -o DIR [-- COMPILER FLAGS]",
        .doc = "Write cmocka tests that take each branch of a C function, or prove that none can."
               "\vExample: " COVER_EXAMPLE
               "\n\nExit status: 0 every branch is covered or infeasible, 2 bad input, 3 some are "
               "unknown."};
    struct parsing parsing = {
        pool, {.granularity = MODELS_CALLSITE, .unfold_depth = 256, .time_limit = 60}};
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
    argv[0] = "foliot cover";
    argp_err_exit_status = 2;
    argp_parse(&parser, own, argv, 0, NULL, &parsing);
    return parsing.options;
}
