/* write.h: a network and its queries in UPPAAL's or TChecker's language.
 *
 * The written model has the same discrete states, verdicts and run-time errors. What the language
 * cannot express exactly is refused. The network keeps its meaning, though its pool grows. */
#pragma once

#include "core/model/network.h"
#include "core/model/query.h"

enum model_format { FORMAT_XML, FORMAT_XTA, FORMAT_TCHECKER };

/* Release both with g_free. */
struct written_model {
    char *model;
    char *queries; /* a .q file; NULL if there is no query, or if `model` holds them */
};

/* False after reporting to `diag`, which may also get warnings. */
bool write_model(const struct network *network, const struct query *queries, size_t query_count,
                 enum model_format format, struct written_model *written, struct diag *diag);
