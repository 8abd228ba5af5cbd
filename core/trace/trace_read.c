/* The form of a file is checked before a model is at hand, and its names only afterwards. */
#include "core/trace/trace_file.h"

#include "core/lang/json_file.h"
#include "core/trace/edge_names.h"
#include "core/trace/replay.h"

#include <string.h>

static bool read_delay(const json_t *value, mpq_t delay)
{
    if (json_is_integer(value)) {
        mpq_set_si(delay, json_integer_value(value), 1);
        return mpq_sgn(delay) >= 0;
    }
    mpq_set_ui(delay, 0, 1);
    return !value || (json_is_string(value) && rational_parse(delay, json_string_value(value)));
}

static bool read_ending(const json_t *value, enum trace_ending *ending)
{
    for (*ending = ENDING_STATE; value && *ending <= ENDING_ERROR; ++*ending) {
        if (g_strcmp0(json_string_value(value), trace_ending_name(*ending)) == 0) {
            return true;
        }
    }
    return !value;
}

static bool read_edge_name(json_t *edge, struct edge_name *name)
{
    json_int_t place = 0;
    *name = (struct edge_name){0};
    bool is_valid =
        json_unpack(edge, "{ss ss ss s?s s?I !}", "process", &name->process, "from", &name->source,
                    "to", &name->target, "select", &name->selection, "nth", &place) == 0;
    name->place = (size_t)place;
    return is_valid && place >= 0;
}

/* True also for a member that is left out. */
static bool maps_to_texts(json_t *object)
{
    bool is_valid = !object || json_is_object(object);
    for (void *item = json_object_iter(object); item; item = json_object_iter_next(object, item)) {
        is_valid &= json_is_string(json_object_iter_value(item));
    }
    return is_valid;
}

#define DELAY_FORM                                                                                 \
    " must be a number that is not negative, such as 3, \"7/2\" or \"3.5\", "                      \
    "and" RATIONAL_LIMIT_TEXT

static const char *fault_of_step(const json_t *step, mpq_t delay)
{
    const json_t *edges = json_object_get(step, "edges");
    const json_t *written = json_object_get(step, "delay");
    if (!written || !read_delay(written, delay)) {
        return "\"delay\"" DELAY_FORM;
    }
    for (size_t i = 0; i < json_array_size(edges); i++) {
        if (!read_edge_name(json_array_get(edges, i), &(struct edge_name){0})) {
            return "an edge must have \"process\", \"from\" and \"to\", and may have only "
                   "\"select\" and \"nth\" besides";
        }
    }
    return json_array_size(edges) ? NULL : "\"edges\" must be a list that is not empty";
}

static const char *fault_of_frame(const json_t *trace, mpq_t delay)
{
    const json_t *steps = json_object_get(trace, "steps");
    json_int_t loop_start = json_integer_value(json_object_get(trace, "loop_start"));
    enum trace_ending ending = ENDING_STATE;
    if (!json_is_array(steps)) {
        return "\"steps\" must be a list";
    }
    if (!maps_to_texts(json_object_get(trace, "start"))) {
        return "\"start\" must give processes the names of locations";
    }
    if (!read_delay(json_object_get(trace, "final_delay"), delay)) {
        return "\"final_delay\"" DELAY_FORM;
    }
    if (!read_ending(json_object_get(trace, "ending"), &ending)) {
        return "\"ending\" must be state, deadlock, time-lock, idle, loop or error";
    }
    if (ending != ENDING_LOOP) {
        return json_object_get(trace, "loop_start") ? "only a loop has a \"loop_start\"" : NULL;
    }
    if (loop_start < 1 || (size_t)loop_start > json_array_size(steps)) {
        return "\"loop_start\" must be the number of a step, counted from 1";
    }
    return mpq_sgn(delay) ? "a loop has no final delay" : NULL;
}

static bool check_trace(const json_t *trace, size_t number, const char *path, struct diag *diag)
{
    const json_t *steps = json_object_get(trace, "steps");
    mpq_t delay;
    mpq_init(delay);
    const char *fault = fault_of_frame(trace, delay);
    if (fault) {
        diag_file_error(diag, path, "trace %zu: %s", number, fault);
    }
    for (size_t i = 0; !fault && i < json_array_size(steps); i++) {
        fault = fault_of_step(json_array_get(steps, i), delay);
        if (fault) {
            diag_file_error(diag, path, "trace %zu, step %zu: %s", number, i + 1, fault);
        }
    }
    mpq_clear(delay);
    return !fault;
}

static bool check_file(const json_t *file, const char *path, struct diag *diag)
{
    if (g_strcmp0(json_string_value(json_object_get(file, "format")), TRACE_FORMAT) != 0) {
        return diag_file_error(diag, path, "this is not a trace file; --trace-file writes one");
    }
    if (json_integer_value(json_object_get(file, "version")) != TRACE_VERSION) {
        return diag_file_error(diag, path, "only version %d of the format can be read",
                               TRACE_VERSION);
    }
    if (!maps_to_texts(json_object_get(file, "define"))) {
        return diag_file_error(diag, path, "\"define\" must give names their values as text");
    }
    bool is_valid = trace_file_count(file) || diag_file_error(diag, path, "it holds no trace");
    for (size_t i = 0; is_valid && i < trace_file_count(file); i++) {
        is_valid =
            check_trace(json_array_get(json_object_get(file, "traces"), i), i + 1, path, diag);
    }
    return is_valid;
}

json_t *trace_file_read(const char *path, struct diag *diag)
{
    json_t *file = json_file_read(path, diag);
    if (file && !check_file(file, path, diag)) {
        json_decref(file);
        return NULL;
    }
    return file;
}

void trace_file_add_definitions(const json_t *file, GArray *definitions)
{
    json_t *define = json_object_get(file, "define");
    for (void *item = json_object_iter(define); item; item = json_object_iter_next(define, item)) {
        struct definition saved = {json_object_iter_key(item),
                                   json_string_value(json_object_iter_value(item))};
        bool is_given = false;
        for (size_t i = 0; i < definitions->len; i++) {
            is_given |= !strcmp(g_array_index(definitions, struct definition, i).name, saved.name);
        }
        g_array_append_vals(definitions, &saved, !is_given);
    }
}

size_t trace_file_count(const json_t *file)
{
    return json_array_size(json_object_get(file, "traces"));
}

static char *read_start(json_t *start, struct trace *trace)
{
    uint32_t process = 0;
    for (void *item = json_object_iter(start); item; item = json_object_iter_next(start, item)) {
        const char *process_name = json_object_iter_key(item);
        const char *location_name = json_string_value(json_object_iter_value(item));
        uint32_t location = 0;
        if (!network_find_location(trace->network, process_name, location_name, &process,
                                   &location)) {
            return g_strdup_printf("the start: the model has no location %s.%s", process_name,
                                   location_name);
        }
        trace->start[process] = location;
    }
    return NULL;
}

static char *read_step(const json_t *step, const struct edge_names *names, struct trace *trace,
                       mpq_t delay)
{
    const json_t *edges = json_object_get(step, "edges");
    g_autofree struct party *parties = g_new(struct party, json_array_size(edges));
    for (size_t i = 0; i < json_array_size(edges); i++) {
        struct edge_name name;
        read_edge_name(json_array_get(edges, i), &name);
        if (!edge_names_find(names, name, &parties[i])) {
            return g_strdup_printf("step %zu: the model has no single edge %s: %s -> %s that fits "
                                   "its \"select\" and \"nth\"",
                                   trace->step_count + 1, name.process, name.source, name.target);
        }
    }
    read_delay(json_object_get(step, "delay"), delay);
    trace_append(trace, delay, (struct action){parties, json_array_size(edges)});
    return NULL;
}

struct saved_trace trace_file_get(const json_t *file, size_t position,
                                  const struct network *network)
{
    const json_t *entry = json_array_get(json_object_get(file, "traces"), position);
    const json_t *steps = json_object_get(entry, "steps");
    struct trace *trace = trace_new(network);
    struct edge_names *names = edge_names_new(network);
    char *mismatch = read_start(json_object_get(entry, "start"), trace);
    mpq_t delay;
    mpq_init(delay);
    for (size_t i = 0; !mismatch && i < json_array_size(steps); i++) {
        mismatch = read_step(json_array_get(steps, i), names, trace, delay);
    }
    mpq_clear(delay);
    edge_names_free(names);
    if (!mismatch) {
        json_int_t loop_start = json_integer_value(json_object_get(entry, "loop_start"));
        read_delay(json_object_get(entry, "final_delay"), trace->final_delay);
        read_ending(json_object_get(entry, "ending"), &trace->ending);
        trace->loop_start = (size_t)MAX(loop_start - 1, 0);
    }
    return (struct saved_trace){json_string_value(json_object_get(entry, "query")), trace,
                                mismatch};
}

char *saved_trace_replay(const struct saved_trace *saved)
{
    char *fault = trace_replay(saved->trace, NULL);
    return fault ? fault : g_strdup(saved->mismatch);
}

void saved_trace_clear(struct saved_trace *saved)
{
    trace_free(saved->trace);
    g_free(saved->mismatch);
}
