/* entry.h: one item of `jobs` with the defaults filled in, before it is expanded. */
#pragma once

#include "core/campaign/plan.h"
#include "core/campaign/yaml_file.h"

struct entry_reader {
    struct yaml_file file;
    struct pool *pool;
    option_judge judge;
    struct job_limits limits;
    GArray *defaults; /* of struct yaml_member, or NULL */
};

/* A constant and the values that it takes. */
struct sweep {
    const char *name;
    const char **values;
    size_t count;
};

struct job_entry {
    struct job common; /* all but the model, query, definitions, expectation and hashes */
    yaml_node_t *models, *queries, *query_file, *expect, *second_file; /* or NULL */
    struct sweep *sweeps;
    size_t sweep_count;
};

/* Reports what is wrong with it, and fills in what is not. */
struct job_entry entry_read(struct entry_reader *reader, const yaml_node_t *node);
