#include "core/lang/labels.h"

#include "core/lang/file.h"
#include "core/lang/model.h"
#include "core/lang/spelling.h"

#include <string.h>

static void add_holder(GHashTable *holders, const char *label, const struct expr *at)
{
    GPtrArray *list = g_hash_table_lookup(holders, label);
    if (!list) {
        list = g_ptr_array_new();
        g_hash_table_insert(holders, (void *)label, list);
    }
    g_ptr_array_add(list, (void *)at);
}

GHashTable *label_predicates(struct network *network)
{
    GHashTable *labels = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < network->process_count; i++) {
        for (uint32_t j = 0; j < network->processes[i].location_count; j++) {
            const struct location *location = &network->processes[i].locations[j];
            for (size_t k = 0; k < location->label_count; k++) {
                add_holder(labels, location->labels[k], expr_at(network, i, j));
            }
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, labels);
    for (void *value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        g_autoptr(GPtrArray) list = value;
        const struct expr *any =
            expr_list(network, EXPR_OR, (const struct expr *const *)list->pdata, list->len);
        g_hash_table_iter_replace(&each, (void *)any);
    }
    return labels;
}

static void offer_label(void *label, void *predicate, void *spelling)
{
    (void)predicate;
    spelling_offer(spelling, label);
}

static void add_terms(struct network *network, struct query *query, struct diag *diag)
{
    struct pool *pool = network->pool;
    g_autoptr(GHashTable) predicates = label_predicates(network);
    const struct source *source = query->where.source;
    size_t text_count = 0;
    for (uint32_t begin = 0; begin <= query->where.end && diag->errors == 0;) {
        struct span where = {source, begin, begin + (uint32_t)strcspn(source->text + begin, ",")};
        const char *label = g_strstrip(pool_strndup(pool, source->text + begin, where.end - begin));
        const struct expr *predicate = g_hash_table_lookup(predicates, label);
        if (strstr(label, LOST_CHARACTER)) {
            diag_error(diag, where,
                       "this label is not in UTF-8, so it cannot be told from others; "
                       "give it and the model in UTF-8");
        } else if (!predicate) {
            struct spelling spelling = {.word = label};
            g_hash_table_foreach(predicates, offer_label, &spelling);
            diag_error(diag, where, "no location has the label '%s'%s", label,
                       spelling_hint(&spelling, pool));
        }
        *POOL_APPEND(pool, query->terms, query->term_count) = predicate;
        *POOL_APPEND(pool, query->term_texts, text_count) = label;
        begin = where.end + 1;
    }
}

struct query model_label_query(struct model *model, const char *labels, bool is_buchi)
{
    struct network *network = model->network;
    const char *option = is_buchi ? "--buchi" : "-l";
    struct query query = {.kind = is_buchi ? QUERY_BUCHI : QUERY_FORMULA,
                          .where = model_query_text(model, option, labels)};
    query.text = pool_printf(network->pool, "%s %s", option, query.where.source->text);
    struct diag diag = {0};
    add_terms(network, &query, &diag);
    query_take_diagnostics(&query, &diag, network->pool);
    if (query.kind == QUERY_FORMULA) {
        query.formula = EXPR_NEW(
            network, (.kind = EXPR_TEMPORAL, .temporal = TEMPORAL_EF, .where = query.where),
            expr_list(network, EXPR_AND, query.terms, query.term_count));
        query.term_count = 0;
    }
    return query;
}
