/* product.h: asks foliot, through its library, about a model given as text. */
#pragma once

#include "tests/oracle/ruling.h"

struct product_query {
    const char *text;
    bool is_label_list, is_buchi;
    bool non_zeno;
};

struct product_run {
    const char *file_name; /* its ending gives the language; a crash leaves the file behind */
    const char *model;
    unsigned threads;
    unsigned variant; /* picks settings that no answer may depend on, such as the search order */
    unsigned seconds; /* for each query; 0 for the default */
    bool resumes;     /* it is stopped early again and again, and goes on from a checkpoint */
};

/* Replies as a ruling does; or with "unsupported", "unknown" or "error", and the reason. */
void product_check(const struct product_run *run, const struct product_query *queries, size_t count,
                   struct ruling *replies);
/* The number of discrete states, or as above. */
struct ruling product_explore(const struct product_run *run);
