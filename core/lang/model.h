/* model.h: reads a model in any supported language, and queries about it. */
#pragma once

#include "core/model/network.h"
#include "core/model/query.h"

/* -D NAME=VALUE */
struct definition {
    const char *name, *value;
};

struct model {
    const char *path;
    const char *text;          /* of the whole file */
    struct network *network;   /* of a PLC program: empty until it is converted */
    struct plc *plc;           /* NULL unless it is a PLC program */
    struct query_scope *scope; /* the names that queries may use */
    /* The texts of the queries inside the file, without the blank and comment-only ones. */
    struct span *embedded_queries;
    size_t embedded_query_count;
};

/* NULL after reporting to `diag`. A definition that matches no constant is an error. */
struct model *model_read(const char *path, const struct definition *definitions,
                         size_t definition_count, struct diag *diag);
/* The same, but it takes a PLC program too, which the other refuses. */
struct model *model_read_any(const char *path, const struct definition *definitions,
                             size_t definition_count, struct diag *diag);
/* Reads another file into the empty network of a PLC program. False after reporting to `diag`. */
bool model_add_network(struct model *model, const char *path, struct diag *diag);
void model_free(struct model *model);

/* Splits a .q file into the texts of its queries, kept in the network's pool. */
bool model_read_query_file(struct model *model, const char *path, struct span **texts,
                           size_t *count, struct diag *diag);
/* The queries of a .q file, or those inside a model, each on one line. This takes time in
 * proportion to the file, however large its network. NULL if the file cannot be read. */
GPtrArray *model_list_queries(const char *path, bool is_query_file, struct diag *diag);
/* The text of a query given as an argument; `origin` stands for the file in messages. */
struct span model_query_text(struct model *model, const char *origin, const char *text);

/* These always give a query: one that is wrong has the kind QUERY_ERROR. They may add functions
 * and local cells to the network. Those on a PLC program only mean something after plc_compile. */
struct query model_parse_query(struct model *model, struct span text);
/* `labels` is a list with commas. Asks for a state with all of them, or for a Buchi run. */
struct query model_label_query(struct model *model, const char *labels, bool is_buchi);
