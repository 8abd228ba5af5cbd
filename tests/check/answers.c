#include "tests/check/answers.h"

static const struct check_settings settings = {
    .search = {.threads = 1, .memory_limit = (uint64_t)1 << 40}};

void assert_answer(const char *text, const char *formula, enum verdict verdict, const char *words)
{
    struct model *model = read_model(text);
    struct query query = query_of(model, formula);
    assert_null(query.diagnostics);
    struct answer answer = {0};
    check_queries(model->network, &query, 1, &settings, NULL, &answer);
    if (answer.verdict != verdict) {
        fail_msg("%s has the verdict %d (%s) on %s", formula, answer.verdict, answer.reason, text);
    }
    if (words && verdict == VERDICT_SATISFIED) {
        assert_string_equal(answer.value, words);
    } else if (words) {
        assert_null(answer.value);
        assert_contains(answer.reason, words);
    }
    answer_clear(&answer);
    model_free(model);
}
