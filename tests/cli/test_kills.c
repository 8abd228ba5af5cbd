/* Kills runs with SIGKILL at random moments, and runs them again. FOLIOT_KILLS says how often,
 * and FOLIOT_KILLS_TEST may be a pattern for the tests to run. */
#include "tests/cli/program.h"

#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { KILLS_IN_A_ROW = 4, LAUNCHER_SECONDS = 5 };

static int kills_wanted(void)
{
    const char *setting = g_getenv("FOLIOT_KILLS");
    return setting ? (int)strtol(setting, NULL, 10) : 8;
}

static double seconds_since(gint64 start)
{
    return 1e-6 * (double)(g_get_monotonic_time() - start);
}

/* False if the command had ended by then. `victim` is a command that prints which process to kill,
 * given the first in $1. */
static bool kill_after(double seconds, const char *command, const char *victim)
{
    g_autofree char *line = g_strconcat("exec ", command, " > killed.log 2>&1", NULL);
    GPid child = 0;
    assert_true(g_spawn_async(scratch_folder(), (char *[]){"/bin/sh", "-c", line, NULL}, NULL,
                              G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child, NULL));
    g_usleep((gulong)(1e6 * seconds));
    if (victim) {
        run_expecting(0, "set -- %d; kill -KILL $(%s) || true", child, victim);
    }
    /* Open MPI 4.1 can deadlock in mpirun when a rank dies while it connects. */
    gint64 start = g_get_monotonic_time();
    int outcome = 0;
    for (; waitpid(child, &outcome, WNOHANG) == 0; g_usleep(1000)) {
        if (!victim || seconds_since(start) > LAUNCHER_SECONDS) {
            kill(child, SIGKILL);
        }
    }
    bool was_killed = WIFSIGNALED(outcome) || WEXITSTATUS(outcome) == 128 + SIGKILL;
    assert_true(was_killed || WEXITSTATUS(outcome) <= 1);
    return was_killed;
}

/* What must not depend on where a run was cut. */
static char *answers_of(const json_t *document)
{
    static const char *const members[] = {"query", "verdict", "value", "discrete_states"};
    GString *out = g_string_new(NULL);
    const json_t *results = json_object_get(document, "results");
    for (size_t i = 0; i <= json_array_size(results); i++) {
        const json_t *result = i ? json_array_get(results, i - 1) : document;
        for (size_t k = 0; k < G_N_ELEMENTS(members); k++) {
            char *text = json_dumps(json_object_get(result, members[k]), JSON_ENCODE_ANY);
            g_string_append_printf(out, "%s ", text ? text : "-");
            free(text);
        }
    }
    return g_string_free(out, FALSE);
}

static int note_row(void *rows, int count, char **values, char **names)
{
    (void)count;
    (void)names;
    return !g_hash_table_insert(rows, g_strdup(values[0]), g_strdup(values[1]));
}

/* By key. It reads a copy, so that the campaign has to recover the database itself. */
static GHashTable *stored_rows(void)
{
    GHashTable *rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    run_expecting(0, "rm -rf copy && mkdir -p copy out && find out -name 'results.sqlite*' "
                     "-exec cp {} copy ';'");
    g_autofree char *path = g_build_filename(scratch_folder(), "copy", "results.sqlite", NULL);
    sqlite3 *database = NULL;
    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    int code = sqlite3_exec(database, "SELECT key, result FROM outcomes", note_row, rows, NULL);
    assert_true(code == SQLITE_OK || g_str_has_prefix(sqlite3_errmsg(database), "no such table"));
    sqlite3_close(database);
    return rows;
}

/* A row holds its timings, so one that was done again would differ. */
static void assert_rows_are_kept(GHashTable **known)
{
    GHashTable *rows = stored_rows();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, *known);
    for (void *key, *result; g_hash_table_iter_next(&iterator, &key, &result);) {
        assert_non_null(g_hash_table_lookup(rows, key));
        assert_string_equal(g_hash_table_lookup(rows, key), result);
    }
    g_hash_table_unref(*known);
    *known = rows;
}

static void a_killed_campaign_loses_and_doubles_no_row(void **state)
{
    (void)state;
    enum { ROWS = 7 * 2 * 3 + 9 };
    const char *command = "foliot campaign c.yaml -o out --json --checkpoint-every 0.01";
    scratch_write("c.yaml", "defaults: {model: examples/fischer.xta}\n"
                            "jobs:\n"
                            "- {command: explore, define: {N: [9, 1, 2, 3, 4, 5, 6, 7, 8]}}\n"
                            "- query-file: examples/fischer.q\n"
                            "  define: {N: [2, 3, 4, 5, 6, 7, 8], PATIENCE: [1, 2]}\n");
    gint64 start = g_get_monotonic_time();
    g_autofree char *expected = answers_of(run_expecting(1, "%s", command)->json);
    double seconds = seconds_since(start);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int kills = 0; kills < kills_wanted();) {
        run_expecting(0, "rm -r out");
        g_autoptr(GHashTable) known = stored_rows();
        for (int i = 0; i < KILLS_IN_A_ROW; i++) {
            kills += kill_after(g_rand_double_range(random, 0, seconds / 2), command, NULL);
            assert_rows_are_kept(&known);
        }
        const struct run *run = run_expecting(1, "%s", command);
        g_autofree char *answers = answers_of(run->json);
        assert_string_equal(answers, expected);
        assert_int_equal(count_member(run->json, "reused"), g_hash_table_size(known));
        assert_rows_are_kept(&known);
        assert_int_equal(g_hash_table_size(known), ROWS);
    }
}

/* Saves take most of the time, so most kills come during one. */
#define SAVING "--json --checkpoint saved --checkpoint-every 0.01"

static const char *const searches[] = {
    "foliot explore examples/fischer.xta -D N=9",
    "foliot check examples/fischer.xta examples/fischer.q -D N=8 -q 'sup{P(1).asking}: P(1).x' "
    "-q 'AG (EF P(1).cs)' -q 'A[] not deadlock'",
    "foliot check examples/fischer.xta -D N=7 -q 'P(1).asking --> P(1).waiting' "
    "-q 'P(1).asking --> P(1).cs'",
};

/* Files that the manifest does not list show that a save had begun and not ended. */
static bool was_saving(void)
{
    return *run_expecting(0, "zstd -dc saved/manifest | od -An -tx8 -w8 -v > listed; "
                             "ls saved | sed -n 's/^part-\\([0-9a-f]*\\)-.*/\\1/p' | "
                             "while read -r serial; do grep -q $serial listed || echo x; done")
                ->out;
}

static void assert_kills_do_no_harm(const char *const launchers[2], const char *victim)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int kills = 0, during_saves = 0, resumed = 0, rounds = 0;
    for (; kills < kills_wanted() || rounds < (int)G_N_ELEMENTS(searches); rounds++) {
        const char *search = searches[rounds % G_N_ELEMENTS(searches)];
        int status = rounds % G_N_ELEMENTS(searches) == 2;
        gint64 start = g_get_monotonic_time();
        g_autofree char *expected = answers_of(
            run_expecting(status, "rm -rf saved && %s %s --json", launchers[0], search)->json);
        double seconds = seconds_since(start);
        for (int i = 0; i < KILLS_IN_A_ROW; i++) {
            g_autofree char *command = g_strdup_printf("%s %s " SAVING, launchers[i % 2], search);
            if (kill_after(g_rand_double_range(random, 0, seconds), command, victim)) {
                kills++;
                during_saves += was_saving();
            }
        }
        const struct run *run = run_expecting(status, "%s %s " SAVING, launchers[0], search);
        g_autofree char *answers = answers_of(run->json);
        assert_string_equal(answers, expected);
        resumed += json_is_true(json_object_get(run->json, "resumed"));
    }
    print_message("%d kills, %d of them during a save; %d of %d last runs resumed\n", kills,
                  during_saves, resumed, rounds);
}

static void a_killed_search_resumes_to_the_same_answers(void **state)
{
    (void)state;
    assert_kills_do_no_harm((const char *[]){"env OMP_NUM_THREADS=1", "env OMP_NUM_THREADS=3"},
                            NULL);
}

static void a_job_that_lost_a_rank_resumes_to_the_same_answers(void **state)
{
    (void)state;
    assert_kills_do_no_harm((const char *[]){MPIRUN " -n 2", MPIRUN " -n 3"},
                            "xargs -n 1 < /proc/$1/task/$1/children | shuf -n 1");
}

int main(void)
{
    g_setenv("OMPI_MCA_pml", "ob1", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_campaign_loses_and_doubles_no_row),
        cmocka_unit_test(a_killed_search_resumes_to_the_same_answers),
        cmocka_unit_test(a_job_that_lost_a_rank_resumes_to_the_same_answers),
    };
    cmocka_set_test_filter(g_getenv("FOLIOT_KILLS_TEST"));
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
