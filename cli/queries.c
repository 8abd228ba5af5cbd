#include "cli/queries.h"

#include <inttypes.h>
#include <string.h>

/* A query before it is parsed. */
struct offer {
    enum request_kind kind;
    struct span text;
    const char *labels;
    bool is_selected;
};

static void offer_texts(GArray *offers, const struct span *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_array_append_vals(offers, &(struct offer){.text = texts[i]}, 1);
    }
}

static void offer_request(GArray *offers, struct model *model, struct request request)
{
    if (request.kind != REQUEST_QUERY) {
        g_array_append_vals(offers, &(struct offer){.kind = request.kind, .labels = request.text},
                            1);
    } else if (request.text[strspn(request.text, " \t\r\n")]) {
        struct span text = model_query_text(model, "-q", request.text);
        offer_texts(offers, &text, 1);
    }
}

static bool offer_all(GArray *offers, struct model *model, const struct options *options,
                      struct diag *diag)
{
    for (size_t i = 0; i < options->requests->len; i++) {
        offer_request(offers, model, g_array_index(options->requests, struct request, i));
    }
    if (options->query_file) {
        struct span *texts = NULL;
        size_t count = 0;
        if (!model_read_query_file(model, options->query_file, &texts, &count, diag)) {
            return false;
        }
        offer_texts(offers, texts, count);
    } else if (options->requests->len == 0) {
        offer_texts(offers, model->embedded_queries, model->embedded_query_count);
    }
    return true;
}

static bool select_offers(GArray *offers, const GArray *only, struct diag *diag)
{
    for (size_t i = 0; i < only->len; i++) {
        uint64_t number = g_array_index(only, uint64_t, i);
        if (number > offers->len) {
            return diag_error(diag, (struct span){0},
                              "there is no query %" PRIu64
                              ", counted from 1: the number of queries is %u",
                              number, offers->len);
        }
        g_array_index(offers, struct offer, number - 1).is_selected = true;
    }
    return true;
}

bool queries_gather(struct model *model, const struct options *options, struct query_list *list,
                    struct diag *diag)
{
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(struct offer));
    if (!offer_all(offers, model, options, diag) || !select_offers(offers, options->only, diag)) {
        return false;
    }
    struct pool *pool = model->network->pool;
    *list = (struct query_list){.queries = POOL_NEW(pool, struct query, offers->len),
                                .numbers = POOL_NEW(pool, size_t, offers->len)};
    for (size_t i = 0; i < offers->len; i++) {
        const struct offer *offer = &g_array_index(offers, struct offer, i);
        if (model->plc && offer->kind != REQUEST_QUERY) {
            return diag_file_error(diag, model->path, "a PLC program has no labels; ask with -q");
        }
        if (offer->is_selected || options->only->len == 0) {
            list->numbers[list->count] = i + 1;
            list->queries[list->count++] =
                offer->kind == REQUEST_QUERY
                    ? model_parse_query(model, offer->text)
                    : model_label_query(model, offer->labels, offer->kind == REQUEST_BUCHI);
        }
    }
    return true;
}
