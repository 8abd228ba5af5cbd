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

struct query uppaal_parse_query(struct model *model, struct span text);
/* The queries of a .q file, in `pool`. */
struct span *uppaal_split_queries(struct pool *pool, const struct source *file, size_t *count);
