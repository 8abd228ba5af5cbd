/* Stepping by hand. */
#include "cli/simulate.h"

#include "cli/trace_output.h"
#include "core/lang/file.h"
#include "core/report/trace_text.h"
#include "core/trace/edge_names.h"
#include "core/trace/explain.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct dialogue {
    struct session *session;
    struct simulator *simulator;
    GString *out, *why;
    mpq_t delay;
    bool is_over;
};

static void append_report(struct dialogue *self, char *report)
{
    g_string_append(self->out, report);
    g_free(report);
}

static bool refuse(struct dialogue *self, const char *expected, const char *word)
{
    g_string_printf(self->why, "expected %s, not '%s'", expected, word);
    return false;
}

/* Leaves `count` alone if there is no word. */
static bool read_count(struct dialogue *self, const char *word, uint64_t *count)
{
    return !word || g_ascii_string_to_unsigned(word, 10, 1, G_MAXUINT64, count, NULL) ||
           refuse(self, "a number from 1", word);
}

static bool read_delay(struct dialogue *self, const char *word)
{
    return rational_parse(self->delay, word) || refuse(self, "a delay such as 3, 7/2 or 3.5", word);
}

/* Each of these runs a command, given the words after its name. False after filling `why`. */

static bool list(struct dialogue *self, char **words G_GNUC_UNUSED)
{
    const struct outlook *outlook = simulator_outlook(self->simulator);
    append_report(self, report_outlook_text(self->simulator->trace->network, outlook));
    return true;
}

static bool take(struct dialogue *self, char **words)
{
    const GPtrArray *options = simulator_outlook(self->simulator)->options;
    uint64_t number = 0;
    if (!read_count(self, words[0], &number)) {
        return false;
    }
    if (number > options->len) {
        return refuse(self, "the number of a listed step", words[0]);
    }
    const struct option *option = options->pdata[number - 1];
    window_simplest(&option->window, self->delay);
    if ((words[1] && !read_delay(self, words[1])) ||
        !simulator_take(self->simulator, self->delay, option->action, self->why)) {
        return false;
    }
    const struct trace *trace = self->simulator->trace;
    append_report(self, report_steps_text(trace, trace->step_count - 1));
    return true;
}

static bool wait_for(struct dialogue *self, char **words)
{
    return read_delay(self, words[0]) && simulator_wait(self->simulator, self->delay, self->why);
}

static bool show(struct dialogue *self, char **words G_GNUC_UNUSED)
{
    append_report(self, report_state_text(self->simulator->trace));
    return true;
}

static bool go_back(struct dialogue *self, char **words)
{
    uint64_t count = 1;
    if (!read_count(self, words[0], &count)) {
        return false;
    }
    simulator_go_back(self->simulator, count);
    return show(self, words);
}

static bool run_at_random(struct dialogue *self, char **words)
{
    size_t first = self->simulator->trace->step_count;
    uint64_t count = 1;
    bool is_done = read_count(self, words[0], &count) &&
                   simulate_steps(self->session, self->simulator, count, self->why);
    append_report(self, report_steps_text(self->simulator->trace, first));
    return is_done;
}

static bool explain(struct dialogue *self, char **words G_GNUC_UNUSED)
{
    explain_state(self->simulator->interpreter, self->out);
    return true;
}

static bool show_trace(struct dialogue *self, char **words G_GNUC_UNUSED)
{
    append_report(self, report_trace_text(self->simulator->trace, false));
    return true;
}

static bool start_in(struct dialogue *self, char **words)
{
    const struct network *network = self->simulator->trace->network;
    uint32_t process = 0;
    uint32_t location = 0;
    if (!network_find_location(network, words[0], words[1], &process, &location)) {
        g_string_printf(self->why, "the model has no location %s.%s", words[0], words[1]);
        return false;
    }
    struct trace *start = trace_new(network);
    memcpy(start->start, self->simulator->trace->start, network->process_count * sizeof(uint32_t));
    start->start[process] = location;
    bool is_legal = simulator_load(self->simulator, start, self->why);
    trace_free(start);
    return is_legal && show(self, words);
}

static bool conclude(struct dialogue *self, struct diag *diag)
{
    bool is_done = !diag->errors && self->why->len == 0;
    g_string_append(self->why, diag->errors ? diag->first_error : "");
    diag_clear(diag);
    return is_done;
}

static bool save(struct dialogue *self, char **words)
{
    struct diag diag = {0};
    json_t *file = session_trace_file(self->session);
    trace_file_add(file, self->simulator->trace, 0, NULL);
    g_autofree char *text = trace_file_text(file);
    session_write(self->session, words[0], text, &diag);
    json_decref(file);
    return conclude(self, &diag);
}

static bool load(struct dialogue *self, char **words)
{
    struct diag diag = {0};
    uint64_t number = 1;
    json_t *file = read_count(self, words[1], &number) ? trace_file_read(words[0], &diag) : NULL;
    if (file && number > trace_file_count(file)) {
        refuse(self, "the number of a trace in the file", words[1]);
    } else if (file) {
        struct saved_trace saved =
            trace_file_get(file, number - 1, self->simulator->trace->network);
        if (saved.mismatch) {
            g_string_append(self->why, saved.mismatch);
        } else {
            simulator_load(self->simulator, saved.trace, self->why);
        }
        saved_trace_clear(&saved);
    }
    json_decref(file);
    return conclude(self, &diag) && show(self, words);
}

static bool quit(struct dialogue *self, char **words G_GNUC_UNUSED)
{
    return self->is_over = true;
}

static bool help(struct dialogue *self, char **words);

static const struct verb {
    const char *name, *arguments, *help;
    unsigned least, most; /* arguments */
    bool moves;
    bool (*run)(struct dialogue *self, char **words);
} verbs[] = {
    {"take", "N [DELAY]", "take step N of the list; the word itself may be left out", 1, 2, true,
     take},
    {"list", "", "list the possible steps, and the delays after which they are", 0, 0, false, list},
    {"wait", "DELAY", "let time pass", 1, 1, true, wait_for},
    {"back", "[N]", "undo N steps", 0, 1, true, go_back},
    {"random", "[N]", "take N random steps", 0, 1, true, run_at_random},
    {"show", "", "show the locations, variables and clocks", 0, 0, false, show},
    {"why", "", "say what blocks each edge", 0, 0, false, explain},
    {"trace", "", "show the run so far", 0, 0, false, show_trace},
    {"start", "PROCESS LOCATION", "begin again, in another initial location", 2, 2, true, start_in},
    {"save", "FILE", "write the run as a trace file", 1, 1, false, save},
    {"load", "FILE [N]", "go to the end of a file's Nth trace", 1, 2, true, load},
    {"help", "", "show this list", 0, 0, false, help},
    {"quit", "", "leave", 0, 0, false, quit},
};

static bool help(struct dialogue *self, char **words G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        g_string_append_printf(self->out, "%-6s %-16s  %s\n", verbs[i].name, verbs[i].arguments,
                               verbs[i].help);
    }
    return true;
}

static bool obey(struct dialogue *self, const struct verb *verb, char **words)
{
    unsigned count = g_strv_length(words);
    if (count < verb->least || count > verb->most) {
        g_string_printf(self->why, "the usage is '%s%s%s'", verb->name, verb->most ? " " : "",
                        verb->arguments);
        return false;
    }
    return verb->run(self, words) && (!verb->moves || list(self, words));
}

static bool obey_line(struct dialogue *self, const char *text)
{
    g_autofree char *line = g_strdup(text_past_mark(text));
    g_auto(GStrv) words = NULL;
    if (*g_strstrip(line) == '\0' || *line == '#') {
        return true;
    }
    if (!g_shell_parse_argv(line, NULL, &words, NULL)) {
        return refuse(self, "balanced quotes", line);
    }
    if (g_ascii_isdigit(*words[0])) {
        return obey(self, &verbs[0], words);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (g_ascii_strcasecmp(words[0], verbs[i].name) == 0) {
            return obey(self, &verbs[i], words + 1);
        }
    }
    return refuse(self, "a command that 'help' lists", words[0]);
}

enum status simulate_dialogue(struct session *session, struct simulator *simulator)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) why = g_string_new(NULL);
    struct dialogue self = {session, simulator, out, .why = why};
    bool is_terminal = isatty(STDIN_FILENO);
    enum status status = STATUS_OK;
    char *line = NULL;
    size_t capacity = 0;
    /* The usual handlers only ask a search to stop, and would leave this waiting for input. */
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    mpq_init(self.delay);
    g_string_append(out, is_terminal ? "Type the number of a step, or 'help'.\n" : "");
    show(&self, NULL);
    list(&self, NULL);
    while (!self.is_over && !*session->interrupt) {
        console_print(&session->console, g_string_append(out, is_terminal ? "> " : "")->str);
        g_string_truncate(out, 0);
        self.is_over = getline(&line, &capacity, stdin) < 0;
        if (!self.is_over && !obey_line(&self, line)) {
            g_string_prepend(why, "error: ");
            console_complain(&session->console, g_string_append_c(why, '\n')->str);
            g_string_truncate(why, 0);
            status = is_terminal ? status : STATUS_ERROR;
        }
    }
    free(line);
    mpq_clear(self.delay);
    return *session->interrupt ? STATUS_UNKNOWN : status;
}
