#include "core/cover/confirm.h"

#include "core/cover/clock.h"
#include "core/cover/native.h"
#include "core/cover/runtime/ending.h"
#include "core/cover/test_file.h"

static size_t row_size(const struct suite *suite)
{
    return 1 + suite->program->goal_count;
}

static bool run_suite(struct suite *suite, struct build *build, size_t replay_count, char *rows,
                      GString *messages)
{
    size_t count = suite->tests->len + replay_count;
    g_autofree char *text = test_file_text(suite, build->scratch, replay_count);
    for (size_t i = 0; i < replay_count; i++) {
        bool is_endless = g_array_index(suite->findings, struct finding, i).fault == FAULT_ENDLESS;
        rows[(suite->tests->len + i) * row_size(suite)] = is_endless ? ENDING_DOUBTED : 0;
    }
    return count == 0 ||
           native_run(build, suite->program, text, rows, count * row_size(suite), messages);
}

/* Only the machine looks for uninitialised memory, so a goal needs both runs. */
static void credit_test(struct suite *suite, size_t number, const char *takes_natively)
{
    const struct test *test = &g_array_index(suite->tests, struct test, number - 1);
    for (size_t goal = 0; goal < suite->program->goal_count; goal++) {
        struct verdict *verdict = &suite->verdicts[goal];
        if (takes_natively[goal] && verdict->status == GOAL_INFEASIBLE) {
            suite_withdraw_proofs(suite);
        }
        if (!takes_natively[goal] || !test->takes[goal]) {
            continue;
        }
        verdict->needs_its_test = verdict->status != GOAL_COVERED;
        if (verdict->status != GOAL_COVERED) {
            verdict->layer = verdict->status == GOAL_TAKEN ? verdict->layer : "concrete";
            verdict->status = GOAL_COVERED;
            verdict->test = number;
        }
    }
}

static void judge_tests(struct suite *suite, const char *rows)
{
    for (guint kept = 0; kept < suite->tests->len; rows += row_size(suite)) {
        if (rows[0] & ENDING_CLEAN) {
            g_array_index(suite->tests, struct test, kept++).asserts_nothing =
                rows[0] & ENDING_UNEXPECTED;
            credit_test(suite, kept, rows + 1);
        } else {
            g_array_remove_index(suite->tests, kept);
        }
    }
}

/* The sanitizers see neither uninitialised memory nor every stray access. */
static bool may_go_unnoticed(enum fault fault)
{
    return fault == FAULT_BOUNDS || fault == FAULT_POINTER || fault == FAULT_NULL ||
           fault == FAULT_UNINITIALISED;
}

static void drop_finding(struct suite *suite, guint index)
{
    bool is_endless = g_array_index(suite->findings, struct finding, index).fault == FAULT_ENDLESS;
    g_array_remove_index(suite->findings, index);
    EACH_ITEM (verdict, suite->verdicts, suite->program->goal_count) {
        if (verdict->finding == index + 1) {
            verdict->finding = 0;
            verdict->reason =
                is_endless
                    ? "every run found to take it is too long or too deep for the interpreter"
                    : "the interpreter and a native run disagree on the runs that take it";
        }
        verdict->finding -= verdict->finding > index;
    }
}

static void judge_findings(struct suite *suite, const char *rows)
{
    for (guint i = suite->findings->len; i-- > 0;) {
        struct finding *finding = &g_array_index(suite->findings, struct finding, i);
        char ending = rows[i * row_size(suite)];
        finding->is_confirmed = ending & (ENDING_EARLY | ENDING_LATE);
        if ((ending & ENDING_CLEAN) && !may_go_unnoticed(finding->fault)) {
            drop_finding(suite, i);
        }
    }
}

void confirm_suite(struct suite *suite, struct build *build, struct diag *diag)
{
    enum { LONGEST_QUOTE = 2000 };
    size_t count = suite->tests->len;
    size_t replay_count = suite->findings->len;
    g_autoptr(GString) messages = g_string_new(NULL);
    g_autofree char *rows = ZEROED(char, (count + replay_count + 1) * row_size(suite));
    /* A finding that cannot be written as C must not cost the tests. */
    if (!run_suite(suite, build, replay_count, rows, messages) && replay_count > 0) {
        run_suite(suite, build, 0, rows, g_string_truncate(messages, 0));
    }
    judge_findings(suite, rows + count * row_size(suite));
    judge_tests(suite, rows);
    bool is_late = clock_is_past(build->deadline);
    EACH_ITEM (verdict, suite->verdicts, suite->program->goal_count) {
        if (verdict->status == GOAL_TAKEN) {
            verdict->finding = 0;
            verdict->reason = is_late
                                  ? "the time limit came before a native run could confirm its test"
                                  : "a native run did not confirm its test";
        }
    }
    if (suite->tests->len < count && !is_late) {
        g_autofree char *quote =
            g_utf8_make_valid(messages->str, (gssize)MIN(messages->len, LONGEST_QUOTE));
        diag_warning(diag, (struct span){0},
                     "%zu of %zu tests failed natively and are left out:\n%s",
                     count - suite->tests->len, count, quote);
    }
    if (suite->is_contradicted) {
        diag_warning(
            diag, (struct span){0},
            "a run took a branch that had been proved infeasible, so no proof is reported");
    }
}
