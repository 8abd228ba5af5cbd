/* report.h: results as text for people and as JSON for scripts. Nothing here prints: each function
 * gives a string to release with g_free. */
#pragma once

#include "core/check/check.h"

#include <jansson.h>

/* The queries of one run. `numbers` count from 1 among all those on offer. */
struct query_list {
    struct query *queries;
    size_t *numbers;
    size_t count;
    json_t **details; /* for a PLC program: further members of each result; or NULL */
};

/* For --stats. */
struct usage {
    bool is_known;
    double reading_seconds;
    uint64_t counts[PROFILE_COUNTS]; /* summed over the ranks */
    uint64_t most_stored;            /* on one rank */
};

struct run_facts {
    const char *model;
    unsigned threads, ranks; /* threads on each rank */
    enum simd simd;
    uint64_t peak_bytes; /* summed over the ranks */
    bool has_checkpoint, has_resumed;
    struct usage usage;
    const json_t *program; /* of a PLC program: what runs, and how; or NULL */
};

struct network_size {
    size_t processes, locations, edges, clocks, variables;
};

struct replay_result {
    const char *query; /* may be NULL */
    size_t step_count;
    const char *fault; /* NULL if the trace is legal */
};

/* VERDICT_SATISFIED if the query can be asked. */
enum verdict lint_verdict(const struct query *query);
struct network_size network_size(const struct network *network);

char *report_answer_text(size_t number, const struct query *query, const struct answer *answer);
char *report_exploration_text(const struct run_facts *run, const struct answer *answer);
/* `program` is as in struct run_facts. */
char *report_lint_text(const char *model, const struct network *network, const json_t *program,
                       const struct query_list *list);
char *report_replay_text(const struct replay_result *results, size_t count);
char *report_usage_text(const struct run_facts *run);
/* Without a line end. */
char *report_progress_text(const struct search_statistics *statistics);

/* The "stats" member of a document. */
json_t *report_usage_json(const struct run_facts *run);
char *report_check_json(const struct run_facts *run, const struct query_list *list,
                        const struct answer *answers);
char *report_exploration_json(const struct run_facts *run, const struct answer *answer);
char *report_lint_json(const char *model, const struct network *network, const json_t *program,
                       const struct query_list *list);
char *report_replay_json(const char *model, const struct replay_result *results, size_t count);
/* For a random run. `error` is the run-time error that ended it, or NULL. */
char *report_run_json(const char *model, const struct trace *trace, const char *error);
/* For the paths that `convert` wrote. */
char *report_files_json(const char *model, const GPtrArray *paths);
/* For a run that could not start. `model` may be NULL. */
char *report_failure_json(const char *model, enum verdict verdict, const char *reason);
