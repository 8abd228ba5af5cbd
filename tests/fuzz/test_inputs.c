/* The fuzzer's seeds, and the inputs with which it has found a fault. */
#include "tests/cli/program.h"
#include "tests/fuzz/targets.h"

static void assert_ends_in_order(const struct target *target, const char *path)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    target_write(target, scratch_folder(), bytes, size);
    static const char *const deliveries[] = {
        [BY_NAME] = "", [AS_STANDARD_INPUT] = "< $file", [AS_ARGUMENTS] = "$(cat $file)"};
    for (size_t i = 0; i < MOST_COMMANDS && target->commands[i]; i++) {
        run_expecting(0,
                      "file=%s; foliot %s %s > /dev/null 2> err; status=$?; tail -n 50 err >&2; "
                      "[ $status -le 3 ] # %s",
                      target->file, target->commands[i], deliveries[target->delivery], path);
    }
}

static void no_input_crashes_the_commands_that_read_it(void **state)
{
    (void)state;
    for (const struct target *target = targets; target->name; target++) {
        g_autofree char *folder = g_build_filename("tests/fuzz/inputs", target->name, NULL);
        g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
        assert_non_null(files);
        for (const char *name; (name = g_dir_read_name(files));) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            assert_ends_in_order(target, path);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_input_crashes_the_commands_that_read_it),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
