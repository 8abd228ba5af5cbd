#include "core/check/rival.h"

#include "core/ctl/ctl.h"
#include "parallel/checkpoint.h"
#include "parallel/transport.h"

enum { LEAST_EXPANSIONS = 16 * 1000, LEAST_ZONES_TO_A_KEY = 32 };
/* A try gets a share of the graph's time. A resumed run knows only how many expansions that was. */
static const double SHARE = 0.5, SECONDS_FOR_AN_EXPANSION = 2e-6;

struct census {
    size_t key_words, most_keys;
    GHashTable *hashes;
    uint64_t vertices;
};

static void count_vertex(void *context, struct vertex *vertex, state_id name G_GNUC_UNUSED)
{
    struct census *census = context;
    census->vertices++;
    if (g_hash_table_size(census->hashes) <= census->most_keys) {
        g_hash_table_add(census->hashes,
                         GSIZE_TO_POINTER(hash_key(vertex->words, census->key_words)));
    }
}

static bool is_crowded(struct graph *graph, size_t key_words,
                       const struct search_settings *settings)
{
    g_autoptr(GHashTable) hashes = g_hash_table_new(NULL, NULL);
    struct census census = {key_words, graph_statistics(graph).stored / LEAST_ZONES_TO_A_KEY,
                            hashes, 0};
    graph_each_vertex(graph, count_vertex, &census);
    uint64_t keys = over_ranks(settings->transport, REDUCE_SUM, g_hash_table_size(hashes));
    return over_ranks(settings->transport, REDUCE_SUM, census.vertices) >
           LEAST_ZONES_TO_A_KEY * keys;
}

/* A short try is not worth saving, unless the query's own limit will end it. */
static struct check_settings settings_of_try(const struct check_settings *settings,
                                             struct search_statistics spent)
{
    struct check_settings brief = *settings;
    struct search_settings *search = &brief.search;
    double threads = MAX(search->threads, 1) * (search->transport ? search->transport->size : 1);
    double share =
        SHARE * MAX(spent.seconds, SECONDS_FOR_AN_EXPANSION * (double)spent.explored / threads);
    search_settings_spend(search, spent.seconds);
    bool meets_limit = search->time_limit > 0 && search->time_limit <= share;
    bool is_saved =
        search->checkpoint && (meets_limit || share >= checkpoint_interval(search->checkpoint));
    search->checkpoint =
        over_ranks(search->transport, REDUCE_MAX, is_saved) ? search->checkpoint : NULL;
    search->time_limit = meets_limit ? search->time_limit : share;
    search->progress = NULL;
    brief.trace = TRACE_DEFAULT;
    return brief;
}

enum rivalry rival_try(struct rival *rival, struct graph *graph, size_t key_words,
                       const struct check_settings *settings)
{
    const struct search_settings *search = &settings->search;
    if (rival->has_conceded || graph_is_whole(graph) ||
        graph_statistics(graph).explored < LEAST_EXPANSIONS ||
        !is_crowded(graph, key_words, search)) {
        return RIVAL_FAILED;
    }
    struct check_settings brief = settings_of_try(settings, graph_statistics(graph));
    bool was_cut_short = checkpoint_is_cut_short(search->checkpoint);
    struct answer answer = ctl_answer(rival->network, rival->query, &brief);
    enum verdict verdict = answer.verdict;
    answer_clear(&answer);
    checkpoint_set_cut_short(search->checkpoint, was_cut_short);
    rival->has_conceded = verdict != rival->without_run && verdict != VERDICT_UNKNOWN;
    if (verdict == rival->without_run) {
        return RIVAL_RULED_OUT;
    }
    enum search_end halt = search_settings_halt(search, graph_statistics(graph).seconds);
    return over_ranks(search->transport, REDUCE_MAX, halt) ? RIVAL_HALTED : RIVAL_FAILED;
}
