/* What --stats shows. */
#include "core/report/report.h"

#include "core/report/figures.h"

static const struct {
    const char *key, *label;
} activities[] = {
    [PROFILE_IDLE] = {"idle_seconds", "idle"},
    [PROFILE_GENERATING] = {"generating_seconds", "making successors"},
    [PROFILE_STORING] = {"storing_seconds", "storing and testing"},
    [PROFILE_EXCHANGING] = {"exchanging_seconds", "exchanging"},
};

static double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static uint64_t other_bytes(const struct run_facts *run)
{
    const uint64_t *counts = run->usage.counts;
    uint64_t searches = counts[PROFILE_TABLE_BYTES] + counts[PROFILE_STATE_BYTES];
    return run->peak_bytes - MIN(run->peak_bytes, searches);
}

static double imbalance(const struct run_facts *run)
{
    return ratio(run->usage.most_stored * run->ranks, run->usage.counts[PROFILE_STORED]);
}

char *report_usage_text(const struct run_facts *run)
{
    const uint64_t *counts = run->usage.counts;
    GString *out = g_string_new("time, summed over threads and ranks\n");
    g_string_append_printf(out, "  %-22s%9.3f s\n", "reading", run->usage.reading_seconds);
    for (size_t i = 0; i < G_N_ELEMENTS(activities); i++) {
        g_string_append_printf(out, "  %-22s%9.3f s  %7.1f ns a transition\n", activities[i].label,
                               1e-9 * (double)counts[i],
                               ratio(counts[i], counts[PROFILE_TRANSITIONS]));
    }
    g_string_append(out, "memory, summed over ranks\n");
    for (size_t i = PROFILE_TABLE_BYTES; i <= PROFILE_STATE_BYTES; i++) {
        g_string_append_printf(out, "  %-22s%9.1f MiB %6.1f bytes a state\n",
                               i == PROFILE_TABLE_BYTES ? "key table" : "states and queues",
                               mebibytes(counts[i]), ratio(counts[i], counts[PROFILE_STORED]));
    }
    g_string_append_printf(out, "  %-22s%9.1f MiB\n", "program and model",
                           mebibytes(other_bytes(run)));
    if (run->ranks > 1) {
        g_string_append_printf(out,
                               "between ranks\n  %.1f bytes and %.5f messages a transition\n"
                               "  the fullest rank stores %.2f times the mean\n",
                               ratio(counts[PROFILE_SENT_BYTES], counts[PROFILE_TRANSITIONS]),
                               ratio(counts[PROFILE_MESSAGES], counts[PROFILE_TRANSITIONS]),
                               imbalance(run));
    }
    return g_string_free(out, FALSE);
}

json_t *report_usage_json(const struct run_facts *run)
{
    const uint64_t *counts = run->usage.counts;
    json_t *object = json_pack("{sf}", "reading_seconds", run->usage.reading_seconds);
    for (size_t i = 0; i < G_N_ELEMENTS(activities); i++) {
        json_object_set_new(object, activities[i].key, json_real(1e-9 * (double)counts[i]));
    }
    json_object_update_new(object, json_pack("{sI sI sI sI sI sI sI sf}", "explored",
                                             (json_int_t)counts[PROFILE_EXPLORED], "transitions",
                                             (json_int_t)counts[PROFILE_TRANSITIONS], "table_bytes",
                                             (json_int_t)counts[PROFILE_TABLE_BYTES], "state_bytes",
                                             (json_int_t)counts[PROFILE_STATE_BYTES], "other_bytes",
                                             (json_int_t)other_bytes(run), "messages",
                                             (json_int_t)counts[PROFILE_MESSAGES], "sent_bytes",
                                             (json_int_t)counts[PROFILE_SENT_BYTES], "imbalance",
                                             imbalance(run)));
    return object;
}
