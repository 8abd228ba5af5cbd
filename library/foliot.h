/* foliot.h: verify timed automata and PLC programs from C. Build with `pkg-config --cflags --libs
 * foliot`.
 *
 * The library has no global state, and never prints or exits; but like all that builds on GLib it
 * aborts if malloc fails outside a search. Threads may work on distinct models at once. Text is
 * UTF-8, and a NULL path, definition or query counts as "". What a call gives is the caller's: it
 * outlives the model, and is released by one call of its own foliot_..._free, which also takes
 * NULL. */
#ifndef FOLIOT_H
#define FOLIOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Such as "0.1.0". */
const char *foliot_version(void);

/* Models */

struct foliot_model;

/* Overrides a constant of the model, as -D does. */
struct foliot_definition {
    const char *name, *value;
};

/* Reads an UPPAAL or TChecker model, or a PLC program. Never NULL: ask foliot_model_error. */
struct foliot_model *foliot_load(const char *path, const struct foliot_definition *definitions,
                                 size_t definition_count);
/* "file:line:column: cause" if it could not be read, or else NULL. */
const char *foliot_model_error(const struct foliot_model *model);
/* Its errors and warnings as the program prints them; "" if there are none. */
const char *foliot_model_messages(const struct foliot_model *model);
void foliot_model_free(struct foliot_model *model);

/* Options */

struct foliot_progress {
    uint64_t stored, waiting, explored; /* symbolic states, as last reported by the search */
    double seconds;                     /* since the call began */
};

enum foliot_traces {
    FOLIOT_TRACES_OF_FAULTS, /* counter-examples, deadlocks and run-time errors */
    FOLIOT_TRACES_SOME,      /* witnesses too */
    FOLIOT_TRACES_SHORTEST,
    FOLIOT_TRACES_FASTEST,
};

/* The program's options of these names, for a PLC program. Each may be NULL. */
struct foliot_plc_options {
    const char *pou, *cycle, *plant, *dialect, *rung_order;
    const char *input, *assume; /* several have commas between them */
};

/* All zeros, or a NULL pointer, gives the program's defaults. */
struct foliot_options {
    unsigned threads;
    double time_limit;     /* seconds for each query */
    uint64_t memory_limit; /* resident bytes of the whole process, at which a search stops */
    enum foliot_traces traces;
    bool non_zeno, without_reductions;
    /* Called on the caller's thread, ten times a second. False cancels: what is still open is then
     * FOLIOT_UNKNOWN. It must not use the model. */
    bool (*progress)(void *context, const struct foliot_progress *progress);
    void *context;
    struct foliot_plc_options plc;
};

/* Queries */

enum foliot_verdict {
    FOLIOT_SATISFIED,
    FOLIOT_VIOLATED,
    FOLIOT_UNKNOWN, /* a limit was reached, or the call was cancelled */
    FOLIOT_UNSUPPORTED,
    FOLIOT_ERROR, /* in the model or in the query */
};

/* "satisfied", and so on; NULL if it is no verdict. */
const char *foliot_verdict_name(enum foliot_verdict verdict);

/* Wait, then act. A delay is exact: "3" or "7/2". */
struct foliot_step {
    const char *delay;
    const char *action; /* such as "Train(1): Safe -> Appr, Gate: Free -> Occ" */
};

/* A run that has been replayed on the model. */
struct foliot_trace {
    const struct foliot_step *steps;
    size_t step_count;
    const char *final_delay;
    const char *ending; /* "state", "deadlock", "time-lock", "idle", "loop" or "error" */
    size_t loop_start;  /* for a loop: the steps from this one on repeat for ever */
    const char *text;   /* as the program prints it, with the states */
    const char *json;   /* a file for `foliot simulate --replay` */
};

struct foliot_result {
    const char *query;
    enum foliot_verdict verdict;
    const char *reason; /* for the last three verdicts, and a missing value; else NULL */
    const char *value;  /* of sup, inf or bounds; else NULL */
    const struct foliot_trace *trace; /* or NULL */
    uint64_t explored, stored;
    double seconds;
    /* A PLC program's run is a scan table: as the program prints it, and as a file for
     * `foliot simulate --replay`. Else NULL. */
    const char *scans_text, *scans_json;
};

struct foliot_results {
    const struct foliot_result *items;
    size_t count;
    const char
        *messages; /* on a PLC program under these options, as printed; "" if there are none */
};

/* Gives one result for each query, in order, or for each of the model's own if `queries` is NULL.
 * If the model has an error, so has each result; without queries there is then one. Never NULL.
 * The model keeps what it has parsed of each query, about 1 KB, until it is freed. */
struct foliot_results *foliot_check(struct foliot_model *model, const char *const *queries,
                                    size_t query_count, const struct foliot_options *options);
void foliot_results_free(struct foliot_results *results);

/* Determinization */

enum foliot_format { FOLIOT_UPPAAL_XML, FOLIOT_UPPAAL_XTA, FOLIOT_TCHECKER };

/* Stands for as many clocks as the model has, or for its largest constant. */
#define FOLIOT_AS_IN_MODEL (-1)

struct foliot_automaton {
    const char *text;   /* NULL if there is none, and then `reason` says why */
    const char *reason; /* else NULL */
    bool is_exact;      /* it has the model's timed words, and no more */
    size_t locations, edges, clocks;
};

/* As `foliot determinize --clocks --max-constant`. Never NULL. */
struct foliot_automaton *foliot_determinize(struct foliot_model *model, int clocks,
                                            int max_constant, enum foliot_format format,
                                            const struct foliot_options *options);
void foliot_automaton_free(struct foliot_automaton *automaton);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
