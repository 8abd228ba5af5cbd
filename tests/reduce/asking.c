#include "tests/reduce/asking.h"

#include "core/trace/replay.h"

static struct answer ask(const char *text, const char *formula, enum verdict verdict,
                         bool only_walks)
{
    struct model *model = read_model(text);
    struct query query = query_of(model, formula);
    struct check_settings settings = thorough_settings;
    settings.search.order = ORDER_LEVELS;
    settings.only_walks = only_walks;
    struct answer answer = {0};
    check_queries(model->network, &query, 1, &settings, NULL, &answer);
    if (answer.verdict != verdict) {
        fail_msg("%s has the verdict %d (%s)", formula, answer.verdict, answer.reason);
    }
    if (verdict !=
        (formula[0] == 'A' || strstr(formula, "-->") ? VERDICT_SATISFIED : VERDICT_VIOLATED)) {
        assert_non_null(answer.trace);
        assert_null(trace_replay(answer.trace, NULL));
    }
    struct answer summary = {.statistics = answer.statistics, .techniques = answer.techniques};
    answer_clear(&answer);
    model_free(model);
    return summary;
}

uint64_t stored_with(enum technique technique, const char *model, const char *query,
                     enum verdict verdict)
{
    struct answer answer = ask(model, query, verdict, false);
    assert_true(answer.techniques & technique);
    return answer.statistics.stored;
}

void assert_unused(enum technique technique, const char *model, const char *query,
                   enum verdict verdict)
{
    assert_false(ask(model, query, verdict, false).techniques & technique);
}

void assert_walked_to(const char *model, const char *query)
{
    enum verdict verdict = query[0] == 'A' ? VERDICT_VIOLATED : VERDICT_SATISFIED;
    assert_int_equal(ask(model, query, verdict, true).techniques, TECHNIQUE_RANDOM_WALKS);
}
