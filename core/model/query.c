#include "core/model/query.h"

#include "core/model/pool.h"

void query_take_diagnostics(struct query *query, struct diag *diag, struct pool *pool)
{
    if (diag->errors > 0) {
        *query = (struct query){.kind = QUERY_ERROR,
                                .text = query->text,
                                .where = query->where,
                                .reason = pool_strdup(pool, diag->first_error)};
    }
    if (diag->text) {
        query->diagnostics = pool_strndup(pool, diag->text->str, diag->text->len);
    }
    diag_clear(diag);
}
