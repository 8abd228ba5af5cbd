#include "tests/cover/session.h"

#include <string.h>

static json_t *last_report;

const json_t *cover_code(int status, const char *code, const char *options)
{
    scratch_write("code.c", code);
    json_decref(last_report);
    last_report = json_incref(
        run_expecting(status, "foliot cover code.c --function f -o out --json %s", options)->json);
    assert_non_null(last_report);
    run_expecting(0, "cc -w out/tests.c -lcmocka -lm -o out/tests && out/tests");
    return last_report;
}

const json_t *goal_at(const json_t *report, int line, const char *outcome)
{
    size_t i = 0;
    const json_t *goal = NULL;
    json_array_foreach (json_object_get(report, "goals"), i, goal) {
        if (count_member(goal, "line") == line &&
            strcmp(text_member(goal, "outcome"), outcome) == 0) {
            return goal;
        }
    }
    fail_msg("line %d has no goal '%s'", line, outcome);
    return NULL;
}

void assert_counts(const json_t *report, int covered, int infeasible, int unknown)
{
    assert_int_equal(count_member(report, "covered"), covered);
    assert_int_equal(count_member(report, "infeasible"), infeasible);
    assert_int_equal(count_member(report, "unknown"), unknown);
    assert_int_equal(count_member(report, "branches"), covered + infeasible + unknown);
}

int session_close(void **state)
{
    json_decref(last_report);
    return scratch_close(state);
}
