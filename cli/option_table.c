/* Every option: its name, its help, the commands that have it, and how its value is read. */
#include "cli/options.h"
#include "cli/plc_options.h"

#include <math.h>
#include <string.h>

enum { MAX_STEPS = 1000 * 1000 };

/* Each of these takes an option's value, and returns false if it is malformed. */

static bool take_help(struct options *options, const char *value G_GNUC_UNUSED)
{
    return options->help = true;
}

static bool take_json(struct options *options, const char *value G_GNUC_UNUSED)
{
    return options->json = true;
}

static bool take_stats(struct options *options, const char *value G_GNUC_UNUSED)
{
    return options->stats = true;
}

static bool take_no_queries(struct options *options, const char *value G_GNUC_UNUSED)
{
    return options->no_queries = true;
}

static bool add_request(struct options *options, enum request_kind kind, const char *text)
{
    g_array_append_vals(options->requests, &(struct request){kind, text}, 1);
    return true;
}

static bool take_query(struct options *options, const char *value)
{
    return add_request(options, REQUEST_QUERY, value);
}

static bool take_labels(struct options *options, const char *value)
{
    return add_request(options, REQUEST_LABELS, value);
}

static bool take_buchi(struct options *options, const char *value)
{
    return add_request(options, REQUEST_BUCHI, value);
}

static bool take_only(struct options *options, const char *value)
{
    g_auto(GStrv) parts = g_strsplit(value, ",", -1);
    for (char **part = parts; *part; part++) {
        guint64 number = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(*part), 10, 1, G_MAXUINT64, &number, NULL)) {
            return false;
        }
        g_array_append_val(options->only, number);
    }
    return parts[0] != NULL;
}

static bool take_definition(struct options *options, const char *value)
{
    const char *equals = strchr(value, '=');
    if (!equals) {
        return false;
    }
    struct definition definition = {
        g_strstrip(g_string_chunk_insert_len(options->names, value, equals - value)), equals + 1};
    g_array_append_val(options->definitions, definition);
    return *definition.name && *definition.value;
}

static bool read_threads(const char *value, unsigned *count)
{
    guint64 threads = 0;
    bool is_valid = g_ascii_string_to_unsigned(value, 10, 1, SEARCH_MAX_THREADS, &threads, NULL);
    *count = (unsigned)threads;
    return is_valid;
}

static bool take_threads(struct options *options, const char *value)
{
    return read_threads(value, &options->settings.search.threads);
}

static bool take_jobs(struct options *options, const char *value)
{
    return read_threads(value, &options->jobs);
}

bool take_seed(struct options *options, const char *value)
{
    options->has_seed = true;
    return g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT64, &options->settings.search.seed,
                                      NULL);
}

static bool read_seconds(const char *value, double *seconds)
{
    char *unit = NULL;
    *seconds = g_ascii_strtod(value, &unit);
    return isfinite(*seconds) && *seconds > 0 && (!*unit || strcmp(unit, "s") == 0);
}

static bool take_time_limit(struct options *options, const char *value)
{
    return read_seconds(value, &options->settings.search.time_limit);
}

static bool take_checkpoint(struct options *options, const char *value)
{
    options->checkpoint_folder = value;
    return *value;
}

static bool take_checkpoint_every(struct options *options, const char *value)
{
    return read_seconds(value, &options->checkpoint_seconds);
}

static bool read_size(const char *value, uint64_t *size)
{
    static const char prefixes[] = "KMGT";
    char *unit = NULL;
    double bytes = g_ascii_strtod(value, &unit);
    unit += *unit == ' ';
    const char *prefix = *unit ? strchr(prefixes, g_ascii_toupper(*unit)) : NULL;
    if (prefix) {
        bytes = ldexp(bytes, 10 * (int)(prefix - prefixes + 1));
        unit += 1 + (unit[1] == 'i');
    }
    if (!(bytes >= 1 && bytes < 0x1p63) || (*unit && g_ascii_strcasecmp(unit, "B") != 0)) {
        return false;
    }
    *size = (uint64_t)bytes;
    return true;
}

static bool take_memory_limit(struct options *options, const char *value)
{
    return read_size(value, &options->settings.search.memory_limit);
}

static bool take_total_memory(struct options *options, const char *value)
{
    return read_size(value, &options->total_memory);
}

static bool take_earlier_folder(struct options *options, const char *value)
{
    options->earlier_folder = value;
    return *value;
}

static bool take_order(struct options *options, const char *value)
{
    static const char *const names[] = {[ORDER_LEVELS] = "auto",
                                        [ORDER_BFS] = "bfs",
                                        [ORDER_DFS] = "dfs",
                                        [ORDER_RANDOM] = "random"};
    options->settings.only_walks = strcmp(value, "walk") == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (strcmp(value, names[i]) == 0) {
            options->settings.search.order = (enum search_order)i;
            return true;
        }
    }
    return options->settings.only_walks;
}

static bool take_trace(struct options *options, const char *value)
{
    static const char *const names[] = {
        [TRACE_SOME] = "some", [TRACE_SHORTEST] = "shortest", [TRACE_FASTEST] = "fastest"};
    options->shows_whole_traces = true;
    for (size_t i = TRACE_SOME; i < G_N_ELEMENTS(names); i++) {
        if (strcmp(value, names[i]) == 0) {
            options->settings.trace = (enum trace_wish)i;
            return true;
        }
    }
    return false;
}

static bool take_trace_file(struct options *options, const char *value)
{
    options->trace_file = value;
    options->settings.trace = MAX(options->settings.trace, TRACE_SOME);
    return *value;
}

static bool take_report(struct options *options, const char *value)
{
    options->report = value;
    options->settings.trace = MAX(options->settings.trace, TRACE_SOME);
    return *value;
}

bool take_output(struct options *options, const char *value)
{
    options->output = value;
    return *value;
}

static bool take_replay(struct options *options, const char *value)
{
    options->replay = value;
    return *value;
}

static bool take_steps(struct options *options, const char *value)
{
    return g_ascii_string_to_unsigned(value, 10, 1, MAX_STEPS, &options->steps, NULL);
}

static bool take_non_zeno(struct options *options, const char *value G_GNUC_UNUSED)
{
    options->settings.non_zeno = true;
    return true;
}

static bool take_simd(struct options *options, const char *value)
{
    for (enum simd simd = 0; simd < SIMD_COUNT; simd++) {
        if (strcmp(value, simd_name(simd)) == 0) {
            options->settings.simd = simd;
            return true;
        }
    }
    options->settings.simd = simd_best();
    return strcmp(value, "auto") == 0;
}

static bool take_reduce(struct options *options, const char *value)
{
    options->settings.forgone = strcmp(value, "none") == 0 ? ALL_TECHNIQUES : 0;
    return options->settings.forgone || strcmp(value, "auto") == 0;
}

bool take_nothing(struct options *options G_GNUC_UNUSED, const char *value G_GNUC_UNUSED)
{
    return true;
}

static const struct option_entry entries[] = {
    {OPTIONS_QUERIES, 'q', "query", "QUERY", "Ask this query; may be repeated", NULL, take_query},
    {OPTIONS_QUERIES, 'l', "labels", "A,B",
     "Ask whether a state with all these labels is reachable", NULL, take_labels},
    {OPTIONS_QUERIES, 0, "buchi", "A,B", "Ask whether a run visits each label infinitely often",
     NULL, take_buchi},
    {OPTIONS_QUERIES, 0, "non-zeno", NULL, "Count only the runs whose time diverges", NULL,
     take_non_zeno},
    {OPTIONS_QUERIES, 0, "only", "1,4", "Keep only these queries, counted from 1",
     "numbers from 1, such as 1,4", take_only},
    {OPTIONS_TRACE, 0, "trace", "some|shortest|fastest", "Show every trace in full, witnesses too",
     NULL, take_trace},
    {OPTIONS_TRACE_FILE, 0, "trace-file", "FILE", "Save the traces as JSON", "a file name",
     take_trace_file},
    {OPTIONS_REPORT, 0, "report", "FILE.html",
     "Write a page with the verdicts, automata and traces", "a file name", take_report},
    {OPTIONS_OUTPUT, 'o', "output", "OUT", "The file to write; its extension gives the format",
     "a file name", take_output},
    {OPTIONS_SIMULATE, 0, "replay", "FILE", "Check every step of the saved traces", "a file name",
     take_replay},
    {OPTIONS_SIMULATE, 0, "steps", "N", "Take N random steps (default with --seed: 100)",
     "a number from 1 to 1000000", take_steps},
    {OPTIONS_LINT, 0, "no-queries", NULL, "Read the model alone", NULL, take_no_queries},
    {OPTIONS_RESOURCES, 0, "clocks", "K", "Use at most K clocks (default: as many as the model)",
     "a number from 1 to 32", take_clocks},
    {OPTIONS_RESOURCES, 0, "max-constant", "M",
     "Use constants up to M (default: the model's largest)", "a number from 0 to 1073741822",
     take_max_constant},
    {OPTIONS_STRATEGY, 0, "search", NULL,
     "Find the fewest clocks, then the least constant, that are exact", NULL, take_search},
    {OPTIONS_HIDE, 0, "hide", "A,B", "Make these actions silent", NULL, take_hidden},
    {OPTIONS_DIRECTIONS, 0, "inputs", "A,B", "These actions are inputs; preserve conformance", NULL,
     take_inputs},
    {OPTIONS_DIRECTIONS, 0, "outputs", "A,B", "These actions are outputs", NULL, take_outputs},
    {OPTIONS_STRATEGY, 0, "conformance", NULL,
     "Preserve conformance, with the directions of UPPAAL's channels", NULL, take_conformance},
    {OPTIONS_STRATEGY, 0, "method", "game|skeleton|unfold",
     "What decides on resets (default: game)", NULL, take_method},
    {OPTIONS_STRATEGY, 0, "skeleton", "FILE", "The automaton that dictates the resets",
     "a file name", take_skeleton},
    {OPTIONS_CAMPAIGN, 'o', "output", "DIR", "The folder for the results", "a folder's name",
     take_output},
    {OPTIONS_CAMPAIGN, 'j', "jobs", "N", "Cores to fill on each rank (default: the usable ones)",
     "a number from 1 to 1024", take_jobs},
    {OPTIONS_CAMPAIGN, 0, "total-memory", "SIZE",
     "Memory to fill on each rank (default: what is free)", "a size such as 64G",
     take_total_memory},
    {OPTIONS_CAMPAIGN, 0, "compare", "DIR",
     "Report what has changed since the campaign in this folder", "a folder's name",
     take_earlier_folder},
    {OPTIONS_COMMON, 'D', "define", "NAME=VALUE", "Override a constant of the model", NULL,
     take_definition},
    {OPTIONS_COMMON, 0, "json", NULL, "Print one JSON document", NULL, take_json},
    {OPTIONS_COMMON, 0, "stats", NULL, "Show where the time and the memory went", NULL, take_stats},
    {OPTIONS_COMMON, 0, "threads", "N", "Threads on each rank (default: the usable cores)",
     "a number from 1 to 1024", take_threads},
    {OPTIONS_COMMON, 0, "time-limit", "SECONDS", "Give up after this long; each query has its own",
     "a positive number of seconds", take_time_limit},
    {OPTIONS_COMMON, 0, "memory-limit", "SIZE",
     "Give up when a rank needs more than this, such as 4G (default: what is free)",
     "a size such as 512M or 4G", take_memory_limit},
    {OPTIONS_COMMON, 0, "checkpoint", "DIR", "Save progress in this folder, and resume from it",
     "a folder's name", take_checkpoint},
    {OPTIONS_COMMON, 0, "checkpoint-every", "SECONDS",
     "Save this often (default: 300, or less often if saving is slow)",
     "a positive number of seconds", take_checkpoint_every},
    {OPTIONS_COMMON, 0, "order", "auto|bfs|dfs|random|walk",
     "The order of the search; only check walks", NULL, take_order},
    {OPTIONS_COMMON, 0, "seed", "N", "The seed of random choices (default: 0)", "a whole number",
     take_seed},
    {OPTIONS_COMMON, 0, "reduce", "auto|none", "Whether sound reductions may be applied", NULL,
     take_reduce},
    {OPTIONS_COMMON, 0, "simd", "auto|avx512|avx2|portable", "The instruction set", NULL,
     take_simd},
};

static const struct option_entry help_entry = {OPTIONS_COMMON,    'h',  "help",   NULL,
                                               "Print this help", NULL, take_help};

/* Beside a peer's flags, these keep their meaning. */
static const char *const kept_for_peers[] = {"trace-file",   "threads", "time-limit",
                                             "memory-limit", "simd",    NULL};

const char *const reading_options[] = {"define", "json", "stats", "memory-limit", NULL};
const char *const reading_idle_options[] = {
    "threads", "time-limit", "checkpoint", "checkpoint-every", "reduce",
    "simd",    "order",      "seed",       "non-zeno",         NULL};

bool option_is_idle(const struct command *command, const struct option_entry *entry)
{
    return command->idle_options && entry->name &&
           g_strv_contains(command->idle_options, entry->name);
}

static bool takes(const struct command *command, const struct option_entry *entry)
{
    if ((entry->group & command->groups) != entry->group) {
        return false;
    }
    if (command->common_options) {
        return entry->group || g_strv_contains(command->common_options, entry->name) ||
               option_is_idle(command, entry);
    }
    return !command->peer_flags || g_strv_contains(kept_for_peers, entry->name);
}

GPtrArray *option_entries(const struct command *command)
{
    GPtrArray *own = g_ptr_array_new();
    for (const struct option_entry *flag = command->peer_flags ? command->peer_flags
                                                               : command->own_options;
         flag && (flag->letter || flag->name); flag++) {
        g_ptr_array_add(own, (void *)flag);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        if (takes(command, &entries[i])) {
            g_ptr_array_add(own, (void *)&entries[i]);
        }
    }
    for (const struct option_entry *entry = plc_option_entries; entry->name; entry++) {
        if (takes(command, entry)) {
            g_ptr_array_add(own, (void *)entry);
        }
    }
    g_ptr_array_add(own, (void *)&help_entry);
    return own;
}

const struct option_entry *option_find(const struct command *command, const char *name,
                                       struct spelling *spelling)
{
    g_autoptr(GPtrArray) own = option_entries(command);
    for (size_t i = 0; i < own->len; i++) {
        const struct option_entry *entry = own->pdata[i];
        if (g_strcmp0(entry->name, name) == 0) {
            return entry;
        }
        spelling_offer(spelling, entry->name);
    }
    return NULL;
}
