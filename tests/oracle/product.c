#include "tests/oracle/product.h"

#include "core/check/check.h"
#include "core/lang/model.h"

#include <glib/gstdio.h>

enum { SECONDS_ALLOWED = 60 };

struct session {
    char *folder, *path;
    struct model *model;
    struct ruling refusal; /* if there is no model */
    struct check_settings settings;
    bool shares_searches;
};

/* Takes the lowest digit of a number whose digits have different bases. */
static unsigned next_choice(unsigned *variant, unsigned count)
{
    unsigned choice = *variant % count;
    *variant /= count;
    return choice;
}

static struct session session_of(const struct product_run *run)
{
    struct session session = {
        .settings.search = {.threads = run->threads,
                            .seed = run->variant,
                            .time_limit = run->seconds ? run->seconds : SECONDS_ALLOWED,
                            .memory_limit = UINT64_C(4) << 30}};
    unsigned variant = run->variant;
    session.shares_searches = next_choice(&variant, 2);
    session.settings.search.order = next_choice(&variant, ORDER_RANDOM + 1);
    enum simd simd = next_choice(&variant, SIMD_COUNT);
    session.settings.simd = simd_available(simd) ? simd : simd_best();
    session.settings.trace = next_choice(&variant, TRACE_FASTEST + 1);
    return session;
}

static struct session open_session(const struct product_run *run)
{
    struct session session = session_of(run);
    session.folder = g_dir_make_tmp("foliot-oracle-XXXXXX", NULL);
    g_assert_nonnull(session.folder);
    session.path = g_build_filename(session.folder, run->file_name, NULL);
    g_assert_true(g_file_set_contents_full(session.path, run->model, -1, G_FILE_SET_CONTENTS_NONE,
                                           0600, NULL));
    struct diag diag = {0};
    session.model = model_read(session.path, NULL, 0, &diag);
    if (!session.model) {
        g_snprintf(session.refusal.text, RULING_BYTES, "error: %s", diag.first_error);
    }
    diag_clear(&diag);
    return session;
}

static void close_session(struct session *session)
{
    if (session->model) {
        model_free(session->model);
    }
    g_remove(session->path);
    g_rmdir(session->folder);
    g_free(session->path);
    g_free(session->folder);
}

static struct ruling reply_of(const struct answer *answer)
{
    static const char *const words[] = {[VERDICT_SATISFIED] = "satisfied",
                                        [VERDICT_VIOLATED] = "violated",
                                        [VERDICT_UNKNOWN] = "unknown",
                                        [VERDICT_UNSUPPORTED] = "unsupported",
                                        [VERDICT_ERROR] = "error"};
    struct ruling reply;
    if (answer->verdict > VERDICT_VIOLATED) {
        g_snprintf(reply.text, RULING_BYTES, "%s: %s", words[answer->verdict], answer->reason);
    } else if (answer->diagnostics) {
        g_strlcpy(reply.text, answer->diagnostics, RULING_BYTES);
    } else {
        bool has_value = answer->verdict == VERDICT_SATISFIED && answer->value;
        g_strlcpy(reply.text, has_value ? answer->value : words[answer->verdict], RULING_BYTES);
    }
    return reply;
}

static struct query parse(struct model *model, const struct product_query *query)
{
    if (query->is_label_list) {
        return model_label_query(model, query->text, query->is_buchi);
    }
    return model_parse_query(model, model_query_text(model, "query", query->text));
}

static void check_together(struct session *session, const struct product_query *queries,
                           size_t count, struct ruling *replies)
{
    struct query *parsed = g_new(struct query, count);
    struct answer *answers = g_new0(struct answer, count);
    for (size_t i = 0; i < count; i++) {
        parsed[i] = parse(session->model, &queries[i]);
    }
    session->settings.non_zeno = queries[0].non_zeno;
    check_queries(session->model->network, parsed, count, &session->settings, NULL, answers);
    for (size_t i = 0; i < count; i++) {
        replies[i] = reply_of(&answers[i]);
        answer_clear(&answers[i]);
    }
    g_free(parsed);
    g_free(answers);
}

void product_check(const struct product_run *run, const struct product_query *queries, size_t count,
                   struct ruling *replies)
{
    struct session session = open_session(run);
    for (size_t first = 0, end = 0; first < count; first = end) {
        end = first + 1;
        if (!session.model) {
            replies[first] = session.refusal;
            continue;
        }
        while (session.shares_searches && end < count &&
               queries[end].non_zeno == queries[first].non_zeno) {
            end++;
        }
        check_together(&session, &queries[first], end - first, &replies[first]);
    }
    close_session(&session);
}

struct ruling product_explore(const struct product_run *run)
{
    struct session session = open_session(run);
    struct ruling reply = session.refusal;
    if (session.model) {
        struct answer answer = check_explore(session.model->network, &session.settings);
        reply = reply_of(&answer);
        if (answer.verdict == VERDICT_SATISFIED) {
            g_snprintf(reply.text, RULING_BYTES, "%" G_GUINT64_FORMAT, answer.statistics.keys);
        }
        answer_clear(&answer);
    }
    close_session(&session);
    return reply;
}
