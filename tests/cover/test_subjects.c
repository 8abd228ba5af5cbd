/* The subjects of the benchmark that need a layer of their own. bench/cover runs them all. */
#include "tests/cover/session.h"

static void assert_decided(const char *name, const char *options, int covered, int infeasible)
{
    g_autofree char *relative = g_strdup_printf("tests/cover/subjects/%s.c", name);
    g_autofree char *path = g_canonicalize_filename(relative, NULL);
    g_autofree char *quoted = g_shell_quote(path);
    assert_counts(run_expecting(0, "foliot cover %s --function %s -o %s --json %s", quoted, name,
                                name, options)
                      ->json,
                  covered, infeasible, 0);
}

static void light_paths_reach_goals_behind_a_deep_tree(void **state)
{
    (void)state;
    assert_decided("deep_weights", "", 20, 0);
}

static void contexts_kill_the_guards_of_a_deep_tree(void **state)
{
    (void)state;
    assert_decided("deep_context", "--models caller", 25, 11);
}

static void a_thin_slice_decides_what_a_deep_tree_returns(void **state)
{
    (void)state;
    assert_decided("deep_slice", "--models function", 27, 1);
}

static void a_candidate_is_mended_to_pass_a_checksum(void **state)
{
    (void)state;
    assert_decided("crc_frame", "", 31, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(light_paths_reach_goals_behind_a_deep_tree),
        cmocka_unit_test(contexts_kill_the_guards_of_a_deep_tree),
        cmocka_unit_test(a_thin_slice_decides_what_a_deep_tree_returns),
        cmocka_unit_test(a_candidate_is_mended_to_pass_a_checksum),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
