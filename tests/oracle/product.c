#include "tests/oracle/product.h"

#include "core/check/check.h"
#include "core/lang/model.h"
#include "parallel/checkpoint.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <math.h>

enum { SECONDS_ALLOWED = 60 };
static const double FIRST_SLICE = 50e-6, SLICE_GROWTH = 1.3;

struct session {
    char *folder, *path;
    struct model *model;
    struct ruling refusal; /* if there is no model */
    struct check_settings settings;
    bool shares_searches;
    const char *checkpoints; /* a folder, or NULL */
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

static void complain(void *context G_GNUC_UNUSED, const char *cause)
{
    g_error("%s", cause);
}

static void open_checkpoint(struct session *session, size_t number)
{
    if (session->checkpoints) {
        const char *folder =
            pool_printf(session->model->network->pool, "%s/%zu", session->checkpoints, number);
        session->settings.search.checkpoint =
            checkpoint_open(&(struct checkpoint_settings){folder, .complain = complain});
    }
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

static void check_all(struct session *session, const struct product_query *queries, size_t count,
                      struct ruling *replies)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        end = first + 1;
        while (session->shares_searches && end < count &&
               queries[end].non_zeno == queries[first].non_zeno) {
            end++;
        }
        open_checkpoint(session, first);
        check_together(session, &queries[first], end - first, &replies[first]);
        checkpoint_close(session->settings.search.checkpoint, false);
    }
}

static void explore(struct session *session, struct ruling *reply)
{
    open_checkpoint(session, 0);
    struct answer answer = check_explore(session->model->network, &session->settings);
    checkpoint_close(session->settings.search.checkpoint, false);
    *reply = reply_of(&answer);
    if (answer.verdict == VERDICT_SATISFIED) {
        g_snprintf(reply->text, RULING_BYTES, "%" G_GUINT64_FORMAT, answer.statistics.keys);
    }
    answer_clear(&answer);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return g_remove(path);
}

static bool is_hurried(const struct ruling *reply)
{
    return g_str_has_prefix(reply->text, "unknown: the time limit") ||
           g_str_has_prefix(reply->text, "warning:");
}

/* Without queries, it explores. A run that resumes gets ever longer slices of time. */
static void ask(const struct product_run *run, const struct product_query *queries, size_t count,
                struct ruling *replies)
{
    g_autofree char *checkpoints =
        run->resumes ? g_dir_make_tmp("foliot-resume-XXXXXX", NULL) : NULL;
    double slice = run->resumes ? FIRST_SLICE : INFINITY;
    for (bool is_done = false; !is_done;) {
        struct session session = open_session(run);
        double *limit = &session.settings.search.time_limit;
        bool may_go_on = slice < *limit;
        *limit = MIN(*limit, slice);
        slice *= SLICE_GROWTH;
        session.checkpoints = checkpoints;
        if (session.model && queries) {
            check_all(&session, queries, count, replies);
        } else if (session.model) {
            explore(&session, replies);
        }
        is_done = true;
        for (size_t i = 0; i < count; i++) {
            replies[i] = session.model ? replies[i] : session.refusal;
            is_done &= !may_go_on || !is_hurried(&replies[i]);
        }
        close_session(&session);
    }
    if (checkpoints) {
        nftw(checkpoints, remove_entry, 2, FTW_DEPTH);
    }
}

void product_check(const struct product_run *run, const struct product_query *queries, size_t count,
                   struct ruling *replies)
{
    ask(run, queries, count, replies);
}

struct ruling product_explore(const struct product_run *run)
{
    struct ruling reply;
    ask(run, NULL, 1, &reply);
    return reply;
}
