/* uppaal.h: reads UPPAAL's models and queries. The queries also serve other languages' models. */
#pragma once

#include "core/lang/model.h"

/* Fills the model's empty network, its scope and its embedded queries. */
bool uppaal_read(struct model *model, const struct source *source, bool is_xml,
                 const struct definition *definitions, size_t definition_count, struct diag *diag);

/* For a network from another language. Queries name its variables, its locations as P.l, and any
 * label whose name means nothing else. */
struct query_scope *uppaal_foreign_scope(struct network *network);
void uppaal_free_scope(struct query_scope *scope);

enum { UPPAAL_MAX_QUERIES = 1000 * 1000 }; /* in a file; splitting stops at the next */

struct query uppaal_parse_query(struct model *model, struct span text);
/* The queries of a .q file, in `pool`. */
struct span *uppaal_split_queries(struct pool *pool, const struct source *file, size_t *count);
/* The tokens of `text`, with one space wherever anything stood between two. Trims `text`. */
const char *uppaal_query_line(struct pool *pool, struct span *text);
/* Appends the model's own queries, as far as it parses. Nothing is instantiated. */
void uppaal_list_queries(const struct source *source, bool is_xml, GPtrArray *lines);
