/* trace_file.h: traces as JSON, in the model's own names. docs/traces.md gives the format. */
#pragma once

#include "core/lang/model.h"
#include "core/trace/trace.h"

#include <jansson.h>

#define TRACE_FORMAT "foliot-trace"
enum { TRACE_VERSION = 1 };

const char *trace_ending_name(enum trace_ending ending);
json_t *trace_to_json(const struct trace *trace);

/* A file without traces yet. */
json_t *trace_file_new(const char *model, const struct definition *definitions, size_t count);
/* `query` may be NULL, and then `index` is left out too. */
void trace_file_add(json_t *file, const struct trace *trace, size_t index, const char *query);
/* Release it with g_free. */
char *trace_file_text(const json_t *file);

/* NULL after reporting to `diag`, unless it is well formed and holds a trace. */
json_t *trace_file_read(const char *path, struct diag *diag);
/* Appends the file's struct definition of each name that `definitions` lacks. */
void trace_file_add_definitions(const json_t *file, GArray *definitions);
size_t trace_file_count(const json_t *file);

struct saved_trace {
    const char *query;   /* may be NULL */
    struct trace *trace; /* as far as the network has its names */
    char *mismatch;      /* the first name that it lacks, and where; or NULL */
};

struct saved_trace trace_file_get(const json_t *file, size_t position,
                                  const struct network *network);
/* Gives NULL if the whole trace is legal, or else its first fault, to release with g_free. */
char *saved_trace_replay(const struct saved_trace *saved);
void saved_trace_clear(struct saved_trace *saved);
