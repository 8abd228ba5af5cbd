/* options.h: the command line of `foliot cover`. */
#pragma once

#include "core/model/pool.h"

#include <stdbool.h>

/* Which calls of a function share a model. */
enum granularity { MODELS_FUNCTION, MODELS_CALLER, MODELS_CALLSITE, MODELS_NONE };

extern const char *const granularity_names[];

struct cover_options {
    const char **files, **assumptions, **flags;
    size_t file_count, assumption_count, flag_count;
    const char **headers; /* of `-include`, which is not among the flags */
    size_t header_count;
    const char *function, *folder;
    bool is_unit, keeps_initial_globals, json;
    enum granularity granularity;
    unsigned unfold_depth;
    double time_limit;
};

/* Exits with status 2 on bad usage, and with 0 after printing help. */
struct cover_options cover_options_parse(struct pool *pool, int argc, char **argv);
